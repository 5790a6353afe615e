// What LangRef says of globals, constants and types, and the factories that keep them uniqued.
#pragma once

#include "core/graph.h"

#define MODULE_FLAGS_NAME "llvm.module.flags"

// For node_leave_open: a global may have lost attachments, and its prefix and prologue data.
enum { GLOBAL_EXTRAS = GLOBAL_FIELD_COUNT };

static inline Linkage linkage_of(const Node *global) {
  return global->fields[GLOBAL_LINKAGE];
}
static inline bool has_local_linkage(const Node *global) {
  return linkage_of(global) == LINKAGE_INTERNAL || linkage_of(global) == LINKAGE_PRIVATE;
}
static inline bool is_linkonce(const Node *global) {
  return linkage_of(global) == LINKAGE_LINKONCE || linkage_of(global) == LINKAGE_LINKONCE_ODR;
}
static inline bool is_weak(const Node *global) {
  return linkage_of(global) == LINKAGE_WEAK || linkage_of(global) == LINKAGE_WEAK_ODR;
}
static inline bool is_indirect(const Node *global) {
  return is_between(global, KIND_ALIAS, KIND_IFUNC);
}
static inline bool is_call(const Node *node) {
  return node->kind == KIND_INSTRUCTION &&
         (node->code == CODE_CALL || node->code == CODE_MUSTTAIL_CALL ||
          node->code == CODE_INVOKE || node->code == CODE_CALLBR);
}
static inline bool is_terminator(const Node *node) {
  return node->kind == KIND_INSTRUCTION && node->code >= CODE_TERMINATOR &&
         node->code <= CODE_CATCHSWITCH;
}
// Whether a function or a named node is one whose meaning LLVM fixes.
static inline bool is_reserved(const Node *node) {
  return strncmp(node->text, "llvm.", strlen("llvm.")) == 0;
}
static inline Node *first_operand(const Node *node) {
  return node->edges[0].value;
}
static inline Node *value_type_of(const Node *global) {
  return node_value(global, ROLE_TYPE);
}

bool is_declaration(const Node *global);
// Also available_externally, whose body is not the module's own.
bool is_declaration_for_linker(const Node *global);
// Another definition may take its place at link time.
bool is_interposable(const Node *global);

// Local and non-default-visibility symbols are dso_local without saying so.
void global_set_field(Graph *graph, Node *global, unsigned field, uint32_t value);
// A copy that is a plain external declaration, in no module. Aliases and ifuncs become a function
// or a variable, which may or may not keep their properties.
Node *global_declare(Graph *graph, const Node *original);
// Puts a global behind the others of its kind.
void module_add_global(Graph *graph, Node *module, Node *global);
// Finds the module's own, or adds one.
Node *module_named(Graph *graph, Node *module, const char *name);

Node *strip_casts(Node *constant);
// The variable, function or ifunc that a constant points into, through aliases; or NULL.
Node *base_object(Node *constant);
// An alias counts as a member of its object's comdat.
Node *comdat_of(Node *global);
Node *callee_of(const Node *call);
enum { FIRST_PARAMETER_SET = 2 };
// The attribute of that name in the list's set at `index` (0 is the function's), or NULL.
Node *find_attribute(const Node *list, uint32_t index, const char *name);

// Of a function or a call.
bool has_function_attribute(const Node *node, const char *name);
// An intrinsic whose name holds a struct's name, and so changes with it.
bool is_named_after_struct(const Node *function);
// Whether both are named structs, and the first begins with the second's members.
bool struct_extends(const Node *type, const Node *base);
bool type_mentions_struct(const Node *type);
// The named metadata llvm.module.flags, or NULL.
Node *module_flags(const Node *module);
// The tuple of the flag with that key, or NULL.
const Node *module_flag(const Node *module, const char *key);

// Each returns the uniqued node for a new one, which it may kill. A constant is given its
// canonical form, but expressions are folded only where that is trivial.
Node *constant_settle(Graph *graph, Node *constant);
Node *attributes_settle(Graph *graph, Node *list_or_set);
// The canonical form of a constant, if that is another constant; else NULL.
Node *constant_fold(Graph *graph, const Node *constant);

Node *constant_plain(Graph *graph, Kind zero_undef_or_poison, Node *type);
Node *constant_pointer_cast(Graph *graph, Node *constant, Node *type);
// What the address of a deleted block turns into: inttoptr (i32 1).
Node *constant_dead_block_address(Graph *graph, Node *type);
// How many elements an array, a vector or a struct has, and the element of such a constant.
uint32_t type_element_count(const Node *type);
// NULL if a struct has too few.
Node *type_element(const Node *type, uint32_t index);
Node *constant_element(Graph *graph, const Node *aggregate, uint32_t index);
// The low 64 bits of a number or of zero.
uint64_t constant_bits(const Node *constant);
// A list like this one, with `attribute` in place of `old` in the set at `index`; NULL removes it.
Node *attributes_replace(Graph *graph, const Node *list, uint32_t index, const Node *old,
                         Node *attribute);

// Whether zeroinitializer is sure to be a value of the type.
bool type_has_zero(const Node *type);
