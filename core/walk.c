#include "core/walk.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static void visit(Graph *graph, NodeList *list, Node *node) {
  if (node && node_visit(graph, node))
    list_push(&graph->scratch, list, node);
}

NodeList walk_owned(Graph *graph, Node *root) {
  NodeList list = {};
  graph_begin_walk(graph);
  visit(graph, &list, root);
  FOR_NODES(node, list)
    for (uint32_t i = 0; i < node->edge_count; i++)
      if (role_owns(node->edges[i].role))
        visit(graph, &list, node->edges[i].value);
  return list;
}

NodeList walk_reached(Graph *graph, Node *root) {
  NodeList list = walk_owned(graph, root);
  const uint32_t owned_count = list.count;
  for (uint32_t i = 0; i < list.count; i++)
    if (i < owned_count || !is_owned(list.items[i]))
      FOR_EDGES(edge, list.items[i])
        if (role_is_tracked(edge->role))
          visit(graph, &list, edge->value);
  return list;
}

NodeList walk_roots(Graph *graph, const NodeList *nodes) {
  NodeList above = {};
  NodeList roots = {};
  graph_begin_walk(graph);
  FOR_NODES(node, *nodes)
    visit(graph, &above, node);
  FOR_NODES(node, above) {
    if (node->kind == KIND_MODULE || is_slot(node))
      list_push(&graph->scratch, &roots, node);
    else if (is_owned(node))
      visit(graph, &above, node->parent);
    else
      FOR_USES(use, node)
        visit(graph, &above, use->user);
  }
  return roots;
}

NodeList walk_constant_users(Graph *graph, Node *value) {
  NodeList list = {};
  graph_begin_walk(graph);
  for (uint32_t i = 0; value; value = i < list.count ? list.items[i++] : nullptr)
    FOR_USES(use, value)
      if (is_compound(use->user))
        visit(graph, &list, use->user);
  return list;
}

static Node **find_slot(const NameIndex *index, const Node *namesake) {
  uint32_t at = (uint32_t)XXH3_64bits(namesake->text, namesake->text_length) & index->mask;
  while (index->slots[at] && !same_text(index->slots[at], namesake))
    at = (at + 1) & index->mask;
  return &index->slots[at];
}

NameIndex name_index_build(Graph *graph, const Node *module, Role role) {
  EdgeRange range = node_edges(module, role);
  uint32_t size = 8;
  while (size < 2 * range.edge_count)
    size *= 2;
  NameIndex index = {arena_allocate_zeroed(&graph->scratch, size * sizeof(Node *)), size - 1};
  FOR_EDGES(edge, &range)
    if (edge->value->text_length)
      *find_slot(&index, edge->value) = edge->value;
  return index;
}

Node *name_index_find(const NameIndex *index, const Node *namesake) {
  Node *found = *find_slot(index, namesake);
  return is_kind(found, KIND_DEAD) ? nullptr : found;
}

Node *find_child(const Node *parent, Role role, const char *name, size_t length) {
  FOR_ROLE(edge, parent, role)
    if (length && has_text(edge->value, name, length))
      return edge->value;
  return nullptr;
}
