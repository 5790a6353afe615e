#include "core/model/erase.h"

#include "core/model/metadata.h"
#include "core/model/preconditions.h"
#include "core/model/replace.h"
#include "core/model/slots.h"
#include "core/model/steps.h"
#include "core/model/values.h"

static void destroy(World *world, Node *value, bool swept) {
  if (value->uses) {
    slots_forget(world, value);
    metadata_forget_value(world, value, swept);
  }
  node_kill(&world->graph, value);
}

bool constant_is_watched(const Node *constant) {
  FOR_USES(use, constant)
    if (!role_is_use(use->role) || (is_compound(use->user) && constant_is_watched(use->user)))
      return true;
  return false;
}

// LLVM stops at a live constant's first live user, so which of its dead users go depends on the
// order of a use list. That shows only if something watches them.
static bool has_watched_dead_user(const World *world, const Node *constant) {
  FOR_USES(use, constant)
    if (is_compound(use->user) &&
        (find_live_user(world, use->user, nullptr) ? has_watched_dead_user(world, use->user)
                                                   : constant_is_watched(use->user)))
      return true;
  return false;
}

static void sweep(World *world, Node *constant) {
  for (Edge **use = uses_in_order(&world->graph, constant); *use; use++) {
    Node *user = (*use)->user;
    if ((*use)->value != constant || !is_compound(user) || !is_real_use(world, *use))
      continue;
    if (find_live_user(world, user, nullptr)) {
      if (has_watched_dead_user(world, user))
        give_up(world, GAP_USE_ORDER);
      continue;
    }
    sweep(world, user);
    if (world_has(world, TRAIT_SWEEP_REPLACES_BY_UNDEF) && user->uses) {
      FOR_USES(holder, user) // whether a handle follows depends on unseen metadata
        if (is_slot(holder->user))
          give_up_on(world, holder->user, GAP_HELD_CONSTANT);
      metadata_replace_uses(world, user, constant_plain(&world->graph, KIND_UNDEF, user->type));
    }
    destroy(world, user, true);
  }
}

static void drop_references(Graph *graph, const NodeList *nodes) {
  FOR_NODES(node, *nodes)
    FOR_EDGES(edge, node)
      if (edge->value && role_is_tracked(edge->role))
        edge_set(graph, edge, nullptr);
}

// `nodes` are blocks and what they own, parents first, and nothing else uses them.
static void destroy_code(World *world, const NodeList *nodes) {
  drop_references(&world->graph, nodes);
  FOR_NODES(node, *nodes) {
    Node *address = node->kind == KIND_BLOCK ? block_address_of(node) : nullptr;
    if (address) {
      replace_all_uses(world, address, constant_dead_block_address(&world->graph, address->type));
      destroy(world, address, false);
    }
    destroy(world, node, false);
  }
}

static void drop_definition(World *world, Node *global) {
  Graph *graph = &world->graph;
  FOR_EDGES(edge, global)
    if (role_is_use(edge->role))
      edge_set(graph, edge, nullptr);
  if (global->kind != KIND_FUNCTION)
    return;
  node_remove_role(graph, global, ROLE_ATTACHMENT);
  NodeList owned = walk_owned(graph, global);
  uint32_t first = 1 + node_edges(global, ROLE_ARGUMENT).edge_count;
  node_remove_role(graph, global, ROLE_BLOCK);
  destroy_code(world, &(NodeList){owned.items + first, owned.count - first, 0});
}

void delete_definition(World *world, Node *global) {
  drop_definition(world, global);
  global_set_field(&world->graph, global, GLOBAL_LINKAGE, LINKAGE_EXTERNAL);
  FOR_ROLE(argument, global, ROLE_ARGUMENT)
    node_set_text(&world->graph, argument->value, "", 0);
}

void destroy_global(World *world, Node *global) {
  drop_definition(world, global);
  FOR_ROLE(argument, global, ROLE_ARGUMENT)
    destroy(world, argument->value, false);
  sweep(world, global);
  destroy(world, global, false);
}

void erase_global(World *world, Node *global) {
  node_detach(&world->graph, global);
  destroy_global(world, global);
}

void erase_block(World *world, Node *block) {
  NodeList owned = walk_owned(&world->graph, block);
  node_detach(&world->graph, block);
  destroy_code(world, &owned);
}

