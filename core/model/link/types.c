// Which types a linker takes for one.
#include "core/model/link/link.h"

static bool shapes_match(Graph *graph, Node *left, Node *right) {
  if (left == right || (left->kind == KIND_STRUCT && !node_visit(graph, left)))
    return true;
  if (left->code == CODE_STRUCT && right->code == CODE_STRUCT &&
      (left->fields[STRUCT_OPAQUE] || right->fields[STRUCT_OPAQUE]))
    return true;
  if (left->code != right->code || left->edge_count != right->edge_count ||
      memcmp(left->fields, right->fields, kind_field_counts[KIND_TYPE] * sizeof(uint32_t)) != 0)
    return false;
  for (uint32_t i = 0; i < left->edge_count; i++)
    if (!shapes_match(graph, left->edges[i].value, right->edges[i].value))
      return false;
  return true;
}

bool types_merge(Graph *graph, Node *left, Node *right) {
  graph_begin_walk(graph);
  return shapes_match(graph, left, right);
}
