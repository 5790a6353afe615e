// Turns a worker's death, or a memory fault that it has seen, into a verdict.
#pragma once

#include "runner/worker.h"
#include "targets/target.h"

// Reaps a worker that has closed its socket, and completes shared->verdict. A death in irshake's
// own code is OUTCOME_BAD_CASE, and no finding.
void crash_report_death(Worker *worker, const Target *target);

// Completes shared->verdict if the shared state holds a memory fault.
void crash_report_memory_fault(WorkerState *shared, const Target *target);

// Whether the worker died by a signal from outside, so that its case is not to blame.
bool crash_was_external_kill(const Worker *worker);
