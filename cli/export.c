#include "triage/export.h"
#include "cli/inputs.h"
#include "cli/output_file.h"
#include "cli/passes.h"
#include "cli/trials.h"
#include "core/printable.h"
#include "runner/traits.h"
#include "targets/find.h"

#include <stdio.h>
#include <string.h>

typedef struct Form {
  const char *name;
  Exporter *write;
} Form;

static const Form forms[] = {
    {"case", export_case}, {"cpp", export_cpp}, {"lit", export_lit}, {"markdown", export_markdown}};

static const Form *choose_form(const Invocation *invocation, GError **error) {
  const char *name = option_text(invocation, "as");
  for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
    if (g_strcmp0(name, forms[i].name) == 0)
      return &forms[i];
  if (name)
    fail(error, "--as takes case, cpp, lit or markdown, not '%s'", name);
  else
    fail(error, "export needs --as case, cpp, lit or markdown");
  return nullptr;
}

// Without --llvm: the default target, and every stock release whose adapter is built already.
static GPtrArray *choose_targets(const Invocation *invocation, const Subject *subject,
                                 GError **error) {
  g_autoptr(GPtrArray) targets = inputs_find_targets(invocation, subject, error);
  if (!targets)
    return nullptr;
  if (!option_given(invocation, "llvm")) {
    g_autoptr(GPtrArray) found = target_list(error);
    if (!found)
      return nullptr;
    const Target *usual = targets->pdata[0];
    for (unsigned i = found->len; i-- > 0;) {
      Target *target = found->pdata[i];
      passes_prepare(invocation, subject->test_case, target);
      if (!target->added && !target->plugins && strcmp(target->name, usual->name) != 0 &&
          target_is_built(target))
        g_ptr_array_add(targets, g_ptr_array_steal_index(found, i));
    }
  }
  g_ptr_array_sort(targets, inputs_older_first);
  return g_steal_pointer(&targets);
}

// The finding's own target if it still fails, else the newest that does.
static const Trial *choose_failing(const Trial *trials, unsigned count, const Finding *finding) {
  const Trial *chosen = nullptr;
  for (const Trial *trial = trials; trial < trials + count; trial++) {
    if (trial->standing != STANDING_FAILS)
      continue;
    chosen = trial;
    if (finding && strcmp(trial->target->name, finding->target.name) == 0)
      break;
  }
  return chosen;
}

static void mention_other_defects(const Evidence *evidence) {
  for (const Trial *trial = evidence->trials; trial < evidence->trials + evidence->count; trial++) {
    g_autofree char *signature = printable_line(trial->verdict.signature);
    if (trial->standing == STANDING_OTHER)
      fprintf(stderr, "LLVM %s is left out, since it shows another defect: %s\n",
              trial->target->name, signature);
  }
}

static bool check_evidence(const Evidence *evidence, const Form *form, GError **error) {
  const char *origin = evidence->test_case->origin;
  if (!bisect_check_case(evidence->trials, evidence->count, origin, error))
    return false;
  bool ran = false;
  g_autoptr(GString) names = g_string_new(nullptr);
  for (const Trial *trial = evidence->trials; trial < evidence->trials + evidence->count; trial++) {
    ran |= trial->verdict.outcome != OUTCOME_SKIPPED;
    g_string_append_printf(names, "%s%s", names->len ? ", " : "", trial->target->name);
  }
  const Verdict *newest = &evidence->trials[evidence->count - 1].verdict;
  g_autofree char *reason = printable_line(newest->rule);
  if (!ran)
    return fail(error, "%s:%u: the case is skipped on LLVM %s: %s", origin, newest->line,
                names->str, reason);
  return evidence->failing || form->write == export_case ||
         fail(error,
              "%s: nothing to report: the defect does not show on LLVM %s; --llvm chooses "
              "another build",
              origin, names->str);
}

static Status run(const Invocation *invocation, GError **error) {
  const Form *form = choose_form(invocation, error);
  if (!form || !output_file_check(invocation, invocation->output, error))
    return STATUS_ERROR;
  const char *input = invocation->arguments->pdata[0];
  if (strcmp(form->name, "case") != 0 && output_file_is(invocation->output, input))
    return fail(error, "%s: this is the case; choose another file for the result", input);
  g_autoptr(Subject) subject = subject_read(invocation, input, error);
  g_autoptr(GPtrArray) targets = subject ? choose_targets(invocation, subject, error) : nullptr;
  g_auto(Known) known = {};
  if (!targets || !known_read(invocation, &known, error))
    return STATUS_ERROR;

  g_autofree Trial *trials = g_new0(Trial, targets->len);
  for (unsigned i = targets->len; i-- > 0;) {
    if (!traits_load_target(targets->pdata[i], error))
      return STATUS_ERROR;
    trials[i].target = targets->pdata[i];
    trials_run(&known, subject, trials, targets->len, i);
  }
  bisect_judge(trials, targets->len, subject->test_case, subject_signature(subject));
  // The other forms hand later steps to opt or to a reader, so a refused step must not be among
  // them.
  if (form->write != export_case)
    passes_cut_at_refused(invocation, subject->test_case);
  const Evidence evidence = {subject->test_case, trials, targets->len,
                             choose_failing(trials, targets->len, subject->finding)};
  mention_other_defects(&evidence);

  g_autoptr(GString) text = g_string_new(nullptr);
  if (!check_evidence(&evidence, form, error) || !form->write(&evidence, text, error))
    return STATUS_ERROR;
  if (invocation->output)
    return output_file_write(invocation->output, text, error) ? STATUS_DONE : STATUS_ERROR;
  fputs(text->str, stdout);
  return STATUS_DONE;
}

const Command export_command = {
    .name = "export",
    .usage = "CASE|ID --as FORM",
    .summary = "Write a defect as a case, a C++ program, a lit test or an issue",
    .details = "The case is run on each target first. The forms are:\n"
               "  case      the case, with its header filled in\n"
               "  cpp       a program that needs only LLVM, and fails by itself\n"
               "  lit       a test for LLVM's own tools, where they can show the defect\n"
               "  markdown  the text of an LLVM issue",
    .options = OPTIONS({"as", "FORM", "case, cpp, lit or markdown", 0},
                       OPTION_LLVM("Repeat it for several (default: a finding's own or the newest "
                                   "found, and all that are already built)"),
                       OPTION_OUTPUT("Write to FILE instead of standard output"), OPTION_PLUGIN,
                       OPTIONS_KNOWN, OPTION_DB),
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run};
