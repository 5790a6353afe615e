#include "cli/case_files.h"

#include "cli/out_of_memory.h"

#include <errno.h>
#include <fts.h>
#include <string.h>

static int by_name(const FTSENT **first, const FTSENT **second) {
  return strcmp((*first)->fts_name, (*second)->fts_name);
}

// In any letter case, so that no file is passed over in silence.
static bool has_suffix(const char *name, const char *const *suffixes) {
  const char *suffix = strrchr(name, '.');
  g_autofree char *lower = suffix ? g_ascii_strdown(suffix, -1) : nullptr;
  return lower && g_strv_contains(suffixes, lower);
}

static bool visit(GPtrArray *paths, const FTSENT *entry, const char *const *suffixes,
                  GError **error) {
  switch (entry->fts_info) {
  case FTS_DNR:
  case FTS_ERR:
  case FTS_NS:
    return fail(error, "%s: %s", entry->fts_path, g_strerror(entry->fts_errno));
  case FTS_D:
  case FTS_DC:
  case FTS_DP:
    return true;
  default:
    // Editors keep their locks and backups in hidden files.
    if (entry->fts_level == FTS_ROOTLEVEL ||
        (entry->fts_name[0] != '.' && has_suffix(entry->fts_name, suffixes)))
      g_ptr_array_add(paths, g_strdup(entry->fts_path));
    return true;
  }
}

bool paths_add(GPtrArray *paths, const char *path, const char *const *suffixes, GError **error) {
  char *roots[] = {(char *)path, nullptr};
  FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, by_name);
  if (!walk)
    return fail(error, "'%s': %s", path, g_strerror(errno));
  unsigned before = paths->len;
  bool good = true;
  for (const FTSENT *entry; good && (entry = fts_read(walk));)
    good = visit(paths, entry, suffixes, error);
  fts_close(walk);
  g_autofree char *kinds = g_strjoinv(" or ", (char **)suffixes);
  return good && (paths->len > before || fail(error, "%s: no %s file in this folder", path, kinds));
}

bool case_files_list(GPtrArray *paths, const char *path, GError **error) {
  return paths_add(paths, path, (const char *const[]){".case", nullptr}, error);
}

bool case_files_read(GPtrArray *cases, const char *path, GError **error) {
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  if (!case_files_list(paths, path, error))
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

char *case_files_bundled(GError **error) {
  g_autofree char *executable = g_file_read_link("/proc/self/exe", error);
  if (!executable)
    return nullptr;
  // The build folder has a link to the checkout's corpus.
  static const char *const places[] = {"../" IRSHAKE_INSTALLED_CORPUS, "../share/irshake/corpus"};
  for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
    g_autofree char *folder = g_canonicalize_filename(places[i], executable);
    if (g_file_test(folder, G_FILE_TEST_IS_DIR))
      return realpath(folder, nullptr);
  }
  g_autofree char *installed = g_canonicalize_filename(places[0], executable);
  fail(error, "the bundled corpus is not at %s", installed);
  return nullptr;
}
