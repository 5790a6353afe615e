// Joins appending arrays, and leaves out the constructors and destructors of discarded globals.
#include "core/model/link/link.h"
#include "core/model/values.h"

static const DueError appending_mismatch = {
    .name = "appending-mismatch",
    .rule = "Appending variables link only with each other, and must agree in element "
            "type, constness, alignment, visibility, unnamed_addr and section."};
static const Rule orphaned_structor = {
    .text = "A constructor or destructor \"will only run if the associated data from the current "
            "module is not discarded\", whichever module that is."};

static bool can_append(Link *link, const Node *source, const Node *rival) {
  static const unsigned fields[] = {GLOBAL_LINKAGE, GLOBAL_CONSTANT, GLOBAL_ALIGNMENT,
                                    GLOBAL_VISIBILITY, GLOBAL_SECTION};
  for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
    if (source->fields[fields[i]] != rival->fields[fields[i]])
      return false;
  Node *ours = first_operand(value_type_of(source));
  Node *theirs = first_operand(value_type_of(rival));
  if (ours != theirs && types_merge(&link->world->graph, ours, theirs))
    give_up(link->world, GAP_UNCLEAR_EQUALITY); // LLVM does not promise to merge the types
  return source->type->fields[TYPE_SIZE] == rival->type->fields[TYPE_SIZE] &&
         (source->fields[GLOBAL_UNNAMED_ADDR] == UNNAMED_ADDR_GLOBAL) ==
             (rival->fields[GLOBAL_UNNAMED_ADDR] == UNNAMED_ADDR_GLOBAL) &&
         types_merge(&link->world->graph, ours, theirs);
}

static bool lists_structors(const Node *global) {
  return strcmp(global->text, "llvm.global_ctors") == 0 ||
         strcmp(global->text, "llvm.global_dtors") == 0;
}

// A constructor or destructor that is keyed on a global goes with that global.
static bool keeps_structor(Link *link, const Node *structor) {
  enum { KEY = 2 };
  Node *key = strip_casts(constant_element(&link->world->graph, structor, KEY));
  Symbol *symbol = is_global(key) ? link_symbol(link, key) : nullptr;
  return symbol ? link_takes_definition(link, symbol) : !list_contains(&link->discarded, key);
}

static void add_elements(Link *link, Node *elements, const Node *array, bool are_structors) {
  Graph *graph = &link->world->graph;
  Node *element = nullptr;
  for (uint32_t i = 0; i < type_element_count(array->type); i++) {
    if (!element || !is_between(array, KIND_ZERO, KIND_POISON))
      element = constant_element(graph, array, i);
    if (!are_structors || keeps_structor(link, element))
      node_add_edge(graph, elements, ROLE_OPERAND, element);
  }
}

static void resize_array(Graph *graph, Node *global, uint32_t count) {
  Node *type = node_copy(graph, value_type_of(global));
  type->fields[TYPE_SIZE] = count;
  type = graph_unique(graph, type);
  edge_set(graph, node_edge(global, ROLE_TYPE), type);
  if (global->type->edge_count) { // a typed pointer
    Node *pointer = node_copy(graph, global->type);
    edge_set(graph, &pointer->edges[0], type);
    global->type = graph_unique(graph, pointer);
  }
}

// `elements` is a new aggregate, without a type yet.
static void fill_array(Graph *graph, Node *global, Node *elements) {
  resize_array(graph, global, elements->edge_count);
  elements->type = value_type_of(global);
  edge_set(graph, &global->edges[0], constant_settle(graph, elements));
}

// Puts the elements of `front`, which may be NULL, before the global's own.
static void join_arrays(Link *link, Node *global, const Node *front) {
  Graph *graph = &link->world->graph;
  const Node *back = first_operand(global);
  uint32_t count = type_element_count(back->type) + (front ? type_element_count(front->type) : 0);
  // An array of nothing but zeros can be huge at no cost, so it is not spelled out.
  if (count && is_between(back, KIND_ZERO, KIND_POISON) && (!front || front->kind == back->kind)) {
    resize_array(graph, global, count);
    edge_set(graph, &global->edges[0], constant_plain(graph, back->kind, value_type_of(global)));
    return;
  }
  Node *elements = node_new(graph, KIND_AGGREGATE);
  node_reserve_edges(graph, elements, count);
  if (front)
    add_elements(link, elements, front, false);
  add_elements(link, elements, back, lists_structors(global));
  fill_array(graph, global, elements);
}

Node *link_append(Link *link, Symbol *symbol) {
  Graph *graph = &link->world->graph;
  Node *source = symbol->source;
  Node *rival = symbol->rival;
  if (!symbol->was_defined)
    return rival;
  bool joins = rival && !is_declaration(rival);
  if (joins && rival->type->fields[TYPE_SIZE] != source->type->fields[TYPE_SIZE] &&
      world_has(link->world, TRAIT_APPENDS_ACROSS_ADDRESS_SPACES))
    give_up(link->world, GAP_APPENDING_CLASH);
  if (joins && !can_append(link, source, rival)) {
    link_fail(link, &appending_mismatch);
    return rival;
  }
  if (joins) // the linker may free the old array, which only its variable keeps alive
    FOR_USES(use, first_operand(rival))
      if (!role_is_use(use->role))
        give_up(link->world, GAP_DEAD_CONSTANTS);
  Node *global = node_copy(graph, source);
  node_remove_role(graph, global, ROLE_ATTACHMENT);
  edge_set(graph, node_edge(global, ROLE_COMDAT), nullptr);
  join_arrays(link, global, joins ? first_operand(rival) : nullptr);
  global->rule = joins ? rival->rule : nullptr;
  link_arrive(link, symbol, global, true);
  return global;
}

void link_drop_orphaned_structors(Link *link) {
  Graph *graph = &link->world->graph;
  FOR_ROLE(edge, link->destination, ROLE_GLOBAL) {
    Node *array = edge->value;
    if (linkage_of(array) != LINKAGE_APPENDING || is_declaration(array) || !lists_structors(array))
      continue;
    Node *elements = node_new(graph, KIND_AGGREGATE);
    add_elements(link, elements, first_operand(array), true);
    if (elements->edge_count == type_element_count(value_type_of(array))) {
      node_kill(graph, elements);
      continue;
    }
    if (array->uses)
      give_up(link->world, GAP_APPENDING_USE);
    fill_array(graph, array, elements);
    array->ref = 0; // a shorter array may be another variable
    node_explain(graph, array, &orphaned_structor);
  }
}
