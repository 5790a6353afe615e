#include "campaign/feedback.h"

#include "campaign/steering.h"

static void hit_counter(Feedback *feedback, size_t index, uint8_t count) {
  feedback->new_counters += !feedback->counters[index];
  feedback->counters[index] = 1;
  if (feedback->of_case)
    feedback->of_case[index] = count;
}

static void note(Feedback *feedback, uint64_t combination) {
  hit_counter(feedback, (combination * 0x9e3779b97f4a7c15U) >> 48, 1);
}

static uint64_t describe(const Node *node) {
  uint64_t state = (uint64_t)node->kind << 24 | (uint64_t)node->code << 16 |
                   (uint64_t)node->storage << 8 | node->marks;
  if (is_global(node))
    state |= (uint64_t)node->fields[GLOBAL_LINKAGE] << 32;
  if (node->uses)
    state |= ((uint64_t)node->uses->user->kind << 5 | node->uses->role) << 36;
  return node->rule ? state + g_str_hash(node->rule->text) : state;
}

void feedback_observe(void *context, const World *world, const Action *action) {
  static_assert(FEEDBACK_COMBINATIONS == 1 << 16, "note() keeps 16 bits");
  Feedback *feedback = context;
  note(feedback, (uint64_t)steering_situation(action) << 2 | (world->prediction.error != nullptr));
  if (action->kind == STEP_LOAD) // the loaded nodes would only measure the module generator
    return;
  FOR_NODES(node, world->graph.changed)
    if (node->kind != KIND_DEAD)
      note(feedback, describe(node) | (uint64_t)action->kind << 56);
}

void feedback_begin(Feedback *feedback, const Target *target) {
  feedback->new_counters = 0;
  if (feedback->of_case)
    memset(feedback->of_case, 0, FEEDBACK_COUNTERS);
  if (target->edges)
    memset(target->edges, 0, target->edge_count);
}

void feedback_end(Feedback *feedback, const Target *target, unsigned place) {
  const size_t count = target->edge_count;
  for (size_t i = 0; (i = feedback_next_set(target->edges, i, count)) < count; i++)
    hit_counter(feedback,
                FEEDBACK_COMBINATIONS +
                    (place * count + i) % (FEEDBACK_COUNTERS - FEEDBACK_COMBINATIONS),
                target->edges[i]);
}

size_t feedback_next_set(const uint8_t *counters, size_t index, size_t count) {
  static const uint64_t zeros;
  while (index + sizeof zeros <= count && memcmp(counters + index, &zeros, sizeof zeros) == 0)
    index += sizeof zeros;
  while (index < count && !counters[index])
    index++;
  return index;
}
