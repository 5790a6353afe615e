// The calls of results/store.h that write.
#include "results/rows.h"
#include "results/rules.h"

#include <math.h>
#include <string.h>

enum { MAX_SAMPLES = 256 }; // for each campaign

static SqlValue text_or_empty(const char *text) {
  return sql_text(text ? text : "");
}

bool store_add_target(Store *store, const StoredTarget *target, int64_t *id, GError **error) {
  sql_begin_write(store);
  *id = sql_run(store,
                "INSERT INTO targets (" TARGET_COLUMNS ") VALUES (?, ?, ?, ?, ?) "
                "ON CONFLICT DO UPDATE SET name = name RETURNING id",
                SQL_ARGS(sql_text(target->name), text_or_empty(target->version),
                         sql_int(target->release), sql_int(target->assertions),
                         text_or_empty(target->build)));
  return sql_end(store, error);
}

bool store_begin_campaign(Store *store, const StoredCampaign *campaign, int64_t *id,
                          GError **error) {
  g_autofree char *seed = g_strdup_printf("%" G_GUINT64_FORMAT, campaign->seed);
  sql_begin_write(store);
  *id = sql_run(store,
                "INSERT INTO campaigns (uuid, seed, shard, engine, command_line, started_at) "
                "VALUES (lower(hex(randomblob(16))), ?, ?, ?, ?, ?) RETURNING id",
                SQL_ARGS(sql_text(seed), sql_text(campaign->shard), text_or_empty(campaign->engine),
                         text_or_empty(campaign->command_line), sql_now()));
  return sql_end(store, error);
}

// The id is 0 if the signature is unknown.
static Recorded look_up(Store *store, const char *signature) {
  SqlRow row = {.rows = sql_query(store,
                                  "SELECT id, status = 'fixed' FROM findings "
                                  "WHERE signature = ? AND duplicate_of IS NULL",
                                  SQL_ARGS(sql_text(signature)))};
  Recorded found = {.is_new = true};
  if (sql_next(store, row.rows)) {
    found.id = row_int(&row);
    found.is_new = row_int(&row);
  }
  return found;
}

static void add_count(Store *store, int64_t finding, int64_t campaign, const Tally *tally) {
  // The new time is later than the mark's, even if the clocks disagree.
  if (!tally->before_fix)
    sql_run(store,
            "UPDATE findings SET last_seen_at = max(?2, last_seen_at, marked_at + 1) WHERE id = ?1",
            SQL_ARGS(sql_int(finding), sql_now()));
  // `origin` is the finding that the count began under. It stays the same through renames and
  // merges, and tells copies of one counter from two counters.
  sql_run(store,
          "INSERT INTO counts VALUES (?1, ?2, ?3, ?1, ?4, ?5) ON CONFLICT DO UPDATE "
          "SET count = count + excluded.count, "
          "    first_seen_s = min(first_seen_s, excluded.first_seen_s)",
          SQL_ARGS(sql_int(finding), sql_int(campaign), sql_int(tally->target),
                   sql_int((int64_t)tally->count), sql_real(tally->first_seen_s)));
}

static void offer_case(Store *store, int64_t finding, const Reproducer *offer) {
  const Verdict *verdict = offer->verdict;
  g_autofree char *witness = witness_describe(&verdict->witness);
  sql_run(store,
          "INSERT INTO cases (finding, seen_at, target, " CASE_COLUMNS ") "
          "VALUES (?1, (SELECT last_seen_at FROM findings WHERE id = ?1), "
          "  ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
          SQL_ARGS(sql_int(finding), sql_int(offer->target),
                   sql_text(reproducibility_name(offer->reproducibility)), sql_int(offer->reduced),
                   sql_real(offer->reduce_seconds), sql_int((int64_t)strlen(offer->text)),
                   sql_text(verdict->symptom), sql_text(verdict->ingredients),
                   sql_text(verdict->oracle), sql_int(verdict->step_index), sql_int(verdict->line),
                   sql_text(verdict->step), sql_text(verdict->rule), sql_text(witness),
                   sql_text(verdict->expected), sql_text(verdict->actual), sql_text(verdict->stack),
                   sql_text(offer->text), text_or_empty(offer->history)));
  sql_run(store, DROP_BEATEN_CASES("?"), SQL_ARGS(sql_int(finding)));
  if (verdict->known[0])
    sql_run(store, "UPDATE findings SET known = ?, report = ? WHERE id = ?",
            SQL_ARGS(sql_text(verdict->known), sql_text(verdict->report), sql_int(finding)));
}

bool store_record(Store *store, int64_t campaign, double elapsed_s, const Reproducer *reproducer,
                  Recorded *recorded, GError **error) {
  const char *signature = reproducer->verdict->signature;
  sql_begin_write(store);
  *recorded = look_up(store, signature);
  if (recorded->id == 0)
    recorded->id =
        sql_run(store, "INSERT INTO findings (signature, last_seen_at) VALUES (?, 0) RETURNING id",
                SQL_ARGS(sql_text(signature)));
  add_count(store, recorded->id, campaign,
            &(Tally){.target = reproducer->target,
                     .count = 1,
                     .first_seen_s = elapsed_s,
                     .before_fix = reproducer->before_fix});
  offer_case(store, recorded->id, reproducer);
  return sql_end(store, error);
}

