// The database as a file: what is refused, migrations, sharing, kills and a full disk.
#include "results/schema.h"
#include "tests/results_support.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void assert_refused(const char *path, StoreAccess access, const char *cause) {
  g_autoptr(GBytes) before = read_file(path);
  unsigned files = count_files();
  g_autoptr(GError) error = nullptr;
  assert_null(store_open(path, access, &error));
  assert_contains(error->message, path);
  assert_contains(error->message, cause);
  g_autoptr(GBytes) after = read_file(path);
  assert_true(g_bytes_equal(before, after));
  assert_int_equal(count_files(), files);
}

static void assert_always_refused(const char *path, const char *cause) {
  for (StoreAccess access = STORE_READ; access <= STORE_CREATE; access++)
    assert_refused(path, access, cause);
}

static void foreign_and_newer_files_are_refused(void **state) {
  g_file_set_contents("byte", "x", -1, nullptr);
  assert_always_refused("byte", "not an irshake database");
  assert_sql("other.db", "PRAGMA journal_mode = WAL; CREATE TABLE findings (a)", "wal\n");
  assert_always_refused("other.db", "another program's");
  load_version_1(state, "newer.db");
  assert_sql("newer.db", "PRAGMA user_version = 99", "");
  assert_always_refused("newer.db", "newer irshake (schema version 99");
  assert_null(store_open(".", STORE_CREATE, nullptr));
  assert_null(store_open("", STORE_CREATE, nullptr));
}

static void truncated_files_are_refused(void **state) {
  load_version_1(state, "a.db");
  g_autoptr(GBytes) whole = read_file("a.db");
  off_t size = (off_t)g_bytes_get_size(whole);
  const off_t sizes[] = {size - 1, size - 4096, size / 2, 4096, 100, 50, 1};
  for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
    assert_int_equal(truncate("a.db", sizes[i]), 0);
    assert_always_refused("a.db", "truncated");
  }
  assert_int_equal(truncate("a.db", 0), 0);
  assert_refused("a.db", STORE_READ, "empty");
  [[maybe_unused]] g_auto(Run) run = begin_run("a.db", "22", 22);
}

static void readers_create_nothing(void **state) {
  assert_null(store_open("a.db", STORE_READ, nullptr));
  assert_null(store_open("a.db", STORE_EDIT, nullptr));
  assert_int_equal(count_files(), 0);
  load_version_1(state, "a.db");
  g_chmod("a.db", 0444);
  assert_refused("a.db", STORE_EDIT, "read-only");
  assert_refused("a.db", STORE_CREATE, "read-only");
  g_autoptr(Store) store = store_open("a.db", STORE_READ, nullptr);
  g_autoptr(FindingList) list = store_list(store, nullptr);
  assert_int_equal(list->items->len, 3);
  assert_int_equal(count_files(), 1);
}

static void names_are_only_file_names(void **) {
  const char *const names[] = {":memory:", "file:a.db?mode=memory", "it's é.db"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    [[maybe_unused]] g_auto(Run) run = begin_run(names[i], "22", 22);
    assert_true(g_file_test(names[i], G_FILE_TEST_IS_REGULAR));
  }
}

static void assert_holds_version_1(Store *store) {
  assert_non_null(store);
  g_autoptr(Finding) first = store_fetch(store, 1, nullptr);
  assert_string_equal(first->verdict.signature, "difference link initializer");
  assert_string_equal(first->verdict.actual, "@g = global i32 undef\n");
  assert_string_equal(first->url, "https://example.org/issues/1");
  assert_true(first->mark == MARK_REPORTED && first->count == 12 && first->first_seen_s == 0.5);
  assert_true(first->best.reduced && first->best.reproducibility == REPRO_REPRODUCIBLE);
  g_autoptr(Finding) second = store_fetch(store, 2, nullptr);
  assert_true(second->mark == MARK_FIXED && second->target.assertions);
  assert_string_equal(second->best.history, ";--- steps\nnew z\n");
  g_autoptr(Finding) came_back = store_fetch(store, 3, nullptr);
  assert_int_equal(came_back->mark, MARK_NEW);
  g_autoptr(GArray) results = store_verdicts(store, 1, nullptr);
  assert_int_equal(results->len, 4);
  g_autoptr(GBytes) saved = nullptr;
  assert_true(store_load_state(store, "weights", &saved, nullptr));
  assert_memory_equal(g_bytes_get_data(saved, nullptr), "\0\1\xff", 3);
  assert_int_equal(sql_run(store, "SELECT sum(steps) FROM samples", nullptr), 4700);
  assert_int_equal(sql_run(store, "SELECT sum(steps) FROM campaigns", nullptr), 3700);
}

static void version_1_opens_whole_and_matches_a_new_database(void **state) {
  load_version_1(state, "old.db");
  for (StoreAccess access = STORE_READ; access <= STORE_CREATE; access++) {
    g_autoptr(Store) store = store_open("old.db", access, nullptr);
    assert_holds_version_1(store);
  }
  store_close(store_open("new.db", STORE_CREATE, nullptr));
  const char *layout = "SELECT sql FROM sqlite_schema ORDER BY name; PRAGMA user_version";
  g_autofree char *expected = run_sql("new.db", layout);
  assert_sql("old.db", layout, expected);
}

