// What a symbol takes from both modules, whichever of them defines it.
#include "core/model/link/link.h"
#include "core/model/values.h"

static const Rule common_alignment = {
    .text = "For a common symbol, the \"alignment of the definition it resolves to must be greater "
            "than or equal to that of the declaration or replaceable definition\", also where that "
            "is the alignment of its type."};
static const Rule undiscardable = {
    .text = "\"Unreferenced globals with weak linkage may not be discarded\", so the linkonce "
            "definition that is kept in the place of a weak one becomes weak."};
static const Rule strong_reference = {
    .text = "extern_weak follows \"the ELF object file model\", in which one strong reference "
            "makes an undefined symbol strong."};
static const Rule significant_address = {
    .text = "local_unnamed_addr says that \"the address is known to not be significant within the "
            "module\", which is not known of code that is linked in without it."};

static uint32_t stricter_visibility(uint32_t left, uint32_t right) {
  return left == VISIBILITY_HIDDEN || right == VISIBILITY_HIDDEN ? VISIBILITY_HIDDEN
                                                                 : MAX(left, right);
}

static void set_on_both(Graph *graph, const Symbol *symbol, unsigned field, uint32_t value) {
  global_set_field(graph, symbol->source, field, value);
  global_set_field(graph, symbol->rival, field, value);
}

static void open_on_both(Graph *graph, const Symbol *symbol, unsigned field) {
  node_leave_open(graph, symbol->source, field);
  node_leave_open(graph, symbol->rival, field);
}

// A variable without an explicit alignment gets the smaller of what the two modules' data layouts
// give.
static uint32_t least_alignment(const Link *link, const Node *variable) {
  const Probe *probe = &link->world->probe;
  if (variable->fields[GLOBAL_ALIGNMENT])
    return variable->fields[GLOBAL_ALIGNMENT];
  Ref type = value_type_of(variable)->ref;
  uint64_t ours = probe->inspector->abi_alignment(probe->session, link->source->ref, type);
  uint64_t theirs = probe->inspector->abi_alignment(probe->session, link->destination->ref, type);
  return (uint32_t)MIN(ours, theirs);
}

static void merge_alignments(Link *link, const Symbol *symbol) {
  Graph *graph = &link->world->graph;
  uint32_t ours = least_alignment(link, symbol->source);
  uint32_t theirs = least_alignment(link, symbol->rival);
  if (!symbol->source->fields[GLOBAL_ALIGNMENT] || !symbol->rival->fields[GLOBAL_ALIGNMENT]) {
    open_on_both(graph, symbol, GLOBAL_ALIGNMENT);
    node_explain(graph, symbol->source, &common_alignment);
    node_explain(graph, symbol->rival, &common_alignment);
  }
  set_on_both(graph, symbol, GLOBAL_ALIGNMENT, MAX(ours, theirs));
}

