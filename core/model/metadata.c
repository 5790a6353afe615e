#include "core/model/metadata.h"

#include "core/model/values.h"

Edge **uses_in_order(Graph *graph, const Node *node) {
  size_t count = 0;
  FOR_USES(use, node)
    count++;
  Edge **uses = arena_allocate(&graph->scratch, (count + 1) * sizeof(Edge *));
  uses[count] = nullptr;
  FOR_USES(use, node)
    uses[--count] = use;
  return uses;
}

bool metadata_has_unresolved_operand(const Node *node) {
  FOR_EDGES(edge, node)
    if (is_unresolved(edge->value))
      return true;
  return false;
}

Node *metadata_settle(Graph *graph, Node *node) {
  node->storage = metadata_has_unresolved_operand(node) ? STORAGE_UNRESOLVED : STORAGE_UNIQUED;
  return graph_unique(graph, node);
}

void metadata_resolve(Graph *graph, Node *node, Storage storage) {
  NodeList resolved = {};
  if (is_unresolved(node))
    list_push(&graph->scratch, &resolved, node);
  node->storage = storage;
  node_mark(graph, node, 0);
  FOR_NODES(done, resolved)
    FOR_USES(use, done)
      if (use->user->storage == STORAGE_UNRESOLVED && !metadata_has_unresolved_operand(use->user)) {
        use->user->storage = STORAGE_UNIQUED;
        node_mark(graph, use->user, done->marks & MARK_MAY_COLLIDE);
        list_push(&graph->scratch, &resolved, use->user);
      }
}

Node *metadata_as_argument(Graph *graph, Node *metadata) {
  if (is_kind(metadata, KIND_NODE) && metadata->edge_count == 1 &&
      (!first_operand(metadata) || is_constant(first_operand(metadata))))
    metadata = first_operand(metadata);
  if (metadata)
    return metadata;
  Node *empty = node_new(graph, KIND_NODE);
  empty->code = CODE_TUPLE;
  empty->label = "MDTuple";
  return graph_unique(graph, empty);
}

static void set_in_uniqued(World *world, Edge *edge, Node *value) {
  Graph *graph = &world->graph;
  Node *node = edge->user;
  bool loses_constant = !value && is_constant(edge->value);
  graph_unintern(graph, node);
  edge_set(graph, edge, value);
  if (value == node || loses_constant) {
    node->marks &= ~MARK_MAY_COLLIDE;
    metadata_resolve(graph, node, STORAGE_DISTINCT);
    return;
  }
  // Which of two twins stays uniqued depends on an order that LLVM does not promise.
  node_mark(graph, node, MARK_MAY_COLLIDE);
  Node *twin = graph_find_twin(graph, node);
  if (!twin) {
    graph_intern(graph, node);
    if (node->storage == STORAGE_UNRESOLVED && !metadata_has_unresolved_operand(node))
      metadata_resolve(graph, node, STORAGE_UNIQUED);
  } else if (node->storage == STORAGE_UNRESOLVED || node->kind == KIND_ARGUMENT_LIST) {
    node_remove_edges(graph, node, 0, node->edge_count);
    metadata_replace_uses(world, node, twin);
    node->image = twin;
    node_kill(graph, node);
  } else {
    node->storage = STORAGE_DISTINCT;
  }
}

void metadata_set(World *world, Edge *edge, Node *value) {
  if (edge->role == ROLE_METADATA_ARGUMENT)
    value = metadata_as_argument(&world->graph, value);
  if (value == edge->value)
    return;
  if (is_uniqued(edge->user))
    set_in_uniqued(world, edge, value);
  else
    edge_set(&world->graph, edge, value);
}

static bool holds_metadata(const Edge *edge) {
  return edge->role == ROLE_METADATA || edge->role == ROLE_METADATA_ARGUMENT ||
         edge->role == ROLE_ATTACHMENT;
}

void metadata_replace_uses(World *world, Node *old, Node *replacement) {
  for (Edge **use = uses_in_order(&world->graph, old); *use; use++) {
    // The replacement may itself have merged into a twin by now, depending on the order of the
    // uses.
    for (; is_kind(replacement, KIND_DEAD); replacement = replacement->image)
      give_up(world, GAP_USE_ORDER);
    if ((*use)->value == old && holds_metadata(*use))
      metadata_set(world, *use, replacement);
  }
}

static bool is_salvaged(const World *world, const Edge *use) {
  const Node *user = use->user;
  if (use->role == ROLE_METADATA_ARGUMENT)
    return world_has(world, TRAIT_SWEEP_SALVAGES_ARGUMENTS);
  return user->kind == KIND_NODE && user->code >= CODE_DI_ENTITY && is_uniqued(user) &&
         world_has(world, TRAIT_SWEEP_SALVAGES_DEBUG_NODES);
}

// What stands in for a destroyed value: poison, undef, or nothing (KIND_DEAD).
static Kind placeholder_kind(const World *world, const Edge *use, bool swept) {
  Trait poison = TRAIT_SWEEP_LEAVES_POISON;
  if (use->value->kind == KIND_INSTRUCTION)
    poison = TRAIT_ERASED_INSTRUCTION_LEAVES_POISON;
  else if (use->user->kind == KIND_RECORD)
    return KIND_POISON;
  else if (use->user->kind == KIND_ARGUMENT_LIST)
    poison = TRAIT_ARGUMENT_LIST_LEAVES_POISON;
  else if (!swept || !is_salvaged(world, use))
    return KIND_DEAD;
  return world_has(world, poison) ? KIND_POISON : KIND_UNDEF;
}

void metadata_forget_value(World *world, Node *value, bool swept) {
  for (Edge **use = uses_in_order(&world->graph, value); *use; use++) {
    if ((*use)->value != value || !holds_metadata(*use))
      continue;
    Kind kind = placeholder_kind(world, *use, swept);
    // LLVM salvages the operand of a distinct debug node only if the node once was uniqued, which
    // the model cannot tell.
    if (swept && (*use)->user->storage == STORAGE_DISTINCT && (*use)->user->code >= CODE_DI_ENTITY)
      give_up_on(world, (*use)->user, GAP_SALVAGED_NODE);
    metadata_set(world, *use,
                 kind == KIND_DEAD ? nullptr : constant_plain(&world->graph, kind, value->type));
  }
}
