// Shrinks a case, its steps and its modules together, while it still shows the same defect. What is
// left is brought into one form, so that two cases of a defect end with the same kinds of things.
#pragma once

#include "core/case.h"
#include "runner/runner.h"

// Whether a smaller case still shows the defect. It may be given invalid IR and illegal steps, and
// is asked about each text at most once.
typedef bool ReducePredicate(const Case *candidate, void *context);

// The predicate, and what else is known on its side. The other callbacks may be NULL.
typedef struct Criterion {
  ReducePredicate *predicate;
  // Runs a case, and returns one that holds each live module as LLVM then prints it; or NULL.
  // Without it, no step is folded into the modules.
  Case *(*print_modules)(const Case *prefix, void *context);
  // Called once, when the case is small and is about to be normalized. True says that the predicate
  // may now accept what it has refused, so it is asked again.
  bool (*relax)(void *context);
  bool fails_in_teardown; // so even the last step may be folded
  void *context;
} Criterion;

// Both callbacks may be NULL.
typedef struct ReduceOptions {
  // Called with each better case, which lasts only until the call returns.
  void (*progress)(const Case *best, unsigned trials, void *context);
  // Asked before each trial; true ends the reduction with the best case so far.
  bool (*should_stop)(void *context);
  void *context;
} ReduceOptions;

typedef struct Reduction {
  Case *best;      // the caller frees it; it has the original's header
  bool finished;   // false if should_stop ended it, or if the finding comes and goes
  unsigned trials; // calls of the predicate
} Reduction;

// `original` is taken to satisfy the predicate. `options` may be NULL.
Reduction reduce(const Case *original, ReducePredicate *predicate, void *context,
                 const ReduceOptions *options);
Reduction reduce_by(const Case *original, const Criterion *criterion, const ReduceOptions *options);

typedef struct CaseSize {
  unsigned lines; // of IR, without blank lines and comments
  unsigned steps;
} CaseSize;

CaseSize reduce_measure(const Case *test_case);
