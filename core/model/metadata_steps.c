// The steps that build and edit metadata by hand.
#include "core/model/metadata.h"
#include "core/model/preconditions.h"
#include "core/model/slots.h"
#include "core/model/steps.h"
#include "core/model/values.h"

static const char fixed_meaning[] =
    "LLVM gives this metadata a meaning and a shape, so it cannot be placed or edited freely. Use "
    "kinds and names of your own.";

// Whether only plain tuples, slots and the user's own kinds and names hold the node.
static bool check_free_form(World *world, Node *node) {
  Graph *graph = &world->graph;
  NodeList above = {};
  graph_begin_walk(graph);
  list_push(&graph->scratch, &above, node);
  FOR_NODES(held, above)
    FOR_USES(use, held) {
      Node *user = use->user;
      if (user->kind == KIND_NODE && user->code == CODE_TUPLE) {
        if (node_visit(graph, user))
          list_push(&graph->scratch, &above, user);
      } else if (use->role == ROLE_ATTACHMENT ? use->tag < world->first_custom_tag
                 : user->kind == KIND_NAMED   ? is_reserved(user)
                                              : !is_slot(user)) {
        return refuse(world, fixed_meaning, node, user);
      }
    }
  return true;
}

// Whether `content` may go where `place` stands.
static bool check_placement(World *world, Node *place, Node *content) {
  if (is_kind(content, KIND_NODE)) {
    NodeList reached = walk_reached(&world->graph, content);
    FOR_NODES(node, reached)
      if (node->kind == KIND_NODE && node->code != CODE_TUPLE && node->code != CODE_DI_ENTITY &&
          node->code != CODE_DI_TYPE)
        return refuse(world, fixed_meaning, node, nullptr);
  }
  return check_not_foreign(world, place, content);
}

static void hold(World *world, const Action *action, Node *node) {
  bool temporary = node->storage == STORAGE_TEMPORARY;
  world->has_made_temporaries |= temporary;
  world->prediction.made =
      slot_new(world, KIND_HELD_NODE, temporary ? CODE_OWNS_TEMPORARY : CODE_OTHER,
               action->operands[0].text);
  node_add_edge(&world->graph, world->prediction.made, ROLE_METADATA, node);
}

static Node *new_tuple(World *world, const Action *action, Storage storage) {
  Node *tuple = node_new(&world->graph, KIND_NODE);
  tuple->code = CODE_TUPLE;
  tuple->label = "MDTuple";
  tuple->storage = storage;
  for (unsigned i = 1; i < action->count; i++)
    node_add_edge(&world->graph, tuple, ROLE_METADATA, action_node(action, i));
  return tuple;
}

bool check_md_node(World *, const Action *) {
  return true;
}

void apply_md_node(World *world, const Action *action) {
  Node *tuple = new_tuple(world, action, STORAGE_DISTINCT);
  hold(world, action,
       action_has(action, KEYWORD_DISTINCT) ? tuple : metadata_settle(&world->graph, tuple));
}

bool check_md_temp(World *world, const Action *action) {
  return check_md_node(world, action);
}

void apply_md_temp(World *world, const Action *action) {
  hold(world, action, new_tuple(world, action, STORAGE_TEMPORARY));
}

bool check_md_clone(World *world, const Action *action) {
  return check_md_node(world, action);
}

void apply_md_clone(World *world, const Action *action) {
  Node *clone = node_copy(&world->graph, action_node(action, 1));
  clone->storage = STORAGE_TEMPORARY;
  hold(world, action, clone);
}

bool check_md_set(World *world, const Action *action) {
  Node *tuple = action_node(action, 0);
  if (action->operands[1].number >= tuple->edge_count)
    return refuse(world, "The node has no operand of that number.", tuple, nullptr);
  return check_free_form(world, tuple) && check_placement(world, tuple, action_node(action, 2));
}

void apply_md_set(World *world, const Action *action) {
  give_up(world, GAP_EDIT);
  metadata_set(world, &action_node(action, 0)->edges[action->operands[1].number],
               action_node(action, 2));
}

static uint32_t attachment_tag(const World *world, const Action *action) {
  return world->probe.inspector->attachment_tag(world->probe.session, action->operands[1].text);
}

bool check_md_attach(World *world, const Action *action) {
  if (attachment_tag(world, action) < world->first_custom_tag)
    return refuse(world, fixed_meaning, nullptr, nullptr);
  return check_placement(world, action_node(action, 0), action_node(action, 2));
}

