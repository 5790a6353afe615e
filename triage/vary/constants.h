// Finds constants in the modules' text, and builds others around them.
#pragma once

#include "triage/vary/global.h"

typedef struct Constant {
  const CaseModule *module;
  const char *type, *value;
} Constant;

// Whether a constant starts here, right after its type, that any other of that type may replace.
bool constant_is_free(Token *token);
// Whether a constant starts here, right after its type, that is more than a literal.
bool constant_is_compound(Token *token);
Constant constant_read(Variation *variation, Token *first);

// Picks the address of a global or a block, or a constant of the text. False if there is none.
bool constant_pick(Variation *variation, const CaseModule *module, Constant *constant);

// An expression or an aggregate that holds the constant, and may have another type.
Constant constant_wrap(Variation *variation, Constant constant);
