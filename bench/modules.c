// bench_modules RELEASE COUNT: prints modules with the features and sizes that a campaign draws,
// with a zero byte after each.
#include "generators/genome.h"
#include "generators/module.h"

#include <stdio.h>

int main(int count, char **arguments) {
  if (count != 3)
    return 2;
  unsigned release = (unsigned)strtoul(arguments[1], NULL, 10);
  uint64_t wanted = strtoull(arguments[2], NULL, 10);
  g_autoptr(GString) text = g_string_new(NULL);
  for (uint64_t seed = 0; seed < wanted; seed++) {
    Genome genome = genome_from_seed(seed);
    module_generate(&(ModulePlan){release, release, genome.features, genome.family_seed},
                    genome.module_seeds[0], genome_module_size(&genome, 0),
                    g_string_truncate(text, 0));
    fwrite(text->str, 1, text->len + 1, stdout);
  }
  return 0;
}
