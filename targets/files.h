// Files that are named by a folder and a path below it.
#pragma once

#include "core/error.h"

// Returns the file's text, or NULL if it cannot be read.
static inline char *read_below(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  char *text = NULL;
  return g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

static inline bool exists_below(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  return g_file_test(path, G_FILE_TEST_EXISTS);
}
