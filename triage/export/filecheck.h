// FileCheck lines for what a witness claims of a module that a tool prints.
#pragma once

#include "triage/export/witness.h"

// Appends to `way` the lines that find the object, which hold with the defect too, and to `claim`
// the line that does not. False if FileCheck cannot state it.
bool filecheck_write(const Witness *witness, GString *way, GString *claim);
