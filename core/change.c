#include "core/change.h"

#include <string.h>

const char *change_name(ChangeKind change) {
  static const char *const names[] = {nullptr, "regression", "fixed", "changed"};
  return names[change];
}

static bool fails_where_other_passes(const Verdict *verdict, const Verdict *other) {
  return verdict->outcome == OUTCOME_FINDING && verdict_passes_step(other, verdict->step_index);
}

static bool is_same_result(const Verdict *subject, const Verdict *baseline) {
  if (subject->outcome != baseline->outcome)
    return false;
  if (subject->outcome == OUTCOME_PASS)
    return subject->digest == baseline->digest;
  // Where a crash strikes depends on how the build was compiled and laid out.
  return subject->step_index == baseline->step_index &&
         (strcmp(subject->symptom, baseline->symptom) == 0 ||
          (verdict_is_fatal(subject) && verdict_is_fatal(baseline)));
}

ChangeKind change_between(const Verdict *subject, const Verdict *baseline, bool one_release) {
  if (fails_where_other_passes(subject, baseline))
    return CHANGE_REGRESSION;
  // A build that dies of a module or a step that may be invalid is normally excused. Both are valid
  // if the baseline passes them.
  if (one_release && (subject->outcome == OUTCOME_SKIPPED || subject->outcome == OUTCOME_MISUSE) &&
      subject->has_died && verdict_passes_step(baseline, subject->step_index))
    return CHANGE_REGRESSION;
  if (fails_where_other_passes(baseline, subject))
    return CHANGE_FIXED;
  return one_release && !is_same_result(subject, baseline) ? CHANGE_CHANGED : CHANGE_NONE;
}
