// Pairs the objects that have an identity, and compares their content.
#include "oracles/difference/comparison.h"
#include "oracles/oracles.h"

#include "core/model/values.h"

static const char *child_kind(const Node *child) {
  return is_global(child) ? "global" : kind_name(child->kind);
}

static bool report_kind(Comparison *comparison, const Trail *trail) {
  comparison_fail_reference(comparison, trail);
  if (!trail->expected || !trail->actual)
    return FAULT_CLAIM(comparison->fault, trail->expected ? CLAIM_PRESENT : CLAIM_NULL);
  return FAULT_CLAIM(comparison->fault, CLAIM_KIND);
}

static bool is_new_in_llvm(const Comparison *comparison, const Node *actual) {
  return !expected_partner(comparison, actual) &&
         !graph_find(&comparison->world->graph, actual->ref);
}

static bool check_identity(Comparison *comparison, const Trail *trail) {
  const Node *expected = trail->expected;
  Node *partner = actual_partner(comparison, expected);
  if (partner         ? partner == trail->actual
      : expected->ref ? expected->ref == trail->actual->ref
                      : is_new_in_llvm(comparison, trail->actual))
    return true;
  bool exists = partner || expected->ref;
  if (expected->kind == KIND_NODE)
    comparison_fail(comparison, trail, "%s %s", node_class(expected),
                    exists ? "duplicated" : "shared");
  else
    comparison_fail_reference(comparison, trail);
  // A global that should have been replaced has no second path for a witness to compare, so the
  // witness checks its linkage.
  if (!exists && is_global(expected) && expected->kind == trail->actual->kind &&
      linkage_of(expected) != linkage_of(trail->actual))
    return FAULT_CLAIM(comparison->fault, CLAIM_FIELD, .field = GLOBAL_LINKAGE,
                       .value = linkage_of(expected));
  comparison->fault->other =
      partner  ? partner
      : exists ? mirror_read_ref(comparison->actual, &comparison->world->probe, expected->ref)
               : trail->actual;
  return FAULT_CLAIM(comparison->fault, exists ? CLAIM_SAME : CLAIM_DIFFERS);
}

static bool pair_owned(Comparison *comparison, const Trail *trail);

static bool pair_children(Comparison *comparison, const Trail *trail, Role role) {
  EdgeRange ours = node_edges(trail->expected, role);
  EdgeRange theirs = node_edges(trail->actual, role);
  if (ours.edge_count != theirs.edge_count) {
    comparison_fail(comparison, trail, "%s %s", role_name(role),
                    ours.edge_count > theirs.edge_count ? "missing" : "extra");
    return FAULT_CLAIM(comparison->fault, CLAIM_COUNT, .role = role, .value = ours.edge_count);
  }
  for (uint32_t i = 0; i < ours.edge_count; i++)
    if (!pair_owned(comparison, trail_extend(comparison->actual, trail, &theirs.edges[i],
                                             ours.edges[i].value, theirs.edges[i].value)))
      return false;
  return true;
}

// Pairs everything that a node owns before any reference is compared, so that a wrong reference is
// not mistaken for a pairing.
static bool pair_owned(Comparison *comparison, const Trail *trail) {
  Node *expected = trail->expected;
  if (expected->kind != trail->actual->kind)
    return report_kind(comparison, trail);
  if (!check_identity(comparison, trail))
    return false;
  comparison_pair(comparison, expected, trail->actual);
  if (expected->marks & MARK_UNSPECIFIED)
    return expected->kind != KIND_FUNCTION || compare_inlined(comparison, trail);
  g_ptr_array_add(comparison->queue, (void *)trail);
  if (expected->kind == KIND_FUNCTION)
    return pair_children(comparison, trail, ROLE_ARGUMENT) &&
           pair_children(comparison, trail, ROLE_BLOCK);
  if (expected->kind == KIND_BLOCK || expected->kind == KIND_INSTRUCTION)
    return pair_children(comparison, trail,
                         expected->kind == KIND_BLOCK ? ROLE_INSTRUCTION : ROLE_RECORD);
  return true;
}

