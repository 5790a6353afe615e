// findings, show, mark, merge and report, run as a user runs them.
#include "results/report.h"
#include "tests/results_support.h"

#include <jansson.h>
#include <sys/wait.h>

// Runs the irshake beside this program. Returns stdout, or stderr if it is expected to fail.
static char *irshake(int expected_status, const char *arguments) {
  g_autofree char *self = g_file_read_link("/proc/self/exe", nullptr);
  g_autofree char *folder = g_path_get_dirname(self);
  g_autofree char *quoted = g_shell_quote(folder);
  g_autofree char *command = g_strdup_printf("%s/irshake %s", quoted, arguments);
  g_autofree char *out = nullptr;
  g_autofree char *err = nullptr;
  int status = 0;
  assert_true(g_spawn_command_line_sync(command, &out, &err, &status, nullptr));
  assert_true(WIFEXITED(status));
  assert_int_equal(WEXITSTATUS(status), expected_status);
  return expected_status == 0 ? g_steal_pointer(&out) : g_steal_pointer(&err);
}

static void assert_says(int expected_status, const char *arguments, const char *part) {
  g_autofree char *text = irshake(expected_status, arguments);
  assert_contains(text, part);
}

static void findings_hides_what_is_closed(void **state) {
  load_version_1(state, "irshake.db");
  assert_says(0, "findings --json",
              "{\"id\":1,\"signature\":\"difference link initializer\",\"oracle\":\"difference\","
              "\"llvm\":\"22\",\"count\":12,\"first_seen_s\":0.5,\"status\":\"reported\"");
  assert_says(0, "mark 1 ignored", "ignored");
  g_autofree char *table = irshake(0, "findings");
  assert_string_equal(table, "ID  STATUS  COUNT  FIRST  LLVM  CASE         ORACLE  SIGNATURE\n"
                             " 3  new         1    15s  22    unconfirmed  hang    hang inline\n"
                             "2 ignored, fixed or duplicate; --all lists them too.\n");
  assert_says(0, "findings --all", "difference link initializer");
  assert_says(0, "mark 3 reported https://example.org/3", "reported");
  assert_says(0, "mark 3 fixed --json", "\"fixed\",\"url\":\"https://example.org/3\"");
  assert_says(0, "findings --all --json", "\"url\":\"https://example.org/3\"");
}

static void show_explains_a_finding(void **state) {
  load_version_1(state, "my db");
  g_autofree char *text = irshake(0, "show 1 --db 'my db'");
  assert_contains(text, "link a b (step 3, line 8)");
  assert_contains(text, "Linking keeps an initializer.");
  assert_contains(text, "fails on patched, 22; passes on 15; skipped on 13");
  assert_contains(text, "  -@g = global i32 poison\n  +@g = global i32 undef\n");
  assert_contains(text, "  ;--- steps\n");
  assert_contains(text, "irshake replay 1 --llvm 22 --db 'my db'\n");
  assert_says(0, "show 2 --db 'my db'", "Stack:\n  llvm::Value::doRAUW\n");
}

static void known_defects_come_last_with_their_reports(void **state) {
  load_version_1(state, "irshake.db");
  g_autoptr(Store) store = store_open("irshake.db", STORE_EDIT, nullptr);
  assert_true(store_mark(store, 1, MARK_NEW, nullptr, nullptr));
  rename_to(store, 1, "link-poison", "link-poison");
  assert_true(store_set_change(store, 3, CHANGE_REGRESSION, 2, 1, nullptr));
  assert_says(0, "findings", "hang inline (regression)\n 1  known ");
  assert_says(0, "findings", "link-poison  https://example.org/known\n");
  assert_says(0, "findings --json", "\"known\":null,\"report\":null,\"change\":\"regression\"");
  assert_says(0, "show 1 --json", "\"symptom\":\"symptom\",\"known\":\"link-poison\"");
  assert_says(0, "show 1 --json",
              "\"releases\":{\"13\":\"skipped\",\"15\":\"passes\",\"22\":\"fails\"}");
  assert_says(0, "show 1", "Known as  link-poison\nReport    https://example.org/known\n");
  g_autofree char *page = irshake(0, "report -o -");
  assert_contains(page, "href=\"https://example.org/known\"");
  assert_contains(strstr(page, "id=\"finding-3\""), "id=\"finding-1\"");

  rename_to(store, 2, "link-poison", "link-poison");
  assert_says(0, "show 2", "Same as   finding 1\n");
  assert_says(0, "show 1 --llvm patched", "Target    patched");
  assert_says(0, "findings --all", "link-poison (same as 1)");
}

static void bad_usage_changes_nothing(void **state) {
  const char *const readers[] = {"findings", "show 1", "mark 1 fixed", "report", "merge gone.db"};
  for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
    assert_says(2, readers[i], "no such database");
  assert_int_equal(count_files(), 0);
  load_version_1(state, "irshake.db");
  assert_says(2, "show one", "not a finding's id");
  assert_says(2, "mark 9 fixed", "no finding has the id 9");
  assert_says(2, "mark 3 done", "not a mark");
  assert_says(2, "mark 3 reported", "needs the URL");
  assert_says(2, "mark 3 reported tomorrow", "not a URL");
  assert_says(2, "mark 3 fixed https://example.org", "only 'reported'");
  assert_says(0, "show 3 --json", "\"status\":\"new\"");
}

