// Uniqued constants and nodes that their factories no longer return.
#include "oracles/oracles.h"

// A factory may fold an expression further than was possible when it was made; that is no fault.
static bool is_mere_folding(Graph *graph, Node *expression, const Node *rebuilt) {
  return expression->kind == KIND_EXPRESSION && rebuilt &&
         graph_find_twin(graph, expression) != rebuilt;
}

bool oracle_uniquing(const Probe *probe, Graph *graph, const NodeList *roots,
                     const NodeList *walked, bool all, Fault *fault) {
  FOR_NODES(node, *walked) {
    if ((!all && !node->marks) || !(is_compound(node) || node->kind == KIND_NODE) ||
        !is_uniqued(node))
      continue;
    Ref canonical = probe->inspector->canonical(probe->session, node->ref);
    if (canonical == node->ref)
      continue;
    const Node *rebuilt = canonical ? mirror_read_ref(graph, probe, canonical) : nullptr;
    if (is_mere_folding(graph, node, rebuilt))
      continue;
    fault_report(fault, "uniquing",
                 "A uniqued constant or node must be the one that its factory returns for its "
                 "present operands; else one value has two identities.",
                 trail_find(graph, roots, node, nullptr), "%s %s", kind_name(node->kind),
                 !rebuilt                      ? "not in its table"
                 : rebuilt->kind == node->kind ? "has a twin"
                                               : "not folded");
    fault->of_any_step = true;
    fault->other = (Node *)rebuilt;
    return FAULT_CLAIM(fault, CLAIM_CANONICAL);
  }
  return true;
}
