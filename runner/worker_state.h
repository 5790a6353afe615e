// What a worker shares with its supervisor, so that its death loses nothing.
#pragma once

#include "core/graph.h"
#include "core/verdict.h"
#include "targets/guard.h"
#include "targets/plugin.h"

enum { WORKER_MAX_FRAMES = 96 };

typedef enum Ending {
  ENDING_NONE, // no handler ran: the worker was killed, or called exit
  ENDING_SIGNAL,
  ENDING_STACK_OVERFLOW,
  ENDING_HANG,
  ENDING_MEMORY // its supervisor killed it at the limit
} Ending;

// A pass that has started in the current step.
typedef struct StartedPass {
  char name[96];        // of its class; empty if there is none
  const Plugin *plugin; // that defines it, or NULL
} StartedPass;

typedef struct WorkerState {
  // verdict.step, step_index and line name the current step. If the worker dies after it has
  // written a verdict other than a pass, that verdict is kept.
  Verdict verdict;
  unsigned target; // which of the worker's targets runs the case
  GuardPolicy policy;
  // Set by the supervisor: after a step, check only what it has changed, and check the rest at the
  // end. A verdict other than a pass may then name the wrong step.
  bool defers;
  StartedPass last_pass, last_plugin_pass;
  // While LLVM runs a step that the model doubts, the rule that it probably breaks; else NULL.
  const char *doubted_rule;

  // A step has hung if `progress` stands still for `patience_ticks` of the watchdog's ticks.
  volatile uint32_t progress;
  volatile uint32_t patience_ticks;
  // Added to that for a step whose time the size of its case does not bound: one that runs a pass,
  // asks for a huge block, or is blocked.
  volatile uint32_t extra_ticks;
  volatile uint32_t ticks; // so far; it stands still while the watchdog cannot run

  // Left by a worker that dies.
  Ending ending;
  int signal;
  bool in_llvm;
  bool on_other_thread; // whose stack does not lead back to the adapter
  bool wild_access;     // the faulting address is not near null
  bool touched_freed;   // that address is in a freed block on a fenced page
  int frame_count;
  void *frames[WORKER_MAX_FRAMES];

  // Left by a case whose teardown shows a memory fault.
  GuardFault memory_fault;
  GuardTrace trace;
} WorkerState;
