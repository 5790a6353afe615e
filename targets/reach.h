// Finds which steps and passes can run a patch's code, from the references between LLVM's objects.
#pragma once

#include "targets/build.h"
#include "targets/patch.h"

// Sets `linked` in the patch's files, adds to its pipelines, and sets *needs_passes. The objects of
// both builds must be compiled, with passes if LLVM has them. `registry` is the text of
// PassRegistry.def, or NULL. It is an error if the patch removes a definition that is still used.
bool reach_find(Patch *patch, const Build *subject, const Build *baseline, const char *registry,
                bool *needs_passes, GError **error);
