// Passes that give symbols and strings names which depend only on their order.
#include "triage/reduce/pass.h"

#include <string.h>
#include <xxhash.h>

static bool is_intrinsic(const Symbol *symbol) {
  return g_str_has_prefix(symbol->name.text, "llvm.");
}

static bool has_earlier_namesake(const Outline *outline, const Symbol *symbol) {
  const GPtrArray *modules = outline->source->modules;
  for (unsigned i = 0; modules->pdata[i] != symbol->name.scope; i++)
    if (outline_find(outline, modules->pdata[i], symbol->token))
      return true;
  return false;
}

static bool is_shared_name(Site site) {
  const Statement *statement = site.statement;
  return (statement_is_global(statement) || statement->kind == STATEMENT_TYPE) &&
         statement->symbol && statement->symbol->number == NO_NUMBER;
}

static void separate(Outline *outline, Site site) {
  Symbol *symbol = site.statement->symbol;
  if (has_earlier_namesake(outline, symbol))
    symbol->new_name = edit_fresh_name(outline, '@') + 1;
}

// Renames a symbol that has a namesake in another module, so that only needed clashes stay.
const Pass separate_namesakes = {.fits = is_shared_name, .apply = separate};

static bool has_reserved_name(Site site) {
  return statement_is_global(site.statement) && site.statement->symbol &&
         is_intrinsic(site.statement->symbol);
}

static void drop_reserved_prefix(Outline *outline, Site site) {
  Symbol *symbol = site.statement->symbol;
  symbol->new_name = edit_format(outline, "plain%.*s", (int)symbol->name.length, symbol->name.text);
}

// Makes an intrinsic, or a list such as llvm.used, an ordinary global.
const Pass plain_intrinsics = {
    .fits = has_reserved_name, .apply = drop_reserved_prefix, .group = pass_name_group};

// The letters in turn, and then the first of them with a number.
static const char *nth_name(Outline *outline, const char *letters, unsigned index) {
  return index < strlen(letters) ? edit_format(outline, "%c", letters[index])
                                 : edit_format(outline, "%c%u", *letters, index + 1);
}

typedef enum Series { FUNCTIONS, VARIABLES, COMDATS, TYPES, VALUES, BLOCKS, SERIES_COUNT } Series;

static const char *const letters[SERIES_COUNT] = {[FUNCTIONS] = "fghijk", [VARIABLES] = "xyzwut",
                                                  [COMDATS] = "cde",      [TYPES] = "TUVW",
                                                  [VALUES] = "v",         [BLOCKS] = "b"};

// SERIES_COUNT for a symbol that is not renamed.
static Series series_of(const Symbol *symbol) {
  static const Series by_kind[STATEMENT_NODE + 1] = {[STATEMENT_VARIABLE] = VARIABLES,
                                                     [STATEMENT_ALIAS] = VARIABLES,
                                                     [STATEMENT_LABEL] = BLOCKS,
                                                     [STATEMENT_INSTRUCTION] = VALUES,
                                                     [STATEMENT_NAMED_METADATA] = SERIES_COUNT,
                                                     [STATEMENT_TYPE] = TYPES,
                                                     [STATEMENT_COMDAT] = COMDATS,
                                                     [STATEMENT_ATTRIBUTES] = SERIES_COUNT,
                                                     [STATEMENT_NODE] = SERIES_COUNT};
  const bool is_implicit = !symbol->token && (symbol->parameter || !symbol->uses);
  if (is_implicit || is_intrinsic(symbol))
    return SERIES_COUNT;
  return symbol->parameter ? VALUES : by_kind[symbol->statement->kind];
}

enum { WHOLE_NAMES, STEMS };

// LLVM makes a name unique by adding a dot and a number, so @x and @x.1 may have to stay related.
static uint32_t renamed_length(const Symbol *symbol, unsigned variant) {
  const char *dot = memchr(symbol->name.text, '.', symbol->name.length);
  return variant == STEMS && dot && dot > symbol->name.text && *symbol->name.text != '"'
             ? (uint32_t)(dot - symbol->name.text)
             : symbol->name.length;
}

// Equal for the symbols that must keep one name: across modules, and for a comdat and its key.
static uint64_t name_key(const Symbol *symbol, unsigned variant) {
  const Series series = series_of(symbol);
  uint64_t seed = series == TYPES;
  if (series >= VALUES || symbol->number != NO_NUMBER)
    seed += (uintptr_t)symbol->name.scope;
  return XXH3_64bits_withSeed(symbol->name.text, renamed_length(symbol, variant), seed);
}

