#include "cli/case_files.h"

#include "cli/case_paths.h"
#include "cli/out_of_memory.h"

bool case_files_read(GPtrArray *cases, const char *path, GError **error) {
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  if (!case_paths_add(paths, path, error))
    return false;
  for (unsigned i = 0; i < paths->len; i++) {
    out_of_memory_blame(paths->pdata[i]);
    Case *test_case = case_read(paths->pdata[i], error);
    if (!test_case)
      return false;
    g_ptr_array_add(cases, test_case);
  }
  return true;
}
