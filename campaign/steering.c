#include "campaign/steering.h"

// A choice whose mean cost equals its tolerance is tried half as often, and none falls below
// `lowest_share`. Features have the lower tolerance, since the step still runs on other IR.
static constexpr float feature_tolerance = 2;
static constexpr float situation_tolerance = 12;
static constexpr float lowest_share = 0.01F;
static constexpr float prior_tries = 20;
// Added to the weight of the step that comes nearest to a patch; about a third of all weights.
static constexpr float nearest_bonus = 2500;

static float share_of(const Experience *experience, float tolerance) {
  float mean_cost = experience->cost / (experience->tries + prior_tries);
  return MAX(tolerance / (tolerance + mean_cost), lowest_share);
}

static bool draw(Random *random, float share) {
  return share >= 1 || (float)random_below(random, 1 << 16) < share * (1 << 16);
}

// Old experience fades, which also keeps a float's precision.
static void add(Experience *experience, float tries, float cost) {
  static constexpr float memory = 1 << 18;
  experience->tries += tries;
  experience->cost += cost;
  if (experience->tries > memory)
    *experience = (Experience){experience->tries / 2, experience->cost / 2};
}

uint32_t steering_situation(const Action *action) {
  uint64_t hash = action->keywords * STEP_KIND_COUNT + action->kind;
  for (unsigned i = 0; i < MIN(action->count, 2); i++) {
    const Node *node = action_node(action, i);
    hash = hash * 0x9e3779b97f4a7c15U + (node ? 2U * node->kind + node->standing : 0);
  }
  // Within a module or across two.
  if (action->kind == STEP_CLONE_INTO)
    hash += action_node(action, 0)->parent == action_node(action, 1) ? 1000 : 0;
  if (action->kind == STEP_PASSES)
    hash += g_str_hash(action->operands[1].text);
  return (uint32_t)((hash * 0x9e3779b97f4a7c15U) >> 40) % STEERING_SITUATIONS;
}

Features steering_features(const Steering *steering, Features features, Random *random) {
  enum { STEPS_IN_A_CASE = 30 };
  for (Features left = features; left; left &= left - 1) {
    Experience experience = steering->by_feature[STEP_KIND_COUNT][features_first(left)];
    experience.cost /= STEPS_IN_A_CASE;
    if (!draw(random, share_of(&experience, feature_tolerance)))
      features &= ~(left & -left);
  }
  return features;
}

static float mean_reach(const Steering *steering, StepKind kind) {
  const Experience *reach = &steering->reach[kind];
  return kind == STEP_LOAD ? 0 : reach->cost / (reach->tries + prior_tries);
}

void steering_adjust(const Steering *steering, Features features, Taste *taste) {
  float nearest = 0;
  for (StepKind kind = 0; kind < STEP_KIND_COUNT; kind++)
    nearest = MAX(nearest, mean_reach(steering, kind));
  for (StepKind kind = 0; kind < STEP_KIND_COUNT; kind++) {
    if (mean_reach(steering, kind) > 0) {
      // The bonus is added and not multiplied, so that a rare step gains as much as a common one.
      taste->weights[kind] += (uint32_t)(nearest_bonus * mean_reach(steering, kind) / nearest);
      continue;
    }
    const Experience *row = steering->by_feature[kind];
    // Only the difference between features counts here. A cost that all features share is left to
    // steering_allows.
    float best = 0;
    float worst = 1;
    for (Feature feature = 0; feature < FEATURE_COUNT; feature++) {
      float share = row[feature].cost > 0 ? share_of(&row[feature], feature_tolerance) : 1;
      best = MAX(best, share);
      worst = features >> feature & 1 ? MIN(worst, share) : worst;
    }
    if (kind != STEP_LOAD)
      taste->weights[kind] = (uint32_t)((float)taste->weights[kind] * worst / best);
  }
}

bool steering_allows(const Steering *steering, uint32_t situation, Random *random) {
  return draw(random, share_of(&steering->by_situation[situation], situation_tolerance));
}

void steering_note_step(Steering *steering, Track *track, const Action *action,
                        uint32_t situation) {
  track->steps[action->kind]++;
  track->last_kind = action->kind;
  track->last_situation = situation;
  add(&steering->by_situation[situation], 1, 0);
}

void steering_note_case(Steering *steering, const Track *track) {
  for (StepKind kind = 0; kind <= STEP_KIND_COUNT; kind++) {
    float tries = kind == STEP_KIND_COUNT ? 1 : (float)track->steps[kind];
    for (Features left = tries > 0 ? track->features : 0; left; left &= left - 1)
      add(&steering->by_feature[kind][features_first(left)], tries, 0);
  }
}

void steering_note_reach(Steering *steering, StepKind kind, bool function, bool line) {
  add(&steering->reach[kind], 1, line ? 8 : function ? 1 : 0);
}

void steering_note_cost(Steering *steering, const Track *track, float cost) {
  if (track->last_kind != STEP_KIND_COUNT && mean_reach(steering, track->last_kind) > 0)
    return;
  if (track->last_kind != STEP_KIND_COUNT)
    add(&steering->by_situation[track->last_situation], 0, cost);
  for (Features left = track->features; left; left &= left - 1)
    add(&steering->by_feature[track->last_kind][features_first(left)], 0, cost);
}
