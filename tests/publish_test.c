// What a campaign does with a confirmed hit. With no other target to try, this needs no LLVM.
#include "campaign/publish.h"
#include "results/merge.h"
#include "tests/results_support.h"

#include <fcntl.h>
#include <unistd.h>

// Publishes a finding into a.db, as a new campaign of the build `subject` against 22 would.
static bool publish(Scoreboard *scoreboard, const char *subject, ChangeKind change,
                    GError **error) {
  g_auto(Run) run = begin_run("a.db", subject, 22);
  const int64_t ids[] = {[SUBJECT] = run.target,
                         [BASELINE] = add_target(run.store, "22", 22, nullptr)};
  g_autoptr(GPtrArray) targets = g_ptr_array_new();
  g_ptr_array_add(targets, nullptr);
  const Campaign campaign = {.targets = targets, .has_baseline = true};
  LaneState *state = shared_memory_new(sizeof *state);
  const Lane lane = {.campaign = &campaign,
                     .scoreboard = scoreboard,
                     .state = state,
                     .campaign_id = run.campaign,
                     .target_ids = ids};
  static const char text[] = ";--- steps\nnew a\n";
  g_autoptr(Case) test_case = case_parse("test", text, strlen(text), nullptr);
  Verdict verdict = {};
  verdict_set_finding(&verdict, "crash", "symptom");
  const Sample sample = {
      .hit = {change, SUBJECT, "symptom", ""}, .test_case = test_case, .verdict = &verdict};
  bool fine = publish_finding(&lane, run.store, nullptr, &sample, &(Bucket){}, error);
  shared_memory_free(state, sizeof *state);
  return fine;
}

static void compare(const char *subject, ChangeKind change, const char *stored) {
  Scoreboard *scoreboard = scoreboard_new();
  assert_true(publish(scoreboard, subject, change, nullptr));
  assert_sql("a.db", "SELECT change FROM finding_summary", stored);
  scoreboard_free(scoreboard);
}

static void merge(const char *source, const char *stored) {
  assert_true(store_merge("a.db", &source, 1, &(MergeTotals){}, nullptr));
  assert_sql("a.db", "SELECT change FROM finding_summary", stored);
}

static void only_other_builds_clear_a_change(void **) {
  compare("first", CHANGE_REGRESSION, "regression\n");
  compare("first", CHANGE_NONE, "regression\n");
  copy_file("a.db", "old.db");
  compare("second", CHANGE_NONE, "\n");
  merge("old.db", "\n");
}

static void a_shard_does_not_clear_the_change_of_another(void **) {
  compare("second", CHANGE_REGRESSION, "regression\n");
  assert_int_equal(g_rename("a.db", "shard.db"), 0);
  compare("first", CHANGE_CHANGED, "changed\n");
  assert_sql("a.db", "UPDATE changes SET checked_at = 1", ""); // long before both shards
  compare("second", CHANGE_NONE, "\n");
  merge("shard.db", "regression\n");
}

static void one_finding_too_many_is_an_error(void **) {
  Scoreboard *scoreboard = scoreboard_new();
  while (scoreboard_add_finding(scoreboard, &(StoredFinding){}))
    ;
  g_autoptr(GError) error = nullptr;
  assert_false(publish(scoreboard, "first", CHANGE_REGRESSION, &error));
  assert_contains(error->message, "only 4096 findings");
  assert_sql("a.db", "SELECT signature, change FROM finding_summary", "symptom|regression\n");
  scoreboard_free(scoreboard);
}

static void a_full_table_of_patterns_warns_once(void **) {
  Scoreboard *scoreboard = scoreboard_new();
  scoreboard->pattern_count = SCOREBOARD_PATTERNS - 1;
  const int saved = dup(STDERR_FILENO);
  const int log = g_creat("log", 0600);
  dup2(log, STDERR_FILENO);
  static const char *const signatures[] = {"fits", "second", "third"};
  off_t written[G_N_ELEMENTS(signatures)];
  for (size_t i = 0; i < G_N_ELEMENTS(signatures); i++) {
    scoreboard_add_pattern(scoreboard, &(Hit){.symptom = "s"}, signatures[i], "alias", false);
    written[i] = lseek(log, 0, SEEK_CUR);
  }
  dup2(saved, STDERR_FILENO);
  close(saved);
  close(log);
  assert_int_equal(written[0], 0);
  assert_int_equal(written[1], written[2]);
  g_autoptr(GBytes) warning = read_file("log");
  assert_contains(g_bytes_get_data(warning, nullptr), "only 16384 sets of ingredients");
  scoreboard_free(scoreboard);
}

static void long_ingredients_take_one_pattern(void **) {
  Scoreboard *scoreboard = scoreboard_new();
  g_autoptr(GString) words = g_string_new("alias");
  for (unsigned i = 10; i < 90; i++)
    g_string_append_printf(words, " word%u", i);
  const Hit hit = {.symptom = "s"};
  for (unsigned i = 0; i < 2; i++)
    scoreboard_add_pattern(scoreboard, &hit, "signature", words->str, false);
  assert_int_equal(scoreboard->pattern_count, 1);
  assert_non_null(scoreboard_find_pattern(scoreboard, &hit, words->str));
  scoreboard_free(scoreboard);
}

int main() {
  const struct CMUnitTest tests[] = {FOLDER_TEST(only_other_builds_clear_a_change),
                                     FOLDER_TEST(a_shard_does_not_clear_the_change_of_another),
                                     FOLDER_TEST(one_finding_too_many_is_an_error),
                                     FOLDER_TEST(a_full_table_of_patterns_warns_once),
                                     cmocka_unit_test(long_ingredients_take_one_pattern)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
