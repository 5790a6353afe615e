// Valid IR stays valid.
#include "oracles/oracles.h"

// Code that overlooks one of these constructs breaks whichever of its rules the input leads to.
static const char *construct_in(const char *essence) {
  static const struct {
    const char *words, *name;
  } constructs[] = {
      {"deoptimize", "deoptimize"}, {"preallocated", "preallocated"},    {"inalloca", "inalloca"},
      {"musttail", "musttail"},     {"guarantee tail call", "musttail"}, {"token", "token"}};
  for (size_t i = 0; i < G_N_ELEMENTS(constructs); i++)
    if (strstr(essence, constructs[i].words))
      return constructs[i].name;
  return essence;
}

bool oracle_verifier(const Probe *probe, Graph *graph, Node *unit, Fault *fault) {
  const char *report = probe->inspector->verify(probe->session, unit->ref);
  if (!report)
    return true;
  char essence[100];
  message_essence(report, essence, sizeof essence);
  fault_report(fault, "verifier", "A legal step on valid IR must leave valid IR.",
               trail_extend(graph, NULL, NULL, NULL, node_enclosing(unit, KIND_MODULE)),
               "invalid: %s", construct_in(essence));
  fault->report = arena_copy_text(&graph->scratch, report, strlen(report));
  return fault_claim(fault, "verifies");
}
