// The calls of results/store.h and results/query.h that read.
#include "results/rows.h"
#include "results/rules.h"

#include <string.h>

// Defines a function that reads an enum by its name. An unknown name gives the enum's first value.
#define ENUM_READER(function, Type, name_of, last)                                                 \
  static Type function(SqlRow *row) {                                                              \
    const char *name = row_text(row);                                                              \
    Type value = last;                                                                             \
    while (value && strcmp(name, name_of(value)) != 0)                                             \
      value--;                                                                                     \
    return value;                                                                                  \
  }
ENUM_READER(row_mark, Mark, mark_name, MARK_FIXED)
ENUM_READER(row_reproducibility, Reproducibility, reproducibility_name, REPRO_REPRODUCIBLE)
ENUM_READER(row_verdict, TargetVerdict, target_verdict_name, VERDICT_FAILS)
ENUM_READER(row_change, ChangeKind, change_name, CHANGE_CHANGED)

static const char *row_copy(SqlRow *row, GStringChunk *strings) {
  return g_string_chunk_insert(strings, row_text(row));
}

static const char *row_copy_or_null(SqlRow *row, GStringChunk *strings) {
  const char *text = row_text(row);
  return text[0] ? g_string_chunk_insert(strings, text) : nullptr;
}

#define ROW_INTO(row, array) g_strlcpy(array, row_text(row), sizeof(array))

// The columns are TARGET_COLUMNS.
static StoredTarget row_target(SqlRow *row, GStringChunk *strings) {
  StoredTarget target;
  target.name = row_copy(row, strings);
  target.version = row_copy(row, strings);
  target.release = (unsigned)row_int(row);
  target.assertions = row_int(row);
  target.build = row_copy(row, strings);
  return target;
}

int64_t require_finding(Store *store, int64_t id) {
  int64_t found =
      sql_run(store, "SELECT coalesce(duplicate_of, id) FROM main.findings WHERE id = ?",
              SQL_ARGS(sql_int(id)));
  if (!found)
    sql_fail(store, "no finding has the id %" G_GINT64_FORMAT "; see `irshake findings --all`", id);
  return found;
}

static void index_cases(Store *store, IndexedFinding *finding, GStringChunk *strings) {
  sqlite3_stmt *rows = sql_query(store,
                                 "SELECT id, name, symptom, ingredients, reproducibility "
                                 "FROM ranked_cases WHERE finding = ? ORDER BY place, text",
                                 SQL_ARGS(sql_int(finding->id)));
  finding->cases = g_array_new(false, false, sizeof(IndexedCase));
  while (sql_next(store, rows)) {
    SqlRow row = {.rows = rows};
    IndexedCase item;
    item.id = row_int(&row);
    item.target = row_copy(&row, strings);
    item.symptom = row_copy(&row, strings);
    item.ingredients = row_copy(&row, strings);
    item.reproducibility = row_reproducibility(&row);
    g_array_append_val(finding->cases, item);
  }
}

static void clear_indexed(void *finding) {
  g_array_unref(((IndexedFinding *)finding)->cases);
}

FindingIndex *store_index(Store *store, GError **error) {
  g_autoptr(FindingIndex) index = g_new(FindingIndex, 1);
  index->findings = g_array_new(false, false, sizeof(IndexedFinding));
  index->strings = g_string_chunk_new(1 << 16);
  g_array_set_clear_func(index->findings, clear_indexed);
  sql_begin_read(store);
  sqlite3_stmt *rows = sql_query(
      store,
      "SELECT id, signature, known, change FROM findings LEFT JOIN changes ON finding = id "
      "WHERE id IN (SELECT finding FROM cases) ORDER BY id",
      nullptr);
  while (sql_next(store, rows)) {
    SqlRow row = {.rows = rows};
    IndexedFinding finding;
    finding.id = row_int(&row);
    finding.signature = row_copy(&row, index->strings);
    finding.known = row_copy(&row, index->strings);
    finding.change = row_change(&row);
    index_cases(store, &finding, index->strings);
    g_array_append_val(index->findings, finding);
  }
  return sql_end(store, error) ? g_steal_pointer(&index) : nullptr;
}

void finding_index_free(FindingIndex *index) {
  if (!index)
    return;
  g_array_unref(index->findings);
  g_string_chunk_free(index->strings);
  g_free(index);
}

