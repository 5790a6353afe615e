// Writes random steps from the rows of core/step_table.h.
#pragma once

#include "generators/operands.h"

// The steps that run only on request.
typedef struct Transforms {
  GPtrArray *pipelines; // of char *: what follows the module in a `passes` step; or NULL
  bool utilities;       // `extract` and `split`
} Transforms;

// How often one case tries each step.
typedef struct Taste {
  uint32_t weights[STEP_KIND_COUNT];
  bool odr_types, links_into_empty, closes_cycle; // how the case opens
} Taste;

// Each case leaves some steps out and favours others, so that rare sequences get their turn.
Taste taste_from_seed(uint16_t seed, const Transforms *transforms);

// The fixed steps that a case opens with; NULL past the last.
const char *taste_opening(const Taste *taste, unsigned index);

StepKind taste_pick(const Taste *taste, const World *world, Random *random);

// Replaces the draft's line by a step of its kind. False if the graph offers no operands.
bool step_draft(Draft *draft, const Transforms *transforms);

// If the step was refused for want of an image, adds one to the line.
bool step_repair(Draft *draft);
