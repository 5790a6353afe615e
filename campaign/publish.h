// Stores a hit whose defect is settled, and tells the campaign's other processes of it.
#pragma once

#include "campaign/lane.h"
#include "runner/runner.h"

typedef struct Sample {
  Hit hit;
  Case *test_case;
  Verdict *verdict;
  double seen_s;
  Reproducer reproducer; // but for its text, target and verdict
  bool is_counted;       // it was published before, unreduced
} Sample;

// A defect outside the corpus takes the signature of a finding whose ingredients its own match,
// or the other way round. `runners` has one for each target. *finding is NULL if the scoreboard is
// full.
bool publish_finding(const Lane *lane, Store *store, Runner *const *runners, const Sample *sample,
                     Bucket *bucket, GError **error);
