// The engines' input decoder: any bytes are a genome, which can be mutated, crossed and turned into
// modules, and always into the same ones.
#include "generators/genome.h"
#include "generators/module.h"
#include "targets/target.h"
#include "tests/fuzz/target.h"

static void check_modules(const Genome *genome, unsigned oldest, unsigned newest) {
  g_assert_cmpuint(genome_step_count(genome), >=, GENOME_MIN_STEPS);
  g_assert_cmpuint(genome_step_count(genome), <=, GENOME_MAX_STEPS);
  Traits syntax = traits_of_release(oldest);
  const Traits newer = traits_of_release(newest);
  traits_intersect(&syntax, &newer);
  const ModulePlan plan = {&syntax, genome_features(genome), genome->family_seed};
  for (unsigned i = 0; i < GENOME_MODULES; i++) {
    g_autoptr(GString) text = g_string_new(nullptr);
    g_autoptr(GString) again = g_string_new(nullptr);
    module_generate(&plan, genome->module_seeds[i], genome_module_size(genome, i), text);
    module_generate(&plan, genome->module_seeds[i], genome_module_size(genome, i), again);
    g_assert(g_string_equal(text, again));
    g_assert(strlen(text->str) == text->len);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  Genome genome = genome_from_bytes(bytes, size);
  const Genome other = genome_from_bytes(bytes + size / 2, size - size / 2);
  Random random = {genome.family_seed ^ genome.taste};
  unsigned oldest = TARGET_OLDEST_RELEASE +
                    random_below(&random, TARGET_NEWEST_RELEASE - TARGET_OLDEST_RELEASE + 1);
  check_modules(&genome, oldest, oldest);
  genome_mutate(&genome, &random);
  genome_cross(&genome, &other, &random);
  check_modules(&genome, oldest, TARGET_NEWEST_RELEASE);
  return 0;
}
