// The modules just after one step, as LLVM itself prints them. The adapter does not read that
// step's result back, so this works where reading back crashes.
#pragma once

#include "runner/execution.h"

// Leaves in `out` a case that loads those modules; nothing if one is invalid, or the case ends
// before that step. The worker is unfit for another case afterwards.
void snapshot_take(Execution *execution, const Target *target, WorkerState *shared,
                   const Case *test_case, unsigned step_index, GString *out);
