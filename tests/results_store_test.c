// Recording findings and reading them back.
#include "tests/results_support.h"

static void a_finding_comes_back_whole(G_GNUC_UNUSED void **state) {
  g_auto(Run) run = begin_run("a.db", AWKWARD, 22);
  Recorded first = record_case(&run, AWKWARD,
                               (Reproducer){.text = "case " AWKWARD,
                                            .reduced = true,
                                            .reduce_seconds = 1.5,
                                            .reproducibility = REPRO_NEEDS_HISTORY,
                                            .history = "history " AWKWARD});
  assert_true(first.is_new);
  g_autoptr(Finding) finding = store_fetch(run.store, first.id, NULL);
  const Verdict *verdict = finding->best.verdict;
  assert_string_equal(verdict->signature, AWKWARD);
  assert_string_equal(verdict->step, "step " AWKWARD);
  assert_string_equal(verdict->rule, "rule " AWKWARD);
  assert_string_equal(verdict->witness, "witness " AWKWARD);
  assert_string_equal(verdict->expected, "same\nexpected " AWKWARD);
  assert_string_equal(verdict->actual, "same\nactual " AWKWARD);
  assert_string_equal(verdict->stack, "stack " AWKWARD);
  assert_true(verdict->step_index == 2 && verdict->line == 9);
  assert_string_equal(finding->best.text, "case " AWKWARD);
  assert_string_equal(finding->best.history, "history " AWKWARD);
  assert_true(finding->best.reduced && finding->best.reduce_seconds == 1.5);
  assert_int_equal(finding->best.reproducibility, REPRO_NEEDS_HISTORY);
  assert_string_equal(finding->target.name, AWKWARD);
  assert_int_equal(finding->target.release, 22);
  assert_sql("a.db", "SELECT seed FROM campaigns", "18446744073709551615\n");

  g_autoptr(GError) error = NULL;
  assert_null(store_fetch(run.store, 7, &error));
  assert_contains(error->message, "a.db: no finding has the id 7");
}

static void the_better_case_is_kept_in_either_order(G_GNUC_UNUSED void **state) {
  const Reproducer worst_first[] = {
      {.text = "long"},
      {.text = "sm"},
      {.text = "flaky", .reproducibility = REPRO_FLAKY},
      {.text = "with history", .reproducibility = REPRO_NEEDS_HISTORY, .history = "h"},
      {.text = "reduced, though long", .reduced = true},
      {.text = "reproducible, longer still", .reproducibility = REPRO_REPRODUCIBLE},
      {.text = "reproducible and also reduced",
       .reproducibility = REPRO_REPRODUCIBLE,
       .reduced = 1},
      {.text = "the best", .reproducibility = REPRO_REPRODUCIBLE, .reduced = true}};
  g_auto(Run) run = begin_run("a.db", "22", 22);
  for (size_t i = 0; i < G_N_ELEMENTS(worst_first); i++) {
    Recorded recorded = record_case(&run, "s", worst_first[i]);
    assert_int_equal(recorded.is_new, i == 0);
    for (size_t worse = 0; worse < i; worse++)
      record_case(&run, "s", worst_first[worse]);
    g_autoptr(Finding) finding = store_fetch(run.store, recorded.id, NULL);
    assert_string_equal(finding->best.text, worst_first[i].text);
  }
}

static void an_offer_confirms_a_case_without_counting(G_GNUC_UNUSED void **state) {
  g_auto(Run) run = begin_run("a.db", "22", 22);
  g_autoptr(Finding) finding = store_fetch(run.store, record(&run, "s", "text").id, NULL);
  finding->best.reproducibility = REPRO_FLAKY;
  assert_true(store_offer(run.store, &finding->best, NULL));
  assert_sql("a.db", "SELECT reproducibility, count FROM finding_summary", "flaky|1\n");
  g_autoptr(GHashTable) table = store_load_known(run.store, NULL);
  const KnownFinding *known = g_hash_table_lookup(table, "s");
  assert_true(known->id == finding->id && known->case_bytes == 4 && !known->reduced);
  assert_true(known->reproducibility == REPRO_FLAKY && known->mark == MARK_NEW);
}

static void a_checkpoint_counts_all_or_nothing(G_GNUC_UNUSED void **state) {
  g_auto(Run) old = begin_run("a.db", "14", 14);
  g_auto(Run) new = begin_run("a.db", "22", 22);
  record(&old, "s", "text");
  assert_false(record(&new, "s", "text").is_new);
  Tally tallies[] = {{"s", new.target, 40, 2, false}, {"unknown", new.target, 1, 2, false}};
  assert_false(store_checkpoint(new.store, new.campaign, tallies, 2, NULL, NULL));
  assert_sql("a.db", "SELECT count, first_seen_s FROM finding_summary", "2|5.0\n");
  assert_true(store_checkpoint(new.store, new.campaign, tallies, 1, NULL, NULL));
  assert_sql("a.db", "SELECT count, first_seen_s FROM finding_summary", "42|2.0\n");
}

