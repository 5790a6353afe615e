// What reaches a patch, going by the references between LLVM's objects.
#pragma once

#include "targets/build.h"
#include "targets/patch.h"

// Sets `linked` in the patch's files, adds its pipelines, and says whether it needs passes. Both
// builds are compiled, with passes if LLVM has them. `registry` is the text of PassRegistry.def, or
// NULL. It is an error if LLVM's own code would stand in for a definition that the patch removes.
bool reach_find(Patch *patch, const Build *subject, const Build *baseline, const char *registry,
                bool *needs_passes, GError **error);
