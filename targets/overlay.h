// An overlay: the subject files of an LLVM source tree, to be linked ahead of the static libraries.
#pragma once

#include "targets/target.h"

// The real path of the tree's llvm/ folder. `source` is that folder or the monorepo's root, and
// must be of the release of `base`.
char *overlay_locate(const char *source, const Target *base, GError **error);

// Adds a Unit for each subject file, as it is on disk now.
bool overlay_read_units(const char *llvm_folder, GPtrArray *units, GError **error);
