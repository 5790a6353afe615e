// The folder of built objects and adapters. An entry is named by a hash of all that went into it.
// It appears by a rename, so a killed build leaves it complete or absent. Loading a damaged entry
// would crash, so each ends with a checksum; ELF files tolerate the extra bytes.
#pragma once

#include "core/error.h"

#include <stdint.h>

// The absolute path of an entry, which need not exist.
char *cache_path(const char *name);

// Marks an entry as used, and keeps it from being pruned while the returned descriptor is open.
// Returns -1 if there is no such entry. A damaged one is removed, and counts as absent.
int cache_pin(const char *path);

// A private folder in the cache, and the sole right to build one entry.
typedef struct Workspace {
  char *folder;
  int lock;
} Workspace;

// Waits for any other process that is building the entry.
Workspace *workspace_open(const char *entry_path, GError **error);
// Moves the workspace's file `name` into the cache.
bool workspace_publish(const Workspace *workspace, const char *name, const char *entry_path,
                       GError **error);
void workspace_close(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_close)

// Removes a folder with all that is in it, as far as it can.
void remove_tree(const char *path);

// Removes what killed builds left, then the entries unused for longest until `limit` bytes remain.
// Pinned entries stay, and so do files whose names are not those of entries.
void cache_prune(uint64_t limit);
