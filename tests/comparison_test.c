// Nothing that the printed IR shows escapes comparison.
//
// In the modules of tests/edits/, `OLD~NEW` marks one edit. For each, a round trip is made to
// return the module with that edit alone, which must be found as a difference.
#include "targets/adapter.h"
#include "tests/running.h"

// An adapter's functions take no context.
static const Adapter *real;
static const GString *substitute;

static CallResult substituting_apply(Session *session, const Call *call) {
  const CallOperand part = {.text = substitute->str, .length = substitute->len};
  return real->apply(
      session, call->kind == STEP_ROUND_TRIP ? &(Call){STEP_LOAD, .operands = &part, 1} : call);
}

// The pieces at odd places are the edits. `chosen` is 0 for none.
static GString *apply_edit(char **pieces, unsigned chosen) {
  GString *text = g_string_new(nullptr);
  for (unsigned i = 0; pieces[i]; i++) {
    const char *tilde = i % 2 ? strchr(pieces[i], '~') : nullptr;
    if (tilde && i == chosen)
      g_string_append(text, tilde + 1);
    else
      g_string_append_len(text, pieces[i], tilde ? tilde - pieces[i] : -1);
  }
  return text;
}

static unsigned line_of(char **pieces, unsigned chosen) {
  unsigned line = 1;
  for (unsigned i = 0; i < chosen; i++)
    for (const char *at = pieces[i]; *at; at++)
      line += *at == '\n';
  return line;
}

// NULL if all is well.
static const char *judge_edit(Runner *runner, const Case *test_case, const GString *printed) {
  static char problem[sizeof(Verdict)];
  g_autoptr(GError) error = nullptr;
  g_autoptr(GString) edited = runner_print_module(runner, substitute->str, substitute->len, &error);
  if (!edited)
    return g_strlcpy(problem, error->message, sizeof problem), problem;
  if (g_string_equal(edited, printed))
    return "does not change the printed IR";
  const Verdict *verdict = runner_run(runner, test_case, PATIENCE_FULL);
  if (strcmp(verdict->oracle, "difference") == 0)
    return nullptr;
  g_snprintf(problem, sizeof problem, "%s %s", outcome_name(verdict->outcome), verdict->rule);
  return problem;
}

static void check_edits(const char *path, const Target *real_target) {
  real = real_target->adapter;
  Adapter adapter = *real;
  adapter.apply = substituting_apply;
  Target target = *real_target;
  target.adapter = &adapter;
  g_autoptr(Runner) runner = runner_new(&target);

  g_autofree char *marked = nullptr;
  assert_true(g_file_get_contents(path, &marked, nullptr, nullptr));
  g_auto(GStrv) pieces = g_strsplit(marked, "`", -1);
  unsigned count = g_strv_length(pieces);
  assert_true(count > 1 && count % 2);
  g_autoptr(GString) original = apply_edit(pieces, 0);
  g_autoptr(Case) test_case = parsed_case(";--- steps\nload a\nround-trip a b");
  case_add_module(test_case, "a", original->str, original->len);
  substitute = original;
  expect_outcome(runner_run(runner, test_case, PATIENCE_FULL), OUTCOME_PASS, path, &target);
  g_autoptr(GString) printed = runner_print_module(runner, original->str, original->len, nullptr);

  unsigned escaped = 0;
  for (unsigned i = 1; i < count; i += 2) {
    g_autoptr(GString) edited = apply_edit(pieces, i);
    substitute = edited;
    runner_restart(runner); // a worker knows only what was there when it started
    const char *problem = judge_edit(runner, test_case, printed);
    if (problem)
      print_error("%s:%u: `%s` on %s: %s\n", path, line_of(pieces, i), pieces[i], target.name,
                  problem);
    escaped += problem != nullptr;
  }
  assert_int_equal(escaped, 0);
}

static void on_every_release(void **path) {
  for (unsigned i = 0; i < TESTED_RELEASES; i++)
    check_edits(*path, tested_target(i));
}

static void on_the_newest_release(void **path) {
  check_edits(*path, tested_target(TESTED_RELEASES - 1));
}

static void from_release(unsigned release, const char *path) {
  if (tested_target(TESTED_RELEASES - 1)->release < release)
    skip();
  check_edits(path, tested_target(TESTED_RELEASES - 1));
}

static void new_in_23(void **) {
  from_release(23, "tests/edits/llvm-23.txt");
}

static void new_in_24(void **) {
  from_release(24, "tests/edits/llvm-24.txt");
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_prestate(on_every_release, "tests/edits/globals.txt"),
      cmocka_unit_test_prestate(on_every_release, "tests/edits/code.txt"),
      cmocka_unit_test_prestate(on_every_release, "tests/edits/metadata.txt"),
      cmocka_unit_test_prestate(on_the_newest_release, "tests/edits/newest.txt"),
      cmocka_unit_test(new_in_23),
      cmocka_unit_test(new_in_24)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
