// A source tree of LLVM, and what git knows about it. A *name* is relative to the llvm/ folder, and
// a *path* to the top of the work tree. Where a commit is NULL, the files on disk are meant.
#pragma once

#include "core/error.h"

typedef struct Tree {
  char *folder;     // the real path of llvm/
  char *top;        // of the git work tree; NULL if git does not track the sources
  char *prefix;     // what makes a name a path: "llvm/" or ""
  char *version;    // "22.1.8"; NULL if the tree does not say, as when only lib/ was unpacked
  unsigned release; // or 0
} Tree;

// Whether the folder is the monorepo's root or its llvm/ folder.
bool tree_is_at(const char *folder);
Tree *tree_open(const char *folder, GError **error);
void tree_free(Tree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tree, tree_free)

// NULL if there is no such file.
char *tree_read(const Tree *tree, const char *commit, const char *name);

// The commit that a revision names, abbreviated.
char *tree_commit(const Tree *tree, const char *revision, GError **error);

// The rest need `top`.

// The ancestor of a commit from which the user's own changes start: the release's tag; on a
// development branch, what it has in common with upstream; else the commit that set the version.
char *tree_origin(const Tree *tree, const char *commit, GError **error);

// The paths of the files that differ, sorted. On disk, untracked files count too.
GPtrArray *tree_changed_paths(const Tree *tree, const char *from, const char *to, GError **error);
// The hunks that differ in one tracked file, without context.
char *tree_diff(const Tree *tree, const char *from, const char *to, const char *name,
                GError **error);
// The names of the files on disk below lib/ that hold this text.
GPtrArray *tree_search(const Tree *tree, const char *text);
