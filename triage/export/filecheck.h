// FileCheck lines for what a witness claims of a module that a tool prints.
#pragma once

#include "core/witness.h"

#include <glib.h>

// Appends to `lookup` the lines that find the object, which hold with the defect too, and to
// `final_check` the line that does not. False if FileCheck cannot state it.
bool filecheck_write(const Witness *witness, GString *lookup, GString *final_check);
