// What the tests of results/ share. Each test runs in an empty folder of its own.
#pragma once

#include "core/description.h"
#include "results/query.h"
#include "results/sql.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <glib/gstdio.h>
#include <string.h>

#define FOLDER_TEST(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

// Quotes, markup, SQL, a terminal escape, a line feed and invalid UTF-8.
#define AWKWARD "<script>\"x\"&'); DROP TABLE findings; --\x1b[2J\n\xff"

// *state is the folder that the test started in: the project's root.
static inline int enter_folder(void **state) {
  *state = g_get_current_dir();
  g_autofree char *folder = g_dir_make_tmp("irshake résults XXXXXX", nullptr);
  return g_chdir(folder);
}

static inline int leave_folder(void **state) {
  g_autofree char *root = *state;
  g_autofree char *folder = g_get_current_dir();
  g_autoptr(GDir) files = g_dir_open(".", 0, nullptr);
  for (const char *name; (name = g_dir_read_name(files));)
    g_remove(name);
  return g_chdir(root) || g_rmdir(folder);
}

static inline unsigned count_files() {
  g_autoptr(GDir) files = g_dir_open(".", 0, nullptr);
  unsigned count = 0;
  while (g_dir_read_name(files))
    count++;
  return count;
}

static inline GBytes *read_file(const char *path) {
  char *bytes = nullptr;
  size_t size = 0;
  assert_true(g_file_get_contents(path, &bytes, &size, nullptr));
  return g_bytes_new_take(bytes, size);
}

static inline void copy_file(const char *from, const char *to) {
  g_autoptr(GBytes) bytes = read_file(from);
  assert_true(g_file_set_contents(to, g_bytes_get_data(bytes, nullptr),
                                  (gssize)g_bytes_get_size(bytes), nullptr));
}

static inline void assert_contains(const char *text, const char *part) {
  if (!strstr(text, part))
    assert_string_equal(text, part);
}

// Runs SQL as another program would, and returns the rows as "a|b\n".
static inline char *run_sql(const char *path, const char *sql) {
  sqlite3 *db = nullptr;
  GString *out = g_string_new(nullptr);
  assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
  for (sqlite3_stmt *rows = nullptr; *sql; sqlite3_finalize(rows)) {
    if (sqlite3_prepare_v2(db, sql, -1, &rows, &sql) != SQLITE_OK)
      assert_string_equal(sqlite3_errmsg(db), "");
    int status = SQLITE_DONE;
    while (rows && (status = sqlite3_step(rows)) == SQLITE_ROW)
      for (int i = 0, count = sqlite3_column_count(rows); i < count; i++) {
        const char *text = (const char *)sqlite3_column_text(rows, i);
        g_string_append_printf(out, "%s%c", text ? text : "", i + 1 < count ? '|' : '\n');
      }
    assert_int_equal(status, SQLITE_DONE);
  }
  sqlite3_close(db);
  return g_string_free(out, false);
}

static inline void assert_sql(const char *path, const char *sql, const char *expected) {
  g_autofree char *rows = run_sql(path, sql);
  assert_string_equal(rows, expected);
}

// Builds a database from the committed dump of schema version 1.
static inline void load_version_1(void **state, const char *path) {
  g_autofree char *dump = g_build_filename(*state, "tests", "results_version_1.sql", nullptr);
  g_autoptr(GBytes) sql = read_file(dump);
  assert_sql(path, g_bytes_get_data(sql, nullptr), "");
}

// A store with a target and a campaign in it.
typedef struct Run {
  Store *store;
  int64_t target;
  int64_t campaign;
} Run;

static inline void end_run(Run *run) {
  g_clear_pointer(&run->store, store_close);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, end_run)

static inline int64_t add_target(Store *store, const char *name, unsigned release,
                                 const char *build) {
  int64_t id = 0;
  assert_true(
      store_add_target(store, &(StoredTarget){name, "1.2.3", release, false, build}, &id, nullptr));
  return id;
}

static inline Run begin_run(const char *path, const char *target_name, unsigned release) {
  Run run = {.store = store_open(path, STORE_CREATE, nullptr)};
  assert_non_null(run.store);
  StoredCampaign campaign = {UINT64_MAX, nullptr, "builtin", target_name};
  run.target = add_target(run.store, target_name, release, nullptr);
  assert_true(store_begin_campaign(run.store, &campaign, &run.campaign, nullptr));
  return run;
}

// Records `offer` with a verdict whose every text is the signature, or holds it. Of the
// offer's own verdict, if it has one, only the symptom is used.
static inline bool try_record(const Run *run, const char *signature, Reproducer offer,
                              Recorded *recorded, GError **error) {
  Verdict verdict = {.outcome = OUTCOME_FINDING, .step_index = 2, .line = 9};
  g_strlcpy(verdict.signature, signature, sizeof verdict.signature);
  g_strlcpy(verdict.symptom, offer.verdict ? offer.verdict->symptom : "symptom",
            sizeof verdict.symptom);
  g_strlcpy(verdict.oracle, signature, sizeof verdict.oracle);
  g_snprintf(verdict.step, sizeof verdict.step, "step %s", signature);
  g_snprintf(verdict.rule, sizeof verdict.rule, "rule %s", signature);
  verdict.witness = (Witness){.claim.kind = CLAIM_PRESENT,
                              .path.length = 2,
                              .hops = {{.role = ROLE_GLOBAL}, {.role = ROLE_OPERAND, .index = 3}}};
  verdict.witness.path.root = witness_keep(&verdict.witness, "a");
  verdict.witness.hops[0].name = witness_keep(&verdict.witness, signature);
  g_snprintf(verdict.expected, sizeof verdict.expected, "same\nexpected %s", signature);
  g_snprintf(verdict.actual, sizeof verdict.actual, "same\nactual %s", signature);
  g_snprintf(verdict.stack, sizeof verdict.stack, "stack %s", signature);
  offer.verdict = &verdict;
  offer.target = run->target;
  return store_record(run->store, run->campaign, 5, &offer, recorded, error);
}

static inline Recorded record_case(const Run *run, const char *signature, Reproducer offer) {
  Recorded recorded;
  g_autoptr(GError) error = nullptr;
  if (!try_record(run, signature, offer, &recorded, &error))
    assert_string_equal(error->message, "");
  return recorded;
}

static inline Recorded record(const Run *run, const char *signature, const char *text) {
  return record_case(run, signature, (Reproducer){.text = text});
}

// Returns the id that is kept.
static inline int64_t rename_to(Store *store, int64_t id, const char *signature,
                                const char *known) {
  g_autoptr(Finding) finding = store_fetch(store, id, nullptr);
  Verdict identity = {.symptom = "symptom", .ingredients = "alias link"};
  g_strlcpy(identity.signature, signature, sizeof identity.signature);
  g_strlcpy(identity.known, known, sizeof identity.known);
  g_strlcpy(identity.report, known[0] ? "https://example.org/known" : "", sizeof identity.report);
  g_autoptr(GError) error = nullptr;
  if (!store_rename(store, id, finding->case_id, &identity, &error))
    assert_string_equal(error->message, "");
  g_autoptr(Finding) renamed = store_fetch(store, id, nullptr);
  return renamed->duplicate_of ? renamed->duplicate_of : id;
}

static inline void assert_case(Store *store, int64_t id, const char *target, const char *text) {
  g_autoptr(Finding) finding = store_fetch_case(store, id, 0, target, nullptr);
  assert_string_equal(finding->best.text, text);
}
