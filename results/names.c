// The words for marks, verdicts and ids: the same in the database and for the user.
#include "results/query.h"

#include "core/printable.h"

#include <string.h>

const char *reproducibility_name(Reproducibility reproducibility) {
  static const char *const names[] = {"unconfirmed", "flaky", "needs-history", "reproducible"};
  return names[reproducibility];
}

const char *reproducibility_meaning(Reproducibility reproducibility) {
  static const char *const meanings[] = {"not yet tried alone", "it comes and goes",
                                         "it fails only after the cases that ran before it",
                                         "it fails alone in a fresh process"};
  return meanings[reproducibility];
}

const char *mark_name(Mark mark) {
  static const char *const names[] = {"new", "reported", "ignored", "fixed"};
  return names[mark];
}

bool mark_parse(const char *name, Mark *mark) {
  for (Mark candidate = MARK_NEW; candidate <= MARK_FIXED; candidate++) {
    if (strcmp(name, mark_name(candidate)) == 0) {
      *mark = candidate;
      return true;
    }
  }
  return false;
}

bool mark_is_open(Mark mark) {
  return mark == MARK_NEW || mark == MARK_REPORTED;
}

const char *target_verdict_name(TargetVerdict verdict) {
  static const char *const names[] = {"skipped", "passes", "fails"};
  return names[verdict];
}

bool finding_id_parse(const char *text, int64_t *id, GError **error) {
  if (g_ascii_string_to_signed(text, 10, 0, INT64_MAX, id, nullptr))
    return true;
  g_autofree char *printable = printable_line(text);
  return fail(error, "'%s' is not a finding's id; `irshake findings` lists them", printable);
}
