#include "cli/target_cache.h"

GHashTable *target_cache_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
}

const GPtrArray *target_cache_load(GHashTable *cache, const Invocation *invocation,
                                   const Subject *subject, GError **error) {
  g_autofree char *key = inputs_needs(invocation, subject);
  GPtrArray *targets = g_hash_table_lookup(cache, key);
  if (!targets && (targets = inputs_load_targets(invocation, subject, error)))
    g_hash_table_insert(cache, g_strdup(key), targets);
  return targets;
}
