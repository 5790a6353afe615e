#include "results/merge.h"

#include "results/schema.h"

// Every rule takes a maximum or a minimum, which is what makes merging idempotent and independent
// of order. Ids are local to a database, so rows are matched by what they describe.
static const char merge_rules[] =
    "INSERT OR IGNORE INTO main.targets (name, version, release, assertions) "
    "  SELECT name, version, release, assertions FROM source.targets ORDER BY 1, 2, 3, 4;"
    "CREATE TEMP TABLE target_ids (theirs INTEGER PRIMARY KEY, ours);"
    "INSERT INTO target_ids SELECT s.id, m.id "
    "  FROM source.targets s JOIN main.targets m USING (name, version, release, assertions);"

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
    "  FROM source.samples JOIN campaign_ids ON theirs = campaign WHERE later;"

    "INSERT INTO main.findings (signature, last_seen_at) "
    "  SELECT signature, last_seen_at FROM source.findings WHERE true ORDER BY signature "
    "  ON CONFLICT DO UPDATE SET last_seen_at = excluded.last_seen_at "
    "  WHERE excluded.last_seen_at > last_seen_at;"
    "UPDATE main.findings AS m SET (marked_at, mark, url) = (s.marked_at, s.mark, s.url) "
    "  FROM source.findings s WHERE s.marked_at > 0 AND s.signature = m.signature "
    "  AND (s.marked_at, s.mark, s.url) > (m.marked_at, m.mark, m.url);"
    "CREATE TEMP TABLE finding_ids (ours INTEGER PRIMARY KEY, theirs);"
    "INSERT INTO finding_ids SELECT m.id, s.id "
    "  FROM source.findings s JOIN main.findings m USING (signature);"

    // CROSS JOIN fixes the order of the loops, so that rows are written in the order of their keys.
    "INSERT INTO main.counts SELECT f.ours, c.ours, t.ours, count, first_seen_s "
    "  FROM finding_ids f CROSS JOIN source.counts ON finding = f.theirs "
    "  CROSS JOIN campaign_ids c ON c.theirs = campaign "
    "  CROSS JOIN target_ids t ON t.theirs = target WHERE true "
    "  ON CONFLICT DO UPDATE SET count = max(count, excluded.count), "
    "    first_seen_s = min(first_seen_s, excluded.first_seen_s);"

    "INSERT INTO main.release_verdicts SELECT ours, release, verdict, checked_at "
    "  FROM finding_ids CROSS JOIN source.release_verdicts ON finding = theirs WHERE true "
    "  ON CONFLICT DO UPDATE SET (checked_at, verdict) = (excluded.checked_at, excluded.verdict) "
    "  WHERE (excluded.checked_at, excluded.verdict) > (checked_at, verdict);"

    "INSERT INTO main.cases (finding, target, " CASE_COLUMNS ") "
    "  SELECT f.ours, t.ours, " CASE_COLUMNS
    "  FROM finding_ids f CROSS JOIN source.cases ON finding = f.theirs "
    "  CROSS JOIN target_ids t ON t.theirs = target WHERE true" KEEP_BETTER_CASE ";"

    "DROP TABLE target_ids; DROP TABLE campaign_ids; DROP TABLE finding_ids;";

static MergeTotals count_rows(Store *store) {
  return (MergeTotals){
      .findings = (uint64_t)sql_run(store, "SELECT count(*) FROM main.findings", NULL),
      .campaigns = (uint64_t)sql_run(store, "SELECT count(*) FROM main.campaigns", NULL)};
}

// Works from a temporary copy, so that no two databases are ever locked together and a campaign
// that writes to the source is hardly delayed.
static bool absorb(Store *store, Store *source, MergeTotals *totals, GError **error) {
  sql_script(store, "PRAGMA main.cache_size = -65536; ATTACH '' AS source");
  sql_copy(store, "source", source);
  sql_begin_write(store);
  MergeTotals before = count_rows(store);
  sql_script(store, merge_rules);
  *totals = count_rows(store);
  totals->added_findings = totals->findings - before.findings;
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
    return absorb(gathered, source, &(MergeTotals){0}, error);
  sql_copy(gathered, "main", source);
  sql_begin_read(gathered);
  if (!sql_run(gathered, "SELECT quick_check = 'ok' FROM pragma_quick_check(1)", NULL))
    sql_fail(gathered, "the database is damaged");
  return sql_end(gathered, error);
}

// The sources are first joined in a temporary database. So a bad one is met before the destination
// is touched, and new findings get their ids in an order that does not depend on the sources'.
bool store_merge(const char *destination, const char *const *sources, size_t source_count,
                 MergeTotals *totals, GError **error) {
  g_autoptr(Store) gathered = sql_connect(NULL, "the temporary database", SQLITE_OPEN_READWRITE);
  for (size_t i = 0; i < source_count; i++)
    if (!gather_one(gathered, sources[i], i == 0, error))
      return false;
  g_autoptr(Store) store = store_open(destination, STORE_CREATE, error);
  return store && absorb(store, gathered, totals, error);
}
