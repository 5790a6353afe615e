// The link and move-globals steps.
#include "core/model/steps.h"
#include "core/model/erase.h"
#include "core/model/link/link.h"
#include "core/model/preconditions.h"
#include "core/model/replace.h"
#include "core/model/slots.h"
#include "core/model/values.h"

bool link_fail(Link *link, const DueError *error) {
  link->world->prediction.error = error;
  return false;
}

Symbol *link_symbol(const Link *link, const Node *global) {
  return g_hash_table_lookup(link->symbols, global);
}

static Node *rival_of(const NameIndex *names, const Node *global) {
  Node *rival = has_local_linkage(global) ? NULL : name_index_find(names, global);
  return rival && !has_local_linkage(rival) ? rival : NULL;
}

static bool has_user(const Node *global, Kind kind) {
  FOR_USES(use, global)
    if (use->user->kind == kind)
      return true;
  return false;
}

// The verifier holds each call to these attributes of its callee's parameters.
static bool differ_in_calling_rules(const Node *left, const Node *right) {
  static const char *const binding[] = {"inalloca", "preallocated", "swifterror", "immarg"};
  const Node *ours = node_value(left, ROLE_ATTRIBUTES);
  const Node *theirs = node_value(right, ROLE_ATTRIBUTES);
  uint32_t sets = MAX(ours ? ours->edge_count : 0, theirs ? theirs->edge_count : 0);
  for (uint32_t set = 0; ours != theirs && set < sets; set++)
    for (size_t i = 0; i < G_N_ELEMENTS(binding); i++)
      if (!find_attribute(ours, set, binding[i]) != !find_attribute(theirs, set, binding[i]))
        return true;
  return false;
}

Symbol *link_add_symbol(Link *link, Node *global) {
  Symbol *symbol = arena_allocate(&link->world->graph.scratch, sizeof *symbol);
  *symbol = (Symbol){.source = global,
                     .rival = rival_of(&link->names, global),
                     .comdat = comdat_of(global),
                     .was_defined = !is_declaration(global)};
  if (symbol->rival && symbol->rival->kind != global->kind &&
      (linkage_of(global) == LINKAGE_APPENDING || linkage_of(symbol->rival) == LINKAGE_APPENDING)) {
    give_up(link->world, GAP_APPENDING_CLASH);
    symbol->rival = NULL;
  }
  // The clash may be reported even if the definition is not needed.
  if (symbol->rival && symbol->was_defined &&
      (link->only_needed || !link->pulls_in_lazily || symbol->comdat) &&
      linkage_of(global) != LINKAGE_APPENDING && linkage_of(symbol->rival) == LINKAGE_APPENDING)
    give_up(link->world, GAP_APPENDING_CLASH);
  // Modules that disagree on whether a symbol is code or data are not parts of one program.
  if (symbol->rival && MIN(symbol->rival->kind, global->kind) == KIND_VARIABLE &&
      MAX(symbol->rival->kind, global->kind) == KIND_FUNCTION)
    give_up(link->world, GAP_NOT_ONE_PROGRAM);
  // Nor are those that disagree on whether an ifunc's resolver is itself an ifunc.
  if (symbol->rival && (symbol->rival->kind == KIND_IFUNC) != (global->kind == KIND_IFUNC) &&
      (has_user(global, KIND_IFUNC) || has_user(symbol->rival, KIND_IFUNC)))
    give_up(link->world, GAP_NOT_ONE_PROGRAM);
  // Nor those that disagree on how a function is called.
  if (symbol->rival && differ_in_calling_rules(global, symbol->rival))
    give_up(link->world, GAP_NOT_ONE_PROGRAM);
  // A declaration that has met its namesake may or may not count as linked, and lose nocallback.
  if (is_kind(symbol->rival, KIND_FUNCTION) && is_declaration(symbol->rival) &&
      !is_reserved(global) && has_function_attribute(symbol->rival, "nocallback"))
    give_up_on(link->world, symbol->rival, GAP_NOCALLBACK);
  g_hash_table_insert(link->symbols, global, symbol);
  return symbol;
}

void link_want(Link *link, Symbol *symbol) {
  if (!symbol->wanted)
    list_push(&link->world->graph.scratch, &link->wanted, symbol->source);
  symbol->wanted = true;
}

