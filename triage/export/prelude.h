// Copies into a program what it uses of the adapter's C++ and of triage/export/helpers.hpp.
//
// A paragraph whose first line is "// export: NAME..." is copied if the program, or a paragraph
// that is copied, has one of the names. It holds no blank line and uses only earlier paragraphs. An
// #include with a comment is copied likewise if the comment lists a name in use, or is empty.
#pragma once

#include <glib.h>

enum { MOST_PARAMETERS = 16 };

// Types are spelled as in the source, such as "Module &".
typedef struct Parameter {
  const char *type, *name;
  bool has_default;
} Parameter;

typedef struct Signature {
  const char *result;
  Parameter parameters[MOST_PARAMETERS + 1]; // the last has no type
} Signature;

// Appends the includes and the definitions that `code` needs.
void prelude_print(const char *code, GString *out);

// The signature of an inline function that is marked for export. `strings` owns its text.
Signature prelude_signature(const char *function, GStringChunk *strings);
