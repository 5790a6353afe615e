#include "tests/running.h"
#include "triage/vary.h"
#include "triage/vary/mutations.h"

#include <glob.h>

static const char grouped[] = ";--- a.ll\n"
                              "$key = comdat largest\n"
                              "@key = global i8 0, comdat\n"
                              "@member = addrspace(1) global i8 0, comdat($key)\n"
                              "@nick = alias i8, i8 addrspace(1)* @member\n"
                              "@user = global i8 addrspace(1)* @nick\n"
                              ";--- b.ll\n"
                              "$key = comdat largest\n"
                              "@key = global i32 0, comdat\n"
                              ";--- steps\n"
                              "load a\n"
                              "load b\n"
                              "link a b\n";

static GPtrArray *corpus;

static int read_corpus(void **) {
  glob_t paths;
  if (glob("corpus/defects/*.case", 0, nullptr, &paths))
    return 1;
  corpus = g_ptr_array_new_with_free_func((GDestroyNotify)case_free);
  for (size_t i = 0; i < paths.gl_pathc; i++)
    g_ptr_array_add(corpus, case_read(paths.gl_pathv[i], nullptr));
  globfree(&paths);
  return 0;
}

static int free_corpus(void **) {
  g_ptr_array_unref(corpus);
  return 0;
}

static const Case *any_case(Random *random) {
  return corpus->pdata[random_below(random, corpus->len)];
}

static char *printed(const Case *test_case) {
  GString *text = g_string_new(nullptr);
  case_print(test_case, text);
  return g_string_free(text, false);
}

static bool is_valid(Runner *runner, const Case *test_case) {
  Outcome outcome = runner_run(runner, test_case, PATIENCE_SHORT)->outcome;
  return outcome == OUTCOME_PASS || outcome == OUTCOME_FINDING;
}

static void a_seed_decides_the_variant(void **) {
  for (unsigned i = 0; i < corpus->len; i++) {
    Random one = {i};
    Random other = {i};
    g_autoptr(Case) first = case_vary(corpus->pdata[i], corpus->pdata[0], &one);
    g_autoptr(Case) second = case_vary(corpus->pdata[i], corpus->pdata[0], &other);
    g_autofree char *first_text = printed(first);
    g_autofree char *second_text = printed(second);
    assert_string_equal(first_text, second_text);
    assert_int_equal(first->header->len, 0);
  }
}

static void most_variants_are_valid(void **) {
  enum { VARIANTS_EACH = 4, MIN_PERCENT = 70 };
  for (unsigned release = 0; release < TESTED_RELEASES; release++) {
    g_autoptr(Runner) runner = runner_new(tested_target(release));
    Random random = {1};
    unsigned made = 0;
    unsigned valid = 0;
    for (unsigned i = 0; i < corpus->len; i++) {
      if (!is_valid(runner, corpus->pdata[i]))
        continue;
      for (unsigned j = 0; j < VARIANTS_EACH; j++, made++) {
        g_autoptr(Case) variant = case_vary(corpus->pdata[i], any_case(&random), &random);
        valid += is_valid(runner, variant);
      }
    }
    assert_true(made > corpus->len);
    assert_in_range(valid * 100 / made, MIN_PERCENT, 100);
  }
}

static void expect_valid_variant(Runner *runner, Mutation *mutation, const char *name) {
  enum { MAX_TRIES = 1000 };
  Random random = {1};
  for (unsigned i = 0; i < MAX_TRIES; i++) {
    const Case *original = any_case(&random);
    g_autoptr(Variation) variation = variation_new(original, any_case(&random), &random);
    mutation(variation);
    g_autoptr(Case) variant = variation_finish(variation);
    if (variant && is_valid(runner, variant))
      return;
  }
  fail_msg("the mutation '%s' made no valid variant", name);
}

static void each_mutation_makes_a_valid_variant(void **) {
  for (unsigned release = 0; release < TESTED_RELEASES; release++) {
    g_autoptr(Runner) runner = runner_new(tested_target(release));
#define MUTATION(name, weight) expect_valid_variant(runner, vary_##name, #name);
    MUTATION_TABLE(MUTATION)
#undef MUTATION
  }
}

static void siblings_are_reached(void **) {
  enum { MAX_VARIANTS = 20000 };
  static const char *const siblings[] = {
      "@member() addrspace(1) comdat($key) {\n  ret void\n}\n@nick = alias void (), ",
      "@member = alias i8, i8 addrspace(1)* @v",
      "@user = ifunc ",
      "\n@nick = alias i8, i8* @member\n@user = global i8* @nick",
      "@member = internal addrspace(1) global",
      "$key = comdat nodeduplicate",
      " = !{i8 addrspace(1)* @member}",
      "@llvm.used = appending",
      "@user = global i8 addrspace(1)* getelementptr",
      "\nlink b a\n",
      "\nlink a b only-needed\n",
      "\nmove-globals a b @key\n",
      "\nload b lazy\nlink a b\n",
      "\nround-trip b ",
  };
  g_autoptr(Case) original = parsed_case(grouped);
  g_autoptr(Runner) runner = runner_new(tested_target(0));
  for (unsigned i = 0; i < G_N_ELEMENTS(siblings); i++) {
    Random random = {1};
    bool reached = false;
    for (unsigned j = 0; j < MAX_VARIANTS && !reached; j++) {
      g_autoptr(Case) variant = case_vary(original, nullptr, &random);
      g_autofree char *text = printed(variant);
      reached = strstr(text, siblings[i]) && is_valid(runner, variant);
    }
    if (!reached)
      fail_msg("no valid variant has: %s", siblings[i]);
  }
}

static void generations_stay_within_bounds(void **) {
  enum { GENERATIONS = 300, MARKUP_BYTES = 200 };
  g_autoptr(Case) variant = parsed_case(grouped);
  GString *text = ((CaseModule *)variant->modules->pdata[0])->text;
  for (unsigned i = 0; text->len < VARY_MAX_BYTES - 1000; i++)
    g_string_append_printf(text, "@\"%0200u.\" = global i8 0\n", i);
  while (variant->steps->len < VARY_MAX_STEPS)
    case_add_step(variant, "sweep a:@key");
  Random random = {1};
  for (unsigned i = 0; i < GENERATIONS; i++) {
    g_autoptr(Case) parent = variant;
    variant = case_vary(parent, any_case(&random), &random);
    g_autofree char *whole = printed(variant);
    assert_in_range(strlen(whole), 1, VARY_MAX_BYTES + MARKUP_BYTES);
    assert_in_range(variant->steps->len, 1, VARY_MAX_STEPS);
  }
}

static void text_that_is_cut_short_is_varied(void **) {
  enum { CUTS = 3000 };
  Random random = {1};
  for (unsigned i = 0; i < CUTS; i++) {
    g_autoptr(Case) broken = case_copy(any_case(&random));
    GString *text = ((CaseModule *)broken->modules->pdata[0])->text;
    unsigned start = random_below(&random, text->len);
    g_string_erase(text, start, random_below(&random, text->len - start));
    g_autoptr(Case) variant = case_vary(broken, broken, &random);
    g_autofree char *whole = printed(variant);
    case_free(parsed_case(whole));
  }
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_seed_decides_the_variant),
      cmocka_unit_test(most_variants_are_valid),
      cmocka_unit_test(each_mutation_makes_a_valid_variant),
      cmocka_unit_test(siblings_are_reached),
      cmocka_unit_test(generations_stay_within_bounds),
      cmocka_unit_test(text_that_is_cut_short_is_varied),
  };
  return cmocka_run_group_tests(tests, read_corpus, free_corpus);
}
