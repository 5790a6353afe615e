// Debug info: units, subprograms, locations and variables. In a module or function without any,
// the emit functions here write nothing of their own.
#pragma once

#include "generators/ir/body.h"
#include "generators/ir/debug_types.h"

enum { MAX_UNITS = 2, ODR_TYPES = 2, RECENT_SUBPROGRAMS = 4, LISTED_GLOBALS = 8 };

typedef struct OdrType {
  bool defined, is_enum, has_method;
  unsigned node, method;
} OdrType;

typedef struct Unit {
  unsigned node;
  unsigned globals[LISTED_GLOBALS], global_count;
} Unit;

// The numbers are those of nodes.
struct DebugInfo {
  bool records;          // or else intrinsics
  bool key_instructions; // whether locations may have atom groups
  unsigned file, integer, signature;
  Unit units[MAX_UNITS];
  unsigned unit_count;
  OdrType odr_types[ODR_TYPES];
  Scope subprograms[RECENT_SUBPROGRAMS]; // innermost scopes, for others to have inlined
  unsigned subprogram_count;
};

// The first may set gen->debug to `debug`; the second writes the units.
void gen_begin_debug_info(Generator *gen, DebugInfo *debug);
void emit_debug_units(Generator *gen);

// The !dbg attachments of globals. The last also gives gen->body its scopes.
void emit_variable_debug_info(Generator *gen, const Symbol *variable);
void emit_declaration_debug_info(Generator *gen, const Symbol *function);
void emit_subprogram(Generator *gen);

// Locations in a function with debug info. A loop's may lie in a scope that no instruction has.
unsigned gen_location(Generator *gen);
unsigned gen_loop_location(Generator *gen);

// Both may write a line that says where a source variable is.
void emit_variable_value(Generator *gen);
void emit_variable_address(Generator *gen, const Local *slot);

// Ends an alloca or a store like emit_instruction_end, perhaps as a tracked assignment to `slot`.
void emit_assignment_end(Generator *gen, Local *result, const Local *slot);
