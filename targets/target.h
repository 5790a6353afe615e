// An LLVM build under test, and building and loading the adapter for it.
#pragma once

#include "core/error.h"
#include "core/releases.h"

#include <stdint.h>

// A release after the newest is tried too.
enum { TARGET_OLDEST_RELEASE = 13, TARGET_NEWEST_RELEASE = 24 };

typedef struct Adapter Adapter;

typedef struct Target {
  char *name;    // what target_find takes: "22", the name that it was added under, or its prefix
  char *version; // "22.1.8"
  unsigned release;
  char *prefix;
  char *library_folder;
  char *include_folder; // in a build tree, that of the generated headers
  char *built_from;     // a build tree's own llvm/ folder, or NULL
  char *source;         // the llvm/ folder that an overlay's files come from, or NULL
  char *commit;         // at which the overlay's files are read; NULL for those on disk
  GPtrArray *overlay;   // of Unit; if NULL, build_plan chooses and reads the files
  bool added;
  bool assertions, coverage;
  bool sanitized; // a build tree with AddressSanitizer

  // To be set before target_load.
  bool passes;        // the adapter can run pass pipelines
  GPtrArray *plugins; // of Plugin, which the array owns; or NULL

  // NULL until target_load.
  const Adapter *adapter;
  char *adapter_path;
  Traits traits; // its release's, until runner/traits.h corrects them
  // A short fingerprint of LLVM's libraries and the overlay's sources. It does not depend on
  // irshake's own sources, nor on `passes`, `plugins` or `coverage`.
  char *build;
  // With `coverage`: a wrapping counter for each edge of the subject files, and for each counter
  // two words, its address and its flags. The counters are neither aligned nor padded.
  uint8_t *edges;
  const uintptr_t *edge_table;
  size_t edge_count;
} Target;

// Whether it is an installed release, named by its number. Any other build may hold a patch.
static inline bool target_is_stock(const Target *target) {
  return !target->source && !target->added && g_strcmp0(target->name, target->prefix) != 0;
}

// Whether the cache holds the adapter for the target as it is now.
bool target_is_built(const Target *target);

// Builds the adapter unless it is cached, saying so on stderr, and loads it into this process.
bool target_load(Target *target, GError **error);

// The adapter's code stays loaded.
void target_free(Target *target);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Target, target_free)
