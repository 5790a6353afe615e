// Watches a worker from outside, through /proc, for what its own watchdog cannot notice: that it is
// blocked, that it computes with signals blocked, or that it has grown too large.
//
// It counts looks and CPU time, never the time of day. So a worker that is suspended, or that waits
// for a processor or a disk, is not taken for hung.
#pragma once

#include "core/error.h"
#include "runner/flight.h"

#include <sys/types.h>

enum { VIGIL_INTERVAL_MS = 100, VIGIL_DEFAULT_MEMORY_MIB = 2048 };
#define VIGIL_MEMORY_VARIABLE "IRSHAKE_WORKER_MEMORY"

typedef enum Condition {
  CONDITION_FINE,
  CONDITION_STALLED, // its step has used up its patience, unseen by the watchdog
  CONDITION_DEAF,    // and for a while longer
  CONDITION_TOO_LARGE,
  CONDITION_DEAD // though a process that it has forked may keep its socket open
} Condition;

// All zeros when a wait begins.
typedef struct Vigil {
  int64_t due; // on the monotonic clock
  unsigned looks;
  uint32_t progress, ticks; // the flight's, at the last look
  uint64_t cpu_ms;          // at the last look; 0 if the worker was then making progress
  uint64_t stalled_ms;
} Vigil;

// True at most once in VIGIL_INTERVAL_MS, which is when to look.
bool vigil_is_due(Vigil *vigil);
Condition vigil_look(Vigil *vigil, pid_t worker, const Flight *flight);

// What VIGIL_MEMORY_VARIABLE says, or the default. If it is malformed, that is 0 and an error.
uint64_t vigil_memory_limit_mib(GError **error);
