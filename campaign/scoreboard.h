// What all processes of a campaign share in memory: the findings so far, and how hits are sorted.
//
// A hit is a case with a finding, or one on which two builds differ. Only reduction tells which
// defect it is, and there are too many hits to reduce all. So they are sorted into buckets by what
// they look like, and a share of each bucket is reduced.
//
// The tables only grow. Any process may read them at any time; adding takes the lock.
#pragma once

#include "core/change.h"
#include "triage/ingredients.h"

#include <pthread.h>
#include <stdatomic.h>

enum { SCOREBOARD_FINDINGS = 1 << 12, SCOREBOARD_PATTERNS = 1 << 14, SCOREBOARD_BUCKETS = 1 << 16 };

// For hits of CHANGE_CHANGED without a finding, whose step only reduction tells.
#define SYMPTOM_OF_CHANGE "changed"

typedef struct Hit {
  ChangeKind change;
  unsigned target; // on which the symptom shows
  const char *symptom, *place;
} Hit;

// A finding on one target, which this campaign has stored.
typedef struct StoredFinding {
  _Atomic uint64_t count; // of hits that the database has not been told of
  ChangeKind change;
  unsigned target;
  double first_seen_s;
  int64_t id;
  bool is_new;        // neither the database nor the corpus knew it
  uint64_t passes_on; // a bit for each of the campaign's other targets
  char signature[sizeof(((Verdict *)0)->signature)];
  char symptom[sizeof(((Verdict *)0)->symptom)];
  char known[sizeof(((Verdict *)0)->known)];
  char report[sizeof(((Verdict *)0)->report)];
} StoredFinding;

// A symptom and ingredients that stand for a defect: those of a corpus case or of a stored finding.
typedef struct Pattern {
  uint64_t kind; // a hash of the change, the target and the symptom
  IngredientFilter filter;
  bool is_known; // to the corpus
  StoredFinding *_Atomic finding;
  char signature[sizeof(((Verdict *)0)->signature)];
  char ingredients[256];
} Pattern;

// The hits that have one symptom, in one place, and the ingredients of the same patterns.
typedef struct Bucket {
  _Atomic uint64_t key; // 0 for a free one
  _Atomic uint64_t hits;
  _Atomic uint32_t samples;       // the hits that were reduced
  StoredFinding *_Atomic finding; // what the last of those turned out to be
} Bucket;

typedef struct Scoreboard {
  atomic_bool stopping;
  atomic_bool lacks_memory; // and the user has been told
  pthread_mutex_t lock;
  _Atomic uint32_t finding_count, pattern_count;
  StoredFinding findings[SCOREBOARD_FINDINGS]; // in the order stored
  Pattern patterns[SCOREBOARD_PATTERNS];
  Bucket buckets[SCOREBOARD_BUCKETS];
} Scoreboard;

Scoreboard *scoreboard_new(void);
void scoreboard_free(Scoreboard *scoreboard);

// The lock is released when its holder dies.
void scoreboard_lock(Scoreboard *scoreboard);
void scoreboard_unlock(Scoreboard *scoreboard);

typedef struct Sorting {
  Bucket *bucket;
  const Pattern *pattern; // the largest whose ingredients the case holds, or NULL
} Sorting;

// `filter` is that of the hit's case.
Sorting scoreboard_sort(Scoreboard *scoreboard, const Hit *hit, const IngredientFilter *filter);

// Counts a hit that is not reduced, for the finding that it most likely is.
void scoreboard_count(const Sorting *sorting);

// Whether any pattern has the hit's change, target and symptom.
bool scoreboard_has_symptom(const Scoreboard *scoreboard, const Hit *hit);

// The pattern of a defect outside the corpus whose ingredients these match, or the other way
// round; or NULL.
const Pattern *scoreboard_find_pattern(const Scoreboard *scoreboard, const Hit *hit,
                                       const char *ingredients);
StoredFinding *scoreboard_find_finding(Scoreboard *scoreboard, const Hit *hit,
                                       const char *signature);

// These two take the lock for granted, and do nothing once their table is full. The first adds no
// pattern that an earlier one of the signature covers.
void scoreboard_add_pattern(Scoreboard *scoreboard, const Hit *hit, const char *signature,
                            const char *ingredients, bool is_known);
StoredFinding *scoreboard_add_finding(Scoreboard *scoreboard, const StoredFinding *finding);

// Points each pattern that has its signature at the stored finding.
void scoreboard_link_patterns(Scoreboard *scoreboard, const Hit *hit, StoredFinding *finding);
