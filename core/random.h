// A small seeded generator (SplitMix64): the same seed gives the same numbers on every machine.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Random {
  uint64_t state;
} Random;

static inline uint64_t random_next(Random *random) {
  uint64_t mixed = random->state += 0x9e3779b97f4a7c15U;
  mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9U;
  mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebU;
  return mixed ^ (mixed >> 31);
}

// A number from 0 to bound - 1; 0 if bound is 0.
static inline uint32_t random_below(Random *random, uint32_t bound) {
  return (uint32_t)(((random_next(random) >> 32) * bound) >> 32);
}

static inline bool random_percent(Random *random, uint32_t percent) {
  return random_below(random, 100) < percent;
}

#define RANDOM_ELEMENT(random, array)                                                              \
  ((array)[random_below(random, sizeof(array) / sizeof((array)[0]))])
