// Decides which comdats and which definitions win.
#include "core/model/erase.h"
#include "core/model/link/link.h"
#include "core/model/replace.h"
#include "core/model/values.h"

static const DueError two_definitions = {
    .name = "two-definitions", .rule = "Two strong definitions of one symbol cannot be linked."};
static const DueError comdat_conflict = {
    .name = "comdat-conflict", .rule = "Two comdats of one name must meet their selection kind."};
static const Rule replaced_member = {
    .text = "What is left of a comdat that the source replaces becomes a plain "
            "external declaration, or goes."};
static const Rule discarded_private = {
    .text = "A private member of a discarded comdat is not kept as a second definition."};
static const Rule kept_loser = {.text = "In a nodeduplicate comdat, a definition that loses its "
                                        "name is kept as an otherwise exact private copy."};

typedef enum Winner { DESTINATION, SOURCE, BOTH, NEITHER } Winner;

static uint64_t size_of(const Link *link, const Node *module, const Node *variable) {
  const Probe *probe = &link->world->probe;
  return probe->inspector->allocation_size(probe->session, module->ref,
                                           value_type_of(variable)->ref);
}

// Higher beats lower; the destination keeps a tie.
static int strength(const Node *global) {
  return is_linkonce(global)                    ? 0
         : is_weak(global)                      ? 1
         : linkage_of(global) == LINKAGE_COMMON ? 2
                                                : 3;
}

static Winner pick_symbol(const Link *link, const Node *source, const Node *rival) {
  if (!rival || link->override || linkage_of(source) == LINKAGE_APPENDING ||
      linkage_of(rival) == LINKAGE_APPENDING)
    return SOURCE;
  if (is_declaration_for_linker(source))
    return is_declaration(rival) || (source->fields[GLOBAL_DLL_STORAGE] == DLL_IMPORT &&
                                     is_declaration_for_linker(rival))
               ? SOURCE
               : DESTINATION;
  if (is_declaration_for_linker(rival) || strength(source) > strength(rival))
    return SOURCE;
  if (linkage_of(source) == LINKAGE_COMMON && linkage_of(rival) == LINKAGE_COMMON)
    return size_of(link, link->destination, source) > size_of(link, link->destination, rival)
               ? SOURCE
               : DESTINATION;
  return linkage_of(source) == LINKAGE_EXTERNAL && linkage_of(rival) == LINKAGE_EXTERNAL
             ? NEITHER
             : DESTINATION;
}

static Node *leader_of(const Node *comdat) {
  Node *leader =
      base_object(find_child(comdat->parent, ROLE_GLOBAL, comdat->text, comdat->text_length));
  return is_kind(leader, KIND_VARIABLE) ? leader : NULL;
}

static Winner pick_comdat(Link *link, const Node *source, Node *rival) {
  Selection selection = source->fields[COMDAT_SELECTION];
  Selection other = rival->fields[COMDAT_SELECTION];
  if (selection != other) {
    if (MIN(selection, other) != SELECTION_ANY || MAX(selection, other) != SELECTION_LARGEST)
      return NEITHER;
    selection = SELECTION_LARGEST;
    node_leave_open(&link->world->graph, rival, COMDAT_SELECTION);
  }
  if (selection == SELECTION_ANY)
    return DESTINATION;
  if (selection == SELECTION_NO_DEDUPLICATE) {
    if (world_has(link->world, TRAIT_NODEDUPLICATE_NEEDS_KEYS))
      give_up(link->world, GAP_COMDAT_SELECTION);
    return BOTH;
  }
  const Node *ours = leader_of(source);
  const Node *theirs = leader_of(rival);
  if (!ours || !theirs)
    return NEITHER;
  if (selection == SELECTION_EXACT_MATCH) {
    if (link->source->standing) // its constants are not the ones that the model has seen
      give_up(link->world, GAP_LAZY_CONSTANTS);
    return first_operand(ours) == first_operand(theirs) ? DESTINATION : NEITHER;
  }
  uint64_t our_size = size_of(link, link->source, ours);
  uint64_t their_size = size_of(link, link->destination, theirs);
  if (selection == SELECTION_SAME_SIZE)
    return our_size == their_size ? DESTINATION : NEITHER;
  return our_size > their_size ? SOURCE : DESTINATION;
}

