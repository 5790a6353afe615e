// The best case so far, and the search for the changes that keep the defect.
#pragma once

#include "triage/reduce.h"

typedef struct Search {
  const Case *original;
  Case *best;
  Criterion criterion;
  ReduceOptions options;
  GHashTable *tried; // the hashes of the cases that the predicate has seen
  uint64_t best_hash;
  unsigned trials, successes;
  unsigned failure_limit; // failures in a row after which a search of a large case is put off
  bool put_off;           // that has happened
  bool hasty;             // changes that would save only a small share are not tried
  bool stopped;
} Search;

Search search_begin(const Case *original, const Criterion *criterion, const ReduceOptions *options);
Reduction search_end(Search *search);

// See Criterion.relax. True if refused cases may now be tried again.
bool search_relax(Search *search);

// Takes over `candidate`, which may be NULL. True if it is now the best case, or was already.
bool search_try(Search *search, Case *candidate);

// Makes the case with those of the changes for which `chosen` is set, or NULL.
typedef Case *SearchBuilder(const bool *chosen, void *context);

// Applies as many of `count` changes as it can: all at once, then halves, quarters and so on.
// Returns true, before it is through, when a large case has shrunk so far that it pays to list the
// changes anew.
bool search_subsets(Search *search, unsigned count, SearchBuilder *build, void *context);
