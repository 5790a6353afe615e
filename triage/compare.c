#include "triage/compare.h"

#include "core/step.h"

#include <string.h>

enum { PADDINGS = 12 };

Comparison compare_builds(const Builds *builds, const Case *test_case, Patience patience) {
  const Verdict *subject = runner_run(builds->subject, test_case, patience);
  const Verdict *baseline = runner_run(builds->baseline, test_case, patience);
  return (Comparison){change_between(subject, baseline, builds->one_release), subject, baseline};
}

// The case after an unused module, which shifts its addresses. `odr-types` must stay first.
static Case *padded(const Case *original, unsigned size) {
  Case *copy = case_copy(original);
  g_autoptr(GString) name = g_string_new("padding");
  while (case_find_module(copy, name->str))
    g_string_append_c(name, '_');
  GString *text = case_add_module(copy, name->str, "", 0)->text;
  for (unsigned i = 0; i < size; i++)
    g_string_append_printf(text, "@padding.%u = global i8 0, !padding !{!\"padding %u\"}\n", i, i);
  g_autofree char *load = g_strconcat("load ", name->str, nullptr);
  case_add_step(copy, load);
  Step first;
  bool keeps_first = step_parse(((const CaseStep *)copy->steps->pdata[0])->text, &first, nullptr) &&
                     first.kind == STEP_ODR_TYPES;
  g_ptr_array_insert(copy->steps, keeps_first,
                     g_ptr_array_steal_index(copy->steps, copy->steps->len - 1));
  return copy;
}

static bool has_finding_on_both(const Comparison *comparison) {
  return comparison->subject->outcome == OUTCOME_FINDING &&
         comparison->baseline->outcome == OUTCOME_FINDING;
}

bool compare_is_steady(const Builds *builds, const Case *test_case, ChangeKind change) {
  // A fault may need an address to be used again, so it need not show each time.
  unsigned misses_allowed = change == CHANGE_CHANGED ? 0 : PADDINGS / 2;
  for (unsigned i = 1; i <= PADDINGS; i++) {
    g_autoptr(Case) variant = padded(test_case, i * i);
    Comparison comparison = compare_builds(builds, variant, PATIENCE_SHORT);
    if (comparison.change != change)
      comparison = compare_builds(builds, variant, PATIENCE_FULL);
    if (comparison.change != change &&
        (comparison.change || has_finding_on_both(&comparison) || !misses_allowed--))
      return false;
  }
  return true;
}

typedef struct Wanted {
  const Builds *builds;
  ChangeKind change;
  Outcome subject, baseline;
} Wanted;

static bool still_differs(const Case *candidate, void *context) {
  const Wanted *wanted = context;
  const Builds *builds = wanted->builds;
  const Verdict *subject = runner_run(builds->subject, candidate, PATIENCE_SHORT);
  if (subject->outcome != wanted->subject)
    return false;
  const Verdict *baseline = runner_run(builds->baseline, candidate, PATIENCE_SHORT);
  return baseline->outcome == wanted->baseline &&
         change_between(subject, baseline, builds->one_release) == wanted->change;
}

// Describes the modules at the end of the case, or else why it has ended early.
static void describe_result(Runner *runner, const Case *test_case, char *out, size_t size) {
  g_autoptr(GString) text = g_string_new(nullptr);
  const Verdict *verdict = runner_run(runner, test_case, PATIENCE_FULL);
  if (verdict->outcome != OUTCOME_PASS) {
    g_string_printf(text, "%s at '%s': %s\n%s", outcome_name(verdict->outcome), verdict->step,
                    verdict->rule, verdict->actual);
  } else {
    if (*verdict->last_error)
      g_string_printf(text, "; error: %s\n", verdict->last_error);
    g_autoptr(Case) result = runner_print_modules(runner, test_case);
    for (unsigned i = 0; result && i < result->modules->len; i++) {
      const CaseModule *module = result->modules->pdata[i];
      g_string_append_printf(text, "; module %s\n%s", module->name, module->text->str);
    }
  }
  g_strlcpy(out, text->str, size);
}

static void describe_change(const Builds *builds, const Case *test_case, Verdict *verdict) {
  const CaseStep *last = test_case->steps->pdata[test_case->steps->len - 1];
  Step step;
  step_parse(last->text, &step, nullptr);
  verdict_clear(verdict);
  verdict_set_finding(verdict, "baseline", "%s/changed", step_family(step.kind));
  verdict->step_index = test_case->steps->len - 1;
  verdict->step_kind = step.kind;
  verdict->line = last->line;
  g_strlcpy(verdict->step, last->text, sizeof verdict->step);
  describe_result(builds->baseline, test_case, verdict->expected, sizeof verdict->expected);
  describe_result(builds->subject, test_case, verdict->actual, sizeof verdict->actual);
  g_snprintf(verdict->rule, sizeof verdict->rule,
             "The result is not the baseline's, which stands as the expected one. irshake knows no "
             "rule that the new result breaks.%s",
             strcmp(verdict->expected, verdict->actual) != 0
                 ? ""
                 : " The modules print alike, so it is state that is not printed.");
}

Reduction compare_reduce(const Builds *builds, const Case *original, const ReduceOptions *options,
                         Verdict *verdict) {
  Comparison first = compare_builds(builds, original, PATIENCE_FULL);
  Wanted wanted = {builds, first.change, first.subject->outcome, first.baseline->outcome};
  const char *family = step_family(first.subject->step_kind);
  Reduction reduction = reduce(original, still_differs, &wanted, options);
  g_ptr_array_set_size(reduction.best->header, 0);
  case_number_lines(reduction.best);
  describe_change(builds, reduction.best, verdict);
  if (wanted.change == CHANGE_REGRESSION) {
    verdict_set_finding(verdict, "baseline", "%s/fatal", family);
    g_strlcpy(verdict->rule, "LLVM must not die of a module or a step that the baseline accepts.",
              sizeof verdict->rule);
  }
  return reduction;
}
