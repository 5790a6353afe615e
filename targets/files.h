// Files that are named by a folder and a path below it.
#pragma once

#include "core/error.h"

// Returns the file's text, or NULL if it cannot be read.
static inline char *read_below(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, nullptr);
  char *text = nullptr;
  return g_file_get_contents(path, &text, nullptr, nullptr) ? text : nullptr;
}

static inline bool exists_below(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, nullptr);
  return g_file_test(path, G_FILE_TEST_EXISTS);
}
