// Random constants. What they may name depends on gen->place.
#pragma once

#include "generators/ir/symbols.h"

// Writes a constant without its type. Drawn twice from the same stream, it comes out the same or
// differs in a part or two: replacing one global by another then makes such twins collide.
void emit_constant(Generator *gen, Type *type);

// Writes a type and a constant, usually one of a few that the whole family shares.
void emit_family_constant(Generator *gen, Type *type, Place place);

// Writes the symbol's address, cast to the pointer type if need be, or null if `symbol` is NULL.
void emit_address(Generator *gen, const Symbol *symbol, Type *type);
// Writes an address at some offset from the symbol's.
void emit_address_within(Generator *gen, const Symbol *symbol, Type *type);
