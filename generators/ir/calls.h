// Calls of every kind: to the module's functions, to intrinsics and to inline assembly.
#pragma once

#include "generators/ir/body.h"

void emit_call(Generator *gen);

// Returns the result, which the caller makes usable where it dominates.
Local *emit_invoke(Generator *gen, const Local *normal, const Local *unwind);

// Writes a call that has to be followed by a return of its result, and returns that; or writes
// nothing and returns NULL.
Local *emit_final_call(Generator *gen);

void emit_intrinsic_call(Generator *gen);
void emit_inline_assembly(Generator *gen);
void emit_metadata_call(Generator *gen);
void emit_scope_declaration(Generator *gen);