static void drop_member(Link *link, Node *member) {
  World *world = link->world;
  Graph *graph = &world->graph;
  bool is_used = find_live_user(world, member, NULL);
  bool has_users = world->probe.inspector->has_dead_user(world->probe.session, member->ref);
  FOR_USES(use, member)
    has_users |= role_is_use(use->role);
  if (!is_used) {
    // It goes unless a dead constant still uses it, and nothing says how long those live.
    if (has_users)
      give_up(world, GAP_DEAD_CONSTANTS);
    erase_global(world, member);
    return;
  }
  if (member->kind == KIND_ALIAS) {
    Node *declaration = global_declare(graph, member);
    node_leave_open(graph, declaration, GLOBAL_THREAD_LOCAL);
    node_explain(graph, declaration, &replaced_member);
    module_add_global(graph, link->destination, declaration);
    replace_all_uses(world, member, declaration);
    erase_global(world, member);
    return;
  }
  delete_definition(world, member);
  edge_set(graph, node_edge(member, ROLE_COMDAT), NULL);
  node_explain(graph, member, &replaced_member);
}

static void drop_members(Link *link, const NodeList *replaced) {
  static const Kind order[] = {KIND_ALIAS, KIND_VARIABLE, KIND_FUNCTION};
  NodeList members = {0};
  for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
    FOR_ROLE(edge, link->destination, ROLE_GLOBAL)
      if (edge->value->kind == order[i] && list_contains(replaced, comdat_of(edge->value)))
        list_push(&link->world->graph.scratch, &members, edge->value);
  FOR_NODES(member, members)
    drop_member(link, member);
}

static bool is_aliased(Graph *graph, Node *global) {
  NodeList constants = walk_constant_users(graph, global);
  list_push(&graph->scratch, &constants, global);
  FOR_NODES(constant, constants)
    FOR_USES(use, constant)
      if (use->user->kind == KIND_ALIAS && base_object(use->user) == global)
        return true;
  return false;
}

// Leaves each source comdat's winner in `winners`.
static bool resolve_comdats(Link *link, GHashTable *winners) {
  Graph *graph = &link->world->graph;
  NodeList replaced = {0};
  FOR_ROLE(edge, link->source, ROLE_OWN_COMDAT) {
    Node *rival = name_index_find(&link->comdats, edge->value);
    Winner winner = rival ? pick_comdat(link, edge->value, rival) : SOURCE;
    if (winner == NEITHER)
      return link_fail(link, &comdat_conflict);
    if (rival && winner == SOURCE)
      list_push(&graph->scratch, &replaced, rival);
    g_hash_table_insert(winners, edge->value, GINT_TO_POINTER(winner));
  }
  if (replaced.count)
    drop_members(link, &replaced);
  return true;
}

static uint32_t stricter_visibility(uint32_t left, uint32_t right) {
  return left == VISIBILITY_HIDDEN || right == VISIBILITY_HIDDEN ? VISIBILITY_HIDDEN
                                                                 : MAX(left, right);
}

// What holds for the symbol whichever side wins.
static void merge_properties(Graph *graph, Node *source, Node *rival) {
  const uint32_t *ours = source->fields;
  const uint32_t *theirs = rival->fields;
  bool variables = source->kind == KIND_VARIABLE && rival->kind == KIND_VARIABLE;
  const struct {
    bool applies;
    unsigned field;
    uint32_t value;
  } merged[] = {
      {true, GLOBAL_VISIBILITY,
       stricter_visibility(ours[GLOBAL_VISIBILITY], theirs[GLOBAL_VISIBILITY])},
      {true, GLOBAL_UNNAMED_ADDR, MIN(ours[GLOBAL_UNNAMED_ADDR], theirs[GLOBAL_UNNAMED_ADDR])},
      {variables && is_declaration(source) && is_declaration(rival), GLOBAL_CONSTANT,
       MIN(ours[GLOBAL_CONSTANT], theirs[GLOBAL_CONSTANT])},
      {variables && linkage_of(source) == LINKAGE_COMMON && linkage_of(rival) == LINKAGE_COMMON,
       GLOBAL_ALIGNMENT, MAX(ours[GLOBAL_ALIGNMENT], theirs[GLOBAL_ALIGNMENT])}};
  for (size_t i = 0; i < G_N_ELEMENTS(merged); i++)
    if (merged[i].applies) {
      global_set_field(graph, source, merged[i].field, merged[i].value);
      global_set_field(graph, rival, merged[i].field, merged[i].value);
    }
}

