// Recording findings and reading them back.
#include "results/describe.h"
#include "tests/results_support.h"

static void a_finding_comes_back_whole(void **) {
  g_auto(Run) run = begin_run("a.db", AWKWARD, 22);
  Recorded first = record_case(&run, AWKWARD,
                               (Reproducer){.text = "case " AWKWARD,
                                            .reduced = true,
                                            .reduce_seconds = 1.5,
                                            .reproducibility = REPRO_NEEDS_HISTORY,
                                            .history = "history " AWKWARD});
  assert_true(first.is_new);
  g_autoptr(Finding) finding = store_fetch(run.store, first.id, nullptr);
  const Verdict *verdict = finding->best.verdict;
  assert_string_equal(verdict->signature, AWKWARD);
  assert_string_equal(verdict->step, "step " AWKWARD);
  assert_string_equal(verdict->rule, "rule " AWKWARD);
  assert_string_equal(finding->witness, "a, global " AWKWARD ", operand 3: present");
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

  g_autoptr(GError) error = nullptr;
  assert_null(store_fetch(run.store, 7, &error));
  assert_contains(error->message, "a.db: no finding has the id 7");
}

static void the_better_case_is_kept_in_either_order(void **) {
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
    g_autoptr(Finding) finding = store_fetch(run.store, recorded.id, nullptr);
    assert_string_equal(finding->best.text, worst_first[i].text);
  }
}

static void an_offer_confirms_a_case_without_counting(void **) {
  g_auto(Run) run = begin_run("a.db", "22", 22);
  g_autoptr(Finding) finding = store_fetch(run.store, record(&run, "s", "text").id, nullptr);
  finding->best.reproducibility = REPRO_FLAKY;
  assert_true(store_offer(run.store, finding->id, &finding->best, nullptr));
  assert_sql("a.db", "SELECT reproducibility, count FROM finding_summary", "flaky|1\n");
  g_autoptr(FindingIndex) index = store_index(run.store, nullptr);
  const IndexedFinding *indexed = &g_array_index(index->findings, IndexedFinding, 0);
  assert_true(indexed->id == finding->id && !indexed->change && indexed->cases->len == 1);
  const IndexedCase *only = &g_array_index(indexed->cases, IndexedCase, 0);
  assert_int_equal(only->reproducibility, REPRO_FLAKY);
  assert_string_equal(only->symptom, "symptom");
  assert_string_equal(only->target, "22");
}

static void each_target_and_symptom_keeps_a_case(void **) {
  g_auto(Run) old = begin_run("a.db", "14", 14);
  g_auto(Run) new = begin_run("a.db", "22", 22);
  int64_t id = record(&old, "s", "small").id;
  record(&new, "s", "by far the largest");
  record(&new, "s", "the larger");
  record_case(&new, "s",
              (Reproducer){.text = "a crash instead", .verdict = &(Verdict){.symptom = "fatal"}});
  assert_sql("a.db", "SELECT text FROM cases ORDER BY 1", "a crash instead\nsmall\nthe larger\n");
  assert_case(new.store, id, nullptr, "small");
  assert_case(new.store, id, "22", "the larger");
  assert_case(new.store, id, "19", "small");
}

static void a_reopened_finding_shows_its_new_case(void **) {
  g_auto(Run) run = begin_run("a.db", "22", 22);
  int64_t id = record_case(&run, "s", (Reproducer){.text = "old", .reduced = true}).id;
  record(&run, "s", "worse, and also before the fix");
  assert_true(store_mark(run.store, id, MARK_FIXED, nullptr, nullptr));
  assert_case(run.store, id, nullptr, "old");
  record(&run, "s", "what the fix has missed, which is long");
  assert_true(store_mark(run.store, id, MARK_REPORTED, "https://example.org", nullptr));
  assert_case(run.store, id, nullptr, "what the fix has missed, which is long");
}

static void a_rebuilt_target_shows_its_new_case(void **) {
  const char *const names[] = {"patched", "22"}, *const shown[] = {"the second", "first"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    g_auto(Run) run = begin_run("a.db", names[i], 22);
    int64_t id = record(&run, names[i], "first").id;
    run.target = add_target(run.store, names[i], 22, "edited");
    record(&run, names[i], "the second");
    assert_case(run.store, id, names[i], shown[i]);
  }
}

static void joined_findings_keep_their_ids_marks_and_urls(void **state) {
  load_version_1(state, "a.db");
  g_autoptr(Store) store = store_open("a.db", STORE_EDIT, nullptr);
  const char *summary =
      "SELECT id, signature, status, url, count, known, duplicate_of FROM finding_summary";
  assert_true(store_mark(store, 3, MARK_REPORTED, "https://x/3", nullptr));
  assert_int_equal(rename_to(store, 1, "defect", "defect"), 1);
  assert_int_equal(rename_to(store, 2, "defect", "defect"), 2);
  assert_int_equal(rename_to(store, 3, "defect", "defect"), 3);
  assert_sql("a.db", summary,
             "1|defect|reported|https://example.org/issues/1|16|defect|3\n"
             "2|defect|fixed|https://example.org/issues/1|16|defect|3\n"
             "3|defect|reported|https://x/3|16|defect|\n");
  assert_case(store, 1, "patched", ";--- steps\nnew a\n");
  assert_true(store_mark(store, 1, MARK_IGNORED, nullptr, nullptr));
  assert_sql("a.db", "SELECT status FROM finding_summary", "ignored\nfixed\nignored\n");
  g_autoptr(FindingIndex) index = store_index(store, nullptr);
  assert_int_equal(index->findings->len, 1);
}

