#include "runner/symptoms.h"

static bool is_cloning(StepKind kind) {
  return kind == STEP_CLONE_MODULE || kind == STEP_SPLIT || kind == STEP_CLONE_FUNCTION ||
         kind == STEP_CLONE_INTO;
}

// A global that is not copied is missing, and all that used it still points at the original.
static bool ends_at_uncopied_global(const Trail *trail) {
  const Node *global = trail->actual;
  while (trail->up)
    trail = trail->up;
  if (!is_global(global) || !is_kind(trail->actual, KIND_MODULE))
    return false;
  FOR_ROLE(edge, trail->actual, ROLE_GLOBAL)
    if (edge->value->kind == global->kind)
      return false;
  return true;
}

// Prefix and prologue data that a cloner does not map is wrong in as many ways as there are maps.
static const Node *find_holder_of_data(const Trail *trail) {
  for (; trail->up; trail = trail->up)
    if (trail->role == ROLE_PREFIX || trail->role == ROLE_PROLOGUE)
      return trail->up->actual;
  return NULL;
}

// The verifier's first complaint is a line of words and up to two of IR.
static bool complaint_shows(const Fault *fault, const char *text) {
  enum { COMPLAINT_LINES = 3 };
  const char *found = strcmp(fault->oracle, "verifier") == 0 ? strstr(fault->report, text) : NULL;
  unsigned lines_before = 0;
  for (const char *at = fault->report; found && at < found; at++)
    lines_before += *at == '\n';
  return found && lines_before < COMPLAINT_LINES;
}

// Deleting a value leaves null in the nodes that name it, and makes them distinct. If the verifier
// minds, it does so after any pass that deletes.
static bool blames_deleted_operand(const Fault *fault) {
  return complaint_shows(fault, "= distinct !{null}");
}

// A pass makes no such constant, and changes its type only by replacing its global. The model has a
// rule for that, but has not seen the replacement.
static bool blames_wrapper_type(const Fault *fault) {
  return (strstr(fault->what, "type") || strstr(fault->what, "cast")) &&
         (complaint_shows(fault, " dso_local_equivalent ") || complaint_shows(fault, " no_cfi "));
}

bool symptom_name(const Fault *fault, const char *scope, StepKind kind, char *name, size_t size) {
  if (strcmp(scope, "contract") == 0 || g_str_has_prefix(scope, "plugin/") || !fault->trail)
    return false;
  const Node *holder = is_cloning(kind) ? find_holder_of_data(fault->trail) : NULL;
  if (kind == STEP_PASSES && blames_deleted_operand(fault))
    g_snprintf(name, size, "%s/%s", step_row(kind)->name, fault->what);
  else if (kind == STEP_PASSES && blames_wrapper_type(fault))
    g_strlcpy(name, "contract/global-wrapper", size);
  else if (holder)
    g_snprintf(name, size, "clone/%s.data", node_class(holder));
  else if (is_cloning(kind) && strcmp(fault->oracle, "dangling") == 0 &&
           ends_at_uncopied_global(fault->trail))
    g_snprintf(name, size, "%s/%s missing", scope, kind_name(fault->trail->actual->kind));
  else
    return false;
  return true;
}
