// The steps that move blocks from one function to another.
#include "core/model/erase.h"
#include "core/model/preconditions.h"
#include "core/model/replace.h"
#include "core/model/slots.h"
#include "core/model/steps.h"
#include "core/model/values.h"

// The block, and those that follow it in its function.
static EdgeRange blocks_from(const Node *first) {
  EdgeRange blocks = node_edges(first->parent, ROLE_BLOCK);
  for (; blocks.edges->value != first; blocks.edge_count--)
    blocks.edges++;
  return blocks;
}

static NodeList code_from(Graph *graph, const Node *first) {
  EdgeRange blocks = blocks_from(first);
  NodeList code = {};
  FOR_EDGES(edge, &blocks) {
    NodeList owned = walk_owned(graph, edge->value);
    FOR_NODES(node, owned)
      list_push(&graph->scratch, &code, node);
  }
  return code;
}

static void move_blocks(Graph *graph, const Node *first, Node *destination) {
  Node *source = first->parent;
  EdgeRange blocks = blocks_from(first);
  FOR_EDGES(edge, &blocks) {
    node_add_edge(graph, destination, ROLE_BLOCK, edge->value);
    node_mark(graph, edge->value, 0);
  }
  node_remove_edges(graph, source, (uint32_t)(blocks.edges - source->edges), blocks.edge_count);
}

// A local that `user` refers to, itself or in a DIArgList, and that is not on the side given by
// `is_moved`; or NULL. The moved nodes are the visited ones.
static const Node *find_across(const Graph *graph, const Node *user, bool is_moved) {
  FOR_EDGES(edge, user) {
    const Node *value = edge->value;
    if (is_kind(value, KIND_ARGUMENT_LIST) && (value = find_across(graph, value, is_moved)))
      return value;
    if (role_is_tracked(edge->role) && is_local(value) &&
        (value->visited == graph->epoch) != is_moved)
      return value;
  }
  return nullptr;
}

static bool check_self_contained(World *world, const NodeList *moved, Node *source) {
  Graph *graph = &world->graph;
  NodeList code = walk_owned(graph, source);
  graph_begin_walk(graph);
  FOR_NODES(node, *moved)
    node_visit(graph, node);
  FOR_NODES(node, code) {
    const Node *value = find_across(graph, node, node->visited == graph->epoch);
    if (value)
      return refuse(world,
                    "Blocks that move to another function must share no value and no branch with "
                    "what stays, the arguments included. Replace those uses first.",
                    value, node);
  }
  return true;
}

// Whether the instruction needs something that is the function's: its result type, its
// personality or its subprogram.
static bool is_tied_to(const Node *instruction, const Node *source, const Node *destination) {
  if (instruction->kind != KIND_INSTRUCTION)
    return false;
  return node_attachment(instruction, ATTACHMENT_DBG) || instruction->code == CODE_MUSTTAIL_CALL ||
         (strcmp(instruction->label, "ret") == 0 &&
          first_operand(value_type_of(source)) != first_operand(value_type_of(destination))) ||
         node_value(source, ROLE_PERSONALITY) != node_value(destination, ROLE_PERSONALITY);
}

bool check_splice(World *world, const Action *action) {
  Node *first = action_node(action, 0);
  Node *source = first->parent;
  Node *destination = action_node(action, 1);
  if (source == destination || is_reserved(destination))
    return refuse(world, "This step moves blocks to another function that is no intrinsic.",
                  destination, nullptr);
  if (source->parent != destination->parent)
    return skip_step(world, GAP_UNMODELLED, destination);
  NodeList moved = code_from(&world->graph, first);
  FOR_NODES(node, moved) {
    const Node *address = node->kind == KIND_BLOCK ? block_address_of(node) : nullptr;
    if (address && !find_live_user(world, address, nullptr))
      return skip_step(world, GAP_UNMODELLED, address);
    if (address)
      return refuse(world,
                    "A block whose address is taken moves only with the whole body, when the new "
                    "function replaces the old; see splice-body.",
                    node, address);
    if (is_tied_to(node, source, destination) &&
        !doubt(world,
               "Moved code must suit the result type, the personality and the subprogram of its "
               "new function.",
               node, destination))
      return false;
  }
  bool leaves_declaration = first == node_value(source, ROLE_BLOCK);
  return check_self_contained(world, &moved, source) &&
         (!leaves_declaration ||
          (linkage_of(source) == LINKAGE_EXTERNAL && !comdat_of(source) &&
           !node_value(source, ROLE_PERSONALITY) && !node_edge(source, ROLE_ATTACHMENT)) ||
          doubt(world,
                "A function that loses all its blocks is a declaration, and must be a valid one.",
                source, nullptr));
}

static bool share_a_name(const NodeList *moved, const NodeList *present) {
  g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
  FOR_NODES(node, *present)
    if (is_local(node) && node->text_length)
      g_hash_table_add(names, (void *)node->text);
  FOR_NODES(node, *moved)
    if (is_local(node) && g_hash_table_contains(names, node->text))
      return true;
  return false;
}

void apply_splice(World *world, const Action *action) {
  Graph *graph = &world->graph;
  Node *source = action_node(action, 0)->parent;
  Node *destination = action_node(action, 1);
  NodeList moved = code_from(graph, action_node(action, 0));
  NodeList present = walk_owned(graph, destination);
  // The graph has no names for a declaration's arguments, although LLVM may have kept some.
  bool has_hidden_names = is_declaration(destination);
  FOR_ROLE(edge, destination, ROLE_ARGUMENT)
    node_mark(graph, edge->value, has_hidden_names ? MARK_RENAMED : 0);
  // A name that gains a suffix may in turn take that of a later value.
  if (has_hidden_names || share_a_name(&moved, &present))
    FOR_NODES(node, moved)
      node_mark(graph, node, node->text_length ? MARK_RENAMED : 0);
  move_blocks(graph, action_node(action, 0), destination);
  if (is_declaration(source))
    FOR_ROLE(edge, source, ROLE_ARGUMENT)
      node_set_text(graph, edge->value, "", 0);
  give_up(world, GAP_EDIT);
}

// The function and its arguments are replaced before they die, which a TrackingVH follows.
static bool dies_while_held(const Node *value, const void *function) {
  if (value != function && (value->kind != KIND_ARGUMENT || value->parent != function))
    return false;
  FOR_USES(use, value)
    if (use->user->code == CODE_ASSERTING || use->user->code == CODE_RAW_MAP)
      return true;
  return false;
}

bool check_splice_body(World *world, const Action *action) {
  Node *function = action_node(action, 0);
  if (is_declaration(function))
    return refuse(world, "A declaration has no body to move.", function, nullptr);
  return check_nothing_pinned(world, dies_while_held, function);
}

void apply_splice_body(World *world, const Action *action) {
  Graph *graph = &world->graph;
  Node *old = action_node(action, 0);
  Node *fresh = node_copy(graph, old);
  module_add_global(graph, old->parent, fresh);
  FOR_ROLE(edge, old, ROLE_ARGUMENT) {
    Node *argument = node_copy(graph, edge->value);
    node_add_edge(graph, fresh, ROLE_ARGUMENT, argument);
    replace_all_uses(world, edge->value, argument);
  }
  move_blocks(graph, node_value(old, ROLE_BLOCK), fresh);
  FOR_ROLE(edge, fresh, ROLE_BLOCK) {
    Node *address = block_address_of(edge->value);
    if (address) {
      graph_unintern(graph, address);
      edge_set(graph, address->edges, fresh);
      graph_intern(graph, address);
    }
  }
  replace_all_uses(world, old, fresh);
  erase_global(world, old);
}