// The columns are CASE_COLUMNS.
static void read_case(SqlRow *row, Finding *finding) {
  Verdict *verdict = &finding->verdict;
  verdict->outcome = OUTCOME_FINDING;
  finding->best.verdict = verdict;
  finding->best.reproducibility = row_reproducibility(row);
  finding->best.reduced = row_int(row);
  finding->best.reduce_seconds = row_real(row);
  row_int(row); // bytes
  ROW_INTO(row, verdict->symptom);
  ROW_INTO(row, verdict->ingredients);
  ROW_INTO(row, verdict->oracle);
  verdict->step_index = (uint32_t)row_int(row);
  verdict->line = (uint32_t)row_int(row);
  ROW_INTO(row, verdict->step);
  ROW_INTO(row, verdict->rule);
  finding->witness = row_copy(row, finding->strings);
  ROW_INTO(row, verdict->expected);
  ROW_INTO(row, verdict->actual);
  ROW_INTO(row, verdict->stack);
  finding->best.text = row_copy(row, finding->strings);
  finding->best.history = row_copy_or_null(row, finding->strings);
}

static void read_change(Store *store, int64_t id, Finding *finding) {
  SqlRow row = {.rows = sql_query(
                    store,
                    "SELECT change, b.name, t.name FROM changes JOIN targets b ON b.id = baseline "
                    "JOIN targets t ON t.id = target WHERE finding = ?",
                    SQL_ARGS(sql_int(id)))};
  if (!sql_next(store, row.rows))
    return;
  finding->change = row_change(&row);
  finding->change_baseline = row_copy(&row, finding->strings);
  finding->change_target = row_copy(&row, finding->strings);
}

Finding *read_finding(Store *store, int64_t id, int64_t case_id, const char *target) {
  int64_t original = require_finding(store, id);
  SqlRow row = {
      .rows = sql_query(
          store,
          "SELECT signature, known, report, duplicate_of, status, url, count, first_seen_s, "
          "  id, outdated, target, " TARGET_COLUMNS ", " CASE_COLUMNS " "
          "FROM (SELECT signature, known, report, duplicate_of, status, url, count, first_seen_s "
          "      FROM finding_summary WHERE id = ?), ranked_cases "
          "WHERE finding = ? ORDER BY id <> ?, name IS NOT ?, place, text LIMIT 1",
          SQL_ARGS(sql_int(id), sql_int(original), sql_int(case_id), sql_text(target)))};
  if (!sql_next(store, row.rows)) {
    sql_fail(store, "the database is damaged: finding %" G_GINT64_FORMAT " has no case", id);
    return nullptr;
  }
  Finding *finding = g_new0(Finding, 1);
  finding->id = id;
  finding->strings = g_string_chunk_new(1024);
  ROW_INTO(&row, finding->verdict.signature);
  ROW_INTO(&row, finding->verdict.known);
  ROW_INTO(&row, finding->verdict.report);
  finding->duplicate_of = row_int(&row);
  finding->mark = row_mark(&row);
  finding->url = row_copy_or_null(&row, finding->strings);
  finding->count = (uint64_t)row_int(&row);
  finding->first_seen_s = row_real(&row);
  finding->case_id = row_int(&row);
  finding->outdated = row_int(&row);
  finding->best.target = row_int(&row);
  finding->target = row_target(&row, finding->strings);
  read_case(&row, finding);
  read_change(store, original, finding);
  return finding;
}

Finding *store_fetch_case(Store *store, int64_t id, int64_t case_id, const char *target,
                          GError **error) {
  sql_begin_read(store);
  g_autoptr(Finding) finding = read_finding(store, id, case_id, target);
  return sql_end(store, error) ? g_steal_pointer(&finding) : nullptr;
}

Finding *store_fetch(Store *store, int64_t id, GError **error) {
  return store_fetch_case(store, id, 0, nullptr, error);
}

void finding_free(Finding *finding) {
  if (finding)
    g_string_chunk_free(finding->strings);
  g_free(finding);
}

