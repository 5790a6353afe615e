// The IR as a graph: modules, values, types, attributes, metadata, handles and maps are all nodes,
// shaped as core/description.h says, with use lists and a table of the uniqued ones.
#pragma once

#include "core/arena.h"
#include "core/description.h"

#include <string.h>

typedef struct Node Node;

// If its role is tracked, an edge is on its value's use list.
typedef struct Edge {
  Node *value; // may be NULL
  Node *user;
  struct Edge *next_use, **previous_use;
  Role role;
  uint32_t tag;
} Edge;

// Where LLVM promises less than one exact result, the model says so on the node. The marks last
// until the step ends.
enum {
  MARK_CHANGED = 1 << 0,       // the node is in Graph.changed
  MARK_MAY_COLLIDE = 1 << 1,   // it turned distinct or was merged if, and only if, it has a twin
  MARK_ANY_STORAGE = 1 << 2,   // uniqued or distinct, and any one node of that content
  MARK_RENAMED = 1 << 3,       // its name may have gained a suffix, or a module's assembly a piece
  MARK_ANY_ORDER = 1 << 4,     // of its globals or operands
  MARK_MAY_HAVE_MORE = 1 << 5, // entries or declarations
  MARK_UNSPECIFIED = 1 << 6,   // all that it holds
  MARK_MERGES_STRUCTS = 1 << 7 // a module that is not right merely by holding what the model does
};

// Node.standing, of a module.
enum {
  STANDING_READ,
  STANDING_LAZY,          // LLVM has not read it yet
  STANDING_LAZY_UPGRADED, // and will change it when it does
  STANDING_MOVED_FROM     // it can only be dropped
};

// A rule of the contract that gave a node its state. It explains a difference there.
typedef struct Rule {
  const char *text;
  uint32_t roles; // a bit for each role of the node's edges that it speaks of; 0 for the whole node
} Rule;

struct Node {
  Ref ref; // 0 for a node that the model has made and LLVM has not yet shown
  uint8_t kind, code, storage, marks;
  uint32_t open_fields; // a bit for each field that this step leaves unspecified
  bool interned;
  uint8_t standing;
  bool over_unbound; // it has a ref, and something beneath it may have none
  uint32_t visited;  // equals Graph.epoch once the current walk has been here
  uint32_t edge_count;
  Edge *edges;
  Node *type, *parent;
  const char *text; // terminated
  uint32_t text_length, edge_capacity;
  uint32_t *fields;
  Edge *uses;
  const char *label; // for a module or a slot, its name in the case
  const Rule *rule;  // until the step ends
  Node *next_in_bucket;
  uint32_t hash;
  uint32_t image_epoch; // `image` is the node's counterpart while this equals the pairing's epoch
  Node *image;
};

// Grows in an arena. All zeros is an empty list.
typedef struct NodeList {
  Node **items;
  uint32_t count, capacity;
} NodeList;

typedef struct RefEntry {
  Ref ref;
  Node *node;
} RefEntry;

typedef struct Graph {
  Arena arena;   // lasts for the case
  Arena scratch; // lasts for the step
  uint32_t epoch;
  NodeList changed; // made or changed in this step
  NodeList structs;
  RefEntry *refs;
  uint32_t ref_count, ref_capacity;
  Node **buckets;
  uint32_t interned_count, bucket_count;
} Graph;

