// Small cases that are worth varying. Plain bytes, so a pool outlives the worker that fills it.
#pragma once

#include "core/case.h"
#include "core/random.h"

enum { SEED_CAPACITY = 1024, SEED_BYTES = 4096 };

// All zeros is empty.
typedef struct SeedPool {
  uint32_t count; // of all ever added; new ones overwrite the oldest
  char texts[SEED_CAPACITY][SEED_BYTES];
} SeedPool;

// Leaves out a case of more than SEED_BYTES.
void seeds_add(SeedPool *pool, const Case *test_case);

// Adds many copies of a case on which two builds differ, since its variants may show more.
void seeds_favour(SeedPool *pool, const Case *test_case);

// A copy of a random seed, or NULL if the pool is empty.
Case *seeds_pick(const SeedPool *pool, Random *random);
