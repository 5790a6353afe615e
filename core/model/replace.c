#include "core/model/replace.h"

#include "core/model/metadata.h"
#include "core/model/preconditions.h"
#include "core/model/slots.h"
#include "core/model/steps.h"
#include "core/model/values.h"

static const Rule block_address_rule = {
    .text = "A blockaddress names the function that holds its block."};
static const Rule wrapper_rule = {
    .text = "Replacing the global under dso_local_equivalent or no_cfi keeps the "
            "constant's type, since its users rely on it."};

static bool names_block_owner(const Edge *edge) {
  return edge->user->kind == KIND_BLOCK_ADDRESS && edge == edge->user->edges;
}

bool is_real_use(const World *world, const Edge *edge) {
  if (edge->user->kind != KIND_BLOCK_ADDRESS)
    return role_is_use(edge->role);
  return world_has(world, names_block_owner(edge) ? TRAIT_BLOCK_ADDRESS_USES_FUNCTION
                                                  : TRAIT_BLOCK_ADDRESS_USES_BLOCK);
}

Node *find_surviving_user(const World *world, const Node *value, Doomed *dies,
                          const void *context) {
  FOR_USES(use, value) {
    if (!is_real_use(world, use) || (context && names_block_owner(use)))
      continue;
    Node *user =
        is_compound(use->user) ? find_surviving_user(world, use->user, dies, context) : use->user;
    if (user && !(context && dies(user, context)))
      return user;
  }
  return nullptr;
}

Node *find_live_user(const World *world, const Node *value, const Node *ignored) {
  return find_surviving_user(world, value, is_inside, ignored);
}

// LLVM updates a constant over `old` in place, unless an equal constant exists. The model cannot
// see unused constants, so it allows both.
static void expect_rebuilding(World *world, Node *old) {
  NodeList constants = walk_constant_users(&world->graph, old);
  FOR_NODES(constant, constants) {
    node_mark(&world->graph, constant, 0);
    slots_lose_track(world, constant);
    FOR_USES(use, constant)
      if (use->user->kind == KIND_NODE && is_uniqued(use->user))
        node_mark(&world->graph, use->user, MARK_MAY_COLLIDE);
  }
}

static void replace_uses(World *world, Node *old, Node *replacement);

static void change_operand(World *world, Node *constant, const Node *old, Node *replacement) {
  Graph *graph = &world->graph;
  if (constant->kind == KIND_BLOCK_ADDRESS && old->kind == KIND_FUNCTION) {
    node_explain(graph, constant, &block_address_rule);
    return;
  }
  graph_unintern(graph, constant);
  FOR_EDGES(edge, constant)
    if (edge->value == old)
      edge_set(graph, edge, replacement);
  Node *successor = constant_fold(graph, constant);
  if (!successor)
    successor = graph_find_twin(graph, constant);
  if (is_between(constant, KIND_DSO_LOCAL, KIND_NO_CFI) && !is_constant_data(successor))
    node_explain(graph, successor ? successor : constant, &wrapper_rule);
  if (!successor) {
    graph_intern(graph, constant);
    return;
  }
  replace_uses(world, constant, successor);
  slots_forget(world, constant);
  node_kill(graph, constant);
}

static void replace_use(World *world, Edge *use, Node *replacement) {
  if (is_compound(use->user))
    change_operand(world, use->user, use->value, replacement);
  else
    edge_set(&world->graph, use, replacement);
}

static void replace_uses(World *world, Node *old, Node *replacement) {
  slots_follow(world, old, replacement);
  metadata_replace_uses(world, old, replacement);
  for (Edge **use = uses_in_order(&world->graph, old); *use; use++)
    if ((*use)->value == old && role_is_use((*use)->role))
      replace_use(world, *use, replacement);
}

void replace_all_uses(World *world, Node *old, Node *replacement) {
  expect_rebuilding(world, old);
  replace_uses(world, old, replacement);
  // RAUW of a block also updates the phis of its successors, which name it without using it.
  for (Edge **use = uses_in_order(&world->graph, old); *use; use++)
    if ((*use)->role == ROLE_INCOMING)
      edge_set(&world->graph, *use, replacement);
}

bool check_rauw(World *world, const Action *action) {
  Node *old = action_node(action, 0);
  Node *replacement = action_node(action, 1);
  return check_replacement(world, old, replacement, nullptr, false) &&
         check_keys_fit(world, old, replacement);
}

void apply_rauw(World *world, const Action *action) {
  give_up(world, GAP_EDIT);
  replace_all_uses(world, action_node(action, 0), action_node(action, 1));
}

static const Node *chosen_function(const Action *action) {
  return action_has(action, KEYWORD_IN) ? action_node(action, 2) : nullptr;
}

bool check_replace_if(World *world, const Action *action) {
  return check_replacement(world, action_node(action, 0), action_node(action, 1),
                           chosen_function(action), true);
}

void apply_replace_if(World *world, const Action *action) {
  Node *old = action_node(action, 0);
  Node *replacement = action_node(action, 1);
  const Node *function = chosen_function(action);
  give_up(world, GAP_EDIT);
  if (!function)
    expect_rebuilding(world, old);
  for (Edge **use = uses_in_order(&world->graph, old); *use; use++)
    if ((*use)->value == old && is_selected_use(*use, replacement, function) &&
        (old->kind != KIND_BLOCK || is_real_use(world, *use)))
      replace_use(world, *use, replacement);
}
