#include "cli/around.h"

#include "cli/output.h"
#include "runner/runner.h"
#include "triage/catalog.h"

#include <inttypes.h>
#include <string.h>

bool around_begin(Around *around, const Subject *subject, const Target *target, GError **error) {
  const Case *test_case = subject->test_case;
  g_autoptr(Runner) runner = runner_new(target);
  const Verdict *verdict = runner_run(runner, test_case, PATIENCE_FULL);
  if (verdict->outcome != OUTCOME_PASS && verdict->outcome != OUTCOME_FINDING)
    return fail(error, "%s:%u: nothing to vary: the verdict on LLVM %s is '%s': %s",
                test_case->origin, verdict->line, target->name, outcome_name(verdict->outcome),
                verdict->rule);
  const char *signature = subject_signature(subject);
  const char *recorded =
      subject->finding ? subject->finding->verdict.symptom : case_field(test_case, "symptom");
  *around = (Around){subject, verdict->outcome == OUTCOME_PASS,
                     signature ? g_strdup(signature) : catalog_defect_name(test_case),
                     g_strstrip(g_strjoin(" ", verdict->symptom, recorded, nullptr))};
  return true;
}

void around_clear(Around *around) {
  g_free(around->defect);
  g_free(around->symptoms);
}

bool around_has_defect(const Around *around, const StoredFinding *finding) {
  return around->subject && finding->change != CHANGE_FIXED &&
         (strcmp(finding->signature, around->defect) == 0 ||
          (!*finding->known && ingredients_include(around->symptoms, finding->symptom)));
}

void around_print(const Around *around, const GPtrArray *findings) {
  g_autoptr(GString) ids = g_string_new(nullptr);
  for (unsigned i = 0; i < findings->len; i++) {
    const StoredFinding *finding = findings->pdata[i];
    if (around_has_defect(around, finding))
      g_string_append_printf(ids, "%s%" PRId64, ids->len ? ", " : "", finding->id);
  }
  g_autofree char *line = g_strdup_printf(
      "%s %s%s\n", around->subject->test_case->origin,
      !around->passes ? "still fails."
      : ids->len      ? "passes, but variants of it have its defect or its symptom: see finding "
      : *around->symptoms ? "passes, and no variant of it has shown its defect."
                          : "passes. It records no symptom, so any new finding may be its sibling.",
      around->passes ? ids->str : "");
  output_indented("", line);
}