// In a nodeduplicate comdat, the variable that loses its name keeps its content.
static void keep_loser(Link *link, Node *loser, NodeList *copies) {
  Graph *graph = &link->world->graph;
  if (loser->kind != KIND_VARIABLE) { // an error, though the linker carries on to its end
    link_fail(link, &comdat_conflict);
    return;
  }
  if (is_declaration(loser)) // it has no content to keep
    return;
  Node *copy = node_copy(graph, loser);
  copy->rule = &kept_loser;
  node_leave_open(graph, copy, GLOBAL_DLL_STORAGE);
  node_set_text(graph, copy, "", 0);
  node_remove_role(graph, copy, ROLE_ATTACHMENT);
  global_set_field(graph, copy, GLOBAL_LINKAGE, LINKAGE_PRIVATE);
  copy->parent = loser->parent;
  list_push(&graph->scratch, copies, copy);
}

static bool resolve_symbol(Link *link, Symbol *symbol, Winner comdat_winner, NodeList *copies) {
  Node *source = symbol->source;
  Node *rival = symbol->rival;
  bool appends = linkage_of(source) == LINKAGE_APPENDING;
  if (link->only_needed && !appends && (!rival || !is_declaration(rival)))
    return true;
  if (rival && !appends)
    merge_properties(&link->world->graph, source, rival);
  bool comes_on_demand = has_local_linkage(source) || is_linkonce(source) ||
                         linkage_of(source) == LINKAGE_AVAILABLE_EXTERNALLY;
  if ((comes_on_demand && !rival && !link->override) || is_declaration(source) ||
      (symbol->comdat && comdat_winner == DESTINATION))
    return true;
  Winner winner = pick_symbol(link, source, rival);
  if (winner == NEITHER)
    return link_fail(link, &two_definitions);
  if (winner == SOURCE)
    link_want(link, symbol);
  if (rival && symbol->comdat && comdat_winner == BOTH)
    keep_loser(link, winner == SOURCE ? rival : source, copies);
  return true;
}

void link_want_comdat_of(Link *link, const Symbol *symbol) {
  for (Symbol *member = symbol->comdat ? link_symbol(link, symbol->comdat) : NULL; member;
       member = member->next_in_comdat)
    if (!member->wanted && pick_symbol(link, member->source, member->rival) == SOURCE) {
      // Wanted this late, it wins only if nothing has referred to it yet.
      if (link->mapper.world && member->rival && !is_declaration_for_linker(member->rival))
        give_up(link->world, GAP_LINK_ORDER);
      link_want(link, member);
    }
}

static void demote_discarded_private(Link *link, Symbol *symbol) {
  Graph *graph = &link->world->graph;
  Node *source = symbol->source;
  if (linkage_of(source) != LINKAGE_PRIVATE || is_indirect(source) || is_aliased(graph, source))
    return;
  global_set_field(graph, source, GLOBAL_LINKAGE, LINKAGE_AVAILABLE_EXTERNALLY);
  edge_set(graph, node_edge(source, ROLE_COMDAT), NULL);
  node_explain(graph, source, &discarded_private);
  symbol->comdat = NULL;
  if (link->override) // whether it then comes along unreferenced is not promised
    give_up(link->world, GAP_COMDAT_MEMBER);
}

bool link_resolve(Link *link) {
  Graph *graph = &link->world->graph;
  g_autoptr(GHashTable) winners = g_hash_table_new(NULL, NULL);
  if (!resolve_comdats(link, winners))
    return false;
  link->names = name_index_build(graph, link->destination, ROLE_GLOBAL);
  NodeList copies = {0};
  FOR_ROLE(edge, link->source, ROLE_GLOBAL) {
    Symbol *symbol = link_add_symbol(link, edge->value);
    Winner comdat_winner = GPOINTER_TO_INT(g_hash_table_lookup(winners, symbol->comdat));
    if (symbol->comdat && comdat_winner == DESTINATION)
      demote_discarded_private(link, symbol);
    if (symbol->comdat && is_linkonce(symbol->source)) {
      symbol->next_in_comdat = link_symbol(link, symbol->comdat);
      g_hash_table_insert(link->symbols, symbol->comdat, symbol);
    }
    if (!resolve_symbol(link, symbol, comdat_winner, &copies))
      return false;
  }
  FOR_NODES(copy, copies) {
    module_add_global(graph, copy->parent, copy);
    if (copy->parent == link->source)
      link_want(link, link_add_symbol(link, copy));
  }
  FOR_NODES(wanted, link->wanted)
    link_want_comdat_of(link, link_symbol(link, wanted));
  return true;
}
