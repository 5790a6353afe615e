// The places where steps name something in the modules' text, so that they can follow an edit.
// What a step names after a link or a clone is a guess, which the predicate checks.
#pragma once

#include "triage/reduce/outline.h"

// A name, an instruction's index or an operand's index in a step. One of the three is set.
typedef struct Mention {
  unsigned step;
  uint32_t offset, length; // in the step's text
  Symbol *symbol;
  Statement *instruction;
  Token *item;
} Mention;

// Fills outline->mentions in the order of the text, and pins what they name.
void mentions_find(Outline *outline);

// Adds the steps to `result` as they read after the edits. Returns false if none is left.
bool mentions_follow(const Outline *outline, Case *result);
