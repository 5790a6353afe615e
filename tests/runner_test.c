// Whom the runner blames when a worker blocks, is held up, or dies in the adapter's own code.
#include "targets/adapter.h"
#include "tests/running.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
  const Adapter *real;
  Heap *heap;
  void (*during_link)(void);
  bool is_corrupt;
  const char *indescribable; // the start of a name
} plot;

static Session *open_watched(Heap *heap) {
  plot.heap = heap;
  plot.is_corrupt = false;
  return plot.real->open(heap);
}

static CallResult apply_oddly(Session *session, const Call *call) {
  plot.heap->serving = true;
  if (call->kind == STEP_LINK && plot.during_link)
    plot.during_link();
  return plot.real->apply(session, call);
}

// Stacks must show it as irshake::describe_oddly.
const Description *describe_oddly(Session *session,
                                  Ref ref) __asm__("_ZN7irshake14describe_oddlyEv");
const Description *describe_oddly(Session *session, Ref ref) {
  const Description *seen = plot.real->inspector.describe(session, ref);
  if (plot.is_corrupt ||
      (plot.indescribable && seen->text_length >= strlen(plot.indescribable) &&
       memcmp(seen->text, plot.indescribable, strlen(plot.indescribable)) == 0)) {
    plot.heap->serving = true;
    raise(SIGSEGV);
  }
  return seen;
}

static Runner *odd_runner(void (*during_link)(void), const char *indescribable) {
  static Adapter adapter;
  static Target target;
  target = *tested_target(1);
  plot.real = target.adapter;
  plot.during_link = during_link;
  plot.indescribable = indescribable;
  adapter = *plot.real;
  adapter.open = open_watched;
  adapter.apply = apply_oddly;
  adapter.inspector.describe = describe_oddly;
  target.adapter = &adapter;
  return runner_new(&target);
}

static const Verdict *expect(Runner *runner, Patience patience, Outcome outcome) {
  // The link renames one of the two to g.N.
  g_autoptr(Case) test_case = parsed_case(";--- a.ll\n@g = internal global i8 0\n"
                                          ";--- b.ll\n@g = global i8 1\n"
                                          ";--- steps\nload a\nload b\nlink a b\n");
  const Verdict *verdict = runner_run(runner, test_case, patience);
  expect_outcome(verdict, outcome, "the link", tested_target(1));
  return verdict;
}

static void block_signals() {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, nullptr);
}

static void read_for_ever() {
  int ends[2];
  if (pipe(ends) || read(ends[0], &(char){}, 1))
    abort();
}

static void poll_for_ever() {
  for (;;)
    g_usleep(5000);
}

static void read_deafly() {
  block_signals();
  read_for_ever();
}

static void spin_deafly() {
  block_signals();
  for (;;)
    continue;
}

static void a_blocked_step_hangs(void **) {
  void (*const ways[])(void) = {read_for_ever, poll_for_ever, read_deafly, spin_deafly};
  for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
    g_autoptr(Runner) runner = odd_runner(ways[i], nullptr);
    const Verdict *verdict = expect(runner, PATIENCE_SHORT, OUTCOME_FINDING);
    assert_string_equal(verdict->oracle, "hang");
    assert_string_equal(verdict->step, "link a b");
  }
}

// For longer than short patience allows a step to be blocked.
static void be_suspended() {
  pid_t worker = getpid();
  plot.during_link = nullptr;
  if (fork() == 0) {
    kill(worker, SIGSTOP);
    g_usleep(G_USEC_PER_SEC);
    kill(worker, SIGCONT);
    _exit(0);
  }
  wait(nullptr);
}

static void a_suspended_worker_does_not_hang(void **) {
  g_autoptr(Runner) runner = odd_runner(be_suspended, nullptr);
  expect(runner, PATIENCE_SHORT, OUTCOME_PASS);
}

static bool always([[maybe_unused]] void *context) {
  return true;
}

static void a_long_run_can_be_stopped(void **) {
  g_autoptr(Runner) runner = odd_runner(read_deafly, nullptr);
  runner_stop_when(runner, always, nullptr);
  expect(runner, PATIENCE_FULL, OUTCOME_BAD_CASE);
  assert_true(runner_was_stopped(runner));
  plot.during_link = nullptr;
  runner_stop_when(runner, nullptr, nullptr);
  expect(runner, PATIENCE_FULL, OUTCOME_PASS);
  assert_false(runner_was_stopped(runner));
}

static void dying_of_valid_ir_is_irshakes_fault(void **) {
  const char *const names[] = {"g", "g."}; // after a load, and after the link
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autoptr(Runner) runner = odd_runner(nullptr, names[i]);
    const Verdict *verdict = expect(runner, PATIENCE_FULL, OUTCOME_BAD_CASE);
    assert_non_null(strstr(verdict->rule, "irshake itself crashed"));
    assert_int_equal(verdict->mishap, MISHAP_OWN_FAULT);
    assert_string_equal(verdict->step, i ? "link a b" : "load a");
  }
}

static void corrupt() {
  plot.is_corrupt = true;
}

static void dying_of_corrupt_ir_is_a_finding(void **) {
  g_autoptr(Runner) runner = odd_runner(corrupt, nullptr);
  const Verdict *verdict = expect(runner, PATIENCE_FULL, OUTCOME_FINDING);
  assert_string_equal(verdict->oracle, "crash");
  assert_string_equal(verdict->step, "link a b");
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_blocked_step_hangs),
                                     cmocka_unit_test(a_suspended_worker_does_not_hang),
                                     cmocka_unit_test(a_long_run_can_be_stopped),
                                     cmocka_unit_test(dying_of_valid_ir_is_irshakes_fault),
                                     cmocka_unit_test(dying_of_corrupt_ir_is_a_finding)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