static bool shapes_match(Graph *graph, Node *left, Node *right) {
  if (left == right || (left->kind == KIND_STRUCT && !node_visit(graph, left)))
    return true;
  if (left->code == CODE_STRUCT && right->code == CODE_STRUCT &&
      (left->fields[STRUCT_OPAQUE] || right->fields[STRUCT_OPAQUE]))
    return true;
  if (left->code != right->code || left->edge_count != right->edge_count ||
      memcmp(left->fields, right->fields, kind_field_counts[KIND_TYPE] * sizeof(uint32_t)) != 0)
    return false;
  for (uint32_t i = 0; i < left->edge_count; i++)
    if (!shapes_match(graph, left->edges[i].value, right->edges[i].value))
      return false;
  return true;
}

bool types_merge(Graph *graph, Node *left, Node *right) {
  graph_begin_walk(graph);
  return shapes_match(graph, left, right);
}

typedef struct Sides {
  const Node *destination, *source;
} Sides;

// The source, and whatever the source may replace; or everything, should the link fail.
static bool may_die(const Node *value, const void *context) {
  const Sides *sides = context;
  return is_inside(value, sides->source) || is_inside(value, sides->destination);
}

bool check_link(World *world, const Action *action) {
  Sides sides = {.destination = action_node(action, 0), .source = action_node(action, 1)};
  if (!check_resolved(world, action_node(action, 0)) ||
      !check_resolved(world, action_node(action, 1)) ||
      !check_nothing_pinned(world, may_die, &sides))
    return false;
  NameIndex names = name_index_build(&world->graph, sides.destination, ROLE_GLOBAL);
  FOR_ROLE(edge, sides.source, ROLE_GLOBAL) {
    Node *rival = rival_of(&names, edge->value);
    if (rival &&
        !check_keys_fit(world, rival, edge->value->type == rival->type ? edge->value : NULL))
      return false;
  }
  return true;
}

bool check_move_globals(World *world, const Action *action) {
  if (action_has(action, KEYWORD_IMPORT) && action_node(action, 1)->text_length)
    return refuse(world,
                  "An import parses the source's inline assembly, which needs a registered target.",
                  action_node(action, 1), NULL);
  for (unsigned i = 2; i < action->count; i++) {
    const Node *global = action_node(action, i);
    if (is_declaration(global) || (global->parent->standing && !global->text_length))
      return refuse(world, "IRMover::move takes a list of definitions.", global, NULL);
  }
  return check_link(world, action);
}

// Some object formats reserve a comdat's name for its key, and take no private symbol for that.
static bool has_false_key(Graph *graph, const Node *module) {
  NameIndex comdats = name_index_build(graph, module, ROLE_OWN_COMDAT);
  FOR_ROLE(edge, module, ROLE_GLOBAL)
    if (linkage_of(edge->value) == LINKAGE_PRIVATE && name_index_find(&comdats, edge->value))
      return true;
  return false;
}

static void inherit_target(Link *link) {
  Graph *graph = &link->world->graph;
  Node *ours = link->destination;
  const Node *theirs = link->source;
  node_mark(graph, ours, 0);
  for (unsigned field = MODULE_LAYOUT; field <= MODULE_TRIPLE; field++)
    if (!ours->fields[field])
      ours->fields[field] = theirs->fields[field];
  if (theirs->fields[MODULE_TRIPLE] && theirs->fields[MODULE_TRIPLE] != ours->fields[MODULE_TRIPLE])
    node_leave_open(graph, ours, MODULE_TRIPLE);
  if (theirs->text_length) {
    g_autofree char *assembly = g_strconcat(ours->text, theirs->text, NULL);
    node_set_text(graph, ours, assembly, strlen(assembly));
    if (ours->fields[MODULE_TRIPLE]) // on ARM a directive that selects the instruction set comes
                                     // between
      node_mark(graph, ours, MARK_RENAMED);
  }
}

static void want_listed(Link *link, const Action *action) {
  link->names = name_index_build(&link->world->graph, link->destination, ROLE_GLOBAL);
  FOR_ROLE(edge, link->source, ROLE_GLOBAL)
    link_add_symbol(link, edge->value);
  for (unsigned i = 2; i < action->count; i++)
    link_want(link, link_symbol(link, action_node(action, i)));
}

