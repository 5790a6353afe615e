// Merging: order and repetition make no difference.
#include "results/merge.h"
#include "results/rules.h"
#include "tests/results_support.h"

// Everything but ids.
static char *contents(const char *path) {
  return run_sql(
      path,
      "SELECT signature, last_seen_at, mark, url, marked_at, known, seen_at, name, " CASE_COLUMNS
      " FROM findings f JOIN cases ON finding = f.id JOIN targets t ON t.id = target "
      "ORDER BY 1, name, seen_at;"
      "SELECT signature, uuid, name, count, first_seen_s FROM counts "
      "JOIN findings f ON f.id = finding JOIN campaigns c ON c.id = campaign "
      "JOIN targets t ON t.id = target ORDER BY 1, 2, 3;"
      "SELECT uuid, revision, c.steps, s.elapsed_s, s.steps FROM campaigns c "
      "LEFT JOIN samples s ON campaign = id ORDER BY 1, 4;"
      "SELECT signature, release, verdict FROM release_matrix "
      "JOIN findings ON id = finding ORDER BY 1, 2");
}

static MergeTotals merge(const char *destination, const char *source) {
  MergeTotals totals;
  g_autoptr(GError) error = nullptr;
  if (!store_merge(destination, &source, 1, &totals, &error))
    assert_string_equal(error->message, "");
  return totals;
}

static void add_sample(const Run *run, double elapsed_s, uint64_t steps) {
  Progress progress = {.elapsed_s = elapsed_s, .steps = steps};
  assert_true(store_checkpoint(run->store, run->campaign, nullptr, 0, &progress, nullptr));
}

// early.db is a snapshot of a.db. b.db has other ids for the same things.
static void make_shards() {
  g_auto(Run) a = begin_run("a.db", "22", 22);
  g_auto(Run) b = begin_run("b.db", "14", 14);
  record(&b, "only b", "text");
  int64_t in_a = record(&a, "both", "longer text").id;
  int64_t in_b = record(&b, "both", "text").id;
  record(&a, "tie", "text");
  record(&b, "tie", "text");
  add_sample(&a, 1, 10);
  add_sample(&a, 2, 20);
  assert_true(store_mark(a.store, in_a, MARK_IGNORED, nullptr, nullptr));
  assert_true(store_set_verdict(a.store, in_a, add_target(a.store, "19", 19, nullptr),
                                VERDICT_SKIPPED, nullptr));
  copy_file("a.db", "early.db");
  record(&a, "both", "longer text");
  add_sample(&a, 5000, 900);
  assert_true(store_mark(b.store, in_b, MARK_REPORTED, "https://example.org/1", nullptr));
  assert_true(store_set_verdict(b.store, in_b, add_target(b.store, "19", 19, nullptr),
                                VERDICT_PASSES, nullptr));
}

static void any_order_gives_the_same(void **) {
  make_shards();
  const char *const shards[] = {"a.db", "b.db", "early.db"};
  MergeTotals totals;
  assert_true(store_merge("all.db", shards, 3, &totals, nullptr));
  assert_true(totals.added_findings == 3 && totals.added_campaigns == 2);
  const char *summary = "SELECT id, signature, status, llvm, count FROM finding_summary";
  const char *rows = "1|both|reported|14|3\n2|only b|new|14|1\n3|tie|new|22|2\n";
  assert_sql("all.db", summary, rows);
  assert_sql("all.db", "SELECT elapsed_s FROM samples", "2.0\n5000.0\n");
  assert_sql("all.db", "SELECT release, verdict FROM release_matrix WHERE finding = 1 ORDER BY 1",
             "14|fails\n19|passes\n22|fails\n");

  g_autofree char *expected = contents("all.db");
  for (int i = 0; i < 6; i++) {
    int step = 1 + i / 3;
    const char *order[] = {shards[i % 3], shards[(i + step) % 3], shards[(i + 2 * step) % 3]};
    g_remove("at once.db");
    assert_true(store_merge("at once.db", order, 3, &totals, nullptr));
    assert_sql("at once.db", summary, rows);
    copy_file(order[0], "in turn.db");
    merge("in turn.db", order[1]);
    merge("in turn.db", order[2]);
    g_autofree char *actual = contents("in turn.db");
    assert_string_equal(actual, expected);
  }
}

static void merging_again_changes_nothing(void **) {
  make_shards();
  merge("a.db", "b.db");
  g_autofree char *expected = contents("a.db");
  merge("b.db", "a.db");
  const char *const again[] = {"b.db", "early.db", "a.db"};
  for (size_t i = 0; i < G_N_ELEMENTS(again); i++) {
    assert_int_equal(merge("a.db", again[i]).added_findings, 0);
    g_autofree char *actual = contents("a.db");
    assert_string_equal(actual, expected);
  }
}

static void only_a_later_sighting_undoes_fixed(void **) {
  g_auto(Run) shard = begin_run("shard.db", "22", 22);
  record(&shard, "s", "text");
  merge("all.db", "shard.db");
  g_autoptr(Store) all = store_open("all.db", STORE_EDIT, nullptr);
  assert_true(store_mark(all, 1, MARK_FIXED, nullptr, nullptr));
  merge("all.db", "shard.db");
  assert_sql("all.db", "SELECT status FROM findings", "fixed\n");
  record(&shard, "s", "a longer text");
  merge("all.db", "shard.db");
  assert_sql("all.db", "SELECT status FROM findings", "new\n");
  assert_case(all, 1, nullptr, "a longer text");
}

