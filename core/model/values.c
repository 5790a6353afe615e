#include "core/model/values.h"

#include "core/walk.h"

#include <glib.h>

enum { MAX_ALIAS_CHAIN = 1000 };

bool is_declaration(const Node *global) {
  if (global->kind == KIND_FUNCTION)
    return global->edges[global->edge_count - 1].role != ROLE_BLOCK;
  return !first_operand(global);
}

bool is_declaration_for_linker(const Node *global) {
  return linkage_of(global) == LINKAGE_AVAILABLE_EXTERNALLY || is_declaration(global);
}

bool is_interposable(const Node *global) {
  Linkage linkage = linkage_of(global);
  return linkage == LINKAGE_LINKONCE || linkage == LINKAGE_WEAK || linkage == LINKAGE_COMMON ||
         linkage == LINKAGE_EXTERN_WEAK;
}

void global_set_field(Graph *graph, Node *global, unsigned field, uint32_t value) {
  node_mark(graph, global, 0);
  global->fields[field] = value;
  if (has_local_linkage(global))
    global->fields[GLOBAL_VISIBILITY] = global->fields[GLOBAL_DLL_STORAGE] = 0;
  if (has_local_linkage(global) ||
      (global->fields[GLOBAL_VISIBILITY] && linkage_of(global) != LINKAGE_EXTERN_WEAK))
    global->fields[GLOBAL_DSO_LOCAL] = true;
}

static Node *declare_indirect(Graph *graph, const Node *original) {
  bool is_function = value_type_of(original)->code == CODE_FUNCTION;
  Node *global = node_new(graph, is_function ? KIND_FUNCTION : KIND_VARIABLE);
  global->type = original->type;
  node_set_text(graph, global, original->text, original->text_length);
  if (is_function) {
    for (Role role = ROLE_PERSONALITY; role <= ROLE_PROLOGUE; role++)
      node_add_edge(graph, global, role, nullptr);
  } else {
    global->fields[GLOBAL_THREAD_LOCAL] = original->fields[GLOBAL_THREAD_LOCAL];
    node_add_edge(graph, global, ROLE_OPERAND, nullptr);
  }
  node_add_edge(graph, global, ROLE_COMDAT, nullptr);
  node_add_edge(graph, global, ROLE_TYPE, value_type_of(original));
  node_add_edge(graph, global, ROLE_ATTRIBUTES, nullptr);
  static const unsigned properties[] = {GLOBAL_VISIBILITY, GLOBAL_DLL_STORAGE, GLOBAL_UNNAMED_ADDR,
                                        GLOBAL_DSO_LOCAL, GLOBAL_PARTITION};
  for (size_t i = 0; i < G_N_ELEMENTS(properties); i++)
    if (original->fields[properties[i]])
      node_leave_open(graph, global, properties[i]);
  return global;
}

Node *global_declare(Graph *graph, const Node *original) {
  Node *global =
      is_indirect(original) ? declare_indirect(graph, original) : node_copy(graph, original);
  if (!is_declaration(original)) {
    global->fields[GLOBAL_LINKAGE] = LINKAGE_EXTERNAL;
    edge_set(graph, &global->edges[0], nullptr); // the initializer or the personality
    edge_set(graph, node_edge(global, ROLE_COMDAT), nullptr);
    node_leave_open(graph, global, GLOBAL_EXTRAS);
  }
  if (global->kind == KIND_VARIABLE)
    return global;
  if (!is_declaration(original))
    node_remove_role(graph, global, ROLE_ATTACHMENT); // they describe the body
  const Node *signature = value_type_of(global);
  for (uint32_t i = 1; i < signature->edge_count; i++) {
    Node *argument = node_new(graph, KIND_ARGUMENT);
    argument->type = signature->edges[i].value;
    node_add_edge(graph, global, ROLE_ARGUMENT, argument);
  }
  return global;
}

void module_add_global(Graph *graph, Node *module, Node *global) {
  uint32_t index = module->edge_count;
  while (index && (module->edges[index - 1].role != ROLE_GLOBAL ||
                   module->edges[index - 1].value->kind > global->kind))
    index--;
  node_insert_edge(graph, module, index, ROLE_GLOBAL, 0, global);
  global->parent = module;
}

Node *module_named(Graph *graph, Node *module, const char *name) {
  Node *named = find_child(module, ROLE_NAMED, name, strlen(name));
  if (!named) {
    named = node_new(graph, KIND_NAMED);
    node_set_text(graph, named, name, strlen(name));
    node_add_edge(graph, module, ROLE_NAMED, named);
  }
  return named;
}

