// Replacing a value's uses.
#pragma once

#include "core/model/world.h"

// Value::replaceAllUsesWith: handles, then metadata, then uses. Constants over `old` change in
// place, fold, or give way to a twin.
void replace_all_uses(World *world, Node *old, Node *replacement);

// Whether an edge is one of LLVM's Uses on this release.
bool is_real_use(const World *world, const Edge *edge);

// Something that is not a dead constant and uses the value, directly or through constants; or
// NULL. Uses inside `ignored`, which may be NULL, do not count.
Node *find_live_user(const World *world, const Node *value, const Node *ignored);
