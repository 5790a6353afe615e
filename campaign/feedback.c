#include "campaign/feedback.h"

#include "campaign/steering.h"

static void note(Feedback *feedback, uint64_t combination) {
  uint8_t *counter = &feedback->counters[(combination * 0x9e3779b97f4a7c15U) >> 48];
  feedback->news += !*counter;
  *counter = 1;
}

static uint64_t describe(const Node *node) {
  uint64_t state = (uint64_t)node->kind << 24 | (uint64_t)node->code << 16 |
                   (uint64_t)node->storage << 8 | node->marks;
  if (is_global(node))
    state |= (uint64_t)node->fields[GLOBAL_LINKAGE] << 32;
  if (node->uses)
    state |= ((uint64_t)node->uses->user->kind << 5 | node->uses->role) << 36;
  return node->rule ? state + g_str_hash(node->rule->name) : state;
}

void feedback_observe(void *context, const World *world, const Action *action) {
  _Static_assert(FEEDBACK_COUNTERS == 1 << 16, "note() keeps 16 bits");
  Feedback *feedback = context;
  note(feedback, (uint64_t)steering_situation(action) << 2 | world->prediction.success);
  if (action->kind == STEP_LOAD) // that would only describe the generator
    return;
  FOR_NODES(node, world->graph.changed)
    if (node->kind != KIND_DEAD)
      note(feedback, describe(node) | (uint64_t)action->kind << 56);
}
