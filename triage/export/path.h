// The C++ that walks a witness's path, with a variable for each object on the way.
#pragma once

#include "core/description.h"
#include "core/witness.h"
#include "triage/export/program.h"

// How C++ holds an object.
typedef enum Form {
  FORM_ENTITY, // a value or metadata: an Entity, or a pointer that converts to one
  FORM_POINTER,
  FORM_ATTRIBUTE_LIST,
  FORM_ATTRIBUTE_SET,
  FORM_ATTRIBUTE,
  FORM_SLOT
} Form;

typedef struct Place {
  const char *code; // NULL if C++ cannot get there
  Form form;
  Sort sort;
  const char *label;    // the sort's
  const char *words;    // "operand 2 of the MDTuple"
  const char *holder;   // the variable of the object before it
  const char *function; // the variable of the function that a local must be in, or NULL
} Place;

static inline bool is_operation(Kind kind) {
  return kind == KIND_INSTRUCTION || kind == KIND_EXPRESSION;
}
static inline bool is_global_kind(Kind kind) {
  return kind >= KIND_VARIABLE && kind <= KIND_FUNCTION;
}

// The class of a value or of metadata, or NULL. It raises program->since if the class is new.
const char *path_class(Program *program, Kind kind, const char *label);

// Writes all hops but the last, whose place may hold nothing. If another release has something else
// on the way, the program ends with success. With `by_lists` it searches lists, since a module's
// name table may be what is wrong.
Place path_walk(Program *program, const Witness *witness, const Path *path, bool by_lists);

// Writes a variable for an object that must be there, and of the sort that the path found.
Place path_reach(Program *program, Place place);
