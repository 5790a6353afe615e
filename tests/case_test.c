// Reading and printing cases and steps.
#include "core/random.h"
#include "core/step.h"
#include "tests/running.h"

enum { ROUNDS = 20000 };

static const char sample[] = "; source: a test: with colons\n"
                             "; fails: 13-16, 19\n"
                             "; passes: 22\n"
                             ";--- a.ll\n"
                             "@\"odd name\" = global i8 0 ; a comment\n"
                             ";--- b.ll\n"
                             ";--- steps\n"
                             "load a lazy\n"
                             "clone-function a:@f @g map a:@f:%x a:\"i32 7\" keep-map $m\n"
                             "md-node !n !\"text\" null a:!list/0 distinct\n"
                             "rauw a:@\"odd name\" a:@f:#2/1\n";

static char *printed(const Case *test_case) {
  GString *text = g_string_new(nullptr);
  case_print(test_case, text);
  return g_string_free(text, false);
}

static void assert_reads_as_sample(const char *text) {
  g_autoptr(Case) test_case = parsed_case(text);
  g_autofree char *again = printed(test_case);
  assert_string_equal(again, sample);
}

static void the_way_a_file_is_saved_makes_no_difference(void **) {
  static const char *const changes[][2] = {{"\n", "\r\n"},
                                           {"\n", "\r"},
                                           {"; source", "\xef\xbb\xbf; source"},
                                           {"; fails: ", "\n\n;\tfails:\t"},
                                           {";--- a.ll", "; mere prose\n;---\ta.ll "},
                                           {"load a lazy", "\n \t\n; a comment\n\tload a lazy \t"},
                                           {"#2/1\n", "#2/1"}};
  assert_reads_as_sample(sample);
  for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
    g_autoptr(GString) text = g_string_new(sample);
    assert_true(g_string_replace(text, changes[i][0], changes[i][1], 0));
    assert_reads_as_sample(text->str);
  }
}

static void the_header_says_what_each_release_does(void **) {
  g_autoptr(Case) test_case = parsed_case(sample);
  assert_int_equal(case_expected_outcome(test_case, 16), OUTCOME_FINDING);
  assert_int_equal(case_expected_outcome(test_case, 17), OUTCOME_SKIPPED);
  assert_int_equal(case_expected_outcome(test_case, 19), OUTCOME_FINDING);
  assert_int_equal(case_expected_outcome(test_case, 22), OUTCOME_PASS);
}

static void errors_name_file_line_and_cause(void **) {
  static const char *const errors[][2] = {
      {"", "x.case:1: *no steps*"},
      {"@g = global i8 0\n", "x.case:1: expected*"},
      {"\r\n; fails: new\r\n", "x.case:2: *major versions*'new'"},
      {"; fails: 16-13\n", "x.case:1: *'16-13'"},
      {"; fails: 13\n; fails: 14\n", "x.case:2: *twice*"},
      {"; fails: 13-15\n; passes: 15\n", "x.case:2: LLVM 15 *two verdicts"},
      {"; format: 99\n", "x.case:1: *format*'99'"},
      {";--- a.txt\n", "x.case:1: *'a.txt'"},
      {";--- ../a.ll\n", "x.case:1: *'../a'"},
      {";--- a.ll\n\n;--- a.ll\n", "x.case:3: *second*'a.ll'"},
      {";--- steps\nnew a\n;--- steps\n", "x.case:3: *second*"},
      {";--- steps\n\nlnik a b\n", "x.case:3: *no step named 'lnik'*"},
      {";--- steps\nlink a\n", "x.case:2: the line ends*link MODULE SOURCE*"},
      {";--- steps\nlink a b c\n", "x.case:2: unexpected 'c'*"},
      {";--- steps\nlink a b fresh fresh\n", "x.case:2: 'fresh' is given twice"},
      {";--- steps\nerase a:@\"g\n", "x.case:2: a quote is not closed*"},
      {";--- steps\nmd-set !n first null\n", "x.case:2: expected a number, not 'first'"}};
  for (size_t i = 0; i < G_N_ELEMENTS(errors); i++) {
    g_autoptr(GError) error = nullptr;
    assert_null(case_parse("x.case", errors[i][0], strlen(errors[i][0]), &error));
    if (!g_pattern_match_simple(errors[i][1], error->message))
      fail_msg("'%s' is not like '%s'", error->message, errors[i][1]);
  }
}

static void mutate(GString *text, Random *random) {
  static const char telling[] = " \t\r\n\";:@%#!$/\\-0";
  unsigned at = random_below(random, (uint32_t)text->len + 1);
  unsigned from = random_below(random, sizeof sample - 1);
  switch (random_below(random, 4)) {
  case 0:
    g_string_insert_c(text, at, (char)random_next(random));
    break;
  case 1:
    g_string_insert_c(text, at, RANDOM_ELEMENT(random, telling));
    break;
  case 2:
    g_string_insert_len(text, at, sample + from, (gssize)strnlen(sample + from, from % 20));
    break;
  default:
    g_string_erase(text, at, (gssize)MIN(text->len - at, from % 8));
  }
}

static void assert_step_prints_stably(const char *line) {
  Step step;
  g_autoptr(GString) first = g_string_new(nullptr);
  g_autoptr(GString) second = g_string_new(nullptr);
  assert_true(step_parse(line, &step, nullptr));
  step_print(&step, first);
  Step again;
  if (!step_parse(first->str, &again, nullptr))
    fail_msg("'%s' is printed as '%s', which does not parse", line, first->str);
  step_print(&again, second);
  assert_string_equal(first->str, second->str);
  assert_int_equal(again.keywords, step.keywords);
  assert_int_equal(again.operand_count, step.operand_count);
}

static void any_bytes_are_refused_or_print_as_they_read(void **) {
  unsigned accepted = 0;
  for (uint64_t seed = 0; seed < ROUNDS; seed++) {
    Random random = {seed};
    g_autoptr(GString) text = g_string_new(sample);
    do
      mutate(text, &random);
    while (random_percent(&random, 60));
    // Without a terminator, so that a sanitizer sees a read past the end.
    g_autofree char *bytes = g_memdup2(text->str, text->len);
    g_autoptr(GError) error = nullptr;
    g_autoptr(Case) test_case = case_parse("x.case", bytes, text->len, &error);
    if (!test_case) {
      assert_true(g_pattern_match_simple("x.case:*: ?*", error->message));
      continue;
    }
    accepted++;
    g_autofree char *first = printed(test_case);
    g_autoptr(Case) reread = parsed_case(first);
    g_autofree char *second = printed(reread);
    assert_string_equal(first, second);
    for (unsigned i = 0; i < test_case->steps->len; i++)
      assert_step_prints_stably(((CaseStep *)test_case->steps->pdata[i])->text);
  }
  assert_in_range(accepted, ROUNDS / 10, ROUNDS - ROUNDS / 10);
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_way_a_file_is_saved_makes_no_difference),
                                     cmocka_unit_test(the_header_says_what_each_release_does),
                                     cmocka_unit_test(errors_name_file_line_and_cause),
                                     cmocka_unit_test(any_bytes_are_refused_or_print_as_they_read)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
