// Constants that no factory would make, or that do not fit their variable. The verifier does not
// look inside constants.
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

static bool initializer_fits(const Node *variable) {
  const Node *initializer = is_declaration(variable) ? nullptr : first_operand(variable);
  return !initializer || initializer->type == value_type_of(variable);
}

static const Trail *trail_to(const Observation *observation, const Node *node) {
  return trail_find(observation->actual, observation->actual_roots, node, nullptr);
}

bool oracle_constants(const Observation *observation, const NodeList *walked) {
  Fault *fault = observation->fault;
  FOR_NODES(node, *walked) {
    if (is_between(node, KIND_DSO_LOCAL, KIND_NO_CFI) && !is_global(first_operand(node))) {
      fault_report(fault, "difference",
                   "dso_local_equivalent and no_cfi wrap a global itself; a cast stands outside.",
                   trail_to(observation, node), "%s of no global", kind_name(node->kind));
      return FAULT_CLAIM(fault, CLAIM_FITS);
    }
    if (node->kind == KIND_AGGREGATE ? !elements_fit(node)
                                     : node->kind == KIND_VARIABLE && !initializer_fits(node)) {
      fault_report(fault, "difference",
                   "The elements of a constant, and the initializer of a variable, have the types "
                   "that their holder gives them.",
                   trail_to(observation, node), "element does not fit");
      return FAULT_CLAIM(fault, CLAIM_FITS);
    }
  }
  return true;
}
