#include "runner/execution.h"

#include "core/digest.h"
#include "core/model/erase.h"
#include "core/model/instructions.h"
#include "core/model/names.h"
#include "core/model/steps.h"
#include "core/pipeline_text.h"
#include "runner/explain.h"
#include "runner/judge.h"
#include "targets/adapter.h"

#include <xxhash.h>

static Session *session_of(const Execution *execution) {
  return execution->world.probe.session;
}

void execution_begin(Execution *execution, const Target *target, WorkerState *shared,
                     const Case *parts, Scrutiny scrutiny, GuardPolicy policy) {
  verdict_clear(&shared->verdict);
  shared->memory_fault = GUARD_CLEAN;
  shared->doubted_rule = nullptr;
  shared->policy = policy;
  shared->progress++;
  Heap *heap = guard_begin(policy, shared->trace.report.fault ? &shared->trace : nullptr);
  execution->adapter = target->adapter;
  execution->plugins = target->plugins;
  execution->shared = shared;
  execution->parts = parts;
  execution->scrutiny = scrutiny;
  execution->steps_done = 0;
  execution->abandoned = false;
  execution->unverified = (NodeList){};
  graph_reset(&execution->actual);
  world_begin(&execution->world, &(Probe){&target->adapter->inspector, target->adapter->open(heap),
                                          heap, &target->traits});
}

static void announce(Execution *execution, const char *line) {
  Verdict *verdict = &execution->shared->verdict;
  size_t length = strnlen(line, sizeof verdict->step - 1);
  memcpy(verdict->step, line, length);
  verdict->step[length] = '\0';
  verdict->step_index = execution->steps_done;
  verdict->step_kind = STEP_KIND_COUNT;
  execution->shared->progress++;
  execution->passes_started = 0;
  execution->shared->last_pass.name[0] = '\0';
  execution->shared->last_pass.plugin = execution->shared->last_plugin_pass.plugin = nullptr;
}

bool execution_prepare(Execution *execution, const char *line, Action *action) {
  World *world = &execution->world;
  announce(execution, line);
  graph_end_step(&world->graph);
  if (!step_parse(line, &execution->step, nullptr)) {
    world->refusal = (Refusal){.outcome = OUTCOME_BAD_CASE, .rule = "this is not a step"};
    return false;
  }
  execution->shared->verdict.step_kind = execution->step.kind;
  if (!names_resolve(world, &execution->step, action))
    return false;
  if (action->kind == STEP_LOAD && !case_find_module(execution->parts, action->operands[0].text)) {
    world->refusal = (Refusal){.outcome = OUTCOME_BAD_CASE,
                               .rule = "the case has no part of that name",
                               .word = execution->step.operands};
    return false;
  }
  if (action->kind == STEP_PASSES && pipeline_reaches_outside(action->operands[1].text)) {
    world->refusal =
        (Refusal){.outcome = OUTCOME_BAD_CASE,
                  .rule = "irshake runs no pass that touches files or starts a program",
                  .word = &execution->step.operands[1]};
    return false;
  }
  for (unsigned i = 2; action->kind == STEP_PASSES && i < action->count; i++)
    if (!plugins_find(execution->plugins, action->operands[i].text)) {
      world->refusal = (Refusal){.outcome = OUTCOME_BAD_CASE,
                                 .rule = "a case loads no code by itself; name the plugin "
                                         "with --load-pass-plugin",
                                 .word = &execution->step.operands[i]};
      return false;
    }
  return world_check(world, action);
}

void execution_refuse(Execution *execution) {
  explain_refusal(&execution->world.refusal, &execution->shared->verdict);
}

// Each pass restarts the watchdog's timeout, but only up to MOST_PASSES, so that an endless
// pipeline still counts as a hang.
static bool note_pass(void *context, const char *name, size_t length) {
  enum { MOST_PASSES = 100000 };
  Execution *execution = context;
  WorkerState *shared = execution->shared;
  shared->progress += ++execution->passes_started < MOST_PASSES;
  g_strlcpy(shared->last_pass.name, name, MIN(length + 1, sizeof shared->last_pass.name));
  shared->last_pass.plugin = plugins_holding(execution->plugins, name);
  if (shared->last_pass.plugin)
    shared->last_plugin_pass = shared->last_pass;
  return shared->last_pass.plugin;
}

