// The syntax of a step: one line, read by the rows of core/step_table.h.
//
//   modules    a
//   values     a:@g   a:@"odd name"   a:@0   a:@f:%x   a:@f:#2 (instruction, from 0)
//              a:"i32 7" (a typed constant)   null, undef, poison (of the other value's type)
//   metadata   !n (held)   a:!named   !"text"   null   any constant
//   slots      $h (a handle or a map)
//   paths      X/1 is operand 1 of X (a variable's initializer is its operand 0);
//              X/!kind is the attachment of that kind
#pragma once

#include "core/error.h"
#include "core/step_table.h"

#include <stdint.h>

// What an operand must be. The name in a row's syntax is the ID with '-' for '_'.
#define OPERAND_TABLE(OPERAND)                                                                     \
  OPERAND(PART, "the name of one of the case's modules")                                           \
  OPERAND(MODULE, "a module")                                                                      \
  OPERAND(OTHER_MODULE, "another module")                                                          \
  OPERAND(ANY_MODULE, "a module")                                                                  \
  OPERAND(SOURCE, "a module, which the step consumes")                                             \
  OPERAND(LAZY, "a lazily loaded module")                                                          \
  OPERAND(NEW_MODULE, "a name for a new module")                                                   \
  OPERAND(SYMBOL, "a global of the source module, such as @g")                                     \
  OPERAND(NEW_SYMBOL, "a name for a new global, such as @g")                                       \
  OPERAND(VALUE, "a value, such as a:@g")                                                          \
  OPERAND(UNUSED, "a global, a block or an instruction")                                           \
  OPERAND(USED, "a global or an argument")                                                         \
  OPERAND(REPLACEMENT, "a value, null, undef or poison")                                           \
  OPERAND(CONSTANT, "a constant")                                                                  \
  OPERAND(GLOBAL, "a global, such as a:@g")                                                        \
  OPERAND(FUNCTION, "a function, such as a:@f")                                                    \
  OPERAND(ARGUMENT, "an argument, such as a:@f:%x")                                                \
  OPERAND(BLOCK, "a block, such as a:@f:%entry")                                                   \
  OPERAND(CALL, "a call or an invoke, such as a:@f:#0")                                            \
  OPERAND(OWNER, "an instruction, a variable or a function")                                       \
  OPERAND(SLOT, "a handle, a map or a held node, such as $h or !n")                                \
  OPERAND(MAP, "a map, such as $m")                                                                \
  OPERAND(NEW_SLOT, "a name for a new handle or map, such as $h")                                  \
  OPERAND(NEW_NODE, "a name for a new held node, such as !n")                                      \
  OPERAND(NODE, "a metadata node, such as !n or a:!named/0")                                       \
  OPERAND(TUPLE, "a metadata tuple, such as !n")                                                   \
  OPERAND(TEMPORARY, "a temporary node, such as !t")                                               \
  OPERAND(UNRESOLVED, "a metadata node, such as !n")                                               \
  OPERAND(METADATA, "a node, a constant, !\"text\" or null")                                       \
  OPERAND(INDEX, "a number")                                                                       \
  OPERAND(WORD, "a name")                                                                          \
  OPERAND(CHOICE, "a word from the list")                                                          \
  OPERAND(PIPELINE, "passes in opt's syntax, such as cgscc(inline),globaldce")                     \
  OPERAND(TEXT, "any name, in quotes if it has spaces")                                            \
  OPERAND(FILE, "the path of a pass plugin, in quotes if it has spaces")

typedef enum OperandType {
#define OPERAND(ID, description) OPERAND_##ID,
  OPERAND_TABLE(OPERAND)
#undef OPERAND
      OPERAND_TYPE_COUNT
} OperandType;

enum { CLAUSE_MAX_OPERANDS = 3, ROW_MAX_CLAUSES = 8, STEP_MAX_OPERANDS = 256 };

typedef struct Clause {
  Keyword keyword;
  OperandType operands[CLAUSE_MAX_OPERANDS];
  unsigned operand_count;
  bool last_operand_repeats; // it may stand any number of times, none included
  bool repeats;
} Clause;

