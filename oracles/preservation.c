// What a pass or a split must preserve, by LangRef, although its result is not predicted. The
// model's graph still shows the module as it was.
#include "core/model/values.h"
#include "oracles/oracles.h"

// The same object, or the global that has taken its name; or NULL.
static Node *survivor(const Observation *observation, const NameIndex *names, const Node *global) {
  Node *same = graph_find(observation->actual, global->ref);
  return is_global(same) && ref_is_alive(observation->world->probe.heap, global->ref)
             ? same
             : name_index_find(names, global);
}

static Trail *trail_to_global(const Observation *observation, const Trail *module, Node *before,
                              Node *after) {
  Trail *trail = trail_extend(observation->actual, module, nullptr, before, after);
  trail->role = ROLE_GLOBAL;
  return trail;
}

// Nothing outside the module can miss a local member, so only the others count.
static bool keeps_comdats_whole(const Observation *observation, const Trail *module) {
  g_autoptr(GHashTable) remaining = g_hash_table_new(g_str_hash, g_str_equal);
  FOR_ROLE(edge, module->actual, ROLE_GLOBAL) {
    const Node *comdat = node_value(edge->value, ROLE_COMDAT);
    if (comdat && !has_local_linkage(edge->value))
      g_hash_table_add(remaining, (void *)comdat->text);
  }
  const NameIndex names = name_index_build(observation->actual, module->actual, ROLE_GLOBAL);
  FOR_ROLE(edge, module->expected, ROLE_GLOBAL) {
    Node *member = edge->value;
    const Node *comdat = node_value(member, ROLE_COMDAT);
    if (!comdat || has_local_linkage(member) || !member->text_length ||
        comdat->fields[COMDAT_SELECTION] == SELECTION_NO_DEDUPLICATE ||
        !g_hash_table_contains(remaining, comdat->text) || survivor(observation, &names, member))
      continue;
    fault_report(observation->fault, "difference",
                 "\"A comdat must be included or omitted as a unit. Discarding the whole comdat is "
                 "allowed but discarding a subset is not.\"",
                 trail_to_global(observation, module, member, nullptr), "comdat member missing");
    return FAULT_CLAIM(observation->fault, CLAIM_PRESENT);
  }
  return true;
}

static bool has_operand(const Node *user, Ref operand) {
  FOR_EDGES(edge, user)
    if (edge->value && edge->value->ref == operand)
      return true;
  return false;
}

// What now stands where a use was, or NULL if its user is gone or has changed its shape.
static Node *operand_now(const Observation *observation, const Edge *use) {
  const Node *user = use->user;
  const Node *now = ref_is_alive(observation->world->probe.heap, user->ref)
                        ? graph_find(observation->actual, user->ref)
                        : nullptr;
  return is_kind(now, user->kind) && now->edge_count == user->edge_count
             ? now->edges[use - user->edges].value
             : nullptr;
}

// A variable is gone, and its uses have gone to another. Operands may also have been swapped, so
// only one that the user did not have before counts.
static bool keeps_alignment(const Observation *observation, const Trail *module, Node *before) {
  if (before->kind != KIND_VARIABLE || ref_is_alive(observation->world->probe.heap, before->ref))
    return true;
  FOR_USES(use, before) {
    Node *after = use->role == ROLE_OPERAND ? operand_now(observation, use) : nullptr;
    if (!is_kind(after, KIND_VARIABLE) || !after->fields[GLOBAL_ALIGNMENT] ||
        after->fields[GLOBAL_ALIGNMENT] >= before->fields[GLOBAL_ALIGNMENT] ||
        has_operand(use->user, after->ref))
      continue;
    fault_report(
        observation->fault, "difference",
        "Code may rely on a variable's alignment, so one that takes its place has as much.",
        trail_to_global(observation, module, before, after), "alignment lowered");
    return FAULT_CLAIM(observation->fault, CLAIM_FIELD, .field = GLOBAL_ALIGNMENT,
                       .value = before->fields[GLOBAL_ALIGNMENT]);
  }
  return true;
}

// The parts of a split share their locals, but the program that they make exports no more than
// the module did.
static bool keeps_local_hidden(const Observation *observation, const Trail *module, Node *local) {
  Node *now = has_local_linkage(local) ? graph_find(observation->actual, local->ref) : nullptr;
  if (!is_global(now) || !ref_is_alive(observation->world->probe.heap, local->ref) ||
      has_local_linkage(now) || now->fields[GLOBAL_VISIBILITY] == VISIBILITY_HIDDEN)
    return true;
  fault_report(
      observation->fault, "difference",
      "A local symbol cannot be seen or replaced from outside the program, so one that the "
      "parts share is hidden.",
      trail_to_global(observation, module, local, now), "local exported");
  return FAULT_CLAIM(observation->fault, CLAIM_FIELD, .field = GLOBAL_VISIBILITY,
                     .value = VISIBILITY_HIDDEN);
}

bool oracle_preservation(const Observation *observation, StepKind kind) {
  if (kind != STEP_PASSES && kind != STEP_SPLIT)
    return true;
  for (uint32_t i = 0; i < observation->expected_roots->count; i++) {
    const Trail *module =
        trail_extend(observation->actual, nullptr, nullptr, observation->expected_roots->items[i],
                     observation->actual_roots->items[i]);
    if (module->expected->kind != KIND_MODULE)
      continue;
    if (!keeps_comdats_whole(observation, module))
      return false;
    FOR_ROLE(edge, module->expected, ROLE_GLOBAL)
      if (!keeps_alignment(observation, module, edge->value) ||
          (kind == STEP_SPLIT && !keeps_local_hidden(observation, module, edge->value)))
        return false;
  }
  return true;
}
