// Turns refusals and faults into the text of a verdict.
#pragma once

#include "oracles/fault.h"

void explain_refusal(const Refusal *refusal, Verdict *verdict);

// LLVM has done just what a step asked for, and the verifier rejects the result. `rule` may be
// NULL.
void explain_invalid_request(const char *rule, const char *report, Verdict *verdict);

// Adds the rule, expected against actual, and the witness. `observation` is NULL if the fault's
// trail runs through the model's own graph.
void explain_fault(World *world, const Observation *observation, const Fault *fault,
                   Verdict *verdict);