static void a_provisional_signature_is_free_again_once_renamed(void **) {
  g_auto(Run) run = begin_run("a.db", "22", 22);
  const char *const defects[] = {"first", "second", "first"};
  for (size_t i = 0; i < G_N_ELEMENTS(defects); i++) {
    Recorded recorded = record(&run, "provisional", defects[i]);
    assert_true(recorded.is_new);
    rename_to(run.store, recorded.id, defects[i], "");
  }
  assert_sql("a.db", "SELECT id, signature, count, duplicate_of FROM finding_summary",
             "1|first|2|\n2|second|1|\n3|first|2|1\n");
}

static void a_checkpoint_counts_all_or_nothing(void **) {
  g_auto(Run) old = begin_run("a.db", "14", 14);
  g_auto(Run) new = begin_run("a.db", "22", 22);
  int64_t id = record(&old, "s", "text").id;
  assert_false(record(&new, "s", "text").is_new);
  Tally tallies[] = {{id, new.target, 40, 2, false}, {id + 1, new.target, 1, 2, false}};
  assert_false(store_checkpoint(new.store, new.campaign, tallies, 2, nullptr, nullptr));
  assert_sql("a.db", "SELECT count, first_seen_s FROM finding_summary", "2|5.0\n");
  assert_true(store_checkpoint(new.store, new.campaign, tallies, 1, nullptr, nullptr));
  assert_sql("a.db", "SELECT count, first_seen_s FROM finding_summary", "42|2.0\n");
}

static void a_campaign_goes_on_with_a_finding_that_another_has_joined(void **) {
  g_auto(Run) run = begin_run("a.db", "22", 22);
  record(&run, "defect", "a long text");
  g_autoptr(Finding) finding = store_fetch(run.store, record(&run, "symptom", "text").id, nullptr);
  g_autoptr(Store) other = store_open("a.db", STORE_EDIT, nullptr);
  rename_to(other, finding->id, "defect", "");
  const Tally tally = {finding->id, run.target, 5, 9, false};
  assert_true(store_checkpoint(run.store, run.campaign, &tally, 1, nullptr, nullptr));
  finding->best.text = "t";
  assert_true(store_offer(run.store, finding->id, &finding->best, nullptr));
  assert_sql("a.db", "SELECT signature, count, bytes FROM finding_summary WHERE id = 1",
             "defect|7|1\n");
}

static void only_a_fixed_finding_comes_back(void **) {
  g_auto(Run) run = begin_run("a.db", "22", 22);
  int64_t id = record(&run, "s", "text").id;
  for (Mark mark = MARK_NEW; mark <= MARK_FIXED; mark++) {
    assert_true(store_mark(run.store, id, mark, nullptr, nullptr));
    g_autoptr(Finding) marked = store_fetch(run.store, id, nullptr);
    assert_int_equal(marked->mark, mark);
    assert_int_equal(record(&run, "s", "text").is_new, mark == MARK_FIXED);
    g_autoptr(Finding) seen = store_fetch(run.store, id, nullptr);
    assert_int_equal(seen->mark, mark == MARK_FIXED ? MARK_NEW : mark);
  }
  // Even if the mark was made by a clock that runs ahead.
  assert_sql("a.db", "UPDATE findings SET marked_at = 2 * marked_at RETURNING status", "fixed\n");
  const Tally tally = {id, run.target, 1, 9, false};
  assert_true(store_checkpoint(run.store, run.campaign, &tally, 1, nullptr, nullptr));
  assert_sql("a.db", "SELECT status FROM findings", "new\n");
}

static void samples_stay_few_and_evenly_spread(void **) {
  g_auto(Run) run = begin_run("a.db", "22", 22);
  sql_script(run.store, "PRAGMA synchronous = OFF");
  for (uint64_t second = 1; second <= 1500; second++) {
    Progress progress = {(double)second, second, 10 * second, 2.0 * (double)second, 1};
    assert_true(store_checkpoint(run.store, run.campaign, nullptr, 0, &progress, nullptr));
  }
  assert_sql("a.db",
             "SELECT count(*) BETWEEN 128 AND 256, max(gap) < 12, max(elapsed_s) FROM (SELECT "
             "elapsed_s, elapsed_s - lag(elapsed_s, 1, 0) OVER (ORDER BY elapsed_s) AS gap "
             "FROM samples)",
             "1|1|1500.0\n");
  assert_sql("a.db", "SELECT programs, steps, cpu_seconds FROM campaigns", "1500|15000|3000.0\n");
}

