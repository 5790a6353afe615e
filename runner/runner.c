#include "runner/runner.h"

#include "runner/crash_report.h"
#include "runner/execution.h"
#include "runner/snapshot.h"
#include "runner/symbols.h"
#include "targets/adapter.h"

enum { FULL_PATIENCE_MS = 400, EXTRA_PATIENCE_MS = 8000, SHORT_PATIENCE_MS = 10 };

// Checking every module after every step takes quadratic time. A case with more modules than this
// is checked at its end, and after every step only if that shows a fault.
enum { MANY_MODULES = 64 };

typedef enum Task {
  TASK_RUN,
  TASK_PRINT_MODULES, // those that are alive at the end of the case
  TASK_SNAPSHOT,
  TASK_PRINT_ALONE // takes a module, where the others take a case
} Task;

typedef struct Request {
  Task task;
  size_t length; // of the text, which follows
  GuardPolicy last_policy;
  unsigned step_index; // of a snapshot
  bool defers;
} Request;

typedef struct Reply {
  bool is_worn, failed;
  size_t length; // of the printed text or the error, which follows
} Reply;

// The lines in the case file of a step, and of the module that it loads, if any.
typedef struct Place {
  unsigned step_line, module_line;
} Place;

struct Runner {
  const Target *target;
  Worker worker;
  bool busy;
  GuardPolicy last_policy;
  Patience patience;
  GString *sent;     // the last case
  GString *received; // what followed the last reply
  GArray *places;
};

// This and serve_case replace the request's text by the reply's.
static bool serve_module(Execution *execution, const Target *target, WorkerState *shared,
                         GString *text) {
  execution_begin(execution, target, shared, nullptr, SCRUTINY_FULL, GUARD_REUSE);
  CallResult result =
      target->adapter->print_alone(execution->world.probe.session, text->str, text->len);
  g_string_assign(text, result.message);
  shared->verdict.line = result.line;
  execution_end(execution);
  return !result.failed;
}

static void serve_case(Execution *execution, const Target *target, WorkerState *shared,
                       const Request *request, GString *text) {
  g_autoptr(GError) error = nullptr;
  g_autoptr(Case) test_case = case_parse("the case", text->str, text->len, &error);
  g_string_truncate(text, 0);
  if (!test_case) {
    shared->verdict.outcome = OUTCOME_BAD_CASE;
    g_strlcpy(shared->verdict.rule, error->message, sizeof shared->verdict.rule);
  } else if (request->task == TASK_PRINT_MODULES) {
    execution_print_modules(execution, target, shared, test_case, text);
  } else if (request->task == TASK_SNAPSHOT) {
    snapshot_take(execution, target, shared, test_case, request->step_index, text);
  } else {
    execution_replay(execution, target, shared, test_case, SCRUTINY_FULL, request->last_policy);
  }
}

static void serve(Worker *worker, void *context) {
  const Target *target = context;
  static Execution execution;
  g_autoptr(GString) text = g_string_new(nullptr);
  Request request;
  while (worker_receive(worker, &request, sizeof request) &&
         worker_receive(worker, g_string_set_size(text, request.length)->str, request.length)) {
    Reply reply = {};
    if (request.task == TASK_PRINT_ALONE)
      reply.failed = !serve_module(&execution, target, worker->shared, text);
    else
      serve_case(&execution, target, worker->shared, &request, text);
    reply.length = text->len;
    reply.is_worn = request.task == TASK_SNAPSHOT || worker_is_worn();
    worker_send(worker, &reply, sizeof reply);
    worker_send(worker, text->str, reply.length);
  }
}

Runner *runner_new(const Target *target) {
  Runner *runner = g_new0(Runner, 1);
  runner->target = target;
  runner->last_policy = GUARD_FENCE;
  runner->sent = g_string_new(nullptr);
  runner->received = g_string_new(nullptr);
  runner->places = g_array_new(false, false, sizeof(Place));
  worker_init(&runner->worker);
  return runner;
}

void runner_free(Runner *runner) {
  if (!runner)
    return;
  worker_free(&runner->worker);
  g_string_free(runner->sent, true);
  g_string_free(runner->received, true);
  g_array_unref(runner->places);
  g_free(runner);
}

void runner_stop_when(Runner *runner, bool (*should_stop)(void *context), void *context) {
  runner->worker.should_stop = should_stop;
  runner->worker.stop_context = context;
}

