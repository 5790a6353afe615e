// Watches a worker from outside, through /proc, for what its own watchdog cannot notice: that it is
// blocked, that it computes with signals blocked, or that it has grown too large.
//
// It counts its own polls and CPU time, never the time of day. So a worker that is suspended, or
// that waits for a processor or a disk, is not taken for hung.
#pragma once

#include "core/error.h"
#include "runner/worker_state.h"

#include <sys/types.h>

enum { MONITOR_INTERVAL_MS = 100, MONITOR_DEFAULT_MEMORY_MIB = 2048 };
#define MONITOR_MEMORY_VARIABLE "IRSHAKE_WORKER_MEMORY"

typedef enum Condition {
  CONDITION_FINE,
  CONDITION_STALLED,      // its step has timed out, unnoticed by the watchdog
  CONDITION_UNRESPONSIVE, // and it has not answered the demand for its stack
  CONDITION_TOO_LARGE,
  CONDITION_DEAD // though a process that it has forked may keep its socket open
} Condition;

// All zeros when a wait begins.
typedef struct Monitor {
  int64_t due; // on the monotonic clock
  unsigned looks;
  uint32_t progress, ticks; // the worker's, at the last look
  uint64_t cpu_ms;          // at the last look; 0 if the worker was then making progress
  uint64_t stalled_ms;
} Monitor;

// True at most once in MONITOR_INTERVAL_MS, which is when to look.
bool monitor_is_due(Monitor *monitor);
Condition monitor_look(Monitor *monitor, pid_t worker, const WorkerState *shared);

// What MONITOR_MEMORY_VARIABLE says, or the default. If it is malformed, that is 0 and an error.
uint64_t monitor_memory_limit_mib(GError **error);
