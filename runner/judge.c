#include "runner/judge.h"

#include "core/model/instructions.h"
#include "runner/blame.h"
#include "runner/explain.h"

static bool condemn(Execution *execution, StepKind kind, const Fault *fault,
                    const Observation *observation) {
  Verdict *verdict = &execution->shared->verdict;
  execution->abandoned |= strcmp(fault->oracle, "dangling") == 0;
  // A pipeline stops at the pass that leaves invalid IR, so the last pass is to blame for that.
  // Other faults show only after the whole pipeline.
  const WorkerState *shared = execution->shared;
  const StartedPass *pass = strcmp(fault->oracle, "verifier") == 0 ? &shared->last_pass
                            : shared->last_plugin_pass.plugin      ? &shared->last_plugin_pass
                                                                   : &(StartedPass){};
  g_autofree char *scope = *pass->name ? blame_pass_scope(pass) : nullptr;
  verdict_set_finding(verdict, fault->oracle, "%s/%s",
                      scope                ? scope
                      : fault->of_any_step ? fault->oracle
                                           : step_family(kind),
                      fault->what);
  g_strlcpy(verdict->place,
            fault->has_place ? trail_place(&execution->actual, fault->trail)
            : *pass->name    ? ""
                             : shared->last_pass.name,
            sizeof verdict->place);
  g_strdelimit(verdict->place, " ", '-');
  if (execution->scrutiny == SCRUTINY_FULL) {
    explain_fault(&execution->world, observation, fault, verdict);
    blame_explain(pass, shared, verdict);
  }
  return false;
}

bool judge_condemn(Execution *execution, StepKind kind, const Fault *fault) {
  return condemn(execution, kind, fault, nullptr);
}

// LLVM has not read a lazy module yet, so there is nothing to compare.
static void add_readable(Graph *graph, NodeList *roots, const NodeList *candidates) {
  FOR_NODES(root, *candidates)
    if (root->ref && !root->standing)
      list_push(&graph->scratch, roots, root);
}

static NodeList all_roots(World *world) {
  NodeList roots = {};
  add_readable(&world->graph, &roots, &world->modules);
  add_readable(&world->graph, &roots, &world->slots);
  return roots;
}

// The linker fills in and renames structs, which nothing else changes.
static void reread_structs(Graph *graph, const Probe *probe) {
  NodeList structs = graph->structs;
  mirror_read(graph, probe, &structs);
}

// The slow way, for a result that is not exactly the predicted one: read it whole, and see whether
// the model's marks allow it.
static bool judge_closely(Execution *execution, StepKind kind, const NodeList *roots) {
  World *world = &execution->world;
  Graph *actual = &execution->actual;
  graph_end_step(actual);
  NodeList actual_roots = {};
  FOR_NODES(root, *roots) {
    Node *counterpart = mirror_node(actual, root->ref);
    counterpart->label = root->label;
    list_push(&actual->scratch, &actual_roots, counterpart);
  }
  if (world->prediction.merges_types)
    reread_structs(actual, &world->probe);
  NodeList walked = mirror_read(actual, &world->probe, &actual_roots);
  Fault fault;
  Observation observation = {world, actual, roots, &actual_roots, &fault};
  if (!oracle_dangling(actual, &actual_roots, &fault) ||
      !oracle_unresolved(&observation, &walked) || !oracle_constants(&observation, &walked) ||
      (!prediction_lacks(&world->prediction, EXTENT_RESULT) && !oracle_difference(&observation)) ||
      !oracle_preservation(&observation, kind) ||
      !oracle_uniquing(&world->probe, actual, &actual_roots, &walked,
                       execution->scrutiny == SCRUTINY_FULL, &fault))
    return condemn(execution, kind, &fault, &observation);
  world_adopt(world, roots);
  return true;
}

static bool judge_roots(Execution *execution, StepKind kind, const NodeList *roots) {
  World *world = &execution->world;
  NodeList walked;
  if (prediction_lacks(&world->prediction, EXTENT_RESULT) ||
      !mirror_agrees(&world->graph, &world->probe, roots, &walked))
    return judge_closely(execution, kind, roots);
  Fault fault;
  return oracle_uniquing(&world->probe, &world->graph, roots, &walked,
                         execution->scrutiny == SCRUTINY_FULL, &fault) ||
         judge_condemn(execution, kind, &fault);
}

