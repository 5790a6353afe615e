// Random constants. What they may name depends on gen->place.
#pragma once

#include "generators/ir/symbols.h"

// Writes a constant without its type. Drawn twice from the same stream, it comes out the same or
// differs in a part or two: replacing one global by another then makes such twins collide.
void emit_constant(Generator *gen, Type *type);

// The same, after its type, and usually one of a few that the whole family shares.
void emit_family_constant(Generator *gen, Type *type, Place place);

// Both write the symbol's address as a constant of a pointer type, cast if need be. The first
// writes null for NULL; the second may
// point into the symbol instead.
void emit_address(Generator *gen, const Symbol *symbol, Type *type);
void emit_address_within(Generator *gen, const Symbol *symbol, Type *type);
