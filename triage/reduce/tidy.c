// Passes that make a small case easier to read.
#include "triage/reduce/pass.h"

enum { INLINED_TOKENS = 40 };

// Named metadata may list only numbered tuples.
static bool can_inline(Site site) {
  const Statement *statement = site.statement;
  const Token *contents = syntax_contents(statement);
  if (!statement_is_passive(statement) || !statement->symbol || !statement->symbol->uses ||
      statement->pinned || !contents || statement->end - contents > INLINED_TOKENS)
    return false;
  const Token *use = statement->symbol->uses;
  return statement->kind != STATEMENT_NODE || (contents == statement->opcode && !use->next_use &&
                                               use->statement->kind != STATEMENT_NAMED_METADATA);
}

// What holds or is held by an inlined definition waits for the next round, which rules out cycles.
static void inline_definition(Outline *, Site site) {
  Symbol *symbol = site.statement->symbol;
  for (const Token *token = site.statement->first; token < site.statement->end; token++)
    if (token_use(token) && (token->symbol == symbol || token->symbol->inlined))
      return;
  symbol->inlined = true;
}

const Pass inline_definitions = {.fits = can_inline, .apply = inline_definition};

static bool starts_module(Site site) {
  return site.token[-1].kind == TOKEN_END;
}

static void sort_module(Outline *outline, Site site) {
  // Functions stand before variables, for LLVM's parser fails on some forward references to them.
  static const uint8_t order[] = {
      [STATEMENT_TYPE] = 1,       [STATEMENT_COMDAT] = 2,         [STATEMENT_DECLARE] = 3,
      [STATEMENT_DEFINE] = 4,     [STATEMENT_VARIABLE] = 5,       [STATEMENT_ALIAS] = 6,
      [STATEMENT_ATTRIBUTES] = 7, [STATEMENT_NAMED_METADATA] = 8, [STATEMENT_NODE] = 9};
  enum { KIND_SHIFT = 60 };
  for (Statement *entity = site.statement;
       entity < outline->statements_end && entity->module == site.statement->module;
       entity = entity->last + 1) {
    entity->rank = (uint64_t)order[entity->kind] << KIND_SHIFT;
    if (site.variant == SORT_BY_KIND_AND_SHAPE)
      entity->rank |= tokens_shape(entity->first, entity->last->end) >> (64 - KIND_SHIFT);
  }
}

const Pass sort_entities = {
    .fits = starts_module, .apply = sort_module, .extra_variants = SORT_BY_KIND};

// This pass fits every module, so it also drops the comments if no other pass has.
static void renumber_module(Outline *outline, Site site) {
  long next[STATEMENT_NODE + 1] = {};
  for (Statement *statement = site.statement;
       statement < outline->statements_end && statement->module == site.statement->module;
       statement++)
    if (statement_is_passive(statement) && statement->symbol &&
        statement->symbol->number != NO_NUMBER)
      statement->symbol->new_number = next[statement->kind]++;
}

const Pass renumber_definitions = {.fits = starts_module, .apply = renumber_module};
