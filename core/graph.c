#include "core/graph.h"

#include "core/hash.h"

#include <glib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FIRST_TABLE_SIZE = 2048 };

const uint8_t kind_field_counts[KIND_COUNT] = {
#define KIND(ID, name, fields) (fields),
    KIND_TABLE(KIND)
#undef KIND
};

const char *kind_name(Kind kind) {
  static const char *const names[] = {
#define KIND(ID, name, fields) name,
      KIND_TABLE(KIND)
#undef KIND
  };
  return names[kind];
}

const char *role_name(Role role) {
  static const char *const names[] = {
#define ROLE(ID, name) name,
      ROLE_TABLE(ROLE)
#undef ROLE
  };
  return names[role];
}

const char *role_id(Role role) {
  static const char *const ids[] = {
#define ROLE(ID, name) #ID,
      ROLE_TABLE(ROLE)
#undef ROLE
          "TYPE_OF"};
  return ids[role];
}

void list_grow(Arena *arena, NodeList *list) {
  list->capacity = list->capacity ? 4 * list->capacity : 32;
  Node **items = arena_allocate(arena, list->capacity * sizeof(Node *));
  if (list->count)
    memcpy(items, list->items, list->count * sizeof(Node *));
  list->items = items;
}

bool list_contains(const NodeList *list, const Node *node) {
  FOR_NODES(item, *list)
    if (item == node)
      return true;
  return false;
}

void list_remove(NodeList *list, const Node *node) {
  uint32_t kept = 0;
  FOR_NODES(item, *list)
    if (item != node)
      list->items[kept++] = item;
  list->count = kept;
}

void graph_reset(Graph *graph) {
  arena_reset(&graph->arena);
  arena_reset(&graph->scratch);
  *graph = (Graph){.arena = graph->arena, .scratch = graph->scratch};
}

void graph_free(Graph *graph) {
  arena_free(&graph->arena);
  arena_free(&graph->scratch);
}

// A constant or node that no root reaches is not compared with LLVM, so a new operand of it stays
// without a ref. It is still in the table, where a later step may find it.
static void flag_users_of_unbound(Graph *graph) {
  NodeList beneath = {};
  FOR_NODES(node, graph->changed) {
    if (!node->ref && node->uses)
      list_push(&graph->scratch, &beneath, node);
    for (uint32_t i = 0; node->ref && node->kind >= KIND_AGGREGATE && i < node->edge_count; i++)
      if (node->edges[i].value && !node->edges[i].value->ref)
        list_push(&graph->scratch, &beneath, node->edges[i].value);
  }
  FOR_NODES(node, beneath)
    FOR_USES(use, node)
      if (use->user->ref && use->user->kind >= KIND_AGGREGATE && !use->user->over_unbound) {
        use->user->over_unbound = true;
        list_push(&graph->scratch, &beneath, use->user);
      }
}

void graph_end_step(Graph *graph) {
  flag_users_of_unbound(graph);
  FOR_NODES(node, graph->changed) {
    node->marks = 0;
    node->open_fields = 0;
    node->rule = nullptr;
  }
  graph->changed = (NodeList){};
  arena_reset(&graph->scratch);
}

static RefEntry *find_entry(const Graph *graph, Ref ref) {
  uint32_t mask = graph->ref_capacity - 1;
  uint32_t index = (uint32_t)(hash_word(ref) >> 36) & mask;
  while (graph->refs[index].ref && graph->refs[index].ref != ref)
    index = (index + 1) & mask;
  return &graph->refs[index];
}

// Entries are not removed when a node dies or is unbound, so an entry counts only if its node still
// has that ref.
Node *graph_find(const Graph *graph, Ref ref) {
  Node *node = graph->refs ? find_entry(graph, ref)->node : nullptr;
  return node && node->ref == ref ? node : nullptr;
}

static void grow_refs(Graph *graph) {
  const RefEntry *old = graph->refs;
  uint32_t old_capacity = graph->ref_capacity;
  graph->ref_capacity = old ? 2 * old_capacity : FIRST_TABLE_SIZE;
  graph->refs = arena_allocate_zeroed(&graph->arena, graph->ref_capacity * sizeof(RefEntry));
  graph->ref_count = 0;
  for (uint32_t i = 0; old && i < old_capacity; i++)
    if (old[i].ref && old[i].node->ref == old[i].ref) {
      *find_entry(graph, old[i].ref) = old[i];
      graph->ref_count++;
    }
}

void graph_bind(Graph *graph, Node *node, Ref ref) {
  if (2 * graph->ref_count >= graph->ref_capacity)
    grow_refs(graph);
  RefEntry *entry = find_entry(graph, ref);
  graph->ref_count += !entry->ref;
  *entry = (RefEntry){ref, node};
  node->ref = ref;
}

