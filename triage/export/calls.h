// The C++ for each step: a call of its function in targets/adapter/steps.hpp.
#pragma once

#include "triage/export/program.h"

// What is checked of a call that can report an error.
typedef enum Demand { DEMAND_NOTHING, DEMAND_SUCCESS, DEMAND_ERROR } Demand;

// The step has run, so all that it names exists.
void calls_write(Program *program, const char *line, Demand demand);

// Destroys a module or a slot.
void calls_release(Program *program, Variable *variable);
