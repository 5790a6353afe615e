// The C++ for CLAIM_FIELD: a getter, compared with a value that has a name where LLVM has one.
#pragma once

#include "core/description.h"
#include "triage/export/program.h"

// A condition on the variable `object`, or NULL if the field is a digest that cannot be undone.
// core/description.h gives the fields of each kind.
const char *fields_condition(Program *program, const char *object, Kind kind, unsigned field,
                             uint32_t value);
