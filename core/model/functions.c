// The steps that clone functions and blocks, and inline calls.
#include "core/model/erase.h"
#include "core/model/mapper.h"
#include "core/model/preconditions.h"
#include "core/model/replace.h"
#include "core/model/slots.h"
#include "core/model/steps.h"
#include "core/model/values.h"

#include <string.h>

static const Rule units_rule = {
    .text = "A clone into another module lists its new compile units in llvm.dbg.cu."};
static const Rule argument_index_rule = {
    .text = "An attribute that counts arguments must follow when some are removed."};

// What clone-function and clone-into have in common.
typedef struct Cloning {
  Node *original, *destination;
  const Operand *name;
  Node *old_type, *new_type;
} Cloning;

static Cloning cloning_of(const Action *action) {
  Node *original = action_node(action, 0);
  if (action->kind == STEP_CLONE_FUNCTION)
    return (Cloning){original, original->parent, &action->operands[1], nullptr, nullptr};
  Cloning cloning = {original, action_node(action, 1), &action->operands[2], nullptr, nullptr};
  const Operand *retype = action_clause(action, KEYWORD_RETYPE);
  if (retype) {
    cloning.old_type = value_type_of(retype[0].node);
    cloning.new_type = value_type_of(retype[1].node);
  }
  return cloning;
}

// With `inside_struct`, `wanted` counts only inside a named struct, which a type mapper cannot
// rebuild.
static bool mentions_type(Graph *graph, Node *type, const Node *wanted, bool inside_struct) {
  if (!type || (type == wanted && !inside_struct))
    return type;
  if (type->kind == KIND_STRUCT && !node_visit(graph, type))
    return false;
  FOR_EDGES(edge, type)
    if (mentions_type(graph, edge->value, wanted, inside_struct && type->kind != KIND_STRUCT))
      return true;
  return false;
}

// A mapper gives a constant its new type, but keeps its elements and cannot convert a number.
static bool can_be_retyped(Mapper *mapper, Node *constant) {
  const Node *type = map_type(mapper, constant->type);
  if (constant->kind != KIND_AGGREGATE)
    return type == constant->type ||
           (constant->kind != KIND_NUMBER && constant->kind != KIND_DATA &&
            (constant->kind != KIND_ZERO ||
             (constant->type->code >= CODE_POINTER && type->code >= CODE_POINTER &&
              (constant->type->code == CODE_POINTER) == (type->code == CODE_POINTER))));
  if (type->code != constant->type->code || type_element_count(type) != constant->edge_count)
    return false;
  for (uint32_t i = 0; i < constant->edge_count; i++)
    if (map_type(mapper, constant->edges[i].value->type) != type_element(type, i))
      return false;
  return true;
}

static bool check_retype(Mapper *mapper, const Node *original, const NodeList *reached) {
  static const char rule[] =
      "A type can be retyped only where the new one fits: a struct that begins with the old one's "
      "members, and no constant, other struct or unmapped global built on the old one.";
  World *world = mapper->world;
  const Node *old = mapper->old_type;
  const Node *fresh = mapper->new_type;
  if ((fresh->code == CODE_FUNCTION) != (old->code == CODE_FUNCTION) ||
      (old != fresh && (old == original->type || old == value_type_of(original))))
    return refuse(world, rule, old, nullptr);
  FOR_NODES(node, *reached)
    if (is_global(node) ? node != original && !mapper_image(mapper, node) &&
                              map_type(mapper, node->type) != node->type
                        : is_constant(node) && !can_be_retyped(mapper, node))
      return refuse(world, rule, node, nullptr);
  bool extends = struct_extends(fresh, old);
  bool fits = type_has_zero(old) && type_has_zero(fresh);
  Graph *graph = &world->graph;
  graph_begin_walk(graph);
  FOR_NODES(node, *reached) {
    // Unless the new type extends the old one, the old one may appear only in attributes.
    fits = fits && !mentions_type(graph, node->type, old, extends) &&
           !(node->kind == KIND_FUNCTION && node != original &&
             mentions_type(graph, value_type_of(node), old, false));
    FOR_EDGES(edge, node)
      fits = fits && (edge->role != ROLE_TYPE || (is_global(node) && node != original) ||
                      !mentions_type(graph, edge->value, old, extends));
  }
  return fits || doubt(world, rule, old, nullptr);
}

