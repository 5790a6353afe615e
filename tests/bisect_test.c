#include "triage/bisect.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

// `verdicts` has a character for each release from 13: '.' passes, '-' is skipped, 'm' is misuse,
// and a capital is the signature of a finding, whose symptom its small letter shares. The result
// has each standing's first letter, then the changes.
static void check(const char *verdicts, const char *signature, const char *listed,
                  const char *expected) {
  unsigned count = (unsigned)strlen(verdicts);
  g_autofree Target *targets = g_new0(Target, count);
  g_autofree Trial *trials = g_new0(Trial, count);
  for (unsigned i = 0; i < count; i++) {
    targets[i].release = TARGET_OLDEST_RELEASE + i;
    trials[i].target = &targets[i];
    trials[i].verdict.signature[0] = verdicts[i];
    trials[i].verdict.symptom[0] = g_ascii_toupper(verdicts[i]);
    trials[i].verdict.outcome = verdicts[i] == '.'   ? OUTCOME_PASS
                                : verdicts[i] == '-' ? OUTCOME_SKIPPED
                                : verdicts[i] == 'm' ? OUTCOME_MISUSE
                                                     : OUTCOME_FINDING;
  }
  g_autoptr(Case) test_case = case_new("test");
  case_set_field(test_case, "fails", listed);
  bisect_judge(trials, count, test_case, signature);

  g_autoptr(GString) result = g_string_new(nullptr);
  for (unsigned i = 0; i < count; i++)
    g_string_append_c(result, standing_name(trials[i].standing)[0]);
  g_autoptr(GArray) changes = bisect_changes(trials, count);
  for (unsigned i = 0; i < changes->len; i++) {
    Change change = g_array_index(changes, Change, i);
    g_string_append_printf(result, " %u>%u", change.before->target->release,
                           change.after->target->release);
  }
  assert_string_equal(result->str, expected);
}

static void finds_each_beginning_and_end(void **) {
  check(".AA.A", nullptr, nullptr, "pffpf 13>14 15>16 16>17");
  check("AAA", nullptr, nullptr, "fff");
  check("...", nullptr, nullptr, "ppp");
}

static void looks_past_other_defects_and_skips(void **) {
  check(".B-mA", nullptr, nullptr, "possf 13>17");
}

static void chooses_the_reference(void **) {
  check("A.B", nullptr, nullptr, "opf 14>15");
  check("A.B", nullptr, "13", "fpo 13>14");
  check("A.B", "A", "15", "fpo 13>14");
  check("A.B", "C", nullptr, "opo");
  check("a.AB", "A", nullptr, "fpfo 13>14 14>15");
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(finds_each_beginning_and_end),
                                     cmocka_unit_test(looks_past_other_defects_and_skips),
                                     cmocka_unit_test(chooses_the_reference)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
