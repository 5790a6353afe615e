// Runs the oracles on a step's result. The most specific run first, since the first to fail names
// the symptom.
#pragma once

#include "oracles/oracles.h"
#include "runner/execution.h"

// Each function returns false if it has written a verdict. After true, the model's graph matches
// what LLVM holds.
bool judge_step(Execution *execution, StepKind kind, const NodeList *touched);
// Compares every module and slot, with nothing left open.
bool judge_everything(Execution *execution);

// Makes up for the comparisons and the verifier's runs that WorkerState.defers has left out.
bool judge_deferred(Execution *execution);

// oracle_verifier, for IR that the case wrote or asked for. If the verifier crashes on it, the
// verdict is `if_fatal` and not a finding.
bool judge_request(Execution *execution, Node *module, Outcome if_fatal, Fault *fault);

// Writes the verdict for a fault, and returns false.
bool judge_condemn(Execution *execution, StepKind kind, const Fault *fault);
