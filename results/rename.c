// Giving a finding another signature, and joining two findings that are one defect.
#include "results/rows.h"
#include "results/rules.h"

// These move all that is known of finding ?2 to finding ?1.
static const char *const moves[] = {
    "UPDATE main.cases SET finding = ?1 WHERE finding = ?2",
    "INSERT INTO main.counts SELECT ?1, campaign, target, origin, count, first_seen_s "
    "FROM main.counts WHERE finding = ?2" KEEP_LARGER_COUNT,
    "DELETE FROM main.counts WHERE finding = ?2",
    "INSERT INTO main.verdicts SELECT ?1, target, verdict, checked_at "
    "FROM main.verdicts WHERE finding = ?2" KEEP_LATER_VERDICT,
    "DELETE FROM main.verdicts WHERE finding = ?2",
    "INSERT INTO main.changes SELECT ?1, change, baseline, target, checked_at "
    "FROM main.changes WHERE finding = ?2" KEEP_LATER_CHANGE,
    "DELETE FROM main.changes WHERE finding = ?2",
    "UPDATE main.findings AS f SET last_seen_at = max(f.last_seen_at, d.last_seen_at), "
    "  fixed_at = max(f.fixed_at, d.fixed_at), named_at = max(f.named_at, d.named_at), "
    "  url = iif(f.url = '', d.url, f.url), url_at = iif(f.url = '', d.url_at, f.url_at) "
    "FROM main.findings d WHERE f.id = ?1 AND d.id = ?2",
    "UPDATE main.findings SET duplicate_of = ?1 WHERE id = ?2 OR duplicate_of = ?2"};

// Returns the finding that is kept. That is the one with the later mark, so no mark has to move.
static int64_t join(Store *store, int64_t first, int64_t second) {
  int64_t kept = sql_run(store,
                         "SELECT id FROM main.findings WHERE id IN (?, ?) "
                         "ORDER BY marked_at DESC, id LIMIT 1",
                         SQL_ARGS(sql_int(first), sql_int(second)));
  for (size_t i = 0; i < G_N_ELEMENTS(moves); i++)
    sql_run(store, moves[i], SQL_ARGS(sql_int(kept), sql_int(kept == first ? second : first)));
  return kept;
}

int64_t rename_finding(Store *store, int64_t id, const char *signature) {
  id = require_finding(store, id);
  int64_t holder = sql_run(store,
                           "SELECT id FROM main.findings "
                           "WHERE signature = ? AND duplicate_of IS NULL AND id <> ?",
                           SQL_ARGS(sql_text(signature), sql_int(id)));
  int64_t kept = holder ? join(store, id, holder) : id;
  sql_run(store, "UPDATE main.findings SET signature = ? WHERE id = ?",
          SQL_ARGS(sql_text(signature), sql_int(kept)));
  return kept;
}

bool store_rename(Store *store, int64_t id, int64_t case_id, const Verdict *identity,
                  GError **error) {
  sql_begin_write(store);
  id = rename_finding(store, id, identity->signature);
  sql_run(store,
          "UPDATE findings SET known = ?, report = ?, named_at = max(?, named_at + 1) WHERE id = ?",
          SQL_ARGS(sql_text(identity->known), sql_text(identity->report), sql_now(), sql_int(id)));
  sql_run(store, "UPDATE cases SET symptom = ?, ingredients = ? WHERE id = ? AND finding = ?",
          SQL_ARGS(sql_text(identity->symptom), sql_text(identity->ingredients), sql_int(case_id),
                   sql_int(id)));
  sql_run(store, DROP_BEATEN_CASES("?"), SQL_ARGS(sql_int(id)));
  return sql_end(store, error);
}
