#include "targets/cache.h"

#include <fcntl.h>
#include <setjmp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

enum { ENTRY_BYTES = 100, DAY = 24 * 60 * 60 };

static void set_age(const char *path, time_t seconds) {
  struct timespec when = {.tv_sec = time(nullptr) - seconds};
  assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){when, when}, 0), 0);
}

static char *make_file(const char *name, time_t age) {
  static const char bytes[ENTRY_BYTES];
  char *path = cache_path(name);
  assert_true(g_file_set_contents(path, bytes, sizeof bytes, nullptr));
  set_age(path, age);
  return path;
}

static char *make_entry(unsigned key, time_t age) {
  g_autofree char *name = g_strdup_printf("adapter-%032x.so", key);
  char *path = cache_path(name);
  g_autoptr(Workspace) workspace = workspace_open(path, nullptr);
  g_free(make_file("made", 0));
  assert_true(workspace_publish(workspace, "../made", path, nullptr));
  g_autofree char *lock = g_strconcat(path, ".lock", nullptr);
  assert_int_equal(unlink(lock), 0);
  set_age(path, age);
  return path;
}

static bool exists(const char *path) {
  return g_file_test(path, G_FILE_TEST_EXISTS);
}

static void prunes_the_longest_unused(void **) {
  g_autofree char *fresh = make_entry(1, 10), *stale = make_entry(2, 20), *used = make_entry(3, 30);
  close(cache_pin(used));
  cache_prune(5 * ENTRY_BYTES / 2);
  assert_true(exists(fresh) && exists(used));
  assert_false(exists(stale));
}

static void spares_pinned_and_foreign_files(void **) {
  g_autofree char *pinned = make_entry(1, DAY), *foreign = make_file("libmine.so", 9 * DAY);
  int pin = cache_pin(pinned);
  cache_prune(0);
  assert_true(exists(pinned) && exists(foreign));
  close(pin);
  cache_prune(0);
  assert_false(exists(pinned));
  assert_int_equal(unlink(foreign), 0);
}

static void removes_only_abandoned_workspaces(void **) {
  g_autofree char *entry = make_entry(1, 0), *lock = g_strconcat(entry, ".lock", nullptr);
  g_autoptr(Workspace) workspace = workspace_open(entry, nullptr);
  cache_prune(0);
  assert_true(exists(workspace->folder) && exists(lock));
  set_age(workspace->folder, 2 * DAY);
  cache_prune(0);
  assert_false(exists(workspace->folder));
  assert_int_equal(unlink(lock), 0);
}

static void drops_damaged_entries(void **) {
  g_autofree char *empty = make_entry(1, 0), *cut = make_entry(2, 0), *changed = make_entry(3, 0);
  assert_int_equal(truncate(empty, 0), 0);
  assert_int_equal(truncate(cut, ENTRY_BYTES / 2), 0);
  int descriptor = open(changed, O_WRONLY);
  assert_int_equal(pwrite(descriptor, "x", 1, ENTRY_BYTES / 2), 1);
  close(descriptor);
  const char *const damaged[] = {empty, cut, changed};
  for (size_t i = 0; i < G_N_ELEMENTS(damaged); i++) {
    assert_int_equal(cache_pin(damaged[i]), -1);
    assert_false(exists(damaged[i]));
  }
}

static int make_cache(void **state) {
  *state = g_dir_make_tmp("irshake-cache-XXXXXX", nullptr);
  return !*state || !g_setenv("IRSHAKE_CACHE", *state, true);
}

static int remove_cache(void **state) {
  g_autofree char *folder = *state;
  cache_prune(0);
  return rmdir(folder);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(prunes_the_longest_unused, make_cache, remove_cache),
      cmocka_unit_test_setup_teardown(drops_damaged_entries, make_cache, remove_cache),
      cmocka_unit_test_setup_teardown(spares_pinned_and_foreign_files, make_cache, remove_cache),
      cmocka_unit_test_setup_teardown(removes_only_abandoned_workspaces, make_cache, remove_cache)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
