// A variable, function, alias or ifunc as pieces of text, to be changed and written back.
// Pointer types are written with their element, which every release reads.
#pragma once

#include "triage/vary/variation.h"

typedef enum GlobalKind { AS_VARIABLE, AS_FUNCTION, AS_ALIAS, AS_IFUNC, AS_KIND_COUNT } GlobalKind;

// In the order in which they are written.
typedef enum Property {
  PROPERTY_LINKAGE,
  PROPERTY_PREEMPTION,
  PROPERTY_VISIBILITY,
  PROPERTY_DLL_STORAGE,
  PROPERTY_THREAD_LOCAL,
  PROPERTY_UNNAMED_ADDR,
  PROPERTY_EXTERNALLY_INITIALIZED,
  PROPERTY_CONSTANT,
  PROPERTY_SECTION,
  PROPERTY_PARTITION,
  PROPERTY_COMDAT,
  PROPERTY_ALIGN,
  PROPERTY_GC,
  PROPERTY_PREFIX,
  PROPERTY_PROLOGUE,
  PROPERTY_PERSONALITY,
  PROPERTY_COUNT
} Property;

enum { MAX_ATTACHMENTS = 8 };

// A piece that is absent is "".
typedef struct Global {
  Statement *statement; // that it was read from
  GlobalKind kind;
  bool defined;
  unsigned space;
  const char *name; // with its sigil
  const char *type; // of its value
  const char *properties[PROPERTY_COUNT];
  const char *value;     // an initializer; an aliasee or a resolver with its type; or a new body
  const char *signature; // of a function: from its calling convention to its parameters
  const char *attributes;
  const char *attachments[MAX_ATTACHMENTS];
  unsigned attachment_count;
} Global;

// Whether the statement is a global other than an intrinsic or one of LLVM's own lists.
bool global_is_ordinary(const Statement *statement);
// False if the statement is NULL, no global, or not understood.
bool global_read(Variation *variation, Statement *statement, Global *global);
bool global_pick(Variation *variation, const CaseModule *module, Global *global);

// Leaves out the properties that its kind and linkage do not allow. A function that keeps its body
// is printed up to the opening brace.
const char *global_print(Variation *variation, Global global);

// Puts `changed` in the place of `old`. If its type differs, each use is cast or takes that type.
void global_write(Variation *variation, const Global *old, const Global *changed);

// A random value for a property that names nothing; "" for the others.
const char *global_draw_property(Variation *variation, Property property);
// Makes it a function if `type` is a function type, else a variable, with a body or an initializer
// to match.
void global_make_object(Variation *variation, Global *global, const char *type);

const char *global_pointer_type(Variation *variation, const Global *global);
const char *pointer_type(Variation *variation, const char *element, unsigned space);
bool type_is_pointer(const char *type);
bool type_is_function(const char *type);
unsigned type_address_space(const char *pointer);
// A constant of pointer type `from`, as one of pointer type `to`.
const char *pointer_cast(Variation *variation, const char *from, const char *value, const char *to);
