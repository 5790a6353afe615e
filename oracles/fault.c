#include "oracles/fault.h"

#include "core/model/values.h"

Trail *trail_extend(Graph *graph, const Trail *up, const Edge *edge, Node *expected, Node *actual) {
  Trail *trail = arena_allocate(&graph->scratch, sizeof *trail);
  *trail = (Trail){up, expected, actual, ROLE_COUNT, 0, 0};
  if (edge) {
    trail->role = edge->role;
    trail->tag = edge->tag;
    trail->index = (uint32_t)(edge - edge->user->edges);
  }
  return trail;
}

bool fault_report(Fault *fault, const char *oracle, const char *rule, const Trail *trail,
                  const char *what_format, ...) {
  *fault = (Fault){.oracle = oracle, .rule = rule, .trail = trail};
  va_list arguments;
  va_start(arguments, what_format);
  g_vsnprintf(fault->what, sizeof fault->what, what_format, arguments);
  va_end(arguments);
  return false;
}

const char *node_class(const Node *node) {
  if (node->kind == KIND_FUNCTION && is_declaration(node))
    return "function declaration";
  return node->kind == KIND_NODE ? node->label : kind_name(node->kind);
}

static const Node *either(const Trail *trail) {
  return trail->expected ? trail->expected : trail->actual;
}

// A blockaddress whose function and block do not match is at fault itself, wherever it is used.
static bool passes_through(const Trail *trail) {
  const Node *node = either(trail->up);
  return !is_owned(node) && !is_slot(node) && node->kind != KIND_MODULE &&
         node->kind != KIND_BLOCK_ADDRESS;
}

const char *trail_place(Graph *graph, const Trail *trail) {
  while (trail->up && passes_through(trail))
    trail = trail->up;
  if (!trail->up)
    return node_class(either(trail));
  const char *role = trail->role == ROLE_COUNT ? "type"
                     : trail->role == ROLE_PREFIX || trail->role == ROLE_PROLOGUE
                         ? "data"
                         : role_name(trail->role);
  enum { LONGEST = 64 };
  char *place = arena_allocate(&graph->scratch, LONGEST);
  g_snprintf(place, LONGEST, "%s.%s", node_class(either(trail->up)), role);
  return place;
}

// Folding may leave two constants with no part in common, so the trail ends above the one at fault.
static const Rule *rule_within(const Node *constant, unsigned depth) {
  for (uint32_t i = 0; depth && is_compound(constant) && i < constant->edge_count; i++) {
    const Node *part = constant->edges[i].value;
    const Rule *rule = is_compound(part) && part->rule ? part->rule : rule_within(part, depth - 1);
    if (rule)
      return rule;
  }
  return nullptr;
}

const Rule *trail_rule(const Graph *model, const Trail *trail) {
  enum { DEEPEST_PART = 8 };
  const Node *end = trail ? trail->expected : nullptr;
  if (trail && !end && is_compound(trail->actual))
    end = graph_find(model, trail->actual->ref);
  const Rule *nearest = nullptr; // used if no rule names the role of an edge on the trail
  for (const Trail *below = nullptr; trail; below = trail, trail = trail->up) {
    const Node *expected = trail->expected ? trail->expected
                           : trail->actual ? graph_find(model, trail->actual->ref)
                                           : nullptr;
    const Rule *rule = expected ? expected->rule : nullptr;
    if (rule && below && rule->roles >> below->role & 1)
      return rule;
    if (rule && !rule->roles && !nearest)
      nearest = rule;
  }
  return nearest ? nearest : rule_within(end, DEEPEST_PART);
}

const Trail *trail_find(Graph *graph, const NodeList *roots, const Node *node,
                        const Trail *avoided) {
  g_autoptr(GPtrArray) queue = g_ptr_array_new();
  graph_begin_walk(graph);
  while (avoided && avoided->up && !is_global(avoided->actual) &&
         !is_kind(avoided->actual, KIND_NAMED))
    avoided = avoided->up;
  if (avoided)
    node_visit(graph, avoided->actual);
  FOR_NODES(root, *roots)
    if (node_visit(graph, root))
      g_ptr_array_add(queue, trail_extend(graph, nullptr, nullptr, nullptr, root));
  for (unsigned i = 0; i < queue->len; i++) {
    const Trail *trail = queue->pdata[i];
    if (trail->actual == node)
      return trail;
    if (trail->actual->type && node_visit(graph, trail->actual->type))
      g_ptr_array_add(queue, trail_extend(graph, trail, nullptr, nullptr, trail->actual->type));
    FOR_EDGES(edge, trail->actual)
      if (edge->value && (role_owns(edge->role) || !is_owned(edge->value)) &&
          node_visit(graph, edge->value))
        g_ptr_array_add(queue, trail_extend(graph, trail, edge, nullptr, edge->value));
  }
  return nullptr;
}