static void a_later_mark_keeps_the_url(void **) {
  g_auto(Run) run = begin_run("reported.db", "22", 22);
  record(&run, "s", "text");
  copy_file("reported.db", "fixed.db");
  assert_true(store_mark(run.store, 1, MARK_REPORTED, "https://example.org/1", nullptr));
  g_autoptr(Store) copy = store_open("fixed.db", STORE_EDIT, nullptr);
  assert_true(store_mark(copy, 1, MARK_FIXED, nullptr, nullptr));
  copy_file("fixed.db", "other way.db");
  merge("other way.db", "reported.db");
  merge("reported.db", "fixed.db");
  assert_sql("other way.db", "SELECT status, url FROM findings", "fixed|https://example.org/1\n");
  assert_sql("reported.db", "SELECT status, url FROM findings", "fixed|https://example.org/1\n");
}

static void renamed_findings_do_not_come_back_under_their_old_names(void **state) {
  load_version_1(state, "old.db");
  load_version_1(state, "new.db");
  g_autoptr(Store) store = store_open("new.db", STORE_EDIT, nullptr);
  rename_to(store, 1, "one defect", "one defect");
  rename_to(store, 2, "one defect", "one defect");
  rename_to(store, 3, "another", "");
  g_autofree char *expected = contents("new.db");
  g_autofree char *summary = run_sql(
      "new.db", "SELECT id, signature, status, url, count, duplicate_of FROM finding_summary");
  assert_int_equal(merge("new.db", "old.db").added_findings, 0);
  merge("old.db", "new.db");
  const char *const both[] = {"new.db", "old.db"};
  for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
    g_autofree char *actual = contents(both[i]);
    assert_string_equal(actual, expected);
    assert_sql(both[i],
               "SELECT id, signature, status, url, count, duplicate_of FROM finding_summary",
               summary);
  }
  merge("empty.db", "new.db");
  merge("empty.db", "new.db");
  assert_sql("empty.db", "SELECT status, duplicate_of FROM finding_summary",
             "new|\nfixed|\nreported|2\n");
}

static void a_reused_provisional_signature_joins_no_defects(void **) {
  g_auto(Run) shard = begin_run("shard.db", "22", 22);
  const char *const defects[] = {"first", "second"};
  for (size_t i = 0; i < G_N_ELEMENTS(defects); i++) {
    int64_t id = record(&shard, "provisional", defects[i]).id;
    merge("all.db", "shard.db");
    rename_to(shard.store, id, defects[i], "");
  }
  merge("all.db", "shard.db");
  assert_sql("all.db", "SELECT id, signature, count FROM finding_summary",
             "1|first|1\n2|second|1\n");
  assert_sql("all.db", "SELECT finding, text, ingredients FROM cases ORDER BY 1",
             "1|first|alias link\n2|second|alias link\n");
}

static void a_bad_source_stops_everything(void **) {
  make_shards();
  g_file_set_contents("notes.txt", "not a database", -1, nullptr);
  g_autofree char *expected = contents("a.db");
  const char *const sources[] = {"b.db", "notes.txt"};
  g_autoptr(GError) error = nullptr;
  assert_false(store_merge("a.db", sources, 2, &(MergeTotals){}, &error));
  assert_contains(error->message, "notes.txt");
  g_autofree char *actual = contents("a.db");
  assert_string_equal(actual, expected);
  assert_false(store_merge("new.db", sources, 2, &(MergeTotals){}, nullptr));
  assert_false(g_file_test("new.db", G_FILE_TEST_EXISTS));
}

static void damage_within_a_source_is_blamed_on_it(void **) {
  make_shards();
  g_autofree char *offset =
      run_sql("b.db", "SELECT (rootpage - 1) * page_size FROM sqlite_schema, pragma_page_size "
                      "WHERE name = 'cases'");
  FILE *file = fopen("b.db", "r+b");
  assert_int_equal(fseek(file, g_ascii_strtoll(offset, nullptr, 10), SEEK_SET), 0);
  fputs("garbage", file);
  fclose(file);
  const char *const sources[] = {"b.db", "a.db", "b.db"};
  for (size_t first = 0; first < 2; first++) {
    g_autoptr(GError) error = nullptr;
    assert_false(store_merge("new.db", sources + first, 2, &(MergeTotals){}, &error));
    assert_contains(error->message, "b.db: the database is");
    assert_false(g_file_test("new.db", G_FILE_TEST_EXISTS));
  }
}

int main() {
  const struct CMUnitTest tests[] = {
      FOLDER_TEST(any_order_gives_the_same),
      FOLDER_TEST(merging_again_changes_nothing),
      FOLDER_TEST(only_a_later_sighting_undoes_fixed),
      FOLDER_TEST(a_bad_source_stops_everything),
      FOLDER_TEST(a_later_mark_keeps_the_url),
      FOLDER_TEST(renamed_findings_do_not_come_back_under_their_old_names),
      FOLDER_TEST(a_reused_provisional_signature_joins_no_defects),
      FOLDER_TEST(damage_within_a_source_is_blamed_on_it)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
