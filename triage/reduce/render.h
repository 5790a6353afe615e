// Prints an edited outline as a case.
#pragma once

#include "triage/reduce/outline.h"

// Call edit_finish first. Unnamed values are renumbered and the steps follow; comments are left
// out. The result has no header. It is NULL if no step is left.
Case *render_case(Outline *outline);

// Appends the name that the symbol has after the edits, without its sigil.
void render_name(const Symbol *symbol, GString *out);

// Appends the tokens as they read after the edits.
void render_tokens(const Token *first, const Token *end, GString *out);
