// Stores a confirmed hit, and adds it to the scoreboard for the campaign's other processes.
#pragma once

#include "campaign/lane.h"
#include "runner/runner.h"

// A hit that sampling has selected, with its case and verdict.
typedef struct Sample {
  Hit hit;
  Case *test_case;
  Verdict *verdict;
  double seen_s;
  Reproducer reproducer; // publish_finding fills in its text, target and verdict
  bool is_counted;       // it was published before, unreduced
} Sample;

// A hit that the corpus does not know takes the signature of an earlier finding with its symptom
// and matching ingredients. `runners` has one for each target. The bucket's later hits are counted
// for the finding. If the scoreboard has no room for the finding, it is stored, and the call fails.
bool publish_finding(const Lane *lane, Store *store, Runner *const *runners, const Sample *sample,
                     Bucket *bucket, GError **error);
