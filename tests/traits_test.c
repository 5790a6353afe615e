// The table of traits, against real LLVM builds. Arguments name builds to use instead of the usual.
#include "runner/traits.h"
#include "tests/running.h"

static GPtrArray *targets;

static Traits all_traits() {
  Traits all;
  memset(all.has, true, sizeof all.has);
  return all;
}

static unsigned count_differences(const Target *target, const Traits *found) {
  unsigned count = 0;
  for (Trait trait = 0; trait < TRAIT_COUNT; trait++)
    if (found->has[trait] != target->traits.has[trait]) {
      print_message("%s: the probe says %d: %s\n", target->name, found->has[trait],
                    trait_reason(trait));
      count++;
    }
  return count;
}

static void probes_agree_with_the_table(void **) {
  const Traits all = all_traits();
  unsigned differences = 0;
  for (unsigned i = 0; i < targets->len; i++) {
    const Traits found = traits_probe(targets->pdata[i], &all);
    differences += count_differences(targets->pdata[i], &found);
  }
  assert_int_equal(differences, 0);
}

static bool corrects(const Target *target, Trait trait) {
  Target mistaken = *target;
  mistaken.traits.has[trait] ^= true;
  Traits doubtful = {};
  doubtful.has[trait] = true;
  return traits_probe(&mistaken, &doubtful).has[trait] == target->traits.has[trait];
}

// Some traits only make the model lenient, so the mistake shows on one side of the change.
static void a_mistaken_trait_is_corrected(void **) {
  unsigned blind = 0;
  for (unsigned i = 1; i < targets->len; i++) {
    const Target *older = targets->pdata[i - 1], *newer = targets->pdata[i];
    for (Trait trait = 0; trait < TRAIT_COUNT; trait++)
      if (trait_probe(trait) && older->traits.has[trait] != newer->traits.has[trait] &&
          !corrects(older, trait) && !corrects(newer, trait)) {
        print_message("%s and %s look alike: %s\n", older->name, newer->name, trait_reason(trait));
        blind++;
      }
  }
  assert_int_equal(blind, 0);
}

int main(int argc, char **argv) {
  targets = g_ptr_array_new();
  for (int i = 1; i < argc; i++)
    g_ptr_array_add(targets, loaded_target(argv[i]));
  for (unsigned i = 0; argc == 1 && i < TESTED_RELEASES; i++)
    g_ptr_array_add(targets, (Target *)tested_target(i));
  const struct CMUnitTest tests[] = {cmocka_unit_test(probes_agree_with_the_table),
                                     cmocka_unit_test(a_mistaken_trait_is_corrected)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
