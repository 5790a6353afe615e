#include "core/model/world.h"

#include "core/model/instructions.h"
#include "core/model/slots.h"
#include "core/model/steps.h"

static const struct {
  bool (*check)(World *, const Action *);
  void (*apply)(World *, const Action *);
} models[] = {
#define STEP(ID, name, syntax, model, ...) {check_##model, apply_##model},
    STEP_TABLE(STEP)
#undef STEP
};

const char world_lazy_rule[] =
    "A lazily loaded module can only be linked, dropped or materialized, and one that has been "
    "moved from can only be dropped.";

const Operand *action_clause(const Action *action, Keyword keyword) {
  for (unsigned i = 0; i < action->count; i++)
    if (action->operands[i].clause == keyword)
      return &action->operands[i];
  return nullptr;
}

void world_begin(World *world, const Probe *probe) {
  graph_reset(&world->graph);
  *world = (World){.graph = world->graph, .probe = *probe};
  world->first_custom_tag = probe->inspector->attachment_tag(probe->session, "note");
}

bool refuse(World *world, const char *rule, const Node *culprit, const Node *holder) {
  world->refusal = (Refusal){OUTCOME_MISUSE, rule, culprit, holder, nullptr, GAP_NONE};
  return false;
}

bool doubt(World *world, const char *rule, const Node *culprit, const Node *holder) {
  world->doubted_rule = rule;
  if (!world->cautious)
    return true;
  world->refusal = (Refusal){OUTCOME_MISUSE, rule, culprit, holder, nullptr, GAP_DOUBTED};
  return false;
}

bool skip_step(World *world, Gap gap, const Node *culprit) {
  world->refusal = (Refusal){OUTCOME_SKIPPED, gap_row(gap)->reason, culprit, .gap = gap};
  return false;
}

void give_up(World *world, Gap gap) {
  static_assert(GAP_COUNT <= 64, "Prediction.gaps has a bit for each");
  world->prediction.gaps |= UINT64_C(1) << gap;
}

void give_up_on(World *world, Node *node, Gap gap) {
  give_up(world, gap);
  node_mark(&world->graph, node, MARK_UNSPECIFIED);
}

bool prediction_lacks(const Prediction *prediction, Extent extent) {
  for (uint64_t gaps = prediction->gaps; gaps; gaps &= gaps - 1) {
    Extent lacking = gap_row(__builtin_ctzll(gaps))->extent;
    if (lacking == extent ||
        (lacking == EXTENT_ALL && (extent == EXTENT_RESULT || extent == EXTENT_FAILURE)))
      return true;
  }
  return false;
}

Gap prediction_gap(const Prediction *prediction) {
  return prediction->gaps ? __builtin_ctzll(prediction->gaps) : GAP_NONE;
}

Node *world_add(World *world, Node *node, const char *name) {
  node->label = arena_copy_text(&world->graph.arena, name, strlen(name));
  list_push(&world->graph.arena, is_slot(node) ? &world->slots : &world->modules, node);
  return node;
}

Node *world_find(const NodeList *list, const char *name, size_t length) {
  FOR_NODES(node, *list)
    if (strncmp(node->label, name, length) == 0 && !node->label[length])
      return node;
  return nullptr;
}

bool world_check(World *world, const Action *action) {
  world->doubted_rule = nullptr;
  return check_detached_allow(world, action) && models[action->kind].check(world, action);
}

// Whether the step moves code between modules whose targets disagree on what is valid IR. LLVM only
// warns of that.
static bool mixes_targets(const World *world, const Action *action) {
  // Generation skips this costly check. Any finding is replayed, and the replay makes it.
  if (world->cautious || !step_has_effect(action->kind, MIXES_TARGETS))
    return false;
  const Node *first = node_enclosing(action_node(action, 0), KIND_MODULE);
  const Node *second = action_node(action, 1);
  const Probe *probe = &world->probe;
  if (first->fields[MODULE_LAYOUT] == second->fields[MODULE_LAYOUT] &&
      first->fields[MODULE_TRIPLE] == second->fields[MODULE_TRIPLE])
    return false;
  if (second->standing) // it cannot be verified yet
    return first->edge_count;
  return !probe->inspector->suits_target(probe->session, first->ref, second->ref) ||
         !probe->inspector->suits_target(probe->session, second->ref, first->ref);
}

void world_apply(World *world, const Action *action) {
  world->prediction = (Prediction){};
  bool is_mixed = mixes_targets(world, action);
  world->may_share_structs |=
      !step_has_effect(action->kind, KEEPS_STRUCTS_APART) || action_has(action, KEYWORD_LAZY);
  models[action->kind].apply(world, action);
  if (is_mixed)
    give_up(world, GAP_MIXED_TARGETS);
  if (is_mixed && !world->doubted_rule)
    world->doubted_rule = gap_row(GAP_MIXED_TARGETS)->reason;
  bool only_adds =
      step_has_effect(action->kind, ONLY_ADDS) && !action_has(action, KEYWORD_REUSE_DISTINCT);
  for (Memo *memo = world->memos; memo && !only_adds; memo = memo->next)
    memo->spent = true;
  slots_tidy(world);
}

NodeList world_adopt(World *world, const NodeList *roots) {
  Graph *graph = &world->graph;
  NodeList walked = mirror_read(graph, &world->probe, roots);
  NodeList unread = {}; // what a lazy module reaches has no ref yet, and stays
  FOR_NODES(module, world->modules) {
    NodeList reached = module->standing ? walk_reached(graph, module) : (NodeList){};
    FOR_NODES(node, reached)
      list_push(&graph->scratch, &unread, node);
  }
  graph_begin_walk(graph);
  FOR_NODES(node, unread)
    node_visit(graph, node);
  for (uint32_t i = 0; i < graph->ref_capacity; i++) {
    const RefEntry *entry = &graph->refs[i];
    if (entry->ref && !ref_is_alive(world->probe.heap, entry->ref) &&
        entry->node->ref == entry->ref) {
      entry->node->ref = 0;
      node_mark(graph, entry->node, 0);
    }
  }
  FOR_NODES(node, graph->changed)
    if (!node->ref && node->kind != KIND_DEAD && !is_settled(node) && node_visit(graph, node))
      node_kill(graph, node);
  return walked;
}
