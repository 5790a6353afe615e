// All the chance that goes into one case, as a fixed number of bytes. Any bytes are a genome, and a
// small change to them makes a small change to the case, so engines can mutate them.
#pragma once

#include "core/random.h"
#include "generators/features.h"

#include <stddef.h>

enum { GENOME_MODULES = 4, GENOME_MIN_STEPS = 5, GENOME_MAX_STEPS = 50 };

typedef struct Genome {
  uint64_t first_features; // with later_features; see genome_features
  uint32_t family_seed;
  uint32_t later_features;
  uint32_t module_seeds[GENOME_MODULES];
  uint8_t module_sizes[GENOME_MODULES];
  uint8_t step_count;
  uint8_t allocator; // see genome_reuses_addresses
  uint16_t taste;    // which steps the case favours
  uint32_t step_seeds[GENOME_MAX_STEPS];
} Genome;
_Static_assert(FEATURE_COUNT <= 96, "a genome has 96 bits for features");

Genome genome_from_seed(uint64_t seed);
// Missing bytes count as zeros, and further ones are ignored.
Genome genome_from_bytes(const void *bytes, size_t size);

void genome_mutate(Genome *genome, Random *random);
// Takes some of the other's modules or steps.
void genome_cross(Genome *genome, const Genome *other, Random *random);

Features genome_features(const Genome *genome);
unsigned genome_step_count(const Genome *genome);
unsigned genome_module_size(const Genome *genome, unsigned module);
bool genome_reuses_addresses(const Genome *genome);
