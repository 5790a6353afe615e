// Runs stored cases in a long-lived worker process. A crash or a hang becomes a verdict, and the
// next case gets a new process.
#pragma once

#include "core/case.h"
#include "targets/target.h"

typedef struct Runner Runner;

typedef enum Patience {
  // The hang timeout is thousands of times what a step should take. A pass, a step that asks for a
  // huge block and a step that is blocked get 8 seconds more.
  PATIENCE_FULL,
  // The timeout is a hundred times what a step should take, so a hang is only a suspicion. It is
  // for variants of a case that is known to fail.
  PATIENCE_SHORT
} Patience;

// `target` is loaded and outlives the runner. The process starts with the first case.
Runner *runner_new(const Target *target);
void runner_free(Runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_free)

// Once a run has taken a second, `should_stop` is asked ten times a second. True ends the run with
// OUTCOME_BAD_CASE, and runner_was_stopped then says so until the next run.
void runner_stop_when(Runner *runner, bool (*should_stop)(void *context), void *context);
bool runner_was_stopped(const Runner *runner);

// Makes the next case the first of a new process.
void runner_restart(Runner *runner);

// A case that passes is run again under each policy of the guard allocator. Until the next restart,
// this leaves out the policies after the one that showed the last case's finding.
void runner_narrow(Runner *runner);

// Runs a case with every check after every step. The verdict lasts until the runner's next case.
const Verdict *runner_run(Runner *runner, const Case *test_case, Patience patience);

// The same in two halves, to keep several runners busy. runner_wait blocks until one of those that
// have a case is done, and returns its index. At least one must have a case.
void runner_start(Runner *runner, const Case *test_case, Patience patience);
unsigned runner_wait(Runner *const *runners, unsigned count, const Verdict **verdict);

// Reads and verifies a module in the worker, and returns it as LLVM prints it.
// `bytes` is assembly or bitcode. On failure the error holds LLVM's message.
GString *runner_print_module(Runner *runner, const char *bytes, size_t length, GError **error);

// Runs a case, and returns one that loads the modules which it leaves, as LLVM prints them. NULL if
// it leaves none, or does not pass.
Case *runner_print_modules(Runner *runner, const Case *test_case);