void link_merge_properties(Link *link, const Symbol *symbol) {
  Graph *graph = &link->world->graph;
  const Node *source = symbol->source;
  Node *rival = symbol->rival;
  const uint32_t *ours = source->fields;
  const uint32_t *theirs = rival->fields;
  // LangRef does not say which module's DLL storage class and dso_local win, and a DLL storage
  // class does not go with every visibility.
  if (ours[GLOBAL_DLL_STORAGE] != theirs[GLOBAL_DLL_STORAGE])
    open_on_both(graph, symbol, GLOBAL_DLL_STORAGE);
  if (ours[GLOBAL_DSO_LOCAL] != theirs[GLOBAL_DSO_LOCAL])
    open_on_both(graph, symbol, GLOBAL_DSO_LOCAL);
  if (symbol->is_discarded && is_linkonce(rival) && is_weak(source)) {
    global_set_field(graph, rival, GLOBAL_LINKAGE,
                     linkage_of(rival) == LINKAGE_LINKONCE ? LINKAGE_WEAK : LINKAGE_WEAK_ODR);
    node_explain(graph, rival, &undiscardable);
  } else if (symbol->is_discarded && is_linkonce(rival) && !is_linkonce(source)) {
    node_leave_open(graph, rival, GLOBAL_LINKAGE);
  }
  set_on_both(graph, symbol, GLOBAL_VISIBILITY,
              stricter_visibility(ours[GLOBAL_VISIBILITY], theirs[GLOBAL_VISIBILITY]));
  set_on_both(graph, symbol, GLOBAL_UNNAMED_ADDR,
              MIN(ours[GLOBAL_UNNAMED_ADDR], theirs[GLOBAL_UNNAMED_ADDR]));
  if (source->kind != KIND_VARIABLE || rival->kind != KIND_VARIABLE)
    return;
  if (is_declaration(source) && is_declaration(rival))
    set_on_both(graph, symbol, GLOBAL_CONSTANT,
                MIN(ours[GLOBAL_CONSTANT], theirs[GLOBAL_CONSTANT]));
  if (linkage_of(source) == LINKAGE_COMMON && linkage_of(rival) == LINKAGE_COMMON)
    merge_alignments(link, symbol);
}

// Whether a global from the source uses this one. Appending arrays do not count, since they hold
// the destination's elements too.
static bool is_used_by_arrival(const Link *link, Node *global) {
  Graph *graph = &link->world->graph;
  NodeList constants = walk_constant_users(graph, global);
  list_push(&graph->scratch, &constants, global);
  FOR_NODES(constant, constants)
    FOR_USES(use, constant) {
      const Node *user = is_local(use->user) ? node_enclosing(use->user, KIND_FUNCTION) : use->user;
      if (role_is_use(use->role) && list_contains(&link->arrivals, user) &&
          !list_contains(&link->world->prediction.own_copies, user) &&
          linkage_of(user) != LINKAGE_APPENDING && !is_declaration_for_linker(user))
        return true;
    }
  return false;
}

// If linked code uses the destination's namesake, that global loses a property which the source's
// symbol lacks.
static void retract(Link *link, Node *rival, unsigned field, uint32_t value, const Rule *rule) {
  Graph *graph = &link->world->graph;
  if (is_used_by_arrival(link, rival)) {
    global_set_field(graph, rival, field, value);
    node_explain(graph, rival, rule);
  } else {
    node_leave_open(graph, rival, field);
  }
}

void link_honour_references(Link *link, const Symbol *symbol) {
  Graph *graph = &link->world->graph;
  const Node *source = symbol->source;
  Node *rival = symbol->rival;
  if (!is_global(rival) || linkage_of(source) == LINKAGE_APPENDING)
    return;
  if (linkage_of(rival) == LINKAGE_EXTERN_WEAK && linkage_of(source) != LINKAGE_EXTERN_WEAK) {
    retract(link, rival, GLOBAL_LINKAGE, LINKAGE_EXTERNAL, &strong_reference);
    node_leave_open(graph, rival, GLOBAL_DSO_LOCAL);
  }
  // The visibilities still differ if only-needed has skipped the symbol.
  if (source->fields[GLOBAL_VISIBILITY] != rival->fields[GLOBAL_VISIBILITY]) {
    node_leave_open(graph, rival, GLOBAL_VISIBILITY);
    node_leave_open(graph, rival, GLOBAL_DSO_LOCAL);
  }
  if (source->fields[GLOBAL_UNNAMED_ADDR] >= rival->fields[GLOBAL_UNNAMED_ADDR])
    return;
  if (rival->fields[GLOBAL_UNNAMED_ADDR] == UNNAMED_ADDR_LOCAL)
    retract(link, rival, GLOBAL_UNNAMED_ADDR, UNNAMED_ADDR_NONE, &significant_address);
  else
    node_leave_open(graph, rival, GLOBAL_UNNAMED_ADDR);
}
