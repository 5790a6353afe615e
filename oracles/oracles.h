// The oracles that judge a step which has returned. Each is true if all is well, and otherwise
// fills in the fault. Crashes, hangs and memory faults are the runner's to see.
#pragma once

#include "oracles/fault.h"

// The call failed if and only if it had to. `message` is LLVM's error, or NULL if it succeeded.
bool oracle_outcome(const Prediction *prediction, const char *message, Fault *fault);

// The call has listed as many return instructions as it had to.
bool oracle_returns(const Prediction *prediction, unsigned listed, Fault *fault);

// Nothing under the roots is dead, and no module refers to what another owns.
bool oracle_dangling(Graph *graph, const NodeList *roots, Fault *fault);

// No temporary or unresolved node is among `walked` once the model has closed all of its own.
bool oracle_unresolved(const Observation *observation, const NodeList *walked);

// Each constant among `walked` is well formed, even where the model leaves the result open.
bool oracle_constants(const Observation *observation, const NodeList *walked);

// LLVM holds what the model predicts. If so, the model's new nodes are given their refs.
bool oracle_difference(const Observation *observation);

// A pass or a split has kept each comdat whole, and the alignment of each variable that it has
// replaced. A split has exported no local.
bool oracle_preservation(const Observation *observation, StepKind kind);

// Each uniqued constant and node among `walked` is the one that its factory returns. Unless `all`,
// only those that have changed in this step are asked about.
bool oracle_uniquing(const Probe *probe, Graph *graph, const NodeList *roots,
                     const NodeList *walked, bool all, Fault *fault);

// LLVM's verifier accepts the module or the function.
bool oracle_verifier(const Probe *probe, Graph *graph, Node *unit, Fault *fault);

// Appends the first line of one of LLVM's messages, without the names and numbers in it.
void message_essence(const char *message, char *essence, size_t size);