// The refs are taken before the model runs, since it forgets those of what it destroys.
static Call make_call(Execution *execution, const Action *action) {
  CallOperand *operands =
      arena_allocate(&execution->world.graph.scratch, action->count * sizeof *operands);
  for (unsigned i = 0; i < action->count; i++) {
    const Operand *operand = &action->operands[i];
    operands[i] = (CallOperand){operand->node ? operand->node->ref : 0, operand->text,
                                operand->length, operand->number, operand->clause};
    if (operand->type == OPERAND_FILE)
      operands[i].ref = (uintptr_t)plugins_find(execution->plugins, operand->text)->entry;
  }
  if (action->kind == STEP_LOAD) {
    const GString *text = case_find_module(execution->parts, operands[0].text)->text;
    operands[0].text = text->str;
    operands[0].length = text->len;
  }
  return (Call){action->kind, action->keywords, operands, action->count, note_pass, execution};
}

// The modules and slots that the model has changed, and those that LLVM has been handed.
static NodeList touched_roots(World *world, const Action *action) {
  Graph *graph = &world->graph;
  for (unsigned i = 0; i < action->count && !step_has_effect(action->kind, ONLY_HOLDS); i++) {
    Node *node = action_node(action, i);
    if (node && !is_settled(node))
      node_mark(graph,
                is_owned(node) && !is_detached(node) ? node_enclosing(node, KIND_MODULE) : node, 0);
  }
  return walk_roots(graph, &graph->changed);
}

static void discard_linkers(Execution *execution, StepKind kind, const NodeList *touched) {
  FOR_NODES(module,
            *(step_has_effect(kind, SPOILS_ALL_LINKERS) ? &execution->world.modules : touched))
    if (module->kind == KIND_MODULE && module->ref)
      execution->adapter->discard_linker(session_of(execution), module->ref);
}

static bool skip(Execution *execution, Gap gap, const char *message, unsigned line) {
  const char *reason = gap_row(gap)->reason;
  give_up(&execution->world, gap);
  Verdict *verdict = &execution->shared->verdict;
  verdict->outcome = OUTCOME_SKIPPED;
  verdict->line = line;
  g_snprintf(verdict->rule, sizeof verdict->rule, "%.*s%s%.*s", (int)strlen(reason) - 1, reason,
             *message ? ": " : ".", (int)strcspn(message, "\n"), message);
  return false;
}

// For a module that fails the verifier when loaded. If it is valid in a fresh context, the state of
// this context broke it, which is a finding.
static bool reject_module(Execution *execution, const Call *call, const Fault *fault) {
  const CallOperand *part = call->operands;
  execution->abandoned = true;
  // If LLVM dies while it reads the module alone, the case stays skipped.
  skip(execution, GAP_INVALID_INPUT, fault->report, 0);
  if (execution->adapter->print_alone(session_of(execution), part->text, part->length).failed)
    return false;
  return judge_condemn(execution, STEP_LOAD, fault);
}

static bool finish_load(Execution *execution, const Action *action, const Call *call,
                        const CallResult *result, NodeList *touched) {
  World *world = &execution->world;
  if (result->failed)
    return skip(execution, GAP_UNPARSED, result->message, result->line);
  Node *module = mirror_node(&world->graph, result->made);
  NodeList nodes = mirror_read(&world->graph, &world->probe, &(NodeList){&module, 1, 1});
  FOR_NODES(node, nodes)
    world->has_identified_types |= node->code == CODE_DI_IDENTIFIED_TYPE;
  world_add(world, module, action->operands[0].text);
  Fault fault;
  bool lazy = action_has(action, KEYWORD_LAZY);
  if ((execution->scrutiny != SCRUTINY_QUICK || world->odr_types) &&
      !judge_request(execution, module, OUTCOME_SKIPPED, &fault))
    return reject_module(execution, call, &fault);
  if (world->odr_types && !oracle_dangling(&world->graph, &(NodeList){&module, 1, 1}, &fault))
    return skip(execution, GAP_SHARED_ODR_TYPE, "", 0);
  if (!lazy)
    return true;
  if (!check_writable(world, module)) {
    execution_refuse(execution);
    return false;
  }
  Ref eager = module->ref;
  module = module_make_lazy(world, module);
  CallResult reloaded = execution->adapter->reload_lazily(session_of(execution), eager);
  if (!oracle_outcome(&world->prediction, reloaded.failed ? reloaded.message : nullptr, &fault))
    return judge_condemn(execution, STEP_ROUND_TRIP, &fault);
  graph_bind(&world->graph, module, reloaded.made);
  // The bitcode reader upgrades the data layout at once, even for a lazy module.
  module->fields[MODULE_LAYOUT] =
      world->probe.inspector->describe(session_of(execution), module->ref)->fields[MODULE_LAYOUT];
  *touched = walk_roots(&world->graph, &world->graph.changed);
  return true;
}

