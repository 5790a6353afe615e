// What an oracle reports, and what it is given to look at.
#pragma once

#include "core/model/world.h"
#include "core/witness.h"

// The way from a module or a slot to an object, in both graphs.
typedef struct Trail {
  const struct Trail *up; // NULL at the root
  Node *expected;         // NULL where the model has nothing there, or was not asked
  Node *actual;
  Role role;      // of the edge from `up`; ROLE_COUNT for a value's type
  uint32_t tag;   // of that edge
  uint32_t index; // among `up`'s edges
} Trail;

typedef struct Fault {
  const char *oracle;
  const char *rule;   // in plain words
  char what[160];     // the part of the symptom that follows the step's family
  bool has_place;     // a reference is wrong, so trail_place tells which
  bool of_any_step;   // the symptom leaves out the step's family
  const Trail *trail; // may be NULL
  Claim claim;
  Node *other;        // in the actual graph, for a claim that needs a second path
  const char *report; // LLVM's own words, or NULL
} Fault;

// One step's result: the model's prediction in `world`, and LLVM's state read into `actual`.
typedef struct Observation {
  World *world;
  Graph *actual;
  const NodeList *expected_roots, *actual_roots; // in the same order
  Fault *fault;
} Observation;

Trail *trail_extend(Graph *graph, const Trail *up, const Edge *edge, Node *expected, Node *actual);

// Fills in the fault, without a claim, and returns false: an oracle returns true if all is well.
bool fault_report(Fault *fault, const char *oracle, const char *rule, const Trail *trail,
                  const char *what_format, ...) G_GNUC_PRINTF(5, 6);
// Adds the claim, from its kind and any other members by name, and is false too. CLAIM_KIND,
// CLAIM_TEXT and CLAIM_TYPE speak of the model's object at the trail's end.
#define FAULT_CLAIM(fault, ...) ((fault)->claim = (Claim){.kind = __VA_ARGS__}, false)

// A short name for what holds the end of a trail, such as "function-declaration.attachment".
// Constants and plain metadata on the way are passed over, since they vary from input to input.
const char *trail_place(Graph *graph, const Trail *trail);
// "function-declaration", "call", "DISubprogram"...
const char *node_class(const Node *node);

// The nearest rule that the model has noted on the way, or NULL.
const Rule *trail_rule(const Graph *model, const Trail *trail);

// The trail from one of the roots to a node that they reach, or NULL. It does not go through the
// global or the named metadata that `avoided`, which may be NULL, goes through.
const Trail *trail_find(Graph *graph, const NodeList *roots, const Node *node,
                        const Trail *avoided);
