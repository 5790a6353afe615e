// Whole reductions, against predicates that only read the text.
#include "generators/module.h"
#include "triage/reduce.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

typedef struct Probe {
  const char *pattern; // a regular expression that the printed case must match
  GHashTable *seen;
  size_t bytes_read;
  unsigned improvements, stop_after;
} Probe;

static char *printed(const Case *test_case) {
  GString *text = g_string_new(nullptr);
  case_print(test_case, text);
  return g_string_free(text, false);
}

static bool matches(const Case *candidate, void *context) {
  Probe *probe = context;
  char *text = printed(candidate);
  probe->bytes_read += strlen(text);
  assert_true(g_hash_table_add(probe->seen, text));
  return g_regex_match_simple(probe->pattern, text, G_REGEX_DOTALL | G_REGEX_RAW, 0);
}

static void count_improvement(const Case *, [[maybe_unused]] unsigned trials, void *context) {
  ((Probe *)context)->improvements++;
}

static bool has_had_enough(void *context) {
  const Probe *probe = context;
  return probe->stop_after && probe->improvements >= probe->stop_after;
}

static char *reduced(const char *text, Probe *probe) {
  g_autoptr(Case) original = case_parse("test", text, strlen(text), nullptr);
  assert_non_null(original);
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
  probe->seen = seen;
  const ReduceOptions options = {count_improvement, has_had_enough, probe};
  Reduction reduction = reduce(original, matches, probe, &options);
  g_autoptr(Case) best = reduction.best;
  assert_int_equal(reduction.finished, !probe->stop_after);
  assert_int_equal(reduction.trials, g_hash_table_size(seen));
  return printed(best);
}

static void steps_are_dropped_bypassed_and_simplified(void **) {
  Probe probe = {.pattern = "@f\\(.*load a.*(clone-module a b.*clone-function b:@f @g.*remap b:@g|"
                            "clone-function a:@f @g.*remap a:@g|remap a:@f).* map \\w:@y \\w:@x"};
  g_autofree char *result =
      reduced("; note: kept\n;--- a.ll\ndeclare void @f()\n;--- c.ll\n@c = global i8 0\n"
              ";--- steps\nload c\nload a lazy\nclone-module a b without @x @y\ndrop c\n"
              "clone-function b:@f @g\nremap b:@g map b:@x b:@y map b:@y b:@x reuse-distinct\n",
              &probe);
  assert_string_equal(result, "; note: kept\n;--- a.ll\ndeclare void @f()\n"
                              ";--- steps\nload a\nremap a:@f map a:@y a:@x\n");
}

static void debug_calls_are_counted_either_way(void **) {
  static const char text[] = ";--- a.ll\ndefine void @f() {\n  call void @llvm.dbg.label()\n"
                             "  fence acquire\n  fence release\n  ret void\n}\n"
                             ";--- steps\nload a\nhold $h a:@f:#%d\n";
  for (int counted = 0; counted < 2; counted++) {
    g_autofree char *original = g_strdup_printf(text, 1 + counted);
    g_autofree char *pattern =
        g_strdup_printf("label\\(\\)\\s+(fence acquire\\s+fence release.*#%d|fence release.*#%d)",
                        1 + counted, counted);
    g_autofree char *result = reduced(original, &(Probe){.pattern = pattern});
    assert_null(strstr(result, "acquire"));
  }
}

static void assert_one_form(const char *pattern, const char *first, const char *second,
                            const char *form) {
  const char *texts[] = {first, second, form};
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_autofree char *result = reduced(texts[i], &(Probe){.pattern = pattern});
    assert_string_equal(result, form);
  }
}

static void unlike_cases_meet_in_a_form_that_stays(void **) {
  assert_one_form(
      "ptr no_cfi (@\\w+)\\b.*--- steps.*load (\\w+).*(rauw|replace-if) \\2:\\1 null",
      ";--- m7.ll\ndeclare void @q_1()\ndefine i8 @user() {\n  %c = icmp eq ptr no_cfi @q_1, "
      "null\n  unreachable\n}\n"
      ";--- steps\nload m7\nreplace-if m7:@q_1 null\n",
      ";--- d.ll\n@k = weak constant i32 7\n!list = !{!4}\n!4 = !DIFoo(value: ptr no_cfi @k)\n"
      ";--- steps\nload d\nrauw d:@k null\n",
      ";--- a.ll\n@x = global ptr no_cfi @x\n;--- steps\nload a\nrauw a:@x null\n");
  assert_one_form(
      "comdat \\w+.*--- steps\\n((new|load) \\w+\\n){2}(link|move-globals) ",
      ";--- p.ll\n$k = comdat samesize\n;--- q.ll\n@v = global i8 0\n;--- steps\nload p\nload "
      "q\nmove-globals p q\n",
      ";--- p.ll\n$key = comdat largest\n;--- steps\nload p\nnew out\nlink out p override\n",
      ";--- b.ll\n$c = comdat any\n;--- steps\nnew a\nload b\nlink a b\n");
}

