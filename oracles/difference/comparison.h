// Compares the model's graph with LLVM's, allowing what the model's marks allow and no more.
// structure.c pairs what has an identity, constants.c compares constants by value, types.c types,
// comdats.c the members of comdats, and behaviour.c what a function does.
#pragma once

#include "oracles/fault.h"

typedef struct Comparison {
  World *world;
  Graph *actual;
  Fault *fault;
  uint32_t expected_epoch, actual_epoch; // of the pairing
  GPtrArray *queue;                      // of Trail: pairs whose content is still to be compared
  GHashTable *more_pairs;                // for uniqued nodes that are met with a second partner
  NodeList paired;                       // expected nodes
  NodeList merged_structs; // a struct that a linked definition no longer names, then its successor
  GPtrArray *kept_structs; // of Trail: to a type that still names a struct, then on to the struct
  bool guessed; // two globals were paired with nothing to go by, so a mismatch proves nothing
} Comparison;

static inline Node *actual_partner(const Comparison *comparison, const Node *expected) {
  return expected->image_epoch == comparison->expected_epoch ? expected->image : nullptr;
}
static inline Node *expected_partner(const Comparison *comparison, const Node *actual) {
  return actual->image_epoch == comparison->actual_epoch ? actual->image : nullptr;
}

// Whether the step leaves open which declaration stands for this intrinsic.
bool is_renamed_intrinsic(const Comparison *comparison, const Node *expected);

// Records a pair of uniqued nodes; false if it was known already.
bool comparison_pair(Comparison *comparison, Node *expected, Node *actual);
void comparison_unpair(Comparison *comparison, Node *expected, const Node *actual);

// Reports a difference at the trail's end.
bool comparison_fail(Comparison *comparison, const Trail *trail, const char *what_format, ...)
    G_GNUC_PRINTF(3, 4);

// The same for a reference that is null, should be null, or leads to something else. What holds it
// is told apart from the symptom.
bool comparison_fail_reference(Comparison *comparison, const Trail *trail);
// The same for a reference to a wrong type or to wrong attributes, which `part` names.
bool comparison_fail_type(Comparison *comparison, const Trail *trail, const char *part);

// Each compares the two ends of a trail, and is false once it has reported a difference.
bool compare_reference(Comparison *comparison, const Trail *trail);
bool compare_constants(Comparison *comparison, const Trail *trail);
bool compare_types(Comparison *comparison, const Trail *trail); // and attributes
// Once all else agrees: a struct that a link has kept is kept everywhere, and still has a name.
bool check_kept_structs(Comparison *comparison);
// Of a module after a link: each of its comdats has as many members as it should.
bool compare_comdats(Comparison *comparison, const Trail *module);
// Of a function in which a call has been inlined; true of any other.
bool compare_inlined(Comparison *comparison, const Trail *caller);
bool compare_fields(Comparison *comparison, const Trail *trail);
// The values' types, and then the edges that do not own.
bool compare_edges(Comparison *comparison, const Trail *trail);