void apply_md_attach(World *world, const Action *action) {
  Node *owner = action_node(action, 0);
  uint32_t tag = attachment_tag(world, action);
  give_up(world, GAP_EDIT);
  for (uint32_t i = owner->edge_count; i--;)
    if (owner->edges[i].role == ROLE_ATTACHMENT && owner->edges[i].tag == tag)
      node_remove_edges(&world->graph, owner, i, 1);
  node_add_in_order(&world->graph, owner, ROLE_ATTACHMENT, tag, action_node(action, 2));
}

bool check_md_name(World *world, const Action *action) {
  if (g_str_has_prefix(action->operands[1].text, "llvm."))
    return refuse(world, fixed_meaning, nullptr, nullptr);
  return check_placement(world, action_node(action, 0), action_node(action, 2));
}

void apply_md_name(World *world, const Action *action) {
  give_up(world, GAP_EDIT);
  Node *named = module_named(&world->graph, action_node(action, 0), action->operands[1].text);
  node_add_edge(&world->graph, named, ROLE_METADATA, action_node(action, 2));
}

// The slot goes on holding whatever the temporary becomes.
static Node *take_temporary(World *world, const Action *action) {
  Node *slot = action_node(action, 0);
  give_up(world, GAP_EDIT);
  node_mark(&world->graph, slot, 0);
  slot->code = CODE_OTHER;
  return first_operand(slot);
}

static void replace_temporary(World *world, Node *temporary, Node *replacement) {
  metadata_replace_uses(world, temporary, replacement);
  node_kill(&world->graph, temporary);
}

bool check_md_replace(World *world, const Action *action) {
  Node *temporary = first_operand(action_node(action, 0));
  Node *replacement = action_node(action, 1);
  if (temporary == replacement)
    return refuse(world, "A temporary cannot replace itself.", temporary, nullptr);
  return check_placement(world, temporary, replacement);
}

void apply_md_replace(World *world, const Action *action) {
  replace_temporary(world, take_temporary(world, action), action_node(action, 1));
}

static bool can_be_uniqued(const Node *node) {
  FOR_EDGES(edge, node)
    if (edge->value == node)
      return false;
  return node->code != CODE_DI_UNIT && node->code != CODE_DI_ASSIGN_ID;
}

bool check_md_finish(World *world, const Action *action) {
  const Node *temporary = first_operand(action_node(action, 0));
  if (action_has(action, KEYWORD_UNIQUED) &&
      (action_has(action, KEYWORD_DISTINCT) || !can_be_uniqued(temporary)))
    return refuse(world,
                  "A node that refers to itself, a compile unit and an assignment ID cannot be "
                  "uniqued. Use replaceWithPermanent or replaceWithDistinct.",
                  temporary, nullptr);
  return true;
}

void apply_md_finish(World *world, const Action *action) {
  Graph *graph = &world->graph;
  Node *node = take_temporary(world, action);
  if (action_has(action, KEYWORD_DISTINCT) || !can_be_uniqued(node)) {
    metadata_resolve(graph, node, STORAGE_DISTINCT);
    return;
  }
  Node *twin = graph_find_twin(graph, node);
  if (twin) {
    replace_temporary(world, node, twin);
    return;
  }
  graph_intern(graph, node);
  node_mark(graph, node, MARK_MAY_COLLIDE);
  if (metadata_has_unresolved_operand(node))
    node->storage = STORAGE_UNRESOLVED;
  else
    metadata_resolve(graph, node, STORAGE_UNIQUED);
}

// resolveCycles goes down through unresolved nodes only.
static NodeList unresolved_under(Graph *graph, Node *root) {
  NodeList nodes = {};
  graph_begin_walk(graph);
  if (is_unresolved(root) && node_visit(graph, root))
    list_push(&graph->scratch, &nodes, root);
  FOR_NODES(node, nodes)
    FOR_EDGES(edge, node)
      if (is_unresolved(edge->value) && node_visit(graph, edge->value))
        list_push(&graph->scratch, &nodes, edge->value);
  return nodes;
}

bool check_md_resolve(World *world, const Action *action) {
  NodeList nodes = unresolved_under(&world->graph, action_node(action, 0));
  FOR_NODES(node, nodes)
    if (node->storage == STORAGE_TEMPORARY)
      return refuse(world,
                    "Cycles can be resolved only once no temporary is left in them (\"Expected all "
                    "forward declarations to be resolved\"). Replace the temporary first.",
                    node, action_node(action, 0));
  return true;
}

void apply_md_resolve(World *world, const Action *action) {
  give_up(world, GAP_EDIT);
  NodeList nodes = unresolved_under(&world->graph, action_node(action, 0));
  FOR_NODES(node, nodes)
    metadata_resolve(&world->graph, node, STORAGE_UNIQUED);
}
