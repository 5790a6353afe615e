#include "results/schema.h"

// Never edit a migration that has been released: append another, and see docs/database.md.
static const char version_1[] =
    "CREATE TABLE targets (\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  name TEXT NOT NULL,\n"
    "  version TEXT NOT NULL,\n"
    "  release INTEGER NOT NULL,\n"
    "  assertions INTEGER NOT NULL,\n"
    "  UNIQUE (name, version, release, assertions));\n"

    "CREATE TABLE campaigns (\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  uuid TEXT NOT NULL UNIQUE,\n"
    "  seed TEXT NOT NULL,\n"
    "  shard TEXT,\n"
    "  engine TEXT NOT NULL,\n"
    "  command_line TEXT NOT NULL,\n"
    "  started_at INTEGER NOT NULL,\n"
    "  revision INTEGER NOT NULL DEFAULT 0,\n"
    "  elapsed_s REAL NOT NULL DEFAULT 0,\n"
    "  programs INTEGER NOT NULL DEFAULT 0,\n"
    "  steps INTEGER NOT NULL DEFAULT 0,\n"
    "  cpu_seconds REAL NOT NULL DEFAULT 0);\n"

    "CREATE TABLE samples (\n"
    "  campaign INTEGER NOT NULL REFERENCES campaigns,\n"
    "  elapsed_s REAL NOT NULL,\n"
    "  programs INTEGER NOT NULL,\n"
    "  steps INTEGER NOT NULL,\n"
    "  findings INTEGER NOT NULL,\n"
    "  PRIMARY KEY (campaign, elapsed_s)) WITHOUT ROWID;\n"

    "CREATE TABLE findings (\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  signature TEXT NOT NULL UNIQUE,\n"
    "  last_seen_at INTEGER NOT NULL,\n"
    "  mark TEXT NOT NULL DEFAULT 'new'\n"
    "    CHECK (mark IN ('new', 'reported', 'ignored', 'fixed')),\n"
    "  url TEXT NOT NULL DEFAULT '',\n"
    "  marked_at INTEGER NOT NULL DEFAULT 0,\n"
    "  status TEXT AS (iif(mark = 'fixed' AND last_seen_at > marked_at, 'new', mark)));\n"

    "CREATE TABLE counts (\n"
    "  finding INTEGER NOT NULL REFERENCES findings,\n"
    "  campaign INTEGER NOT NULL REFERENCES campaigns,\n"
    "  target INTEGER NOT NULL REFERENCES targets,\n"
    "  count INTEGER NOT NULL,\n"
    "  first_seen_s REAL NOT NULL,\n"
    "  PRIMARY KEY (finding, campaign, target)) WITHOUT ROWID;\n"

    "CREATE TABLE cases (\n"
    "  finding INTEGER PRIMARY KEY REFERENCES findings,\n"
    "  target INTEGER NOT NULL REFERENCES targets,\n"
    "  reproducibility TEXT NOT NULL\n"
    "    CHECK (reproducibility IN ('unconfirmed', 'flaky', 'needs-history', 'reproducible')),\n"
    "  reduced INTEGER NOT NULL,\n"
    "  reduce_seconds REAL NOT NULL,\n"
    "  bytes INTEGER NOT NULL,\n"
    "  oracle TEXT NOT NULL,\n"
    "  step_index INTEGER NOT NULL,\n"
    "  line INTEGER NOT NULL,\n"
    "  step TEXT NOT NULL,\n"
    "  rule TEXT NOT NULL,\n"
    "  witness TEXT NOT NULL,\n"
    "  expected TEXT NOT NULL,\n"
    "  actual TEXT NOT NULL,\n"
    "  stack TEXT NOT NULL,\n"
    "  text TEXT NOT NULL,\n"
    "  history TEXT NOT NULL);\n"

    "CREATE TABLE release_verdicts (\n"
    "  finding INTEGER NOT NULL REFERENCES findings,\n"
    "  release INTEGER NOT NULL,\n"
    "  verdict TEXT NOT NULL CHECK (verdict IN ('skipped', 'passes', 'fails')),\n"
    "  checked_at INTEGER NOT NULL,\n"
    "  PRIMARY KEY (finding, release)) WITHOUT ROWID;\n"

    "CREATE TABLE state (key TEXT PRIMARY KEY NOT NULL, value BLOB NOT NULL);\n"

    "CREATE VIEW finding_summary AS\n"
    "  SELECT f.id, signature, status, url, oracle, t.name AS llvm, reproducibility, reduced,\n"
    "    bytes, (SELECT sum(count) FROM counts WHERE finding = f.id) AS count,\n"
    "    (SELECT min(first_seen_s) FROM counts WHERE finding = f.id) AS first_seen_s\n"
    "  FROM findings f JOIN cases c ON c.finding = f.id JOIN targets t ON t.id = c.target;\n"

    // In this shape SQLite looks one finding up by key; a GROUP BY over the union scans them all.
    "CREATE VIEW release_matrix AS\n"
    "  SELECT DISTINCT finding, release, CAST('fails' AS TEXT) AS verdict\n"
    "    FROM counts JOIN targets ON targets.id = target\n"
    "  UNION ALL SELECT finding, release, verdict FROM release_verdicts v WHERE NOT EXISTS (\n"
    "    SELECT 1 FROM counts JOIN targets t ON t.id = target\n"
    "    WHERE finding = v.finding AND t.release = v.release);\n";

static const char *const migrations[] = {version_1};

const Schema current_schema = {migrations, G_N_ELEMENTS(migrations)};

bool schema_upgrade(Store *store, const Schema *schema, GError **error) {
  sql_begin_write(store);
  // Read under the lock: another process may have done the work meanwhile.
  for (int64_t version = sql_run(store, "PRAGMA user_version", NULL); version < schema->version;
       version++) {
    g_autofree char *stamp = g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                             SCHEMA_APPLICATION_ID, (int)version + 1);
    sql_script(store, schema->migrations[version]);
    sql_script(store, stamp);
  }
  return sql_end(store, error);
}
