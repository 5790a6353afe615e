-- A database of schema version 1, with made-up rows in every table. Every later release must open
-- it and lose nothing, so this file never changes.
BEGIN;
PRAGMA application_id = 1230132043;
PRAGMA user_version = 1;

CREATE TABLE targets (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  version TEXT NOT NULL,
  release INTEGER NOT NULL,
  assertions INTEGER NOT NULL,
  UNIQUE (name, version, release, assertions));
CREATE TABLE campaigns (
  id INTEGER PRIMARY KEY,
  uuid TEXT NOT NULL UNIQUE,
  seed TEXT NOT NULL,
  shard TEXT,
  engine TEXT NOT NULL,
  command_line TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  revision INTEGER NOT NULL DEFAULT 0,
  elapsed_s REAL NOT NULL DEFAULT 0,
  programs INTEGER NOT NULL DEFAULT 0,
  steps INTEGER NOT NULL DEFAULT 0,
  cpu_seconds REAL NOT NULL DEFAULT 0);
CREATE TABLE samples (
  campaign INTEGER NOT NULL REFERENCES campaigns,
  elapsed_s REAL NOT NULL,
  programs INTEGER NOT NULL,
  steps INTEGER NOT NULL,
  findings INTEGER NOT NULL,
  PRIMARY KEY (campaign, elapsed_s)) WITHOUT ROWID;
CREATE TABLE findings (
  id INTEGER PRIMARY KEY,
  signature TEXT NOT NULL UNIQUE,
  last_seen_at INTEGER NOT NULL,
  mark TEXT NOT NULL DEFAULT 'new'
    CHECK (mark IN ('new', 'reported', 'ignored', 'fixed')),
  url TEXT NOT NULL DEFAULT '',
  marked_at INTEGER NOT NULL DEFAULT 0,
  status TEXT AS (iif(mark = 'fixed' AND last_seen_at > marked_at, 'new', mark)));
CREATE TABLE counts (
  finding INTEGER NOT NULL REFERENCES findings,
  campaign INTEGER NOT NULL REFERENCES campaigns,
  target INTEGER NOT NULL REFERENCES targets,
  count INTEGER NOT NULL,
  first_seen_s REAL NOT NULL,
  PRIMARY KEY (finding, campaign, target)) WITHOUT ROWID;
CREATE TABLE cases (
  finding INTEGER PRIMARY KEY REFERENCES findings,
  target INTEGER NOT NULL REFERENCES targets,
  reproducibility TEXT NOT NULL
    CHECK (reproducibility IN ('unconfirmed', 'flaky', 'needs-history', 'reproducible')),
  reduced INTEGER NOT NULL,
  reduce_seconds REAL NOT NULL,
  bytes INTEGER NOT NULL,
  oracle TEXT NOT NULL,
  step_index INTEGER NOT NULL,
  line INTEGER NOT NULL,
  step TEXT NOT NULL,
  rule TEXT NOT NULL,
  witness TEXT NOT NULL,
  expected TEXT NOT NULL,
  actual TEXT NOT NULL,
  stack TEXT NOT NULL,
  text TEXT NOT NULL,
  history TEXT NOT NULL);
CREATE TABLE release_verdicts (
  finding INTEGER NOT NULL REFERENCES findings,
  release INTEGER NOT NULL,
  verdict TEXT NOT NULL CHECK (verdict IN ('skipped', 'passes', 'fails')),
  checked_at INTEGER NOT NULL,
  PRIMARY KEY (finding, release)) WITHOUT ROWID;
CREATE TABLE state (key TEXT PRIMARY KEY NOT NULL, value BLOB NOT NULL);
CREATE VIEW finding_summary AS
  SELECT f.id, signature, status, url, oracle, t.name AS llvm, reproducibility, reduced,
    bytes, (SELECT sum(count) FROM counts WHERE finding = f.id) AS count,
    (SELECT min(first_seen_s) FROM counts WHERE finding = f.id) AS first_seen_s
  FROM findings f JOIN cases c ON c.finding = f.id JOIN targets t ON t.id = c.target;
CREATE VIEW release_matrix AS
  SELECT DISTINCT finding, release, CAST('fails' AS TEXT) AS verdict
    FROM counts JOIN targets ON targets.id = target
  UNION ALL SELECT finding, release, verdict FROM release_verdicts v WHERE NOT EXISTS (
    SELECT 1 FROM counts JOIN targets t ON t.id = target
    WHERE finding = v.finding AND t.release = v.release);

INSERT INTO targets VALUES (1, '22', '22.1.0', 22, 0), (2, 'patched', '14.0.6', 14, 1);
INSERT INTO campaigns VALUES
  (1, '5f0c1d6e8a7b4c3d9e2f1a0b6c5d4e3f', '7', '1/2', 'builtin', 'irshake fuzz --shard 1/2',
   1700000000000000, 2, 20, 150, 3000, 39.5),
  (2, '0a1b2c3d4e5f60718293a4b5c6d7e8f9', '18446744073709551615', NULL, 'afl',
   'irshake fuzz --engine afl', 1700000100000000, 1, 10, 30, 700, 9.5);
INSERT INTO samples VALUES (1, 10, 50, 1000, 1), (1, 20, 150, 3000, 2), (2, 10, 30, 700, 2);
INSERT INTO findings VALUES
  (1, 'difference link initializer', 1700000105000000, 'reported', 'https://example.org/issues/1',
   1700000200000000),
  (2, 'crash rauw doRAUW', 1700000108000000, 'fixed', '', 1700000300000000),
  (3, 'hang inline', 1700000015000000, 'fixed', '', 1700000001000000);
INSERT INTO counts VALUES (1, 1, 1, 10, 0.5), (1, 2, 2, 2, 4), (2, 2, 2, 3, 8), (3, 1, 1, 1, 15);
INSERT INTO cases VALUES
  (1, 1, 'reproducible', 1, 0.75, 78, 'difference', 2, 8, 'link a b',
   'Linking keeps an initializer.', 'a:@g', '@g = global i32 poison
', '@g = global i32 undef
', '', ';--- a.ll

;--- b.ll
@g = global i32 poison
;--- steps
load a
load b
link a b
', ''),
  (2, 2, 'needs-history', 0, 0, 17, 'crash', 1, 0, 'teardown', 'LLVM must not crash.', '', '', '',
   'llvm::Value::doRAUW
', ';--- steps
new a
', ';--- steps
new z
'),
  (3, 1, 'unconfirmed', 0, 0, 17, 'hang', 0, 2, 'new b', 'A step must end.', '', '', '', '',
   ';--- steps
new b
', '');
INSERT INTO release_verdicts VALUES
  (1, 13, 'skipped', 1700000400000000), (1, 15, 'passes', 1700000400000000);
INSERT INTO state VALUES ('weights', x'0001ff');
COMMIT;