static uint32_t hash_content(const Node *node) {
  uint64_t hash = hash_word((uintptr_t)node->type + ((uint64_t)node->code << 8) + node->kind);
  if (node->text_length)
    hash += XXH3_64bits(node->text, node->text_length);
  for (unsigned i = 0; i < kind_field_counts[node->kind]; i++)
    hash = hash_add(hash, node->fields[i]);
  FOR_EDGES(edge, node)
    hash = hash_add(hash, (uintptr_t)edge->value);
  return (uint32_t)(hash >> 32);
}

static bool same_content(const Node *left, const Node *right) {
  if (left->kind != right->kind || left->code != right->code || left->type != right->type ||
      left->edge_count != right->edge_count || !same_text(left, right))
    return false;
  for (unsigned i = 0; i < kind_field_counts[left->kind]; i++)
    if (left->fields[i] != right->fields[i])
      return false;
  for (uint32_t i = 0; i < left->edge_count; i++)
    if (left->edges[i].value != right->edges[i].value)
      return false;
  return true;
}

static Node **bucket_of(const Graph *graph, uint32_t hash) {
  return &graph->buckets[hash & (graph->bucket_count - 1)];
}

Node *graph_find_twin(const Graph *graph, Node *node) {
  uint32_t hash = hash_content(node);
  for (Node *other = graph->buckets ? *bucket_of(graph, hash) : nullptr; other;
       other = other->next_in_bucket)
    if (other->hash == hash && other != node && same_content(other, node))
      return other;
  return nullptr;
}

static void grow_buckets(Graph *graph) {
  Node **old = graph->buckets;
  uint32_t old_count = graph->bucket_count;
  graph->bucket_count = old ? 4 * old_count : FIRST_TABLE_SIZE / 2;
  graph->buckets = arena_allocate_zeroed(&graph->arena, graph->bucket_count * sizeof(Node *));
  for (uint32_t i = 0; old && i < old_count; i++)
    for (Node *node = old[i], *next = nullptr; node; node = next) {
      next = node->next_in_bucket;
      Node **last = bucket_of(graph, node->hash);
      while (*last)
        last = &(*last)->next_in_bucket;
      *last = node;
      node->next_in_bucket = nullptr;
    }
}

void graph_intern(Graph *graph, Node *node) {
  if (graph->interned_count++ >= graph->bucket_count)
    grow_buckets(graph);
  node->hash = hash_content(node);
  node->interned = true;
  Node **bucket = bucket_of(graph, node->hash);
  node->next_in_bucket = *bucket;
  *bucket = node;
}

void graph_unintern(Graph *graph, Node *node) {
  if (!node->interned)
    return;
  Node **link = bucket_of(graph, node->hash);
  while (*link != node)
    link = &(*link)->next_in_bucket;
  *link = node->next_in_bucket;
  node->interned = false;
  graph->interned_count--;
}

Node *graph_unique(Graph *graph, Node *node) {
  Node *twin = graph_find_twin(graph, node);
  if (twin)
    node_kill(graph, node);
  else
    graph_intern(graph, node);
  return twin ? twin : node;
}

void node_set_kind(Graph *graph, Node *node, Kind kind) {
  if (kind_field_counts[kind] > kind_field_counts[node->kind])
    node->fields = arena_allocate_zeroed(&graph->arena, kind_field_counts[kind] * sizeof(uint32_t));
  node->kind = kind;
  if (kind == KIND_STRUCT)
    list_push(&graph->arena, &graph->structs, node);
}

Node *node_new(Graph *graph, Kind kind) {
  Node *node = arena_allocate(&graph->arena, sizeof *node);
  *node = (Node){.text = ""};
  node_set_kind(graph, node, kind);
  node_mark(graph, node, 0);
  return node;
}

Node *node_copy(Graph *graph, const Node *original) {
  Node *copy = node_new(graph, original->kind);
  copy->code = original->code;
  copy->storage = original->storage;
  copy->type = original->type;
  copy->text = original->text;
  copy->text_length = original->text_length;
  copy->label = original->label;
  for (unsigned i = 0; i < kind_field_counts[copy->kind]; i++)
    copy->fields[i] = original->fields[i];
  node_reserve_edges(graph, copy, original->edge_count);
  FOR_EDGES(edge, original)
    if (!role_owns(edge->role))
      node_insert_edge(graph, copy, copy->edge_count, edge->role, edge->tag, edge->value);
  return copy;
}

void node_kill(Graph *graph, Node *node) {
  graph_unintern(graph, node);
  node_remove_edges(graph, node, 0, node->edge_count);
  node->kind = KIND_DEAD;
  node->storage = STORAGE_UNIQUED;
  node->ref = 0;
  node->parent = nullptr;
}

void node_set_text(Graph *graph, Node *node, const char *text, size_t length) {
  node->text = length ? arena_copy_text(&graph->arena, text, length) : "";
  node->text_length = (uint32_t)length;
  node_mark(graph, node, 0);
}