static void plan_names(Outline *outline, unsigned variant, bool comdats, GHashTable *plan) {
  unsigned counts[SERIES_COUNT] = {};
  const void *function = nullptr;
  for (unsigned i = 0; i < outline->symbols->len; i++) {
    const Symbol *symbol = outline->symbols->pdata[i];
    const Series series = series_of(symbol);
    if (series == SERIES_COUNT || (series == COMDATS) != comdats)
      continue;
    if (series >= VALUES && function != symbol->name.scope) {
      function = symbol->name.scope;
      counts[VALUES] = counts[BLOCKS] = 0;
    }
    void *key = GSIZE_TO_POINTER(name_key(symbol, variant));
    if (!g_hash_table_contains(plan, key))
      g_hash_table_insert(plan, key, (char *)nth_name(outline, letters[series], counts[series]++));
  }
}

// The symbol that the site defines, or the entry block that the site's opening brace implies.
static Symbol *defined_symbol(Site site) {
  const Statement *next = site.statement + 1;
  if (site.token + 1 == site.statement->end && next->kind == STATEMENT_LABEL &&
      next->first == next->end)
    return next->symbol;
  return token_use(site.token) ? nullptr : site.token->symbol;
}

static bool has_name(Site site) {
  const Symbol *symbol = defined_symbol(site);
  return symbol && series_of(symbol) != SERIES_COUNT;
}

static uint64_t name_group(Site site) {
  return name_key(defined_symbol(site), site.variant);
}

static void plan_symbols(Outline *outline, unsigned variant, GHashTable *plan) {
  plan_names(outline, variant, false, plan);
  plan_names(outline, variant, true, plan);
}

static void rename_symbol(Outline *outline, Site site) {
  Symbol *symbol = defined_symbol(site);
  const uint32_t length = renamed_length(symbol, site.variant);
  symbol->new_name = edit_format(
      outline, "%s%.*s", (char *)g_hash_table_lookup(site.plan, GSIZE_TO_POINTER(name_group(site))),
      (int)(symbol->name.length - length), symbol->name.text + length);
}

const Pass rename_symbols = {.for_tokens = true,
                             .plan = plan_symbols,
                             .fits = has_name,
                             .apply = rename_symbol,
                             .group = name_group,
                             .extra_variants = STEMS};

// Without its label the block takes a number, which the function's other numbers must allow.
static bool is_idle_entry_label(Site site) {
  const Statement *label = site.statement;
  return label->kind == STATEMENT_LABEL && label == label->function + 1 && label->symbol->token &&
         !label->symbol->uses;
}

static void drop_label(Outline *outline, Site site) {
  site.statement->symbol->redefined = true;
  site.statement->dropped = true;
  edit_cut(outline, site.statement->first, site.statement->end);
}

const Pass drop_entry_labels = {.fits = is_idle_entry_label, .apply = drop_label};

static bool is_text(const Token *token) {
  return token->kind == TOKEN_STRING && *token->text != 'c' && token->statement &&
         token->statement->kind != STATEMENT_OTHER && token->length > 2;
}

static bool has_text(Site site) {
  return is_text(site.token);
}

static void plan_strings(Outline *outline, [[maybe_unused]] unsigned variant, GHashTable *plan) {
  for (Token *token = outline->tokens; token < outline->tokens_end; token++) {
    if (!is_text(token))
      continue;
    void *key = GSIZE_TO_POINTER(tokens_hash(token, token + 1));
    if (!g_hash_table_contains(plan, key))
      g_hash_table_insert(plan, key,
                          (char *)nth_name(outline, "abcdefgh", g_hash_table_size(plan)));
  }
}

static void rename_string(Outline *outline, Site site) {
  const char *name = g_hash_table_lookup(site.plan, GSIZE_TO_POINTER(pass_token_group(site)));
  edit_replace(outline, site.token, site.token + 1,
               edit_format(outline, "%s\"%s\"", *site.token->text == '!' ? "!" : "", name));
}

// Equal strings stay equal, and different ones different.
const Pass rename_strings = {.for_tokens = true,
                             .plan = plan_strings,
                             .fits = has_text,
                             .apply = rename_string,
                             .group = pass_token_group};
