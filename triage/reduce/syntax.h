// Questions about the shape of a statement: where a type, a value or a list's item ends.
#pragma once

#include "triage/reduce/outline.h"

// The linkages that only a definition can have, as a list for token_is_any.
#define SYNTAX_DEFINITION_LINKAGES                                                                 \
  "private internal available_externally linkonce weak linkonce_odr weak_odr common appending "

// Sets type_end and type_before. The statement's names must be resolved.
void syntax_mark_types(const Statement *statement);

// The end of a type without its '*', address space and parameters; NULL if none starts here.
Token *syntax_base_type_end(Token *first);

// The end of the name, literal, aggregate or constant expression; NULL if none starts here.
Token *syntax_value_end(Token *first);

// A number, or a word such as null.
bool syntax_is_literal(Token *value);

// The first token of the aggregate or the expression that has this item, or NULL.
Token *syntax_enclosing_constant(Token *item);

// The first token of the value's type, which an instruction may write only once; or NULL.
Token *syntax_type_of(const Token *value);
bool syntax_is_pointer(const Token *type);
bool syntax_is_integer(const Token *type);

// The shortest way to write the null value in place of the value that starts here.
const char *syntax_zero(const Token *value);

// The first type outside brackets, such as that of a variable's value; or NULL.
Token *syntax_first_type(const Statement *statement);

// The items of a list stand between brackets and commas.
bool syntax_starts_item(const Token *token);
Token *syntax_item_end(Token *first);
Token *syntax_item_at(Token *open, unsigned position); // or NULL
unsigned syntax_item_position(const Token *first);

// The open bracket of the parameters of a declaration or a definition, or NULL.
Token *syntax_parameters(const Statement *function);
bool syntax_returns_void(const Statement *function);

// The open bracket of a definition such as `!0 = distinct !{...}`, or NULL.
Token *syntax_contents(const Statement *statement);

// The end of the attachment, such as `!dbg !5`; NULL if none starts here.
Token *syntax_attachment_end(Token *first);

bool syntax_is_callee(const Token *token);
bool syntax_is_debug_call(const Statement *statement);
// Whether the token names a successor in a terminator.
bool syntax_is_edge(const Token *token);

static inline bool syntax_has_opcode(const Statement *statement, const char *opcodes) {
  return statement->kind == STATEMENT_INSTRUCTION && token_is_any(statement->opcode, opcodes);
}
