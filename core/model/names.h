// From the words of a step to nodes, and back. core/step.h gives the syntax.
#pragma once

#include "core/model/world.h"

// Looks up each operand and checks that it is what the row asks for. On failure world->refusal says
// why. The action is in the scratch arena. Constants and strings that it names are made in LLVM.
bool names_resolve(World *world, const Step *step, Action *action);

// Reads a plain or a quoted name into `name`, which has room for all up to `end`, and returns its
// length. `keep_escapes` is for a constant, whose own escapes are for LLVM to read.
size_t name_read(const char **cursor, const char *end, bool keep_escapes, char *name);

// Appends the word for a module, a slot, named metadata, a global or a local value.
void name_append(const Node *node, GString *out);

// Appends "@g" or "%x", as LLVM would print it; an unnamed value gets LLVM's number.
void name_append_symbol(const Node *value, GString *out);

void name_append_number(uint32_t number, GString *out);

// Appends bytes between quotes, with LLVM's escapes.
void name_append_quoted(const char *text, size_t length, GString *out);
// Appends a node's text, in quotes if LLVM would quote it.
void name_append_text(const Node *node, GString *out);
