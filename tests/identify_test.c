// Ingredients, and how two builds' verdicts differ. Neither needs LLVM.
#include "core/change.h"
#include "tests/running.h"
#include "triage/ingredients.h"

static void check_ingredients(const char *text, const char *expected) {
  g_autoptr(Case) test_case = parsed_case(text);
  g_autofree Verdict *verdict = g_new0(Verdict, 1);
  verdict->step_index = test_case->steps->len - 1;
  g_autofree char *ingredients = ingredients_of(test_case, verdict);
  assert_string_equal(ingredients, expected);
  IngredientFilter whole = ingredient_filter_of_case(test_case);
  IngredientFilter part = ingredient_filter_of_words(ingredients);
  assert_true(ingredient_filter_includes(&whole, &part));
  part = ingredient_filter_of_words("ifunc");
  assert_false(ingredient_filter_includes(&whole, &part));
}

static void names_and_carriers_are_no_ingredients(void **) {
  check_ingredients(";--- a.ll\n@weak = global i32 7 ; ifunc\n@b = external global ptr\n"
                    ";--- steps\nload a\nnew b\nlink b a\n",
                    "");
  check_ingredients(";--- a.ll\n@g = weak global i8 0, !associated !{}\n"
                    "declare i1 @llvm.is.constant.i32(i32)\n"
                    ";--- steps\nload a lazy\nclone-module a b\nlink b a override\n",
                    "!associated @llvm.is.constant step:clone-module step:lazy step:override weak");
  check_ingredients(";--- a.ll\n!llvm.module.flags = !{!0}\n!0 = !{i32 7, !\"key\", i32 1}\n"
                    ";--- steps\nload a\n",
                    "!llvm.module.flags flag:7");
  check_ingredients(";--- a.ll\n!0 = !DICompileUnit(language: DW_LANG_C99, file: !DIFile())\n"
                    ";--- steps\nload a\n",
                    "!DICompileUnit");
}

static void a_match_allows_few_leftovers(void **) {
  assert_true(ingredients_match("", ""));
  assert_false(ingredients_match("weak", ""));
  assert_false(ingredients_match("comdat weak", "comdat"));
  assert_true(ingredients_match("alias comdat largest", "comdat largest"));
  assert_false(ingredients_match("alias comdat largest weak", "comdat largest"));
  assert_false(ingredients_match("comdat", "comdat largest"));
  assert_true(ingredients_explain("link/fatal/run", "alias comdat weak", "comdat"));
  assert_false(ingredients_explain("link/fatal/run", "alias weak", "comdat"));
  assert_false(ingredients_explain("link/fatal/run", "weak", ""));
  assert_false(ingredients_explain("link/wrong-value", "alias comdat weak", "comdat"));
}

// An empty oracle makes a pass with `number` as its digest; otherwise that is the failing step.
static Verdict *verdict_of(const char *oracle, const char *symptom, unsigned number) {
  Verdict *verdict = g_new0(Verdict, 1);
  verdict->digest = *oracle ? 0 : number;
  verdict->step_index = *oracle ? number : 9;
  if (strcmp(oracle, "misuse") == 0)
    verdict->outcome = OUTCOME_MISUSE;
  else if (*oracle)
    verdict_set_finding(verdict, oracle, "%s", symptom);
  return verdict;
}

static void check_change(Verdict *subject, Verdict *baseline, ChangeKind expected) {
  assert_int_equal(change_between(subject, baseline, true), expected);
  assert_int_equal(change_between(subject, baseline, false),
                   expected == CHANGE_CHANGED ? CHANGE_NONE : expected);
  g_free(subject);
  g_free(baseline);
}

static void changes_are_told_apart(void **) {
  check_change(verdict_of("", "", 1), verdict_of("", "", 1), CHANGE_NONE);
  check_change(verdict_of("", "", 1), verdict_of("", "", 2), CHANGE_CHANGED);
  check_change(verdict_of("crash", "a", 9), verdict_of("", "", 2), CHANGE_REGRESSION);
  check_change(verdict_of("crash", "a", 2), verdict_of("crash", "a", 3), CHANGE_REGRESSION);
  check_change(verdict_of("verifier", "a", 3), verdict_of("crash", "b", 2), CHANGE_FIXED);
  check_change(verdict_of("crash", "a", 2), verdict_of("memory", "b", 2), CHANGE_NONE);
  check_change(verdict_of("verifier", "a", 2), verdict_of("crash", "b", 2), CHANGE_CHANGED);
  Verdict *unread = verdict_of("misuse", "", 2);
  unread->outcome = OUTCOME_SKIPPED;
  unread->has_died = true;
  g_autofree Verdict *read = verdict_of("", "", 1);
  assert_int_equal(change_between(unread, read, true), CHANGE_REGRESSION);
  unread->outcome = OUTCOME_MISUSE;
  assert_int_equal(change_between(unread, read, true), CHANGE_REGRESSION);
  unread->has_died = false;
  check_change(unread, verdict_of("", "", 1), CHANGE_CHANGED);
  check_change(verdict_of("misuse", "", 2), verdict_of("", "", 1), CHANGE_CHANGED);
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(names_and_carriers_are_no_ingredients),
                                     cmocka_unit_test(a_match_allows_few_leftovers),
                                     cmocka_unit_test(changes_are_told_apart)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