bool runner_was_stopped(const Runner *runner) {
  return runner->worker.was_stopped;
}

void runner_restart(Runner *runner) {
  worker_stop(&runner->worker);
  runner->last_policy = GUARD_FENCE;
}

void runner_narrow(Runner *runner) {
  runner->last_policy = runner->worker.shared->policy;
}

static void send_request(Runner *runner, Request request, const char *bytes, Patience patience) {
  Worker *worker = &runner->worker;
  verdict_clear(&worker->shared->verdict);
  request.last_policy = runner->last_policy;
  worker->shared->defers = request.defers;
  bool is_full = patience == PATIENCE_FULL;
  worker->shared->patience_ticks =
      worker_patience(is_full ? FULL_PATIENCE_MS : SHORT_PATIENCE_MS, request.length);
  worker->shared->extra_ticks = is_full ? worker_patience(EXTRA_PATIENCE_MS, 0) : 0;
  if (!worker->pid)
    worker_start(worker, serve, (void *)runner->target);
  if (worker_send(worker, &request, sizeof request))
    worker_send(worker, bytes, request.length);
}

static bool receive_reply(Runner *runner, Reply *reply) {
  Worker *worker = &runner->worker;
  if (!worker_receive(worker, reply, sizeof *reply) ||
      !worker_receive(worker, g_string_set_size(runner->received, reply->length)->str,
                      reply->length)) {
    crash_report_death(worker, runner->target);
    return false;
  }
  if (reply->is_worn)
    worker_stop(worker);
  return true;
}

static void send_case(Runner *runner, Request request, const Case *test_case, Patience patience) {
  case_print(test_case, g_string_truncate(runner->sent, 0));
  request.length = runner->sent->len;
  send_request(runner, request, runner->sent->str, patience);
}

// For the tasks that answer with a case. NULL if there is none.
static Case *ask_for_case(Runner *runner, Request request, const Case *test_case) {
  Reply reply;
  send_case(runner, request, test_case, PATIENCE_FULL);
  return receive_reply(runner, &reply)
             ? case_parse(test_case->origin, runner->received->str, runner->received->len, nullptr)
             : nullptr;
}

Case *runner_print_modules(Runner *runner, const Case *test_case) {
  return ask_for_case(runner, (Request){.task = TASK_PRINT_MODULES}, test_case);
}

// The module that a step loads, or NULL.
static char *loaded_module(const char *line) {
  Step step;
  return g_str_has_prefix(line, "load") && step_parse(line, &step, nullptr)
             ? g_strndup(step.operands[0].text, step.operands[0].length)
             : nullptr;
}

void runner_start(Runner *runner, const Case *test_case, Patience patience) {
  g_array_set_size(runner->places, 0);
  for (unsigned i = 0; i < test_case->steps->len; i++) {
    const CaseStep *line = test_case->steps->pdata[i];
    g_autofree char *name = loaded_module(line->text);
    const CaseModule *module = name ? case_find_module(test_case, name) : nullptr;
    Place place = {line->line, module ? module->line : 0};
    g_array_append_val(runner->places, place);
  }
  send_case(runner, (Request){TASK_RUN, .defers = test_case->modules->len > MANY_MODULES},
            test_case, patience);
  runner->patience = patience;
  runner->busy = true;
}

static void withdraw_finding(Verdict *verdict, Outcome outcome, Mishap mishap, const char *why) {
  g_autofree char *rule = g_strdup_printf("%s (%s).", why, verdict->symptom);
  g_strlcpy(verdict->rule, rule, sizeof verdict->rule);
  verdict->outcome = outcome;
  verdict->mishap = mishap;
  verdict->symptom[0] = verdict->signature[0] = verdict->oracle[0] = '\0';
}

static bool reads_alone(Runner *runner, const GString *module) {
  Reply reply;
  send_request(runner, (Request){TASK_PRINT_ALONE, .length = module->len}, module->str,
               PATIENCE_FULL);
  return receive_reply(runner, &reply) && !reply.failed;
}

static bool died_inspecting(const Runner *runner) {
  const WorkerState *shared = runner->worker.shared;
  for (int i = 0; shared->ending && i < shared->frame_count; i++)
    if (symbols_is_inspector(runner->target, shared->frames[i]))
      return true;
  return false;
}

