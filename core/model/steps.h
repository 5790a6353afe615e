// The precondition and the meaning of each row of core/step_table.h; see world_check, world_apply.
#pragma once

#include "core/model/world.h"

#define STEP(ID, name, syntax, model, ...)                                                         \
  bool check_##model(World *world, const Action *action);                                          \
  void apply_##model(World *world, const Action *action);
STEP_TABLE(STEP)
#undef STEP

// Replaces a module that has just been read by what its bitcode holds, not yet read by LLVM.
Node *module_make_lazy(World *world, Node *module);
// Whether a module comes back whole when it is written and read.
bool check_writable(World *world, Node *module);
