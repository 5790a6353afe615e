#include "runner/judge.h"

#include "runner/explain.h"

static bool condemn(Execution *execution, StepKind kind, const Fault *fault,
                    const Observation *observation) {
  Verdict *verdict = &execution->flight->verdict;
  execution->abandoned |= strcmp(fault->oracle, "dangling") == 0;
  explain_signature(fault, kind, verdict);
  if (execution->scrutiny == SCRUTINY_FULL)
    explain_fault(&execution->world, observation, fault, verdict);
  return false;
}

bool judge_condemn(Execution *execution, StepKind kind, const Fault *fault) {
  return condemn(execution, kind, fault, NULL);
}

// LLVM has not read a lazy module yet, so there is nothing to compare.
static NodeList readable(Graph *graph, const NodeList *first, const NodeList *second) {
  NodeList roots = {0};
  const NodeList *lists[] = {first, second};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
    FOR_NODES(root, *lists[i])
      if (root->ref && !root->lazy)
        list_push(&graph->scratch, &roots, root);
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
  NodeList actual_roots = {0};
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
      !oracle_unresolved(&observation, &walked) ||
      (!world->prediction.unspecified && !oracle_difference(&observation)) ||
      !oracle_uniquing(&world->probe, actual, &actual_roots, &walked,
                       execution->scrutiny == SCRUTINY_FULL, &fault))
    return condemn(execution, kind, &fault, &observation);
  if (world->prediction.merges_types)
    reread_structs(&world->graph, &world->probe);
  world_adopt(world, roots);
  return true;
}

static bool judge_roots(Execution *execution, StepKind kind, const NodeList *roots) {
  World *world = &execution->world;
  NodeList walked;
  if (world->prediction.unspecified || !mirror_agrees(&world->graph, &world->probe, roots, &walked))
    return judge_closely(execution, kind, roots);
  Fault fault;
  return oracle_uniquing(&world->probe, &world->graph, roots, &walked,
                         execution->scrutiny == SCRUTINY_FULL, &fault) ||
         judge_condemn(execution, kind, &fault);
}

static bool has_open_nodes(World *world, Node *module) {
  NodeList reached =
      world->has_made_temporaries ? walk_reached(&world->graph, module) : (NodeList){0};
  FOR_NODES(node, reached)
    if (is_unresolved(node))
      return true;
  return false;
}

static bool judge_validity(Execution *execution, StepKind kind, const NodeList *touched) {
  World *world = &execution->world;
  bool is_callers_fault = world->prediction.caller_vouches;
  if (kind == STEP_LOAD || (is_callers_fault && execution->scrutiny == SCRUTINY_QUICK))
    return true;
  FOR_NODES(module, *touched) {
    Fault fault;
    if (module->kind != KIND_MODULE || module->lazy || has_open_nodes(world, module) ||
        oracle_verifier(&world->probe, &world->graph, module, &fault))
      continue;
    if (!is_callers_fault)
      return judge_condemn(execution, kind, &fault);
    explain_invalid_request(fault.report, &execution->flight->verdict);
    return false;
  }
  return true;
}

bool judge_step(Execution *execution, StepKind kind, const NodeList *touched) {
  World *world = &execution->world;
  NodeList roots = execution->scrutiny == SCRUTINY_FULL
                       ? readable(&world->graph, &world->modules, &world->slots)
                       : readable(&world->graph, touched, &(NodeList){0});
  return judge_roots(execution, kind, &roots) && judge_validity(execution, kind, touched);
}

bool judge_everything(Execution *execution) {
  World *world = &execution->world;
  graph_end_step(&world->graph);
  world->prediction = (Prediction){0};
  NodeList roots = readable(&world->graph, &world->modules, &world->slots);
  return judge_roots(execution, STEP_KIND_COUNT, &roots);
}
