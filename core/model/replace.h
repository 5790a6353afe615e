// Replacing a value's uses.
#pragma once

#include "core/model/slots.h"

// Value::replaceAllUsesWith: handles, then metadata, then uses. Constants over `old` change in
// place, fold, or give way to a twin.
void replace_all_uses(World *world, Node *old, Node *replacement);

// Whether an edge is one of LLVM's Uses on this release.
bool is_real_use(const World *world, const Edge *edge);

// Something that is not a dead constant and uses the value, directly or through constants; or
// NULL. Uses inside `ignored`, which may be NULL, do not count.
Node *find_live_user(const World *world, const Node *value, const Node *ignored);
// The same, but it is the users for which `dies` is true that do not count. With a NULL context all
// do.
Node *find_surviving_user(const World *world, const Node *value, Doomed *dies, const void *context);