// Maps what the step lists. In a clone into another module, any other global maps to its namesake
// there.
static Mapper begin_cloning(World *world, const Action *action, const Cloning *cloning) {
  Mapper mapper = mapper_begin(world);
  mapper.old_type = cloning->old_type;
  mapper.new_type = cloning->new_type;
  mapper_set_clause(&mapper, action, KEYWORD_MAP);
  if (cloning->destination == cloning->original->parent)
    return mapper;
  NameIndex names = name_index_build(&world->graph, cloning->destination, ROLE_GLOBAL);
  FOR_ROLE(edge, cloning->original->parent, ROLE_GLOBAL) {
    Node *namesake = name_index_find(&names, edge->value);
    if (namesake && !mapper_image(&mapper, edge->value))
      mapper_set(&mapper, edge->value, namesake);
  }
  return mapper;
}

static bool check_image(Mapper *mapper, const Cloning *cloning, Node *original, Node *image) {
  World *world = mapper->world;
  if (map_type(mapper, original->type) != image->type || !is_constant(image) ||
      (original->kind == KIND_ARGUMENT && original->parent != cloning->original))
    return refuse(world,
                  "A global, or an argument of the function, maps to a constant of its own type.",
                  original, image);
  return check_not_foreign(world, cloning->destination, image);
}

bool check_clone_into(World *world, const Action *action) {
  Cloning cloning = cloning_of(action);
  Node *original = cloning.original;
  if (find_child(cloning.destination, ROLE_GLOBAL, cloning.name->text, cloning.name->length) ||
      g_str_has_prefix(cloning.name->text, "llvm."))
    return refuse(world, "The clone needs a name that is free.", nullptr, nullptr);
  if (!check_block_addresses_stay_inside(world, original) || !check_resolved(world, original))
    return false;
  Mapper mapper = begin_cloning(world, action, &cloning);
  for (const Operand *pair = action->operands; pair < action->operands + action->count; pair++)
    if (pair->clause == KEYWORD_MAP && pair->type != OPERAND_REPLACEMENT &&
        !check_image(&mapper, &cloning, pair[0].node, pair[1].node))
      return false;
  NodeList reached = walk_reached(&world->graph, original);
  if (cloning.old_type && !check_retype(&mapper, original, &reached))
    return false;
  bool across = cloning.destination != original->parent;
  bool takes_name = has_text(original, cloning.name->text, cloning.name->length);
  FOR_NODES(node, reached) {
    Node *image =
        is_global(node) || node->kind == KIND_ARGUMENT ? mapper_image(&mapper, node) : nullptr;
    // The addresses of the original's blocks become the clone's, whichever function the original
    // maps to.
    bool wrappers_fit = node == original && is_kind(image, KIND_FUNCTION) && !is_reserved(image);
    if (image && is_global(node) &&
        (!check_image(&mapper, &cloning, node, image) ||
         !(wrappers_fit || check_wrappers_fit(world, node, image))))
      return false;
    bool is_used = node != original || original->uses;
    if (across && is_global(node) && !image && is_used &&
        !(node == original && takes_name && !action_has(action, KEYWORD_MAP) && !cloning.old_type))
      return refuse(world,
                    "A clone into another module needs an image there for every global that it "
                    "refers to. Declare it there, or map it.",
                    node, nullptr);
    if (across && is_global(node) && !image &&
        has_text(node, cloning.name->text, cloning.name->length) && node != original)
      return refuse(world, "The clone needs a name that is free.", node, nullptr);
    if (node->code == CODE_MUSTTAIL_CALL && node->kind == KIND_INSTRUCTION &&
        action_has(action, KEYWORD_MAP) &&
        !doubt(world, "A musttail call ties down the function's signature.", node, nullptr))
      return false;
  }
  return true;
}

