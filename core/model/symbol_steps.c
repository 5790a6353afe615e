// The steps that change a value's name or a global's linkage.
#include "core/model/preconditions.h"
#include "core/model/steps.h"
#include "core/model/values.h"

static const Rule name_rule = {
    .text = "A value gets the name that it is given. If another in its symbol table has that name, "
            "the other keeps it, and this one gets a suffix."};
static const Rule linkage_rule = {
    .text = "setLinkage makes a local symbol dso_local, with default visibility, and changes "
            "nothing else."};

static bool check_has_name(World *world, const Node *value) {
  if ((!is_global(value) && !is_local(value)) || value->type->code == CODE_VOID)
    return refuse(world,
                  "Only a global, an argument, a block or an instruction with a result has a name "
                  "(\"Cannot assign a name to void values\").",
                  value, nullptr);
  if (value->kind == KIND_ARGUMENT && is_declaration(value->parent))
    return refuse(world, "The arguments of a declaration have no names in the IR.", value, nullptr);
  return true;
}

// A global whose name starts with llvm. has a meaning, and LLVM cuts a local's name at 1024 bytes,
// any suffix included.
static bool check_followable(World *world, const Node *value, const char *name, size_t length) {
  enum { LONG_LOCAL_NAME = 1000 };
  bool is_plain = is_global(value) ? !is_reserved(value) && !g_str_has_prefix(name, "llvm.")
                                   : length < LONG_LOCAL_NAME;
  return is_plain || skip_step(world, GAP_UNMODELLED, value);
}

static bool has_namesake(Graph *graph, const Node *value) {
  if (!value->text_length)
    return false;
  if (is_global(value)) {
    FOR_ROLE(edge, value->parent, ROLE_GLOBAL)
      if (edge->value != value && same_text(edge->value, value))
        return true;
    return false;
  }
  NodeList code = walk_owned(graph, node_enclosing(value, KIND_FUNCTION));
  FOR_NODES(node, code)
    if (node != value && is_local(node) && same_text(node, value))
      return true;
  return false;
}

static void rename_value(World *world, Node *value, const char *name, size_t length) {
  Graph *graph = &world->graph;
  node_set_text(graph, value, name, length);
  node_explain(graph, value, &name_rule);
  if (has_namesake(graph, value))
    node_mark(graph, value, MARK_RENAMED);
  give_up(world, GAP_EDIT);
}

static Operand new_name(const Action *action) {
  const Operand *given = action->count > 1 ? &action->operands[1] : &(Operand){.text = ""};
  return given->node ? (Operand){.text = given->node->text, .length = given->node->text_length}
                     : *given;
}

bool check_set_name(World *world, const Action *action) {
  if (action_has(action, KEYWORD_TO) && action_has(action, KEYWORD_LIKE))
    return refuse(world, "A value gets one name: a given one, or that of another value.", nullptr,
                  nullptr);
  Operand name = new_name(action);
  return check_has_name(world, action_node(action, 0)) &&
         (!action_has(action, KEYWORD_LIKE) || check_has_name(world, action_node(action, 1))) &&
         check_followable(world, action_node(action, 0), name.text, name.length);
}

void apply_set_name(World *world, const Action *action) {
  Operand name = new_name(action);
  rename_value(world, action_node(action, 0), name.text, name.length);
}

bool check_take_name(World *world, const Action *action) {
  if (action_node(action, 0) == action_node(action, 1))
    return refuse(world, "A value cannot take its own name.", action_node(action, 0), nullptr);
  return check_set_name(world, action) && check_has_name(world, action_node(action, 1)) &&
         check_followable(world, action_node(action, 1), "", 0);
}

void apply_take_name(World *world, const Action *action) {
  Operand name = new_name(action);
  rename_value(world, action_node(action, 1), "", 0);
  rename_value(world, action_node(action, 0), name.text, name.length);
}

// LangRef's rules for linkages, as far as random choices often break them.
static bool suits(Graph *graph, Node *global, Linkage linkage) {
  if (is_declaration(global))
    return linkage == LINKAGE_EXTERNAL || linkage == LINKAGE_EXTERN_WEAK;
  switch (linkage) {
  case LINKAGE_EXTERN_WEAK:
    return false;
  case LINKAGE_APPENDING:
    return global->kind == KIND_VARIABLE && value_type_of(global)->code == CODE_ARRAY;
  case LINKAGE_COMMON:
    return global->kind == KIND_VARIABLE && is_kind(first_operand(global), KIND_ZERO) &&
           !global->fields[GLOBAL_CONSTANT] && !comdat_of(global);
  case LINKAGE_AVAILABLE_EXTERNALLY:
    return !is_indirect(global) && !comdat_of(global) && !find_indirect_user(graph, global);
  case LINKAGE_WEAK:
  case LINKAGE_LINKONCE:
    return global->kind != KIND_ALIAS || !find_indirect_user(graph, global);
  default:
    return true;
  }
}

bool check_set_linkage(World *world, const Action *action) {
  Node *global = action_node(action, 0);
  if (is_reserved(global))
    return refuse(world, "LLVM prescribes the linkage of a name that starts with llvm.", global,
                  nullptr);
  if (global->fields[GLOBAL_DLL_STORAGE] == DLL_IMPORT && !is_declaration(global) &&
      action->operands[1].number != LINKAGE_AVAILABLE_EXTERNALLY &&
      !doubt(world,
             "A dllimport definition is available_externally. Reset its storage class first.",
             global, nullptr))
    return false;
  return suits(&world->graph, global, action->operands[1].number) ||
         doubt(world,
               "setLinkage does not check that the linkage suits the global. A declaration is "
               "external or extern_weak; an alias needs a definition; only an array is appending, "
               "and only a plain zero is common.",
               global, nullptr);
}

void apply_set_linkage(World *world, const Action *action) {
  Node *global = action_node(action, 0);
  bool had_storage_class = global->fields[GLOBAL_DLL_STORAGE];
  global_set_field(&world->graph, global, GLOBAL_LINKAGE, action->operands[1].number);
  node_explain(&world->graph, global, &linkage_rule);
  // Older releases leave it to the caller to reset the storage class of a local symbol.
  if (had_storage_class && has_local_linkage(global))
    node_leave_open(&world->graph, global, GLOBAL_DLL_STORAGE);
  give_up(world, GAP_EDIT);
}
