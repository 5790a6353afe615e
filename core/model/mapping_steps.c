// The steps that call ValueMapper directly.
#include "core/model/mapper.h"
#include "core/model/preconditions.h"
#include "core/model/slots.h"
#include "core/model/steps.h"
#include "core/model/values.h"

static Node *used_map(const Action *action) {
  const Operand *operand = action_clause(action, KEYWORD_USING);
  return operand ? operand->node : nullptr;
}

static Mapper begin(World *world, const Action *action) {
  Mapper mapper = mapper_begin(world);
  mapper.keeps_metadata = action_has(action, KEYWORD_NO_MODULE_CHANGES);
  mapper.reuses_distinct = action_has(action, KEYWORD_REUSE_DISTINCT);
  mapper.nulls_missing = action_has(action, KEYWORD_NULL_MISSING_GLOBALS);
  // The map is asked before the materializer.
  mapper_set_clause(&mapper, action, KEYWORD_MATERIALIZE);
  mapper_set_clause(&mapper, action, KEYWORD_MAP);
  const Node *map = used_map(action);
  if (!map)
    return mapper;
  FOR_EDGES(edge, map)
    if (edge->role == ROLE_KEY && edge[1].value)
      mapper_set(&mapper, edge->value, edge[1].value);
  const Memo *memo = map_memo(world, map);
  for (uint32_t i = 0; memo && i < memo->pairs.count; i += 2)
    mapper_set(&mapper, memo->pairs.items[i], memo->pairs.items[i + 1]);
  return mapper;
}

static void finish(const Mapper *mapper, const Action *action) {
  give_up(mapper->world, GAP_CHOSEN_IMAGES);
  if (!used_map(action))
    return;
  mapper_store(mapper, used_map(action));
  if (map_memo(mapper->world, used_map(action))->is_partial)
    give_up(mapper->world, GAP_PARTIAL_MAP);
}

static bool check_used_map(World *world, const Action *action) {
  const Node *map = used_map(action);
  if (!map)
    return true;
  if (map->code != CODE_VALUE_MAP || action_has(action, KEYWORD_MAP) ||
      action_has(action, KEYWORD_MATERIALIZE) || action_has(action, KEYWORD_NO_MODULE_CHANGES))
    return refuse(world,
                  "'using' takes a ValueToValueMapTy, and no 'map', 'materialize' or "
                  "'no-module-changes' beside it.",
                  map, nullptr);
  const Memo *memo = map_memo(world, map);
  bool spent = memo && memo->spent;
  for (uint32_t i = 0; memo && i < memo->pairs.count; i++)
    spent |= memo->pairs.items[i]->kind == KIND_DEAD;
  if (spent)
    return refuse(world,
                  "A map remembers what it has mapped, and does not learn of later edits. Start a "
                  "new one after changing the IR.",
                  map, nullptr);
  FOR_EDGES(edge, map)
    if (edge->role == ROLE_KEY && !edge[1].value)
      return refuse(world, "A key whose image has been erased must not be mapped again.",
                    edge->value, map);
  return true;
}

// Whether the image of `original` can replace it in every use.
static bool check_image(World *world, const Action *action, Node *original, Node *image) {
  if (original == image)
    return true;
  if (original->type != image->type || (is_constant(original) && !is_constant(image)) ||
      original->kind == KIND_BLOCK || original->kind == KIND_INSTRUCTION ||
      is_constant_data(original) || original->kind == KIND_INLINE_ASM)
    return refuse(world,
                  "Here only arguments and constants may be mapped, each to a value of its type, "
                  "and a constant to a constant.",
                  original, nullptr);
  if (is_constant(original) && action_has(action, KEYWORD_NO_MODULE_CHANGES))
    return refuse(world, "RF_NoModuleLevelChanges promises that only locals are mapped.", original,
                  nullptr);
  return check_wrappers_fit(world, original, image);
}

// `root` is what the step maps. `place` is what comes to refer to the images, or NULL.
static bool check_mapping(World *world, const Action *action, Node *root, Node *place) {
  if (!check_used_map(world, action) || !check_resolved(world, root))
    return false;
  NodeList reached = walk_reached(&world->graph, root);
  NodeList pairs = {};
  Mapper mapper = begin(world, action);
  FOR_NODES(node, reached) {
    if (is_value(node) && mapper_image(&mapper, node)) {
      list_push(&world->graph.scratch, &pairs, node);
      list_push(&world->graph.scratch, &pairs, node->image);
    }
    if (mapper.reuses_distinct && node->storage == STORAGE_DISTINCT &&
        (mapper.nulls_missing || used_map(action)))
      return refuse(world,
                    "Editing distinct nodes in place changes their module, so it needs an explicit "
                    "image for each global that changes.",
                    node, nullptr);
  }
  for (uint32_t i = 0; i < pairs.count; i += 2) {
    Node *original = pairs.items[i];
    Node *image = pairs.items[i + 1];
    Node *changed = place ? place : mapper.reuses_distinct ? original : nullptr;
    if (!check_image(world, action, original, image) ||
        (changed && !check_not_foreign(world, changed, image)))
      return false;
    if (place && is_local(image) && (image->kind != KIND_ARGUMENT || image->parent != place))
      return refuse(world, "A local value can only take over uses that it dominates.", image,
                    nullptr);
  }
  return true;
}

bool check_map_value(World *world, const Action *action) {
  if (action_has(action, KEYWORD_NULL_MISSING_GLOBALS) &&
      action_has(action, KEYWORD_IGNORE_MISSING_LOCALS))
    return refuse(world, "RF_NullMapMissingGlobalValues excludes RF_IgnoreMissingLocals.", nullptr,
                  nullptr);
  return check_mapping(world, action, action_node(action, 1), nullptr);
}

void apply_map_value(World *world, const Action *action) {
  Mapper mapper = begin(world, action);
  Node *image = map_value(&mapper, action_node(action, 1));
  Node *handle = slot_new(world, KIND_HANDLE, CODE_WEAK_TRACKING, action->operands[0].text);
  node_add_edge(&world->graph, handle, ROLE_HELD, image);
  world->prediction.made = handle;
  finish(&mapper, action);
}

bool check_map_metadata(World *world, const Action *action) {
  return check_mapping(world, action, action_node(action, 1), nullptr);
}

void apply_map_metadata(World *world, const Action *action) {
  Mapper mapper = begin(world, action);
  Node *image = map_metadata(&mapper, action_node(action, 1));
  Node *slot = slot_new(world, KIND_HELD_NODE, CODE_OTHER, action->operands[0].text);
  node_add_edge(&world->graph, slot, ROLE_METADATA, image);
  world->prediction.made = slot;
  finish(&mapper, action);
}

bool check_remap(World *world, const Action *action) {
  Node *function = action_node(action, 0);
  if (!action_has(action, KEYWORD_NO_MODULE_CHANGES) &&
      !action_has(action, KEYWORD_REUSE_DISTINCT) && node_attachment(function, ATTACHMENT_DBG))
    return refuse(world,
                  "Remapping would duplicate the function's compile unit. Pass "
                  "RF_NoModuleLevelChanges or RF_ReuseAndMutateDistinctMDs.",
                  function, nullptr);
  return check_mapping(world, action, function, function);
}

void apply_remap(World *world, const Action *action) {
  Mapper mapper = begin(world, action);
  mapper_remap(&mapper, action_node(action, 0));
  finish(&mapper, action);
}
