// Edits to an outline. An edit may leave uses of what it removes: edit_finish repairs them. Edits
// may overlap; the wider one wins.
#pragma once

#include "triage/reduce/outline.h"

// Takes back every edit.
void edit_reset(Outline *outline);

// Commas that are left without an item are not printed.
void edit_cut(Outline *outline, Token *first, const Token *end);
// `text` outlives the edit and names nothing.
void edit_replace(Outline *outline, Token *first, const Token *end, const char *text);
// A prefix and a number, as text that lasts as long as the outline.
const char *edit_number_text(Outline *outline, const char *prefix, long number);

// Also takes it out of the type of an array, vector or structure constant.
void edit_drop_item(Outline *outline, Token *first);
// A definition goes with its body, and a label with its block.
void edit_drop(Outline *outline, Statement *statement);
// Uses of a dead symbol are repaired, unless it is forwarded.
void edit_kill(Outline *outline, Symbol *symbol);

// Makes a terminator a plain branch along one of its edges or, if that is NULL, an exit.
void edit_jump(Outline *outline, Statement *terminator, Token *edge);
// Makes an invoke a call, and returns the first token after the call, which it leaves as it is.
Token *edit_invoke_to_call(Outline *outline, Statement *invoke);

// Replaces or removes the uses of what is dead, drops the phi entries of edges that are gone, and
// drops the types, comdats, attribute groups and nodes that have lost their last use.
void edit_finish(Outline *outline);

// Sets Statement.orphan in an outline without edits.
void edit_find_orphans(Outline *outline);
