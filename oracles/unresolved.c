// Temporaries and unresolved nodes that should be gone.
#include "oracles/oracles.h"

static bool model_has_open_nodes(const Observation *observation) {
  World *world = observation->world;
  if (!world->has_made_temporaries)
    return false;
  FOR_NODES(root, *observation->expected_roots) {
    NodeList reached = walk_reached(&world->graph, root);
    FOR_NODES(node, reached)
      if (is_unresolved(node))
        return true;
  }
  return false;
}

bool oracle_unresolved(const Observation *observation, const NodeList *walked) {
  FOR_NODES(node, *walked) {
    if (!is_unresolved(node))
      continue;
    if (model_has_open_nodes(observation))
      return true;
    fault_report(observation->fault, "unresolved",
                 "Every temporary has been replaced and every cycle resolved, so no node may be "
                 "temporary or unresolved.",
                 trail_find(observation->actual, observation->actual_roots, node, nullptr), "%s",
                 node->storage == STORAGE_TEMPORARY ? "temporary left" : "unresolved node left");
    return FAULT_CLAIM(observation->fault, CLAIM_STORAGE, .value = STORAGE_UNIQUED);
  }
  return true;
}
