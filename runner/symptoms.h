// Gives one name to faults that look unlike each other and have one cause.
#pragma once

#include "oracles/fault.h"

// Writes a signature for the fault, or returns false if its own words will do. `scope` is the step
// family, the pass or the "contract" that it would be filed under.
bool symptom_name(const Fault *fault, const char *scope, StepKind kind, char *name, size_t size);
