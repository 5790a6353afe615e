#include "core/model/mapper.h"

#include "core/model/metadata.h"
#include "core/model/slots.h"
#include "core/model/values.h"

static const Rule shared_rule = {
    .text = "A clone within one module shares compile units, types and other "
            "subprograms, with their scopes and variables."};
static const Rule retype_rule = {.text = "A type mapper applies to every type, in attributes too."};

Mapper mapper_begin(World *world) {
  return (Mapper){.world = world, .epoch = ++world->graph.epoch};
}

static Graph *graph_of(const Mapper *mapper) {
  return &mapper->world->graph;
}

static Node *remember(const Mapper *mapper, Node *original, Node *image) {
  original->image_epoch = mapper->epoch;
  return original->image = image;
}

void mapper_set(Mapper *mapper, Node *original, Node *image) {
  if (!mapper_image(mapper, original))
    list_push(&graph_of(mapper)->scratch,
              original->kind == KIND_NODE ? &mapper->nodes : &mapper->values, original);
  remember(mapper, original, image);
}

void mapper_set_clause(Mapper *mapper, const Action *action, Keyword keyword) {
  for (unsigned i = 0; i < action->count; i++)
    if (action->operands[i].clause == keyword) {
      mapper_set(mapper, action_node(action, i), action_node(action, i + 1));
      i++;
    }
}

// A uniqued type, attribute, constant or DIArgList over the images of its parts.
static Node *rebuild(Mapper *mapper, Node *original) {
  Graph *graph = graph_of(mapper);
  Node *type = map_type(mapper, original->type);
  Node *copy = type == original->type ? nullptr : node_copy(graph, original);
  for (uint32_t i = 0; i < original->edge_count; i++) {
    Node *part = original->edges[i].value;
    Role role = original->edges[i].role;
    Node *image = role == ROLE_OPERAND    ? map_value(mapper, part)
                  : role == ROLE_METADATA ? map_metadata(mapper, part)
                                          : map_type(mapper, part);
    if (!image && is_local(part))
      image = part;
    if (!image && part) {
      if (copy)
        node_kill(graph, copy);
      return nullptr;
    }
    if (image != part && !copy)
      copy = node_copy(graph, original);
    if (image != part)
      edge_set(graph, &copy->edges[i], image);
  }
  if (!copy)
    return original;
  copy->type = type;
  if (copy->kind == KIND_BLOCK_ADDRESS) // a block that stays behind keeps its function
    edge_set(graph, &copy->edges[0], copy->edges[1].value->parent);
  return constant_settle(graph, copy);
}

Node *map_type(Mapper *mapper, Node *type) {
  if (!mapper->old_type || !type || type == mapper->old_type || type->kind == KIND_STRUCT)
    return type && type == mapper->old_type ? mapper->new_type : type;
  Node *image = mapper_image(mapper, type);
  if (!image)
    image = remember(mapper, type, rebuild(mapper, type));
  if (image != type && image->kind == KIND_ATTRIBUTE)
    node_explain(graph_of(mapper), image, &retype_rule);
  return image;
}

Node *map_value(Mapper *mapper, Node *value) {
  Node *image = mapper_image(mapper, value);
  if (image || is_local(value))
    return image;
  if (is_global(value))
    return mapper->materialize     ? mapper->materialize(mapper, value)
           : mapper->nulls_missing ? nullptr
                                   : value;
  if (is_settled(value) && !mapper->old_type)
    return value;
  return remember(mapper, value, rebuild(mapper, value));
}

static bool needs_mapping(Mapper *mapper, Node *node) {
  if (!is_kind(node, KIND_NODE) || mapper_image(mapper, node))
    return false;
  if (!mapper->shares || !mapper->shares(mapper, node))
    return true;
  mapper_set(mapper, node, node);
  node_explain(graph_of(mapper), node, &shared_rule);
  return false;
}

