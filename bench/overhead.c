// bench_overhead TARGET SECONDS CASE...: what the model and the oracles cost on top of LLVM.
//
// The cases that pass are replayed in turn in two ways. "checked" is a whole replay under a
// campaign's scrutiny. "bare" counts only the time inside the calls that the steps stand for, and
// inside one run of the verifier on the module that a step touches. Both use the guard allocator.
#include "runner/execution.h"
#include "runner/runner.h"
#include "targets/adapter.h"
#include "targets/find.h"

#include <stdio.h>
#include <time.h>

enum { CALIBRATION_ROUNDS = 10000 };

// An adapter's functions take no context.
static struct {
  const Adapter *real;
  double seconds, start, clock_cost;
  Ref made;
} meter;

static double cpu_now() {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void meter_start() {
  meter.start = cpu_now();
}

static void meter_stop() {
  meter.seconds += cpu_now() - meter.start - meter.clock_cost;
}

static double meter_take() {
  double seconds = meter.seconds;
  meter.seconds = 0;
  return seconds;
}

static void meter_calibrate() {
  for (unsigned i = 0; i < CALIBRATION_ROUNDS; i++) {
    meter_start();
    meter_stop();
  }
  meter.clock_cost = meter_take() / CALIBRATION_ROUNDS;
}

static Session *timed_open(Heap *heap) {
  meter_start();
  Session *session = meter.real->open(heap);
  meter_stop();
  return session;
}

static void timed_close(Session *session) {
  meter_start();
  meter.real->close(session);
  meter_stop();
}

static CallResult timed_apply(Session *session, const Call *call) {
  meter_start();
  CallResult result = meter.real->apply(session, call);
  meter_stop();
  meter.made = result.made;
  return result;
}

static CallResult timed_reload_lazily(Session *session, Ref module) {
  meter_start();
  CallResult result = meter.real->reload_lazily(session, module);
  meter_stop();
  return result;
}

static void timed_discard_linker(Session *session, Ref module) {
  meter_start();
  meter.real->discard_linker(session, module);
  meter_stop();
}

// The first module among the operands, else that which holds the first operand to have one.
static Ref module_named(const Action *action) {
  Ref enclosing = 0;
  for (unsigned i = 0; i < action->count; i++) {
    const Node *node = action_node(action, i);
    if (is_kind(node, KIND_MODULE))
      return node->ref;
    const Node *module = node && is_owned(node) ? node_enclosing(node, KIND_MODULE) : nullptr;
    if (module && !enclosing)
      enclosing = module->ref;
  }
  return enclosing;
}

// A module that is gone or still lazy cannot be verified.
static bool verify(const World *world, Ref ref) {
  FOR_NODES(module, world->modules)
    if (module->ref == ref && !module->standing) {
      meter_start();
      world->probe.inspector->verify(world->probe.session, ref);
      meter_stop();
      return true;
    }
  return false;
}

static void replay_bare(Execution *execution, const Target *timed, WorkerState *shared,
                        const Case *test_case) {
  execution_begin(execution, timed, shared, test_case, SCRUTINY_QUICK, GUARD_QUARANTINE);
  Action action;
  for (unsigned i = 0; i < test_case->steps->len; i++) {
    if (!execution_prepare(execution, ((CaseStep *)test_case->steps->pdata[i])->text, &action))
      break;
    Ref named = module_named(&action);
    if (!execution_perform(execution, &action))
      break;
    if (!verify(&execution->world, meter.made))
      verify(&execution->world, named);
  }
  execution_end(execution);
}

static GPtrArray *passing_cases(const Target *target, char **paths) {
  GPtrArray *cases = g_ptr_array_new_with_free_func((GDestroyNotify)case_free);
  g_autoptr(Runner) runner = runner_new(target);
  for (; *paths; paths++) {
    g_autoptr(Case) test_case = case_read(*paths, nullptr);
    if (test_case && runner_run(runner, test_case, PATIENCE_SHORT)->outcome == OUTCOME_PASS)
      g_ptr_array_add(cases, g_steal_pointer(&test_case));
  }
  return cases;
}

int main(int count, char **arguments) {
  g_autoptr(GError) error = nullptr;
  g_autoptr(Target) target = count > 3 ? target_find(arguments[1], &error) : nullptr;
  if (!target || !target_load(target, &error)) {
    fprintf(stderr, "%s\n",
            error ? error->message : "usage: bench_overhead TARGET SECONDS CASE...");
    return 2;
  }
  meter.real = target->adapter;
  Adapter adapter = *meter.real;
  adapter.open = timed_open;
  adapter.close = timed_close;
  adapter.apply = timed_apply;
  adapter.reload_lazily = timed_reload_lazily;
  adapter.discard_linker = timed_discard_linker;
  Target timed = *target;
  timed.adapter = &adapter;

  g_autoptr(GPtrArray) cases = passing_cases(target, arguments + 3);
  static Execution execution;
  static WorkerState shared;
  meter_calibrate();
  double checked = 0;
  unsigned steps = 0;
  for (double end = cpu_now() + strtod(arguments[2], nullptr); cases->len && cpu_now() < end;) {
    double start = cpu_now();
    for (unsigned i = 0; i < cases->len; i++) {
      execution_replay(&execution, target, &shared, cases->pdata[i], SCRUTINY_QUICK,
                       GUARD_QUARANTINE);
      steps += execution.steps_done;
    }
    checked += cpu_now() - start;
    for (unsigned i = 0; i < cases->len; i++)
      replay_bare(&execution, &timed, &shared, cases->pdata[i]);
  }
  printf("{\"cases\":%u,\"steps\":%u,\"checked_s\":%f,\"bare_s\":%f}\n", cases->len, steps, checked,
         meter_take());
  execution_free(&execution);
  return 0;
}
