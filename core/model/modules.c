// The steps that make, copy, move and destroy whole modules.
#include "core/model/erase.h"
#include "core/model/mapper.h"
#include "core/model/preconditions.h"
#include "core/model/replace.h"
#include "core/model/slots.h"
#include "core/model/steps.h"
#include "core/model/values.h"

static const Rule filtered_rule = {
    .text = "A definition that the filter refuses becomes an external declaration."};

static const Rule moved_table_rule = {
    .text = "After a move assignment the destination owns exactly the source's comdats and named "
            "metadata, and finds them by name."};
static const Rule moved_global_rule = {
    .text = "A move assignment leaves the globals as they were, their names included."};

bool check_load(World *, const Action *) {
  return true;
}

// The model does not parse: the module is read back from LLVM.
void apply_load(World *world, const Action *) {
  // A definition of an ODR type completes the declaration that an earlier module holds.
  if (world->odr_types && world->has_identified_types)
    give_up(world, GAP_ODR_COMPLETION);
}

bool check_materialize(World *world, const Action *action) {
  return check_load(world, action);
}

void apply_materialize(World *world, const Action *action) {
  if (action_node(action, 0)->standing == STANDING_LAZY_UPGRADED)
    give_up(world, GAP_AUTO_UPGRADE);
  action_node(action, 0)->standing = STANDING_READ;
  world->prediction.merges_types = true;
}

bool check_new(World *world, const Action *action) {
  return check_load(world, action);
}

void apply_new(World *world, const Action *action) {
  world->prediction.made =
      world_add(world, node_new(&world->graph, KIND_MODULE), action->operands[0].text);
}

bool check_drop(World *world, const Action *action) {
  return check_nothing_pinned(world, is_inside, action_node(action, 0));
}

void apply_drop(World *world, const Action *action) {
  destroy_module(world, action_node(action, 0));
}

bool check_odr_types(World *world, const Action *action) {
  return check_load(world, action);
}

void apply_odr_types(World *world, const Action *) {
  world->odr_types = true;
}

bool check_move_module(World *world, const Action *action) {
  if (!world_has(world, TRAIT_MODULE_MOVES))
    return skip_step(world, GAP_MISSING_CALL, nullptr);
  return check_nothing_pinned(world, is_inside, action_node(action, 1));
}

void apply_move_module(World *world, const Action *action) {
  Graph *graph = &world->graph;
  Node *source = action_node(action, 0);
  Node *destination = action_node(action, 1);
  clear_module(world, destination);
  FOR_EDGES(edge, source) {
    node_add_edge(graph, destination, edge->role, edge->value);
    node_explain(graph, edge->value,
                 is_global(edge->value) ? &moved_global_rule : &moved_table_rule);
  }
  node_explain(graph, destination, &moved_table_rule);
  node_remove_edges(graph, source, 0, source->edge_count);
  node_set_text(graph, destination, source->text, source->text_length);
  memcpy(destination->fields, source->fields, kind_field_counts[KIND_MODULE] * sizeof(uint32_t));
  source->standing = STANDING_MOVED_FROM;
}

static bool is_refused(const Action *action, const Node *global) {
  for (unsigned i = 0; action && i < action->count; i++)
    if (action_node(action, i) == global && !is_declaration(global))
      return true;
  return false;
}

static void keep_guid(World *world, const Node *definition, Node *declaration) {
  if (definition->kind != KIND_FUNCTION || !world_has(world, TRAIT_FILTERED_CLONE_KEEPS_GUID))
    return;
  uint32_t tag = world->probe.inspector->attachment_tag(world->probe.session, "guid");
  Node *guid = node_attachment(definition, tag);
  if (guid && !node_attachment(declaration, tag))
    node_add_in_order(&world->graph, declaration, ROLE_ATTACHMENT, tag, guid);
}

static Node *copy_global(Mapper *mapper, Node *global, bool refused) {
  Graph *graph = &mapper->world->graph;
  Node *copy = nullptr;
  if (refused || is_declaration(global)) {
    copy = global_declare(graph, global);
    mapper_set(mapper, global, copy);
  } else {
    copy = mapper_copy(mapper, global);
    Edge *comdat = node_edge(copy, ROLE_COMDAT);
    if (comdat && comdat->value)
      edge_set(graph, comdat, mapper_copy_once(mapper, comdat->value));
  }
  if (refused) {
    keep_guid(mapper->world, global, copy);
    node_explain(graph, copy, &filtered_rule);
  }
  return copy;
}

