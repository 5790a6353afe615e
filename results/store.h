// The results database. docs/database.md describes its schema.
//
// Each call that writes is one transaction: when it returns true the change is on disk, and when it
// fails nothing has changed. Several processes may use one file at once, each through a Store of
// its own. A Store belongs to one thread, and a forked child must neither use nor close it.
#pragma once

#include "core/change.h"
#include "core/error.h"
#include "core/verdict.h"

#define STORE_DEFAULT_PATH "irshake.db"

typedef struct Store Store;

typedef enum StoreAccess {
  STORE_READ,  // the database must exist; nothing is created or changed
  STORE_EDIT,  // the database must exist and be writable
  STORE_CREATE // as STORE_EDIT, but a missing or empty file becomes a new database
} StoreAccess;

// Whether the file is a SQLite database, of irshake or of another program. Not for one that this
// process is using: closing a file drops the process's locks on it.
bool store_is_database(const char *path);

// Refuses a foreign, newer or truncated database, and leaves it as it was.
Store *store_open(const char *path, StoreAccess access, GError **error);
void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)

// --- Targets and campaigns

typedef struct StoredTarget {
  const char *name;    // what --llvm takes
  const char *version; // "22.1.0"
  unsigned release;    // the major version
  bool assertions;
  const char *build; // a fingerprint that tells two builds of one name apart, or NULL
} StoredTarget;

// Of a loaded Target. It is a macro because results/ does not depend on targets/.
#define STORED_TARGET(target)                                                                      \
  ((StoredTarget){(target)->name, (target)->version, (target)->release, (target)->assertions,      \
                  (target)->build})

// Gives the same id whenever the description is the same.
bool store_add_target(Store *store, const StoredTarget *target, int64_t *id, GError **error);

typedef struct StoredCampaign {
  uint64_t seed;
  const char *shard; // "I/N", or NULL
  const char *engine;
  const char *command_line;
} StoredCampaign;

// The store adds the start time and a globally unique id; `id` is the one within this database.
bool store_begin_campaign(Store *store, const StoredCampaign *campaign, int64_t *id,
                          GError **error);

// --- Findings

typedef enum Reproducibility {
  REPRO_UNCONFIRMED, // not yet tried alone
  REPRO_FLAKY,
  REPRO_NEEDS_HISTORY,
  REPRO_REPRODUCIBLE
} Reproducibility;

typedef enum Mark { MARK_NEW, MARK_REPORTED, MARK_IGNORED, MARK_FIXED } Mark;

// "unconfirmed", "flaky", "needs-history" or "reproducible".
const char *reproducibility_name(Reproducibility reproducibility);
// "new", "reported", "ignored" or "fixed".
const char *mark_name(Mark mark);

// A case that shows a finding. The store keeps the best for each target and symptom: a reproducible
// one, then a reduced one, then the later in Reproducibility's order, then the one with fewer
// bytes. A case is outdated, and comes after all others, if it was stored before the finding was
// last marked fixed, or before the finding was seen on another build of the same name.
typedef struct Reproducer {
  const char *text;       // a case file
  int64_t target;         // from store_add_target
  const Verdict *verdict; // store_record finds the finding by its signature
  bool reduced;
  double reduce_seconds;
  Reproducibility reproducibility;
  const char *history; // what must run before the case, or NULL
  bool before_fix;     // as in Tally
} Reproducer;

typedef struct Recorded {
  int64_t id;
  bool is_new; // the signature was unknown, or was marked fixed and has come back
} Recorded;

// Counts one occurrence, `elapsed_s` seconds into the campaign, and offers its case.
bool store_record(Store *store, int64_t campaign, double elapsed_s, const Reproducer *reproducer,
                  Recorded *recorded, GError **error);

// Offers a further case for a finding, and counts nothing. This call and store_checkpoint go by id,
// since another process may have renamed the finding.
bool store_offer(Store *store, int64_t id, const Reproducer *reproducer, GError **error);

// Gives the finding the signature, `known` and `report` of `identity`. Its case `case_id`, unless
// that is 0, gets the symptom and ingredients. If another finding has that signature, the two are
// joined: the one with the later mark, else the older, gets all cases, counts and verdicts. The
// other keeps its id, mark and URL as a duplicate.
//
// Every call that takes a finding's id takes a duplicate's too.
bool store_rename(Store *store, int64_t id, int64_t case_id, const Verdict *identity,
                  GError **error);

