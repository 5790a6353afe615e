// The C++ that checks what a witness claims of the object at its path's end.
#pragma once

#include "core/witness.h"
#include "triage/export/program.h"

// Writes what must come before the failing step, if anything.
void claims_prepare(Program *program, const Witness *witness);

// `release` is the one that the witness comes from. False if C++ cannot state the claim.
bool claims_write(Program *program, const Witness *witness, unsigned release);