static const Node *subprogram_of(const Node *scope) {
  enum { VARIABLE_SCOPE = 0, BLOCK_SCOPE = 1 };
  while (scope && scope->code != CODE_DI_SUBPROGRAM) {
    if (scope->code != CODE_DI_BLOCK && scope->code != CODE_DI_VARIABLE)
      return nullptr;
    scope = scope->edges[scope->code == CODE_DI_BLOCK ? BLOCK_SCOPE : VARIABLE_SCOPE].value;
  }
  return scope;
}

// A pointer or a qualified type has no scope, and goes with the type that it is made from.
static bool may_be_local_type(const Mapper *mapper, const Node *type) {
  enum { TYPE_SCOPE = 1 };
  if (!mapper->context || !world_has(mapper->world, TRAIT_CLONE_COPIES_LOCAL_TYPES))
    return false;
  const Node *scope = type->edges[TYPE_SCOPE].value;
  return scope ? subprogram_of(scope) == mapper->context
               : strcmp(type->label, "DIDerivedType") == 0;
}

static bool is_static_variable(const Node *node) {
  return is_kind(node, KIND_NODE) && strcmp(node->label, "DIGlobalVariableExpression") == 0;
}

// A function's static variables are not cloned with it, so the clone's subprogram does not retain
// them.
static void release_static_variables(Graph *graph, Node *subprogram) {
  enum { RETAINED_NODES = 7 };
  Edge *edge = &subprogram->edges[RETAINED_NODES];
  Node *kept = edge->value ? node_copy(graph, edge->value) : nullptr;
  for (uint32_t i = kept ? kept->edge_count : 0; i-- > 0;)
    if (is_static_variable(kept->edges[i].value))
      node_remove_edges(graph, kept, i, 1);
  if (kept && kept->edge_count < edge->value->edge_count)
    edge_set(graph, edge, graph_unique(graph, kept));
}

static bool belongs_to_module(const Mapper *mapper, const Node *node) {
  if (is_static_variable(node) && world_has(mapper->world, TRAIT_RETAINED_LOCAL_TYPES))
    return true;
  if (node->code == CODE_DI_TYPE || node->code == CODE_DI_IDENTIFIED_TYPE)
    return !may_be_local_type(mapper, node);
  const Node *subprogram = subprogram_of(node);
  return node->code == CODE_DI_UNIT || (subprogram && subprogram != mapper->context);
}

// The index that an argument has in the clone, or -1 if it is left out.
static uint32_t kept_index(const Mapper *mapper, const Node *original, uint32_t index) {
  uint32_t kept = 0;
  FOR_ROLE(edge, original, ROLE_ARGUMENT) {
    bool is_kept = mapper_image(mapper, edge->value)->kind == KIND_ARGUMENT;
    if (!index--)
      return is_kept ? kept : UINT32_MAX;
    kept += is_kept;
  }
  return UINT32_MAX;
}

static Node *follow_argument_indices(const Mapper *mapper, const Node *original, Node *list) {
  Graph *graph = &mapper->world->graph;
  const Node *size = find_attribute(list, 0, "allocsize");
  if (!size)
    return list;
  Node *moved = node_copy(graph, size);
  bool lost = false;
  for (unsigned i = 0; i < 2; i++) {
    moved->fields[i] = kept_index(mapper, original, size->fields[i]);
    lost |= moved->fields[i] == UINT32_MAX && size->fields[i] != UINT32_MAX;
  }
  Node *followed =
      attributes_replace(graph, list, 0, size, lost ? nullptr : graph_unique(graph, moved));
  return followed;
}

