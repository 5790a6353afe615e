// Random modules, as LLVM text.
#pragma once

#include "core/releases.h"
#include "generators/features.h"

#include <glib.h>

// What the modules of one case have in common.
typedef struct ModulePlan {
  const Traits *syntax; // the text is valid on any LLVM that has these
  Features features;    // only these may appear
  uint64_t family_seed; // decides the names, types and pieces that the modules share
} ModulePlan;

// Appends a module that parses and verifies. `size` is roughly its number of globals. The same
// arguments give the same text.
void module_generate(const ModulePlan *plan, uint64_t seed, unsigned size, GString *out);
