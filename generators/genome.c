#include "generators/genome.h"

#include <string.h>

Features genome_features(const Genome *genome) {
  return ((Features)genome->later_features << 64 | genome->first_features) & FEATURES_ALL;
}

static void flip_features(Genome *genome, Features features) {
  genome->first_features ^= (uint64_t)features;
  genome->later_features ^= (uint32_t)(features >> 64);
}

Genome genome_from_seed(uint64_t seed) {
  Random random = {seed};
  random.state = random_next(&random); // so that neighbouring seeds share nothing
  Genome genome = {.family_seed = (uint32_t)random_next(&random)};
  // Some cases are sparse and some dense: a rare pair needs many features, a deep defect few.
  unsigned density = RANDOM_ELEMENT(&random, ((const unsigned[]){50, 80, 100, 100, 140}));
  for (Feature feature = 0; feature < FEATURE_COUNT; feature++)
    if (random_below(&random, 100 * 100) < feature_percent(feature) * density)
      flip_features(&genome, FEATURE_BIT(feature));
  for (unsigned i = 0; i < GENOME_MODULES; i++) {
    genome.module_seeds[i] = (uint32_t)random_next(&random);
    genome.module_sizes[i] = (uint8_t)random_next(&random);
  }
  genome.step_count = (uint8_t)random_next(&random);
  genome.allocator = (uint8_t)random_next(&random);
  genome.taste = (uint16_t)random_next(&random);
  for (unsigned i = 0; i < GENOME_MAX_STEPS; i++)
    genome.step_seeds[i] = (uint32_t)random_next(&random);
  return genome;
}

Genome genome_from_bytes(const void *bytes, size_t size) {
  Genome genome = {0};
  if (size)
    memcpy(&genome, bytes, size < sizeof genome ? size : sizeof genome);
  return genome;
}

// Takes the steps from `first` on from another genome, starting at its step `from`.
static void take_steps(Genome *genome, unsigned first, const Genome *other, unsigned from) {
  unsigned count = GENOME_MAX_STEPS - (first > from ? first : from);
  memmove(genome->step_seeds + first, other->step_seeds + from, count * sizeof(uint32_t));
}

void genome_mutate(Genome *genome, Random *random) {
  const Genome fresh = genome_from_seed(random_next(random));
  unsigned step = random_below(random, genome_step_count(genome));
  unsigned module = random_below(random, GENOME_MODULES);
  switch (random_below(random, 8)) {
  case 0:
    flip_features(genome, FEATURE_BIT(random_below(random, FEATURE_COUNT)));
    break;
  case 1:
    genome->module_seeds[module] = fresh.module_seeds[module];
    genome->module_sizes[module] = fresh.module_sizes[module];
    break;
  case 2: // the same kinds of IR and of step, on other material
    genome->family_seed = fresh.family_seed;
    break;
  case 3:
    genome->taste = fresh.taste;
    genome->allocator = fresh.allocator;
    break;
  case 4:
    take_steps(genome, step + 1, genome, step);
    genome->step_seeds[step] = fresh.step_seeds[0];
    break;
  case 5:
    take_steps(genome, step, genome, step + 1);
    break;
  default:
    take_steps(genome, step, &fresh, step);
    genome->step_count = fresh.step_count;
  }
}

void genome_cross(Genome *genome, const Genome *other, Random *random) {
  if (random_percent(random, 50)) {
    take_steps(genome, random_below(random, genome_step_count(genome)), other,
               random_below(random, genome_step_count(other)));
    return;
  }
  Features mask = random_next(random);
  mask = mask << 64 | random_next(random);
  flip_features(genome, (genome_features(genome) ^ genome_features(other)) & mask);
  unsigned module = random_below(random, GENOME_MODULES);
  genome->module_seeds[module] = other->module_seeds[module];
}

// Long cases are likelier, since they spread the cost of parsing over more steps.
unsigned genome_step_count(const Genome *genome) {
  unsigned shortfall = (unsigned)genome->step_count * genome->step_count;
  return GENOME_MAX_STEPS -
         shortfall * (GENOME_MAX_STEPS - GENOME_MIN_STEPS) / (UINT8_MAX * UINT8_MAX);
}

unsigned genome_module_size(const Genome *genome, unsigned module) {
  static const uint8_t sizes[] = {2, 3, 3, 4, 4, 4, 5, 5, 5, 6, 6, 6, 7, 8, 9, 12};
  return sizes[genome->module_sizes[module] % sizeof sizes];
}

bool genome_reuses_addresses(const Genome *genome) {
  return genome->allocator % 4 == 1;
}