// Gives the clone its arguments, type and attributes: an argument that has an image is left out.
static void copy_signature(Mapper *mapper, Node *clone, const Node *original) {
  Graph *graph = &mapper->world->graph;
  Node *type = node_copy(graph, value_type_of(original));
  const Node *old_list = node_value(original, ROLE_ATTRIBUTES);
  Node *list = old_list ? node_copy(graph, old_list) : node_new(graph, KIND_ATTRIBUTE_LIST);
  uint32_t kept = 0;
  FOR_ROLE(edge, original, ROLE_ARGUMENT) {
    if (!mapper_image(mapper, edge->value)) {
      node_add_edge(graph, clone, ROLE_ARGUMENT, mapper_copy(mapper, edge->value));
      kept++;
      continue;
    }
    node_remove_edges(graph, type, 1 + kept, 1);
    if (FIRST_PARAMETER_SET + kept < list->edge_count)
      node_remove_edges(graph, list, FIRST_PARAMETER_SET + kept, 1);
  }
  type = graph_unique(graph, type);
  list = attributes_settle(graph, list);
  Node *followed = follow_argument_indices(mapper, original, list);
  if (followed != list)
    node_explain(graph, clone, &argument_index_rule);
  edge_set(graph, node_edge(clone, ROLE_ATTRIBUTES), followed);
  edge_set(graph, node_edge(clone, ROLE_TYPE), type);
  if (clone->type->edge_count) { // a typed pointer
    Node *pointer = node_copy(graph, clone->type);
    edge_set(graph, &pointer->edges[0], type);
    clone->type = graph_unique(graph, pointer);
  }
  clone->type = map_type(mapper, clone->type);
}

static void list_new_units(const Mapper *mapper, Node *module) {
  Graph *graph = &mapper->world->graph;
  FOR_NODES(node, mapper->nodes)
    if (node->code == CODE_DI_UNIT) {
      Node *units = module_named(graph, module, "llvm.dbg.cu");
      node_add_edge(graph, units, ROLE_METADATA, node->image);
      node_mark(graph, units, MARK_ANY_ORDER);
      node_explain(graph, units, &units_rule);
    }
}

static bool has_locations(Graph *graph, Node *function) {
  NodeList code = walk_owned(graph, function);
  FOR_NODES(node, code)
    if (node->kind == KIND_RECORD || node_attachment(node, ATTACHMENT_DBG))
      return true;
  return false;
}

static bool reaches_distinct_type(Graph *graph, Node *function) {
  NodeList reached = walk_reached(graph, function);
  FOR_NODES(node, reached)
    if (node->kind == KIND_NODE && node->storage == STORAGE_DISTINCT &&
        (node->code == CODE_DI_TYPE || node->code == CODE_DI_IDENTIFIED_TYPE))
      return true;
  return false;
}

void apply_clone_into(World *world, const Action *action) {
  Graph *graph = &world->graph;
  Cloning cloning = cloning_of(action);
  Node *original = cloning.original;
  bool across = cloning.destination != original->parent;
  bool tailored = action_has(action, KEYWORD_MAP) || cloning.old_type;
  Node *clone = node_copy(graph, original);
  node_set_text(graph, clone, cloning.name->text, cloning.name->length);
  edge_set(graph, node_edge(clone, ROLE_COMDAT), nullptr);
  module_add_global(graph, cloning.destination, clone);

  Mapper mapper = begin_cloning(world, action, &cloning);
  mapper.renumbers_atoms = true;
  if (!across) {
    mapper.shares = belongs_to_module;
    mapper.context = node_attachment(original, ATTACHMENT_DBG);
    mapper.keeps_metadata = world_has(world, TRAIT_LOCAL_CLONE_SHARES_METADATA) &&
                            !has_locations(graph, original) &&
                            (action->kind == STEP_CLONE_FUNCTION || !tailored);
    mapper.leaves_map_open = action_has(action, KEYWORD_KEEP_MAP) &&
                             (mapper.keeps_metadata || reaches_distinct_type(graph, original));
  }
  copy_signature(&mapper, clone, original);
  FOR_ROLE(edge, original, ROLE_BLOCK) {
    node_add_edge(graph, clone, ROLE_BLOCK, mapper_copy(&mapper, edge->value));
    FOR_ROLE(part, edge->value, ROLE_INSTRUCTION)
      world->prediction.listed_returns +=
          action->kind == STEP_CLONE_INTO && strcmp(part->value->label, "ret") == 0;
  }
  mapper_remap(&mapper, clone);
  if (across)
    list_new_units(&mapper, cloning.destination);
  else if (node_attachment(clone, ATTACHMENT_DBG) != mapper.context)
    release_static_variables(graph, node_attachment(clone, ATTACHMENT_DBG));
  if (is_declaration(original) &&
      node_edge(original, ROLE_ATTACHMENT)) // LLVM copies attachments with the body
    give_up_on(world, clone, GAP_CLONED_DECLARATION);
  if (across || tailored)
    give_up(world, GAP_CHOSEN_IMAGES);
  mapper_keep_if_asked(&mapper, action);
}

