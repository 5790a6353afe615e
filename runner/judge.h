// Puts a step's result before the oracles, in the order that names a defect best.
#pragma once

#include "oracles/oracles.h"
#include "runner/execution.h"

// Each is false once it has written a verdict. Otherwise the model shows what LLVM holds.
bool judge_step(Execution *execution, StepKind kind, const NodeList *touched);
// Compares every module and slot, with nothing left open.
bool judge_everything(Execution *execution);

// Writes the verdict for a fault, and returns false.
bool judge_condemn(Execution *execution, StepKind kind, const Fault *fault);
