// What LLVM holds just after one step, as LLVM itself prints it. The adapter describes nothing of
// that step's result, so this works where describing it crashes.
#pragma once

#include "runner/execution.h"

// Leaves in `out` a case that loads those modules; nothing if one is invalid, or the case ends
// before that step. The worker is unfit for another case afterwards.
void snapshot_take(Execution *execution, const Target *target, WorkerState *shared,
                   const Case *test_case, unsigned step_index, GString *out);
