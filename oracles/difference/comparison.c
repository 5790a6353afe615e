#include "oracles/difference/comparison.h"

#include "core/hash.h"
#include "core/model/values.h"
#include "core/print.h"

bool is_renamed_intrinsic(const Comparison *comparison, const Node *expected) {
  return comparison->world->prediction.renames_intrinsics && is_named_after_struct(expected);
}

static void *pair_key(const Node *expected, const Node *actual) {
  return GSIZE_TO_POINTER(hash_word((uintptr_t)expected) + (uintptr_t)actual);
}

bool comparison_pair(Comparison *comparison, Node *expected, Node *actual) {
  const Node *partner = actual_partner(comparison, expected);
  if (partner && partner != actual && !comparison->more_pairs)
    comparison->more_pairs = g_hash_table_new(nullptr, nullptr);
  if (partner)
    return partner != actual &&
           g_hash_table_add(comparison->more_pairs, pair_key(expected, actual));
  expected->image_epoch = comparison->expected_epoch;
  expected->image = actual;
  actual->image_epoch = comparison->actual_epoch;
  actual->image = expected;
  if (!expected->ref)
    list_push(&comparison->world->graph.scratch, &comparison->paired, expected);
  return true;
}

void comparison_unpair(Comparison *comparison, Node *expected, const Node *actual) {
  if (actual_partner(comparison, expected) == actual)
    expected->image_epoch = 0;
  else if (comparison->more_pairs)
    g_hash_table_remove(comparison->more_pairs, pair_key(expected, actual));
}

bool comparison_fail(Comparison *comparison, const Trail *trail, const char *what_format, ...) {
  char what[sizeof comparison->fault->what];
  va_list arguments;
  va_start(arguments, what_format);
  g_vsnprintf(what, sizeof what, what_format, arguments);
  va_end(arguments);
  return fault_report(comparison->fault, "difference",
                      "The step must give the result that LLVM's documentation describes, and "
                      "leave everything else as it was.",
                      trail, "%s", what);
}

bool comparison_fail_reference(Comparison *comparison, const Trail *trail) {
  const Node *node = trail->expected ? trail->expected : trail->actual;
  const char *kind = is_constant(node) ? "value" : is_local(node) ? "local" : kind_name(node->kind);
  if (trail->expected && trail->actual)
    comparison_fail(comparison, trail, "wrong %s", kind);
  else
    comparison_fail(comparison, trail, "%s %s", kind, trail->expected ? "lost" : "should be null");
  comparison->fault->has_place = true;
  return false;
}

bool comparison_fail_type(Comparison *comparison, const Trail *trail, const char *part) {
  comparison_fail(comparison, trail, "wrong %s", part);
  comparison->fault->has_place = true;
  return false;
}

// An alignment that is left open may rise, but not fall.
static bool is_allowed(const Comparison *comparison, const Trail *trail, unsigned field) {
  const Probe *probe = &comparison->world->probe;
  uint32_t expected = trail->expected->fields[field];
  uint32_t actual = trail->actual->fields[field];
  if (!(trail->expected->open_fields >> field & 1))
    return false;
  if (trail->expected->kind != KIND_VARIABLE || field != GLOBAL_ALIGNMENT || expected <= actual)
    return true;
  return !actual &&
         expected <= probe->inspector->emitted_alignment(probe->session, trail->actual->ref);
}

bool compare_fields(Comparison *comparison, const Trail *trail) {
  const Node *expected = trail->expected;
  const Node *actual = trail->actual;
  for (unsigned i = 0; i < kind_field_counts[expected->kind]; i++)
    if (expected->fields[i] != actual->fields[i] && !is_allowed(comparison, trail, i)) {
      comparison_fail(comparison, trail, "%s.%s",
                      is_global(expected) ? "global" : node_class(expected),
                      field_name(expected->kind, i));
      return FAULT_CLAIM(comparison->fault, CLAIM_FIELD, .field = i, .value = expected->fields[i]);
    }
  return true;
}

static uint32_t count_role(const Node *node, Role role) {
  uint32_t count = 0;
  FOR_EDGES(edge, node)
    count += edge->role == role;
  return count;
}

static bool may_be_lost(const Edge *edge, const Node *actual) {
  return edge->user->open_fields >> GLOBAL_EXTRAS & 1 &&
         (edge->role == ROLE_ATTACHMENT
              ? !node_attachment(actual, edge->tag)
              : (edge->role == ROLE_PREFIX || edge->role == ROLE_PROLOGUE) &&
                    !node_value(actual, edge->role));
}

// Passes over what the node owns, and over the extras that its counterpart has lost.
static const Edge *next_reference(const Node *node, const Edge *edge, const Node *actual) {
  while (edge != node->edges + node->edge_count &&
         (role_owns(edge->role) || (edge->role == ROLE_ATTACHMENT && may_be_lost(edge, actual))))
    edge++;
  return edge == node->edges + node->edge_count ? nullptr : edge;
}

static bool report_count(Comparison *comparison, const Trail *trail, Role role) {
  uint32_t count = count_role(trail->expected, role);
  uint32_t actual_count = count_role(trail->actual, role);
  comparison_fail(comparison, trail, "%s.%s %s", node_class(trail->expected), role_name(role),
                  count > actual_count   ? "missing"
                  : count < actual_count ? "extra"
                                         : "of another kind");
  return FAULT_CLAIM(comparison->fault, CLAIM_COUNT, .role = role, .value = count);
}

bool compare_edges(Comparison *comparison, const Trail *trail) {
  Graph *graph = comparison->actual;
  Node *expected = trail->expected;
  Node *actual = trail->actual;
  if (expected->type &&
      !compare_types(comparison, trail_extend(graph, trail, nullptr, expected->type, actual->type)))
    return false;
  // A missing operand shifts the later ones, whose differences would say nothing.
  if (expected->kind == KIND_NODE && expected->edge_count != actual->edge_count)
    return report_count(comparison, trail, (expected->edge_count ? expected : actual)->edges->role);
  const Edge *ours = next_reference(expected, expected->edges, actual);
  const Edge *theirs = next_reference(actual, actual->edges, actual);
  for (; ours && theirs && ours->role == theirs->role && ours->tag == theirs->tag;
       ours = next_reference(expected, ours + 1, actual),
       theirs = next_reference(actual, theirs + 1, actual)) {
    bool settled = ours->value == nullptr
                       ? theirs->value == nullptr
                       : actual_partner(comparison, ours->value) == theirs->value && theirs->value;
    if (!settled && !may_be_lost(ours, actual) &&
        !compare_reference(comparison,
                           trail_extend(graph, trail, theirs, ours->value, theirs->value)))
      return false;
  }
  if (!ours && !theirs)
    return true;
  return report_count(comparison, trail,
                      !ours     ? theirs->role
                      : !theirs ? ours->role
                                : MIN(ours->role, theirs->role));
}
