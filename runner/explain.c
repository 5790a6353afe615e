#include "runner/explain.h"

#include "core/model/names.h"
#include "core/print.h"

static void append_object(const Node *node, GString *out) {
  if (is_owned(node) || is_slot(node) || node->kind == KIND_MODULE) {
    g_string_append_printf(out, "%s ",
                           node->kind == KIND_INSTRUCTION ? node->label : kind_name(node->kind));
    name_append(node, out);
  } else if (node->kind == KIND_NODE) {
    g_string_append_printf(out, "%s %s", is_unresolved(node) ? "an unresolved" : "a", node->label);
    FOR_USES(use, node)
      if (use->user->kind == KIND_HELD_NODE) {
        g_string_append_printf(out, ", held as !%s", use->user->label);
        break;
      }
  } else {
    print_value(node, out);
  }
}

void explain_refusal(const Refusal *refusal, Verdict *verdict) {
  g_autoptr(GString) text = g_string_new(nullptr);
  const StepOperand *word = refusal->word;
  if (word)
    g_string_append_printf(text, "'%.*s'%s", (int)word->length, word->text,
                           refusal->rule ? ": " : "");
  if (refusal->rule)
    g_string_append(text, refusal->rule);
  else if (word)
    g_string_append_printf(text, " is not %s.", step_operand_description(word->type));
  if (refusal->culprit) {
    g_string_append(text, "\nThe object: ");
    append_object(refusal->culprit, text);
  }
  if (refusal->holder) {
    g_string_append(text, "\nTied to: ");
    append_object(refusal->holder, text);
  }
  verdict->outcome = refusal->outcome;
  g_strlcpy(verdict->rule, text->str, sizeof verdict->rule);
}

void explain_invalid_request(const char *rule, const char *report, Verdict *verdict) {
  verdict->outcome = OUTCOME_MISUSE;
  g_snprintf(verdict->rule, sizeof verdict->rule, "%s The verifier says:\n%s",
             rule ? rule : "LLVM did exactly what this step asks for, and that is not valid IR.",
             report);
}

static uint32_t index_in_role(const Trail *trail) {
  const Node *holder = trail->up->actual;
  if (trail->role == ROLE_GLOBAL) {
    uint32_t unnamed = 0;
    FOR_ROLE(edge, holder, ROLE_GLOBAL) {
      if (edge->value == trail->actual)
        break;
      unnamed += !edge->value->text_length;
    }
    return unnamed;
  }
  if (trail->index >= holder->edge_count || is_constant(holder) != is_global(holder))
    return trail->role == ROLE_OPERAND ? trail->index : 0;
  uint32_t index = 0;
  for (uint32_t i = 0; i < trail->index; i++) {
    Role role = holder->edges[i].role;
    index += (role == trail->role && holder->edges[i].tag == trail->tag) ||
             (role_is_operand(role) && role_is_operand(trail->role));
  }
  return index;
}

static Sort sort_of(const Node *node, Witness *witness) {
  return node ? (Sort){node->kind, node->code, witness_keep(witness, node->label)} : (Sort){};
}

static void add_path(const Probe *probe, const Trail *trail, Path *path, Witness *witness) {
  const Node *node = trail->actual ? trail->actual : trail->expected;
  if (!trail->up) {
    *path = (Path){witness_keep(witness, node->label), is_slot(node), witness->path.length, 0};
    return;
  }
  add_path(probe, trail->up, path, witness);
  witness->is_full |= path->first + path->length == G_N_ELEMENTS(witness->hops);
  if (witness->is_full)
    return;
  g_autoptr(GString) name = g_string_new(
      trail->role == ROLE_ATTACHMENT ? probe->inspector->attachment_name(probe->session, trail->tag)
      : trail->role >= ROLE_GLOBAL && trail->role <= ROLE_NAMED ? node->text
                                                                : "");
  if (trail->role == ROLE_MAPPED && is_owned(trail->up->actual->edges[trail->index - 1].value))
    name_append(trail->up->actual->edges[trail->index - 1].value, name);
  Hop *hop = &witness->hops[path->first + path->length++];
  *hop = (Hop){trail->role, witness_keep(witness, name->str), index_in_role(trail), {}};
  hop->found = sort_of(trail->actual, witness);
}

static void add_expected(const World *world, const Node *node, Witness *witness) {
  enum { LONGEST_TYPE = 250 };
  witness->expected = sort_of(node, witness);
  if (witness->claim.kind == CLAIM_TEXT)
    witness->text = witness_keep(witness, node->text);
  if (witness->claim.kind != CLAIM_TYPE)
    return;
  g_autoptr(GString) text = g_string_new(nullptr);
  print_type(node, text);
  witness->text = witness_keep(witness, g_string_truncate(text, LONGEST_TYPE)->str);
  witness->type.size = node->fields[TYPE_SIZE];
  witness->type.variant = node->fields[TYPE_VARIANT];
  witness->type.parts = node->edge_count;
  if (node->kind == KIND_TYPE || !world->prediction.merges_types)
    witness->type.name = witness_keep(witness, node->text);
}

