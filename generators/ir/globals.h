// Writes the planned symbols, and the globals that need no plan.
#pragma once

#include "generators/ir/generator.h"

void emit_comdats(Generator *gen);
void emit_symbols(Generator *gen);

// Appending arrays: the module's own, llvm.used and the constructor lists.
void emit_appending_arrays(Generator *gen);
