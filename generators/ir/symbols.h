// The plan of a module's globals. The family decides what each name of a small pool stands for;
// each module takes some of the names and declares or defines them in its own way, so that most
// pairs of modules link, and linking any pair is legal.
#pragma once

#include "generators/ir/types.h"

typedef enum SymbolKind { SYMBOL_VARIABLE, SYMBOL_FUNCTION, SYMBOL_ALIAS, SYMBOL_IFUNC } SymbolKind;

typedef enum Linkage {
  LINKAGE_EXTERNAL,
  LINKAGE_INTERNAL,
  LINKAGE_PRIVATE,
  LINKAGE_WEAK,
  LINKAGE_WEAK_ODR,
  LINKAGE_LINKONCE,
  LINKAGE_LINKONCE_ODR,
  LINKAGE_AVAILABLE_EXTERNALLY,
  LINKAGE_COMMON,
  LINKAGE_EXTERN_WEAK,
} Linkage;

enum { MAX_NAME = 32 };

struct Symbol {
  char name[MAX_NAME]; // as written after the @
  unsigned index;      // of the name in the family
  SymbolKind kind;
  Linkage linkage;
  Type *type, *pointer;
  unsigned places;         // a bit for each Place that may name it
  Symbol *target;          // aliasee or resolver
  Symbol *comdat;          // the symbol that its comdat is named after, or NULL
  const char *comdat_kind; // of the comdat that is named after this symbol, or NULL
  bool defined, unnamed, per_thread, strictfp;
  bool shared;       // another module's symbol may take its place
  bool changeable;   // the replacement may be data where this is code, or the reverse
  bool solid;        // after any link, it is a variable or function that an alias can point to
  bool maybe_ifunc;  // it is an ifunc, or a link may make it one
  bool block_taken;  // its body has a block %at, whose address anything may take
  bool behind_alias; // it has a name unique to the module, and an alias has the family's name
  bool written;      // its line is in the output
};

// Fills gen->symbols, which the caller frees with g_free.
void gen_plan_symbols(Generator *gen);

static inline bool is_local(const Symbol *symbol) {
  return symbol->linkage == LINKAGE_INTERNAL || symbol->linkage == LINKAGE_PRIVATE;
}

static inline bool is_callable(const Symbol *symbol) {
  return symbol->type->kind == TYPE_FUNCTION;
}

// A random symbol that gen->place may name and that `accepts`, if given, accepts. Looks at a
// bounded number of symbols, and returns NULL if none of them fits.
typedef bool SymbolFilter(const Symbol *symbol, const void *context);
Symbol *gen_find_symbol(Generator *gen, SymbolFilter *accepts, const void *context);

// Accepts what is a function, and stays one whatever it is linked with.
bool gen_stays_function(const Symbol *symbol, const void *unused);
