// The commands of LLVM's own tools that come nearest to a case's steps.
#pragma once

#include "core/case.h"

typedef struct Pipeline {
  GPtrArray *commands; // lines of plain words, in which %t is the folder of the modules
  Case *test_case;     // the steps as the tools take them
  const char *printed; // the module that ends in PIPELINE_OUTPUT, or NULL if that is not exact
} Pipeline;

#define PIPELINE_OUTPUT "%t/output"

// For the first `step_count` steps. NULL if the tools cannot make such calls.
Pipeline *pipeline_plan(const Case *test_case, unsigned step_count);
void pipeline_free(Pipeline *pipeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pipeline, pipeline_free)
