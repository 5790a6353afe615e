#include "cli/trials.h"

#include <string.h>

void trials_run(Known *known, const Subject *subject, Trial *trials, unsigned count,
                unsigned index) {
  Trial *trial = &trials[index];
  bisect_try(trial, subject->test_case);
  if (trial->verdict.outcome != OUTCOME_FINDING)
    return;
  const char *signature = subject_signature(subject);
  for (const Trial *newer = trial + 1; newer < trials + count; newer++)
    if ((newer->is_confirmed || !signature) &&
        strcmp(newer->verdict.symptom, trial->verdict.symptom) == 0) {
      verdict_copy_identity(&trial->verdict, &newer->verdict);
      return;
    }
  known_identify(known, trial->target, subject->test_case, &trial->verdict);
  trial->is_confirmed = signature && known_is_same_defect(subject, signature, &trial->verdict);
}
