#include "core/model/preconditions.h"

#include "core/model/replace.h"
#include "core/model/slots.h"
#include "core/model/values.h"

Node *block_address_of(const Node *block) {
  FOR_USES(use, block)
    if (use->user->kind == KIND_BLOCK_ADDRESS)
      return use->user;
  return nullptr;
}

Node *block_terminator(const Node *block) {
  return block->edges[block->edge_count - 1].value;
}

bool is_selected_use(const Edge *use, const Node *replacement, const Node *function) {
  return role_is_use(use->role) && use->user != replacement &&
         (!function || (use->user->kind == KIND_INSTRUCTION && is_inside(use->user, function)));
}

bool check_not_foreign(World *world, Node *place, Node *content) {
  NodeList reached = {&content, 1, 1};
  if (content && !is_owned(content) && !is_settled(content))
    reached = walk_reached(&world->graph, content);
  NodeList roots = walk_roots(&world->graph, &(NodeList){&place, 1, 1});
  FOR_NODES(root, roots) {
    if (root->standing)
      return refuse(world, world_lazy_rule, place, root);
    FOR_NODES(node, reached)
      if (root->kind == KIND_MODULE && is_owned(node) && node_enclosing(node, KIND_MODULE) != root)
        return refuse(world,
                      "A module must not refer to another module's values. Declare the global in "
                      "this module and use that.",
                      node, root);
  }
  return true;
}

bool check_resolved(World *world, Node *root) {
  if (!world->has_made_temporaries)
    return true;
  NodeList reached = walk_reached(&world->graph, root);
  FOR_NODES(node, reached)
    if (is_unresolved(node))
      return refuse(world,
                    "Metadata must be resolved before it is mapped, cloned, linked or written "
                    "(\"Expected all forward declarations to be resolved\"). Replace every "
                    "temporary, then call resolveCycles.",
                    node, root);
  return true;
}

bool check_block_addresses_stay_inside(World *world, const Node *function) {
  FOR_USES(use, function) {
    const Node *user = use->user->kind == KIND_BLOCK_ADDRESS
                           ? find_live_user(world, use->user, function)
                           : nullptr;
    if (user)
      return refuse(world,
                    "A function can be cloned only if the addresses of its blocks are not used "
                    "outside it. Clone the whole module instead.",
                    use->user, user);
  }
  return true;
}

// Marks as visited the blocks that control can reach without passing through `avoided`, if any.
static void visit_blocks_around(Graph *graph, const Node *function, const Node *avoided) {
  NodeList blocks = {};
  graph_begin_walk(graph);
  Node *entry = node_value(function, ROLE_BLOCK);
  if (entry != avoided && node_visit(graph, entry))
    list_push(&graph->scratch, &blocks, entry);
  FOR_NODES(block, blocks)
    FOR_EDGES(edge, block_terminator(block))
      if (is_kind(edge->value, KIND_BLOCK) && edge->value != avoided &&
          node_visit(graph, edge->value))
        list_push(&graph->scratch, &blocks, edge->value);
}

bool block_is_reachable(Graph *graph, const Node *block) {
  visit_blocks_around(graph, block->parent, nullptr);
  return block->visited == graph->epoch;
}

static bool check_dominates(World *world, Node *definition, const Node *old) {
  Graph *graph = &world->graph;
  visit_blocks_around(graph, definition->parent->parent, definition->parent);
  FOR_EDGES(edge, definition->parent) {
    if (edge->value == definition)
      break;
    node_visit(graph, edge->value);
  }
  FOR_USES(use, old) {
    if (!is_selected_use(use, definition, definition->parent->parent))
      continue;
    const Node *user = use->user;
    // A phi uses its value at the end of the block that it comes from.
    const Node *block = user->code == CODE_PHI
                            ? node_edge(user, ROLE_INCOMING)[use - user->edges].value
                            : user->parent;
    if (is_terminator(definition) || block->visited == graph->epoch ||
        (user->code != CODE_PHI && user->visited == graph->epoch))
      return refuse(world, "A replacement must dominate every use that it takes over.", definition,
                    user);
  }
  return true;
}

static bool starts_with_phi_or_pad(const Node *block) {
  Code code = first_operand(block)->code;
  return code == CODE_PHI || code == CODE_PAD || code == CODE_CATCHSWITCH;
}

// Whether anything that control reaches from the block needs a value from another block.
static bool needs_earlier_values(Graph *graph, Node *start) {
  NodeList blocks = {};
  graph_begin_walk(graph);
  node_visit(graph, start);
  list_push(&graph->scratch, &blocks, start);
  const Node *entry = node_value(start->parent, ROLE_BLOCK);
  FOR_NODES(block, blocks)
    FOR_EDGES(member, block)
      FOR_EDGES(edge, member->value) {
        Node *value = edge->role == ROLE_OPERAND ? edge->value : nullptr;
        if (is_kind(value, KIND_BLOCK) && node_visit(graph, value))
          list_push(&graph->scratch, &blocks, value);
        if (is_kind(value, KIND_INSTRUCTION) && value->parent != block &&
            (value->parent != entry || is_terminator(value)))
          return true;
      }
  return false;
}