static bool pair_in_module(Comparison *comparison, const Trail *module, Node *expected,
                           Node *actual) {
  Trail *trail = trail_extend(comparison->actual, module, nullptr, expected, actual);
  trail->role = role_in_module(expected);
  if (actual && actual->parent == module->actual)
    return pair_owned(comparison, trail);
  trail->actual = nullptr;
  comparison_fail(comparison, trail, "%s missing", child_kind(expected));
  bool is_supplanted =
      is_global(expected) && expected->ref && expected->text_length &&
      find_child(module->actual, ROLE_GLOBAL, expected->text, expected->text_length);
  return FAULT_CLAIM(comparison->fault, is_supplanted ? CLAIM_KEPT : CLAIM_PRESENT);
}

static bool has_unknown_name(const Node *global) {
  return !global->ref && (!global->text_length || global->marks & MARK_RENAMED);
}

static bool pair_by_name(Comparison *comparison, const Trail *module, Role role) {
  NameIndex names = name_index_build(comparison->actual, module->actual, role);
  // The graph of LLVM's result also keeps what earlier steps have read and this one has erased.
  g_autoptr(GHashTable) listed = g_hash_table_new(nullptr, nullptr);
  FOR_ROLE(edge, module->actual, role)
    g_hash_table_add(listed, edge->value);
  FOR_EDGES(edge, module->expected) {
    Node *expected = edge->value;
    if (edge->role != role || has_unknown_name(expected) ||
        is_renamed_intrinsic(comparison, expected))
      continue;
    Node *actual = expected->ref
                       ? g_hash_table_lookup(listed, graph_find(comparison->actual, expected->ref))
                       : name_index_find(&names, expected);
    if (!pair_in_module(comparison, module, expected, actual))
      return false;
  }
  return true;
}

static bool pair_module(Comparison *comparison, const Trail *trail) {
  if (trail->expected->marks & MARK_ANY_ORDER && !compare_comdats(comparison, trail))
    return false;
  bool in_order = !(trail->expected->marks & (MARK_ANY_ORDER | MARK_MAY_HAVE_MORE)) &&
                  node_edges(trail->expected, ROLE_GLOBAL).edge_count ==
                      node_edges(trail->actual, ROLE_GLOBAL).edge_count;
  return (in_order ? pair_children(comparison, trail, ROLE_GLOBAL)
                   : pair_by_name(comparison, trail, ROLE_GLOBAL)) &&
         pair_by_name(comparison, trail, ROLE_OWN_COMDAT) &&
         pair_by_name(comparison, trail, ROLE_NAMED);
}

static bool check_storage(Comparison *comparison, const Trail *trail) {
  const Probe *probe = &comparison->world->probe;
  const Node *expected = trail->expected;
  const Node *actual = trail->actual;
  if (expected->marks & MARK_ANY_STORAGE && actual->storage != STORAGE_TEMPORARY)
    return true;
  if (expected->storage == actual->storage ||
      (expected->marks & MARK_MAY_COLLIDE &&
       (is_uniqued(actual) || (actual->storage == STORAGE_DISTINCT &&
                               probe->inspector->canonical(probe->session, actual->ref)))))
    return true;
  static const char *const names[] = {"uniqued", "unresolved", "distinct", "temporary"};
  Storage storage = expected->marks & MARK_MAY_COLLIDE ? STORAGE_UNIQUED : expected->storage;
  comparison_fail(comparison, trail, "%s node is %s", names[storage], names[actual->storage]);
  return FAULT_CLAIM(comparison->fault, CLAIM_STORAGE, .value = storage);
}

static const Trail *root_of(const Trail *trail) {
  while (trail->up)
    trail = trail->up;
  return trail;
}

