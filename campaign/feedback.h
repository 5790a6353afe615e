// Coverage without an instrumented LLVM: which combinations of step, operands and outcome a case
// has met.
#pragma once

#include "core/model/world.h"

enum { FEEDBACK_COUNTERS = 1 << 16 };

typedef struct Feedback {
  uint8_t *counters; // FEEDBACK_COUNTERS of them; a case sets those that it meets to 1
  unsigned news;     // how many it has found at 0
} Feedback;

// An Execution's observer; the context is a Feedback.
void feedback_observe(void *context, const World *world, const Action *action);
