// Picks a step's operands on the live graph, and writes their names.
#pragma once

#include "core/model/world.h"
#include "core/random.h"

// The step being written. A picker may choose what turns out to be illegal; the model decides.
typedef struct Draft {
  World *world;
  Random *random;
  GString *line;
  StepKind kind;
  unsigned serial; // makes new names distinct
  Node *first;     // the first operand that is a node
  Node *previous;  // the one before this
  bool retypes;    // the first operand of `retype` has been picked
  Node *module;    // where further operands should come from, or NULL for anywhere
} Draft;

// Appends a space and a word. False if there is nothing of that type to be had.
bool operand_pick(Draft *draft, OperandType type);
