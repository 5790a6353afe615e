#include "triage/reduce/outline.h"

#include "triage/reduce/edit.h"
#include "triage/reduce/mentions.h"
#include "triage/reduce/statements.h"
#include "triage/reduce/syntax.h"

#include <string.h>
#include <xxhash.h>

// @"a" and @a are one name.
static Name unquoted(const Name *name) {
  Name plain = *name;
  if (plain.length > 2 && *plain.text == '"' && !g_ascii_isdigit(plain.text[1])) {
    plain.text++;
    plain.length -= 2;
  }
  return plain;
}

static guint hash_name(const void *pointer) {
  Name name = unquoted(pointer);
  return (guint)XXH3_64bits_withSeed(name.text, name.length, (uintptr_t)name.scope + name.sigil);
}

static gboolean names_equal(const void *left, const void *right) {
  Name a = unquoted(left);
  Name b = unquoted(right);
  return a.scope == b.scope && a.sigil == b.sigil && a.length == b.length &&
         memcmp(a.text, b.text, a.length) == 0;
}

static Name name_of(const void *scope, const Token *token) {
  if (token->kind == TOKEN_LABEL)
    return (Name){scope, '%', token->text, token->length - 1};
  return (Name){scope, *token->text, token->text + 1, token->length - 1};
}

Symbol *outline_find(const Outline *outline, const void *scope, const Token *token) {
  Name name = name_of(scope, token);
  return token->length ? g_hash_table_lookup(outline->names, &name) : nullptr;
}

static long number_of(Name name) {
  bool is_number =
      name.length && name.length < 10 && strspn(name.text, "0123456789") >= name.length;
  return is_number ? (long)g_ascii_strtoll(name.text, nullptr, 10) : NO_NUMBER;
}

static Symbol *define(Outline *outline, Statement *statement, Name name, Token *token) {
  Symbol *symbol = g_new(Symbol, 1);
  *symbol = (Symbol){.name = name, .number = number_of(name), .statement = statement};
  symbol->token = token;
  long taken = name.sigil == '!' ? symbol->number : NO_NUMBER;
  const uint32_t prefix = strlen(FRESH_PREFIX);
  if (name.length > prefix && memcmp(name.text, FRESH_PREFIX, prefix) == 0)
    taken = number_of((Name){.text = name.text + prefix, .length = name.length - prefix});
  outline->first_fresh = MAX(outline->first_fresh, taken + 1);
  if (token)
    token->symbol = symbol;
  g_ptr_array_add(outline->symbols, symbol);
  g_hash_table_add(outline->names, symbol);
  return symbol;
}

// A parameter or a block without a name takes the next number.
static Symbol *define_local(Outline *outline, Statement *statement, Token *token, long *next) {
  Name name = {.scope = statement->function, .sigil = '%'};
  if (token) {
    name = name_of(name.scope, token);
  } else {
    name.text = edit_number_text(outline, "", *next);
    name.length = (uint32_t)strlen(name.text);
  }
  Symbol *symbol = define(outline, statement, name, token);
  if (symbol->number != NO_NUMBER)
    *next = symbol->number + 1;
  return symbol;
}

static void define_locals(Outline *outline, Statement *function) {
  long next = 0;
  Token *open = syntax_parameters(function);
  for (Token *item = open ? open + 1 : nullptr; item && item < open->partner;) {
    Token *end = syntax_item_end(item);
    Token *name = end - 1 > item && end[-1].kind == TOKEN_LOCAL ? end - 1 : nullptr;
    if (!token_is(item, "..."))
      define_local(outline, function, name, &next)->parameter = item;
    item = end + 1;
  }
  for (Statement *statement = function + 1; statement < function->last; statement++) {
    Token *name = statement->first < statement->end ? statement->first : nullptr;
    if (statement->kind == STATEMENT_LABEL || statement->first->kind == TOKEN_LOCAL)
      statement->symbol = define_local(outline, statement, name, &next);
  }
}

static void define_entity(Outline *outline, Statement *statement) {
  Token *name = statement->first;
  while (name < statement->end && name->kind != TOKEN_GLOBAL &&
         (statement_is_global(statement) || name->kind == TOKEN_WORD))
    name = token_skip(name);
  if (statement->kind != STATEMENT_OTHER && name < statement->end)
    statement->symbol = define(outline, statement, name_of(statement->module, name), name);
  if (statement->kind == STATEMENT_DEFINE)
    define_locals(outline, statement);
}

