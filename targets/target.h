// The LLVM builds on this machine: finding them, and building and loading the adapter for one.
#pragma once

#include "core/error.h"

enum { TARGET_OLDEST_RELEASE = 13, TARGET_NEWEST_RELEASE = 22 };

typedef struct Adapter Adapter;

typedef struct Target {
  char *name;    // "22", or the name that it was added under
  char *version; // "22.1.8"
  unsigned release;
  char *prefix;
  bool assertions, coverage;
  const Adapter *adapter; // NULL until target_load
} Target;

// Every supported build that was found or added, oldest first. The array owns them.
GPtrArray *target_list(GError **error);

// `specification` is a major version, an install prefix, a build tree or an added name; NULL means
// the newest stock build found.
Target *target_find(const char *specification, GError **error);

// Builds the adapter unless it is cached, saying so on stderr, and loads it into this process.
bool target_load(Target *target, GError **error);

// The adapter's code stays loaded.
void target_free(Target *target);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Target, target_free)
