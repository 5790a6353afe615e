#include "targets/cache.h"
#include "targets/processors.h"

#include <setjmp.h>

#include <cmocka.h>

// `files` holds names and texts in turn. An @ in a text stands for the folder that they are put in.
static unsigned quota_with(const char *const *files) {
  g_autofree char *root = g_dir_make_tmp("irshake-processors-XXXXXX", nullptr);
  for (; *files; files += 2) {
    g_autofree char *path = g_build_filename(root, files[0], nullptr);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GString) text = g_string_new(files[1]);
    g_string_replace(text, "@", root, 0);
    g_mkdir_with_parents(folder, 0700);
    assert_true(g_file_set_contents(path, text->str, -1, nullptr));
  }
  unsigned quota = processors_in_quota(root);
  remove_tree(root);
  return quota;
}
#define QUOTA_WITH(...) quota_with((const char *const[]){__VA_ARGS__, nullptr})

#define UNIFIED                                                                                    \
  "cgroup", "0::/jobs/mine\n", "mountinfo", "30 2 0:9 / @/c\\040g rw shared:4 - cgroup2 none rw\n"

static void the_tightest_group_counts(void **) {
  assert_int_equal(QUOTA_WITH(UNIFIED, "c g/jobs/mine/cpu.max", "250000 100000\n"), 3);
  assert_int_equal(QUOTA_WITH(UNIFIED, "c g/jobs/mine/cpu.max", "800000 100000\n",
                              "c g/jobs/cpu.max", "200000 100000\n"),
                   2);
  assert_int_equal(QUOTA_WITH(UNIFIED, "c g/cpu.max", "1000 100000\n"), 1);
}

// A container's mount starts at its own group.
#define VERSION_1                                                                                  \
  "cgroup", "5:cpuset:/\n4:cpu,cpuacct:/box/7\n", "mountinfo",                                     \
      "31 2 0:9 /box/7 @/cpu rw - cgroup cgroup rw,cpu,cpuacct\n", "cpu/cpu.cfs_period_us",        \
      "50000\n"

static void version_1_counts(void **) {
  assert_int_equal(QUOTA_WITH(VERSION_1, "cpu/cpu.cfs_quota_us", "200000\n"), 4);
}

static void there_may_be_no_quota(void **) {
  assert_int_equal(QUOTA_WITH(VERSION_1, "cpu/cpu.cfs_quota_us", "-1\n"), UINT_MAX);
  assert_int_equal(QUOTA_WITH(UNIFIED, "c g/jobs/mine/cpu.max", "max 100000\n",
                              "c g/jobs/other/cpu.max", "100000 100000\n"),
                   UINT_MAX);
  assert_int_equal(QUOTA_WITH("cgroup", "nonsense\n"), UINT_MAX);
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_tightest_group_counts),
                                     cmocka_unit_test(version_1_counts),
                                     cmocka_unit_test(there_may_be_no_quota)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
