// Statements that stay within their block. Each is an instruction and the few that it needs.
#pragma once

#include "generators/ir/body.h"

void emit_arithmetic(Generator *gen);
void emit_memory_access(Generator *gen);
void emit_address_computation(Generator *gen);
void emit_data_movement(Generator *gen);
void emit_stack_slot(Generator *gen);
void emit_atomic(Generator *gen);
void emit_vector_operation(Generator *gen);
void emit_floating_point(Generator *gen);

// A usable value of the type; loads one if there is none, since a constant would be folded away.
Local *gen_need_value(Generator *gen, Type *type);
Local *emit_condition(Generator *gen);
