// Types and attributes. Where a step merges types, any of the same structure will do.
#include "oracles/difference/comparison.h"

#include "core/print.h"

static bool equivalent(Comparison *comparison, Node *expected, Node *actual) {
  const World *world = comparison->world;
  if (!expected || !actual)
    return expected == actual;
  if (expected->ref == actual->ref)
    return true;
  if (expected->code == CODE_STRUCT && actual->code == CODE_STRUCT &&
      (expected->kind == KIND_STRUCT ||
       actual->kind == KIND_STRUCT)) { // named and literal merge too
    if (!world->prediction.merges_types)
      return false;
    if (world->prediction.fills_structs &&
        (expected->fields[STRUCT_OPAQUE] || actual->fields[STRUCT_OPAQUE]))
      return true;
  } else if (expected->kind != actual->kind || !same_text(expected, actual)) {
    return false;
  }
  if (expected->code != actual->code || expected->edge_count != actual->edge_count)
    return false;
  for (unsigned i = 0; i < kind_field_counts[expected->kind]; i++)
    if (expected->fields[i] != actual->fields[i])
      return false;
  if (!comparison_pair(comparison, expected, actual)) // known, or assumed on a cycle
    return true;
  for (uint32_t i = 0; i < expected->edge_count; i++)
    if (!equivalent(comparison, expected->edges[i].value, actual->edges[i].value)) {
      comparison_unpair(comparison, expected, actual);
      return false;
    }
  return true;
}

// Goes down to the first part that differs.
static const Trail *narrow(Comparison *comparison, const Trail *trail) {
  enum { MAX_DEPTH = 16 };
  for (unsigned depth = 0; depth < MAX_DEPTH; depth++) {
    const Node *expected = trail->expected;
    const Node *actual = trail->actual;
    if (!expected || !actual || expected->kind != actual->kind || expected->code != actual->code ||
        expected->edge_count != actual->edge_count)
      break;
    uint32_t i = 0;
    while (i < expected->edge_count &&
           equivalent(comparison, expected->edges[i].value, actual->edges[i].value))
      i++;
    if (i == expected->edge_count)
      break;
    trail = trail_extend(comparison->actual, trail, &actual->edges[i], expected->edges[i].value,
                         actual->edges[i].value);
  }
  return trail;
}

bool compare_types(Comparison *comparison, const Trail *trail) {
  if (equivalent(comparison, trail->expected, trail->actual))
    return true;
  const char *place = trail_place(comparison->actual, trail);
  trail = narrow(comparison, trail);
  const Node *expected = trail->expected;
  if (!is_between(expected, KIND_TYPE, KIND_STRUCT)) {
    comparison_fail(comparison, trail, "%s", place);
    if (!expected || !trail->actual)
      return fault_claim(comparison->fault, expected ? "present" : "null");
    if (expected->edge_count != trail->actual->edge_count)
      return fault_claim(comparison->fault, "count ATTRIBUTES %u", expected->edge_count);
    return same_text(expected, trail->actual)
               ? compare_fields(comparison, trail)
               : fault_claim(comparison->fault, "text %s", expected->text);
  }
  // A merge goes wrong for all that has the type, so it is named after the type.
  if (comparison->world->prediction.merges_types && trail->role != ROLE_COUNT)
    comparison_fail(comparison, trail, "%s type %s",
                    expected->code == CODE_OTHER    ? "target"
                    : expected->code == CODE_STRUCT ? "struct"
                                                    : "plain",
                    trail->actual && trail->actual->code == expected->code ? "changed"
                                                                           : "of another kind");
  else if (expected->code == CODE_ARRAY && trail->actual && trail->actual->code == CODE_ARRAY)
    comparison_fail(comparison, trail, "%s length", place);
  else
    comparison_fail(comparison, trail, "%s", place);
  g_autoptr(GString) text = g_string_new(NULL);
  print_type(expected, text);
  return fault_claim(comparison->fault, "type %s", text->str);
}
