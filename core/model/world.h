// The model's state for one case, and what it predicts for the step in hand.
#pragma once

#include "core/mirror.h"
#include "core/model/gaps.h"
#include "core/releases.h"
#include "core/step.h"
#include "core/verdict.h"
#include "core/walk.h"

// One operand of a step, looked up.
typedef struct Operand {
  Node *node;       // NULL for a name, a number and null metadata
  const char *text; // a name, without sigil or quotes; terminated
  size_t length;
  uint32_t number;
  OperandType type;
  Keyword clause;
} Operand;

typedef struct Action {
  StepKind kind;
  uint64_t keywords;
  Operand *operands;
  unsigned count;
} Action;

static inline bool action_has(const Action *action, Keyword keyword) {
  return action->keywords >> keyword & 1;
}
static inline Node *action_node(const Action *action, unsigned index) {
  return action->operands[index].node;
}
// The first operand of a clause, or NULL.
const Operand *action_clause(const Action *action, Keyword keyword);

// An error that a call has to report.
typedef struct DueError {
  const char *name, *rule;
} DueError;

// What the graph alone does not say about a step's result.
typedef struct Prediction {
  const DueError *error;   // NULL unless the call must fail
  uint64_t gaps;           // a bit for each Gap; only give_up sets them
  bool merges_types;       // a type may become another of the same structure
  bool fills_structs;      // and an opaque struct may get a body
  bool renames_intrinsics; // one that is named after a struct may become any other of its type
  Node *made, *kept_map;   // as in CallResult
  unsigned listed_returns; // likewise
  NodeList own_copies;     // new globals that a link copies from the destination, with their types
} Prediction;

// Whether the step has a gap of that extent. EXTENT_ALL counts as EXTENT_RESULT and EXTENT_FAILURE
// too.
bool prediction_lacks(const Prediction *prediction, Extent extent);
// The widest of the step's gaps, or GAP_NONE.
Gap prediction_gap(const Prediction *prediction);

// Why a step may not run.
typedef struct Refusal {
  Outcome outcome;
  const char *rule;    // the rule and the right way; NULL if `word` is not what the row asks for
  const Node *culprit; // may be NULL
  const Node *holder;  // what still refers to the culprit; may be NULL
  const StepOperand *word; // the operand that could not be looked up, or NULL
  Gap gap;                 // GAP_NONE unless it is the model that gives up
} Refusal;

// What a mapper call has left in a map's metadata side.
typedef struct Memo {
  Node *map;
  NodeList pairs;  // a node, then its image
  bool spent;      // the IR has changed since
  bool is_partial; // LLVM's map may hold more, which would change what it maps to
  struct Memo *next;
} Memo;

typedef struct World {
  Graph graph;
  Probe probe;
  NodeList modules, slots; // each under its name in Node.label
  Memo *memos;
  uint32_t first_custom_tag; // attachment kinds from here on mean nothing to LLVM
  bool odr_types, has_identified_types, has_made_temporaries;
  unsigned link_count;
  bool may_share_structs; // a step has done more than to parse and link
  Prediction prediction;
  bool cautious;            // set while steps are being generated
  const char *doubted_rule; // of the step in hand, or NULL
  NodeList discarded;       // the destinations of failed links: dead, but for their names
  Refusal refusal;
} World;

// `world` is all zeros, or has served an earlier case.
void world_begin(World *world, const Probe *probe);

static inline bool world_has(const World *world, Trait trait) {
  return world->probe.traits->has[trait];
}

extern const char world_lazy_rule[];

// Records a broken precondition, and returns false.
bool refuse(World *world, const char *rule, const Node *culprit, const Node *holder);

// Records that the model cannot follow the step, and returns false. `culprit` may be NULL.
bool skip_step(World *world, Gap gap, const Node *culprit);

// Notes a gap in the prediction of the step in hand.
void give_up(World *world, Gap gap);
// The same for a gap of EXTENT_PART that is all that one node holds.
void give_up_on(World *world, Node *node, Gap gap);

// For a step that LLVM can carry out, but that probably leaves invalid IR. A cautious world refuses
// it. Any other lets the verifier decide, and keeps the rule to explain a rejection.
bool doubt(World *world, const char *rule, const Node *culprit, const Node *holder);

// Adds a module or a slot under a name that lasts for the step at least.
Node *world_add(World *world, Node *node, const char *name);
Node *world_find(const NodeList *list, const char *name, size_t length);

// Whether the step is legal now. If not, world->refusal says why and nothing has changed.
bool world_check(World *world, const Action *action);
// Changes the graph into what LLVM should hold after a legal step, and sets the prediction.
void world_apply(World *world, const Action *action);

// Makes the graph show what LLVM holds under the roots, and forgets all that LLVM has not made or
// has freed. Returns the nodes under the roots.
NodeList world_adopt(World *world, const NodeList *roots);
