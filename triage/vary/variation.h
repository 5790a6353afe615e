// One mutation of a case in the making: its outline, and the text to put in place of parts of it.
#pragma once

#include "core/random.h"
#include "triage/reduce/steps.h"
#include "triage/reduce/syntax.h"

#include <string.h>

typedef struct Variation {
  Outline *outline;
  const Case *donor; // or NULL
  Random *random;
  GArray *splices;
  GPtrArray *rewritten;   // the Statements of the globals that global_write has replaced
  const CaseModule *twin; // a module to add a copy of, or NULL
  const char *twin_name;
  bool cuts;
} Variation;

Variation *variation_new(const Case *source, const Case *donor, Random *random);
void variation_free(Variation *variation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Variation, variation_free)

// The edited case, or NULL if the edits change nothing. The edits are then forgotten.
Case *variation_finish(Variation *variation);

// Starts a mutation that is made with triage/reduce/edit.h rather than with splices.
Outline *variation_cut(Variation *variation);

// Edits. Of two that overlap, the one that starts first wins.
void splice_tokens(Variation *variation, const Token *first, const Token *end, const char *text);
void splice_before(Variation *variation, const Token *token, const char *text);
void splice_after(Variation *variation, const Token *token, const char *text);
void splice_entity(Variation *variation, const CaseModule *module, const char *text); // at its end
// A type's definition goes before the module's first entity, since constants need it.
void splice_type(Variation *variation, const CaseModule *module, const char *text);
// `text` may hold several lines. A step that is left empty is dropped.
void splice_step(Variation *variation, unsigned step, size_t offset, size_t length,
                 const char *text);

// Text that lasts as long as the variation.
const char *text_format(Variation *variation, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *text_copy(Variation *variation, const char *text, size_t length);
const char *text_of(Variation *variation, const Token *first, const Token *end);
// One of the choices, each of which is followed by `separator`.
const char *text_choose(Variation *variation, const char *choices, char separator);
// Replaces $T and $V, and each $N by one fresh number.
const char *text_fill(Variation *variation, const char *pattern, const char *type,
                      const char *value);

// A number for names and nodes that the case is unlikely to have.
static inline unsigned variation_fresh(Variation *variation) {
  return 10000 + random_below(variation->random, 90000);
}

static inline bool variation_chance(Variation *variation, unsigned percent) {
  return random_percent(variation->random, percent);
}

// For picking one of several in one pass: whether the next candidate replaces the pick so far.
static inline bool variation_prefers(Variation *variation, unsigned *seen) {
  return random_below(variation->random, ++*seen) == 0;
}

// These return NULL if nothing fits. A NULL `module` stands for any.
typedef bool StatementTest(const Statement *statement);
typedef bool TokenTest(Token *token);
Statement *pick_statement(Variation *variation, const CaseModule *module, StatementTest *fits);
Token *pick_token(Variation *variation, const CaseModule *module, TokenTest *fits);
const CaseModule *pick_module(Variation *variation);

static inline bool text_is(const char *text, const char *other) {
  return strcmp(text, other) == 0;
}

static inline bool module_mentions(const CaseModule *module, const char *text) {
  return strstr(module->text->str, text) != nullptr;
}