static bool is_pointer_cast(const Node *constant) {
  if (constant->kind != KIND_EXPRESSION)
    return false;
  if (constant->code != CODE_GEP)
    return constant->code == CODE_BITCAST || constant->code == CODE_ADDRSPACECAST;
  FOR_ROLE(edge, constant, ROLE_OPERAND)
    if (edge != constant->edges && edge->value->kind != KIND_ZERO)
      return false;
  return constant->type->code == CODE_POINTER;
}

Node *strip_casts(Node *constant) {
  while (is_pointer_cast(constant))
    constant = first_operand(constant);
  return constant;
}

Node *base_object(Node *constant) {
  for (unsigned i = 0; i < MAX_ALIAS_CHAIN && constant; i++) {
    if (constant->kind != KIND_ALIAS && constant->kind != KIND_EXPRESSION)
      return is_global(constant) ? constant : nullptr;
    bool sum = constant->code == CODE_ADD && is_constant_data(first_operand(constant));
    constant = constant->edges[sum].value;
  }
  return nullptr;
}

Node *comdat_of(Node *global) {
  const Node *object = base_object(global);
  return object ? node_value(object, ROLE_COMDAT) : nullptr;
}

Node *callee_of(const Node *call) {
  Node *callee = nullptr;
  FOR_EDGES(edge, call)
    if (edge->role == ROLE_OPERAND)
      callee = edge->value;
  return callee;
}

Node *find_attribute(const Node *list, uint32_t index, const char *name) {
  const Node *set = list && index < list->edge_count ? list->edges[index].value : nullptr;
  for (uint32_t i = 0; set && i < set->edge_count; i++)
    if (strcmp(set->edges[i].value->text, name) == 0)
      return set->edges[i].value;
  return nullptr;
}

bool has_function_attribute(const Node *node, const char *name) {
  return find_attribute(node_value(node, ROLE_ATTRIBUTES), 0, name);
}

bool struct_extends(const Node *type, const Node *base) {
  bool extends = type->kind == KIND_STRUCT && base->kind == KIND_STRUCT &&
                 base->edge_count <= type->edge_count;
  for (uint32_t i = 0; extends && i < base->edge_count; i++)
    extends = base->edges[i].value == type->edges[i].value;
  return extends;
}

bool type_mentions_struct(const Node *type) {
  if (type->kind == KIND_STRUCT)
    return true;
  FOR_EDGES(edge, type)
    if (type_mentions_struct(edge->value))
      return true;
  return false;
}

bool is_named_after_struct(const Node *function) {
  return function->kind == KIND_FUNCTION && is_reserved(function) &&
         type_mentions_struct(value_type_of(function));
}

Node *module_flags(const Node *module) {
  return find_child(module, ROLE_NAMED, MODULE_FLAGS_NAME, strlen(MODULE_FLAGS_NAME));
}

const Node *module_flag(const Node *module, const char *key) {
  const Node *flags = module_flags(module);
  for (uint32_t i = 0; flags && i < flags->edge_count; i++) {
    const Edge *name = node_operand_edge(flags->edges[i].value, 1);
    if (name && name->value && strcmp(name->value->text, key) == 0)
      return flags->edges[i].value;
  }
  return nullptr;
}

Node *attributes_settle(Graph *graph, Node *list_or_set) {
  while (list_or_set->edge_count && !list_or_set->edges[list_or_set->edge_count - 1].value)
    list_or_set->edge_count--;
  return list_or_set->edge_count ? graph_unique(graph, list_or_set) : nullptr;
}

Node *attributes_replace(Graph *graph, const Node *list, uint32_t index, const Node *old,
                         Node *attribute) {
  Node *set = node_new(graph, KIND_ATTRIBUTE_SET);
  FOR_EDGES(edge, list->edges[index].value)
    if (edge->value != old || attribute)
      node_add_edge(graph, set, ROLE_ATTRIBUTES, edge->value == old ? attribute : edge->value);
  Node *changed = node_copy(graph, list);
  edge_set(graph, &changed->edges[index], attributes_settle(graph, set));
  return attributes_settle(graph, changed);
}

Node *constant_plain(Graph *graph, Kind zero_undef_or_poison, Node *type) {
  Node *constant = node_new(graph, zero_undef_or_poison);
  constant->type = type;
  return graph_unique(graph, constant);
}

static Node *constant_over(Graph *graph, Kind kind, Code code, Node *type, Node *operand) {
  Node *constant = node_new(graph, kind);
  constant->code = code;
  constant->type = type;
  constant->label = code == CODE_BITCAST    ? "bitcast"
                    : code == CODE_INTTOPTR ? "inttoptr"
                                            : "addrspacecast";
  node_add_edge(graph, constant, ROLE_OPERAND, operand);
  return constant_settle(graph, constant);
}