// A crash while the adapter reads IR back means either that LLVM corrupted the IR or that the
// adapter has a bug. Printing and parsing the IR removes corruption, so if reading still crashes
// after that, the adapter is at fault.
static bool inspector_is_at_fault(Runner *runner, const Case *test_case, unsigned step_index) {
  g_autoptr(Case) copy =
      ask_for_case(runner, (Request){TASK_SNAPSHOT, .step_index = step_index}, test_case);
  if (!copy)
    return false;
  Reply reply;
  send_case(runner, (Request){.task = TASK_RUN}, copy, PATIENCE_FULL);
  return !receive_reply(runner, &reply) && died_inspecting(runner);
}

// Before a worker's death is reported, checks whether something other than LLVM's IR core caused
// it.
static void rule_out_other_causes(Runner *runner) {
  WorkerState *shared = runner->worker.shared;
  bool was_inspecting = died_inspecting(runner);
  g_autofree char *loaded =
      *shared->verdict.stack || was_inspecting ? loaded_module(shared->verdict.step) : nullptr;
  if (!loaded && !was_inspecting)
    return;
  g_autofree WorkerState *death = g_memdup2(shared, sizeof *shared);
  Verdict *verdict = &death->verdict;
  g_autoptr(Case) test_case = case_parse("the case", runner->sent->str, runner->sent->len, nullptr);
  if (loaded && !reads_alone(runner, case_find_module(test_case, loaded)->text))
    withdraw_finding(verdict, OUTCOME_SKIPPED, MISHAP_NONE, "This release dies reading the module");
  else if (was_inspecting && inspector_is_at_fault(runner, test_case, verdict->step_index))
    withdraw_finding(verdict, OUTCOME_BAD_CASE, MISHAP_OWN_FAULT,
                     "irshake itself crashed on reading back valid IR, which is no fault of "
                     "LLVM's; please report it with this case");
  if (runner_was_stopped(runner))
    return;
  shared->verdict = *verdict;
  shared->policy = death->policy;
}

static const Verdict *finish(Runner *runner) {
  Reply reply;
  runner->busy = false;
  bool survives = receive_reply(runner, &reply);
  Verdict *verdict = &runner->worker.shared->verdict;
  if (runner->worker.shared->defers && verdict->outcome != OUTCOME_PASS &&
      !runner_was_stopped(runner)) {
    send_request(runner, (Request){TASK_RUN, .length = runner->sent->len}, runner->sent->str,
                 runner->patience);
    survives = receive_reply(runner, &reply);
  }
  crash_report_memory_fault(runner->worker.shared, runner->target);
  if (!survives && verdict->outcome == OUTCOME_FINDING)
    rule_out_other_causes(runner);
  if (verdict->step_index < runner->places->len) {
    const Place *place = &g_array_index(runner->places, Place, verdict->step_index);
    // The worker gives a line only for a parse error, and counts it within the module.
    verdict->line = verdict->line && place->module_line ? place->module_line + verdict->line - 1
                                                        : place->step_line;
  }
  return verdict;
}

unsigned runner_wait(Runner *const *runners, unsigned count, const Verdict **verdict) {
  g_autofree Worker **workers = g_new(Worker *, count);
  for (unsigned i = 0; i < count; i++)
    workers[i] = runners[i]->busy ? &runners[i]->worker : nullptr;
  unsigned done = worker_wait(workers, count);
  *verdict = finish(runners[done]);
  return done;
}

const Verdict *runner_run(Runner *runner, const Case *test_case, Patience patience) {
  runner_start(runner, test_case, patience);
  return finish(runner);
}

GString *runner_print_module(Runner *runner, const char *bytes, size_t length, GError **error) {
  send_request(runner, (Request){TASK_PRINT_ALONE, .length = length}, bytes, PATIENCE_FULL);
  Reply reply;
  const Verdict *verdict = &runner->worker.shared->verdict;
  const char *text = nullptr;
  if (!receive_reply(runner, &reply))
    fail(error, "LLVM %s cannot read it: %s", runner->target->version,
         *verdict->symptom ? verdict->symptom : verdict->rule);
  else if (text = runner->received->str, reply.failed && verdict->line)
    fail(error, "line %u: %.*s", verdict->line, (int)strcspn(text, "\n"), text);
  else if (reply.failed)
    fail(error, "%.*s", (int)strcspn(text, "\n"), text);
  else
    return g_string_new_len(text, (gssize)runner->received->len);
  return nullptr;
}
