// Decides which comdats win, and keeps their members together.
#include "core/model/erase.h"
#include "core/model/link/link.h"
#include "core/model/replace.h"
#include "core/model/values.h"

static const DueError comdat_conflict = {
    .name = "comdat-conflict", .rule = "Two comdats of one name must meet their selection kind."};
static const Rule replaced_member = {
    .text = "What is left of a comdat that the source replaces becomes a plain "
            "external declaration, or goes."};

typedef enum Likeness { SAME, UNCLEAR, DIFFERENT } Likeness;

static bool is_plain_data(const Node *constant) {
  return is_between(constant, KIND_NUMBER, KIND_ZERO);
}

// Whether constants of the two modules are the same data once those are linked.
static Likeness compare_data(Graph *graph, Node *ours, Node *theirs) {
  if (ours == theirs)
    return SAME;
  if (is_between(ours, KIND_TYPE, KIND_STRUCT) && is_between(theirs, KIND_TYPE, KIND_STRUCT))
    return types_merge(graph, ours, theirs) ? SAME : UNCLEAR;
  if (!is_constant(ours) || !is_constant(theirs) || !types_merge(graph, ours->type, theirs->type))
    return UNCLEAR;
  if (is_global(ours) && is_global(theirs))
    return ours->text_length && same_text(ours, theirs) && !has_local_linkage(ours) &&
                   !has_local_linkage(theirs)
               ? SAME
               : UNCLEAR;
  if (is_plain_data(ours) && is_plain_data(theirs))
    return same_text(ours, theirs) ? SAME : DIFFERENT;
  if (ours->kind != theirs->kind || ours->edge_count != theirs->edge_count ||
      (ours->kind == KIND_EXPRESSION &&
       memcmp(ours->fields, theirs->fields,
              kind_field_counts[KIND_EXPRESSION] * sizeof(uint32_t)) != 0))
    return UNCLEAR;
  Likeness likeness = SAME;
  for (uint32_t i = 0; i < ours->edge_count; i++) {
    Likeness part = compare_data(graph, ours->edges[i].value, theirs->edges[i].value);
    likeness = MAX(likeness, part);
  }
  return ours->kind == KIND_AGGREGATE ? likeness : MIN(likeness, UNCLEAR);
}

static Node *key_of(const Node *comdat) {
  return find_child(comdat->parent, ROLE_GLOBAL, comdat->text, comdat->text_length);
}

// The defined variable that gives a comdat its size and content, or NULL.
static Node *leader_of(const Node *comdat) {
  Node *leader = base_object(key_of(comdat));
  return is_kind(leader, KIND_VARIABLE) && !is_declaration(leader) ? leader : nullptr;
}

static Winner pick_comdat(Link *link, const Node *source, Node *rival) {
  Selection selection = source->fields[COMDAT_SELECTION];
  Selection other = rival->fields[COMDAT_SELECTION];
  if (source->uses && !rival->uses)
    give_up(link->world, GAP_COMDAT_SELECTION);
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
  Node *ours = leader_of(source);
  Node *theirs = leader_of(rival);
  if (!ours || !theirs) {
    give_up(link->world, GAP_COMDAT_SELECTION);
    return NEITHER;
  }
  uint64_t our_size = link_size_of(link, link->source, ours);
  uint64_t their_size = link_size_of(link, link->destination, theirs);
  if (selection == SELECTION_EXACT_MATCH) {
    if (link->source->standing) // its constants are not the ones that the model has seen
      give_up(link->world, GAP_LAZY_CONSTANTS);
    Likeness likeness =
        compare_data(&link->world->graph, first_operand(ours), first_operand(theirs));
    if (likeness == UNCLEAR && our_size == their_size)
      give_up(link->world, GAP_UNCLEAR_EQUALITY);
    return likeness == SAME || (likeness == UNCLEAR && our_size == their_size) ? DESTINATION
                                                                               : NEITHER;
  }
  if (selection == SELECTION_SAME_SIZE)
    return our_size == their_size ? DESTINATION : NEITHER;
  return our_size > their_size ? SOURCE : DESTINATION;
}

