// A C++ program while it is written: its statements, its variables and the text that it quotes.
#pragma once

#include "core/case.h"

// Before this release, debug records are calls of intrinsics.
enum { FIRST_RELEASE_WITH_RECORDS = 19 };

typedef enum Holding { HOLDS_MODULE, HOLDS_HANDLE, HOLDS_MAP, HOLDS_NODE } Holding;

// A module or a slot of the case.
typedef struct Variable {
  const char *name;       // in the case
  const char *identifier; // in C++
  Holding holding;
  bool gone, lazy, temporary, detached;
  bool may_be_lost;    // a link that fails destroys the module
  const char *linkers; // the variable of the Linkers that serve a module, or NULL
} Variable;

typedef struct Program {
  const Case *test_case;
  GString *modules; // the definitions of the modules' texts
  GString *code;    // the statements
  unsigned depth;   // of braces
  bool links;
  unsigned since, before;  // the releases on which the final check makes sense; 0 for any
  GPtrArray *variables;    // of Variable, oldest first
  GHashTable *identifiers; // those that are taken
  GStringChunk *strings;   // owns every string that the functions below return
} Program;

Program *program_new(const Case *test_case);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

static inline void program_require(Program *program, unsigned release) {
  program->since = MAX(program->since, release);
}

const char *program_format(Program *program, const char *format, ...) G_GNUC_PRINTF(2, 3);
// Appends statements. They are indented by their braces, and long ones are broken.
void program_write(Program *program, const char *format, ...) G_GNUC_PRINTF(2, 3);

// A C++ expression for any bytes, and for a string.
const char *program_quote_bytes(Program *program, const char *bytes, size_t length);
const char *program_quote(Program *program, const char *text);
// The text as lines of comment.
const char *program_comment(Program *program, const char *text);

// `wish`, with a number if it is taken.
const char *program_identifier(Program *program, const char *wish);
Variable *program_declare(Program *program, const char *name, Holding holding);
// The newest module, or the newest slot, of that name. The case has run, so there is one.
Variable *program_module(const Program *program, const char *name);
Variable *program_slot(const Program *program, const char *name);

// Defines a constant for the text of one of the case's modules, and returns its name.
const char *program_module_text(Program *program, const char *name);