// The fast check: compares only the nodes that the model has changed. Any other change that LLVM
// has made shows at the next comparison of whole modules.
static bool changes_are_exact(Execution *execution, const NodeList *roots) {
  enum { STEPS_BETWEEN_WHOLE_CHECKS = 12 };
  World *world = &execution->world;
  NodeList walked;
  Fault fault;
  bool may_suffice =
      execution->shared->defers || (execution->scrutiny == SCRUTINY_QUICK &&
                                    (execution->steps_done + 1) % STEPS_BETWEEN_WHOLE_CHECKS);
  return may_suffice && !prediction_lacks(&world->prediction, EXTENT_RESULT) &&
         mirror_agrees_on_changes(&world->graph, &world->probe, &walked) &&
         oracle_uniquing(&world->probe, &world->graph, roots, &walked, false, &fault);
}

static bool has_open_nodes(World *world, Node *module) {
  NodeList reached =
      world->has_made_temporaries ? walk_reached(&world->graph, module) : (NodeList){};
  FOR_NODES(node, reached)
    if (is_unresolved(node))
      return true;
  return false;
}

bool judge_request(Execution *execution, Node *module, Outcome if_fatal, Fault *fault) {
  Verdict *verdict = &execution->shared->verdict;
  strcpy(verdict->rule, "The verifier does not survive this IR, so it cannot be called valid.");
  verdict->outcome = if_fatal;
  bool is_valid = oracle_verifier(&execution->world.probe, &execution->world.graph, module, fault);
  verdict->outcome = OUTCOME_PASS;
  verdict->rule[0] = '\0';
  return is_valid;
}

static bool judge_validity(Execution *execution, StepKind kind, const NodeList *touched) {
  World *world = &execution->world;
  // Loading the definition of an ODR type changes the other modules that use the type, and may make
  // them invalid.
  bool completes_types = kind == STEP_LOAD && world->odr_types && world->has_identified_types;
  if (completes_types)
    give_up(world, GAP_ODR_MISFIT);
  bool vouches = prediction_lacks(&world->prediction, EXTENT_VALIDITY);
  if ((kind == STEP_LOAD && !completes_types) || (vouches && execution->scrutiny == SCRUTINY_QUICK))
    return true;
  if (completes_types)
    touched = &world->modules;
  FOR_NODES(module, *touched) {
    if (module->kind != KIND_MODULE || module->standing)
      continue;
    bool was_edited = list_contains(&execution->unverified, module);
    if (has_open_nodes(world, module) || first_detached(world)) {
      if (vouches && !was_edited)
        list_push(&world->graph.arena, &execution->unverified, module);
      continue;
    }
    if (was_edited)
      list_remove(&execution->unverified, module);
    bool is_callers_fault = vouches || was_edited;
    Fault fault;
    if (is_callers_fault ? judge_request(execution, module, OUTCOME_MISUSE, &fault)
                         : oracle_verifier(&world->probe, &world->graph, module, &fault))
      continue;
    if (!is_callers_fault)
      return judge_condemn(execution, kind, &fault);
    explain_invalid_request(world->doubted_rule, fault.report, &execution->shared->verdict);
    return false;
  }
  return true;
}

bool judge_step(Execution *execution, StepKind kind, const NodeList *touched) {
  World *world = &execution->world;
  NodeList roots = {};
  if ((execution->scrutiny == SCRUTINY_FULL && !execution->shared->defers) ||
      prediction_lacks(&world->prediction, EXTENT_RESULT))
    roots = all_roots(world);
  else
    add_readable(&world->graph, &roots, touched);
  if ((kind == STEP_LOAD || !changes_are_exact(execution, &roots)) &&
      !judge_roots(execution, kind, &roots))
    return false;
  bool merges_types = world->prediction.merges_types;
  if (merges_types)
    reread_structs(&world->graph, &world->probe);
  if (execution->shared->defers && kind == STEP_LINK)
    return true;
  // Structs belong to the context, so a change to one can spoil any module.
  bool verifies_all = merges_types && execution->scrutiny == SCRUTINY_FULL;
  return judge_validity(execution, kind, verifies_all ? &world->modules : touched);
}

bool judge_everything(Execution *execution) {
  World *world = &execution->world;
  graph_end_step(&world->graph);
  world->prediction = (Prediction){};
  NodeList roots = all_roots(world);
  return judge_roots(execution, STEP_KIND_COUNT, &roots);
}

bool judge_deferred(Execution *execution) {
  return judge_everything(execution) &&
         judge_validity(execution, STEP_KIND_COUNT, &execution->world.modules);
}
