// Passes over types. Each changes a type wherever it is written, and then in one place at a time.
#include "triage/reduce/pass.h"

static bool defines_named_type(const Token *token) {
  return token->statement->kind == STATEMENT_TYPE && !token->parent;
}

static bool is_within_type(const Token *token) {
  return token->parent && (token->parent->type_end || token->parent[-1].type_end);
}

// The value that is written after the type, or NULL.
static Token *value_after(Token *end) {
  return end->type_before && syntax_value_end(end) ? end : nullptr;
}

enum { COMPOSITE_TO_BYTE, POINTEE_TO_BYTE, FUNCTION_TO_VOID, SCALAR_TO_BYTE, POINTER_TO_BYTE };

static const char *const simpler_types[] = {[COMPOSITE_TO_BYTE] = "i8",
                                            [POINTEE_TO_BYTE] = "i8*",
                                            [FUNCTION_TO_VOID] = "void ()",
                                            [SCALAR_TO_BYTE] = "i8",
                                            [POINTER_TO_BYTE] = "i8"};

// The end of the innermost function type that starts here, unless it is `void ()`; or NULL.
static Token *function_type_end(Token *first) {
  for (Token *token = syntax_base_type_end(first); token < first->type_end;
       token = token_skip(token)) {
    if (token_opens(token, '(') && !token_is(token - 1, "addrspace"))
      return token_is(first, "void") && token->partner == token + 1 ? nullptr : token_skip(token);
  }
  return nullptr;
}

static bool is_idle_pointer(Token *type) {
  Token *value = value_after(type->type_end);
  return syntax_is_pointer(type) &&
         (value ? type->parent && syntax_is_literal(value) : type->parent != nullptr);
}

static Token *type_to_simplify_end(Site site) {
  Token *first = site.token;
  Token *end = first->type_end;
  if (!end || defines_named_type(first))
    return nullptr;
  Token *base_end = syntax_base_type_end(first);
  const bool is_scalar = first->kind == TOKEN_WORD && base_end == first + 1;
  switch (site.variant) {
  case COMPOSITE_TO_BYTE:
    return is_scalar ? nullptr : base_end;
  case POINTEE_TO_BYTE:
    return token_is(end - 1, "*") && end > first + 2 ? end : nullptr;
  case FUNCTION_TO_VOID:
    return function_type_end(first);
  case SCALAR_TO_BYTE:
    return is_scalar && !token_is_any(first, "i8 ptr void token ") ? base_end : nullptr;
  default:
    return is_idle_pointer(first) ? end : nullptr;
  }
}

static bool is_complex_type(Site site) {
  return type_to_simplify_end(site) != nullptr;
}

static uint64_t type_text(Site site) {
  return tokens_hash(site.token, type_to_simplify_end(site));
}

static void simplify_type(Outline *outline, Site site) {
  Token *end = type_to_simplify_end(site);
  edit_replace(outline, site.token, end, simpler_types[site.variant]);
  Token *value = value_after(end);
  if (!value || value->symbol || site.variant == POINTEE_TO_BYTE)
    return;
  const bool fits_byte = token_is_any(value, "0 1 2 undef poison ") ||
                         (site.variant == SCALAR_TO_BYTE && !syntax_is_literal(value));
  if (!fits_byte)
    edit_replace(outline, value, syntax_value_end(value), "0");
}

const Pass simplify_types = {.for_tokens = true,
                             .fits = is_complex_type,
                             .apply = simplify_type,
                             .group = type_text,
                             .extra_variants = POINTER_TO_BYTE,
                             .then_singly = true};

// The first token of the array, vector, structure or target type that has this part; or NULL.
static Token *enclosing_type(Token *part) {
  if (!part->type_end || !is_within_type(part))
    return nullptr;
  Token *first = part->parent;
  if (token_is(first - 1, "target") || (token_opens(first, '{') && token_opens(first - 1, '<')))
    first--;
  return first->type_end && !token_opens(part - 1, '<') ? first : nullptr;
}

// Aggregate values change together with their types, in constants.c.
static bool is_part_of_bare_type(Site site) {
  Token *outer = enclosing_type(site.token);
  if (!outer || defines_named_type(outer))
    return false;
  Token *whole = outer;
  while (enclosing_type(whole))
    whole = enclosing_type(whole);
  Token *value = value_after(whole->type_end);
  return !value || value->kind != TOKEN_OPEN;
}

static uint64_t type_and_position(Site site) {
  Token *outer = enclosing_type(site.token);
  return tokens_hash(outer, syntax_base_type_end(outer)) + (uint64_t)(site.token - outer);
}

static void hoist_type(Outline *outline, Site site) {
  Token *outer = enclosing_type(site.token);
  if (site.token->cut)
    return;
  edit_cut(outline, outer, site.token);
  edit_cut(outline, site.token->type_end, syntax_base_type_end(outer));
}

// Puts a part of a type in place of the whole.
const Pass hoist_types = {.for_tokens = true,
                          .fits = is_part_of_bare_type,
                          .apply = hoist_type,
                          .group = type_and_position,
                          .then_singly = true};

static bool is_field(Site site) {
  Token *outer = enclosing_type(site.token);
  return syntax_starts_item(site.token) && outer && !defines_named_type(outer);
}

static void drop_field(Outline *outline, Site site) {
  edit_drop_item(outline, site.token);
  edit_drop_value_field(outline, enclosing_type(site.token), syntax_item_position(site.token));
}

const Pass drop_type_fields = {
    .for_tokens = true, .fits = is_field, .apply = drop_field, .group = type_and_position};
