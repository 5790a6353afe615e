// Coverage: which combinations of step, operands and outcome a case has met in the model, and which
// edges in an instrumented LLVM.
#pragma once

#include "core/model/world.h"
#include "targets/target.h"

// The combinations have the first counters, and the edges the rest.
enum { FEEDBACK_COMBINATIONS = 1 << 16, FEEDBACK_COUNTERS = 2 * FEEDBACK_COMBINATIONS };

typedef struct Feedback {
  uint8_t *counters;     // FEEDBACK_COUNTERS flags: all coverage so far
  unsigned new_counters; // how many of them the current case was the first to set
  uint8_t *of_case;      // NULL, or FEEDBACK_COUNTERS hit counts of the current case
} Feedback;

// An Execution's observer; the context is a Feedback.
void feedback_observe(void *context, const World *world, const Action *action);

// Call these before and after a case. `place` is the target's index in the campaign.
void feedback_begin(Feedback *feedback, const Target *target);
void feedback_end(Feedback *feedback, const Target *target, unsigned place);

// The first counter from `index` on that is not 0, or else `count`.
size_t feedback_next_set(const uint8_t *counters, size_t index, size_t count);
