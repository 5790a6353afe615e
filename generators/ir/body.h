// The function being written: its values and blocks, and which values may be used at this point.
#pragma once

#include "generators/ir/symbols.h"

// An argument, an instruction or (without a type) a block.
typedef struct Local {
  Type *type;
  unsigned number; // part of its name if it is named, and otherwise its slot number
  bool named;
  bool taken;  // whether it is the block %at, whose address is taken
  bool placed; // whether its definition is written; only then is its slot number known
} Local;

// A scope for debug locations. Each unsigned is the number of a metadata node.
typedef struct Scope {
  unsigned node, variable, label;
  unsigned local_type; // the variable's type if that is declared in this scope, or 0
  unsigned inlined_at; // if `inlined`
  unsigned location;   // the latest location made in this scope
  bool inlined, has_label;
} Scope;

typedef enum Unwinding { UNWIND_NEVER, UNWIND_TO_LANDING_PADS, UNWIND_TO_FUNCLETS } Unwinding;

// A statement makes at most a dozen locals, and a body has at most MAX_STATEMENTS.
enum { MAX_STATEMENTS = 16, MAX_LOCALS = 24 * MAX_STATEMENTS, MAX_SCOPES = 4 };

struct Body {
  const Symbol *function;
  unsigned statements_left;
  unsigned named_percent, next_number;
  Unwinding unwinding;
  Local *block; // the current one
  Local *pad;   // the funclet that the current block is in, or NULL

  bool has_alias_scopes, has_access_group;
  unsigned alias_scope_lists[2], access_group;
  unsigned scope_count; // 0 in a function without debug info
  Scope scopes[MAX_SCOPES];

  unsigned local_count, usable_count, blank_count;
  Local locals[MAX_LOCALS];
  Local *usable[MAX_LOCALS]; // the values that dominate this point; cut back when leaving a branch
  struct {
    size_t offset;
    const Local *local;
  } blanks[MAX_LOCALS]; // where the number of a local not yet placed is to go
};

// gen_begin_body sets gen->body. gen_end_body fills in `blanks` and clears gen->body.
void gen_begin_body(Generator *gen, Body *body, const Symbol *function);
void gen_end_body(Generator *gen);

// A value, or a block if `type` is NULL, that may be named before it is placed.
Local *gen_local(Generator *gen, Type *type);
void gen_make_usable(Generator *gen, Local *value);

void emit_local(Generator *gen, const Local *local);
void emit_argument(Generator *gen, Type *type);
void emit_label(Generator *gen, Local *block);

// A usable value of the type, or NULL.
Local *gen_find_value(Generator *gen, const Type *type);
// The type of some usable value, or else one of the palette.
Type *gen_value_type(Generator *gen);
// Writes a usable value or a constant, without its type.
void emit_operand(Generator *gen, Type *type);

// An instruction is written between these two. `result` may be NULL or void. The end adds the debug
// location and free-form attachments, and makes the result usable.
void emit_instruction_start(Generator *gen, Local *result);
void emit_instruction_end(Generator *gen, Local *result, bool needs_location);

// Writes a whole instruction, and returns its value. `type` may be void.
Local *emit_instruction(Generator *gen, Type *type, const char *format, ...);

// Writes a call of an intrinsic, and declares it. The format starts at the result's type, as in
// "i32 @llvm.x($O)".
Local *emit_intrinsic(Generator *gen, Type *type, const char *format, ...);