static void unlink_edge(const Edge *edge) {
  if (!edge->previous_use)
    return;
  *edge->previous_use = edge->next_use;
  if (edge->next_use)
    edge->next_use->previous_use = edge->previous_use;
}

static void link_edge(Edge *edge, Node *value) {
  edge->value = value;
  edge->previous_use = nullptr;
  if (!value || !role_is_tracked(edge->role))
    return;
  edge->next_use = value->uses;
  edge->previous_use = &value->uses;
  if (value->uses)
    value->uses->previous_use = &edge->next_use;
  value->uses = edge;
}

static void move_edge(Edge *to, const Edge *from) {
  *to = *from;
  if (!to->previous_use)
    return;
  *to->previous_use = to;
  if (to->next_use)
    to->next_use->previous_use = &to->next_use;
}

void edge_set(Graph *graph, Edge *edge, Node *value) {
  node_mark(graph, edge->user, 0);
  unlink_edge(edge);
  link_edge(edge, value);
}

void node_reserve_edges(Graph *graph, Node *node, uint32_t capacity) {
  if (capacity <= node->edge_capacity)
    return;
  Edge *edges = arena_allocate(&graph->arena, capacity * sizeof *edges);
  for (uint32_t i = 0; i < node->edge_count; i++)
    move_edge(&edges[i], &node->edges[i]);
  node->edges = edges;
  node->edge_capacity = capacity;
}

void node_insert_edge(Graph *graph, Node *node, uint32_t index, Role role, uint32_t tag,
                      Node *value) {
  node_mark(graph, node, 0);
  if (node->edge_count == node->edge_capacity)
    node_reserve_edges(graph, node, 2 * node->edge_count + 2);
  for (uint32_t i = node->edge_count++; i > index; i--)
    move_edge(&node->edges[i], &node->edges[i - 1]);
  Edge *edge = &node->edges[index];
  edge->user = node;
  edge->role = role;
  edge->tag = tag;
  link_edge(edge, value);
}

void node_add_edge(Graph *graph, Node *node, Role role, Node *value) {
  node_insert_edge(graph, node, node->edge_count, role, 0, value);
  if (role_owns(role))
    value->parent = node;
}

void node_add_in_order(Graph *graph, Node *node, Role role, uint32_t tag, Node *value) {
  uint32_t index = node->edge_count;
  for (; index; index--) {
    const Edge *before = &node->edges[index - 1];
    if (before->role < role || (before->role == role && before->tag <= tag))
      break;
  }
  node_insert_edge(graph, node, index, role, tag, value);
  if (role_owns(role))
    value->parent = node;
}

void node_remove_edges(Graph *graph, Node *node, uint32_t first, uint32_t count) {
  node_mark(graph, node, 0);
  for (uint32_t i = first; i < first + count; i++) {
    unlink_edge(&node->edges[i]);
    node->edges[i].value = nullptr; // a saved pointer to the edge then sees that it is gone
  }
  for (uint32_t i = first + count; count && i < node->edge_count; i++)
    move_edge(&node->edges[i - count], &node->edges[i]);
  node->edge_count -= count;
}

void node_remove_role(Graph *graph, Node *node, Role role) {
  EdgeRange range = node_edges(node, role);
  if (range.edge_count)
    node_remove_edges(graph, node, (uint32_t)(range.edges - node->edges), range.edge_count);
}

void node_detach(Graph *graph, Node *node) {
  Node *parent = node->parent;
  uint32_t index = 0;
  while (parent->edges[index].value != node || !role_owns(parent->edges[index].role))
    index++;
  node_remove_edges(graph, parent, index, 1);
  node->parent = nullptr;
}

Edge *node_edge(const Node *node, Role role) {
  FOR_EDGES(edge, node)
    if (edge->role == role)
      return edge;
  return nullptr;
}

EdgeRange node_edges(const Node *node, Role role) {
  EdgeRange range = {node_edge(node, role), 0};
  if (!range.edges)
    return (EdgeRange){node->edges, 0};
  const Edge *end = node->edges + node->edge_count;
  while (end[-1].role != role)
    end--;
  range.edge_count = (uint32_t)(end - range.edges);
  return range;
}

Node *node_value(const Node *node, Role role) {
  const Edge *edge = node_edge(node, role);
  return edge ? edge->value : nullptr;
}

Edge *node_operand_edge(const Node *node, uint32_t index) {
  FOR_EDGES(edge, node)
    if (role_is_operand(edge->role) && !index--)
      return edge;
  return nullptr;
}

Node *node_attachment(const Node *node, uint32_t tag) {
  FOR_ROLE(edge, node, ROLE_ATTACHMENT)
    if (edge->tag == tag)
      return edge->value;
  return nullptr;
}

Node *node_enclosing(const Node *node, Kind kind) {
  while (node && node->kind != kind)
    node = node->parent;
  return (Node *)node;
}
