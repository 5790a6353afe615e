// Finds the target that a user names: an installed LLVM, an added target, or a source tree.
#pragma once

#include "targets/target.h"
#include "targets/tree.h"

// Every supported build that was found or added, oldest first. The array owns them.
GPtrArray *target_list(GError **error);

// `specification` is a major version, an install prefix, a build tree, an added name, or a source
// tree with an optional "@COMMIT", which stands for its overlay on the installed release. NULL
// means the newest stock build found.
Target *target_find(const char *specification, GError **error);

// The overlay of a tree's changes at `commit`, or on disk if that is NULL. It has coverage if there
// is a clang. `llvm` is as for target_find, but NULL means the release that the tree holds.
Target *target_find_overlay(const Tree *tree, const char *commit, const char *llvm, GError **error);
