// Valid IR stays valid.
#include "oracles/oracles.h"

bool oracle_verifier(const Probe *probe, Graph *graph, Node *unit, Fault *fault) {
  const char *report = probe->inspector->verify(probe->session, unit->ref);
  if (!report)
    return true;
  char essence[100];
  message_essence(report, essence, sizeof essence);
  fault_report(fault, "verifier", "A legal step on valid IR must leave valid IR.",
               trail_extend(graph, nullptr, nullptr, nullptr, node_enclosing(unit, KIND_MODULE)),
               "invalid: %s", essence);
  fault->report = arena_copy_text(&graph->scratch, report, strlen(report));
  return FAULT_CLAIM(fault, CLAIM_VERIFIES);
}