// Types and local values share the sigil, and may share a name.
static bool stands_as_type(const Token *token) {
  const Token *next = token + 1;
  if (next < token->statement->end &&
      (token_is_any(next, "zeroinitializer undef poison ") || token_opens(next, '{') ||
       token_is(next, "*") || next->kind == TOKEN_LOCAL || next->kind == TOKEN_GLOBAL))
    return true;
  return token_is_any(token - 1,
                      "alloca load store call invoke getelementptr inbounds phi to x ret ") ||
         token_opens(token - 1, '{') || token_opens(token - 1, '(');
}

static Symbol *resolve_local(const Outline *outline, const Token *token) {
  const Statement *statement = token->statement;
  if (token->parent && token_is(token->parent - 1, "blockaddress")) {
    const Symbol *function = token->parent[1].symbol;
    return function ? outline_find(outline, function->statement, token) : nullptr;
  }
  Symbol *type = outline_find(outline, statement->module, token);
  Symbol *local = statement->block ? outline_find(outline, statement->function, token) : nullptr;
  return type && (!local || stands_as_type(token)) ? type : local;
}

static Symbol *resolve(const Outline *outline, const Token *token) {
  const Statement *statement = token->statement;
  switch (token->kind) {
  case TOKEN_LOCAL:
    return resolve_local(outline, token);
  case TOKEN_GLOBAL:
  case TOKEN_COMDAT:
  case TOKEN_NODE:
  case TOKEN_GROUP:
    return outline_find(outline, statement->module, token);
  default:
    if (!statement_is_global(statement) || !statement->symbol || !token_is(token, "comdat") ||
        token_opens(token + 1, '('))
      return nullptr;
    Name own = statement->symbol->name; // a bare `comdat` has the global's name
    own.sigil = '$';
    return g_hash_table_lookup(outline->names, &own);
  }
}

static void resolve_uses(const Outline *outline, const Statement *statement) {
  for (Token *token = statement->first; token < statement->end; token++) {
    if (token->symbol)
      continue;
    token->symbol = resolve(outline, token);
    if (token->symbol) {
      token->next_use = token->symbol->uses;
      token->symbol->uses = token;
    }
  }
}

// Returns the number of tokens, and fills `tokens` unless it is NULL.
static size_t read_tokens(const CaseModule *module, Token *tokens) {
  const char *cursor = module->text->str;
  for (size_t count = 0;; count++) {
    Token token = token_read(&cursor);
    if (token.kind == TOKEN_END)
      return count;
    if (tokens)
      tokens[count] = token;
  }
}

static void read_modules(Outline *outline) {
  const GPtrArray *modules = outline->source->modules;
  size_t count = TOKEN_PADDING;
  for (unsigned i = 0; i < modules->len; i++)
    count += read_tokens(modules->pdata[i], nullptr) + TOKEN_PADDING;
  outline->tokens = g_new0(Token, count);
  outline->tokens_end = outline->tokens + count;

  GArray *statements = g_array_sized_new(true, false, sizeof(Statement), 1);
  Token *first = outline->tokens + TOKEN_PADDING;
  for (unsigned i = 0; i < modules->len; i++) {
    count = read_tokens(modules->pdata[i], first);
    tokens_pair_brackets(first);
    statements_split(modules->pdata[i], first, statements);
    first += count + TOKEN_PADDING;
  }
  count = statements->len;
  outline->statements = (Statement *)g_array_free(statements, false);
  outline->statements_end = outline->statements + count;
  statements_link(outline->statements, outline->statements_end);
}

Outline *outline_new(const Case *test_case, bool counts_debug_calls) {
  Outline *outline = g_new(Outline, 1);
  *outline = (Outline){.source = case_copy(test_case),
                       .symbols = g_ptr_array_new_with_free_func(g_free),
                       .names = g_hash_table_new(hash_name, names_equal),
                       .strings = g_string_chunk_new(256),
                       .mentions = g_array_new(false, false, sizeof(Mention)),
                       .counts_debug_calls = counts_debug_calls,
                       .dying = g_ptr_array_new(),
                       .lost_edges = g_ptr_array_new()};
  read_modules(outline);
  const Statement *end = outline->statements_end;
  for (Statement *statement = outline->statements; statement < end; statement = statement->last + 1)
    define_entity(outline, statement);
  for (const Statement *statement = outline->statements; statement < end; statement++) {
    resolve_uses(outline, statement);
    syntax_mark_types(statement);
  }
  mentions_find(outline);
  edit_find_orphans(outline);
  return outline;
}

void outline_free(Outline *outline) {
  if (!outline)
    return;
  case_free(outline->source);
  g_free(outline->tokens);
  g_free(outline->statements);
  g_ptr_array_unref(outline->symbols);
  g_hash_table_unref(outline->names);
  g_string_chunk_free(outline->strings);
  g_array_unref(outline->mentions);
  g_ptr_array_unref(outline->dying);
  g_ptr_array_unref(outline->lost_edges);
  g_free(outline);
}