static Store *open_with_migration(const char *migration, StoreAccess access) {
  g_autofree const char **migrations = g_new(const char *, current_schema.version + 1);
  memcpy(migrations, current_schema.migrations, current_schema.version * sizeof *migrations);
  migrations[current_schema.version] = migration;
  return store_open_as("a.db", access, &(Schema){migrations, current_schema.version + 1}, nullptr);
}

static void only_writers_migrate_the_file(void **state) {
  load_version_1(state, "a.db");
  assert_null(open_with_migration("DELETE FROM findings; nonsense", STORE_EDIT));
  for (StoreAccess access = STORE_READ; access <= STORE_EDIT; access++) {
    assert_sql("a.db", "PRAGMA user_version", "1\n");
    g_autoptr(Store) store = open_with_migration("CREATE TABLE later AS SELECT 7", access);
    assert_holds_version_1(store);
    assert_int_equal(sql_run(store, "SELECT * FROM later", nullptr), 7);
  }
  assert_always_refused("a.db", "newer");
}

// Records `count` findings in a child, which writes a byte to `pipe` after each.
static pid_t start_campaign(const char *prefix, int count, int pipe) {
  pid_t child = fork();
  if (child != 0)
    return child;
  g_setenv("CMOCKA_TEST_ABORT", "1", true);
  Run run = begin_run("a.db", "22", 22);
  g_autofree char *text = g_strnfill(50000, 'x');
  for (int i = 0; i < count; i++) {
    g_autofree char *signature = g_strdup_printf("%s %d", prefix, i);
    record(&run, signature, text);
    if (pipe >= 0 && write(pipe, "", 1) != 1)
      break;
  }
  _exit(0);
}

static void campaigns_share_a_new_database(void **) {
  pid_t children[3];
  for (size_t i = 0; i < G_N_ELEMENTS(children); i++)
    children[i] = start_campaign("shared", 20, -1);
  for (size_t i = 0; i < G_N_ELEMENTS(children); i++) {
    int status = -1;
    waitpid(children[i], &status, 0);
    assert_int_equal(status, 0);
  }
  assert_sql("a.db", "SELECT count(*), min(count), max(count) FROM finding_summary", "20|3|3\n");
}

static unsigned count_findings() {
  g_autoptr(Store) store = store_open("a.db", STORE_READ, nullptr);
  assert_non_null(store);
  g_autoptr(FindingList) list = store_list(store, nullptr);
  return list->items->len;
}

static void kills_lose_nothing_recorded(void **) {
  unsigned recorded = 0;
  for (int round = 0; round < 20; round++) {
    int ends[2];
    char byte = 0;
    assert_int_equal(pipe(ends), 0);
    g_autofree char *prefix = g_strdup_printf("round %d", round);
    pid_t child = start_campaign(prefix, 30, ends[1]);
    close(ends[1]);
    recorded += read(ends[0], &byte, 1);
    g_usleep(round * 170UL);
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
    while (read(ends[0], &byte, 1) == 1)
      recorded++;
    close(ends[0]);
    unsigned stored = count_findings();
    assert_in_range(stored, recorded, recorded + 1); // the last may not have been acknowledged
    recorded = stored;
  }
  assert_sql("a.db", "PRAGMA integrity_check", "ok\n");
}

static void a_full_disk_loses_nothing_recorded(void **) {
  g_auto(Run) run = begin_run("a.db", "22", 22);
  record(&run, "before", "text");
  g_autofree char *text = g_strnfill(1 << 20, 'x');
  struct rlimit limit;
  getrlimit(RLIMIT_FSIZE, &limit);
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){256 << 10, limit.rlim_max});
  g_autoptr(GError) error = nullptr;
  bool stored = try_record(&run, "large", (Reproducer){.text = text}, &(Recorded){}, &error);
  setrlimit(RLIMIT_FSIZE, &limit);
  assert_false(stored);
  assert_contains(error->message, "a.db: ");
  assert_int_equal(count_findings(), 1);
  assert_true(record(&run, "large", text).is_new);
}

int main() {
  const struct CMUnitTest tests[] = {FOLDER_TEST(foreign_and_newer_files_are_refused),
                                     FOLDER_TEST(truncated_files_are_refused),
                                     FOLDER_TEST(readers_create_nothing),
                                     FOLDER_TEST(names_are_only_file_names),
                                     FOLDER_TEST(version_1_opens_whole_and_matches_a_new_database),
                                     FOLDER_TEST(only_writers_migrate_the_file),
                                     FOLDER_TEST(campaigns_share_a_new_database),
                                     FOLDER_TEST(kills_lose_nothing_recorded),
                                     FOLDER_TEST(a_full_disk_loses_nothing_recorded)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
