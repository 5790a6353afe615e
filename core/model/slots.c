#include "core/model/slots.h"

#include "core/model/erase.h"
#include "core/model/metadata.h"
#include "core/model/steps.h"

#include <stdlib.h>

static bool holds_in_slot(const Edge *use) {
  return use->role >= ROLE_HELD && use->role <= ROLE_MAPPED;
}

static Edge *find_key(const Node *map, const Node *key) {
  FOR_USES(use, key)
    if (use->user == map && use->role == ROLE_KEY)
      return use;
  return nullptr;
}

// The entry stays as a hole until slots_tidy, so that no edge moves.
static void remove_entry(Graph *graph, Edge *key) {
  edge_set(graph, key, nullptr);
  edge_set(graph, key + 1, nullptr);
}

void slots_follow(World *world, Node *old, Node *replacement) {
  Graph *graph = &world->graph;
  for (Edge **at = uses_in_order(graph, old); *at; at++) {
    Edge *use = *at;
    if (use->value != old || !holds_in_slot(use))
      continue;
    Code code = use->user->code;
    node_mark(graph, use->user, 0);
    if (code == CODE_CALLBACK)
      use->user->fields[HANDLE_REPLACEMENTS]++;
    if (code == CODE_WEAK || code == CODE_ASSERTING || code == CODE_CALLBACK ||
        code == CODE_RAW_MAP || (code == CODE_NO_FOLLOW_MAP && use->role == ROLE_KEY))
      continue;
    const Edge *twin = use->role == ROLE_KEY ? find_key(use->user, replacement) : nullptr;
    if (twin && twin[1].value != use[1].value)
      give_up_on(world, use->user, GAP_KEY_COLLISION);
    if (twin)
      remove_entry(graph, use);
    else
      edge_set(graph, use, replacement);
  }
}

void slots_forget(World *world, Node *value) {
  for (Edge **use = uses_in_order(&world->graph, value); *use; use++) {
    if ((*use)->value != value || !holds_in_slot(*use))
      continue;
    if ((*use)->role == ROLE_KEY)
      remove_entry(&world->graph, *use);
    else
      edge_set(&world->graph, *use, nullptr);
  }
}

void slots_lose_track(World *world, const Node *constant) {
  FOR_USES(use, constant)
    if (holds_in_slot(use) && use->user->code != CODE_WEAK_TRACKING)
      give_up_on(world, use->user, GAP_HELD_CONSTANT);
}

bool is_inside(const Node *value, const void *ancestor) {
  while (value && value != ancestor)
    value = value->parent;
  return value;
}

bool check_nothing_pinned(World *world, Doomed *dies, const void *context) {
  FOR_NODES(slot, world->slots) {
    if (slot->code != CODE_ASSERTING && slot->code != CODE_TRACKING && slot->code != CODE_RAW_MAP)
      continue;
    FOR_EDGES(edge, slot)
      if (is_compound(edge->value) || (edge->value && dies(edge->value, context)))
        return refuse(world,
                      "A value must not be freed while a raw pointer, an AssertingVH or a "
                      "TrackingVH holds it. Let go of it first, or hold it in a WeakTrackingVH or "
                      "a ValueMap, which are told of its end.",
                      edge->value, slot);
  }
  return true;
}

bool check_keys_fit(World *world, const Node *old, const Node *replacement) {
  FOR_USES(use, old)
    if (use->role == ROLE_KEY && use->user->code == CODE_FUNCTION_MAP &&
        !is_kind(replacement, KIND_FUNCTION))
      return refuse(world,
                    "A key of a ValueMap<Function *> can only be replaced by another function "
                    "(\"Invalid RAUW on key of ValueMap\"). Erase the entry first, or key the map "
                    "by Value *.",
                    old, use->user);
  return true;
}

Node *slot_new(World *world, Kind kind, Code code, const char *name) {
  Node *slot = node_new(&world->graph, kind);
  slot->code = code;
  return world_add(world, slot, name);
}

void map_append(Graph *graph, Node *map, Node *key, Node *value) {
  node_add_edge(graph, map, ROLE_KEY, key);
  node_add_edge(graph, map, ROLE_MAPPED, value);
}

Memo *map_memo(const World *world, const Node *map) {
  Memo *memo = world->memos;
  while (memo && memo->map != map)
    memo = memo->next;
  return memo;
}

typedef struct Entry {
  Node *key, *value;
} Entry;

