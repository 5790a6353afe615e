// Constants that no factory would make. The verifier does not look inside them.
#include "core/model/values.h"
#include "oracles/oracles.h"

static bool elements_fit(const Node *aggregate) {
  for (uint32_t i = 0; i < aggregate->edge_count; i++) {
    const Node *element = aggregate->edges[i].value;
    if (!element || element->type != type_element(aggregate->type, i))
      return false;
  }
  return true;
}

static const Trail *trail_to(const Observation *observation, const Node *node) {
  return trail_find(observation->actual, observation->actual_roots, node, NULL);
}

bool oracle_constants(const Observation *observation, const NodeList *walked) {
  Fault *fault = observation->fault;
  FOR_NODES(node, *walked) {
    if (is_between(node, KIND_DSO_LOCAL, KIND_NO_CFI) && !is_global(first_operand(node))) {
      fault_report(fault, "difference",
                   "dso_local_equivalent and no_cfi wrap a global itself; a cast stands outside.",
                   trail_to(observation, node), "%s of no global", kind_name(node->kind));
      return fault_claim(fault, "fits");
    }
    if (node->kind == KIND_AGGREGATE && !elements_fit(node)) {
      fault_report(fault, "difference",
                   "The elements of a constant have the types that its own type gives them.",
                   trail_to(observation, node), "element does not fit");
      return fault_claim(fault, "fits");
    }
  }
  return true;
}
