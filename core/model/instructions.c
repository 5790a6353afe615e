// What a hand-written cloner does: copy an instruction, change its operands, and insert it.
#include "core/model/instructions.h"

#include "core/model/erase.h"
#include "core/model/preconditions.h"
#include "core/model/slots.h"
#include "core/model/steps.h"
#include "core/model/values.h"

bool is_detached(const Node *value) {
  return is_kind(value, KIND_INSTRUCTION) && is_slot(value->parent);
}

Node *first_detached(const World *world) {
  FOR_NODES(slot, world->slots)
    if (slot->code == CODE_OWNS_INSTRUCTION)
      return first_operand(slot);
  return nullptr;
}

static bool check_not_used_by_detached(World *world, Node *doomed) {
  FOR_NODES(slot, world->slots) {
    NodeList reached =
        slot->code == CODE_OWNS_INSTRUCTION ? walk_reached(&world->graph, slot) : (NodeList){};
    FOR_NODES(node, reached)
      if (is_inside(node, doomed))
        return refuse(world,
                      "A cloned instruction uses its original's operands even before it is "
                      "inserted (\"Uses remain when a value is destroyed\"). Remap and insert it, "
                      "or delete it, first.",
                      node, slot);
  }
  return true;
}

bool check_detached_allow(World *world, const Action *action) {
  Node *detached = first_detached(world);
  if (!detached)
    return true;
  if (!step_has_effect(action->kind, ALLOWS_DETACHED))
    return skip_step(world, GAP_DETACHED, detached);
  if (action->kind == STEP_ERASE)
    return !is_detached(action_node(action, 0)) ||
           refuse(world,
                  "eraseFromParent needs a parent. Delete an instruction that was never inserted "
                  "with deleteValue, which is the step release.",
                  action_node(action, 0), nullptr);
  return !step_has_effect(action->kind, REMOVES) ||
         check_not_used_by_detached(world, action_node(action, 0));
}

bool check_clone_instruction(World *world, const Action *action) {
  Node *original = action_node(action, 1);
  return (original->kind == KIND_INSTRUCTION && !is_terminator(original)) ||
         refuse(world, "This step copies an instruction that is no terminator; see clone-block.",
                original, nullptr);
}

void apply_clone_instruction(World *world, const Action *action) {
  Graph *graph = &world->graph;
  Node *clone = node_copy(graph, action_node(action, 1));
  node_set_text(graph, clone, "", 0);
  world->prediction.made =
      slot_new(world, KIND_HANDLE, CODE_OWNS_INSTRUCTION, action->operands[0].text);
  node_add_edge(graph, world->prediction.made, ROLE_INSTRUCTION, clone);
}

bool check_insert(World *world, const Action *action) {
  Node *slot = action_node(action, 0);
  Node *place = action_node(action, 1);
  if (slot->code != CODE_OWNS_INSTRUCTION)
    return refuse(world, "Only an instruction that has no parent can be inserted.", slot, nullptr);
  if (place->kind != KIND_INSTRUCTION || is_detached(place))
    return refuse(world, "An instruction is inserted before another that is in a block.", place,
                  nullptr);
  FOR_EDGES(edge, first_operand(slot))
    if (role_is_tracked(edge->role) && !is_detached(edge->value) &&
        !check_not_foreign(world, place, edge->value))
      return false;
  return true;
}

// The clone goes between `place` and its debug records, so the records become the clone's.
void apply_insert(World *world, const Action *action) {
  Graph *graph = &world->graph;
  Node *slot = action_node(action, 0);
  Node *place = action_node(action, 1);
  Node *clone = first_operand(slot);
  node_detach(graph, clone);
  uint32_t index = 0;
  while (place->parent->edges[index].value != place)
    index++;
  node_insert_edge(graph, place->parent, index, ROLE_INSTRUCTION, 0, clone);
  clone->parent = place->parent;
  FOR_ROLE(record, place, ROLE_RECORD)
    node_add_edge(graph, clone, ROLE_RECORD, record->value);
  node_remove_role(graph, place, ROLE_RECORD);
  slot->code = CODE_WEAK_TRACKING;
  node_add_edge(graph, slot, ROLE_HELD, clone);
  give_up(world, GAP_EDIT);
}

bool check_replace_operand(World *world, const Action *action) {
  Node *user = action_node(action, 0);
  Node *old = action_node(action, 1);
  Node *replacement = action_node(action, 2);
  if (is_constant(user) && !is_global(user))
    return refuse(world,
                  "A constant is uniqued, and shared by all its users, so its operands cannot be "
                  "set (\"Cannot call User::replaceUsesOfWith on a constant\"). Nor is "
                  "handleOperandChange a way round: it is RAUW's own, and may free the constant. "
                  "Build the new constant, and put that in the place of this one.",
                  user, user->uses ? user->uses->user : nullptr);
  if (user->kind != KIND_INSTRUCTION && user->kind != KIND_VARIABLE)
    return refuse(world, "This step changes an instruction or a variable.", user, nullptr);
  if (old->type != replacement->type || (user->kind == KIND_VARIABLE && !is_constant(replacement)))
    return refuse(world, "A replacement must have the same type, and be constant in a variable.",
                  replacement, nullptr);
  return is_detached(replacement) || check_not_foreign(world, user, replacement);
}

void apply_replace_operand(World *world, const Action *action) {
  FOR_EDGES(edge, action_node(action, 0))
    if (edge->role == ROLE_OPERAND && edge->value == action_node(action, 1))
      edge_set(&world->graph, edge, action_node(action, 2));
  give_up(world, GAP_EDIT);
}
