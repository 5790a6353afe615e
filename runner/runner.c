#include "runner/runner.h"

#include "runner/autopsy.h"
#include "runner/execution.h"
#include "targets/adapter.h"

enum { FULL_PATIENCE_MS = 400, EXTRA_PATIENCE_MS = 8000, SHORT_PATIENCE_MS = 10 };

typedef struct Request {
  bool is_module; // to be printed, not a case to be run
  size_t length;
  GuardPolicy last_policy;
} Request;

typedef struct Reply {
  bool is_worn, failed;
  size_t length; // of the printed module or the error, which follows
} Reply;

// Where a step stands in its file, and the module that it may load.
typedef struct Place {
  unsigned step_line, module_line;
} Place;

struct Runner {
  const Target *target;
  Worker worker;
  bool busy;
  GuardPolicy last_policy;
  GString *text;
  GArray *places;
};

static void serve(Worker *worker, void *context) {
  const Target *target = context;
  static Execution execution;
  g_autoptr(GString) text = g_string_new(NULL);
  Request request;
  while (worker_receive(worker, &request, sizeof request) &&
         worker_receive(worker, g_string_set_size(text, request.length)->str, request.length)) {
    Reply reply = {0};
    if (request.is_module) {
      execution_begin(&execution, target, worker->flight, NULL, SCRUTINY_FULL, GUARD_REUSE);
      CallResult result =
          target->adapter->print_alone(execution.world.probe.session, text->str, text->len);
      reply.failed = result.failed;
      g_string_assign(text, result.message);
      worker->flight->verdict.line = result.line;
      execution_end(&execution);
      reply.length = text->len;
    } else {
      g_autoptr(GError) error = NULL;
      g_autoptr(Case) test_case = case_parse("the case", text->str, text->len, &error);
      if (test_case) {
        execution_replay(&execution, target, worker->flight, test_case, SCRUTINY_FULL,
                         request.last_policy);
      } else {
        worker->flight->verdict.outcome = OUTCOME_BAD_CASE;
        g_strlcpy(worker->flight->verdict.rule, error->message,
                  sizeof worker->flight->verdict.rule);
      }
    }
    reply.is_worn = worker_is_worn();
    worker_send(worker, &reply, sizeof reply);
    worker_send(worker, text->str, reply.length);
  }
}

Runner *runner_new(const Target *target) {
  Runner *runner = g_new0(Runner, 1);
  runner->target = target;
  runner->last_policy = GUARD_FENCE;
  runner->text = g_string_new(NULL);
  runner->places = g_array_new(false, false, sizeof(Place));
  worker_init(&runner->worker);
  return runner;
}

void runner_free(Runner *runner) {
  if (!runner)
    return;
  worker_free(&runner->worker);
  g_string_free(runner->text, true);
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
  runner->last_policy = runner->worker.flight->policy;
}

static void send_request(Runner *runner, Request request, const char *bytes, Patience patience) {
  Worker *worker = &runner->worker;
  verdict_clear(&worker->flight->verdict);
  request.last_policy = runner->last_policy;
  bool is_full = patience == PATIENCE_FULL;
  worker->flight->patience_ticks =
      worker_patience(is_full ? FULL_PATIENCE_MS : SHORT_PATIENCE_MS, request.length);
  worker->flight->extra_ticks = is_full ? worker_patience(EXTRA_PATIENCE_MS, 0) : 0;
  if (!worker->pid)
    worker_start(worker, serve, (void *)runner->target);
  if (worker_send(worker, &request, sizeof request))
    worker_send(worker, bytes, request.length);
}

// What follows the reply is left in runner->text.
static bool receive_reply(Runner *runner, Reply *reply) {
  Worker *worker = &runner->worker;
  if (!worker_receive(worker, reply, sizeof *reply) ||
      !worker_receive(worker, g_string_set_size(runner->text, reply->length)->str, reply->length)) {
    autopsy_of_death(worker, runner->target);
    return false;
  }
  if (reply->is_worn)
    worker_stop(worker);
  return true;
}

// The module that a step loads, or NULL.
static char *loaded_module(const char *line) {
  Step step;
  return g_str_has_prefix(line, "load") && step_parse(line, &step, NULL)
             ? g_strndup(step.operands[0].text, step.operands[0].length)
             : NULL;
}

void runner_start(Runner *runner, const Case *test_case, Patience patience) {
  g_array_set_size(runner->places, 0);
  for (unsigned i = 0; i < test_case->steps->len; i++) {
    const CaseStep *line = test_case->steps->pdata[i];
    g_autofree char *name = loaded_module(line->text);
    const CaseModule *module = name ? case_find_module(test_case, name) : NULL;
    Place place = {line->line, module ? module->line : 0};
    g_array_append_val(runner->places, place);
  }
  case_print(test_case, g_string_truncate(runner->text, 0));
  send_request(runner, (Request){false, .length = runner->text->len}, runner->text->str, patience);
  runner->busy = true;
}

// A parser that dies on a module alone says nothing of the IR core, and the module may be invalid.
static void excuse_parser(Runner *runner, const char *module_name) {
  Verdict *verdict = &runner->worker.flight->verdict;
  g_autofree Verdict *death = g_memdup2(verdict, sizeof *verdict);
  g_autoptr(Case) test_case = case_parse("the case", runner->text->str, runner->text->len, NULL);
  const GString *text = case_find_module(test_case, module_name)->text;
  Reply reply;
  send_request(runner, (Request){true, .length = text->len}, text->str, PATIENCE_FULL);
  bool survives = receive_reply(runner, &reply);
  *verdict = *death;
  if (survives)
    return;
  verdict->outcome = OUTCOME_SKIPPED;
  g_snprintf(verdict->rule, sizeof verdict->rule, "This release dies reading the module (%s).",
             death->symptom);
  verdict->symptom[0] = verdict->signature[0] = verdict->oracle[0] = '\0';
}

static const Verdict *finish(Runner *runner) {
  Reply reply;
  runner->busy = false;
  bool survives = receive_reply(runner, &reply);
  autopsy_of_memory(runner->worker.flight, runner->target);
  Verdict *verdict = &runner->worker.flight->verdict;
  g_autofree char *name = survives || !*verdict->stack ? NULL : loaded_module(verdict->step);
  if (name && verdict->outcome == OUTCOME_FINDING)
    excuse_parser(runner, name);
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
    workers[i] = runners[i]->busy ? &runners[i]->worker : NULL;
  unsigned done = worker_wait(workers, count);
  *verdict = finish(runners[done]);
  return done;
}

const Verdict *runner_run(Runner *runner, const Case *test_case, Patience patience) {
  runner_start(runner, test_case, patience);
  return finish(runner);
}

GString *runner_print_module(Runner *runner, const char *bytes, size_t length, GError **error) {
  send_request(runner, (Request){true, .length = length}, bytes, PATIENCE_FULL);
  Reply reply;
  const Verdict *verdict = &runner->worker.flight->verdict;
  const char *text = NULL;
  if (!receive_reply(runner, &reply))
    fail(error, "LLVM %s cannot read it: %s", runner->target->version,
         *verdict->symptom ? verdict->symptom : verdict->rule);
  else if (text = runner->text->str, reply.failed && verdict->line)
    fail(error, "line %u: %.*s", verdict->line, (int)strcspn(text, "\n"), text);
  else if (reply.failed)
    fail(error, "%.*s", (int)strcspn(text, "\n"), text);
  else
    return g_string_new_len(text, (gssize)runner->text->len);
  return NULL;
}
