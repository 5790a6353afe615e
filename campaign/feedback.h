// Coverage: which combinations of step, operands and outcome a case has met in the model, and which
// edges in an instrumented LLVM.
#pragma once

#include "core/model/world.h"
#include "targets/target.h"

// The combinations have the first counters, and the edges the rest.
enum { FEEDBACK_COMBINATIONS = 1 << 16, FEEDBACK_COUNTERS = 2 * FEEDBACK_COMBINATIONS };

typedef struct Feedback {
  uint8_t *counters; // FEEDBACK_COUNTERS of them; a case sets those that it meets to 1
  unsigned news;     // how many it has found at 0
  uint8_t *of_case;  // NULL, or as many again, for how often this case has met each
} Feedback;

// An Execution's observer; the context is a Feedback.
void feedback_observe(void *context, const World *world, const Action *action);

// Call these before and after a case. `place` is the target's among the campaign's.
void feedback_begin(Feedback *feedback, const Target *target);
void feedback_end(Feedback *feedback, const Target *target, unsigned place);

// The first counter from `index` on that is not 0, or else `count`.
size_t feedback_next_set(const uint8_t *counters, size_t index, size_t count);
