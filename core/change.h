// How a case's verdict on the subject, a build under test, differs from that on its baseline.
#pragma once

#include "core/verdict.h"

typedef enum ChangeKind {
  CHANGE_NONE,
  CHANGE_REGRESSION, // the subject has a finding, or dies, in a step that the baseline passes
  CHANGE_FIXED,      // the other way round
  CHANGE_CHANGED     // the results differ in any other way
} ChangeKind;

// "regression", "fixed" or "changed"; NULL for CHANGE_NONE.
const char *change_name(ChangeKind change);

// Two releases differ in what they parse and print, so only builds of `one_release` can give
// CHANGE_CHANGED.
ChangeKind change_between(const Verdict *subject, const Verdict *baseline, bool one_release);
