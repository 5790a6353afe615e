// Reduction with the runner as the predicate.
#pragma once

#include "triage/reduce.h"

// What the candidates run on.
typedef struct Witnesses {
  Runner *failing;
  Runner *passing; // another build, on which the failing step must pass; or NULL
  // For the first and the last run. With PATIENCE_SHORT, a hang is only a suspicion.
  Patience patience;
} Witnesses;

// Runs `original`, then reduces it while it has a finding with the same symptom. *verdict is that
// of the returned case, alone in a fresh process. If it is no finding, then `original` has none,
// and the result is a copy of it. From the header of a reduced case, the statements about the
// original
// (`fails`, `observed`, ...) are gone.
Reduction reduce_symptom(const Witnesses *witnesses, const Case *original,
                         const ReduceOptions *options, Verdict *verdict);
