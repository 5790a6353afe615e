// Attributes of functions, calls, parameters and results. Each is written with a space before it.
#pragma once

#include "generators/ir/symbols.h"

// Writes a parameter's type and attributes, for a call or a function.
void emit_parameter_type(Generator *gen, const Type *signature, unsigned index);

// A result's attributes have the space after them instead.
void emit_result_attributes(Generator *gen, const Type *signature);

void emit_function_attributes(Generator *gen, const Symbol *function);
void emit_call_attributes(Generator *gen, const Type *signature);
