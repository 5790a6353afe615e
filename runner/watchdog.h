// Inside a worker: records where it crashed or hung, and ends it.
#pragma once

#include "runner/worker_state.h"

#include <sys/types.h>

// Loads the unwinder, which a signal handler could not do. Call it before forking.
void watchdog_prepare();

void watchdog_start(WorkerState *shared);

// Has a worker that dies call `hook` last of all, in a signal handler.
void watchdog_on_death(void (*hook)(void *context), void *context);

// For the supervisor: has the worker record its stack as a hang, unless it has blocked signals.
void watchdog_demand_report(pid_t process);