static void assert_fact(Store *store, int64_t id, const char *label, const char *expected) {
  g_autoptr(Finding) finding = store_fetch(store, id, nullptr);
  g_autoptr(GArray) results = store_verdicts(store, id, nullptr);
  g_autoptr(GArray) facts = describe_finding(finding, results);
  const char *text = "";
  for (unsigned i = 0; i < facts->len; i++)
    if (strcmp(g_array_index(facts, Fact, i).label, label) == 0)
      text = g_array_index(facts, Fact, i).text;
  assert_string_equal(text, expected);
}

static void a_sighting_outweighs_bisection(void **) {
  g_auto(Run) run = begin_run("a.db", "22", 22);
  int64_t id = record(&run, "s", "text").id;
  int64_t old = add_target(run.store, "14", 14, nullptr);
  assert_true(store_set_verdict(run.store, id, run.target, VERDICT_PASSES, nullptr));
  assert_true(store_set_verdict(run.store, id, old, VERDICT_FAILS, nullptr));
  assert_true(store_set_verdict(run.store, id, old, VERDICT_SKIPPED, nullptr));
  assert_false(store_set_verdict(run.store, id + 1, old, VERDICT_FAILS, nullptr));
  assert_fact(run.store, id, "Verdicts", "fails on 22; skipped on 14");
}

static void a_patched_build_speaks_only_for_itself(void **) {
  g_auto(Run) run = begin_run("a.db", "22", 22);
  int64_t stock = run.target;
  run.target = add_target(run.store, "patched", 22, "aaaa");
  int64_t id = record(&run, "s", "text").id;
  assert_fact(run.store, id, "Verdicts", "fails on patched");
  assert_sql("a.db", "SELECT * FROM release_matrix", "");
  assert_true(store_set_verdict(run.store, id, stock, VERDICT_PASSES, nullptr));
  assert_true(store_set_verdict(run.store, id, add_target(run.store, "patched", 22, "bbbb"),
                                VERDICT_PASSES, nullptr));
  assert_fact(run.store, id, "Verdicts",
              "fails on patched (build aaaa); passes on 22, patched (build bbbb)");
  assert_true(store_set_change(run.store, id, CHANGE_REGRESSION, stock, run.target, nullptr));
  assert_fact(run.store, id, "Change", "regression, on patched against 22");
  assert_true(store_set_change(run.store, id, CHANGE_NONE, stock, run.target, nullptr));
  assert_fact(run.store, id, "Change", "");
}

// The report asks for a thousand rows of the matrix, one at a time.
static void a_matrix_row_is_found_by_key(void **) {
  [[maybe_unused]] g_auto(Run) run = begin_run("a.db", "22", 22);
  g_autofree char *plan =
      run_sql("a.db", "EXPLAIN QUERY PLAN SELECT * FROM target_matrix WHERE finding = 1");
  assert_contains(plan, "SEARCH v ");
  assert_null(strstr(plan, "SCAN counts"));
}

static void state_is_kept_by_key(void **) {
  g_auto(Run) run = begin_run("a.db", "22", 22);
  assert_true(store_save_state(run.store, "k", nullptr, 0, nullptr));
  assert_true(store_save_state(run.store, "k", "a\0b", 3, nullptr));
  g_autoptr(GBytes) saved = nullptr;
  assert_true(store_load_state(run.store, "other", &saved, nullptr));
  assert_null(saved);
  assert_true(store_load_state(run.store, "k", &saved, nullptr));
  assert_int_equal(g_bytes_get_size(saved), 3);
  assert_memory_equal(g_bytes_get_data(saved, nullptr), "a\0b", 3);
  assert_true(store_save_state(run.store, "z", "z", 1, nullptr));
  assert_true(store_save_state(run.store, "k", "last", 4, nullptr));
  g_autoptr(GBytes) last = nullptr;
  assert_true(store_load_state(run.store, nullptr, &last, nullptr));
  assert_int_equal(g_bytes_get_size(last), 4);
}

int main() {
  const struct CMUnitTest tests[] = {
      FOLDER_TEST(a_finding_comes_back_whole),
      FOLDER_TEST(the_better_case_is_kept_in_either_order),
      FOLDER_TEST(an_offer_confirms_a_case_without_counting),
      FOLDER_TEST(each_target_and_symptom_keeps_a_case),
      FOLDER_TEST(a_reopened_finding_shows_its_new_case),
      FOLDER_TEST(a_rebuilt_target_shows_its_new_case),
      FOLDER_TEST(joined_findings_keep_their_ids_marks_and_urls),
      FOLDER_TEST(a_provisional_signature_is_free_again_once_renamed),
      FOLDER_TEST(a_patched_build_speaks_only_for_itself),
      FOLDER_TEST(a_checkpoint_counts_all_or_nothing),
      FOLDER_TEST(a_campaign_goes_on_with_a_finding_that_another_has_joined),
      FOLDER_TEST(only_a_fixed_finding_comes_back),
      FOLDER_TEST(samples_stay_few_and_evenly_spread),
      FOLDER_TEST(a_sighting_outweighs_bisection),
      FOLDER_TEST(a_matrix_row_is_found_by_key),
      FOLDER_TEST(state_is_kept_by_key)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