bool compare_reference(Comparison *comparison, const Trail *trail) {
  Node *expected = trail->expected;
  Node *actual = trail->actual;
  if (trail->role == ROLE_TYPE || trail->role == ROLE_ATTRIBUTES)
    return compare_types(comparison, trail);
  if (!expected || !actual)
    return expected == actual || report_kind(comparison, trail);
  if (is_constant(expected) && is_constant(actual) &&
      is_renamed_intrinsic(comparison, strip_casts(expected)))
    return is_reserved(strip_casts(actual)) || report_kind(comparison, trail);
  if (is_owned(expected) && is_owned(actual)) {
    if (!expected->ref && !actual_partner(comparison, expected) && is_global(expected) &&
        root_of(trail)->actual == actual->parent && is_new_in_llvm(comparison, actual))
      return pair_in_module(comparison, root_of(trail), expected, actual);
    if (!expected->ref && !actual_partner(comparison, expected))
      return is_new_in_llvm(comparison, actual) || check_identity(comparison, trail);
    return check_identity(comparison, trail);
  }
  if (is_value(expected) || is_value(actual))
    return compare_constants(comparison, trail);
  if (expected->kind != actual->kind)
    return report_kind(comparison, trail);
  bool has_identity = expected->kind == KIND_NODE && !is_uniqued(expected) &&
                      !(expected->marks & (MARK_ANY_STORAGE | MARK_MAY_COLLIDE));
  if (has_identity && !is_uniqued(actual) && !check_identity(comparison, trail))
    return false;
  if (comparison_pair(comparison, expected, actual))
    g_ptr_array_add(comparison->queue, (void *)trail);
  return true;
}

// On ARM, a link puts directives before each piece of assembly that it adds.
static bool has_lines_in_order(const Node *expected, const Node *actual) {
  const char *rest = actual->text;
  for (const char *line = expected->text; *line && rest;) {
    size_t length = strcspn(line, "\n");
    length += line[length] == '\n';
    rest = memmem(rest, strlen(rest), line, length);
    rest = rest ? rest + length : nullptr;
    line += length;
  }
  return rest;
}

static bool name_fits(const Node *expected, const Node *actual) {
  if (!(expected->marks & MARK_RENAMED) || actual->text_length < expected->text_length)
    return same_text(expected, actual);
  return expected->kind == KIND_MODULE
             ? has_lines_in_order(expected, actual)
             : memcmp(expected->text, actual->text, expected->text_length) == 0;
}

static Node *counterpart(const Comparison *comparison, const Node *expected) {
  // A constant may have been paired with another of equal value, so its own ref comes first.
  Node *same = expected->ref ? graph_find(comparison->actual, expected->ref) : nullptr;
  return same ? same : actual_partner(comparison, expected);
}

static bool compare_entries(Comparison *comparison, const Trail *trail) {
  uint32_t count = 0;
  FOR_EDGES(edge, trail->expected) {
    if (edge->role != ROLE_KEY)
      continue;
    if (is_renamed_intrinsic(comparison, edge->value))
      return true;
    count++;
    const Node *key = counterpart(comparison, edge->value);
    if (!key && is_compound(edge->value)) // a constant that the step has built, and may have folded
      return true;
    const Edge *entry = key ? key->uses : nullptr;
    while (entry && (entry->user != trail->actual || entry->role != ROLE_KEY))
      entry = entry->next_use;
    // A mapper need not note what it has not been asked for, or what maps to itself.
    if (!entry && (trail->expected->marks & MARK_MAY_HAVE_MORE) && edge->value->ref &&
        edge[1].value->ref)
      continue;
    if (!entry) {
      comparison_fail(comparison, trail, "map entry missing");
      return FAULT_CLAIM(comparison->fault, CLAIM_COUNT, .role = ROLE_KEY,
                         .value = node_edges(trail->expected, ROLE_KEY).edge_count / 2 + 1);
    }
    if (!compare_reference(comparison, trail_extend(comparison->actual, trail, entry + 1,
                                                    edge[1].value, entry[1].value)))
      return false;
  }
  if (trail->expected->marks & MARK_MAY_HAVE_MORE ||
      (node_edges(trail->actual, ROLE_KEY).edge_count + 1) / 2 == count)
    return true;
  comparison_fail(comparison, trail, "map entry extra");
  return FAULT_CLAIM(comparison->fault, CLAIM_COUNT, .role = ROLE_KEY, .value = count);
}

