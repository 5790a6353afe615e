// What a program without irshake can check to see a defect: a path from a module or a slot to an
// object, and a claim that should hold there. Plain bytes, as it is part of a Verdict. Kinds,
// codes, roles and fields are those of core/description.h.
#pragma once

#include <stdint.h>

typedef enum ClaimKind {
  CLAIM_NONE,
  // Of the object at the path's end.
  CLAIM_NULL,      // there is none
  CLAIM_PRESENT,   // there is one
  CLAIM_KEPT,      // the global that had this name before the step still exists
  CLAIM_KIND,      // it is of the sort Witness.expected
  CLAIM_FIELD,     // its `field` has the `value`
  CLAIM_NUMBER,    // its low 64 bits are the `value`
  CLAIM_STORAGE,   // its Storage is the `value`
  CLAIM_COUNT,     // it has `value` edges of the `role`
  CLAIM_TEXT,      // its name or content is Witness.text
  CLAIM_TYPE,      // it is the type that Witness.type describes, and Witness.text shows
  CLAIM_SAME,      // it is the object at Witness.other
  CLAIM_DIFFERS,   // it is not that object
  CLAIM_OWNED,     // it is part of the root module, and its parent says so
  CLAIM_ALIVE,     // it has not been freed
  CLAIM_FITS,      // its operands are of the kind and type that it takes
  CLAIM_STRICT,    // it is a call, and it or its callee is strictfp
  CLAIM_CANONICAL, // its factory returns it for its operands
  CLAIM_VERIFIES,  // it is a valid module
  // Of the failing step.
  CLAIM_SUCCEEDS,
  CLAIM_FAILS,
  // Of the whole run.
  CLAIM_RETURNS,
  CLAIM_NO_LEAK,
  CLAIM_NO_OVERFLOW,
  CLAIM_NO_WRITE_AFTER_FREE,
  CLAIM_NO_USE_AFTER_FREE,
  CLAIM_NO_WILD_POINTER, // for a crash that may need freed memory to be poisoned
  CLAIM_KIND_COUNT
} ClaimKind;

typedef struct Claim {
  ClaimKind kind;
  uint8_t field, role;
  uint64_t value;
} Claim;

// The offset of a string in Witness.strings; 0 for the empty one. Equal strings have one offset.
typedef uint16_t WitnessString;

// All zeros where there is no object.
typedef struct Sort {
  uint8_t kind, code;
  WitnessString label; // the opcode or the class
} Sort;

typedef struct Hop {
  uint8_t role; // ROLE_COUNT for a value's type
  // Of the attachment's kind, the global, the comdat or the named metadata; or a mapped value's key
  // as a step would name it.
  WitnessString name;
  // Among the edges of the role. An instruction's operands and metadata arguments count together.
  // Of globals only the unnamed count, and of attachments only those of one kind.
  uint32_t index;
  Sort found;
} Hop;

typedef struct Path {
  WitnessString root; // the name of a module or a slot; empty if there is no path
  bool from_slot;
  uint8_t first, length; // in Witness.hops
} Path;

typedef struct ExpectedType {
  uint32_t size, variant, parts;
  WitnessString name; // empty if any name will do
} ExpectedType;

// All zeros is no witness.
typedef struct Witness {
  Claim claim;
  Path path, other; // path.first is 0
  Sort expected;    // what the model has at the path's end
  ExpectedType type;
  WitnessString text;
  uint16_t string_bytes;
  bool is_full; // a string or a hop did not fit
  Hop hops[48];
  char strings[896];
} Witness;

// Stores a string, or sets is_full.
WitnessString witness_keep(Witness *witness, const char *text);
static inline const char *witness_string(const Witness *witness, WitnessString string) {
  return string ? witness->strings + string : "";
}

// One line for people, such as "a, global g, operand 0: present". The caller frees it.
char *witness_describe(const Witness *witness);
