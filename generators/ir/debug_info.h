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

// A field that is no count holds the number of a metadata node.
struct DebugInfo {
  bool records;          // whether variables use debug records or intrinsics
  bool key_instructions; // whether locations may have atom groups
  unsigned file, integer, signature;
  Unit units[MAX_UNITS];
  unsigned unit_count;
  OdrType odr_types[ODR_TYPES];
  Scope subprograms[RECENT_SUBPROGRAMS]; // the innermost scope of each, for use as inlined scopes
  unsigned subprogram_count;
  unsigned retained_static; // a static variable that no global has taken yet, or 0
};

// Decides whether the module has debug info, and if so sets gen->debug to `debug`.
void gen_begin_debug_info(Generator *gen, DebugInfo *debug);
void emit_debug_units(Generator *gen);

// The !dbg attachments of globals. emit_subprogram also gives gen->body its scopes.
void emit_variable_debug_info(Generator *gen, const Symbol *variable);
void emit_declaration_debug_info(Generator *gen, const Symbol *function);
void emit_subprogram(Generator *gen);

// Locations in a function with debug info. No instruction need have the scope of a loop's location.
unsigned gen_location(Generator *gen);
unsigned gen_loop_location(Generator *gen);

// These may write a debug record or intrinsic for a source variable.
void emit_variable_value(Generator *gen);
void emit_variable_address(Generator *gen, const Local *slot);

// Ends an alloca or a store like emit_instruction_end, perhaps as a tracked assignment to `slot`.
void emit_assignment_end(Generator *gen, Local *result, const Local *slot);
