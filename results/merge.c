#include "results/merge.h"

#include "results/rows.h"
#include "results/rules.h"

#include <stdlib.h>
#include <string.h>

// Every rule takes a maximum or a minimum, which is what makes merging idempotent and independent
// of order. Ids are local to a database, so rows are matched by what they describe.
static const char campaign_rules[] =
    "INSERT OR IGNORE INTO main.targets (" TARGET_COLUMNS ") "
    "  SELECT " TARGET_COLUMNS " FROM source.targets ORDER BY " TARGET_COLUMNS ";"
    "CREATE TEMP TABLE target_ids (theirs INTEGER PRIMARY KEY, ours);"
    "INSERT INTO target_ids SELECT s.id, m.id "
    "  FROM source.targets s JOIN main.targets m USING (" TARGET_COLUMNS ");"

    // A later snapshot of a campaign replaces its totals and samples.
    "INSERT OR IGNORE INTO main.campaigns (uuid, seed, shard, engine, command_line, started_at) "
    "  SELECT uuid, seed, shard, engine, command_line, started_at FROM source.campaigns "
    "  ORDER BY started_at, uuid;"
    "CREATE TEMP TABLE campaign_ids (theirs INTEGER PRIMARY KEY, ours, later);"
    "INSERT INTO campaign_ids SELECT s.id, m.id, s.revision > m.revision "
    "  FROM source.campaigns s JOIN main.campaigns m USING (uuid);"
    "UPDATE main.campaigns AS m SET (revision, elapsed_s, programs, steps, cpu_seconds) = "
    "    (s.revision, s.elapsed_s, s.programs, s.steps, s.cpu_seconds) "
    "  FROM source.campaigns s WHERE s.uuid = m.uuid AND s.revision > m.revision;"
    "DELETE FROM main.samples WHERE campaign IN (SELECT ours FROM campaign_ids WHERE later);"
    "INSERT INTO main.samples SELECT ours, elapsed_s, programs, steps, findings "
    "  FROM source.samples JOIN campaign_ids ON theirs = campaign WHERE later;";

// A finding may have been renamed in one database since the other was copied from it. Shared rows
// of `counts` reveal that: if the finding with the later name has all the rows of the other, the
// other takes that name.
static const char renamed_rules[] =
    "CREATE TEMP TABLE shared AS SELECT s.finding AS theirs, m.finding AS ours, count(*) AS counts "
    "  FROM source.counts s CROSS JOIN campaign_ids c ON c.theirs = s.campaign "
    "  CROSS JOIN target_ids t ON t.theirs = s.target "
    "  CROSS JOIN main.counts m ON (m.campaign, m.target, m.origin) = (c.ours, t.ours, s.origin) "
    "  GROUP BY 1, 2;"
    "CREATE TEMP TABLE renames AS SELECT ours, s.signature, max(s.named_at) "
    "  FROM shared JOIN source.findings s ON s.id = theirs JOIN main.findings m ON m.id = ours "
    "  WHERE s.named_at > m.named_at AND s.signature <> m.signature "
    "  AND counts = (SELECT count(*) FROM main.counts WHERE finding = ours) GROUP BY ours;"
    "DROP INDEX source.signatures;"
    "UPDATE source.findings AS s SET signature = m.signature "
    "  FROM shared JOIN main.findings m ON m.id = ours WHERE s.id = theirs "
    "  AND m.named_at > s.named_at "
    "  AND counts = (SELECT count(*) FROM source.counts WHERE finding = theirs);";

// Gives each finding the greatest of its own and its sources' values of these columns.
#define KEEP_LATEST(columns)                                                                       \
  "UPDATE main.findings AS m SET (" columns ") = (SELECT " columns " FROM ("                       \
  "    SELECT " columns " FROM finding_ids CROSS JOIN source.findings ON id = theirs "             \
  "    WHERE ours = m.id) ORDER BY 1 DESC, 2 DESC LIMIT 1) "                                       \
  "  WHERE id IN (SELECT ours FROM finding_ids CROSS JOIN source.findings ON id = theirs "         \
  "    WHERE (" columns ") > (SELECT " columns " FROM main.findings WHERE id = ours));"

