// Passes over operands, constants and types.
#include "triage/reduce/pass.h"

static bool is_literal(Token *value) {
  return value->kind == TOKEN_WORD && syntax_value_end(value) == value + 1;
}

static bool is_more_than_literal(Site site) {
  Token *value = site.token;
  return syntax_value_end(value) && !is_literal(value) && !syntax_is_callee(value) &&
         !(value->kind == TOKEN_GLOBAL && token_opens(value - 1, '(')) &&
         !token_is_any(value - 1, "dso_local_equivalent no_cfi ");
}

static void make_zero(Outline *outline, Site site) {
  edit_replace(outline, site.token, syntax_value_end(site.token), syntax_zero(site.token));
}

const Pass zero_values = {.for_tokens = true, .fits = is_more_than_literal, .apply = make_zero};

// The first token of the aggregate or the expression that has this item, or NULL.
static Token *enclosing_constant(Token *item) {
  if (!syntax_starts_item(item) || !item->type_end || !syntax_value_end(item->type_end))
    return NULL;
  Token *first = item->parent;
  if (token_opens(first, '{') && token_opens(first - 1, '<'))
    first--;
  const Token *end = token_skip(first);
  for (; first > item->statement->first; first--) {
    if (syntax_value_end(first) == end)
      return first;
    if (first[-1].kind != TOKEN_WORD || first->type_before)
      break;
  }
  return NULL;
}

static bool is_inner_constant(Site site) {
  return enclosing_constant(site.token) && !is_literal(site.token->type_end);
}

static void hoist(Outline *outline, Site site) {
  Token *outer = enclosing_constant(site.token);
  Token *inner = site.token->type_end;
  if (inner->cut)
    return;
  if (outer->type_before)
    edit_cut(outline, outer->type_before, site.token);
  else
    edit_cut(outline, outer, inner);
  edit_cut(outline, syntax_value_end(inner), syntax_value_end(outer));
}

// Puts a part of a constant, with its type, in place of the whole.
const Pass hoist_constants = {.for_tokens = true, .fits = is_inner_constant, .apply = hoist};

static bool is_switch_case(const Token *token) {
  return token->parent && syntax_has_opcode(token->statement, "switch ") &&
         token + 4 < token->statement->end && syntax_is_edge(token + 4);
}

// The elements of aggregates, a named structure's fields, indices, bundles and their operands, and
// the arguments of calls that drop_parameters cannot reach.
static bool is_element(Site site) {
  Token *token = site.token;
  Token *list = token->parent;
  if (is_switch_case(token))
    return true;
  if (!syntax_starts_item(token) || syntax_has_opcode(site.statement, "phi switch "))
    return false;
  if (token_opens(list, '{') && site.statement->kind == STATEMENT_TYPE)
    return true;
  if (token_opens(list, '(') && enclosing_constant(token))
    return list + 1 != token;
  return enclosing_constant(token) || (token_opens(list, '[') && !list->type_end) ||
         list[-1].kind == TOKEN_STRING || (site.statement->block && syntax_is_callee(list - 1));
}

static void drop_element(Outline *outline, Site site) {
  if (is_switch_case(site.token))
    edit_cut(outline, site.token, site.token + 5);
  else
    edit_drop_item(outline, site.token);
}

const Pass drop_elements = {.for_tokens = true, .fits = is_element, .apply = drop_element};

static bool is_named_field(Site site) {
  return site.statement->kind == STATEMENT_TYPE && is_element(site);
}

static uint64_t type_and_position(Site site) {
  const Token *name = site.statement->first;
  return tokens_hash(name, name + 1) + (uint64_t)(site.token - name);
}

// Structures that are equal in several modules stay equal.
const Pass drop_shared_fields = {
    .for_tokens = true, .fits = is_named_field, .apply = drop_element, .group = type_and_position};

enum { COMPOSITE_TO_BYTE, POINTER_TO_BYTE_POINTER };

static Token *type_to_simplify_end(Site site) {
  Token *first = site.token;
  Token *end = first->type_end;
  if (!end || (site.statement->kind == STATEMENT_TYPE && first < site.statement->first + 4))
    return NULL;
  if (site.variant == POINTER_TO_BYTE_POINTER)
    return token_is(end - 1, "*") && end > first + 2 ? end : NULL;
  end = syntax_base_type_end(first);
  return first->kind == TOKEN_WORD && end == first + 1 ? NULL : end;
}

static bool is_complex_type(Site site) {
  return type_to_simplify_end(site) != NULL;
}

static uint64_t type_text(Site site) {
  return tokens_hash(site.token, type_to_simplify_end(site));
}

static void simplify_type(Outline *outline, Site site) {
  Token *end = type_to_simplify_end(site);
  bool is_pointer = site.variant == POINTER_TO_BYTE_POINTER;
  edit_replace(outline, site.token, end, is_pointer ? "i8*" : "i8");
  if (!is_pointer && end->type_before && !end->symbol && syntax_value_end(end))
    edit_replace(outline, end, syntax_value_end(end), "0");
}

// Replaces a type wherever it is written.
const Pass simplify_types = {.for_tokens = true,
                             .fits = is_complex_type,
                             .apply = simplify_type,
                             .group = type_text,
                             .extra_variants = 1};
