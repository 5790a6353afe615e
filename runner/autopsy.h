// Turns a worker's death, or a memory fault that it has seen, into a verdict.
#pragma once

#include "runner/worker.h"
#include "targets/target.h"

// Reaps a worker that has closed its socket, and completes flight->verdict. A death in irshake's
// own code is OUTCOME_BAD_CASE, and no finding.
void autopsy_of_death(Worker *worker, const Target *target);

// Completes flight->verdict if the flight holds a memory fault.
void autopsy_of_memory(Flight *flight, const Target *target);

// Whether the worker died by a signal from outside, so that its case is not to blame.
bool autopsy_was_killed(const Worker *worker);
