// Puts a step's result before the oracles, in the order that names a defect best.
#pragma once

#include "oracles/oracles.h"
#include "runner/execution.h"

// Each is false once it has written a verdict. Otherwise the model shows what LLVM holds.
bool judge_step(Execution *execution, StepKind kind, const NodeList *touched);
// Compares every module and slot, with nothing left open.
bool judge_everything(Execution *execution);

// Makes up for the comparisons and the verifier's runs that Flight.defers has left out.
bool judge_deferred(Execution *execution);

// oracle_verifier, for IR that is the case's own making: should the verifier die on it, the verdict
// is `if_fatal`, and no finding.
bool judge_request(Execution *execution, Node *module, Outcome if_fatal, Fault *fault);

// Writes the verdict for a fault, and returns false.
bool judge_condemn(Execution *execution, StepKind kind, const Fault *fault);