static int compare_keys(const void *left, const void *right) {
  Ref first = ((const Entry *)left)->key->ref;
  Ref second = ((const Entry *)right)->key->ref;
  return (first > second) - (first < second);
}

static void tidy_map(Graph *graph, Node *map) {
  Entry *entries = arena_allocate(&graph->scratch, map->edge_count * sizeof(Entry));
  size_t count = 0;
  NodeList nodes = {};
  FOR_EDGES(edge, map) {
    if (edge->role == ROLE_KEY && edge->value)
      entries[count++] = (Entry){edge->value, edge[1].value};
    else if (edge->role == ROLE_METADATA)
      list_push(&graph->scratch, &nodes, edge->value);
  }
  qsort(entries, count, sizeof(Entry), compare_keys);
  node_remove_edges(graph, map, 0, map->edge_count);
  for (size_t i = 0; i < count; i++)
    map_append(graph, map, entries[i].key, entries[i].value);
  FOR_NODES(node, nodes)
    node_add_edge(graph, map, ROLE_METADATA, node);
}

void slots_tidy(World *world) {
  FOR_NODES(slot, world->slots)
    if (slot->kind == KIND_MAP && slot->marks)
      tidy_map(&world->graph, slot);
}

static bool check_one_variant(World *world, const Action *action) {
  return !(action->keywords & (action->keywords - 1)) ||
         refuse(world, "This step takes at most one of its keywords.", nullptr, nullptr);
}

// Keywords and codes stand in the same order, after the code for none.
static Code variant_code(const Action *action, Keyword first, Code none) {
  return action->keywords ? none + 1 + (__builtin_ctzll(action->keywords) - first) : none;
}

bool check_hold(World *world, const Action *action) {
  return check_one_variant(world, action);
}

void apply_hold(World *world, const Action *action) {
  Code code = variant_code(action, KEYWORD_WEAK, CODE_WEAK_TRACKING);
  world->prediction.made = slot_new(world, KIND_HANDLE, code, action->operands[0].text);
  node_add_edge(&world->graph, world->prediction.made, ROLE_HELD, action_node(action, 1));
}

bool check_map_new(World *world, const Action *action) {
  return check_one_variant(world, action);
}

void apply_map_new(World *world, const Action *action) {
  Code code = variant_code(action, KEYWORD_NO_FOLLOW, CODE_VALUE_MAP);
  world->prediction.made = slot_new(world, KIND_MAP, code, action->operands[0].text);
}

bool check_map_set(World *world, const Action *action) {
  const Node *key = action_node(action, 1);
  return action_node(action, 0)->code != CODE_FUNCTION_MAP || key->kind == KIND_FUNCTION ||
         refuse(world, "This map's keys are functions.", key, nullptr);
}

void apply_map_set(World *world, const Action *action) {
  Node *map = action_node(action, 0);
  Edge *key = find_key(map, action_node(action, 1));
  if (key)
    edge_set(&world->graph, key + 1, action_node(action, 2));
  else
    map_append(&world->graph, map, action_node(action, 1), action_node(action, 2));
}

// The temporary node that the slot has made and still owns, or NULL.
static Node *owned_temporary(const Node *slot) {
  return slot->kind == KIND_HELD_NODE && slot->code == CODE_OWNS_TEMPORARY ? slot->edges[0].value
                                                                           : nullptr;
}

bool check_release(World *world, const Action *action) {
  if (action_node(action, 0)->code == CODE_OWNS_INSTRUCTION)
    return check_destructible(world, action_node(action, 0)->edges[0].value);
  const Node *temporary = owned_temporary(action_node(action, 0));
  for (const Edge *use = temporary ? temporary->uses : nullptr; use; use = use->next_use)
    if (is_owned(use->user))
      return refuse(world,
                    "Deleting a temporary leaves null where it stood, which an attachment or named "
                    "metadata cannot hold. Replace it instead.",
                    temporary, use->user);
  return true;
}

void apply_release(World *world, const Action *action) {
  Node *slot = action_node(action, 0);
  Node *temporary = owned_temporary(slot);
  if (slot->code == CODE_OWNS_INSTRUCTION)
    destroy_instruction(world, slot->edges[0].value);
  list_remove(&world->slots, slot);
  node_kill(&world->graph, slot);
  if (temporary) {
    metadata_replace_uses(world, temporary, nullptr);
    node_kill(&world->graph, temporary);
  }
}
