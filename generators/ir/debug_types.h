// The types that debug info describes.
#pragma once

#include "generators/ir/generator.h"

// Writes the number of a type's node. Types with an identifier never lead to a global.
void emit_debug_type(Generator *gen);

// Returns the node of a type whose identifier other modules use too. The first call defines it.
unsigned gen_odr_type(Generator *gen, unsigned index);

// Writes the body of a template value parameter. Needs no other debug info.
void emit_template_value(Generator *gen);
// Sometimes writes a templateParams field, if the feature is on.
void emit_template_parameters(Generator *gen);
