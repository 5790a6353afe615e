// Instructions that have been cloned and not yet inserted. Each belongs to the slot that made it.
#pragma once

#include "core/model/world.h"

bool is_detached(const Node *value);
// NULL if there is none. While there is one, LLVM's verifier rejects whatever it uses.
Node *first_detached(const World *world);

// What a detached instruction asks of every step.
bool check_detached_allow(World *world, const Action *action);
