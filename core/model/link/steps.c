// The link and move-globals steps.
#include "core/model/steps.h"
#include "core/model/erase.h"
#include "core/model/link/link.h"
#include "core/model/preconditions.h"
#include "core/model/replace.h"
#include "core/model/slots.h"
#include "core/model/values.h"

typedef struct Sides {
  const Node *destination, *source;
} Sides;

// Whether a link may free the value: it is in the source or the source may replace it. A failed
// link frees the destination too.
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
    Node *rival = link_rival_of(&names, edge->value);
    if (rival &&
        !check_keys_fit(world, rival, edge->value->type == rival->type ? edge->value : nullptr))
      return false;
  }
  return true;
}

bool check_move_globals(World *world, const Action *action) {
  if (action_has(action, KEYWORD_IMPORT) && action_node(action, 1)->text_length)
    return refuse(world,
                  "An import parses the source's inline assembly, which needs a registered target.",
                  action_node(action, 1), nullptr);
  for (unsigned i = 2; i < action->count; i++) {
    const Node *global = action_node(action, i);
    if (is_declaration(global) || (global->parent->standing && !global->text_length))
      return refuse(world, "IRMover::move takes a list of definitions.", global, nullptr);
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
    g_autofree char *assembly = g_strconcat(ours->text, theirs->text, nullptr);
    node_set_text(graph, ours, assembly, strlen(assembly));
    // On ARM, a directive that selects the instruction set comes between the two pieces.
    if (ours->fields[MODULE_TRIPLE])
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
    if (world_has(world, TRAIT_LINK_SPREADS_FLAGS) && module_flag(module, keys[i]))
      return true;
  return false;
}

void apply_link(World *world, const Action *action) {
  g_autoptr(GHashTable) symbols = g_hash_table_new(nullptr, nullptr);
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
  // The model merges no structs, so a struct that LLVM fails to merge would pass the fast
  // comparison. This mark forces the slow one.
  if (world->graph.structs.count)
    node_mark(&world->graph, link.destination, MARK_MERGES_STRUCTS);
  prediction->fills_structs = world_has(world, TRAIT_LINK_FILLS_OPAQUE_STRUCTS);
  // move-globals and override bypass the symbol resolution that keeps the result valid.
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
