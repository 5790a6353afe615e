// Compares each verdict of a replay with the expected one, and prints it as text, JSON and JUnit.
#pragma once

#include "cli/command.h"
#include "cli/inputs.h"
#include "cli/junit.h"
#include "cli/known.h"

typedef enum Label {
  LABEL_PASS,
  LABEL_XFAIL,
  LABEL_UNSUPPORTED, // skipped, and nothing else was promised
  LABEL_UNLISTED,    // the header promises nothing for this release
  LABEL_XPASS,
  LABEL_FAIL,
  LABEL_ERROR,
  LABEL_COUNT
} Label;

// One case on one target.
typedef struct Attempt {
  const Target *target;
  Subject *subject;
  GPtrArray *history; // of Case: what must run first, in the same process
  Verdict *verdict;   // NULL until it has run
  double seconds;
} Attempt;

typedef struct ReplayReport {
  bool json;
  bool explain_all; // also the verdicts that were expected
  Junit *junit;     // or NULL
  Known *known;
  unsigned counts[LABEL_COUNT];
} ReplayReport;

void replay_report_case(ReplayReport *report, const Attempt *attempts, unsigned count);
// For a case or a path that could not be read. The message names it.
void replay_report_error(ReplayReport *report, const char *name, const char *message);
// Prints the totals.
Status replay_report_finish(const ReplayReport *report, GError **error);
