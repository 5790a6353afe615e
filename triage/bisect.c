#include "triage/bisect.h"

#include "runner/runner.h"

#include <string.h>

const char *standing_name(Standing standing) {
  static const char *const names[] = {[STANDING_FAILS] = "fails",
                                      [STANDING_OTHER] = "other",
                                      [STANDING_PASSES] = "passes",
                                      [STANDING_SKIPPED] = "skipped"};
  return names[standing];
}

void bisect_try(Trial *trial, const Case *test_case) {
  g_autoptr(Runner) runner = runner_new(trial->target);
  trial->verdict = *runner_run(runner, test_case, PATIENCE_FULL);
}

static const char *reference_signature(const Trial *trials, unsigned count, const Case *test_case) {
  const char *newest = nullptr, *newest_listed = nullptr;
  for (const Trial *trial = trials; trial < trials + count; trial++) {
    if (trial->verdict.outcome != OUTCOME_FINDING)
      continue;
    newest = trial->verdict.signature;
    if (case_expected_outcome(test_case, trial->target->release) == OUTCOME_FINDING)
      newest_listed = newest;
  }
  return newest_listed ? newest_listed : newest;
}

static bool is_defect(const Trial *trial, const char *signature) {
  return trial->verdict.outcome == OUTCOME_FINDING &&
         (trial->is_confirmed || g_strcmp0(trial->verdict.signature, signature) == 0);
}

// One case may reduce differently on two releases, and so get two signatures for one symptom. A
// known defect may have two symptoms.
static bool shows_defect(const Trial *trial, const Trial *trials, unsigned count,
                         const char *signature) {
  for (const Trial *other = trials; other < trials + count; other++)
    if (is_defect(other, signature) &&
        (strcmp(other->verdict.symptom, trial->verdict.symptom) == 0 ||
         strcmp(other->verdict.signature, trial->verdict.signature) == 0))
      return true;
  return false;
}

const char *bisect_judge(Trial *trials, unsigned count, const Case *test_case,
                         const char *signature) {
  if (!signature)
    signature = reference_signature(trials, count, test_case);
  for (Trial *trial = trials; trial < trials + count; trial++) {
    if (trial->verdict.outcome == OUTCOME_FINDING)
      trial->standing =
          shows_defect(trial, trials, count, signature) ? STANDING_FAILS : STANDING_OTHER;
    else
      trial->standing = trial->verdict.outcome == OUTCOME_PASS ? STANDING_PASSES : STANDING_SKIPPED;
  }
  return signature;
}

GArray *bisect_changes(const Trial *trials, unsigned count) {
  GArray *changes = g_array_new(false, false, sizeof(Change));
  const Trial *before = nullptr;
  for (const Trial *trial = trials; trial < trials + count; trial++) {
    if (trial->standing != STANDING_FAILS && trial->standing != STANDING_PASSES)
      continue;
    if (before && before->standing != trial->standing)
      g_array_append_vals(changes, (Change[]){{before, trial}}, 1);
    before = trial;
  }
  return changes;
}

bool bisect_check_case(const Trial *trials, unsigned count, const char *origin, GError **error) {
  const Verdict *bad = nullptr;
  for (const Trial *trial = trials; trial < trials + count; trial++) {
    if (trial->verdict.outcome == OUTCOME_BAD_CASE)
      bad = &trial->verdict;
    else if (trial->verdict.outcome != OUTCOME_SKIPPED)
      return true;
  }
  return !bad || fail(error, "%s:%u: %s", origin, bad->line, bad->rule);
}
