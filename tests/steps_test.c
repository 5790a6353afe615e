// The cases of tests/cases/: one that passes for each step, and one for each kind of precondition.
#define TESTED_WITH_PASSES true
#include "core/step.h"
#include "tests/running.h"

static Case *read_case(const char *folder, const char *file) {
  g_autofree char *path = g_build_filename("tests/cases", folder, file, nullptr);
  g_autoptr(GError) error = nullptr;
  Case *test_case = case_read(path, &error);
  if (!test_case)
    fail_msg("%s", error->message);
  return test_case;
}

static bool has_step(const Case *test_case, StepKind kind) {
  Step step;
  for (unsigned i = 0; i < test_case->steps->len; i++)
    if (step_parse(((CaseStep *)test_case->steps->pdata[i])->text, &step, nullptr) &&
        step.kind == kind)
      return true;
  return false;
}

static void every_step_has_a_case_that_passes(void **) {
  for (unsigned i = 0; i < TESTED_RELEASES; i++) {
    g_autoptr(Runner) runner = runner_new(tested_target(i));
    for (StepKind kind = 0; kind < STEP_KIND_COUNT; kind++) {
      g_autofree char *file = g_strconcat(step_row(kind)->name, ".case", nullptr);
      g_autoptr(Case) test_case = read_case("steps", file);
      assert_true(has_step(test_case, kind));
      // A release that lacks the call is left out of the header, and must skip the case.
      expect_outcome(runner_run(runner, test_case, PATIENCE_FULL),
                     case_expected_outcome(test_case, tested_target(i)->release), file,
                     tested_target(i));
    }
  }
}

// The header's `rule` is a part of the explanation.
static void the_last_step_is_refused_by_its_rule(void **) {
  for (unsigned i = 0; i < TESTED_RELEASES; i++) {
    g_autoptr(Runner) runner = runner_new(tested_target(i));
    g_autoptr(GDir) folder = g_dir_open("tests/cases/misuse", 0, nullptr);
    assert_non_null(folder);
    for (const char *file; (file = g_dir_read_name(folder));) {
      g_autoptr(Case) test_case = read_case("misuse", file);
      const Verdict *verdict = runner_run(runner, test_case, PATIENCE_FULL);
      expect_outcome(verdict, OUTCOME_MISUSE, file, tested_target(i));
      const CaseStep *last = test_case->steps->pdata[test_case->steps->len - 1];
      if (verdict->line != last->line || !strstr(verdict->rule, case_field(test_case, "rule")))
        fail_msg("%s:%u: %s", file, verdict->line, verdict->rule);
    }
  }
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_step_has_a_case_that_passes),
                                     cmocka_unit_test(the_last_step_is_refused_by_its_rule)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
