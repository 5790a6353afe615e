#include "core/mirror.h"

typedef struct Mirror {
  Graph *graph;
  const Probe *probe;
  NodeList queue;
  NodeList bound;   // by mirror_agrees, to be undone
  bool stays_local; // it goes on only to nodes that are new, or that hold such ones
} Mirror;

static void enqueue(Mirror *mirror, Node *node) {
  if (node_visit(mirror->graph, node))
    list_push(&mirror->graph->scratch, &mirror->queue, node);
}

static void begin(Mirror *mirror, const NodeList *roots) {
  graph_begin_walk(mirror->graph);
  FOR_NODES(root, *roots)
    enqueue(mirror, root);
}

// Whether a walk follows an edge to a value that it has read before.
static bool leads_on(Role role, const Node *value) {
  return role_owns(role) || (value->kind >= KIND_AGGREGATE && !is_settled(value));
}

static bool same_header(const Node *node, const Description *seen) {
  if (node->kind != seen->kind || node->code != seen->code || node->storage != seen->storage ||
      node->edge_count != seen->edge_count || !has_text(node, seen->text, seen->text_length))
    return false;
  uint32_t difference = 0;
  for (unsigned i = 0; i < kind_field_counts[node->kind]; i++)
    difference |= node->fields[i] ^ seen->fields[i];
  return !difference;
}

static Ref ref_of(const Node *node) {
  return node ? node->ref : 0;
}

Node *mirror_node(Graph *graph, Ref ref) {
  Node *node = graph_find(graph, ref);
  if (!node) {
    node = node_new(graph, KIND_UNREAD);
    graph_bind(graph, node, ref);
  }
  return node;
}

static bool shows(const Node *node, Ref ref) {
  return node ? ref && node->ref == ref : !ref;
}

static bool is_current(const Node *node, const Description *seen) {
  if (!same_header(node, seen) || !shows(node->type, seen->type) ||
      (seen->kind != KIND_COMDAT && !shows(node->parent, seen->parent)))
    return false;
  for (uint32_t i = 0; i < node->edge_count; i++) {
    const Edge *edge = &node->edges[i];
    if (edge->role != seen->edges[i].role || edge->tag != seen->edges[i].tag ||
        !shows(edge->value, seen->edges[i].ref))
      return false;
  }
  return true;
}

static Node *node_or_null(Graph *graph, Ref ref) {
  return ref ? mirror_node(graph, ref) : nullptr;
}

static void overwrite(Graph *graph, Node *node, const Description *seen) {
  graph_unintern(graph, node);
  if (node->kind != seen->kind)
    node_set_kind(graph, node, seen->kind);
  node->code = seen->code;
  node->storage = seen->storage;
  if (seen->label)
    node->label = seen->label;
  if (!has_text(node, seen->text, seen->text_length))
    node_set_text(graph, node, seen->text, seen->text_length);
  for (unsigned i = 0; i < kind_field_counts[node->kind]; i++)
    node->fields[i] = seen->fields[i];
  node->type = node_or_null(graph, seen->type);
  if (node->kind != KIND_COMDAT) // LLVM's Comdat has no pointer to its module
    node->parent = node_or_null(graph, seen->parent);
  node_remove_edges(graph, node, 0, node->edge_count);
  node_reserve_edges(graph, node, (uint32_t)seen->edge_count);
  for (uint32_t i = 0; i < seen->edge_count; i++) {
    Node *value = node_or_null(graph, seen->edges[i].ref);
    node_insert_edge(graph, node, i, seen->edges[i].role, seen->edges[i].tag, value);
    if (value && seen->edges[i].role == ROLE_OWN_COMDAT)
      value->parent = node;
  }
  if (is_uniqued(node))
    graph_intern(graph, node);
}

static void follow(Mirror *mirror, Role role, Node *value) {
  if (value && (value->kind == KIND_UNREAD || leads_on(role, value) ||
                !ref_is_alive(mirror->probe->heap, value->ref)))
    enqueue(mirror, value);
}