// `filter` is the step that lists the refused definitions, or NULL.
static Node *copy_module(Mapper *mapper, Node *source, const Action *filter) {
  Graph *graph = &mapper->world->graph;
  Node *clone = node_copy(graph, source);
  FOR_ROLE(edge, source, ROLE_GLOBAL) {
    bool refused = is_refused(filter, edge->value);
    node_add_edge(graph, clone, ROLE_GLOBAL, copy_global(mapper, edge->value, refused));
    if (refused && is_indirect(edge->value))
      node_mark(graph, clone, MARK_ANY_ORDER);
  }
  FOR_ROLE(edge, source, ROLE_OWN_COMDAT) // only those that have a member
    if (mapper_image(mapper, edge->value))
      node_add_edge(graph, clone, ROLE_OWN_COMDAT, edge->value->image);
  FOR_ROLE(edge, source, ROLE_NAMED)
    node_add_edge(graph, clone, ROLE_NAMED, node_copy(graph, edge->value));
  mapper_remap(mapper, clone);
  return clone;
}

static bool check_filter(World *world, const Action *action, Node *refused) {
  NodeList constants = walk_constant_users(&world->graph, refused);
  list_push(&world->graph.scratch, &constants, refused);
  FOR_NODES(constant, constants) {
    if (constant->kind == KIND_BLOCK_ADDRESS && constant->uses)
      return refuse(world, "The filter must keep a function whose block's address is taken.",
                    refused, constant);
    FOR_USES(use, constant)
      if (is_indirect(use->user) && role_is_use(use->role) && !is_refused(action, use->user))
        return refuse(world,
                      "The filter must not keep an alias or an ifunc and refuse its target. Refuse "
                      "both, or neither.",
                      refused, use->user);
  }
  return true;
}

bool check_clone_module(World *world, const Action *action) {
  for (unsigned i = 0; i < action->count; i++)
    if (action->operands[i].clause == KEYWORD_WITHOUT && !is_declaration(action_node(action, i)) &&
        !check_filter(world, action, action_node(action, i)))
      return false;
  return check_resolved(world, action_node(action, 0));
}

void apply_clone_module(World *world, const Action *action) {
  Mapper mapper = mapper_begin(world);
  mapper.renumbers_atoms = true;
  Node *clone = copy_module(&mapper, action_node(action, 0), action);
  world->prediction.made = world_add(world, clone, action->operands[1].text);
  if (action_has(action, KEYWORD_WITHOUT))
    give_up(world, GAP_CHOSEN_IMAGES);
  mapper_keep_if_asked(&mapper, action);
}

// Readers bring old IR up to date, in ways that no document lists.
static bool is_upgraded_on_reading(const World *world, const Node *node) {
  if (node->kind == KIND_FUNCTION)
    return is_named_after_struct(node) ||
           (!find_live_user(world, node, nullptr) && g_str_has_prefix(node->text, "llvm.dbg."));
  if (node->kind == KIND_IFUNC) // LangRef gives it no unnamed_addr, though the parser takes one
    return node->fields[GLOBAL_UNNAMED_ADDR];
  if (node->kind == KIND_EXPRESSION) // folding it further may do away with a use of a global
    return world->probe.inspector->canonical(world->probe.session, node->ref) != node->ref;
  if (is_call(node)) {
    const Node *callee = strip_casts(callee_of(node));
    return !has_function_attribute(node_enclosing(node, KIND_FUNCTION), "strictfp") &&
           (has_function_attribute(node, "strictfp") ||
            (callee->kind == KIND_FUNCTION && has_function_attribute(callee, "strictfp")));
  }
  return world->odr_types && node->code == CODE_DI_IDENTIFIED_TYPE; // the context may supply it
}

// What only the bitcode reader brings up to date: old spellings of attributes, and of Objective-C's
// runtime calls. The text parser leaves them, so a loaded module may still have them.
static bool is_upgraded_in_bitcode(const Node *node) {
  static const char *const attributes[] = {
      "no-frame-pointer-elim", "no-frame-pointer-elim-non-leaf", "null-pointer-is-valid",
      "implicit-section-name", "amdgpu-unsafe-fp-atomics",       "denormal-fp-math",
      "denormal-fp-math-f32",  "uniform-work-group-size"};
  static const char marker[] = "clang.arc.retainAutoreleasedReturnValueMarker";
  if (node->kind != KIND_FUNCTION && !is_call(node))
    return node->kind == KIND_NAMED && strcmp(node->text, marker) == 0;
  for (size_t i = 0; i < G_N_ELEMENTS(attributes); i++)
    if (has_function_attribute(node, attributes[i]))
      return true;
  return node->kind == KIND_FUNCTION && strcmp(node->text, "clang.arc.use") == 0;
}