// Further occurrences of a recorded finding.
typedef struct Tally {
  int64_t finding;
  int64_t target;
  uint64_t count;      // since the last call; not 0
  double first_seen_s; // when the first of them came; the earliest ever given is kept
  bool before_fix;     // seen on the baseline of a fix, so a fixed finding stays fixed
} Tally;

// A campaign's totals so far.
typedef struct Progress {
  double elapsed_s;
  uint64_t programs;
  uint64_t steps;
  double cpu_seconds;
  uint64_t findings; // distinct signatures
} Progress;

// Adds the tallies and, unless `progress` is NULL, the totals and a sample for the plots. Call it
// as often as you like: a campaign's samples are thinned to a few hundred.
bool store_checkpoint(Store *store, int64_t campaign, const Tally *tallies, size_t tally_count,
                      const Progress *progress, GError **error);

typedef struct IndexedCase {
  int64_t id;
  const char *target;  // its name
  const char *symptom; // empty if the case is from version 1 and has not been identified since
  const char *ingredients;
  Reproducibility reproducibility;
} IndexedCase;

typedef struct IndexedFinding {
  int64_t id;
  const char *signature;
  const char *known; // or empty
  ChangeKind change;
  GArray *cases; // of IndexedCase, best first; never empty
} IndexedFinding;

typedef struct FindingIndex {
  GArray *findings; // of IndexedFinding, by id, without duplicates
  GStringChunk *strings;
} FindingIndex;

// What a campaign needs to know of every finding, without the cases' text.
FindingIndex *store_index(Store *store, GError **error);
void finding_index_free(FindingIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FindingIndex, finding_index_free)

// Replaces what an earlier comparison saw. The targets are from store_add_target.
bool store_set_change(Store *store, int64_t id, ChangeKind change, int64_t baseline, int64_t target,
                      GError **error);

// For a finding that is no change between these two builds. A change that the same two have shown
// stays, since one case of a defect may change while another does not.
bool store_clear_change(Store *store, int64_t id, int64_t baseline, int64_t target, GError **error);

// A finding with one of its cases.
typedef struct Finding {
  int64_t id;
  int64_t duplicate_of; // or 0
  Mark mark;
  const char *url;     // of a reported finding, or NULL
  uint64_t count;      // over all campaigns and targets
  double first_seen_s; // the earliest in any campaign
  ChangeKind change;
  const char *change_baseline, *change_target; // their names, if there is a change
  int64_t case_id;
  Reproducer best;     // best.verdict points to `verdict`
  bool outdated;       // see Reproducer
  StoredTarget target; // that `best` ran on
  Verdict verdict;     // without its witness, which is stored only as a description
  const char *witness;
  GStringChunk *strings; // owns the strings above
} Finding;

// With its best case. An id that does not exist is an error.
Finding *store_fetch(Store *store, int64_t id, GError **error);
// With the case `case_id` if that still exists; else with its best case for the target of that
// name, if there is one; else with its best. They may be 0 and NULL.
Finding *store_fetch_case(Store *store, int64_t id, int64_t case_id, const char *target,
                          GError **error);
void finding_free(Finding *finding);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Finding, finding_free)

// `url` is for MARK_REPORTED, and NULL otherwise.
bool store_mark(Store *store, int64_t id, Mark mark, const char *url, GError **error);

typedef enum TargetVerdict { VERDICT_SKIPPED, VERDICT_PASSES, VERDICT_FAILS } TargetVerdict;

// "skipped", "passes" or "fails".
const char *target_verdict_name(TargetVerdict verdict);

// What replaying the finding on a target from store_add_target gave. A build on which a campaign
// met the finding counts as failing regardless.
bool store_set_verdict(Store *store, int64_t id, int64_t target, TargetVerdict verdict,
                       GError **error);

// --- What campaigns have learned, as opaque bytes. Merging leaves it alone.

bool store_save_state(Store *store, const char *key, const void *data, size_t size, GError **error);
// Sets *state to NULL if nothing is saved under the key. A NULL key gives the state that was saved
// last.
bool store_load_state(Store *store, const char *key, GBytes **state, GError **error);
