#include "campaign/focus.h"

#include "runner/worker.h"

#include <stdatomic.h>

enum { RARE_CASES = 24 };

typedef struct FocusEdge {
  uint32_t index;
  Nearness nearness;
  _Atomic uint32_t cases; // up to RARE_CASES
} FocusEdge;

struct Focus {
  const uint8_t *counters; // the target's edge counters, which are private to each process
  size_t size, count;
  FocusEdge edges[];
};

Focus *focus_new(const Target *target, const uint8_t *nearness) {
  size_t size = sizeof(Focus) + target->edge_count * sizeof(FocusEdge);
  Focus *focus = shared_memory_new(size);
  focus->counters = target->edges;
  focus->size = size;
  for (uint32_t i = 0; i < target->edge_count; i++)
    if (nearness[i] != NEAR_NOTHING)
      focus->edges[focus->count++] = (FocusEdge){i, nearness[i], 0};
  return focus;
}

void focus_free(Focus *focus) {
  shared_memory_free(focus, focus->size);
}

FocusSums focus_sums(const Focus *focus) {
  FocusSums sums = {};
  for (const FocusEdge *edge = focus->edges; edge < focus->edges + focus->count; edge++) {
    sums.functions += focus->counters[edge->index];
    sums.lines += edge->nearness == NEAR_CHANGED_LINE ? focus->counters[edge->index] : 0;
  }
  return sums;
}

Approach focus_note_case(Focus *focus) {
  Approach approach = {NEAR_NOTHING, false};
  for (FocusEdge *edge = focus->edges; edge < focus->edges + focus->count; edge++) {
    if (!focus->counters[edge->index])
      continue;
    approach.nearness = MAX(approach.nearness, edge->nearness);
    if (edge->cases < RARE_CASES) {
      edge->cases++;
      approach.is_rare = true;
    }
  }
  return approach;
}

void focus_list_reached(const Focus *focus, uint8_t *reached) {
  for (const FocusEdge *edge = focus->edges; edge < focus->edges + focus->count; edge++)
    reached[edge->index] = edge->cases > 0;
}
