// A case's modules as statements of tokens, with each name tied to its definition, and the state of
// the edits made to them. Text that is not understood is carried along as it is.
#pragma once

#include "core/case.h"
#include "triage/reduce/token.h"

typedef enum StatementKind {
  STATEMENT_OTHER, // triple, layout, module asm, use-list orders
  STATEMENT_VARIABLE,
  STATEMENT_ALIAS, // or ifunc
  STATEMENT_DECLARE,
  STATEMENT_DEFINE, // up to the body's opening brace
  STATEMENT_LABEL,  // without tokens if the block's label is left out
  STATEMENT_INSTRUCTION,
  STATEMENT_RECORD, // in a body, but no instruction
  STATEMENT_BODY_END,
  STATEMENT_NAMED_METADATA,
  // These mean something only through their uses.
  STATEMENT_TYPE,
  STATEMENT_COMDAT,
  STATEMENT_ATTRIBUTES,
  STATEMENT_NODE
} StatementKind;

typedef struct Statement {
  StatementKind kind;
  const CaseModule *module;
  Token *first, *end;
  Token *opcode;                      // of an instruction, or the word after '='; else `first`
  struct Symbol *symbol;              // that it defines, or NULL
  struct Statement *function, *block; // that it is part of, itself included, or NULL
  struct Statement *last;             // of a definition or a block; else itself
  bool terminates;
  bool pinned;        // a step names it, or something in it
  bool orphan;        // it is passive, and nothing active leads to it
  unsigned erased_by; // the number, from 1, of the step that erases this instruction, or 0

  bool dropped;
  bool split;             // an invoke that became two instructions
  bool reached;           // by the sweep
  bool quoted;            // it is passive, and new text names it
  const char *preface;    // new lines that stand before it, even if it is dropped; or NULL
  unsigned preface_count; // of statements
  uint64_t rank;          // a module's top level is printed in this order
} Statement;

typedef struct Name {
  const void *scope; // a module, or a function's Statement
  char sigil;
  const char *text; // with its quotes
  uint32_t length;
} Name;

enum { NO_NUMBER = -1 };

// With a number, the name of a symbol that an edit makes up.
#define FRESH_PREFIX "new"

typedef struct Symbol {
  Name name;
  long number;          // of %3, @0, !7 or #1
  Statement *statement; // a parameter's is its function
  Token *token;         // NULL if the name is left out
  Token *parameter;     // the first token of the parameter that it is, or NULL
  Token *uses;          // linked by next_use

  bool dead;
  bool redefined;         // by new text, so it outlives its statement
  bool inlined;           // its definition is printed in place of each use
  struct Symbol *forward; // is printed in its place, or NULL
  const char *new_name;   // or NULL
  long new_number;
} Symbol;

typedef struct Outline {
  Case *source; // a copy that holds the text
  Token *tokens, *tokens_end;
  Statement *statements, *statements_end;
  GPtrArray *symbols; // in the order of their definitions
  GHashTable *names;  // a set of Symbol, found by Name
  GStringChunk *strings;
  GArray *mentions;        // of Mention; see mentions.h
  bool counts_debug_calls; // whether a step's #N counts calls of llvm.dbg.*
  bool counting_matters;
  bool typed_pointers; // how new text writes a pointer type
  long first_fresh;    // no node and no made-up name has this number, or a higher one
  long next_fresh;

  GPtrArray *dying, *lost_edges; // what edit_finish has yet to repair
  bool drops_steps;              // a step goes with what it names
} Outline;

Outline *outline_new(const Case *test_case, bool counts_debug_calls);
void outline_free(Outline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outline, outline_free)

// What a token such as @g or %x names in a scope, or NULL.
Symbol *outline_find(const Outline *outline, const void *scope, const Token *token);

static inline bool statement_is_global(const Statement *statement) {
  return statement->kind >= STATEMENT_VARIABLE && statement->kind <= STATEMENT_DEFINE;
}

static inline bool statement_is_passive(const Statement *statement) {
  return statement->kind >= STATEMENT_TYPE;
}

static inline bool symbol_is_block(const Symbol *symbol) {
  return symbol->statement->kind == STATEMENT_LABEL;
}

// A global, a parameter or an instruction's result.
static inline bool symbol_is_value(const Symbol *symbol) {
  return statement_is_global(symbol->statement) || symbol->statement->kind == STATEMENT_INSTRUCTION;
}

// The symbol that the token uses rather than defines, or NULL.
static inline Symbol *token_use(const Token *token) {
  return token->symbol && token->symbol->token != token ? token->symbol : nullptr;
}

static inline Symbol *symbol_resolve(Symbol *symbol) {
  while (symbol->forward)
    symbol = symbol->forward;
  return symbol;
}
