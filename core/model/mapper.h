// Mapping values, metadata and types, as ValueMapper.h promises it; cloning and linking build on
// it. A mapper ends when the next one begins.
#pragma once

#include "core/model/world.h"

typedef struct Mapper Mapper;

struct Mapper {
  World *world;
  uint32_t epoch;
  bool leaves_map_open; // nothing says which nodes the map holds afterwards
  bool keeps_metadata;  // RF_NoModuleLevelChanges
  bool reuses_distinct; // RF_ReuseAndMutateDistinctMDs
  bool nulls_missing;   // RF_NullMapMissingGlobalValues
  bool renumbers_atoms; // of the instructions' locations
  bool only_copies;     // it stands for a writer and a reader, so no ValueMapper tidies the calls
  Node *old_type, *new_type; // both NULL, or one is put in place of the other
  // If set, asked for each global that has no image; its answer is not remembered.
  Node *(*materialize)(Mapper *, Node *global);
  // If set, true for a node that maps to itself, with all that it refers to.
  bool (*shares)(const Mapper *, const Node *node);
  void *context;
  NodeList values, nodes; // those that have been given an image
};

Mapper mapper_begin(World *world);
void mapper_set(Mapper *mapper, Node *original, Node *image);
static inline Node *mapper_image(const Mapper *mapper, const Node *original) {
  return original->image_epoch == mapper->epoch ? original->image : nullptr;
}
// Takes in the pairs of a step's clause.
void mapper_set_clause(Mapper *mapper, const Action *action, Keyword keyword);

// NULL for a local without an image, and for what is built on a global that maps to NULL.
Node *map_value(Mapper *mapper, Node *value);
// Also for a value, which stands for its wrapper, and for NULL.
Node *map_metadata(Mapper *mapper, Node *metadata);
// Also for attributes, and for NULL.
Node *map_type(Mapper *mapper, Node *type);

// Copies a block, an instruction or an argument with all that it owns, and records the images.
Node *mapper_copy(Mapper *mapper, Node *original);
// A copy of a comdat, the same one each time.
Node *mapper_copy_once(Mapper *mapper, Node *comdat);
// Maps the references of a node, and of all that it owns, in place. Unmapped locals stay.
void mapper_remap(Mapper *mapper, Node *node);

// Records in a map what the mapper has learned.
void mapper_store(const Mapper *mapper, Node *map);
// Does so in a new map, if the step says keep-map.
void mapper_keep_if_asked(const Mapper *mapper, const Action *action);
