// An overlay: files of an LLVM source tree, compiled against a build's public headers and linked
// ahead of its libraries.
#pragma once

#include "targets/target.h"
#include "targets/tree.h"
#include "targets/unit.h"

// Makes `target` an overlay of the tree, if the two suit each other.
bool overlay_attach(Target *target, const Tree *tree, GError **error);

// Finds the files that differ on disk from `commit`. Sources and private headers are added to
// `names`, and the paths of the others to `ignored`, which may be NULL. A change that an overlay
// cannot honour is an error.
bool overlay_add_changes(const Tree *tree, const char *commit, GPtrArray *names, GPtrArray *ignored,
                         GError **error);
// Adds to `names` the changes that `commit` has and the build `base` lacks. A build tree that was
// configured from this source tree is assumed to lack none.
bool overlay_add_committed(const Tree *tree, const char *commit, const Target *base,
                           GPtrArray *names, GError **error);

// A Unit for each of the named sources, and for each source that includes a named header. A file
// that does not exist at `commit` is empty, so two commits give units of the same names.
GPtrArray *overlay_units(const Tree *tree, const char *commit, const GPtrArray *names);

// Appends a line for the user if the tree and the build are different versions of their release.
void overlay_remark_on_version(const Tree *tree, const Target *base, GString *remarks);

// The units of a target that has a `source`. Lines for the user are appended to `remarks`.
GPtrArray *overlay_read(const Target *target, GString *remarks, GError **error);

// What to do when a change is beyond an overlay.
#define OVERLAY_WAY_OUT                                                                            \
  "build LLVM with and without the change, and compare the two build trees with 'irshake fuzz "    \
  "--llvm A --baseline B'"
