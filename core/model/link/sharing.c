// What a link does to the structs and arrays of the context, which other modules may use too.
#include "core/model/erase.h"
#include "core/model/link/link.h"
#include "core/model/replace.h"
#include "core/model/slots.h"
#include "core/model/values.h"

static const Rule shared_structs = {
    .name = "shared-structs",
    .text = "A struct that both modules use, as a module and its clone do, stays as it is.",
    .of_types = true};
static const Rule shared_recursion = {
    .name = "shared-recursive-struct",
    .text =
        "A recursive struct that both modules use, as a module and its clone do, is not copied."};

static void collect_structs(Graph *graph, Node *node, NodeList *structs) {
  if (!is_between(node, KIND_TYPE, KIND_STRUCT) || !node_visit(graph, node))
    return;
  if (node->kind == KIND_STRUCT)
    list_push(&graph->scratch, structs, node);
  FOR_EDGES(edge, node)
    collect_structs(graph, edge->value, structs);
}

// They stay visited until the next walk.
static NodeList structs_of(Graph *graph, Node *module) {
  NodeList reached = walk_reached(graph, module);
  NodeList structs = {0};
  graph_begin_walk(graph);
  FOR_NODES(node, reached) {
    collect_structs(graph, node->type, &structs);
    FOR_EDGES(edge, node)
      collect_structs(graph, edge->value, &structs);
  }
  return structs;
}

static NodeList common_structs(const Link *link, Node *other) {
  Graph *graph = &link->world->graph;
  NodeList common = {0};
  if (!list_contains(&link->world->struct_sharers, link->source) ||
      !list_contains(&link->world->struct_sharers, other))
    return common;
  NodeList ours = structs_of(graph, link->source);
  structs_of(graph, other);
  FOR_NODES(type, ours)
    if (!node_visit(graph, type))
      list_push(&graph->scratch, &common, type);
  return common;
}

// Only typed pointers make one so.
static bool is_recursive(Graph *graph, Node *type) {
  NodeList inner = {0};
  graph_begin_walk(graph);
  FOR_EDGES(edge, type)
    collect_structs(graph, edge->value, &inner);
  return list_contains(&inner, type);
}

void link_note_shared_structs(Link *link) {
  World *world = link->world;
  NodeList common = common_structs(link, link->destination);
  if (common.count)
    world->prediction.hazard = &shared_structs;
  FOR_NODES(type, common)
    if (is_recursive(&world->graph, type))
      world->prediction.hazard = &shared_recursion;
  if (list_contains(&world->struct_sharers, link->source))
    list_push(&world->graph.arena, &world->struct_sharers, link->destination);
}

// The source is about to go, and a lazy module has no uses yet.
static bool is_kept_alive(const Link *link, const Node *constant) {
  FOR_USES(use, constant) {
    if (!is_real_use(link->world, use))
      continue;
    const Node *module = is_compound(use->user) ? NULL : node_enclosing(use->user, KIND_MODULE);
    if (is_compound(use->user) ? is_kept_alive(link, use->user)
                               : module != link->source && !(module && module->standing))
      return true;
  }
  return false;
}

// Which of the arrays that only metadata or handles watch are freed turns on unseen dead constants.
static bool may_free_watched_array(const Link *link) {
  const Graph *graph = &link->world->graph;
  for (uint32_t i = 0; i < graph->bucket_count; i++)
    for (const Node *node = graph->buckets[i]; node; node = node->next_in_bucket)
      if (node->kind == KIND_AGGREGATE && node->type->code == CODE_ARRAY &&
          constant_is_watched(node) && !is_kept_alive(link, node))
        return true;
  return false;
}

static bool has_intrinsic_named_after_struct(const Node *module) {
  FOR_ROLE(edge, module, ROLE_GLOBAL)
    if (is_named_after_struct(edge->value))
      return true;
  return false;
}

void link_note_bystanders(Link *link) {
  World *world = link->world;
  bool frees = world_has(world, TRAIT_LINK_FREES_DEAD_ARRAYS) && may_free_watched_array(link);
  world->prediction.unspecified |= frees;
  FOR_NODES(module, world->modules) {
    if (frees && module->standing == STANDING_LAZY)
      module->standing = STANDING_LAZY_UPGRADED;
    if (!has_intrinsic_named_after_struct(module))
      continue;
    node_mark(&world->graph, module, 0);
    if (module != link->destination && list_contains(&world->struct_sharers, module) &&
        list_contains(&world->struct_sharers, link->source))
      node_explain(&world->graph, module, &shared_structs);
  }
}
