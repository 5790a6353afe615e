// Whose fault a finding in a pass pipeline is: a plugin's, or that of one of LLVM's passes.
#pragma once

#include "runner/worker_state.h"

// The start of a signature, such as "plugin/MyPass" or "passes/GlobalOptPass". The caller frees it.
char *blame_pass_scope(const StartedPass *pass);

// Adds to the verdict's rule which pass it was, if `pass` has a name.
void blame_explain(const StartedPass *pass, const WorkerState *shared, Verdict *verdict);