static bool crosses_address_spaces(Node *alias) {
  for (Node *link = alias; base_object(alias) && link != base_object(alias);
       link = first_operand(link))
    if (link->code == CODE_ADDRSPACECAST || is_constant_data(link))
      return true;
  return false;
}

static bool has_unclear_comdat_member(const World *world, const Node *module) {
  FOR_ROLE(edge, module, ROLE_GLOBAL)
    if (edge->value->kind == KIND_ALIAS &&
        world_has(world, TRAIT_ALIAS_COMDAT_STOPS_AT_ADDRESS_SPACE) &&
        node_edge(module, ROLE_OWN_COMDAT) && crosses_address_spaces(edge->value))
      return true;
  return false;
}

// On ARM, the linker turns these flags into attributes of the module's functions.
static bool has_function_defaults(const World *world, const Node *module) {
  static const char *const keys[] = {"branch-target-enforcement", "branch-protection-pauth-lr",
                                     "guarded-control-stack", "sign-return-address"};
  for (size_t i = 0; i < G_N_ELEMENTS(keys) && module->fields[MODULE_TRIPLE]; i++)
    if (world_has(world, TRAIT_LINK_SPREADS_FLAGS) && module_has_flag(module, keys[i]))
      return true;
  return false;
}

void apply_link(World *world, const Action *action) {
  g_autoptr(GHashTable) symbols = g_hash_table_new(NULL, NULL);
  Link link = {.world = world,
               .destination = action_node(action, 0),
               .source = action_node(action, 1),
               .only_needed = action_has(action, KEYWORD_ONLY_NEEDED),
               .override = action_has(action, KEYWORD_OVERRIDE),
               .pulls_in_lazily = action->kind == STEP_LINK,
               .symbols = symbols,
               .comdats = name_index_build(&world->graph, action_node(action, 0), ROLE_OWN_COMDAT)};
  Prediction *prediction = &world->prediction;
  prediction->merges_types = true;
  // The model merges none, so only a close comparison sees a struct that LLVM has not merged.
  if (world->graph.structs.count)
    node_mark(&world->graph, link.destination, MARK_MERGES_STRUCTS);
  prediction->fills_structs = world_has(world, TRAIT_LINK_FILLS_OPAQUE_STRUCTS);
  // These two set aside the rules that keep the result valid.
  if (action->kind == STEP_MOVE_GLOBALS || link.override)
    give_up(world, GAP_CHOSEN_SYMBOLS);
  if (link.source->standing == STANDING_LAZY_UPGRADED)
    give_up(world, GAP_AUTO_UPGRADE);
  if (action_has(action, KEYWORD_INTERNALIZE) || action_has(action, KEYWORD_IMPORT))
    give_up(world, GAP_IMPORT);
  FOR_ROLE(edge, link.source, ROLE_GLOBAL)
    if (is_named_after_struct(edge->value)) {
      node_mark(&world->graph, link.destination, MARK_MAY_HAVE_MORE);
      prediction->renames_intrinsics = true;
    }
  FOR_NODES(slot, world->slots)
    FOR_EDGES(edge, slot)
      if (is_compound(edge->value)) // the linker may free those that it has replaced
        give_up_on(world, slot, GAP_HELD_CONSTANT);

  bool was_empty = !node_edge(link.destination, ROLE_GLOBAL);
  if (has_function_defaults(world, link.source) || has_function_defaults(world, link.destination))
    give_up(world, GAP_TARGET_FLAGS);
  if (has_unclear_comdat_member(world, link.source) ||
      has_unclear_comdat_member(world, link.destination))
    give_up(world, GAP_COMDAT_MEMBER);
  if (!link.pulls_in_lazily)
    want_listed(&link, action);
  if ((!link.pulls_in_lazily || link_resolve(&link)) && link_move(&link) &&
      link_merge_flags(&link, was_empty))
    inherit_target(&link);
  if (link.destination->fields[MODULE_TRIPLE] && has_false_key(&world->graph, link.destination))
    give_up(world, GAP_PRIVATE_KEY);
  link_note_bystanders(&link);
  destroy_module(world, link.source);
  world->link_count++;
}

void apply_move_globals(World *world, const Action *action) {
  apply_link(world, action);
}
