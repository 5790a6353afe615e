// Destroying values and modules.
#pragma once

#include "core/model/world.h"

// These take the node out of its parent too. It has no live uses from outside itself.
void erase_global(World *world, Node *global);
void erase_block(World *world, Node *block);

// Function::deleteBody, or the like for a variable. The comdat stays.
void delete_definition(World *world, Node *global);

// Destroys all that a module owns, and leaves it empty.
void clear_module(World *world, Node *module);
void destroy_module(World *world, Node *module);

// Whether metadata, a handle or a map holds the constant, or one that is built from it.
bool constant_is_watched(const Node *constant);

// Like erase_global, for one that its parent no longer lists.
void destroy_global(World *world, Node *global);

// Whether nothing uses a global or an instruction, and nothing holds it that needs it alive.
bool check_destructible(World *world, Node *value);
// Of one that has no debug records.
void destroy_instruction(World *world, Node *instruction);
