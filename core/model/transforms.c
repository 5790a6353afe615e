// Passes, code extraction and module splitting. LLVM promises only a valid result of each, so the
// model checks the invariants and reads the graph back.
#include "core/model/preconditions.h"
#include "core/model/slots.h"
#include "core/model/steps.h"
#include "core/model/values.h"

static bool names_local(const Node *metadata) {
  for (uint32_t i = 0; is_kind(metadata, KIND_ARGUMENT_LIST) && i < metadata->edge_count; i++)
    if (is_local(metadata->edges[i].value))
      return true;
  return is_local(metadata);
}

static bool passes_local_as_metadata(const Node *call) {
  const Node *callee = callee_of(call);
  if (callee->kind == KIND_FUNCTION && g_str_has_prefix(callee->text, "llvm.dbg."))
    return false;
  FOR_EDGES(edge, call)
    if (edge->role == ROLE_METADATA_ARGUMENT && names_local(edge->value))
      return true;
  return false;
}

// Refuses IR that the verifier accepts but that passes are not written to handle.
static bool check_fit_for_passes(World *world, Node *unit) {
  Node *module = node_enclosing(unit, KIND_MODULE);
  bool tracks_assignments = module_flag(module, "debug-info-assignment-tracking");
  NodeList code = walk_owned(&world->graph, unit);
  FOR_NODES(node, code) {
    if (is_call(node) && passes_local_as_metadata(node) &&
        !doubt(world, "Only a debug intrinsic takes a function's own values as metadata.", node,
               nullptr))
      return false;
    if (node->kind == KIND_INSTRUCTION && node->code == CODE_PAD &&
        node->type->code == CODE_TOKEN &&
        !check_funclet_personality(world, node_enclosing(node, KIND_FUNCTION)))
      return false;
    FOR_EDGES(edge, node)
      if (!tracks_assignments && is_kind(edge->value, KIND_NODE) &&
          edge->value->code == CODE_DI_ASSIGN_ID)
        return refuse(world,
                      "A module with DIAssignID nodes needs the flag "
                      "\"debug-info-assignment-tracking\". Add it.",
                      node, nullptr);
  }
  return true;
}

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
  return check_free_to_change(world, action_node(action, 0)) &&
         check_fit_for_passes(world, action_node(action, 0));
}

void apply_passes(World *world, const Action *action) {
  give_up(world, GAP_TRANSFORM);
  // A pass may rename structs, which every module of the context shares.
  world->prediction.merges_types = action->kind == STEP_PASSES;
}

static bool fits_in_struct(const Node *type) {
  if (type->code == CODE_TOKEN || (type->code == CODE_VECTOR && type->fields[TYPE_VARIANT]))
    return false;
  for (uint32_t i = 0; type->code != CODE_POINTER && i < type->edge_count; i++)
    if (!fits_in_struct(type->edges[i].value))
      return false;
  return true;
}

// A value that may have to go into the struct of an `aggregate` extraction, and cannot; or NULL.
static const Node *find_misfit(World *world, const Action *action) {
  if (!action_has(action, KEYWORD_AGGREGATE))
    return nullptr;
  NodeList code = walk_owned(&world->graph, node_enclosing(action_node(action, 0), KIND_FUNCTION));
  FOR_NODES(node, code)
    if (is_local(node) && node->uses && node->type && !fits_in_struct(node->type))
      return node;
  return nullptr;
}

bool check_extract(World *world, const Action *action) {
  Node *block = action_node(action, 0);
  if (!block_is_reachable(&world->graph, block))
    return refuse(world, "A region to extract must be reachable from the function's entry.", block,
                  nullptr);
  const Node *misfit = find_misfit(world, action);
  return check_free_to_change(world, node_enclosing(block, KIND_MODULE)) &&
         check_fit_for_passes(world, node_enclosing(block, KIND_FUNCTION)) &&
         (!misfit || doubt(world,
                           "A struct cannot carry a token or a scalable vector to or from the "
                           "extracted function. Call excludeArgFromAggregate, or use no aggregate.",
                           misfit, nullptr));
}

void apply_extract(World *world, const Action *action) {
  if (find_misfit(world, action))
    give_up(world, GAP_AGGREGATE_MISFIT);
  apply_passes(world, action);
}

bool check_split(World *world, const Action *action) {
  return check_free_to_change(world, action_node(action, 0));
}

void apply_split(World *world, const Action *action) {
  apply_new(world, &(Action){.operands = action->operands + 1});
  apply_passes(world, action);
}
