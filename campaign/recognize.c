#include "campaign/recognize.h"

#include "triage/identify.h"

#include <string.h>

bool recognize_is_identified(const IndexedFinding *finding, const IndexedCase *stored) {
  return *stored->symptom && (strcmp(stored->symptom, finding->signature) != 0 || stored->reduced);
}

// The case for that target, or else the best.
static const IndexedCase *case_for(const IndexedFinding *finding, const Target *target) {
  const IndexedCase *cases = &g_array_index(finding->cases, IndexedCase, 0);
  for (unsigned i = 0; i < finding->cases->len; i++)
    if (strcmp(cases[i].target.name, target->name) == 0)
      return &cases[i];
  return cases;
}

static bool fails_as_stored(const Verdict *verdict, const Verdict *stored) {
  return verdict->outcome == OUTCOME_FINDING && verdict->step_index == stored->step_index &&
         (*stored->symptom ? strcmp(verdict->symptom, stored->symptom) == 0
                           : verdict_is_fatal(verdict) == verdict_is_fatal(stored));
}

static bool identify_stored(Store *store, int64_t id, int64_t case_id, const Target *target,
                            Catalog *catalog, GError **error) {
  g_autoptr(Finding) finding = store_fetch_case(store, id, case_id, error);
  if (!finding)
    return false;
  const char *text = finding->best.text;
  g_autoptr(Case) test_case = case_parse("a stored case", text, strlen(text), NULL);
  if (!test_case || (case_has_passes(test_case) && !target->passes))
    return true;
  g_autoptr(Runner) runner = runner_new(target);
  g_autofree Verdict *verdict =
      g_memdup2(runner_run(runner, test_case, PATIENCE_FULL), sizeof *verdict);
  if (!fails_as_stored(verdict, &finding->verdict))
    return true;
  identify_verdict(runner, catalog, test_case, verdict);
  return !is_identified(verdict) || store_rename(store, id, finding->case_id, verdict, NULL, error);
}

bool recognize_finding(Store *store, const IndexedFinding *finding, const Target *target,
                       Catalog *catalog, bool reduces, GError **error) {
  const IndexedCase *stored = case_for(finding, target);
  // What a patch has brought in may look like a defect that its baseline has too.
  if (finding->is_of_patch &&
      !g_ascii_string_to_unsigned(target->name, 10, 0, UINT_MAX, NULL, NULL))
    return true;
  if (*finding->known || stored->reproducibility != REPRO_REPRODUCIBLE)
    return true;
  if (!recognize_is_identified(finding, stored))
    return !reduces || identify_stored(store, finding->id, stored->id, target, catalog, error);
  // A match runs the corpus's case on the target, so it speaks only for a finding on that target.
  return strcmp(stored->target.name, target->name) != 0 ||
         !catalog_match(catalog, stored->symptom, stored->ingredients) ||
         identify_stored(store, finding->id, stored->id, target, catalog, error);
}