// After a failed link both modules are gone, and nothing is promised of what they shared.
static void finish_failed_link(World *world, Node *destination, NodeList *touched) {
  list_remove(&world->modules, destination);
  list_push(&world->graph.arena, &world->discarded, destination);
  // Its nodes are killed here, since a sanitized build has no guard to report them freed.
  NodeList owned = walk_owned(&world->graph, destination);
  FOR_NODES(node, owned)
    node_kill(&world->graph, node);
  *touched = (NodeList){};
  give_up(world, GAP_FAILED_LINK);
}

static bool names_missing_object(const World *world, const Action *action) {
  for (unsigned i = 0; i < action->count; i++) {
    const Node *node = action_node(action, i);
    if (node && node->ref && !ref_is_alive(world->probe.heap, node->ref))
      return true;
  }
  return false;
}

bool execution_perform(Execution *execution, const Action *action) {
  World *world = &execution->world;
  // LLVM has freed an operand that the model did not expect it to. The comparison at the end
  // reports that.
  if (execution->scrutiny == SCRUTINY_QUICK && names_missing_object(world, action))
    return false;
  Call call = make_call(execution, action);
  const char *doubted_rule = world->doubted_rule;
  world_apply(world, action);
  NodeList touched = touched_roots(world, action);
  if (!step_has_effect(action->kind, KEEPS_LINKERS))
    discard_linkers(execution, action->kind, &touched);

  execution->shared->progress++;
  guard_watch(action->kind != STEP_LOAD); // parsing would use up the fenced pages
  execution->shared->doubted_rule = doubted_rule;
  CallResult result = execution->adapter->apply(session_of(execution), &call);
  execution->shared->doubted_rule = nullptr;
  execution->shared->progress++;
  Verdict *verdict = &execution->shared->verdict;
  if (result.failed) {
    verdict->digest = XXH3_64bits_withSeed(result.message, strlen(result.message), verdict->digest);
    g_strlcpy(verdict->last_error, result.message, sizeof verdict->last_error);
  }

  Fault fault;
  if (action->kind == STEP_LOAD) {
    if (!finish_load(execution, action, &call, &result, &touched))
      return false;
  } else if (action->kind == STEP_PASSES && result.failed) {
    return skip(execution, GAP_UNKNOWN_PIPELINE, result.message, 0);
  } else if (!oracle_outcome(&world->prediction, result.failed ? result.message : nullptr,
                             &fault) ||
             !oracle_returns(&world->prediction, result.listed_returns, &fault)) {
    return judge_condemn(execution, action->kind, &fault);
  } else if (result.failed && step_has_effect(action->kind, MERGES)) {
    finish_failed_link(world, action_node(action, 0), &touched);
  }
  if (world->prediction.made)
    graph_bind(&world->graph, world->prediction.made, result.made);
  if (world->prediction.kept_map)
    graph_bind(&world->graph, world->prediction.kept_map, result.kept_map);
  if (!judge_step(execution, action->kind, &touched))
    return false;
  if (execution->observer)
    execution->observer(execution->observer_context, world, action);
  execution->steps_done++;
  return true;
}

// LLVM has not read a lazy module yet, and one that was moved from holds nothing.
static NodeList readable_modules(World *world) {
  NodeList modules = {};
  FOR_NODES(module, world->modules)
    if (!module->standing)
      list_push(&world->graph.scratch, &modules, module);
  return modules;
}

