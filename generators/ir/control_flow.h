// The blocks of a function: statements, nested in branches, loops and exception handlers.
#pragma once

#include "generators/ir/body.h"

// Decides how the function unwinds and writes the last part of its header accordingly.
void emit_personality(Generator *gen);

void emit_blocks(Generator *gen);
