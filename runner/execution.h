// Runs steps in this process: on the model, then on LLVM, then past the oracles.
#pragma once

#include "core/case.h"
#include "core/model/world.h"
#include "runner/worker_state.h"
#include "targets/target.h"

typedef enum Scrutiny {
  // Reads back what a step can have touched, and everything at the end; verifies only where that
  // can show a defect; names a finding but does not explain it. A finding is only a suspicion.
  SCRUTINY_QUICK,
  // Checks everything after every step.
  SCRUTINY_FULL
} Scrutiny;

// All zeros before its first case; it keeps its memory from case to case.
typedef struct Execution {
  World world;
  Graph actual;
  const Adapter *adapter;
  const GPtrArray *plugins; // the target's
  WorkerState *shared;
  const Case *parts; // where `load` finds its modules
  Scrutiny scrutiny;
  bool digests; // Verdict.digest is wanted under SCRUTINY_QUICK too
  unsigned steps_done, passes_started;
  bool abandoned;      // LLVM's state is unfit even to be destroyed
  NodeList unverified; // modules with an edit that the verifier could not yet look at
  Step step;
  // If set, called after each step that passed, while the graph's marks still stand.
  void (*observer)(void *context, const World *world, const Action *action);
  void *observer_context;
} Execution;

// Opens a fresh context and clears shared->verdict.
void execution_begin(Execution *execution, const Target *target, WorkerState *shared,
                     const Case *parts, Scrutiny scrutiny, GuardPolicy policy);

// Looks up a step's operands and checks its precondition. The line must be well formed, and must
// last until the step is done. If false, world.refusal says why, and another step may be tried.
bool execution_prepare(Execution *execution, const char *line, Action *action);

// Ends the case with the verdict for the step that was last refused.
void execution_refuse(Execution *execution);

// Runs a prepared step. False if that has ended the case, with a verdict.
bool execution_perform(Execution *execution, const Action *action);

// Prepares and runs each of the case's steps. False if one has ended the case.
bool execution_run_steps(Execution *execution, const Case *test_case);

// Destroys the context. The report is clean unless the case has passed so far.
GuardReport execution_end(Execution *execution);

// Runs a whole case and leaves its verdict in the shared state. For as long as it passes, it is run
// again under each further policy, up to the last.
void execution_replay(Execution *execution, const Target *target, WorkerState *shared,
                      const Case *test_case, Scrutiny scrutiny, GuardPolicy last_policy);

// Runs a case, and replaces `out` by a case file that loads each module that is then alive, as LLVM
// prints it. A lazy module is left out, and if a step does not pass, all are.
void execution_print_modules(Execution *execution, const Target *target, WorkerState *shared,
                             const Case *test_case, GString *out);

void execution_free(Execution *execution);
