#include "cli/passes.h"

#include "campaign/case_generator.h"
#include "core/pipeline_text.h"
#include "runner/runner.h"
#include "targets/plugin.h"

#include <errno.h>
#include <unistd.h>

static const char ready_made_name[] = "ready-made";

// A pass that was renamed between releases is listed under both names.
static const char *const ready_made[] = {"cgscc(inline)",
                                         "always-inline",
                                         "mergefunc",
                                         "globalopt",
                                         "globaldce",
                                         "deadargelim",
                                         "cgscc(argpromotion)",
                                         "constmerge",
                                         "strip",
                                         "strip-dead-debug-info",
                                         "function-specialization",
                                         "ipsccp<func-spec>",
                                         "loop-extract",
                                         "hotcoldsplit",
                                         "partial-inliner",
                                         "function(loop-unroll)",
                                         "function(loop(loop-rotate))",
                                         "function(jump-threading)"};

static void append_plugins(const Invocation *invocation, GString *line) {
  const GPtrArray *files = option_values(invocation, "load-pass-plugin");
  for (unsigned i = 0; i < files->len; i++) {
    g_autofree char *path = g_canonicalize_filename(files->pdata[i], nullptr);
    g_string_append(line, " plugin");
    step_append_text(path, line);
  }
}

static bool parse_passes(const CaseStep *line, Step *step) {
  return strstr(line->text, step_row(STEP_PASSES)->name) && step_parse(line->text, step, nullptr) &&
         step->kind == STEP_PASSES;
}

void passes_name_plugins(const Invocation *invocation, Case *test_case) {
  for (unsigned i = 0; option_given(invocation, "load-pass-plugin") && i < test_case->steps->len;
       i++) {
    CaseStep *line = test_case->steps->pdata[i];
    Step step;
    if (!parse_passes(line, &step))
      continue;
    GString *text = g_string_new(nullptr);
    step.keywords = 0;
    step_print(&step, text);
    append_plugins(invocation, text);
    g_free(line->text);
    line->text = g_string_free(text, false);
  }
}

static void add_plugin(Target *target, const char *file) {
  Plugin *plugin = plugin_new(file);
  if (!target->plugins)
    target->plugins = g_ptr_array_new_with_free_func((GDestroyNotify)plugin_free);
  if (plugins_find(target->plugins, plugin->path))
    plugin_free(plugin);
  else
    g_ptr_array_add(target->plugins, plugin);
}

bool passes_are_needed(const Invocation *invocation, const Case *test_case) {
  return option_given(invocation, "passes") || option_given(invocation, "load-pass-plugin") ||
         (test_case && case_has_passes(test_case));
}

void passes_prepare(const Invocation *invocation, const Case *test_case, Target *target) {
  const GPtrArray *files = option_values(invocation, "load-pass-plugin");
  for (unsigned i = 0; i < files->len; i++)
    add_plugin(target, files->pdata[i]);
  target->passes |= passes_are_needed(invocation, test_case);
}

bool passes_check_plugins(const Invocation *invocation, GError **error) {
  const GPtrArray *files = option_values(invocation, "load-pass-plugin");
  for (unsigned i = 0; i < files->len; i++)
    if (access(files->pdata[i], R_OK) != 0)
      return fail(error, "%s: %s", (const char *)files->pdata[i], g_strerror(errno));
  return true;
}

void passes_cut_at_refused(const Invocation *invocation, Case *test_case) {
  for (unsigned i = 0; i < test_case->steps->len; i++) {
    Step step;
    if (!parse_passes(test_case->steps->pdata[i], &step))
      continue;
    g_autofree char *pipeline = step_read_text(&step.operands[1]);
    if (pipeline_reaches_outside(pipeline) ||
        (step.operand_count > 2 && !option_given(invocation, "load-pass-plugin")))
      g_ptr_array_set_size(test_case->steps, (int)i);
  }
}

// Tries the pipeline on an empty module.
static bool check_pipeline(Runner *runner, const Target *target, const char *words,
                           GError **error) {
  g_autofree char *line = g_strconcat("passes a", words, nullptr);
  if (strlen(line) > LONGEST_STEP - 16 || strpbrk(line, "\r\n"))
    return fail(error, "it must be one line, of less than %d kB", LONGEST_STEP / 1000);
  g_autoptr(Case) test_case = case_new("--passes");
  case_add_step(test_case, "new a");
  case_add_step(test_case, line);
  const Verdict *verdict = runner_run(runner, test_case, PATIENCE_FULL);
  return verdict->outcome == OUTCOME_PASS || verdict->outcome == OUTCOME_FINDING ||
         fail(error, "LLVM %s: %s", target->name, verdict->rule);
}

static bool add_pipeline(const Invocation *invocation, const GPtrArray *targets,
                         const char *pipeline, Transforms *transforms, GError **error) {
  g_autoptr(GString) words = g_string_new(nullptr);
  step_append_text(pipeline, words);
  append_plugins(invocation, words);
  for (unsigned i = 0; i < targets->len; i++) {
    g_autoptr(Runner) runner = runner_new(targets->pdata[i]);
    if (!check_pipeline(runner, targets->pdata[i], words->str, error)) {
      g_prefix_error(error, "--passes '%.200s': ", pipeline);
      return false;
    }
  }
  if (!transforms->pipelines)
    transforms->pipelines = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(transforms->pipelines, g_strdup(words->str));
  return true;
}

void passes_add_usable(const Invocation *invocation, const GPtrArray *targets,
                       const GPtrArray *pipelines, Transforms *transforms) {
  for (unsigned i = 0; i < pipelines->len; i++)
    add_pipeline(invocation, targets, pipelines->pdata[i], transforms, nullptr);
}

bool passes_read(const Invocation *invocation, const GPtrArray *targets, Transforms *transforms,
                 GError **error) {
  const GPtrArray *given = option_values(invocation, "passes");
  if (!given->len)
    return !option_given(invocation, "load-pass-plugin") ||
           fail(error, "--load-pass-plugin needs --passes, to say which of its passes to run");
  for (unsigned i = 0; i < given->len; i++) {
    bool is_ready_made = strcmp(given->pdata[i], ready_made_name) == 0;
    transforms->utilities |= is_ready_made;
    for (size_t j = 0; is_ready_made && j < G_N_ELEMENTS(ready_made); j++)
      add_pipeline(invocation, targets, ready_made[j], transforms, nullptr);
    if (!is_ready_made && !add_pipeline(invocation, targets, given->pdata[i], transforms, error))
      return false;
  }
  return true;
}
