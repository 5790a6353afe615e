// Which builds show a defect, and between which two it began or ended. Every build is tried,
// because a defect can come back, and there are few.
#pragma once

#include "core/case.h"
#include "targets/target.h"

typedef enum Standing {
  STANDING_FAILS,
  STANDING_OTHER, // another defect, which may hide this one
  STANDING_PASSES,
  STANDING_SKIPPED
} Standing;

// "fails", "other", "passes" or "skipped".
const char *standing_name(Standing standing);

// One run of a case on one build.
typedef struct Trial {
  const Target *target;
  Verdict verdict;
  bool is_confirmed; // known to be the defect in question, whatever its signature
  Standing standing; // set by bisect_judge
} Trial;

// Runs the case alone in a new process. The trial's target is loaded.
void bisect_try(Trial *trial, const Case *test_case);

// Fails if the case names something that does not exist, on every build that could read it.
bool bisect_check_case(const Trial *trials, unsigned count, const char *origin, GError **error);

// Sets each trial's standing; the trials are oldest first. Without a signature, the defect is that
// of the newest failing build, preferring builds that the case's header lists as failing. A trial
// fails if it is confirmed or has the signature, or shares its symptom with such a trial. Returns
// the signature used, or NULL if there is no defect.
const char *bisect_judge(Trial *trials, unsigned count, const Case *test_case,
                         const char *signature);

// Two trials of which one fails and the other passes. Any between them are skipped or "other".
typedef struct Change {
  const Trial *before, *after;
} Change;

// Of Change, oldest first.
GArray *bisect_changes(const Trial *trials, unsigned count);
