// Building a target's adapter: which objects it takes, their keys in the cache, and making those
// that are missing.
#pragma once

#include "targets/target.h"

typedef struct Build Build;

// Reads the sources and names the results. It starts no process. `target` outlives the build.
Build *build_plan(const Target *target, GError **error);
void build_free(Build *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Build, build_free)

// Where the adapter is, or will be.
const char *build_result(const Build *build);

// See Target.build.
char *build_fingerprint(const Build *build);

// Compiles what the cache lacks and links it, saying so on stderr.
bool build_run(Build *build, GError **error);
