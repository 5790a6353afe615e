// Runs the RUN lines of a lit test with a target's own tools, in a temporary folder.
#pragma once

#include "targets/target.h"

typedef enum DryRunEnding {
  DRY_RUN_PASSES,
  DRY_RUN_CHECK_FAILS, // FileCheck, or `not`, is what fails
  DRY_RUN_TOOL_FAILS,
  DRY_RUN_TOOL_DIES,
  DRY_RUN_IMPOSSIBLE // a tool is missing
} DryRunEnding;

// The lines hold plain words only. What the failing tool has said is appended to `messages`.
DryRunEnding dry_run(const Target *target, const char *test, GString *messages);

// Whether the tools have said what a verdict reports, names aside.
bool dry_run_repeats(const char *messages, const char *report);
