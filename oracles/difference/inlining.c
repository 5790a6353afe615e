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
      [ASPECT_STORES] =
          {"store changed",
           "An inlined store keeps its alignment, its ordering and its custom attachments."},
      [ASPECT_LOCATIONS] = {"location changed",
                            "Inlined code keeps its debug location, as inlined at the call's."},
      [ASPECT_VARIABLES] = {"debug record lost",
                            "Inlining keeps the debug records on every path that it keeps."}};
  // This attribute asks the inliner to drop the callee's locations and records.
  Aspect closest = has_function_attribute(caller->expected, "no-inline-line-tables")
                       ? ASPECT_STORES
                       : ASPECT_VARIABLES;
  if (behaviour_agrees(comparison->world, call, caller->actual, closest))
    return true;
  Aspect aspect = ASPECT_EFFECTS;
  while (aspect < closest && behaviour_agrees(comparison->world, call, caller->actual, aspect))
    aspect++;
  return fault_report(comparison->fault, "difference", faults[aspect].rule, caller, "%s",
                      faults[aspect].name);
}

// Intrinsics are left out: the inliner adds its own, which neither compute nor unwind.
static bool calls_without(const Node *instruction, const char *attribute) {
  if (!is_call(instruction) || has_function_attribute(instruction, attribute))
    return false;
  const Node *callee = strip_casts(callee_of(instruction));
  return callee->kind != KIND_FUNCTION ||
         !(is_reserved(callee) || has_function_attribute(callee, attribute));
}

static bool depends_on_environment(const Node *instruction) {
  static const char *const opcodes[] = {"fadd",   "fsub",    "fmul",  "fdiv",   "frem",
                                        "fcmp",   "fptrunc", "fpext", "fptosi", "fptoui",
                                        "sitofp", "uitofp",  nullptr};
  return g_strv_contains(opcodes, instruction->label);
}

static bool unwinds_to_landing_pad(const Node *call) {
  FOR_ROLE(edge, call, ROLE_OPERAND)
    if (call->code == CODE_INVOKE && is_kind(edge->value, KIND_BLOCK))
      FOR_ROLE(part, edge->value, ROLE_INSTRUCTION)
        if (strcmp(part->value->label, "landingpad") == 0)
          return true;
  return false;
}

// The low bits of a call's options hold LLVM's TailCallKind.
static bool is_tail_call(const Node *instruction) {
  enum { KIND_MASK = 3, TAIL = 1 };
  return instruction->code == CODE_MUSTTAIL_CALL ||
         (instruction->code == CODE_CALL &&
          (instruction->fields[OPERATION_OPTIONS] & KIND_MASK) == TAIL);
}

// Whether an inlined call is handed, other than by value, an alloca that `call` was handed too.
static bool receives_callers_alloca(const Node *inlined, const Node *call) {
  const uint32_t parameters = node_value(inlined, ROLE_TYPE)->edge_count - 1;
  for (uint32_t i = 0; i < parameters; i++) {
    const Node *argument = inlined->edges[i].value;
    if (!is_kind(argument, KIND_INSTRUCTION) || argument->code != CODE_ALLOCA ||
        find_attribute(node_value(inlined, ROLE_ATTRIBUTES), FIRST_PARAMETER_SET + i, "byval"))
      continue;
    FOR_ROLE(edge, call, ROLE_OPERAND)
      if (edge->value->ref == argument->ref)
        return true;
  }
  return false;
}

// What a call site demands of the code that is inlined there.
typedef struct CallSite {
  const Node *call;
  bool makes_strict, has_landing_pad;
} CallSite;

// `inlined` leads to an instruction that has taken the place of the call.
static bool check_inlined(Fault *fault, const Trail *inlined, CallSite site) {
  const Node *instruction = inlined->actual;
  if (site.makes_strict &&
      (calls_without(instruction, "strictfp") || depends_on_environment(instruction))) {
    fault_report(fault, "difference",
                 "In a strictfp function, inlined calls become strictfp, and floating-point "
                 "operations constrained.",
                 inlined, "code not strictfp");
    return FAULT_CLAIM(fault, CLAIM_STRICT);
  }
  if (is_tail_call(instruction) && !is_tail_call(site.call) &&
      receives_callers_alloca(instruction, site.call))
    return fault_report(fault, "difference",
                        "A tail call does not access its caller's allocas, so an inlined one that "
                        "is handed one loses the marker.",
                        inlined, "tail call gets an alloca");
  if (site.has_landing_pad && instruction->code == CODE_CALL &&
      calls_without(instruction, "nounwind") && callee_of(instruction)->kind != KIND_INLINE_ASM)
    return fault_report(fault, "difference",
                        "A call that is inlined at an invoke, and may unwind, becomes an invoke.",
                        inlined, "call escapes its landing pad");
  return true;
}

static bool check_new_instructions(Comparison *comparison, const Trail *caller, const Node *call) {
  Graph *actual = comparison->actual;
  CallSite site = {.call = call,
                   .makes_strict = has_function_attribute(call->parent->parent, "strictfp") &&
                                   !has_function_attribute(callee_of(call), "strictfp"),
                   .has_landing_pad = unwinds_to_landing_pad(call)};
  FOR_ROLE(block, caller->actual, ROLE_BLOCK) {
    const Trail *above = trail_extend(actual, caller, block, nullptr, block->value);
    FOR_ROLE(edge, block->value, ROLE_INSTRUCTION)
      if (!graph_find(&comparison->world->graph, edge->value->ref) &&
          !check_inlined(comparison->fault, trail_extend(actual, above, edge, nullptr, edge->value),
                         site))
        return false;
  }
  return true;
}

static bool check_collector(Fault *fault, const Trail *caller, const Node *call) {
  uint32_t collector = callee_of(call)->fields[GLOBAL_COLLECTOR];
  if (!collector)
    collector = caller->expected->fields[GLOBAL_COLLECTOR];
  if (caller->actual->fields[GLOBAL_COLLECTOR] == collector)
    return true;
  fault_report(fault, "difference",
               "Inlined code keeps its garbage collector, and so does its caller.", caller,
               "collector changed");
  return FAULT_CLAIM(fault, CLAIM_FIELD, .field = GLOBAL_COLLECTOR, .value = collector);
}

bool compare_inlined(Comparison *comparison, const Trail *caller) {
  const World *world = comparison->world;
  const Node *call = nullptr;
  FOR_NODES(node, world->graph.changed)
    if (is_call(node) && node->marks & MARK_UNSPECIFIED && node->parent->parent == caller->expected)
      call = node;
  if (!call)
    return true;
  if (!compare_header(comparison, caller))
    return false;
  if (ref_is_alive(world->probe.heap, call->ref) || is_declaration(caller->actual))
    return true;
  return check_collector(comparison->fault, caller, call) &&
         compare_behaviour(comparison, caller, call) &&
         check_new_instructions(comparison, caller, call);
}