bool store_offer(Store *store, int64_t id, const Reproducer *reproducer, GError **error) {
  sql_begin_write(store);
  offer_case(store, require_finding(store, id), reproducer);
  return sql_end(store, error);
}

// Keeps the last sample in each slot of time. The slots' width doubles as the campaign goes on, so
// old slots join in pairs and the samples stay evenly spread.
static void thin_samples(Store *store, int64_t campaign, double elapsed_s) {
  int exponent = 0;
  (void)frexp(elapsed_s / MAX_SAMPLES, &exponent);
  sql_run(store,
          "DELETE FROM samples WHERE campaign = ?1 AND elapsed_s NOT IN ("
          "  SELECT max(elapsed_s) FROM samples WHERE campaign = ?1 "
          "  GROUP BY CAST(elapsed_s / ?2 AS INTEGER))",
          SQL_ARGS(sql_int(campaign), sql_real(ldexp(1, exponent))));
}

static void add_progress(Store *store, int64_t campaign, const Progress *progress) {
  SqlValue elapsed = sql_real(progress->elapsed_s);
  SqlValue programs = sql_int((int64_t)progress->programs);
  SqlValue steps = sql_int((int64_t)progress->steps);
  sql_run(store,
          "UPDATE campaigns SET revision = revision + 1, "
          "  (elapsed_s, programs, steps, cpu_seconds) = (?, ?, ?, ?) WHERE id = ?",
          SQL_ARGS(elapsed, programs, steps, sql_real(progress->cpu_seconds), sql_int(campaign)));
  sql_run(
      store, "INSERT OR REPLACE INTO samples VALUES (?, ?, ?, ?, ?)",
      SQL_ARGS(sql_int(campaign), elapsed, programs, steps, sql_int((int64_t)progress->findings)));
  thin_samples(store, campaign, progress->elapsed_s);
}

bool store_checkpoint(Store *store, int64_t campaign, const Tally *tallies, size_t tally_count,
                      const Progress *progress, GError **error) {
  sql_begin_write(store);
  for (size_t i = 0; i < tally_count; i++)
    add_count(store, require_finding(store, tallies[i].finding), campaign, &tallies[i]);
  if (progress)
    add_progress(store, campaign, progress);
  return sql_end(store, error);
}

bool store_mark(Store *store, int64_t id, Mark mark, const char *url, GError **error) {
  sql_begin_write(store);
  int64_t finding = require_finding(store, id);
  // The new time is later than the last mark and sighting, even if the clocks disagree.
  int64_t time =
      sql_run(store, "SELECT max(?, marked_at + 1, last_seen_at + 1) FROM findings WHERE id = ?",
              SQL_ARGS(sql_now(), sql_int(finding)));
  sql_run(
      store,
      "UPDATE findings SET mark = ?1, marked_at = ?3, fixed_at = iif(?1 = 'fixed', ?3, fixed_at), "
      "url = iif(?2 = '', url, ?2), url_at = iif(?2 = '', url_at, ?3) WHERE id IN (?4, ?5)",
      SQL_ARGS(sql_text(mark_name(mark)), text_or_empty(url), sql_int(time), sql_int(id),
               sql_int(finding)));
  return sql_end(store, error);
}

bool store_set_verdict(Store *store, int64_t id, int64_t target, TargetVerdict verdict,
                       GError **error) {
  sql_begin_write(store);
  sql_run(store,
          "INSERT INTO verdicts VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE "
          "SET verdict = excluded.verdict, checked_at = max(excluded.checked_at, checked_at + 1)",
          SQL_ARGS(sql_int(require_finding(store, id)), sql_int(target),
                   sql_text(target_verdict_name(verdict)), sql_now()));
  return sql_end(store, error);
}

bool store_set_change(Store *store, int64_t id, ChangeKind change, int64_t baseline, int64_t target,
                      GError **error) {
  sql_begin_write(store);
  sql_run(store,
          "INSERT OR REPLACE INTO changes SELECT ?1, ?2, ?3, ?4, "
          "max(?5, coalesce(max(checked_at) + 1, 0)) FROM changes WHERE finding = ?1",
          SQL_ARGS(sql_int(require_finding(store, id)), text_or_empty(change_name(change)),
                   sql_int(baseline), sql_int(target), sql_now()));
  return sql_end(store, error);
}

bool store_clear_change(Store *store, int64_t id, int64_t baseline, int64_t target,
                        GError **error) {
  sql_begin_write(store);
  // In a merge, this time beats copies of the cleared row, but no change that a shard saw since.
  sql_run(
      store,
      "UPDATE changes SET (change, baseline, target, checked_at) = ('', ?2, ?3, checked_at + 1) "
      "WHERE finding = ?1 AND change <> '' AND (baseline, target) <> (?2, ?3)",
      SQL_ARGS(sql_int(require_finding(store, id)), sql_int(baseline), sql_int(target)));
  return sql_end(store, error);
}

bool store_save_state(Store *store, const char *key, const void *data, size_t size,
                      GError **error) {
  sql_begin_write(store);
  sql_run(store, "INSERT OR REPLACE INTO state VALUES (?, ?)",
          SQL_ARGS(sql_text(key), sql_blob(data, size)));
  return sql_end(store, error);
}
