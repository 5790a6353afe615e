// The text that findings are shown in: diffs, escapes and phrases.
#include "core/diff.h"
#include "core/printable.h"
#include "results/describe.h"
#include "tests/results_support.h"

static void assert_gives(char *actual, const char *expected) {
  assert_string_equal(actual, expected);
  g_free(actual);
}

static char *diff(const char *before, const char *after) {
  GString *out = g_string_new(nullptr);
  diff_lines(before, after, out);
  return g_string_free(out, false);
}

static void diffs_keep_common_lines(void **) {
  assert_gives(diff("", ""), "");
  assert_gives(diff("a", "a\n"), " a\n");
  assert_gives(diff("", "a\n\n"), "+a\n+\n");
  assert_gives(diff("a\na\n", "a\n"), " a\n-a\n");
  assert_gives(diff("a\nb\nc\nd\ne", "a\nx\nc\ne\nf"), " a\n-b\n+x\n c\n-d\n e\n+f\n");
}

static void a_huge_diff_still_holds_every_line(void **) {
  g_autoptr(GString) before = g_string_new(nullptr);
  g_autoptr(GString) after = g_string_new(nullptr);
  for (int i = 0; i < 100000; i++) {
    g_string_append(before, "a\n");
    g_string_append(after, "b\n");
  }
  g_autofree char *text = diff(before->str, after->str);
  assert_int_equal(strlen(text), 600000);
}

static void only_unsafe_characters_are_escaped(void **) {
  assert_gives(printable_line("é \\ \x1b[0m\r\n\x7f"), "é \\ \\1B[0m\\0D\\0A\\7F");
  assert_gives(printable_lines("a\tb\n\xc2\x9b \xff \xe2\x80"), "a\tb\n\\C2\\9B \\FF \\E2\\80");
}

static void quantities_are_short(void **) {
  assert_gives(describe_seconds(0.44), "0.4s");
  assert_gives(describe_seconds(59.7), "1m");
  assert_gives(describe_seconds(200), "3m 20s");
  assert_gives(describe_seconds(8 * 3600 + 310), "8h 05m");
  assert_gives(describe_number(950), "950");
  assert_gives(describe_number(999999), "1M");
  assert_gives(describe_number(12345), "12.3k");
}

static void the_replay_command_is_quoted(void **) {
  g_autofree Finding *finding = g_new0(Finding, 1);
  finding->id = 3;
  finding->best.text = "";
  finding->target.name = "22";
  assert_gives(describe_replay(finding, "irshake.db"), "irshake replay 3 --llvm 22");
  assert_gives(describe_replay(finding, "it's $x"),
               "irshake replay 3 --llvm 22 --db 'it'\\''s $x'");
  assert_gives(describe_replay(finding, "a\n'1"),
               "irshake replay 3 --llvm 22 --db $'a\\012\\0471'");
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(diffs_keep_common_lines),
                                     cmocka_unit_test(a_huge_diff_still_holds_every_line),
                                     cmocka_unit_test(only_unsafe_characters_are_escaped),
                                     cmocka_unit_test(quantities_are_short),
                                     cmocka_unit_test(the_replay_command_is_quoted)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