NodeList mirror_read(Graph *graph, const Probe *probe, const NodeList *roots) {
  Mirror mirror = {.graph = graph, .probe = probe};
  begin(&mirror, roots);
  FOR_NODES(node, mirror.queue) {
    if (!ref_is_alive(probe->heap, node->ref)) {
      Ref ref = node->ref;
      node_kill(graph, node);
      node->ref = ref;
      continue;
    }
    const Description *seen = probe->inspector->describe(probe->session, node->ref);
    if (!is_current(node, seen))
      overwrite(graph, node, seen);
    follow(&mirror, ROLE_TYPE, node->type);
    if (is_kind(node->parent, KIND_UNREAD))
      enqueue(&mirror, node->parent);
    FOR_EDGES(edge, node)
      follow(&mirror, edge->role, edge->value);
  }
  return mirror.queue;
}

Node *mirror_read_ref(Graph *graph, const Probe *probe, Ref ref) {
  Node *node = mirror_node(graph, ref);
  if (!is_settled(node))
    mirror_read(graph, probe, &(NodeList){&node, 1, 1});
  return node;
}

// Binds a node that the model has just made to an LLVM object that no node stands for yet.
static bool bind_new(Mirror *mirror, Node *node, Ref ref) {
  if (!node || node->ref || !ref || graph_find(mirror->graph, ref))
    return false;
  graph_bind(mirror->graph, node, ref);
  list_push(&mirror->graph->scratch, &mirror->bound, node);
  enqueue(mirror, node);
  return true;
}

static bool matches(Mirror *mirror, Node *node, Ref ref) {
  return shows(node, ref) || bind_new(mirror, node, ref);
}

static bool node_agrees(Mirror *mirror, Node *node) {
  const Probe *probe = mirror->probe;
  if (!ref_is_alive(probe->heap, node->ref) || node->marks & MARK_MERGES_STRUCTS)
    return false;
  const Description *seen = probe->inspector->describe(probe->session, node->ref);
  if (!same_header(node, seen) || !matches(mirror, node->type, seen->type) ||
      (node->kind != KIND_COMDAT && ref_of(node->parent) != seen->parent))
    return false;
  const DescribedEdge *described = seen->edges;
  FOR_EDGES(edge, node) {
    if (edge->role != described->role || edge->tag != described->tag ||
        !matches(mirror, edge->value, described->ref))
      return false;
    if (edge->value && (!mirror->stays_local || edge->value->over_unbound) &&
        leads_on(edge->role, edge->value))
      enqueue(mirror, edge->value);
    else if (edge->value && is_slot(node) && !ref_is_alive(probe->heap, described->ref))
      return false;
    described++;
  }
  return true;
}

static bool queue_agrees(Mirror *mirror, NodeList *walked) {
  FOR_NODES(node, mirror->queue)
    if (!node_agrees(mirror, node)) {
      FOR_NODES(bound, mirror->bound)
        bound->ref = 0;
      return false;
    }
  *walked = mirror->queue;
  return true;
}

bool mirror_agrees(Graph *graph, const Probe *probe, const NodeList *roots, NodeList *walked) {
  Mirror mirror = {.graph = graph, .probe = probe};
  begin(&mirror, roots);
  return queue_agrees(&mirror, walked);
}

bool mirror_agrees_on_changes(Graph *graph, const Probe *probe, NodeList *walked) {
  Mirror mirror = {.graph = graph, .probe = probe, .stays_local = true};
  graph_begin_walk(graph);
  FOR_NODES(node, graph->changed) {
    if (node->marks & MARK_UNSPECIFIED) // the model does not know what has changed
      return false;
    if (node->ref && node->kind != KIND_DEAD && !node->standing)
      enqueue(&mirror, node);
  }
  return queue_agrees(&mirror, walked);
}
