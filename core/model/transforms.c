// Passes, code extraction and module splitting. LLVM promises only a valid result of each, so the
// model checks the invariants and reads the graph back.
#include "core/model/preconditions.h"
#include "core/model/slots.h"
#include "core/model/steps.h"

static bool check_free_to_change(World *world, Node *module) {
  FOR_NODES(slot, world->slots)
    FOR_EDGES(key, slot)
      if (slot->code == CODE_FUNCTION_MAP && key->role == ROLE_KEY && is_inside(key->value, module))
        return refuse(
            world,
            "A pass may replace a function by any constant, which a ValueMap<Function *> "
            "cannot follow (\"Invalid RAUW on key of ValueMap\"). Key the map by Value *.",
            key->value, slot);
  return check_resolved(world, module) && check_nothing_pinned(world, is_inside, module);
}

bool check_passes(World *world, const Action *action) {
  return check_free_to_change(world, action_node(action, 0));
}

void apply_passes(World *world, const Action *action) {
  (void)action;
  world->prediction.unspecified = true;
}

bool check_extract(World *world, const Action *action) {
  Node *block = action_node(action, 0);
  if (!block_is_reachable(&world->graph, block))
    return refuse(world, "A region to extract must be reachable from the function's entry.", block,
                  NULL);
  return check_free_to_change(world, node_enclosing(block, KIND_MODULE));
}

void apply_extract(World *world, const Action *action) {
  apply_passes(world, action);
}

bool check_split(World *world, const Action *action) {
  return check_free_to_change(world, action_node(action, 0));
}

void apply_split(World *world, const Action *action) {
  apply_new(world, &(Action){.operands = action->operands + 1});
  apply_passes(world, action);
}