static const char finding_rules[] =
    "INSERT INTO main.findings (signature, last_seen_at, fixed_at) "
    "  SELECT signature, last_seen_at, fixed_at FROM source.findings WHERE duplicate_of IS NULL "
    "  ORDER BY signature ON CONFLICT DO UPDATE "
    "  SET last_seen_at = max(last_seen_at, excluded.last_seen_at), "
    "    fixed_at = max(fixed_at, excluded.fixed_at);"
    "CREATE TEMP TABLE finding_ids AS SELECT m.id AS ours, s.id AS theirs "
    "  FROM source.findings s JOIN main.findings m USING (signature) "
    "  WHERE s.duplicate_of IS NULL AND m.duplicate_of IS NULL ORDER BY 1;"
    "CREATE INDEX temp.by_ours ON finding_ids (ours);" KEEP_LATEST("marked_at, mark")
        KEEP_LATEST("url_at, url") KEEP_LATEST("named_at, known, report")

    // A duplicate comes along for its mark and URL.
    "INSERT INTO main.findings (signature, last_seen_at, mark, url, marked_at, url_at, "
    "duplicate_of) "
    "  SELECT signature, last_seen_at, mark, url, marked_at, url_at, ours "
    "  FROM source.findings s JOIN finding_ids ON theirs = duplicate_of "
    "  WHERE marked_at > 0 AND NOT EXISTS (SELECT 1 FROM main.findings m "
    "    WHERE m.duplicate_of = ours AND m.marked_at = s.marked_at) ORDER BY signature, marked_at;"

    // CROSS JOIN fixes the order of the loops, so that rows are written in the order of their keys.
    "INSERT INTO main.counts SELECT f.ours, c.ours, t.ours, origin, count, first_seen_s "
    "  FROM finding_ids f CROSS JOIN source.counts ON finding = f.theirs "
    "  CROSS JOIN campaign_ids c ON c.theirs = campaign "
    "  CROSS JOIN target_ids t ON t.theirs = target WHERE true" KEEP_LARGER_COUNT ";"

    "INSERT INTO main.verdicts SELECT f.ours, t.ours, verdict, checked_at "
    "  FROM finding_ids f CROSS JOIN source.verdicts ON finding = f.theirs "
    "  CROSS JOIN target_ids t ON t.theirs = target WHERE true" KEEP_LATER_VERDICT ";"

    "INSERT INTO main.changes SELECT f.ours, change, b.ours, t.ours, checked_at "
    "  FROM finding_ids f CROSS JOIN source.changes ON finding = f.theirs "
    "  CROSS JOIN target_ids b ON b.theirs = baseline "
    "  CROSS JOIN target_ids t ON t.theirs = target WHERE true" KEEP_LATER_CHANGE ";"

    "INSERT INTO main.cases (finding, target, seen_at, " CASE_COLUMNS ") "
    "  SELECT f.ours, t.ours, seen_at, " CASE_COLUMNS
    "  FROM finding_ids f CROSS JOIN source.cases ON finding = f.theirs "
    "  CROSS JOIN target_ids t ON t.theirs = target;";

static void apply_rules(Store *store) {
  sql_script(store, campaign_rules);
  sql_script(store, renamed_rules);
  sqlite3_stmt *rows =
      sql_query(store, "SELECT ours, signature FROM renames ORDER BY ours", nullptr);
  while (sql_next(store, rows)) {
    SqlRow row = {.rows = rows};
    int64_t id = row_int(&row);
    rename_finding(store, id, row_text(&row));
  }
  sql_reset(store); // a table cannot be dropped while a statement is half read
  sql_script(store, finding_rules);
  sql_script(store, DROP_BEATEN_CASES("SELECT ours FROM finding_ids"));
  sql_script(store, "DROP TABLE target_ids; DROP TABLE campaign_ids; DROP TABLE finding_ids;"
                    "DROP TABLE shared; DROP TABLE renames");
}

static MergeTotals count_rows(Store *store) {
  return (MergeTotals){
      .findings = (uint64_t)sql_run(
          store, "SELECT count(*) FROM main.findings WHERE duplicate_of IS NULL", nullptr),
      .campaigns = (uint64_t)sql_run(store, "SELECT count(*) FROM main.campaigns", nullptr)};
}

// Works from a temporary copy, so that no two databases are ever locked together and a campaign
// that writes to the source is hardly delayed.
static bool absorb(Store *store, Store *source, MergeTotals *totals, GError **error) {
  sql_script(store, "PRAGMA main.cache_size = -65536; ATTACH '' AS source");
  sql_copy(store, "source", source);
  sql_begin_write(store);
  MergeTotals before = count_rows(store);
  apply_rules(store);
  *totals = count_rows(store);
  totals->added_findings = totals->findings - MIN(before.findings, totals->findings);
  totals->added_campaigns = totals->campaigns - before.campaigns;
  if (!sql_end(store, error))
    return false;
  sql_script(store, "DETACH source");
  return true;
}

// Adds a source to the temporary database. The first is simply copied, and so must be checked.
static bool gather_one(Store *gathered, const char *path, bool is_first, GError **error) {
  g_autoptr(Store) source = store_open(path, STORE_READ, error);
  if (!source)
    return false;
  // What goes wrong from here on is damage in the source, so messages name it.
  g_free(gathered->path);
  gathered->path = g_strdup(path);
  if (!is_first)
    return absorb(gathered, source, &(MergeTotals){}, error);
  sql_copy(gathered, "main", source);
  sql_begin_read(gathered);
  if (!sql_run(gathered, "SELECT quick_check = 'ok' FROM pragma_quick_check LIMIT 1", nullptr))
    sql_fail(gathered, "the database is damaged");
  return sql_end(gathered, error);
}

static int compare_paths(const void *first, const void *second) {
  return strcmp(*(const char *const *)first, *(const char *const *)second);
}

// The sources are first joined in a temporary database. So a bad source fails before the
// destination is touched, and the ids of new findings do not depend on the order of the sources.
bool store_merge(const char *destination, const char *const *sources, size_t source_count,
                 MergeTotals *totals, GError **error) {
  g_autoptr(Store) gathered = sql_connect(nullptr, "the temporary database", SQLITE_OPEN_READWRITE);
  // Whether a renamed finding is recognized can depend on what has been merged before it.
  g_autofree const char **sorted = g_memdup2(sources, source_count * sizeof *sources);
  qsort(sorted, source_count, sizeof *sorted, compare_paths);
  for (size_t i = 0; i < source_count; i++)
    if (!gather_one(gathered, sorted[i], i == 0, error))
      return false;
  g_autoptr(Store) store = store_open(destination, STORE_CREATE, error);
  return store && absorb(store, gathered, totals, error);
}