static bool check_block_replacement(World *world, Node *old, Node *replacement, bool selective) {
  bool named_by_phi = false;
  FOR_USES(use, old)
    named_by_phi |= use->role == ROLE_INCOMING && !selective;
  if (replacement == node_value(old->parent, ROLE_BLOCK) ||
      old == node_value(old->parent, ROLE_BLOCK) || named_by_phi || starts_with_phi_or_pad(old) ||
      starts_with_phi_or_pad(replacement) || needs_earlier_values(&world->graph, replacement))
    return doubt(world,
                 "Replacing a block redirects branches and repairs nothing else: neither block "
                 "may be the entry, an exception pad or tied to a phi, and no definition may be "
                 "bypassed.",
                 old, nullptr);
  return true;
}

// Whether an alias may point at this, given that `old` is about to become it.
static bool check_aliasee(World *world, Node *alias, const Node *old, Node *replacement) {
  static const char rule[] = "An alias or an ifunc must still lead to a suitable definition, and "
                             "not to itself. Use replaceUsesWithIf to leave it alone.";
  Node *object = base_object(replacement);
  bool usable = object && !is_declaration_for_linker(object) && object->kind != KIND_IFUNC &&
                linkage_of(alias) != LINKAGE_AVAILABLE_EXTERNALLY;
  for (Node *link = replacement; object && !is_constant_data(link); link = first_operand(link)) {
    if (link == old || link == alias)
      return refuse(world, rule, old, alias);
    if (link == object)
      break;
    usable &= link->kind != KIND_ALIAS || !is_interposable(link);
  }
  if (usable && alias->kind == KIND_IFUNC)
    usable = object->kind == KIND_FUNCTION && base_object(first_operand(alias)) &&
             value_type_of(object) == value_type_of(base_object(first_operand(alias)));
  return usable || doubt(world, rule, old, alias);
}

// Checks a use of `old`, or of a constant that is built from it.
static bool check_constant_use(World *world, const Edge *use, const Node *old, Node *replacement) {
  Node *user = use->user;
  Node *stripped = strip_casts(replacement);
  bool fits = true;
  if (is_indirect(user))
    return check_aliasee(world, user, old, replacement);
  if (user->kind == KIND_DSO_LOCAL) {
    while (stripped->kind == KIND_ALIAS)
      stripped = strip_casts(first_operand(stripped));
    fits = stripped->kind == KIND_FUNCTION || replacement->kind == KIND_ZERO;
  } else if (user->kind == KIND_NO_CFI) {
    fits = is_global(stripped);
  } else if (user->kind == KIND_BLOCK_ADDRESS) {
    fits = stripped->kind == KIND_FUNCTION || old->kind == KIND_BLOCK;
  } else if (user->kind == KIND_VARIABLE && is_reserved(user)) {
    return (is_global(stripped) && stripped->text_length) ||
           doubt(world,
                 "The lists that LLVM reads, such as llvm.used, need a particular kind of operand: "
                 "a named global.",
                 replacement, user);
  } else if (use->role == ROLE_PERSONALITY) {
    return same_text(stripped, old) ||
           doubt(world, "Exception pads are written for one personality.", replacement, user);
  }
  return fits || refuse(world,
                        "This user needs a particular kind of operand: a function for "
                        "dso_local_equivalent and blockaddress, a global for no_cfi. If it is "
                        "dead, sweep it first.",
                        replacement, user);
}

static bool check_constant_uses(World *world, Node *old, Node *replacement, bool selective) {
  // An unused dso_local_equivalent or no_cfi constant restricts the replacement just as a used one
  // does. The graph does not hold unused constants, so LLVM is asked for them.
  const Probe *probe = &world->probe;
  for (int no_cfi = 0; no_cfi < 2 && is_global(old) && replacement->kind != KIND_FUNCTION;
       no_cfi++) {
    Ref wrapper = probe->inspector->wrapper(probe->session, old->ref, no_cfi);
    if (wrapper)
      mirror_read_ref(&world->graph, probe, wrapper);
  }
  NodeList constants = walk_constant_users(&world->graph, old);
  list_push(&world->graph.scratch, &constants, old);
  FOR_NODES(constant, constants) {
    if (constant == replacement)
      return refuse(world, "A constant that is built from a value cannot replace it.", replacement,
                    nullptr);
    FOR_USES(use, constant)
      if (is_real_use(world, use) && (!selective || use->user != replacement) &&
          !check_constant_use(world, use, old, replacement))
        return false;
  }
  return true;
}

