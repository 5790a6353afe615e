// Runs a case on a subject and on its baseline, and reduces one on which they differ.
#pragma once

#include "core/change.h"
#include "triage/reduce.h"

typedef struct Builds {
  Runner *subject, *baseline;
  bool one_release;
} Builds;

// Each verdict lasts until its runner runs another case.
typedef struct Comparison {
  ChangeKind change;
  const Verdict *subject, *baseline;
} Comparison;

Comparison compare_builds(const Builds *builds, const Case *test_case, Patience patience);

// Whether the change stays when the case's objects lie at other addresses. A result that depends on
// the order of pointers, or on what follows a block in memory, differs between any two builds.
bool compare_is_steady(const Builds *builds, const Case *test_case, ChangeKind change);

// Reduces a case with a change, in which the subject has no finding. *verdict is then a finding
// of the oracle "baseline", with the baseline's result as what is expected.
Reduction compare_reduce(const Builds *builds, const Case *original, const ReduceOptions *options,
                         Verdict *verdict);