#define FOR_EDGES(edge, node)                                                                      \
  for (Edge * (edge) = (node)->edges, *edge##_end = (edge) + (node)->edge_count;                   \
       (edge) != edge##_end; (edge)++)

#define FOR_USES(edge, node) for (Edge * (edge) = (node)->uses; (edge); (edge) = (edge)->next_use)

// The list may grow during the loop.
#define FOR_NODES(node, list)                                                                      \
  for (Node * (node) = nullptr, **node##_at = nullptr; list_step(&(list), &node##_at, &(node));)

// `position` counts, in the guise of a pointer, since one `for` declares only one base type.
static inline bool list_step(const NodeList *list, Node ***position, Node **node) {
  uintptr_t index = (uintptr_t)*position;
  if (index >= list->count)
    return false;
  *node = list->items[index];
  *position = (Node **)(index + 1); // NOLINT(performance-no-int-to-ptr)
  return true;
}

void list_grow(Arena *arena, NodeList *list);
static inline void list_push(Arena *arena, NodeList *list, Node *node) {
  if (list->count == list->capacity)
    list_grow(arena, list);
  list->items[list->count++] = node;
}
bool list_contains(const NodeList *list, const Node *node);
void list_remove(NodeList *list, const Node *node);

// Empties a graph, which may be all zeros, and keeps its memory.
void graph_reset(Graph *graph);
void graph_free(Graph *graph);
// Clears the marks and the scratch arena, and sets Node.over_unbound.
void graph_end_step(Graph *graph);

// Starts a walk; node_visit is then true the first time that it is called on a node.
static inline void graph_begin_walk(Graph *graph) {
  graph->epoch++;
}
static inline bool node_visit(const Graph *graph, Node *node) {
  bool first = node->visited != graph->epoch;
  node->visited = graph->epoch;
  return first;
}

Node *graph_find(const Graph *graph, Ref ref);
void graph_bind(Graph *graph, Node *node, Ref ref);

// The uniqued node that equals `node` in all but identity, or NULL.
Node *graph_find_twin(const Graph *graph, Node *node);
// A node must not change while it is interned. The newest of several twins is the one found.
void graph_intern(Graph *graph, Node *node);
void graph_unintern(Graph *graph, Node *node);
// Interns a new node, or kills it and returns its twin.
Node *graph_unique(Graph *graph, Node *node);

extern const uint8_t kind_field_counts[KIND_COUNT];
const char *kind_name(Kind kind);
const char *role_name(Role role);
// The ID in the table, such as "OPERAND"; "TYPE_OF" for ROLE_COUNT.
const char *role_id(Role role);

Node *node_new(Graph *graph, Kind kind);
void node_set_kind(Graph *graph, Node *node, Kind kind);
// The same content and references, but no ref, no parent and none of what the original owns.
Node *node_copy(Graph *graph, const Node *original);
// Drops its edges and its ref; it becomes KIND_DEAD.
void node_kill(Graph *graph, Node *node);
void node_set_text(Graph *graph, Node *node, const char *text, size_t length);

static inline void node_mark(Graph *graph, Node *node, unsigned marks) {
  if (!(node->marks & MARK_CHANGED))
    list_push(&graph->scratch, &graph->changed, node);
  node->marks |= MARK_CHANGED | marks;
}
static inline void node_leave_open(Graph *graph, Node *node, unsigned field) {
  node_mark(graph, node, 0);
  node->open_fields |= 1 << field;
}
static inline void node_explain(Graph *graph, Node *node, const Rule *rule) {
  node_mark(graph, node, 0);
  node->rule = rule;
}

// These mark the user as changed, and the node_add functions make it the parent of what it owns.
// Adding and removing edges moves the user's other edges.
void edge_set(Graph *graph, Edge *edge, Node *value);
void node_reserve_edges(Graph *graph, Node *node, uint32_t capacity);
void node_insert_edge(Graph *graph, Node *node, uint32_t index, Role role, uint32_t tag,
                      Node *value);
void node_add_edge(Graph *graph, Node *node, Role role, Node *value);
// Inserts after the last edge whose role, and then tag, is not greater.
void node_add_in_order(Graph *graph, Node *node, Role role, uint32_t tag, Node *value);
void node_remove_edges(Graph *graph, Node *node, uint32_t first, uint32_t count);
void node_remove_role(Graph *graph, Node *node, Role role);
// Takes a node out of its parent.
void node_detach(Graph *graph, Node *node);

// The edges of one role, which stand together.
typedef struct EdgeRange {
  Edge *edges;
  uint32_t edge_count;
} EdgeRange;
EdgeRange node_edges(const Node *node, Role role);
#define FOR_ROLE(edge, node, role)                                                                 \
  for (Edge *edge##_end = nullptr, *(edge) = role_bounds(node, role, &edge##_end);                 \
       (edge) != edge##_end; (edge)++)
static inline Edge *role_bounds(const Node *node, Role role, Edge **end) {
  EdgeRange range = node_edges(node, role);
  *end = range.edges + range.edge_count;
  return range.edges;
}

// The first edge of a role, and its value; NULL if there is none.
Edge *node_edge(const Node *node, Role role);
Node *node_value(const Node *node, Role role);
// Counts operands, metadata arguments and metadata alike. NULL past the end.
Edge *node_operand_edge(const Node *node, uint32_t index);
Node *node_attachment(const Node *node, uint32_t tag);

static inline bool role_is_use(Role role) {
  return role <= ROLE_PROLOGUE;
}
static inline bool role_is_tracked(Role role) {
  return role <= ROLE_COMDAT;
}
static inline bool role_owns(Role role) {
  return role >= ROLE_GLOBAL;
}
static inline bool role_is_operand(Role role) {
  return role == ROLE_OPERAND || role == ROLE_METADATA_ARGUMENT || role == ROLE_METADATA;
}

static inline bool is_between(const Node *node, Kind first, Kind last) {
  return node && node->kind >= first && node->kind <= last;
}
static inline bool is_kind(const Node *node, Kind kind) {
  return node && node->kind == kind;
}
static inline bool is_slot(const Node *node) {
  return is_between(node, KIND_HANDLE, KIND_HELD_NODE);
}
// Part of one module, as against shared by all that refer to it.
static inline bool is_owned(const Node *node) {
  return is_between(node, KIND_COMDAT, KIND_FUNCTION);
}
static inline bool is_value(const Node *node) {
  return is_between(node, KIND_ARGUMENT, KIND_INLINE_ASM);
}
static inline bool is_local(const Node *node) {
  return is_between(node, KIND_ARGUMENT, KIND_INSTRUCTION);
}
static inline bool is_global(const Node *node) {
  return is_between(node, KIND_VARIABLE, KIND_FUNCTION);
}
static inline bool is_constant(const Node *node) {
  return is_between(node, KIND_VARIABLE, KIND_POISON);
}
// A uniqued constant that has operands.
static inline bool is_compound(const Node *node) {
  return is_between(node, KIND_AGGREGATE, KIND_PTRAUTH);
}
static inline bool is_constant_data(const Node *node) {
  return is_between(node, KIND_NUMBER, KIND_POISON);
}
// It refers to nothing that can change or die.
static inline bool is_settled(const Node *node) {
  return is_between(node, KIND_NUMBER, KIND_STRING);
}
static inline bool is_uniqued(const Node *node) {
  return node->kind >= KIND_AGGREGATE && node->kind != KIND_STRUCT &&
         node->storage <= STORAGE_UNRESOLVED;
}
static inline bool is_unresolved(const Node *node) {
  return node && (node->storage == STORAGE_UNRESOLVED || node->storage == STORAGE_TEMPORARY);
}
static inline Role role_in_module(const Node *child) {
  return is_global(child) ? ROLE_GLOBAL : child->kind == KIND_NAMED ? ROLE_NAMED : ROLE_OWN_COMDAT;
}
static inline bool has_text(const Node *node, const char *text, size_t length) {
  return node->text_length == length && (!length || memcmp(node->text, text, length) == 0);
}
static inline bool same_text(const Node *left, const Node *right) {
  return has_text(left, right->text, right->text_length);
}

// The node itself or its nearest ancestor of that kind, or NULL.
Node *node_enclosing(const Node *node, Kind kind);