static void only_a_fixed_finding_comes_back(G_GNUC_UNUSED void **state) {
  g_auto(Run) run = begin_run("a.db", "22", 22);
  int64_t id = record(&run, "s", "text").id;
  for (Mark mark = MARK_NEW; mark <= MARK_FIXED; mark++) {
    assert_true(store_mark(run.store, id, mark, NULL, NULL));
    g_autoptr(Finding) marked = store_fetch(run.store, id, NULL);
    assert_int_equal(marked->mark, mark);
    assert_int_equal(record(&run, "s", "text").is_new, mark == MARK_FIXED);
    g_autoptr(Finding) seen = store_fetch(run.store, id, NULL);
    assert_int_equal(seen->mark, mark == MARK_FIXED ? MARK_NEW : mark);
  }
  // Even if the mark was made by a clock that runs ahead.
  assert_sql("a.db", "UPDATE findings SET marked_at = 2 * marked_at", "");
  Tally tally = {"s", run.target, 1, 9, false};
  for (int round = 0; round < 2; round++) {
    assert_true(store_checkpoint(run.store, run.campaign, &tally, 1, NULL, NULL));
    assert_int_equal(tally.came_back, round == 0);
  }
}

static void samples_stay_few_and_evenly_spread(G_GNUC_UNUSED void **state) {
  g_auto(Run) run = begin_run("a.db", "22", 22);
  sql_script(run.store, "PRAGMA synchronous = OFF");
  for (uint64_t second = 1; second <= 1500; second++) {
    Progress progress = {(double)second, second, 10 * second, 2.0 * (double)second, 1};
    assert_true(store_checkpoint(run.store, run.campaign, NULL, 0, &progress, NULL));
  }
  assert_sql("a.db",
             "SELECT count(*) BETWEEN 128 AND 256, max(gap) < 12, max(elapsed_s) FROM (SELECT "
             "elapsed_s, elapsed_s - lag(elapsed_s, 1, 0) OVER (ORDER BY elapsed_s) AS gap "
             "FROM samples)",
             "1|1|1500.0\n");
  assert_sql("a.db", "SELECT programs, steps, cpu_seconds FROM campaigns", "1500|15000|3000.0\n");
}

static void a_sighting_outweighs_bisection(G_GNUC_UNUSED void **state) {
  g_auto(Run) run = begin_run("a.db", "22", 22);
  int64_t id = record(&run, "s", "text").id;
  assert_true(store_set_release_verdict(run.store, id, 22, RELEASE_PASSES, NULL));
  assert_true(store_set_release_verdict(run.store, id, 14, RELEASE_FAILS, NULL));
  assert_true(store_set_release_verdict(run.store, id, 14, RELEASE_SKIPPED, NULL));
  assert_false(store_set_release_verdict(run.store, id + 1, 14, RELEASE_FAILS, NULL));
  g_autoptr(GArray) results = store_release_verdicts(run.store, id, NULL);
  const ReleaseResult expected[] = {{14, RELEASE_SKIPPED}, {22, RELEASE_FAILS}};
  assert_int_equal(results->len, 2);
  assert_memory_equal(results->data, expected, sizeof expected);
}

// The report asks for a thousand rows of the matrix, one at a time.
static void a_matrix_row_is_found_by_key(G_GNUC_UNUSED void **state) {
  G_GNUC_UNUSED g_auto(Run) run = begin_run("a.db", "22", 22);
  g_autofree char *plan =
      run_sql("a.db", "EXPLAIN QUERY PLAN SELECT * FROM release_matrix WHERE finding = 1");
  assert_contains(plan, "SEARCH v ");
  assert_null(strstr(plan, "SCAN counts"));
}

static void state_is_kept_by_key(G_GNUC_UNUSED void **state) {
  g_auto(Run) run = begin_run("a.db", "22", 22);
  assert_true(store_save_state(run.store, "k", NULL, 0, NULL));
  assert_true(store_save_state(run.store, "k", "a\0b", 3, NULL));
  g_autoptr(GBytes) saved = NULL;
  assert_true(store_load_state(run.store, "other", &saved, NULL));
  assert_null(saved);
  assert_true(store_load_state(run.store, "k", &saved, NULL));
  assert_int_equal(g_bytes_get_size(saved), 3);
  assert_memory_equal(g_bytes_get_data(saved, NULL), "a\0b", 3);
}

int main(void) {
  const struct CMUnitTest tests[] = {FOLDER_TEST(a_finding_comes_back_whole),
                                     FOLDER_TEST(the_better_case_is_kept_in_either_order),
                                     FOLDER_TEST(an_offer_confirms_a_case_without_counting),
                                     FOLDER_TEST(a_checkpoint_counts_all_or_nothing),
                                     FOLDER_TEST(only_a_fixed_finding_comes_back),
                                     FOLDER_TEST(samples_stay_few_and_evenly_spread),
                                     FOLDER_TEST(a_sighting_outweighs_bisection),
                                     FOLDER_TEST(a_matrix_row_is_found_by_key),
                                     FOLDER_TEST(state_is_kept_by_key)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