FindingList *read_finding_list(Store *store, bool with_duplicates) {
  FindingList *list = g_new(FindingList, 1);
  list->items = g_array_new(false, false, sizeof(FindingSummary));
  list->strings = g_string_chunk_new(1 << 16);
  sqlite3_stmt *rows =
      sql_query(store,
                "SELECT id, signature, oracle, llvm, status, url, reproducibility, reduced, "
                "  count, first_seen_s, duplicate_of, symptom, known, report, change "
                "FROM finding_summary WHERE ? OR duplicate_of IS NULL ORDER BY known <> '', id",
                SQL_ARGS(sql_int(with_duplicates)));
  while (sql_next(store, rows)) {
    SqlRow row = {.rows = rows};
    FindingSummary item;
    item.id = row_int(&row);
    item.signature = row_copy(&row, list->strings);
    item.oracle = row_copy(&row, list->strings);
    item.llvm = row_copy(&row, list->strings);
    item.mark = row_mark(&row);
    item.url = row_copy_or_null(&row, list->strings);
    item.reproducibility = row_reproducibility(&row);
    item.reduced = row_int(&row);
    item.count = (uint64_t)row_int(&row);
    item.first_seen_s = row_real(&row);
    item.duplicate_of = row_int(&row);
    item.symptom = row_copy_or_null(&row, list->strings);
    item.known = row_copy_or_null(&row, list->strings);
    item.report = row_copy_or_null(&row, list->strings);
    item.change = row_change(&row);
    g_array_append_val(list->items, item);
  }
  return list;
}

FindingList *store_list(Store *store, GError **error) {
  sql_begin_read(store);
  g_autoptr(FindingList) list = read_finding_list(store, true);
  return sql_end(store, error) ? g_steal_pointer(&list) : nullptr;
}

void finding_list_free(FindingList *list) {
  if (!list)
    return;
  g_array_unref(list->items);
  g_string_chunk_free(list->strings);
  g_free(list);
}

static void clear_result(void *pointer) {
  TargetResult *result = pointer;
  g_free(result->name);
  g_free(result->build);
}

GArray *read_verdicts(Store *store, int64_t id) {
  GArray *results = g_array_new(false, false, sizeof(TargetResult));
  g_array_set_clear_func(results, clear_result);
  // If the builds of one name disagree, a stock release gets a result for each version, and any
  // other target for each fingerprint. Within a result, a failure outweighs a pass.
  sqlite3_stmt *rows = sql_query(
      store,
      "SELECT name, label, stock, iif(max(verdict = 'fails'), 'fails', min(verdict)) FROM ("
      "  SELECT *, iif(min(verdict) OVER named = max(verdict) OVER named, '', "
      "    iif(stock OR build = '', version, 'build ' || substr(build, 1, 8))) AS label "
      "  FROM target_matrix JOIN targets ON id = target WHERE finding = ? "
      "  WINDOW named AS (PARTITION BY name)) "
      "GROUP BY name, label ORDER BY max(release), NOT stock, name, label",
      SQL_ARGS(sql_int(require_finding(store, id))));
  while (sql_next(store, rows)) {
    SqlRow row = {.rows = rows};
    TargetResult result;
    result.name = g_strdup(row_text(&row));
    const char *build = row_text(&row);
    result.build = build[0] ? g_strdup(build) : nullptr;
    result.stock = row_int(&row);
    result.verdict = row_verdict(&row);
    g_array_append_val(results, result);
  }
  return results;
}

GArray *store_verdicts(Store *store, int64_t id, GError **error) {
  sql_begin_read(store);
  g_autoptr(GArray) results = read_verdicts(store, id);
  return sql_end(store, error) ? g_steal_pointer(&results) : nullptr;
}

bool store_load_state(Store *store, const char *key, GBytes **state, GError **error) {
  g_autoptr(GBytes) saved = nullptr;
  sql_begin_read(store);
  sqlite3_stmt *rows =
      sql_query(store, "SELECT value FROM state WHERE key = ifnull(?, key) ORDER BY rowid DESC",
                SQL_ARGS(sql_text(key)));
  if (sql_next(store, rows)) {
    const void *bytes = sqlite3_column_blob(rows, 0);
    saved = g_bytes_new(bytes, (size_t)sqlite3_column_bytes(rows, 0));
  }
  bool ok = sql_end(store, error);
  *state = ok ? g_steal_pointer(&saved) : nullptr;
  return ok;
}
