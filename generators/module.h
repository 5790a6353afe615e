// Random modules, as LLVM text.
#pragma once

#include "generators/features.h"

#include <glib.h>

// What the modules of one case have in common.
typedef struct ModulePlan {
  unsigned oldest_release, newest_release; // the text is valid on these and all between
  Features features;                       // only these may appear
  uint64_t family_seed; // decides the names, types and pieces that the modules share
} ModulePlan;

// Appends a module that parses and verifies. `size` is roughly its number of globals. The same
// arguments give the same text.
void module_generate(const ModulePlan *plan, uint64_t seed, unsigned size, GString *out);