static bool clones_a_note(const Case *candidate, [[maybe_unused]] void *context) {
  g_autofree char *text = printed(candidate);
  return g_regex_match_simple("(!note = .*load a|load a.*md-name a note).*clone-module", text,
                              G_REGEX_DOTALL, 0);
}

static Case *print_with_note(const Case *prefix, [[maybe_unused]] void *context) {
  g_autofree char *text = printed(prefix);
  assert_non_null(strstr(text, "load a\nmd-name a note"));
  Case *result = case_new("printed");
  case_add_module(result, "a", "!note = !{}\n", strlen("!note = !{}\n"));
  return result;
}

static void steps_that_build_the_input_are_folded(void **) {
  static const char text[] =
      ";--- a.ll\n;--- steps\nload a\nmd-name a note a:!x/0\nclone-module a b\n";
  g_autoptr(Case) original = case_parse("test", text, strlen(text), nullptr);
  const Criterion criterion = {.predicate = clones_a_note, .print_modules = print_with_note};
  g_autoptr(Case) best = reduce_by(original, &criterion, nullptr).best;
  g_autofree char *result = printed(best);
  assert_string_equal(result, ";--- a.ll\n!note = !{}\n;--- steps\nload a\nclone-module a b\n");
}

static char *chain_of_functions(unsigned count) {
  GString *text = g_string_new(";--- a.ll\n");
  for (unsigned i = 0; i < count; i++)
    g_string_append_printf(text, "define void @f%u() {\n  call void @f%u()\n%s  ret void\n}\n", i,
                           (i + 1) % count, i % (count / 3) == 7 ? "  fence seq_cst\n" : "");
  return g_string_free(g_string_append(text, ";--- steps\nload a\n"), false);
}

static void the_work_is_linear_in_the_size(void **) {
  for (unsigned count = 1500; count <= 24000; count *= 4) {
    g_autofree char *text = chain_of_functions(count);
    Probe probe = {.pattern = "(?>fence.*?fence.*?fence)"};
    g_autofree char *result = reduced(text, &probe);
    assert_in_range(strlen(result), 1, 200);
    assert_in_range(probe.bytes_read, 1, 20 * strlen(text));
  }
}

static void stopping_keeps_the_best_so_far(void **) {
  g_autofree char *text = chain_of_functions(300);
  Probe probe = {.pattern = "fence", .stop_after = 2};
  g_autofree char *result = reduced(text, &probe);
  assert_int_equal(probe.improvements, 2);
  assert_non_null(strstr(result, "fence"));
  assert_in_range(strlen(result), 200, strlen(text) * 3 / 4);
}

// Accepts about one case in eight, so that every pass gets to see the damage.
static bool has_lucky_hash(const Case *candidate, void *context) {
  g_autofree char *text = printed(candidate);
  g_autoptr(Case) read_back = case_parse("test", text, strlen(text), nullptr);
  assert_non_null(read_back);
  return g_str_hash(text) % 8 == 0 && reduce_measure(candidate).lines >= *(unsigned *)context;
}

static void damaged_text_is_survived(void **) {
  static const char marks[] = "(){}[]<>,\"%@!=:\n #*";
  for (unsigned seed = 0; seed < 12; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(Case) original = case_new("test");
    GString *text = case_add_module(original, "a", "", 0)->text;
    const Traits syntax = traits_of_release(seed % 2 ? 13 : 22);
    module_generate(&(ModulePlan){&syntax, FEATURES_ALL, seed}, seed, 2, text);
    for (unsigned i = 0; i < seed; i++)
      text->str[g_rand_int(random) % text->len] = marks[g_rand_int(random) % strlen(marks)];
    case_add_step(original, "load a");
    case_add_step(original, "rauw a:@0:#99/!x/1 a:\"@ %, %\"");
    const unsigned lines = reduce_measure(original).lines;
    unsigned floor = lines * 3 / 4;
    Reduction reduction = reduce(original, has_lucky_hash, &floor, nullptr);
    g_autoptr(Case) best = reduction.best;
    assert_true(reduction.finished);
    assert_true(reduce_measure(best).lines >= floor);
  }
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(steps_are_dropped_bypassed_and_simplified),
                                     cmocka_unit_test(debug_calls_are_counted_either_way),
                                     cmocka_unit_test(unlike_cases_meet_in_a_form_that_stays),
                                     cmocka_unit_test(steps_that_build_the_input_are_folded),
                                     cmocka_unit_test(the_work_is_linear_in_the_size),
                                     cmocka_unit_test(stopping_keeps_the_best_so_far),
                                     cmocka_unit_test(damaged_text_is_survived)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
