// Writes a case for readers who do not have irshake. docs/exports.md describes the forms.
#pragma once

#include "triage/bisect.h"

// A case, and what came of it on some builds.
typedef struct Evidence {
  const Case *test_case;
  const Trial *trials; // oldest first, judged by bisect_judge
  unsigned count;
  const Trial *failing; // the one to tell of, or NULL if none fails
} Evidence;

// Each appends to `out`. All but the first need a failing trial.
typedef bool Exporter(const Evidence *evidence, GString *out, GError **error);
Exporter export_case, export_cpp, export_lit, export_markdown;
