// Mutation and crossover of genomes, under the names that libFuzzer and AFL++ look for.
#include "generators/genome.h"

#include <stdlib.h>
#include <string.h>

// No mutation changes all of a genome, so some inputs start afresh.
enum { FRESH_PERCENT = 30, CROSS_PERCENT = 20 };

static Genome mutated(const uint8_t *bytes, size_t size, Random *random) {
  if (size < sizeof(Genome) || random_percent(random, FRESH_PERCENT))
    return genome_from_seed(random_next(random));
  Genome genome = genome_from_bytes(bytes, size);
  genome_mutate(&genome, random);
  return genome;
}

static Genome crossed(const uint8_t *bytes, size_t size, const uint8_t *other_bytes,
                      size_t other_size, Random *random) {
  Genome genome = genome_from_bytes(bytes, size);
  const Genome other = genome_from_bytes(other_bytes, other_size);
  genome_cross(&genome, &other, random);
  return genome;
}

static size_t put(Genome genome, uint8_t *out, size_t room) {
  size_t size = room < sizeof genome ? room : sizeof genome;
  memcpy(out, &genome, size);
  return size;
}

// --- libFuzzer

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
  return put(mutated(bytes, size, &(Random){seed}), bytes, room);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *bytes, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t room, unsigned seed) {
  return put(crossed(bytes, size, other, other_size, &(Random){seed}), out, room);
}

// --- AFL++

typedef struct Mutator {
  Random random;
  uint8_t out[sizeof(Genome)];
} Mutator;

Mutator *afl_custom_init(void *afl, unsigned seed) {
  (void)afl;
  Mutator *mutator = malloc(sizeof *mutator);
  if (mutator)
    mutator->random = (Random){seed};
  return mutator;
}

void afl_custom_deinit(Mutator *mutator) {
  free(mutator);
}

size_t afl_custom_fuzz(Mutator *mutator, const uint8_t *bytes, size_t size, uint8_t **out,
                       const uint8_t *other, size_t other_size, size_t room) {
  Random *random = &mutator->random;
  *out = mutator->out;
  return put(other && random_percent(random, CROSS_PERCENT)
                 ? crossed(bytes, size, other, other_size, random)
                 : mutated(bytes, size, random),
             *out, room);
}

// Cutting bytes out of a genome shifts its fields. These three say that there is nothing to trim.
int32_t afl_custom_init_trim(Mutator *mutator, const uint8_t *bytes, size_t size) {
  (void)mutator, (void)bytes, (void)size;
  return 0;
}

size_t afl_custom_trim(Mutator *mutator, uint8_t **out) {
  *out = mutator->out;
  return 0;
}

int32_t afl_custom_post_trim(Mutator *mutator, uint8_t success) {
  (void)mutator, (void)success;
  return 0;
}