static bool is_pinned_argument(const Edge *use) {
  static const char *const names[] = {"inalloca", "preallocated", "swifterror", "immarg"};
  uint32_t set = FIRST_PARAMETER_SET + (uint32_t)(use - use->user->edges);
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
    if (find_attribute(node_value(use->user, ROLE_ATTRIBUTES), set, names[i]))
      return true;
  return false;
}

// Refuses to replace an intrinsic, or an operand of a fixed kind, such as a lifetime marker's
// alloca.
static bool check_instruction_uses(World *world, const Node *old, const Node *replacement) {
  FOR_USES(use, old) {
    const Node *callee = is_call(use->user) ? callee_of(use->user) : nullptr;
    if (use->role != ROLE_OPERAND || !callee)
      continue;
    static const char rule[] = "This call's operands cannot be exchanged freely.";
    if (is_pinned_argument(use))
      return refuse(world, rule, old, use->user);
    if (old->code == CODE_ALLOCA && replacement->code != CODE_ALLOCA && is_reserved(callee) &&
        !doubt(world, rule, old, use->user))
      return false;
  }
  return true;
}

static bool is_exchangeable(const Node *value) {
  return value->type->code != CODE_VOID && value->type->code != CODE_TOKEN &&
         value->kind != KIND_INLINE_ASM;
}

static bool is_special(const Node *value) {
  return (is_global(value) && is_reserved(value)) ||
         (value->kind == KIND_INSTRUCTION && value->code == CODE_MUSTTAIL_CALL);
}

bool check_replacement(World *world, Node *old, Node *replacement, const Node *function,
                       bool selective) {
  if (old == replacement || old->type != replacement->type)
    return refuse(world, "A replacement must be another value of the same type.", replacement,
                  nullptr);
  if (is_constant_data(old) || !is_exchangeable(old) || !is_exchangeable(replacement))
    return refuse(world, "Plain constants, tokens and inline assembly cannot be replaced.", old,
                  nullptr);
  if ((is_special(old) || is_special(replacement)) &&
      !doubt(world,
             "LLVM's own symbols and the results of musttail calls can stand only in their places.",
             old, nullptr))
    return false;
  const Node *home = function ? function : node_enclosing(old->parent, KIND_FUNCTION);
  if (is_local(replacement) && (!home || !is_inside(replacement, home)))
    return refuse(world, "A local value can only take over uses in its own function.", replacement,
                  nullptr);
  if (!check_not_foreign(world, function ? (Node *)function : old, replacement) ||
      !check_instruction_uses(world, old, replacement))
    return false;
  if (old->kind == KIND_BLOCK && !check_block_replacement(world, old, replacement, selective))
    return false;
  if (replacement->kind == KIND_INSTRUCTION) {
    FOR_USES(use, old)
      if (use->user == replacement && role_is_use(use->role) && !selective)
        return refuse(world,
                      "The replacement uses the old value and would come to use itself. Use "
                      "replaceUsesWithIf to leave that use alone.",
                      replacement, nullptr);
    return check_dominates(world, replacement, old);
  }
  if (function || (is_local(old) && old->kind != KIND_BLOCK))
    return true;
  return check_constant_uses(world, old, replacement, selective) &&
         check_nothing_pinned(world, is_inside, nullptr);
}

bool check_wrappers_fit(World *world, const Node *original, const Node *image) {
  if (is_global(original) && (is_reserved(original) || is_reserved(image)) &&
      !same_text(original, image))
    return refuse(world, "LLVM's own symbols cannot be exchanged for others.", original, nullptr);
  FOR_USES(use, original) {
    Kind kind = use->user->kind;
    if ((kind == KIND_BLOCK_ADDRESS && use->user->uses) ||
        (kind == KIND_DSO_LOCAL && image->kind != KIND_FUNCTION) ||
        (kind == KIND_NO_CFI && !is_global(image)))
      return refuse(world,
                    "Under dso_local_equivalent a global must map to a function and under no_cfi "
                    "to a global; under blockaddress its block must be mapped with it.",
                    original, use->user);
  }
  return true;
}

Node *find_indirect_user(Graph *graph, Node *global) {
  NodeList constants = walk_constant_users(graph, global);
  list_push(&graph->scratch, &constants, global);
  FOR_NODES(constant, constants)
    FOR_USES(use, constant)
      if (is_indirect(use->user) && role_is_use(use->role))
        return use->user;
  return nullptr;
}

bool check_funclet_personality(World *world, const Node *function) {
  static const char *const names[] = {"__CxxFrameHandler3",
                                      "__C_specific_handler",
                                      "_except_handler3",
                                      "_except_handler4",
                                      "ProcessCLRException",
                                      "__gxx_wasm_personality_v0",
                                      nullptr};
  Node *personality = node_value(function, ROLE_PERSONALITY);
  personality = personality ? strip_casts(personality) : nullptr;
  return (is_kind(personality, KIND_FUNCTION) && g_strv_contains(names, personality->text)) ||
         refuse(world, "Funclet pads need a personality that works with funclets.", function,
                nullptr);
}