GuardReport execution_end(Execution *execution) {
  bool passing = execution->shared->verdict.outcome == OUTCOME_PASS;
  if (passing) {
    announce(execution, "teardown");
    passing = execution->scrutiny != SCRUTINY_QUICK || judge_everything(execution);
  }
  if (passing && (execution->digests || execution->scrutiny == SCRUTINY_FULL)) {
    NodeList modules = readable_modules(&execution->world);
    execution->shared->verdict.digest = digest_graph(&modules, execution->shared->verdict.digest);
  }
  guard_watch(false);
  if (!execution->abandoned)
    execution->adapter->close(session_of(execution));
  execution->shared->progress++;
  GuardReport report = guard_end();
  return passing ? report : (GuardReport){};
}

// A failed link has dropped its destination already.
static bool drops_discarded_module(const Execution *execution) {
  const StepOperand *name = execution->step.operands;
  const World *world = &execution->world;
  return execution->step.kind == STEP_DROP &&
         !world_find(&world->modules, name->text, name->length) &&
         world_find(&world->discarded, name->text, name->length);
}

bool execution_run_steps(Execution *execution, const Case *test_case) {
  bool defers = execution->shared->defers;
  bool was_dropping = false;
  for (unsigned i = 0; i < test_case->steps->len; i++) {
    Action action;
    const char *line = ((const CaseStep *)test_case->steps->pdata[i])->text;
    bool drops = g_str_has_prefix(line, "drop"); // a dropped module can no longer be compared
    if (defers && drops && !was_dropping && !judge_deferred(execution))
      return false;
    was_dropping = drops;
    if (execution_prepare(execution, line, &action)) {
      if (!execution_perform(execution, &action))
        return false;
    } else if (drops_discarded_module(execution)) {
      execution->steps_done++;
    } else {
      execution_refuse(execution);
      return false;
    }
  }
  return !defers || judge_deferred(execution);
}

static GuardReport run_once(Execution *execution, const Target *target, WorkerState *shared,
                            const Case *test_case, Scrutiny scrutiny, GuardPolicy policy) {
  execution_begin(execution, target, shared, test_case, scrutiny, policy);
  execution_run_steps(execution, test_case);
  return execution_end(execution);
}

static void run_under(Execution *execution, const Target *target, WorkerState *shared,
                      const Case *test_case, Scrutiny scrutiny, GuardPolicy policy) {
  GuardReport report = run_once(execution, target, shared, test_case, scrutiny, policy);
  // A memory fault takes three runs. The first may build tables that LLVM keeps for the process,
  // which look like leaks and shift the numbers of the heap blocks. The second finds the faulty
  // block, and the third records the stacks that touch it.
  if (report.fault)
    report = run_once(execution, target, shared, test_case, scrutiny, policy);
  if (!report.fault)
    return;
  shared->trace = (GuardTrace){.report = report};
  bool is_steady =
      run_once(execution, target, shared, test_case, scrutiny, policy).fault == report.fault;
  shared->trace.report.fault = GUARD_CLEAN;
  if (is_steady) {
    shared->memory_fault = report.fault;
    shared->verdict.outcome = OUTCOME_FINDING;
  }
}

void execution_replay(Execution *execution, const Target *target, WorkerState *shared,
                      const Case *test_case, Scrutiny scrutiny, GuardPolicy last_policy) {
  run_under(execution, target, shared, test_case, scrutiny, GUARD_QUARANTINE);
  for (GuardPolicy policy = GUARD_REUSE;
       policy <= last_policy && shared->verdict.outcome == OUTCOME_PASS; policy++)
    run_under(execution, target, shared, test_case, scrutiny, policy);
}

void execution_print_modules(Execution *execution, const Target *target, WorkerState *shared,
                             const Case *test_case, GString *out) {
  execution_begin(execution, target, shared, test_case, SCRUTINY_FULL, GUARD_QUARANTINE);
  g_autoptr(Case) result = case_new(test_case->origin);
  NodeList modules = {};
  if (execution_run_steps(execution, test_case))
    modules = readable_modules(&execution->world);
  FOR_NODES(module, modules) {
    const char *text = execution->adapter->print(session_of(execution), module->ref);
    g_autofree char *step = g_strconcat("load ", module->label, nullptr);
    case_add_module(result, module->label, text, strlen(text));
    case_add_step(result, step);
  }
  case_print(result, g_string_truncate(out, 0));
  execution_end(execution);
}

void execution_free(Execution *execution) {
  graph_free(&execution->world.graph);
  graph_free(&execution->actual);
}
