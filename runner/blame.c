#include "runner/blame.h"

#include "core/step.h"

static const char *unqualified(const char *name) {
  // Clang and GCC spell the anonymous namespace differently.
  static const char *const anonymous[] = {"(anonymous namespace)::", "{anonymous}::"};
  for (size_t i = 0; i < G_N_ELEMENTS(anonymous); i++)
    if (g_str_has_prefix(name, anonymous[i]))
      return name + strlen(anonymous[i]);
  return name;
}

char *blame_pass_scope(const StartedPass *pass) {
  // These passes mostly call the same LLVM function as a step, so they share that step's symptoms.
  static const struct {
    const char *name;
    StepKind step;
  } drivers[] = {{"InlinerPass", STEP_INLINE},           {"AlwaysInlinerPass", STEP_INLINE},
                 {"ModuleInlinerPass", STEP_INLINE},     {"LoopExtractorPass", STEP_EXTRACT},
                 {"HotColdSplittingPass", STEP_EXTRACT}, {"PartialInlinerPass", STEP_EXTRACT}};
  for (size_t i = 0; !pass->plugin && i < G_N_ELEMENTS(drivers); i++)
    if (strcmp(pass->name, drivers[i].name) == 0)
      return g_strdup(step_family(drivers[i].step));
  return g_strconcat(pass->plugin ? "plugin/" : "passes/", unqualified(pass->name), nullptr);
}

void blame_explain(const StartedPass *pass, const WorkerState *shared, Verdict *verdict) {
  if (!*pass->name)
    return;
  g_autoptr(GString) text = g_string_new(nullptr);
  const StartedPass *earlier = &shared->last_plugin_pass;
  if (pass->plugin)
    g_string_printf(text, "\nThe fault is in the plugin %s, in %s or in a call that it makes.",
                    pass->plugin->path, unqualified(pass->name));
  else
    g_string_printf(text, "\nThe pass is LLVM's %s.", pass->name);
  if (!pass->plugin && earlier->plugin)
    g_string_append_printf(text, " The plugin's %s ran before it, and left valid IR.",
                           unqualified(earlier->name));
  g_strlcat(verdict->rule, text->str, sizeof verdict->rule);
}
