// Finds a comdat that has lost a member in a link, or has members from both modules. This is
// checked before the globals are paired, since a missing or extra member causes other differences
// too.
#include "oracles/difference/comparison.h"

#include "core/model/values.h"

// For each comdat's name, how many more members it has in the model than in LLVM.
static int surplus_of(GHashTable *surplus, const Node *comdat) {
  return GPOINTER_TO_INT(g_hash_table_lookup(surplus, comdat->text));
}

static void count_members(GHashTable *surplus, const Node *module, int sign) {
  FOR_ROLE(edge, module, ROLE_GLOBAL) {
    const Node *comdat = node_value(edge->value, ROLE_COMDAT);
    if (comdat)
      g_hash_table_insert(surplus, (void *)comdat->text,
                          GINT_TO_POINTER(surplus_of(surplus, comdat) + sign));
  }
}

// A member that has no counterpart in the other module's smaller comdat of that name, or NULL.
static const Edge *find_odd_member(GHashTable *surplus, int sign, const Node *module,
                                   const Graph *other_graph, const Node *other) {
  FOR_ROLE(edge, module, ROLE_GLOBAL) {
    const Node *member = edge->value;
    const Node *comdat = node_value(member, ROLE_COMDAT);
    if (!comdat)
      continue;
    // The counts agree if one member has come for another that is missing.
    const Node *same = graph_find(other_graph, member->ref);
    if (sign < 0 && same && same->parent == other && !node_value(same, ROLE_COMDAT))
      return edge;
    if (surplus_of(surplus, comdat) * sign <= 0)
      continue;
    const Node *smaller = find_child(other, ROLE_OWN_COMDAT, comdat->text, comdat->text_length);
    const Node *twin = member->text_length
                           ? find_child(other, ROLE_GLOBAL, member->text, member->text_length)
                           : same;
    if (smaller && (!twin || node_value(twin, ROLE_COMDAT) != smaller))
      return edge;
  }
  return nullptr;
}

// Local members get a symptom of their own, since the linker handles them apart from symbol
// resolution.
static const char *member_kind(const Node *member) {
  return has_local_linkage(member) ? "local comdat member" : "comdat member";
}

bool compare_comdats(Comparison *comparison, const Trail *module) {
  if (!node_edge(module->expected, ROLE_OWN_COMDAT))
    return true;
  Graph *graph = comparison->actual;
  g_autoptr(GHashTable) surplus = g_hash_table_new(g_str_hash, g_str_equal);
  count_members(surplus, module->expected, 1);
  count_members(surplus, module->actual, -1);
  const Edge *missing = find_odd_member(surplus, 1, module->expected, graph, module->actual);
  if (missing) {
    fault_report(comparison->fault, "difference",
                 "\"A comdat must be included or omitted as a unit. Discarding the whole comdat is "
                 "allowed but discarding a subset is not.\"",
                 trail_extend(graph, module, missing, missing->value, nullptr), "%s missing",
                 member_kind(missing->value));
    return FAULT_CLAIM(comparison->fault, CLAIM_PRESENT);
  }
  const Edge *extra =
      find_odd_member(surplus, -1, module->actual, &comparison->world->graph, module->expected);
  if (!extra)
    return true;
  const Edge *comdat = node_edge(extra->value, ROLE_COMDAT);
  const Trail *member = trail_extend(graph, module, extra, nullptr, extra->value);
  fault_report(comparison->fault, "difference",
               "\"Only one of the duplicate comdats may be retained by the linker and the members "
               "of the remaining comdats must be discarded.\"",
               trail_extend(graph, member, comdat, nullptr, comdat->value), "%s extra",
               member_kind(extra->value));
  return FAULT_CLAIM(comparison->fault, CLAIM_NULL);
}
