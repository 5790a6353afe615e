// Runs the RUN lines of a lit test with a target's own tools, in a temporary folder.
#pragma once

#include "targets/target.h"

typedef enum RehearsalEnding {
  REHEARSAL_PASSES,
  REHEARSAL_CHECK_FAILS, // FileCheck, or `not`, is what fails
  REHEARSAL_TOOL_FAILS,
  REHEARSAL_TOOL_DIES,
  REHEARSAL_IMPOSSIBLE // a tool is missing
} RehearsalEnding;

// The lines hold plain words only. What the failing tool has said is appended to `messages`.
RehearsalEnding rehearse(const Target *target, const char *test, GString *messages);

// Whether the tools have said what a verdict reports, names aside.
bool rehearsal_repeats(const char *messages, const char *report);
