// Verdict.witness, taken apart. core/witness.h says what the words mean.
#pragma once

#include "core/verdict.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

enum { WITNESS_MAX_HOPS = 64 };

// What a hop finds, or what the model has there. Both are empty if there is nothing.
typedef struct Sort {
  const char *kind, *label;
} Sort;

typedef struct Hop {
  const char *role, *name;
  unsigned index;
  Sort found;
} Hop;

typedef struct Path {
  const char *root; // NULL if there is no path
  bool from_slot;
  Hop hops[WITNESS_MAX_HOPS];
  unsigned length;
} Path;

typedef struct ExpectedType {
  unsigned code, size, variant, parts;
  const char *name;
} ExpectedType;

// A string that is not given is empty.
typedef struct Witness {
  Path path, other;
  const char *claim, *argument; // the first word, and the rest
  Sort expected;
  ExpectedType type;
  GStringChunk *strings;
} Witness;

Witness *witness_parse(const Verdict *verdict);
void witness_free(Witness *witness);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Witness, witness_free)

// Whether `word` is one of `words`, which spaces separate.
bool is_among(const char *word, const char *words);

// The claim's word at `index`, from 0 after its name, as a number.
guint64 witness_number(const Witness *witness, unsigned index);