// The image of an operand; NULL while a uniqued node has none yet.
static Node *map_operand(Mapper *mapper, Node *operand, NodeList *distinct) {
  if (!is_kind(operand, KIND_NODE))
    return is_value(operand) ? map_value(mapper, operand) : operand;
  if (operand->storage == STORAGE_DISTINCT && needs_mapping(mapper, operand)) {
    Node *image = mapper->reuses_distinct ? operand : node_copy(graph_of(mapper), operand);
    mapper_set(mapper, operand, image);
    list_push(&graph_of(mapper)->scratch, distinct, image);
  }
  return mapper_image(mapper, operand);
}

static bool is_open(Mapper *mapper, Node *node) {
  return node && node->storage != STORAGE_DISTINCT && needs_mapping(mapper, node);
}

// The uniqued nodes without an image under `root`, operands before their users but for cycles.
static NodeList collect_uniqued(Mapper *mapper, Node *root) {
  Graph *graph = graph_of(mapper);
  NodeList order = {};
  NodeList stack = {};
  graph_begin_walk(graph);
  list_push(&graph->scratch, &stack, root);
  while (stack.count) {
    Node *node = stack.items[--stack.count];
    if (!node) { // marks a node whose operands are done
      list_push(&graph->scratch, &order, stack.items[--stack.count]);
    } else if (node_visit(graph, node)) {
      list_push(&graph->scratch, &stack, node);
      list_push(&graph->scratch, &stack, nullptr);
      FOR_EDGES(edge, node)
        if (is_open(mapper, edge->value))
          list_push(&graph->scratch, &stack, edge->value);
    }
  }
  return order;
}

// A uniqued node is rebuilt only if something beneath it changes.
static void map_uniqued(Mapper *mapper, Node *root, NodeList *distinct) {
  Graph *graph = graph_of(mapper);
  NodeList order = collect_uniqued(mapper, root);
  FOR_NODES(node, order)
    mapper_set(mapper, node, node);
  for (bool spreading = true; spreading;) {
    spreading = false;
    FOR_NODES(node, order)
      for (uint32_t i = 0; i < node->edge_count && node->image == node; i++)
        if (map_operand(mapper, node->edges[i].value, distinct) != node->edges[i].value) {
          node->image = node_copy(graph, node);
          spreading = true;
        }
  }
  FOR_NODES(node, order) {
    if (node->image == node)
      continue;
    Node *copy = node->image;
    FOR_EDGES(edge, copy)
      edge_set(graph, edge, map_operand(mapper, edge->value, distinct));
    if (copy->uses) // it closes a cycle, so it has no twin
      graph_intern(graph, copy);
    else
      node->image = graph_unique(graph, copy);
  }
}

static Node *map_node(Mapper *mapper, Node *node, NodeList *distinct) {
  if (is_open(mapper, node))
    map_uniqued(mapper, node, distinct);
  return map_operand(mapper, node, distinct);
}

Node *map_metadata(Mapper *mapper, Node *metadata) {
  if (is_local(metadata))
    return map_value(mapper, metadata);
  if (is_kind(metadata, KIND_ARGUMENT_LIST))
    return rebuild(mapper, metadata);
  if (mapper->keeps_metadata)
    return metadata;
  NodeList distinct = {};
  Node *image = map_node(mapper, metadata, &distinct);
  FOR_NODES(node, distinct)
    FOR_EDGES(edge, node) {
      Node *operand = map_node(mapper, edge->value, &distinct);
      if (operand != edge->value)
        edge_set(graph_of(mapper), edge, operand);
    }
  return image;
}

Node *mapper_copy(Mapper *mapper, Node *original) {
  Node *copy = node_copy(graph_of(mapper), original);
  if (is_value(original))
    mapper_set(mapper, original, copy);
  FOR_EDGES(edge, original)
    if (role_owns(edge->role))
      node_add_edge(graph_of(mapper), copy, edge->role, mapper_copy(mapper, edge->value));
  return copy;
}

