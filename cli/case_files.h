// Finds and reads the case files that the paths on a command line stand for.
#pragma once

#include "core/case.h"

// Appends copies to `paths`: a file's own path, or those of all *.case below a folder, sorted.
// A folder without any is an error.
bool case_files_list(GPtrArray *paths, const char *path, GError **error);
// The same for files with other endings; the list ends with NULL.
bool paths_add(GPtrArray *paths, const char *path, const char *const *suffixes, GError **error);

// Reads the files that case_files_list finds, and appends them to an array of Case.
bool case_files_read(GPtrArray *cases, const char *path, GError **error);

// The corpus that was installed with this executable, or that of the checkout it was built from.
char *case_files_bundled(GError **error);
