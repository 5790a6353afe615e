// Learns which steps, on which kinds of IR, run into defects that are known already. It makes those
// rarer, so that they neither waste the campaign's time nor hide other defects. Steps that run a
// patch's code are made more frequent instead, whatever they run into.
#pragma once

#include "core/model/world.h"
#include "generators/features.h"
#include "generators/steps.h"

enum { STEERING_SITUATIONS = 4096 };

// Cost is counted in steps that could have run instead.
typedef struct Experience {
  float tries, cost;
} Experience;

// Starts as all zeros. Plain bytes, so it can be shared and stored.
typedef struct Steering {
  Experience by_feature[STEP_KIND_COUNT + 1][FEATURE_COUNT]; // the last row is the teardown
  Experience by_situation[STEERING_SITUATIONS];
  Experience reach[STEP_KIND_COUNT]; // the "cost" is how near to a patch the step has come
} Steering;

// A situation is a hash of a step, its keywords and the kinds of its operands.
uint32_t steering_situation(const Action *action);

// Turns off features that keep ending cases at their teardown.
Features steering_features(const Steering *steering, Features features, Random *random);
// Lowers the weights of steps that are costly with these features.
void steering_adjust(const Steering *steering, Features features, Taste *taste);
bool steering_allows(const Steering *steering, uint32_t situation, Random *random);

// What a case has done, kept where it outlives a crash.
typedef struct Track {
  Features features;
  uint16_t steps[STEP_KIND_COUNT];
  StepKind last_kind; // STEP_KIND_COUNT for the teardown
  uint32_t last_situation;
} Track;

void steering_note_step(Steering *steering, Track *track, const Action *action, uint32_t situation);
void steering_note_case(Steering *steering, const Track *track);
// A step has run, or has not run, a function and a line that a patch changes.
void steering_note_reach(Steering *steering, StepKind kind, bool function, bool line);
// The case has ended on a known defect.
void steering_note_cost(Steering *steering, const Track *track, float cost);
