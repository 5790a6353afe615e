// The types of a module: a few fixed ones and a small palette that its family chose. With so few,
// many globals and values have the same type and can replace each other.
#pragma once

#include "generators/ir/generator.h"

typedef enum TypeKind {
  TYPE_VOID,
  TYPE_TOKEN,
  TYPE_INTEGER,
  TYPE_BYTE,
  TYPE_FLOAT,
  TYPE_POINTER,
  TYPE_ARRAY,
  TYPE_VECTOR,
  TYPE_SCALABLE_VECTOR,
  TYPE_STRUCT,
  TYPE_OPAQUE_STRUCT,
  TYPE_TARGET,
  TYPE_FUNCTION,
} TypeKind;

typedef enum Passing {
  PASS_PLAIN,
  PASS_BYVAL,
  PASS_SRET,
  PASS_BYREF,
  PASS_INALLOCA,
  PASS_PREALLOCATED,
} Passing;

enum { MAX_MEMBERS = 4, ADDRESS_SPACES = 2, MAX_PALETTE = 13, SIGNATURES = 3, MAX_TYPES = 400 };

// Types are compared by address, although two Types may spell the same LLVM type.
struct Type {
  TypeKind kind;
  unsigned count;   // of elements, members or parameters; a pointer's address space
  unsigned leaves;  // how many scalars a constant of the type holds
  bool packed;      // of a struct
  bool variadic;    // of a function
  const char *name; // the whole spelling; NULL if it follows from the parts
  Type *element;    // also a pointer's pointee and a function's result
  Type *members[MAX_MEMBERS];
  Type *pointers[ADDRESS_SPACES]; // to this type, once asked for

  // What calls and callees of a function type agree on.
  const char *convention;
  Passing passing; // of the last parameter
  Type *passed;    // the type that goes with `passing`
  Type *resolver;  // the type of an ifunc's resolver, once asked for
};

struct TypeTable {
  Type *none, *token, *i1, *i8, *i32, *i64, *f32, *f64;
  Type *bytes;                                // i8* or ptr
  Type *exception, *exchanged;                // what landingpad and cmpxchg yield
  Type *ints, *floats, *scalable, *addresses; // vectors
  Type *action;                               // void ()
  Type *handle; // a named struct that some modules leave opaque, or NULL
  Type *palette[MAX_PALETTE];
  unsigned palette_count;
  Type *signatures[SIGNATURES];
  unsigned count;
  Type all[MAX_TYPES];
};

// Fills gen->types and writes the definitions of the named structs.
void gen_plan_types(Generator *gen);

void emit_type(Generator *gen, const Type *type);

Type *gen_pointer_in(Generator *gen, Type *pointee, unsigned address_space);
static inline Type *gen_pointer(Generator *gen, Type *pointee) {
  return gen_pointer_in(gen, pointee, 0);
}

// A type of the palette: one that can be stored and has constants.
Type *gen_data_type(Generator *gen);
// A named struct of the palette. There is one if the module has FEATURE_NAMED_STRUCTS.
Type *gen_named_struct(Generator *gen);
Type *gen_signature(Generator *gen);
Type *gen_resolver_type(Generator *gen, Type *signature);

static inline bool is_aggregate(const Type *type) {
  return (type->kind == TYPE_STRUCT || type->kind == TYPE_ARRAY) && type->count > 0;
}

static inline Type *member_type(const Type *aggregate, unsigned index) {
  return aggregate->kind == TYPE_STRUCT ? aggregate->members[index] : aggregate->element;
}
