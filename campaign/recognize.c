#include "campaign/recognize.h"

#include "triage/identify.h"

#include <string.h>

bool fails_as_stored(const Verdict *verdict, const Finding *finding) {
  const Verdict *stored = &finding->verdict;
  if (verdict->outcome != OUTCOME_FINDING)
    return false;
  // Schema version 1 stored no symptom, and its oracles had other names.
  return *stored->symptom ? strcmp(verdict->symptom, stored->symptom) == 0
                          : verdict->step_index == stored->step_index &&
                                verdict_is_fatal(verdict) == verdict_is_fatal(stored);
}

bool corpus_may_name(ChangeKind change, const Target *target) {
  return change == CHANGE_NONE || change == CHANGE_FIXED || target_is_stock(target);
}

// The case for that target, or else the best.
static const IndexedCase *case_for(const IndexedFinding *finding, const Target *target) {
  const IndexedCase *cases = &g_array_index(finding->cases, IndexedCase, 0);
  for (unsigned i = 0; i < finding->cases->len; i++)
    if (strcmp(cases[i].target, target->name) == 0)
      return &cases[i];
  return cases;
}

static bool identify_stored(Store *store, int64_t id, int64_t case_id, const Target *target,
                            Catalog *catalog, GError **error) {
  g_autoptr(Finding) finding = store_fetch_case(store, id, case_id, nullptr, error);
  if (!finding)
    return false;
  const char *text = finding->best.text;
  g_autoptr(Case) test_case = case_parse("a stored case", text, strlen(text), nullptr);
  if (!test_case || (case_has_passes(test_case) && !target->passes))
    return true;
  g_autoptr(Runner) runner = runner_new(target);
  g_autofree Verdict *verdict =
      g_memdup2(runner_run(runner, test_case, PATIENCE_FULL), sizeof *verdict);
  if (!fails_as_stored(verdict, finding))
    return true;
  identify_verdict(runner, catalog, test_case, verdict);
  return !is_identified(verdict) || store_rename(store, id, finding->case_id, verdict, error);
}

bool recognize_finding(Store *store, const IndexedFinding *finding, const Target *target,
                       Catalog *catalog, bool reduces, GError **error) {
  const IndexedCase *stored = case_for(finding, target);
  if (*finding->known || stored->reproducibility != REPRO_REPRODUCIBLE ||
      !corpus_may_name(finding->change, target))
    return true;
  if (!signature_is_identified(finding->signature, stored->symptom))
    return !reduces || identify_stored(store, finding->id, stored->id, target, catalog, error);
  // The catalog knows which defects this target has, so it can name only a case from this target.
  return strcmp(stored->target, target->name) != 0 ||
         !catalog_match(catalog, stored->symptom, stored->ingredients) ||
         identify_stored(store, finding->id, stored->id, target, catalog, error);
}
