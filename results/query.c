// The calls of results/store.h and results/query.h that read.
#include "results/rows.h"
#include "results/schema.h"

#include <string.h>

static Mark row_mark(SqlRow *row) {
  Mark mark = MARK_NEW;
  mark_parse(row_text(row), &mark);
  return mark;
}

static Reproducibility row_reproducibility(SqlRow *row) {
  const char *name = row_text(row);
  Reproducibility value = REPRO_REPRODUCIBLE;
  while (value > REPRO_UNCONFIRMED && strcmp(name, reproducibility_name(value)) != 0)
    value--;
  return value;
}

static ReleaseVerdict row_release_verdict(SqlRow *row) {
  const char *name = row_text(row);
  ReleaseVerdict value = RELEASE_FAILS;
  while (value > RELEASE_SKIPPED && strcmp(name, release_verdict_name(value)) != 0)
    value--;
  return value;
}

static const char *row_copy(SqlRow *row, GStringChunk *strings) {
  return g_string_chunk_insert(strings, row_text(row));
}

static const char *row_copy_or_null(SqlRow *row, GStringChunk *strings) {
  const char *text = row_text(row);
  return text[0] ? g_string_chunk_insert(strings, text) : NULL;
}

#define ROW_INTO(row, array) g_strlcpy(array, row_text(row), sizeof(array))

void require_finding(Store *store, int64_t id) {
  if (!sql_run(store, "SELECT 1 FROM findings WHERE id = ?", SQL_ARGS(sql_int(id))))
    sql_fail(store, "no finding has the id %" G_GINT64_FORMAT "; see `irshake findings --all`", id);
}

GHashTable *store_load_known(Store *store, GError **error) {
  g_autoptr(GHashTable) table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  sql_begin_read(store);
  sqlite3_stmt *rows = sql_query(
      store, "SELECT id, bytes, reduced, reproducibility, status, signature FROM finding_summary",
      NULL);
  while (sql_next(store, rows)) {
    SqlRow row = {.rows = rows};
    KnownFinding *known = g_new(KnownFinding, 1);
    known->id = row_int(&row);
    known->case_bytes = (size_t)row_int(&row);
    known->reduced = row_int(&row);
    known->reproducibility = row_reproducibility(&row);
    known->mark = row_mark(&row);
    g_hash_table_insert(table, g_strdup(row_text(&row)), known);
  }
  return sql_end(store, error) ? g_steal_pointer(&table) : NULL;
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
  ROW_INTO(row, verdict->oracle);
  verdict->step_index = (uint32_t)row_int(row);
  verdict->line = (uint32_t)row_int(row);
  ROW_INTO(row, verdict->step);
  ROW_INTO(row, verdict->rule);
  ROW_INTO(row, verdict->witness);
  ROW_INTO(row, verdict->expected);
  ROW_INTO(row, verdict->actual);
  ROW_INTO(row, verdict->stack);
  finding->best.text = row_copy(row, finding->strings);
  finding->best.history = row_copy_or_null(row, finding->strings);
}

Finding *read_finding(Store *store, int64_t id) {
  require_finding(store, id);
  SqlRow row = {.rows = sql_query(store,
                                  "SELECT signature, status, url, count, first_seen_s, "
                                  "  target, name, version, release, assertions, " CASE_COLUMNS " "
                                  "FROM (SELECT signature, status, url, count, first_seen_s "
                                  "      FROM finding_summary WHERE id = ?1), "
                                  "  cases JOIN targets ON targets.id = target WHERE finding = ?1",
                                  SQL_ARGS(sql_int(id)))};
  if (!sql_next(store, row.rows)) {
    sql_fail(store, "the database is damaged: finding %" G_GINT64_FORMAT " has no case", id);
    return NULL;
  }
  Finding *finding = g_new0(Finding, 1);
  finding->id = id;
  finding->strings = g_string_chunk_new(1024);
  ROW_INTO(&row, finding->verdict.signature);
  finding->mark = row_mark(&row);
  finding->url = row_copy_or_null(&row, finding->strings);
  finding->count = (uint64_t)row_int(&row);
  finding->first_seen_s = row_real(&row);
  finding->best.target = row_int(&row);
  finding->target.name = row_copy(&row, finding->strings);
  finding->target.version = row_copy(&row, finding->strings);
  finding->target.release = (unsigned)row_int(&row);
  finding->target.assertions = row_int(&row);
  read_case(&row, finding);
  return finding;
}

Finding *store_fetch(Store *store, int64_t id, GError **error) {
  sql_begin_read(store);
  g_autoptr(Finding) finding = read_finding(store, id);
  return sql_end(store, error) ? g_steal_pointer(&finding) : NULL;
}

void finding_free(Finding *finding) {
  if (finding)
    g_string_chunk_free(finding->strings);
  g_free(finding);
}

FindingList *read_finding_list(Store *store) {
  FindingList *list = g_new(FindingList, 1);
  list->items = g_array_new(false, false, sizeof(FindingSummary));
  list->strings = g_string_chunk_new(1 << 16);
  sqlite3_stmt *rows =
      sql_query(store,
                "SELECT id, signature, oracle, llvm, status, url, reproducibility, reduced, "
                "  count, first_seen_s FROM finding_summary ORDER BY id",
                NULL);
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
    g_array_append_val(list->items, item);
  }
  return list;
}

FindingList *store_list(Store *store, GError **error) {
  sql_begin_read(store);
  g_autoptr(FindingList) list = read_finding_list(store);
  return sql_end(store, error) ? g_steal_pointer(&list) : NULL;
}

void finding_list_free(FindingList *list) {
  if (!list)
    return;
  g_array_unref(list->items);
  g_string_chunk_free(list->strings);
  g_free(list);
}

GArray *read_release_verdicts(Store *store, int64_t id) {
  GArray *results = g_array_new(false, false, sizeof(ReleaseResult));
  sqlite3_stmt *rows = sql_query(
      store, "SELECT release, verdict FROM release_matrix WHERE finding = ? ORDER BY release",
      SQL_ARGS(sql_int(id)));
  while (sql_next(store, rows)) {
    SqlRow row = {.rows = rows};
    ReleaseResult result;
    result.release = (unsigned)row_int(&row);
    result.verdict = row_release_verdict(&row);
    g_array_append_val(results, result);
  }
  return results;
}

GArray *store_release_verdicts(Store *store, int64_t id, GError **error) {
  sql_begin_read(store);
  g_autoptr(GArray) results = read_release_verdicts(store, id);
  return sql_end(store, error) ? g_steal_pointer(&results) : NULL;
}

bool store_load_state(Store *store, const char *key, GBytes **state, GError **error) {
  g_autoptr(GBytes) saved = NULL;
  sql_begin_read(store);
  sqlite3_stmt *rows =
      sql_query(store, "SELECT value FROM state WHERE key = ?", SQL_ARGS(sql_text(key)));
  if (sql_next(store, rows)) {
    const void *bytes = sqlite3_column_blob(rows, 0);
    saved = g_bytes_new(bytes, (size_t)sqlite3_column_bytes(rows, 0));
  }
  bool ok = sql_end(store, error);
  *state = ok ? g_steal_pointer(&saved) : NULL;
  return ok;
}
