// What must hold of a caller after inlining, although its body is not predicted.
#include "oracles/difference/behaviour.h"
#include "oracles/difference/comparison.h"

#include "core/model/values.h"

static bool compare_header(Comparison *comparison, const Trail *caller) {
  const Edge *attributes = node_edge(caller->actual, ROLE_ATTRIBUTES);
  return compare_fields(comparison, caller) &&
         compare_types(comparison, trail_extend(comparison->actual, caller, attributes,
                                                node_value(caller->expected, ROLE_ATTRIBUTES),
                                                attributes->value));
}

static bool compare_behaviour(Comparison *comparison, const Trail *caller, const Node *call) {
  static const struct {
    const char *name, *rule;
  } faults[] = {
      [ASPECT_EFFECTS] =
          {"behaviour changed",
           "After inlining, the caller must store, call and return what it did before."},
      [ASPECT_STORES] = {"store changed",
                         "An inlined store keeps its alignment, its ordering and its attachments."},
      [ASPECT_LOCATIONS] = {"location changed",
                            "Inlined code keeps its debug location, as inlined at the call's."},
      [ASPECT_VARIABLES] = {"debug record lost",
                            "Inlining keeps the debug records on every path that it keeps."}};
  if (behaviour_agrees(comparison->world, call, caller->actual, ASPECT_VARIABLES))
    return true;
  Aspect aspect = ASPECT_EFFECTS;
  while (aspect < ASPECT_VARIABLES &&
         behaviour_agrees(comparison->world, call, caller->actual, aspect))
    aspect++;
  return fault_report(comparison->fault, "difference", faults[aspect].rule, caller, "%s",
                      faults[aspect].name);
}

static bool is_strict(const Node *call) {
  const Node *callee = callee_of(call);
  // The inliner's own intrinsics do no arithmetic.
  return has_function_attribute(call, "strictfp") ||
         (callee->kind == KIND_FUNCTION &&
          (is_reserved(callee) || has_function_attribute(callee, "strictfp")));
}

static bool check_strictness(Comparison *comparison, const Trail *caller, const Node *call) {
  if (!has_function_attribute(caller->expected, "strictfp") ||
      has_function_attribute(callee_of(call), "strictfp"))
    return true;
  FOR_ROLE(block, caller->actual, ROLE_BLOCK)
    FOR_ROLE(edge, block->value, ROLE_INSTRUCTION) {
      const Node *inlined = edge->value;
      if (!is_call(inlined) || is_strict(inlined) ||
          graph_find(&comparison->world->graph, inlined->ref))
        continue;
      const Trail *above = trail_extend(comparison->actual, caller, block, NULL, block->value);
      fault_report(comparison->fault, "difference",
                   "A call that is inlined into a strictfp function becomes strictfp.",
                   trail_extend(comparison->actual, above, edge, NULL, edge->value),
                   "%s not strictfp", inlined->code == CODE_CALL ? "call" : "terminator");
      return fault_claim(comparison->fault, "strict");
    }
  return true;
}

bool compare_inlined(Comparison *comparison, const Trail *caller) {
  const World *world = comparison->world;
  const Node *call = NULL;
  FOR_NODES(node, world->graph.changed)
    if (is_call(node) && node->marks & MARK_UNSPECIFIED && node->parent->parent == caller->expected)
      call = node;
  if (!call)
    return true;
  if (!compare_header(comparison, caller))
    return false;
  if (ref_is_alive(world->probe.heap, call->ref) || is_declaration(caller->actual))
    return true;
  return compare_behaviour(comparison, caller, call) && check_strictness(comparison, caller, call);
}
