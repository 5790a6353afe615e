// Calls of every kind: to the module's functions, to intrinsics and to inline assembly.
#pragma once

#include "generators/ir/body.h"

void emit_call(Generator *gen);

// Returns the invoke's value. It is not yet usable, since it dominates only some blocks.
Local *emit_invoke(Generator *gen, const Local *normal, const Local *unwind);

// Sometimes writes a call whose result the function must return at once, such as a musttail call.
// Returns that result, or NULL if nothing was written.
Local *emit_final_call(Generator *gen);

void emit_intrinsic_call(Generator *gen);
void emit_inline_assembly(Generator *gen);
void emit_metadata_call(Generator *gen);
void emit_scope_declaration(Generator *gen);