// Puts the expected operands in LLVM's order, as far as they have been paired.
static void reorder(Comparison *comparison, const Trail *trail) {
  Graph *graph = &comparison->world->graph;
  Node *expected = trail->expected;
  for (uint32_t i = 0; i < MIN(expected->edge_count, trail->actual->edge_count); i++)
    for (uint32_t j = i + 1; j < expected->edge_count; j++) {
      Node *later = expected->edges[j].value;
      if (counterpart(comparison, later) == trail->actual->edges[i].value) {
        edge_set(graph, &expected->edges[j], expected->edges[i].value);
        edge_set(graph, &expected->edges[i], later);
      }
    }
}

// Two lists can be equally long although each has lost a different repeat. Distinct nodes are never
// merged, so their places show that.
static bool operands_line_up(const Node *expected, const Node *actual) {
  bool same = expected->edge_count == actual->edge_count;
  for (uint32_t i = 0; same && i < expected->edge_count; i++)
    same = is_uniqued(expected->edges[i].value) == is_uniqued(actual->edges[i].value);
  return same;
}

static bool compare_content(Comparison *comparison, const Trail *trail) {
  const Node *expected = trail->expected;
  if (expected->marks & MARK_UNSPECIFIED)
    return true;
  if (expected->kind == KIND_NAMED && expected->marks & MARK_MAY_COLLIDE &&
      !operands_line_up(expected, trail->actual)) {
    give_up(comparison->world, GAP_NAMED_OPERANDS);
    return true;
  }
  if (expected->kind == KIND_NODE &&
      expected->fields[NODE_CLASS] != trail->actual->fields[NODE_CLASS])
    return report_kind(comparison, trail);
  if (!name_fits(expected, trail->actual)) {
    comparison_fail(comparison, trail, "%s.%s",
                    is_global(expected) ? "global" : node_class(expected),
                    is_owned(expected) ? "name" : "text");
    return FAULT_CLAIM(comparison->fault, CLAIM_TEXT);
  }
  if (expected->kind == KIND_MAP)
    return compare_entries(comparison, trail);
  if (expected->kind == KIND_NAMED && expected->marks & MARK_ANY_ORDER)
    reorder(comparison, trail);
  // Storage is checked last: a node that loses an operand also turns distinct, and the lost operand
  // is the better symptom.
  return compare_fields(comparison, trail) && compare_edges(comparison, trail) &&
         (expected->kind != KIND_NODE || check_storage(comparison, trail));
}

// Lists without an order wait until all else is paired.
static bool drain(Comparison *comparison) {
  GPtrArray *queue = comparison->queue;
  g_autoptr(GPtrArray) postponed = g_ptr_array_new();
  for (unsigned next = 0, late = 0; next < queue->len || late < postponed->len;) {
    bool is_late = next == queue->len;
    const Trail *trail = is_late ? postponed->pdata[late++] : queue->pdata[next++];
    if (!is_late && trail->expected->kind == KIND_NAMED && trail->expected->marks & MARK_ANY_ORDER)
      g_ptr_array_add(postponed, (void *)trail);
    else if (!compare_content(comparison, trail))
      return false;
  }
  g_ptr_array_set_size(queue, 0);
  return true;
}

static bool could_be(const Comparison *comparison, const Node *expected, const Node *actual) {
  return actual->kind == expected->kind && is_new_in_llvm(comparison, actual) &&
         name_fits(expected, actual) && (expected->text_length || !actual->text_length);
}