static void merge_counts_what_it_adds(void **state) {
  load_version_1(state, "shard.db");
  assert_says(0, "merge shard.db", "irshake.db: findings 3 (3 added), campaigns 2 (2 added)");
  assert_says(0, "merge shard.db --json", "\"findings\":3,\"added_findings\":0");
}

static void awkward_text_stays_text(void **) {
  g_auto(Run) run = begin_run("irshake.db", AWKWARD, 22);
  record_case(&run, AWKWARD, (Reproducer){.text = AWKWARD, .history = AWKWARD});
  assert_says(0, "mark 1 reported 'javascript:alert(1)'", "reported");
  const char *const commands[] = {"findings", "show 1", "report -o -", "show 1 --json"};
  for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
    g_autofree char *text = irshake(0, commands[i]);
    assert_contains(text, "DROP TABLE");
    assert_true(g_utf8_validate(text, -1, nullptr));
    assert_null(strchr(text, '\x1b'));
  }
  g_autofree char *page = irshake(0, "report -o -");
  assert_null(strstr(page, "<script"));
  assert_null(strstr(page, "href=\"javascript"));
  g_autofree char *line = irshake(0, "findings --json");
  json_auto_t *object = json_loads(line, 0, nullptr);
  assert_contains(json_string_value(json_object_get(object, "signature")), "--\x1b[2J\n");
}

static void the_report_has_every_part(void **state) {
  load_version_1(state, "irshake.db");
  g_autofree char *page = irshake(0, "report -o -");
  assert_contains(page, "href=\"https://example.org/issues/1\"");
  assert_contains(page, "<th>13<th>patched<th>15<th>22\n");
  assert_contains(page, "skip</span><td><span class=\"pill fails\">fail</span>"
                        "<td><span class=\"pill passes\">pass</span>");
  assert_contains(page, "<del>-@g = global i32 poison\n</del>");
  assert_contains(page, "<polyline class=\"series s1\" points=\"44.0,166.0 280.0,");
  store_close(store_open("empty.db", STORE_CREATE, nullptr));
  assert_says(0, "report -o - --db empty.db", "No findings.");
}

static void a_long_report_still_names_every_finding(void **state) {
  load_version_1(state, "irshake.db");
  store_close(store_open("irshake.db", STORE_EDIT, nullptr));
  assert_sql(
      "irshake.db",
      "WITH n(id) AS (SELECT 4 UNION SELECT id + 1 FROM n WHERE id < 1200) "
      "INSERT INTO findings (id, signature, last_seen_at) SELECT id, 'copy ' || id, 0 FROM n;"
      "INSERT INTO cases SELECT id, id, 1, 'flaky', 0, 0, 0, 0, '', '', '', 0, 0, '', '', '', '', "
      "'', '', "
      "'', '' FROM findings WHERE id > 3",
      "");
  g_autofree char *page = irshake(0, "report -o -");
  g_auto(GStrv) articles = g_strsplit(page, "<article", -1);
  assert_int_equal(g_strv_length(articles), REPORT_MAX_DETAILED + 1);
  assert_contains(page, "200 more findings");
  assert_contains(page, "copy 1200\n");
}

static void the_report_replaces_only_a_report(void **state) {
  load_version_1(state, "irshake.db");
  assert_says(0, "report", "irshake-report.html");
  assert_says(0, "report", "irshake-report.html");
  assert_says(2, "report --force -o ./irshake.db", "this is the database");
  assert_says(2, "report --force -o .", "not a regular file");
  g_file_set_contents("notes", "mine", -1, nullptr);
  assert_says(2, "report -o notes", "--force");
  g_autoptr(GBytes) kept = read_file("notes");
  assert_string_equal(g_bytes_get_data(kept, nullptr), "mine");
  assert_says(0, "report -o notes --force", "Wrote notes");
  g_autoptr(GBytes) replaced = read_file("notes");
  assert_contains(g_bytes_get_data(replaced, nullptr), "</html>");
  assert_int_equal(count_files(), 3);
}

int main() {
  const struct CMUnitTest tests[] = {FOLDER_TEST(findings_hides_what_is_closed),
                                     FOLDER_TEST(show_explains_a_finding),
                                     FOLDER_TEST(known_defects_come_last_with_their_reports),
                                     FOLDER_TEST(bad_usage_changes_nothing),
                                     FOLDER_TEST(merge_counts_what_it_adds),
                                     FOLDER_TEST(awkward_text_stays_text),
                                     FOLDER_TEST(the_report_has_every_part),
                                     FOLDER_TEST(a_long_report_still_names_every_finding),
                                     FOLDER_TEST(the_report_replaces_only_a_report)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