bool check_clone_function(World *world, const Action *action) {
  return check_clone_into(world, action);
}

void apply_clone_function(World *world, const Action *action) {
  apply_clone_into(world, action);
}

bool check_clone_block(World *world, const Action *action) {
  Node *block = action_node(action, 0);
  bool replaces = action_has(action, KEYWORD_REPLACE);
  bool fits = !replaces || block != node_value(block->parent, ROLE_BLOCK);
  FOR_USES(use, block)
    fits &= replaces || use->role != ROLE_INCOMING;
  FOR_EDGES(edge, block) {
    const Node *instruction = edge->value;
    fits &= replaces || (instruction->code != CODE_PHI && instruction->code != CODE_PAD &&
                         instruction->code != CODE_CATCHSWITCH);
  }
  if (!fits)
    return refuse(world,
                  "A cloned block has no predecessors, and no phi knows it; one that replaces its "
                  "original comes last, so it cannot be the entry.",
                  block, nullptr);
  return check_resolved(world, block) &&
         (!replaces || check_nothing_pinned(world, is_inside, block));
}

void apply_clone_block(World *world, const Action *action) {
  Graph *graph = &world->graph;
  Node *block = action_node(action, 0);
  Mapper mapper = mapper_begin(world);
  mapper.keeps_metadata = mapper.renumbers_atoms = true;
  Node *clone = mapper_copy(&mapper, block);
  mapper_set(&mapper, block, block); // CloneBasicBlock records the instructions only
  node_add_edge(graph, block->parent, ROLE_BLOCK, clone);
  mapper_remap(&mapper, clone);
  node_mark(graph, clone, MARK_RENAMED);
  FOR_EDGES(edge, clone)
    node_mark(graph, edge->value, MARK_RENAMED);
  give_up(world, GAP_EDIT);
  if (!action_has(action, KEYWORD_REPLACE))
    return;
  for (uint32_t i = 0; i < block->edge_count; i++)
    replace_all_uses(world, block->edges[i].value, clone->edges[i].value);
  replace_all_uses(world, block, clone);
  erase_block(world, block);
}

// Up to LLVM 14, callbr names its indirect targets by blockaddress. Such a use takes no address.
static bool is_address_taken(const Node *block) {
  const Node *address = block_address_of(block);
  for (const Edge *use = address ? address->uses : nullptr; use; use = use->next_use)
    if (use->user->code != CODE_CALLBR)
      return true;
  return false;
}

// The reasons for which isInlineViable says no; InlineFunction relies on its caller to ask.
static const Node *find_obstacle(World *world, Node *callee) {
  static const char *const intrinsics[] = {"llvm.localescape", "llvm.icall.branch.funnel",
                                           "llvm.va_start"};
  NodeList code = walk_owned(&world->graph, callee);
  FOR_NODES(node, code) {
    if (node->kind == KIND_BLOCK && is_address_taken(node))
      return node;
    if (node->kind == KIND_INSTRUCTION && strcmp(node->label, "indirectbr") == 0)
      return node;
    Node *called = is_call(node) ? callee_of(node) : nullptr;
    bool may_return_twice = has_function_attribute(callee, "returns_twice");
    if (called == callee ||
        (called && !may_return_twice && has_function_attribute(node, "returns_twice")))
      return node;
    if (!is_kind(called, KIND_FUNCTION))
      continue;
    if (!may_return_twice && has_function_attribute(called, "returns_twice"))
      return node;
    for (size_t i = 0; i < G_N_ELEMENTS(intrinsics); i++)
      if (g_str_has_prefix(called->text, intrinsics[i]))
        return node;
  }
  return nullptr;
}

