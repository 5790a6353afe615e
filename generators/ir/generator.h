// The state of the module generator, shared by the files of this folder and by no others.
//
// A module is planned first (types, then symbols) and then written in one pass. The modules of
// a case form a family. Choices that they must agree on are drawn from the family's seed, and the
// others from the module's own seed.
#pragma once

#include "core/random.h"
#include "generators/module.h"

typedef struct Type Type;
typedef struct TypeTable TypeTable;
typedef struct Symbol Symbol;
typedef struct Body Body;
typedef struct DebugInfo DebugInfo;

// Where a constant stands, which decides what it may name.
typedef enum Place { PLACE_CODE, PLACE_DATA, PLACE_METADATA, PLACE_FLAG } Place;

// The things that a family decides. Each has its own streams of random numbers.
typedef enum Topic {
  TOPIC_TYPES,
  TOPIC_NAME,
  TOPIC_PROPERTIES,
  TOPIC_CONSTANT,
  TOPIC_NODE,
  TOPIC_FLAG,
  TOPIC_APPENDING,
  TOPIC_TARGET,
  TOPIC_DEBUG_TYPE,
} Topic;

enum { RECENT_NODES = 8 };

typedef struct Generator {
  ModulePlan plan;
  unsigned size;
  Random random; // the current stream: the module's, or for a while one of the family's
  Random own;    // always the module's stream, for departing from what the family decided

  GString *out;
  GString *declarations; // of intrinsics and personalities, appended at the end
  GString *nodes;        // numbered metadata, appended at the end too
  bool declaring;        // whether a call's format is being written as a declaration

  TypeTable *types;
  Symbol *symbols;
  unsigned symbol_count;
  unsigned tag; // a suffix for the names that no other module uses
  Place place;
  unsigned depth; // of nested constants and nodes

  unsigned node_count;
  unsigned recent_nodes[RECENT_NODES], recent_node_count; // free-form nodes, for reuse
  Body *body;                                             // NULL outside a function's body
  DebugInfo *debug;                                       // NULL in a module without any
} Generator;

#define HAS(gen, feature) (((gen)->plan.features & FEATURE_BIT(FEATURE_##feature)) != 0)
// Whether to use a feature at this point.
#define USE(gen, feature, percent) (HAS(gen, feature) && chance(gen, percent))

// Whether all of the targets accept a piece of syntax (core/trait_table.h).
#define ACCEPTS(gen, trait) ((gen)->plan.syntax->has[TRAIT_##trait])

static inline bool chance(Generator *gen, unsigned percent) {
  return random_percent(&gen->random, percent);
}

static inline unsigned below(Generator *gen, unsigned bound) {
  return random_below(&gen->random, bound);
}

// Whether this module departs from its family at this point.
static inline bool departs(Generator *gen, unsigned percent) {
  return random_percent(&gen->own, percent);
}

// The enter functions switch gen->random, and return the old stream for the caller to put back.
static inline Random enter_stream(Generator *gen, uint64_t seed) {
  Random outer = gen->random;
  gen->random.state = seed;
  return outer;
}

static inline Random enter_family(Generator *gen, Topic topic, unsigned index) {
  Random mixer = {gen->plan.family_seed ^ ((uint64_t)topic << 56) ^ ((uint64_t)index << 24)};
  return enter_stream(gen, random_next(&mixer));
}
