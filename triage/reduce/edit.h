// Edits to an outline. An edit may leave uses of what it removes: edit_finish repairs them. Edits
// may overlap; the wider one wins.
#pragma once

#include "triage/reduce/outline.h"

// Takes back every edit.
void edit_reset(Outline *outline);

// Commas that are left without an item are not printed.
void edit_cut(Outline *outline, Token *first, const Token *end);
// `text` outlives the edit and has its names from edit_quote or edit_fresh_name.
void edit_replace(Outline *outline, Token *first, const Token *end, const char *text);
// A prefix and a number, as text that lasts as long as the outline.
const char *edit_number_text(Outline *outline, const char *prefix, long number);

// Text that lasts as long as the outline.
const char *edit_format(Outline *outline, const char *format, ...) G_GNUC_PRINTF(2, 3);
// The tokens as they stood before any edit, for use in new text. The types, comdats and nodes that
// they name are kept.
const char *edit_quote(Outline *outline, const Token *first, const Token *end);
// A name that is not taken: of a node for '!', else of a value.
const char *edit_fresh_name(Outline *outline, char sigil);
// The type of a pointer to `pointee`. `space` is empty, or an address space with a space before it.
const char *edit_pointer_type(Outline *outline, const char *pointee, const char *space);
// The constant, which has the type `from`, as one of the type `to`.
const char *edit_cast(Outline *outline, const char *from, const char *constant, const char *to);

// With typed pointers, says that a global now has this type. Where any type would do, a use gets
// the new one. Elsewhere it gets a cast.
void edit_retype_uses(Outline *outline, const Symbol *symbol, const char *type);

// Puts a new instruction before a statement in a block.
void edit_insert_instruction(Outline *outline, Statement *before, const char *text);
// Puts a new entity before the one that the statement is, or is part of.
void edit_insert_entity(Outline *outline, Statement *before, const char *text);
// Puts an entity that defines the same global in the statement's place.
void edit_redefine(Outline *outline, Statement *statement, const char *text);

// Also takes it out of the type of an array, vector or structure constant.
void edit_drop_item(Outline *outline, Token *first);
// If a structure constant is written after the type, drops one of its fields.
void edit_drop_value_field(Outline *outline, const Token *type, unsigned position);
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