static bool tracks_assignments(Graph *graph, Node *function) {
  NodeList reached = walk_reached(graph, function);
  FOR_NODES(node, reached)
    if (node->code == CODE_DI_ASSIGN_ID)
      return true;
  return false;
}

// A bit for landing pads, and one for funclets.
static unsigned exception_styles(const Node *function) {
  unsigned styles = 0;
  FOR_ROLE(block, function, ROLE_BLOCK)
    FOR_EDGES(edge, block->value)
      if (edge->value->code == CODE_PAD || edge->value->code == CODE_CATCHSWITCH)
        styles |= edge->value->type->code == CODE_TOKEN ? 2 : 1;
  return styles;
}

bool check_inline(World *world, const Action *action) {
  Node *call = action_node(action, 0);
  Node *caller = node_enclosing(call, KIND_FUNCTION);
  Node *callee = callee_of(call);
  if (callee->kind != KIND_FUNCTION || is_declaration(callee) ||
      value_type_of(callee) != node_value(call, ROLE_TYPE))
    return refuse(world, "Only a direct call to a definition of the same type can be inlined.",
                  call, nullptr);
  const Node *obstacle = find_obstacle(world, callee);
  if (obstacle)
    return refuse(world,
                  "A callee that takes a block's address, branches indirectly, calls itself, "
                  "returns twice or starts a va_list cannot be inlined. Ask isInlineViable first.",
                  callee, obstacle);
  if ((exception_styles(caller) | exception_styles(callee)) == 3 &&
      node_value(caller, ROLE_PERSONALITY) && node_value(callee, ROLE_PERSONALITY) &&
      strip_casts(node_value(caller, ROLE_PERSONALITY)) ==
          strip_casts(node_value(callee, ROLE_PERSONALITY)))
    return refuse(world, "One personality works with landing pads or with funclets, not both.",
                  callee, caller);
  if (exception_styles(caller) & 2 && !check_funclet_personality(world, caller))
    return false;
  if (has_function_attribute(callee, "strictfp") && !has_function_attribute(caller, "strictfp"))
    return refuse(world,
                  "A strictfp function can only be inlined into another. Ask "
                  "AttributeFuncs::areInlineCompatible first.",
                  callee, caller);
  if (!module_flag(caller->parent, "debug-info-assignment-tracking") &&
      tracks_assignments(&world->graph, callee))
    return refuse(
        world,
        "A module with DIAssignID nodes needs the flag \"debug-info-assignment-tracking\". Add it.",
        callee, nullptr);
  return check_resolved(world, caller) && check_resolved(world, callee) &&
         check_nothing_pinned(world, is_inside, caller);
}

// Inlining folds and prunes, so the body is not predicted, only what the step must leave alone.
void apply_inline(World *world, const Action *action) {
  Graph *graph = &world->graph;
  Node *caller = node_enclosing(action_node(action, 0), KIND_FUNCTION);
  give_up(world, GAP_INLINE_REFUSAL);
  give_up_on(world, caller, GAP_INLINED_BODY);
  give_up_on(world, action_node(action, 0), GAP_INLINED_BODY); // see compare_inlined
  node_leave_open(graph, caller, GLOBAL_COLLECTOR); // it takes the callee's if it has none
  node_mark(graph, caller->parent, MARK_MAY_HAVE_MORE);
  // To avoid copying a byval argument, the inliner may align what the argument points to.
  FOR_ROLE(edge, action_node(action, 0), ROLE_OPERAND) {
    Node *object = is_constant(edge->value) ? base_object(edge->value) : nullptr;
    if (object)
      node_leave_open(graph, object, GLOBAL_ALIGNMENT);
  }
  FOR_NODES(slot, world->slots)
    FOR_EDGES(edge, slot)
      if (is_local(edge->value) && is_inside(edge->value, caller))
        give_up_on(world, slot, GAP_INLINED_BODY);
}