void destroy_instruction(World *world, Node *instruction) {
  node_detach(&world->graph, instruction);
  destroy(world, instruction, false);
}

// An instruction's debug records describe its place, so they pass to the next instruction.
static void erase_instruction(World *world, Node *instruction) {
  Graph *graph = &world->graph;
  const Edge *place = instruction->parent->edges;
  while (place->value != instruction)
    place++;
  Node *next = place[1].value;
  uint32_t index = next->edge_count - node_edges(next, ROLE_RECORD).edge_count;
  FOR_ROLE(record, instruction, ROLE_RECORD) {
    node_insert_edge(graph, next, index++, ROLE_RECORD, 0, record->value);
    record->value->parent = next;
  }
  destroy_instruction(world, instruction);
}

void clear_module(World *world, Node *module) {
  FOR_ROLE(global, module, ROLE_GLOBAL)
    drop_definition(world, global->value);
  FOR_EDGES(child, module) {
    if (child->role == ROLE_GLOBAL)
      destroy_global(world, child->value);
    else
      node_kill(&world->graph, child->value);
  }
  node_remove_edges(&world->graph, module, 0, module->edge_count);
}

void destroy_module(World *world, Node *module) {
  clear_module(world, module);
  list_remove(&world->modules, module);
  node_kill(&world->graph, module);
}

static const char uses_remain[] =
    "A value must have no uses when it is erased (\"Uses remain when a value is destroyed\"). "
    "Replace its uses, or erase its users, first.";

static bool check_block_unused(World *world, Node *block) {
  NodeList owned = walk_owned(&world->graph, block);
  FOR_NODES(node, owned)
    FOR_USES(use, node)
      if ((role_is_use(use->role) || use->role == ROLE_INCOMING) && !is_compound(use->user) &&
          !is_inside(use->user, block))
        return refuse(world, uses_remain, node, use->user);
  return block != node_value(block->parent, ROLE_BLOCK) ||
         refuse(world, "The entry block goes only with the whole body; use deleteBody.", block,
                nullptr);
}

bool check_destructible(World *world, Node *value) {
  const Node *user = find_live_user(world, value, value->kind == KIND_FUNCTION ? value : nullptr);
  return user ? refuse(world, uses_remain, value, user)
              : check_nothing_pinned(world, is_inside, value);
}

bool check_erase(World *world, const Action *action) {
  Node *value = action_node(action, 0);
  if (value->kind == KIND_BLOCK)
    return check_block_unused(world, value) && check_nothing_pinned(world, is_inside, value);
  if (is_terminator(value) || (value->kind == KIND_INSTRUCTION && value->code == CODE_PAD))
    return refuse(world, "A block cannot do without its terminator or its exception pad.", value,
                  nullptr);
  return check_destructible(world, value);
}

void apply_erase(World *world, const Action *action) {
  Node *value = action_node(action, 0);
  give_up(world, GAP_EDIT);
  if (is_global(value)) {
    sweep(world, value);
    erase_global(world, value);
  } else if (value->kind == KIND_BLOCK) {
    erase_block(world, value);
  } else {
    erase_instruction(world, value);
  }
}

static bool is_code_of(const Node *value, const void *function) {
  return value->kind != KIND_ARGUMENT && value != function && is_inside(value, function);
}

bool check_delete_body(World *world, const Action *action) {
  Node *function = action_node(action, 0);
  if (comdat_of(function))
    return refuse(world,
                  "deleteBody keeps the comdat, and a declaration may not be in one. Call "
                  "setComdat(nullptr) as well.",
                  function, comdat_of(function));
  const Node *alias = find_indirect_user(&world->graph, function);
  if (alias)
    return refuse(world, "An alias or an ifunc needs a definition. Erase it first.", function,
                  alias);
  return check_nothing_pinned(world, is_code_of, function);
}

void apply_delete_body(World *world, const Action *action) {
  give_up(world, GAP_EDIT);
  delete_definition(world, action_node(action, 0));
}

bool check_sweep(World *world, const Action *action) {
  if (is_constant_data(action_node(action, 0)))
    return refuse(world, "A plain constant has no list of users to sweep.", action_node(action, 0),
                  nullptr);
  return check_nothing_pinned(world, is_inside, nullptr);
}

void apply_sweep(World *world, const Action *action) {
  give_up(world, GAP_EDIT);
  sweep(world, action_node(action, 0));
}
