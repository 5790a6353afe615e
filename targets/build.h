// Building a target's adapter: which objects it takes, their keys in the cache, and making those
// that are missing.
#pragma once

#include "targets/target.h"

typedef struct Build Build;

// Reads the sources and computes the cache's keys. The only process that this starts is git, for an
// overlay. `target` must outlive the build.
Build *build_plan(const Target *target, GError **error);
void build_free(Build *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Build, build_free)

// Where the adapter is, or will be.
const char *build_result(const Build *build);
// Where the object of the unit with this main file is, or will be; NULL if there is no such unit.
const char *build_object(const Build *build, const char *main);
#define BUILD_ADAPTER_UNIT "targets/adapter/adapter.cpp"
#define BUILD_PASSES_UNIT "targets/adapter/passes.cpp"

// See Target.build.
char *build_fingerprint(const Build *build);
// Whole lines that the user should see before the adapter is used.
const char *build_remarks(const Build *build);

typedef enum BuildStage { BUILD_OBJECTS, BUILD_ADAPTER } BuildStage;

// Builds what the cache lacks, for all of `builds` in parallel, and says so on stderr. The results
// are not pruned from the cache until the builds are freed.
bool build_run(Build *const *builds, unsigned count, BuildStage stage, GError **error);
