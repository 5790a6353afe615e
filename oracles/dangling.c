// References to what is dead, or to what another module or function owns.
#include "oracles/oracles.h"

static const char dead_rule[] = "No module, handle or map may refer to an object that is freed.";
static const char foreign_rule[] =
    "A module refers only to its own globals, comdats and blocks, through metadata too, and a "
    "function only to its own locals.";
static const char parent_rule[] = "Whatever a module holds names that module as its parent.";

static bool report(Graph *graph, Node *root, const Edge *edge, const char *rule, Fault *fault) {
  const Trail *holder = trail_find(graph, &(NodeList){&root, 1, 1}, edge->user, nullptr);
  const Trail *trail = trail_extend(graph, holder, edge, nullptr, edge->value);
  // A reference into another module becomes a reference to freed memory once that module is
  // dropped, so both get one symptom.
  fault_report(fault, "dangling", rule, trail, "dangling%s", rule == parent_rule ? " parent" : "");
  fault->has_place = true;
  return FAULT_CLAIM(fault, rule == dead_rule ? CLAIM_ALIVE : CLAIM_OWNED);
}

static bool is_foreign(const Node *root, const Edge *edge) {
  const Node *value = edge->value;
  if (root->kind != KIND_MODULE || !is_owned(value))
    return false;
  if (node_enclosing(value, KIND_MODULE) != root)
    return true;
  const Node *function = node_enclosing(edge->user, KIND_FUNCTION);
  if (edge->user->kind == KIND_BLOCK_ADDRESS)
    return false;
  return is_local(value) && function && node_enclosing(value, KIND_FUNCTION) != function;
}

static bool check_root(Graph *graph, Node *root, Fault *fault) {
  NodeList reached = walk_reached(graph, root);
  FOR_NODES(node, reached) {
    if (is_owned(node) && node_enclosing(node, KIND_MODULE) != root)
      continue;
    FOR_EDGES(edge, node) {
      const Node *value = edge->value;
      if (!value)
        continue;
      if (value->kind == KIND_DEAD)
        return report(graph, root, edge, dead_rule, fault);
      if (role_owns(edge->role) && value->parent != node)
        return report(graph, root, edge, parent_rule, fault);
      if (is_foreign(root, edge))
        return report(graph, root, edge, foreign_rule, fault);
    }
  }
  return true;
}

bool oracle_dangling(Graph *graph, const NodeList *roots, Fault *fault) {
  FOR_NODES(root, *roots)
    if (!check_root(graph, root, fault))
      return false;
  return true;
}
