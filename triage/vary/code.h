// Adds instructions to a function's body.
#pragma once

#include "triage/vary/variation.h"

// Whether instructions may be put before the statement.
bool code_has_room(const Statement *statement);

// `lines` are instructions whose results have names. Steps that count instructions follow.
void code_insert(Variation *variation, const Statement *before, const char *lines);

// Declares the intrinsics that `lines` call, unless the module has them.
void code_declare_intrinsics(Variation *variation, const CaseModule *module, const char *lines);

bool code_is_call(const Statement *statement);
// The end of an instruction without its attachments.
Token *code_operands_end(const Statement *instruction);