Node *constant_pointer_cast(Graph *graph, Node *constant, Node *type) {
  if (constant->type == type)
    return constant;
  bool same_space = constant->type->fields[TYPE_SIZE] == type->fields[TYPE_SIZE];
  return constant_over(graph, KIND_EXPRESSION, same_space ? CODE_BITCAST : CODE_ADDRSPACECAST, type,
                       constant);
}

static Node *constant_number(Graph *graph, Node *type, const char *bytes, size_t length) {
  size_t zeros = 0;
  while (zeros < length && !bytes[zeros])
    zeros++;
  if (zeros == length)
    return constant_plain(graph, KIND_ZERO, type);
  Node *number = node_new(graph, KIND_NUMBER);
  number->type = type;
  node_set_text(graph, number, bytes, length);
  return graph_unique(graph, number);
}

Node *constant_dead_block_address(Graph *graph, Node *type) {
  Node *i32 = node_new(graph, KIND_TYPE);
  i32->code = CODE_INTEGER;
  i32->fields[TYPE_SIZE] = 32;
  const uint32_t one = 1;
  return constant_over(graph, KIND_EXPRESSION, CODE_INTTOPTR, type,
                       constant_number(graph, graph_unique(graph, i32), (const char *)&one, 4));
}

uint32_t type_element_count(const Node *type) {
  return type->code == CODE_STRUCT ? type->edge_count : type->fields[TYPE_SIZE];
}

Node *type_element(const Node *type, uint32_t index) {
  index = type->code == CODE_STRUCT ? index : 0;
  return index < type->edge_count ? type->edges[index].value : nullptr;
}

Node *constant_element(Graph *graph, const Node *aggregate, uint32_t index) {
  if (aggregate->kind == KIND_AGGREGATE)
    return aggregate->edges[index].value;
  Node *type = type_element(aggregate->type, index);
  if (aggregate->kind != KIND_DATA)
    return constant_plain(graph, aggregate->kind, type);
  size_t size = aggregate->text_length / type_element_count(aggregate->type);
  return constant_number(graph, type, aggregate->text + index * size, size);
}

uint64_t constant_bits(const Node *constant) {
  uint64_t bits = 0;
  memcpy(&bits, constant->text, MIN(constant->text_length, sizeof bits));
  return bits;
}

// dso_local_equivalent and no_cfi wrap the global itself; a cast moves outside them.
static Node *fold_wrapper(Graph *graph, const Node *wrapper) {
  Node *operand = first_operand(wrapper);
  if (operand->kind == KIND_ZERO)
    return operand;
  Node *global = strip_casts(operand);
  if (global == operand || !is_global(global))
    return nullptr;
  return constant_pointer_cast(
      graph, constant_over(graph, wrapper->kind, CODE_OTHER, global->type, global), wrapper->type);
}

Node *constant_fold(Graph *graph, const Node *constant) {
  if (constant->kind == KIND_DSO_LOCAL || constant->kind == KIND_NO_CFI)
    return fold_wrapper(graph, constant);
  if (constant->kind == KIND_AGGREGATE) {
    Kind common = constant->edge_count ? first_operand(constant)->kind : KIND_ZERO;
    FOR_EDGES(edge, constant)
      if (edge->value->kind != common)
        return nullptr;
    return common >= KIND_ZERO && common <= KIND_POISON
               ? constant_plain(graph, common, constant->type)
               : nullptr;
  }
  if (constant->kind != KIND_EXPRESSION || constant->code != CODE_BITCAST)
    return nullptr;
  Node *operand = first_operand(constant);
  if (operand->kind == KIND_EXPRESSION && operand->code == CODE_BITCAST &&
      first_operand(operand)->type == constant->type)
    return first_operand(operand);
  return operand->type == constant->type ? operand : nullptr;
}

Node *constant_settle(Graph *graph, Node *constant) {
  Node *folded = constant_fold(graph, constant);
  if (!folded)
    return graph_unique(graph, constant);
  node_kill(graph, constant);
  return folded;
}

bool type_has_zero(const Node *type) {
  if (type->code < CODE_INTEGER || type->code == CODE_FUNCTION ||
      (type->kind == KIND_STRUCT && type->fields[STRUCT_OPAQUE]))
    return false;
  if (type->code != CODE_POINTER)
    FOR_EDGES(edge, type)
      if (!type_has_zero(edge->value))
        return false;
  return true;
}
