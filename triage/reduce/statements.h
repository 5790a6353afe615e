// Cuts a module's tokens into statements.
#pragma once

#include "triage/reduce/outline.h"

// Appends a Statement for each, up to the next TOKEN_END. A body's braces become TOKEN_OTHER.
void statements_split(const CaseModule *module, Token *first, GArray *statements);

// Once the array no longer moves: ties statements to their functions and blocks, and tokens to
// their statements and brackets.
void statements_link(Statement *first, const Statement *end);
