// Types and attributes. Where a step merges types, any of the same structure will do.
#include "oracles/difference/comparison.h"

#include "core/model/values.h"

static bool holds_target_type(const Node *type) {
  FOR_EDGES(edge, type)
    if (type->code != CODE_POINTER && holds_target_type(edge->value))
      return true;
  return type->code == CODE_OTHER && type->text_length;
}

// The linker clears the name of a struct that it means to merge. A struct may therefore survive
// without its name if another module shares it, or if it differs from the destination's struct only
// in a target type.
static bool must_stay_named(const World *world, const Node *type) {
  return type->text_length && !world->may_share_structs && !holds_target_type(type);
}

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

// Extends the trail down to the first part in which the two types differ.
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

// Whether the trail's end has come from the source with a definition, and so been through the
// type map. Metadata is left out, since the linker remembers nodes from one source to the next.
static bool has_arrived(const World *world, const Trail *trail) {
  for (; trail->up && !is_global(trail->expected); trail = trail->up)
    if (trail->role == ROLE_METADATA || trail->role == ROLE_METADATA_ARGUMENT)
      return false;
  const Node *global = trail->expected;
  return is_global(global) && !global->ref && !is_declaration(global) &&
         linkage_of(global) != LINKAGE_APPENDING &&
         !list_contains(&world->prediction.own_copies, global);
}

static bool is_opaque(const Node *type) {
  return type->kind == KIND_STRUCT && type->fields[STRUCT_OPAQUE];
}

static Node *merged_into(const Comparison *comparison, const Node *source) {
  const NodeList *pairs = &comparison->merged_structs;
  for (uint32_t i = 0; i < pairs->count; i += 2)
    if (pairs->items[i] == source)
      return pairs->items[i + 1];
  return nullptr;
}

// `place` leads to a type or to attributes, and `part` on from there.
static void note_structs(Comparison *comparison, const Trail *place, const Trail *part) {
  Node *expected = part->expected;
  Node *actual = part->actual;
  if (!expected || !actual)
    return;
  // Where an opaque struct may stand for any other, it need not stand for the same one each time.
  if (comparison->world->prediction.fills_structs && (is_opaque(expected) || is_opaque(actual)))
    return;
  if (expected->kind != KIND_STRUCT) {
    for (uint32_t i = 0; i < MIN(expected->edge_count, actual->edge_count); i++)
      note_structs(comparison, place,
                   trail_extend(comparison->actual, part, &actual->edges[i],
                                expected->edges[i].value, actual->edges[i].value));
  } else if (!has_arrived(comparison->world, place)) {
    return;
  } else if (expected->ref == actual->ref) {
    g_ptr_array_add(comparison->kept_structs, (void *)place);
    g_ptr_array_add(comparison->kept_structs, (void *)part);
  } else if (!merged_into(comparison, expected)) {
    list_push(&comparison->actual->scratch, &comparison->merged_structs, expected);
    list_push(&comparison->actual->scratch, &comparison->merged_structs, actual);
  }
}

static bool have_one_body(const Node *left, const Node *right) {
  bool same =
      left->kind == right->kind && left->edge_count == right->edge_count &&
      !left->fields[STRUCT_OPAQUE] &&
      memcmp(left->fields, right->fields, kind_field_counts[KIND_STRUCT] * sizeof(uint32_t)) == 0;
  for (uint32_t i = 0; same && i < left->edge_count; i++)
    same = left->edges[i].value == right->edges[i].value;
  return same;
}

// Only the first link is sure to know all the structs of its destination.
static bool had_to_merge(const World *world, const Trail *trail) {
  const Node *kept = trail->expected;
  if (world->may_share_structs || world->link_count != 1)
    return false;
  while (trail->up)
    trail = trail->up;
  FOR_ROLE(edge, trail->expected, ROLE_GLOBAL)
    if (edge->value->ref && have_one_body(kept, value_type_of(edge->value)))
      return true;
  return false;
}

bool check_kept_structs(Comparison *comparison) {
  for (unsigned i = 0; i < comparison->kept_structs->len; i += 2) {
    const Trail *place = comparison->kept_structs->pdata[i];
    const Trail *kept = comparison->kept_structs->pdata[i + 1];
    if (!kept->actual->text_length && place->role != ROLE_ATTRIBUTES &&
        must_stay_named(comparison->world, kept->expected))
      return fault_report(comparison->fault, "difference",
                          "A struct that a link does not merge into another keeps its name.", kept,
                          "struct lost its name");
    Node *merged = merged_into(comparison, kept->expected);
    if (!merged && !had_to_merge(comparison->world, kept))
      continue;
    fault_report(comparison->fault, "difference",
                 "A struct that the destination has too, or that a link merges into another, is "
                 "replaced wherever the linked definitions name it.",
                 kept, "struct not merged");
    comparison->fault->has_place = true;
    comparison->fault->other = merged;
    return FAULT_CLAIM(comparison->fault, CLAIM_SAME);
  }
  return true;
}

bool compare_types(Comparison *comparison, const Trail *trail) {
  if (equivalent(comparison, trail->expected, trail->actual)) {
    // A constant whose operands stay is left as it is, and means the same with either struct.
    if (comparison->world->prediction.merges_types && comparison->world->graph.structs.count &&
        !(trail->role == ROLE_TYPE && is_kind(trail->up->expected, KIND_EXPRESSION) &&
          trail->up->expected->ref))
      note_structs(comparison, trail, trail);
    return true;
  }
  trail = narrow(comparison, trail);
  const Node *expected = trail->expected;
  if (!is_between(expected, KIND_TYPE, KIND_STRUCT)) {
    comparison_fail_type(comparison, trail, "attributes");
    if (!expected || !trail->actual)
      return FAULT_CLAIM(comparison->fault, expected ? CLAIM_PRESENT : CLAIM_NULL);
    if (expected->edge_count != trail->actual->edge_count)
      return FAULT_CLAIM(comparison->fault, CLAIM_COUNT, .role = ROLE_ATTRIBUTES,
                         .value = expected->edge_count);
    return same_text(expected, trail->actual) ? compare_fields(comparison, trail)
                                              : FAULT_CLAIM(comparison->fault, CLAIM_TEXT);
  }
  // A wrong merge of types affects every value of that type, so the symptom names the type and not
  // the value.
  if (comparison->world->prediction.merges_types && trail->role != ROLE_COUNT)
    comparison_fail(comparison, trail, "wrong %s type",
                    expected->code == CODE_OTHER    ? "target"
                    : expected->code == CODE_STRUCT ? "struct"
                                                    : "plain");
  else if (expected->code == CODE_ARRAY && trail->actual && trail->actual->code == CODE_ARRAY)
    comparison_fail_type(comparison, trail, "array length");
  else
    comparison_fail_type(comparison, trail, "type");
  return FAULT_CLAIM(comparison->fault, CLAIM_TYPE);
}