typedef enum StepGroup {
  GROUP_MODULES,
  GROUP_CLONING,
  GROUP_EDITING,
  GROUP_HOLDING,
  GROUP_MAPPING,
  GROUP_METADATA,
  GROUP_ON_REQUEST, // their weight is 0
  GROUP_COUNT
} StepGroup;

typedef enum StepEffect {
  // What a step is for. A variation of a case may exchange two steps that share a purpose.
  MERGES = 1 << 0, // moves the contents of one module into another
  REPLACES = 1 << 1,
  CLONES = 1 << 2,
  COPIES_MODULE = 1 << 3,
  REMOVES = 1 << 4,
  MAKES_NODE = 1 << 5,
  STEP_PURPOSES = (1 << 6) - 1,

  BRINGS_MODULE = 1 << 6,    // makes a module without using another
  CONSUMES_OPERAND = 1 << 7, // its first operand is gone afterwards, so it cannot be repeated
  MIXES_TARGETS = 1 << 8,    // its first two operands may lie in modules for different targets
  ONLY_ADDS = 1 << 9,        // all that exists stays as it is, unless reuse-distinct is given
  ONLY_HOLDS = 1 << 10,      // its operands stay as they are, so their modules need no comparison
  // A Linker's caches do not follow edits to its destination, so by default a step discards the
  // Linkers of the modules that it touches.
  KEEPS_LINKERS = 1 << 11,
  SPOILS_ALL_LINKERS = 1 << 12,  // it may edit metadata, which any Linker may have cached
  KEEPS_STRUCTS_APART = 1 << 13, // no two modules come to share a struct, unless lazy is given
  ALLOWS_DETACHED = 1 << 14,     // its model copes with a cloned instruction that is in no block
} StepEffect;

typedef struct StepRow {
  const char *name, *syntax, *summary;
  StepKind family;
  StepGroup group;
  unsigned effects;
  unsigned weight;
  Clause clauses[ROW_MAX_CLAUSES]; // the first has no keyword
  unsigned clause_count;
  char **choices; // the words of its CHOICE, or NULL
} StepRow;

// A piece of the step's line, which must outlive the Step.
typedef struct StepOperand {
  const char *text;
  uint32_t length;
  OperandType type;
  Keyword clause;
} StepOperand;

typedef struct Step {
  StepKind kind;
  uint64_t keywords; // a bit for each Keyword given
  unsigned operand_count;
  StepOperand operands[STEP_MAX_OPERANDS]; // in the order written
} Step;

const StepRow *step_row(StepKind kind);
bool step_has_effect(StepKind kind, StepEffect effect);
// The name under which the step's faults are reported. STEP_KIND_COUNT is the teardown.
const char *step_family(StepKind kind);
const char *step_keyword_name(Keyword keyword);
const char *step_operand_description(OperandType type);

// The position of a CHOICE among the row's words, or -1.
int step_choice(StepKind kind, const char *text, size_t length);

// A word that starts with ';' begins a comment. The error names the cause, but no place.
bool step_parse(const char *line, Step *step, GError **error);

// Appends the step, without a line end, its clauses in the row's order.
void step_print(const Step *step, GString *out);

// Whether the operand is a name for something that the step makes.
static inline bool operand_is_new(OperandType type) {
  return type == OPERAND_NEW_MODULE || type == OPERAND_NEW_SYMBOL || type == OPERAND_NEW_SLOT ||
         type == OPERAND_NEW_NODE;
}

// A PIPELINE, a TEXT or a FILE is any text: bare, or in quotes with a backslash before '"' and
// '\\'.
static inline bool operand_is_text(OperandType type) {
  return type >= OPERAND_PIPELINE;
}
char *step_read_text(const StepOperand *operand);
// Appends a space and the text.
void step_append_text(const char *text, GString *out);

// Whether a module or a slot may have this name.
bool step_is_plain_name(const char *name);

static inline bool step_has(const Step *step, Keyword keyword) {
  return step->keywords >> keyword & 1;
}
