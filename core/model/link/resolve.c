// Decides which definitions win.
#include "core/model/link/link.h"
#include "core/model/values.h"

static const DueError two_definitions = {
    .name = "two-definitions", .rule = "Two strong definitions of one symbol cannot be linked."};
static const Rule exported = {
    .text = "Of a dllexport symbol, \"the compiler, assembler and linker know it is externally "
            "referenced and must refrain from deleting the symbol\"."};
static const Rule kept_loser = {.text = "In a nodeduplicate comdat, a definition that loses its "
                                        "name is kept as an otherwise exact private copy."};

uint64_t link_size_of(const Link *link, const Node *module, const Node *variable) {
  const Probe *probe = &link->world->probe;
  return probe->inspector->allocation_size(probe->session, module->ref,
                                           value_type_of(variable)->ref);
}

// The definition with the higher strength wins; in a tie, the destination's does.
static int strength(const Node *global) {
  return is_linkonce(global)                    ? 0
         : is_weak(global)                      ? 1
         : linkage_of(global) == LINKAGE_COMMON ? 2
                                                : 3;
}

Winner link_pick_symbol(const Link *link, const Node *source, const Node *rival) {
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
    return link_size_of(link, link->destination, source) >
                   link_size_of(link, link->destination, rival)
               ? SOURCE
               : DESTINATION;
  return linkage_of(source) == LINKAGE_EXTERNAL && linkage_of(rival) == LINKAGE_EXTERNAL
             ? NEITHER
             : DESTINATION;
}

// In a nodeduplicate comdat, the variable that loses its name keeps its content.
static void keep_loser(Link *link, Node *loser, NodeList *copies) {
  Graph *graph = &link->world->graph;
  if (is_declaration(loser)) // it has no content to keep
    return;
  if (loser->kind != KIND_VARIABLE) {
    give_up(link->world, GAP_COMDAT_MEMBER);
    return;
  }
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
    link_merge_properties(link, symbol);
  bool comes_on_demand = !rival && !link->override &&
                         (has_local_linkage(source) || is_linkonce(source) ||
                          linkage_of(source) == LINKAGE_AVAILABLE_EXTERNALLY);
  bool is_exported = is_linkonce(source) && source->fields[GLOBAL_DLL_STORAGE] == DLL_EXPORT;
  if ((comes_on_demand && !is_exported) || is_declaration(source) || symbol->is_discarded)
    return true;
  if (comes_on_demand)
    node_explain(&link->world->graph, source, &exported);
  Winner winner = link_pick_symbol(link, source, rival);
  if (winner == NEITHER)
    return link_fail(link, &two_definitions);
  if (winner == SOURCE)
    link_want(link, symbol);
  if (winner == SOURCE && rival && !appends && comdat_winner != BOTH &&
      !is_declaration_for_linker(rival))
    list_push(&link->world->graph.scratch, &link->discarded, rival);
  if (rival && symbol->comdat && comdat_winner == BOTH)
    keep_loser(link, winner == SOURCE ? rival : source, copies);
  return true;
}

bool link_resolve(Link *link) {
  Graph *graph = &link->world->graph;
  g_autoptr(GHashTable) winners = g_hash_table_new(nullptr, nullptr);
  if (!link_resolve_comdats(link, winners))
    return false;
  link->names = name_index_build(graph, link->destination, ROLE_GLOBAL);
  NodeList copies = {};
  FOR_ROLE(edge, link->source, ROLE_GLOBAL) {
    Symbol *symbol = link_add_symbol(link, edge->value);
    Winner comdat_winner = GPOINTER_TO_INT(g_hash_table_lookup(winners, symbol->comdat));
    link_join_comdat(link, symbol, comdat_winner);
    if (!resolve_symbol(link, symbol, comdat_winner, &copies))
      return false;
  }
  FOR_NODES(copy, copies) {
    module_add_global(graph, copy->parent, copy);
    if (copy->parent == link->source)
      link_want(link, link_add_symbol(link, copy));
    else
      list_push(&graph->scratch, &link->world->prediction.own_copies, copy);
  }
  FOR_NODES(wanted, link->wanted)
    link_want_comdat_of(link, link_symbol(link, wanted));
  return true;
}