static void drop_member(Link *link, Node *member) {
  World *world = link->world;
  Graph *graph = &world->graph;
  bool is_used = find_live_user(world, member, nullptr);
  bool has_users = world->probe.inspector->has_dead_user(world->probe.session, member->ref);
  FOR_USES(use, member)
    has_users |= role_is_use(use->role);
  if (!is_used) {
    // The linker erases the member unless a dead constant still uses it, and LLVM does not say how
    // long dead constants live.
    if (has_users)
      give_up(world, GAP_DEAD_CONSTANTS);
    erase_global(world, member);
    return;
  }
  if (member->kind == KIND_ALIAS) {
    Node *declaration = global_declare(graph, member);
    list_push(&graph->scratch, &link->discarded, declaration);
    node_explain(graph, declaration, &replaced_member);
    module_add_global(graph, link->destination, declaration);
    replace_all_uses(world, member, declaration);
    erase_global(world, member);
    return;
  }
  delete_definition(world, member);
  node_leave_open(graph, member, GLOBAL_EXTRAS);
  list_push(&graph->scratch, &link->discarded, member);
  edge_set(graph, node_edge(member, ROLE_COMDAT), nullptr);
  node_explain(graph, member, &replaced_member);
}

static void drop_members(Link *link, const NodeList *replaced) {
  static const Kind order[] = {KIND_ALIAS, KIND_VARIABLE, KIND_FUNCTION};
  NodeList members = {};
  for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
    FOR_ROLE(edge, link->destination, ROLE_GLOBAL)
      if (edge->value->kind == order[i] && list_contains(replaced, comdat_of(edge->value)))
        list_push(&link->world->graph.scratch, &members, edge->value);
  FOR_NODES(member, members)
    drop_member(link, member);
}

bool link_resolve_comdats(Link *link, GHashTable *winners) {
  Graph *graph = &link->world->graph;
  NodeList replaced = {};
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

static bool is_aliased(Graph *graph, Node *global) {
  NodeList constants = walk_constant_users(graph, global);
  list_push(&graph->scratch, &constants, global);
  FOR_NODES(constant, constants)
    FOR_USES(use, constant)
      if (use->user->kind == KIND_ALIAS && base_object(use->user) == global)
        return true;
  return false;
}

// A discarded local that is still used must stay in some form, but not as a second definition.
static void demote(Link *link, Symbol *symbol) {
  Graph *graph = &link->world->graph;
  Node *source = symbol->source;
  if (linkage_of(source) == LINKAGE_INTERNAL) {
    node_leave_open(graph, source, GLOBAL_LINKAGE);
    const Node *key = key_of(symbol->comdat);
    if (key && has_local_linkage(key))
      give_up(link->world, GAP_COMDAT_SELECTION);
  }
  global_set_field(graph, source, GLOBAL_LINKAGE, LINKAGE_AVAILABLE_EXTERNALLY);
  edge_set(graph, node_edge(source, ROLE_COMDAT), nullptr);
  symbol->comdat = nullptr;
  symbol->is_discarded = false;
  if (link->override) // an unreferenced member may or may not be linked then
    give_up(link->world, GAP_COMDAT_MEMBER);
}

void link_join_comdat(Link *link, Symbol *symbol, Winner comdat_winner) {
  Graph *graph = &link->world->graph;
  Node *source = symbol->source;
  if (!symbol->comdat)
    return;
  if (comdat_winner != DESTINATION) {
    symbol->next_in_comdat = link_symbol(link, symbol->comdat);
    g_hash_table_insert(link->symbols, symbol->comdat, symbol);
    return;
  }
  symbol->is_discarded = true;
  if (has_local_linkage(source) && !is_indirect(source) && !is_aliased(graph, source))
    demote(link, symbol);
}

// A member that loses its name to a definition outside the comdat stays behind.
static bool comes_with_comdat(const Link *link, const Symbol *member) {
  if (is_linkonce(member->source))
    return link_pick_symbol(link, member->source, member->rival) == SOURCE;
  return !member->rival || is_declaration(member->rival);
}

void link_want_comdat_of(Link *link, const Symbol *symbol) {
  for (Symbol *member = symbol->comdat ? link_symbol(link, symbol->comdat) : nullptr; member;
       member = member->next_in_comdat) {
    if (member->wanted || !comes_with_comdat(link, member))
      continue;
    // A member that is first wanted during the move replaces its rival only if nothing has referred
    // to it yet.
    if (link->mapper.world && member->rival && !is_declaration_for_linker(member->rival))
      give_up(link->world, GAP_LINK_ORDER);
    // A local alias holds no data, so the comdat is whole without it.
    if (is_indirect(member->source) && has_local_linkage(member->source))
      give_up(link->world, GAP_COMDAT_MEMBER);
    link_want(link, member);
  }
}
