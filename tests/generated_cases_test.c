// What the generators make, as real LLVM builds see it.
#include "campaign/generate.h"
#include "generators/module.h"
#include "tests/running.h"

enum { MODULES = 1000, CASES = 60 };

static void nearly_all_modules_verify(void **) {
  for (unsigned i = 0; i < TESTED_RELEASES; i++) {
    const Target *target = tested_target(i);
    g_autoptr(Runner) runner = runner_new(target);
    unsigned invalid = 0;
    for (unsigned seed = 0; seed < MODULES; seed++) {
      Genome genome = genome_from_seed(seed);
      g_autoptr(GString) text = g_string_new(nullptr);
      module_generate(&(ModulePlan){&target->traits, genome_features(&genome), genome.family_seed},
                      genome.module_seeds[0], genome_module_size(&genome, 0), text);
      g_autoptr(GError) error = nullptr;
      g_autoptr(GString) printed = runner_print_module(runner, text->str, text->len, &error);
      if (!printed)
        print_message("seed %u on %s: %s\n", seed, target->name, error->message);
      invalid += !printed;
    }
    assert_in_range(invalid, 0, MODULES / 100);
  }
}

static Case *generated(const Target *target, unsigned seed, GString *text) {
  Genome genome = genome_from_seed(seed);
  Case *test_case = generate_case(target, &(Recipe){.syntax = target->traits}, &genome);
  assert_non_null(test_case);
  case_print(test_case, text);
  return test_case;
}

static void cases_are_legal_and_follow_from_their_seed(void **) {
  for (unsigned i = 0; i < TESTED_RELEASES; i++) {
    const Target *target = tested_target(i);
    g_autoptr(Runner) runner = runner_new(target);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    unsigned passed = 0;
    unsigned cut_short = 0;
    for (unsigned seed = 0; seed < CASES; seed++) {
      g_autoptr(GString) text = g_string_new(nullptr);
      g_autoptr(GString) text_again = g_string_new(nullptr);
      g_autoptr(Case) test_case = generated(target, seed, text);
      case_free(generated(target, seed, text_again));
      assert_string_equal(text->str, text_again->str);
      assert_true(g_hash_table_add(seen, g_strdup(text->str)));

      const Verdict *verdict = runner_run(runner, test_case, PATIENCE_SHORT);
      if (verdict->outcome == OUTCOME_FINDING || verdict->outcome == OUTCOME_SKIPPED)
        continue;
      g_autofree char *name = g_strdup_printf("seed %u", seed);
      expect_outcome(verdict, OUTCOME_PASS, name, target);
      assert_in_range(test_case->steps->len, 1, GENOME_MAX_STEPS);
      // A case ends before a step that only the verifier could tell to be invalid.
      cut_short += test_case->steps->len < GENOME_MIN_STEPS;
      passed++;
    }
    assert_in_range(cut_short, 0, CASES / 20);
    assert_in_range(passed, CASES / 5, CASES);
  }
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(nearly_all_modules_verify),
                                     cmocka_unit_test(cases_are_legal_and_follow_from_their_seed)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