static void write_witness(const World *world, const Observation *observation, const Fault *fault,
                          Verdict *verdict) {
  Witness witness = {.claim = fault->claim};
  if (fault->trail)
    add_path(&world->probe, fault->trail, &witness.path, &witness);
  if (fault->trail && fault->trail->expected)
    add_expected(world, fault->trail->expected, &witness);
  if (observation && fault->other && fault->claim.kind != CLAIM_CANONICAL) {
    // A node that is wrongly shared is reached a second way, from its original owner.
    const Trail *other = trail_find(observation->actual, observation->actual_roots, fault->other,
                                    fault->claim.kind == CLAIM_DIFFERS ? fault->trail : nullptr);
    if (other)
      add_path(&world->probe, other, &witness.other, &witness);
  }
  if (!witness.is_full)
    verdict->witness = witness;
}

// What to print for the expected or the actual side of a trail: the global, named metadata or root
// that the trail runs through, and the nodes on the way.
typedef struct Scene {
  const Node *entity, *near, *focus;
} Scene;

static Scene scene_of(const Trail *trail, bool expected) {
  Scene scene = {};
  bool lost = false; // the trail ends at a global that one side lacks
  for (const Trail *end = trail; trail; trail = trail->up) {
    const Node *node = expected ? trail->expected : trail->actual;
    bool is_child = trail->up && role_owns(trail->role) && trail->role != ROLE_COUNT;
    lost |= trail == end && is_child && (!trail->actual || !trail->expected) && !trail->up->up;
    if (!scene.focus && is_kind(node, KIND_NODE))
      scene.focus = node;
    if (!scene.near && is_child && is_local(node))
      scene.near = node;
    if (!scene.entity && (!trail->up || (is_child && !trail->up->up && !lost)))
      scene.entity = node;
  }
  return scene;
}

// An oracle that did not ask the model leaves its side of the trail empty.
static const Node *predicted_entity(const World *world, const Node *actual) {
  const Node *known = graph_find(&world->graph, actual->ref);
  const Node *module = actual->parent ? graph_find(&world->graph, actual->parent->ref) : nullptr;
  if (known || !module)
    return known;
  FOR_EDGES(edge, module)
    if (edge->value->kind == actual->kind && same_text(edge->value, actual))
      return edge->value;
  return nullptr;
}

static void print_scene(const Probe *probe, Scene scene, char *out, size_t size) {
  g_autoptr(GString) text = g_string_new(nullptr);
  if (scene.entity)
    print_entity(probe, scene.entity, scene.near, scene.focus, text);
  g_strlcpy(out, text->str, size);
}

static void print_twins(const Fault *fault, Verdict *verdict) {
  g_autoptr(GString) text = g_string_new(nullptr);
  g_string_append(text, "the factory returns ");
  if (fault->other)
    print_value(fault->other, text);
  g_string_append(text, !fault->other ? "nothing"
                        : fault->other->kind == fault->trail->actual->kind
                            ? ", which is another object"
                            : "");
  g_strlcpy(verdict->expected, verdict->actual, sizeof verdict->expected);
  g_strlcat(verdict->expected, "the factory returns this very object\n", sizeof verdict->expected);
  g_strlcat(verdict->actual, g_string_append_c(text, '\n')->str, sizeof verdict->actual);
}

// Prefers the rule that the model applied to the faulty object, which is more specific than the
// oracle's.
static const char *rule_text(const World *world, const Fault *fault) {
  // For a uniquing fault only the rule of the node itself is relevant, not the rules of its users.
  bool is_of_table = fault->trail && strcmp(fault->oracle, "uniquing") == 0;
  const Rule *rule = trail_rule(
      &world->graph, is_of_table ? &(Trail){.actual = fault->trail->actual} : fault->trail);
  return rule ? rule->text : fault->rule;
}

void explain_fault(World *world, const Observation *observation, const Fault *fault,
                   Verdict *verdict) {
  const Probe *probe = &world->probe;
  g_strlcpy(verdict->rule, rule_text(world, fault), sizeof verdict->rule);
  if (fault->report || !fault->trail) {
    g_strlcpy(verdict->expected, fault->report ? "no error\n" : "an error\n",
              sizeof verdict->expected);
    g_strlcpy(verdict->actual, fault->report ? fault->report : "no error\n",
              sizeof verdict->actual);
  } else {
    Scene actual = scene_of(fault->trail, false);
    Scene expected = scene_of(fault->trail, true);
    if (!expected.entity && observation)
      expected.entity = predicted_entity(world, actual.entity);
    print_scene(probe, expected, verdict->expected, sizeof verdict->expected);
    print_scene(probe, actual, verdict->actual, sizeof verdict->actual);
    if (fault->claim.kind == CLAIM_CANONICAL)
      print_twins(fault, verdict);
    else if (strcmp(verdict->expected, verdict->actual) == 0)
      g_strlcat(verdict->actual,
                fault->claim.kind == CLAIM_DIFFERS ? "; !0 is the original, not a copy\n"
                : fault->claim.kind == CLAIM_SAME  ? "; !0 is a copy, not the original\n"
                                                   : "; equal in print, but another object\n",
                sizeof verdict->actual);
  }
  write_witness(world, observation, fault, verdict);
}
