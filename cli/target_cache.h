// Loaded targets for a command that reads many cases, which may need different adapters.
#pragma once

#include "cli/inputs.h"

// The table owns the targets.
GHashTable *target_cache_new(void);

// inputs_load_targets, once for all subjects that need the same.
const GPtrArray *target_cache_load(GHashTable *cache, const Invocation *invocation,
                                   const Subject *subject, GError **error);