Node *mapper_copy_once(Mapper *mapper, Node *comdat) {
  Node *copy = mapper_image(mapper, comdat);
  return copy ? copy : remember(mapper, comdat, node_copy(graph_of(mapper), comdat));
}

static Node *map_attachment(Mapper *mapper, const Edge *edge) {
  Node *node = map_metadata(mapper, edge->value);
  if (!mapper->renumbers_atoms || edge->tag != ATTACHMENT_DBG || !node->fields[NODE_ATOM_GROUP])
    return node;
  if (node->storage != STORAGE_DISTINCT || node == edge->value) // else it is a copy already
    node = node_copy(graph_of(mapper), node);
  node_leave_open(graph_of(mapper), node, NODE_ATOM_GROUP);
  node_mark(graph_of(mapper), node, MARK_ANY_STORAGE);
  return node;
}

static void drop_callee_type(World *world, Node *call) {
  const Probe *probe = &world->probe;
  if (!world_has(world, TRAIT_MAPPING_DROPS_CALLEE_TYPE) || !is_constant(callee_of(call)))
    return;
  FOR_ROLE(edge, call, ROLE_ATTACHMENT)
    if (edge->tag != ATTACHMENT_DBG &&
        edge->tag == probe->inspector->attachment_tag(probe->session, "callee_type")) {
      node_remove_edges(&world->graph, call, (uint32_t)(edge - call->edges), 1);
      return;
    }
}

void mapper_remap(Mapper *mapper, Node *node) {
  Graph *graph = graph_of(mapper);
  if (!is_global(node))
    node->type = map_type(mapper, node->type);
  FOR_EDGES(edge, node) {
    Node *image = nullptr;
    if (!edge->value || edge->role == ROLE_COMDAT)
      continue;
    if (role_owns(edge->role))
      mapper_remap(mapper, edge->value);
    else if (role_is_use(edge->role) || edge->role == ROLE_INCOMING)
      image = map_value(mapper, edge->value);
    else if (edge->role == ROLE_ATTACHMENT)
      image = map_attachment(mapper, edge);
    else if (!role_is_tracked(edge->role))
      image = map_type(mapper, edge->value);
    else
      image = map_metadata(mapper, edge->value);
    if (image && image != edge->value)
      edge_set(graph, edge,
               edge->role == ROLE_METADATA_ARGUMENT ? metadata_as_argument(graph, image) : image);
  }
  if (is_call(node) && !mapper->only_copies)
    drop_callee_type(mapper->world, node);
}

void mapper_store(const Mapper *mapper, Node *map) {
  World *world = mapper->world;
  Graph *graph = &world->graph;
  node_remove_edges(graph, map, 0, map->edge_count);
  FOR_NODES(value, mapper->values)
    map_append(graph, map, value, value->image);
  // LLVM's map also gets an entry for each constant that the mapper has visited.
  node_mark(graph, map, MARK_MAY_HAVE_MORE);
  Memo *memo = map_memo(world, map);
  if (!memo) {
    memo = arena_allocate(&graph->arena, sizeof *memo);
    *memo = (Memo){.map = map, .next = world->memos};
    world->memos = memo;
  }
  memo->is_partial |= mapper->leaves_map_open;
  memo->pairs.count = 0;
  FOR_NODES(node, mapper->nodes) {
    list_push(&graph->arena, &memo->pairs, node);
    list_push(&graph->arena, &memo->pairs, node->image);
  }
}

void mapper_keep_if_asked(const Mapper *mapper, const Action *action) {
  const Operand *name = action_clause(action, KEYWORD_KEEP_MAP);
  if (!name)
    return;
  mapper->world->prediction.kept_map =
      slot_new(mapper->world, KIND_MAP, CODE_VALUE_MAP, name->text);
  mapper_store(mapper, mapper->world->prediction.kept_map);
}
