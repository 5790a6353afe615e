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

// The symptom of a hit that is only a changed result. Its step is not known until it is reduced.
#define SYMPTOM_OF_CHANGE "changed"

typedef struct Hit {
  ChangeKind change;
  unsigned target; // on which the symptom shows
  const char *symptom, *place;
} Hit;

// A finding on one target, which this campaign has stored.
typedef struct StoredFinding {
  _Atomic uint64_t count; // of hits that are not yet in the database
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

// The symptom and ingredients of a corpus case or of a stored finding. A hit that matches them is
// probably that defect.
typedef struct Pattern {
  uint64_t kind; // a hash of the change, the target and the symptom
  IngredientFilter filter;
  bool is_known; // to the corpus
  StoredFinding *_Atomic finding;
  char signature[sizeof(((Verdict *)0)->signature)];
  char ingredients[sizeof(((Verdict *)0)->ingredients)];
} Pattern;

// Hits that share a symptom and a place, and whose cases hold the ingredients of the same patterns.
typedef struct Bucket {
  _Atomic uint64_t key; // 0 for a free one
  _Atomic uint64_t hits;
  _Atomic uint32_t samples;       // the hits that were reduced
  StoredFinding *_Atomic finding; // what the last sample turned out to be
} Bucket;

typedef struct Scoreboard {
  atomic_bool stopping;
  atomic_bool lacks_memory; // a case has run out of memory, and the user has been warned
  bool lacks_patterns;      // the table of patterns is full, and the user has been warned
  pthread_mutex_t lock;
  _Atomic uint32_t finding_count, pattern_count;
  StoredFinding findings[SCOREBOARD_FINDINGS]; // in the order stored
  Pattern patterns[SCOREBOARD_PATTERNS];
  Bucket buckets[SCOREBOARD_BUCKETS];
} Scoreboard;

Scoreboard *scoreboard_new();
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

// The pattern of a finding outside the corpus whose ingredients match these, as the larger or the
// smaller set; or NULL.
const Pattern *scoreboard_find_pattern(const Scoreboard *scoreboard, const Hit *hit,
                                       const char *ingredients);
StoredFinding *scoreboard_find_finding(Scoreboard *scoreboard, const Hit *hit,
                                       const char *signature);

// The caller holds the lock for these two. A pattern is left out if one with its signature already
// matches all that it would, or, with one warning on stderr, if the table is full.
void scoreboard_add_pattern(Scoreboard *scoreboard, const Hit *hit, const char *signature,
                            const char *ingredients, bool is_known);
// NULL if the table is full.
StoredFinding *scoreboard_add_finding(Scoreboard *scoreboard, const StoredFinding *finding);

// Points each pattern that has the finding's signature at the finding.
void scoreboard_link_patterns(Scoreboard *scoreboard, const Hit *hit, StoredFinding *finding);
