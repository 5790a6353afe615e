// Passes that make a small case easier to read.
#include "triage/reduce/pass.h"

#include <string.h>
#include <xxhash.h>

enum { LONG_NAME = 8, LONG_STRING = 24, INLINED_TOKENS = 40 };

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
static void inline_definition(Outline *outline G_GNUC_UNUSED, Site site) {
  Symbol *symbol = site.statement->symbol;
  for (const Token *token = site.statement->first; token < site.statement->end; token++)
    if (token_use(token) && (token->symbol == symbol || token->symbol->inlined))
      return;
  symbol->inlined = true;
}

const Pass inline_definitions = {.fits = can_inline, .apply = inline_definition};

static bool has_odd_name(Site site) {
  const Symbol *symbol = site.token->symbol;
  return symbol && !token_use(site.token) && !g_str_has_prefix(symbol->name.text, "llvm.") &&
         (symbol->name.length > LONG_NAME || *symbol->name.text == '"');
}

static uint64_t name_text(Site site) {
  return XXH3_64bits(site.token->symbol->name.text, site.token->symbol->name.length);
}

static bool is_taken(const Outline *outline, const char *name) {
  for (unsigned i = 0; i < outline->symbols->len; i++) {
    const Symbol *symbol = outline->symbols->pdata[i];
    if (symbol->new_name ? symbol->new_name == name
                         : symbol->name.length == strlen(name) &&
                               memcmp(symbol->name.text, name, strlen(name)) == 0)
      return true;
  }
  return false;
}

static const char *initial(const Symbol *symbol) {
  static const char *const initials[STATEMENT_NODE + 1] = {
      [STATEMENT_DECLARE] = "f", [STATEMENT_DEFINE] = "f",         [STATEMENT_LABEL] = "b",
      [STATEMENT_TYPE] = "T",    [STATEMENT_NAMED_METADATA] = "n", [STATEMENT_INSTRUCTION] = "v"};
  const char *known = symbol->parameter ? "v" : initials[symbol->statement->kind];
  return known ? known : "g";
}

// Everything of that name gets the same new one, so modules and comdats still match.
static void shorten_name(Outline *outline, Site site) {
  const Symbol *symbol = site.token->symbol;
  if (symbol->new_name)
    return;
  const char *name = NULL;
  for (long number = 1; !name || is_taken(outline, name); number++)
    name = edit_number_text(outline, initial(symbol), number);
  for (unsigned i = 0; i < outline->symbols->len; i++) {
    Symbol *other = outline->symbols->pdata[i];
    if (other->name.length == symbol->name.length &&
        memcmp(other->name.text, symbol->name.text, symbol->name.length) == 0)
      other->new_name = name;
  }
}

const Pass shorten_names = {
    .for_tokens = true, .fits = has_odd_name, .apply = shorten_name, .group = name_text};

static bool is_long_string(Site site) {
  return site.token->kind == TOKEN_STRING && *site.token->text != 'c' &&
         site.token->length > LONG_STRING;
}

static uint64_t string_text(Site site) {
  return tokens_hash(site.token, site.token + 1);
}

// Equal strings stay equal, and different ones most likely different.
static void shorten_string(Outline *outline, Site site) {
  g_autofree char *text = g_strdup_printf("%s\"s%u\"", *site.token->text == '!' ? "!" : "",
                                          (unsigned)(string_text(site) % 1000));
  edit_replace(outline, site.token, site.token + 1,
               g_string_chunk_insert_const(outline->strings, text));
}

const Pass shorten_strings = {
    .for_tokens = true, .fits = is_long_string, .apply = shorten_string, .group = string_text};

static bool starts_module(Site site) {
  return site.token[-1].kind == TOKEN_END;
}

// As it fits every module, this is also what removes the comments if nothing else has.
static void renumber_module(Outline *outline, Site site) {
  long next[STATEMENT_NODE + 1] = {0};
  for (Statement *statement = site.statement;
       statement < outline->statements_end && statement->module == site.statement->module;
       statement++)
    if (statement_is_passive(statement) && statement->symbol &&
        statement->symbol->number != NO_NUMBER)
      statement->symbol->new_number = next[statement->kind]++;
}

const Pass renumber_definitions = {.fits = starts_module, .apply = renumber_module};
