// The table of the source's symbols, which every phase of a link reads and adds to.
#include "core/model/link/link.h"
#include "core/model/values.h"

bool link_fail(Link *link, const DueError *error) {
  link->world->prediction.error = error;
  return false;
}

Symbol *link_symbol(const Link *link, const Node *global) {
  return g_hash_table_lookup(link->symbols, global);
}

Node *link_rival_of(const NameIndex *names, const Node *global) {
  Node *rival = has_local_linkage(global) ? nullptr : name_index_find(names, global);
  return rival && !has_local_linkage(rival) ? rival : nullptr;
}

static bool has_user(const Node *global, Kind kind) {
  FOR_USES(use, global)
    if (use->user->kind == kind)
      return true;
  return false;
}

// The verifier requires a call to agree with its callee on these parameter attributes.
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
                     .rival = link_rival_of(&link->names, global),
                     .comdat = comdat_of(global),
                     .was_defined = !is_declaration(global)};
  if (symbol->rival && symbol->rival->kind != global->kind &&
      (linkage_of(global) == LINKAGE_APPENDING || linkage_of(symbol->rival) == LINKAGE_APPENDING)) {
    give_up(link->world, GAP_APPENDING_CLASH);
    symbol->rival = nullptr;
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
  // The same holds if they disagree on the type of an ifunc's resolver, or on whether it is itself
  // an ifunc.
  if (symbol->rival &&
      ((symbol->rival->kind == KIND_IFUNC) != (global->kind == KIND_IFUNC) ||
       value_type_of(symbol->rival) != value_type_of(global)) &&
      (has_user(global, KIND_IFUNC) || has_user(symbol->rival, KIND_IFUNC)))
    give_up(link->world, GAP_NOT_ONE_PROGRAM);
  // The same holds if they disagree on how a function is called.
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
