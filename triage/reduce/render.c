#include "triage/reduce/render.h"

#include "triage/reduce/mentions.h"
#include "triage/reduce/syntax.h"

// Each number drops by those that went before it, so numbers that were skipped stay skipped.
static void renumber(const Outline *outline) {
  struct {
    const void *scope;
    long gone;
  } runs[2] = {};
  for (unsigned i = 0; i < outline->symbols->len; i++) {
    Symbol *symbol = outline->symbols->pdata[i];
    if (symbol->number == NO_NUMBER || statement_is_passive(symbol->statement))
      continue;
    bool global = symbol->name.sigil == '@';
    if (runs[global].scope != symbol->name.scope)
      runs[global].gone = 0;
    runs[global].scope = symbol->name.scope;
    symbol->new_number = symbol->number - runs[global].gone;
    runs[global].gone += symbol->dead || symbol->new_name;
  }
}

void render_name(const Symbol *symbol, GString *out) {
  if (symbol->new_name)
    g_string_append(out, symbol->new_name);
  else if (symbol->new_number != symbol->number)
    g_string_append_printf(out, "%ld", symbol->new_number);
  else
    g_string_append_len(out, symbol->name.text, symbol->name.length);
}

static void print_definition(const Statement *statement, GString *out) {
  const Token *open = syntax_contents(statement);
  if (statement->kind == STATEMENT_ATTRIBUTES)
    render_tokens(open + 1, open->partner, out);
  else
    render_tokens(open, statement->end, out);
}

static void print_token(const Token *token, GString *out) {
  const Symbol *symbol = token->symbol ? symbol_resolve(token->symbol) : nullptr;
  if (token->cut) {
    g_string_append(out, token->replacement);
  } else if (!symbol || token->kind == TOKEN_WORD) {
    g_string_append_len(out, token->text, token->length);
  } else if (symbol->inlined) {
    print_definition(symbol->statement, out);
  } else if (token->kind == TOKEN_LABEL) {
    render_name(symbol, out);
    g_string_append_c(out, ':');
  } else {
    g_string_append_c(out, symbol->name.sigil);
    render_name(symbol, out);
  }
}

// The gap between two printed tokens, which may have had others between them.
static Gap gap_between(const Token *previous, const Token *token) {
  if (token->replacement && *token->replacement == '\n')
    return GAP_NONE;
  if (previous->replacement && g_str_has_suffix(previous->replacement, "!{"))
    return GAP_NONE;
  if (previous->kind == TOKEN_OPEN && !previous->cut)
    return token->kind == TOKEN_CLOSE ? MIN(token->gap, GAP_SPACE) : previous[1].gap;
  bool clings = token->kind == TOKEN_CLOSE || token->kind == TOKEN_OTHER;
  return token == previous + 1 || clings ? token->gap : MAX(token->gap, GAP_SPACE);
}

void render_tokens(const Token *first, const Token *end, GString *out) {
  static const char *const gaps[] = {[GAP_NONE] = "", [GAP_SPACE] = " ", [GAP_LINE] = "\n    "};
  const Token *previous = nullptr;
  bool comma = false;
  for (const Token *token = first; token < end; token++) {
    if (token->cut && !token->replacement)
      continue;
    if (!token->cut && token->kind == TOKEN_COMMA) {
      comma = previous && (previous->cut || previous->kind != TOKEN_OPEN);
      continue;
    }
    if (comma && token->kind != TOKEN_CLOSE)
      g_string_append_c(out, ',');
    if (previous)
      g_string_append(out, gaps[gap_between(previous, token)]);
    print_token(token, out);
    previous = token;
    comma = false;
  }
}

static void print_statement(const Statement *statement, GString *out) {
  if (statement->preface)
    g_string_append(out, statement->preface);
  if (statement->first == statement->end && statement->symbol && statement->symbol->new_name)
    g_string_append_printf(out, "%s:\n", statement->symbol->new_name);
  if (statement->dropped || statement->first == statement->end ||
      (statement->symbol && statement->symbol->inlined))
    return;
  const char *replacement = statement->first->replacement;
  if (replacement && *replacement == '\n')
    g_string_truncate(out, out->len - 1); // it brings its own line
  else if (statement->block && statement->kind != STATEMENT_LABEL)
    g_string_append(out, "  ");
  render_tokens(statement->first, statement->end, out);
  g_string_append_c(out, '\n');
}

static int compare_ranks(const void *first, const void *second) {
  const Statement *a = *(Statement *const *)first;
  const Statement *b = *(Statement *const *)second;
  return (a->rank > b->rank) - (a->rank < b->rank);
}

static void print_entities(GPtrArray *entities, GString *out) {
  g_ptr_array_sort(entities, compare_ranks); // it is stable
  for (unsigned i = 0; i < entities->len; i++) {
    const Statement *entity = entities->pdata[i];
    for (const Statement *statement = entity; statement <= entity->last; statement++)
      print_statement(statement, out);
  }
}

Case *render_case(Outline *outline) {
  renumber(outline);
  Case *result = case_new(outline->source->origin);
  Statement *statement = outline->statements;
  for (unsigned i = 0; i < outline->source->modules->len; i++) {
    const CaseModule *module = outline->source->modules->pdata[i];
    g_autoptr(GPtrArray) entities = g_ptr_array_new();
    for (; statement < outline->statements_end && statement->module == module;
         statement = statement->last + 1)
      g_ptr_array_add(entities, statement);
    print_entities(entities, case_add_module(result, module->name, "", 0)->text);
  }
  if (mentions_follow(outline, result))
    return result;
  case_free(result);
  return nullptr;
}