// A renamed global that nothing refers to is paired by the stem of its name.
static bool pair_leftovers(Comparison *comparison, const Trail *module) {
  FOR_EDGES(edge, module->expected) {
    if (actual_partner(comparison, edge->value) || is_renamed_intrinsic(comparison, edge->value))
      continue;
    Node *candidate = nullptr;
    FOR_ROLE(other, module->actual, ROLE_GLOBAL)
      if (could_be(comparison, edge->value, other->value)) {
        comparison->guessed |= candidate != nullptr;
        candidate = candidate ? candidate : other->value;
      }
    if (!pair_in_module(comparison, module, edge->value, candidate) || !drain(comparison))
      return false;
  }
  return true;
}

static bool check_nothing_extra(Comparison *comparison, const Trail *module) {
  FOR_EDGES(edge, module->actual) {
    Node *actual = edge->value;
    if (expected_partner(comparison, actual) ||
        (module->expected->marks & MARK_MAY_HAVE_MORE && actual->kind == KIND_FUNCTION &&
         is_declaration(actual)))
      continue;
    comparison_fail(comparison, trail_extend(comparison->actual, module, edge, nullptr, actual),
                    "extra %s", child_kind(actual));
    return FAULT_CLAIM(comparison->fault, CLAIM_NULL);
  }
  return true;
}

static bool compare_roots(Comparison *comparison, const Observation *observation) {
  g_autoptr(GPtrArray) modules = g_ptr_array_new();
  g_autoptr(GPtrArray) slots = g_ptr_array_new();
  for (uint32_t i = 0; i < observation->expected_roots->count; i++) {
    Node *expected = observation->expected_roots->items[i];
    if (!(expected->marks & MARK_UNSPECIFIED))
      g_ptr_array_add(is_slot(expected) ? slots : modules,
                      trail_extend(comparison->actual, nullptr, nullptr, expected,
                                   observation->actual_roots->items[i]));
  }
  for (unsigned i = 0; i < modules->len; i++)
    if (!pair_owned(comparison, modules->pdata[i]) || !pair_module(comparison, modules->pdata[i]))
      return false;
  if (!drain(comparison))
    return false;
  for (unsigned i = 0; i < modules->len; i++)
    if (!pair_leftovers(comparison, modules->pdata[i]))
      return false;
  for (unsigned i = 0; i < slots->len; i++)
    if (!pair_owned(comparison, slots->pdata[i]) || !drain(comparison))
      return false;
  for (unsigned i = 0; i < modules->len; i++)
    if (!check_nothing_extra(comparison, modules->pdata[i]))
      return false;
  return check_kept_structs(comparison);
}

bool oracle_difference(const Observation *observation) {
  Graph *model = &observation->world->graph;
  Comparison comparison = {.world = observation->world,
                           .actual = observation->actual,
                           .fault = observation->fault,
                           .expected_epoch = ++model->epoch,
                           .actual_epoch = ++observation->actual->epoch,
                           .queue = g_ptr_array_sized_new(512),
                           .kept_structs = g_ptr_array_new()};
  bool same = compare_roots(&comparison, observation);
  if (same)
    FOR_NODES(node, comparison.paired) {
      const Node *partner = actual_partner(&comparison, node);
      if (partner && partner->ref && !node->ref && partner->kind == node->kind &&
          !is_settled(node) && !graph_find(model, partner->ref))
        graph_bind(model, node, partner->ref);
    }
  g_ptr_array_unref(comparison.queue);
  g_ptr_array_unref(comparison.kept_structs);
  if (comparison.more_pairs)
    g_hash_table_unref(comparison.more_pairs);
  if (!same && comparison.guessed)
    give_up(comparison.world, GAP_GUESSED_PAIR);
  return same || comparison.guessed;
}
