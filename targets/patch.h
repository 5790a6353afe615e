// A patch under review: a git work tree of LLVM as it stands, against the same tree at a revision.
#pragma once

#include "targets/target.h"

// How near to the patch a control-flow edge of the subject lies.
typedef enum Nearness { NEAR_NOTHING, NEAR_CHANGED_FUNCTION, NEAR_CHANGED_LINE } Nearness;

typedef struct PatchFile {
  char *name; // below llvm/, as in "lib/Linker/IRMover.cpp"
  // The changed lines of the subject, as unsigned in ascending order. A pure deletion counts as the
  // lines around it.
  GArray *lines;
  // Set by patch_load. If false, the adapter holds none of this file's code: it is not tested.
  bool linked;
} PatchFile;

typedef struct Patch {
  // Overlays of the same files on the same build. The subject is named by the tree's path, which
  // target_find takes too, and the baseline "PATH@COMMIT". The patch owns both.
  Target *subject, *baseline;
  char *commit;       // the baseline's, abbreviated
  GPtrArray *files;   // of PatchFile: the changed sources and private headers. May be empty.
  GPtrArray *ignored; // of char *: changed files that cannot matter, such as tests and tools

  // Set by patch_load.
  // Of char *: pipelines that run the changed code, nearest first, for the `passes` step. They come
  // from the tree's pass registry; try each on an empty module, and drop those that do not parse.
  GPtrArray *pipelines;
  // A Nearness for each of subject->edges. NULL if there is no clang, and so no coverage.
  uint8_t *nearness;
  GArray *code; // of LineEdge; only for patch.c
} Patch;

// `folder` is the monorepo's root or its llvm/ folder. `since` is a revision, or NULL for HEAD.
// `llvm` is what target_find takes, or NULL for the installed release of the tree's version.
// A change that an overlay cannot honour is an error. Nothing is compiled yet.
Patch *patch_read(const char *folder, const char *since, const char *llvm, GError **error);

// Builds the subject and the baseline at once, and loads them. If the user asks for passes, set
// `passes` on both beforehand. This also sets it if the changed code needs passes.
bool patch_load(Patch *patch, GError **error);

// Appends the changed lines of `file` that hold code to `code`, and those of them that never ran
// to `unreached`; both as unsigned, in ascending order. hit[i] says whether edge i of the subject
// ever ran. Needs patch->nearness.
void patch_coverage(const Patch *patch, const PatchFile *file, const uint8_t *hit, GArray *code,
                    GArray *unreached);

void patch_free(Patch *patch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Patch, patch_free)
