// Coverage near a patch: the edges of the changed functions, and how many cases have run each edge.
// All processes of a campaign share it.
#pragma once

#include "targets/patch.h"

typedef struct Focus Focus;

// `nearness` has a Nearness for each edge of the loaded target.
Focus *focus_new(const Target *target, const uint8_t *nearness);
void focus_free(Focus *focus);

// The sums of the target's edge counters in the changed functions and on the changed lines. A step
// has run that code if its sum has moved.
typedef struct FocusSums {
  uint32_t functions, lines;
} FocusSums;
FocusSums focus_sums(const Focus *focus);

typedef struct Approach {
  Nearness nearness;
  bool is_rare; // the case has run an edge that few others have
} Approach;

// Counts the edges that the current case has run. Safe in a signal handler.
Approach focus_note_case(Focus *focus);

// Sets reached[i] for each of the target's edges that is in focus and has run.
void focus_list_reached(const Focus *focus, uint8_t *reached);