// Bitcode holds an instruction's location as its parts, and not whether it was distinct.
static void unique_locations(Graph *graph, Node *module) {
  NodeList reached = walk_reached(graph, module);
  FOR_NODES(node, reached)
    FOR_ROLE(edge, node, ROLE_ATTACHMENT)
      if (edge->tag == ATTACHMENT_DBG && edge->value->code == CODE_DI_LOCATION &&
          edge->value->storage == STORAGE_DISTINCT) {
        Node *twin = node_copy(graph, edge->value);
        twin->storage = STORAGE_UNIQUED;
        edge_set(graph, edge, graph_unique(graph, twin));
      }
}

// What a reader makes of a module that has been written out.
static Node *reread_module(World *world, Node *source, bool as_bitcode) {
  NodeList reached = walk_reached(&world->graph, source);
  FOR_NODES(node, reached)
    if (is_upgraded_on_reading(world, node) || (as_bitcode && is_upgraded_in_bitcode(node)))
      give_up(world, GAP_AUTO_UPGRADE);
  Mapper mapper = mapper_begin(world);
  mapper.only_copies = true;
  Node *copy = copy_module(&mapper, source, nullptr);
  if (as_bitcode)
    unique_locations(&world->graph, copy);
  node_leave_open(&world->graph, copy, MODULE_LAYOUT);
  world->prediction.merges_types = true;
  return copy;
}

static bool has_current_debug_version(const Node *module) {
  enum { VALUE = 2, CURRENT_VERSION = 3 };
  const Node *flag = module_flag(module, "Debug Info Version");
  const Node *version = flag && flag->edge_count > VALUE ? flag->edges[VALUE].value : nullptr;
  return is_kind(version, KIND_NUMBER) && constant_bits(version) == CURRENT_VERSION;
}

bool check_writable(World *world, Node *module) {
  FOR_ROLE(edge, module, ROLE_GLOBAL)
    FOR_USES(use, edge->value)
      if (use->user->kind == KIND_DSO_LOCAL && value_type_of(edge->value)->code != CODE_FUNCTION)
        return refuse(world,
                      "dso_local_equivalent takes a function, an alias of one or an ifunc. The "
                      "verifier does not check that, but a reader does.",
                      edge->value, use->user);
  if (!has_current_debug_version(module)) {
    NodeList reached = walk_reached(&world->graph, module);
    FOR_NODES(node, reached)
      if (node->code == CODE_DI_LOCATION || node->code == CODE_DI_ASSIGN_ID ||
          node->code == CODE_DI_UNIT ||
          (is_global(node) && node_attachment(node, ATTACHMENT_DBG)) ||
          (node->kind == KIND_NAMED && g_str_has_prefix(node->text, "llvm.dbg.")))
        return refuse(world,
                      "A reader drops debug info unless the module has the flag \"Debug Info "
                      "Version\", with the value 3. Add it.",
                      node, module);
  }
  return check_resolved(world, module);
}

static bool has_global_in_odr_type(Graph *graph, const Node *module) {
  NodeList above = {};
  graph_begin_walk(graph);
  FOR_ROLE(edge, module, ROLE_GLOBAL)
    list_push(&graph->scratch, &above, edge->value);
  FOR_NODES(node, above) {
    if (node->kind == KIND_NODE && node->code == CODE_DI_IDENTIFIED_TYPE)
      return true;
    FOR_USES(use, node)
      if (use->user->kind >= KIND_AGGREGATE && node_visit(graph, use->user))
        list_push(&graph->scratch, &above, use->user);
  }
  return false;
}

bool check_round_trip(World *world, const Action *action) {
  if (world->odr_types && has_global_in_odr_type(&world->graph, action_node(action, 0)))
    return skip_step(world, GAP_SHARED_ODR_TYPE, nullptr);
  return check_writable(world, action_node(action, 0));
}

void apply_round_trip(World *world, const Action *action) {
  world->prediction.made = world_add(
      world, reread_module(world, action_node(action, 0), action_has(action, KEYWORD_BITCODE)),
      action->operands[1].text);
}

bool check_copy_context(World *world, const Action *action) {
  return check_round_trip(world, action);
}

void apply_copy_context(World *world, const Action *action) {
  world->prediction.made = world_add(world, reread_module(world, action_node(action, 0), true),
                                     action->operands[1].text);
}

Node *module_make_lazy(World *world, Node *module) {
  Node *lazy = reread_module(world, module, true);
  lazy->standing =
      prediction_lacks(&world->prediction, EXTENT_RESULT) ? STANDING_LAZY_UPGRADED : STANDING_LAZY;
  destroy_module(world, module);
  return world_add(world, lazy, lazy->label);
}
