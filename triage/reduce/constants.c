// Passes over operands and constants.
#include "triage/reduce/pass.h"

static bool is_more_than_literal(Site site) {
  Token *value = site.token;
  return syntax_value_end(value) && !syntax_is_literal(value) && !syntax_is_callee(value) &&
         !(value->kind == TOKEN_GLOBAL && token_opens(value - 1, '(')) &&
         !token_is_any(value - 1, "dso_local_equivalent no_cfi ");
}

static void make_zero(Outline *outline, Site site) {
  edit_replace(outline, site.token, syntax_value_end(site.token), syntax_zero(site.token));
}

const Pass zero_values = {.for_tokens = true, .fits = is_more_than_literal, .apply = make_zero};

static bool is_inner_constant(Site site) {
  return syntax_enclosing_constant(site.token) && !syntax_is_literal(site.token->type_end);
}

// If the item is part of a structure or an array constant, gives that part another type.
static void retype_field(Outline *outline, Token *item, const Token *type) {
  Token *whole = syntax_starts_item(item) ? item->parent->type_before : nullptr;
  Token *field = nullptr;
  if (token_opens(whole, '{'))
    field = syntax_item_at(whole, syntax_item_position(item));
  else if (token_opens(whole, '['))
    field = whole + 3;
  if (field && field->type_end)
    edit_replace(outline, field, field->type_end, edit_quote(outline, type, type->type_end));
}

static void hoist(Outline *outline, Site site) {
  Token *outer = syntax_enclosing_constant(site.token);
  Token *inner = site.token->type_end;
  if (inner->cut)
    return;
  if (outer->type_before) {
    retype_field(outline, outer->type_before, site.token);
    edit_cut(outline, outer->type_before, site.token);
  } else {
    edit_cut(outline, outer, inner);
  }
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
  if (token_opens(list, '(') && syntax_enclosing_constant(token))
    return list + 1 != token;
  return syntax_enclosing_constant(token) || (token_opens(list, '[') && !list->type_end) ||
         list[-1].kind == TOKEN_STRING || (site.statement->block && syntax_is_callee(list - 1));
}

static void drop_element(Outline *outline, Site site) {
  const Statement *statement = site.statement;
  if (statement->kind == STATEMENT_TYPE && statement->symbol &&
      site.token->parent <= statement->opcode + 2)
    for (const Token *use = statement->symbol->uses; use; use = use->next_use)
      edit_drop_value_field(outline, use, syntax_item_position(site.token));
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

static bool is_wrapper(Site site) {
  return token_is_any(site.token, "dso_local_equivalent no_cfi ") ||
         (token_is(site.token, "blockaddress") && token_opens(site.token + 1, '(') &&
          site.token[2].kind == TOKEN_GLOBAL);
}

static void unwrap(Outline *outline, Site site) {
  Token *open = site.token + 1;
  const bool has_block = token_opens(open, '(');
  edit_cut(outline, site.token, open + has_block);
  if (has_block)
    edit_cut(outline, open + 2, open->partner + 1);
}

const Pass unwrap_globals = {.for_tokens = true, .fits = is_wrapper, .apply = unwrap};

enum { TO_GLOBAL, TO_NUMBER, TO_EXPRESSION };

// With typed pointers, a bitcast is the plainest way to give a global another type.
static bool is_address_expression(Site site) {
  Token *value = site.token;
  if (site.variant >= TO_NUMBER && token_is(value, "inttoptr") && value + 3 < site.statement->end &&
      syntax_is_literal(value + 3))
    return false;
  if (site.variant == TO_EXPRESSION && token_is(value, "getelementptr"))
    return false;
  return value->kind == TOKEN_WORD && value->type_before && syntax_is_pointer(value->type_before) &&
         syntax_value_end(value) > value + 1 && !token_is(value, "bitcast");
}

static void name_constant(Outline *outline, Site site) {
  if (site.token->cut)
    return;
  Token *type = site.token->type_before;
  if (site.variant == TO_NUMBER) {
    edit_replace(
        outline, site.token, syntax_value_end(site.token),
        edit_format(outline, "inttoptr (i8 1 to %s)", edit_quote(outline, type, site.token)));
    return;
  }
  const char *name = edit_fresh_name(outline, '@');
  Token *pointee_end = site.token - token_is(site.token - 1, "*");
  const char *space = "";
  if (pointee_end[-1].kind == TOKEN_CLOSE && token_is(pointee_end[-1].partner - 1, "addrspace")) {
    space =
        edit_format(outline, " %s", edit_quote(outline, pointee_end[-1].partner - 1, pointee_end));
  }
  // With typed pointers the cast from another type is the expression.
  const bool offsets = site.variant == TO_EXPRESSION && !outline->typed_pointers;
  const char *pointee = site.variant == TO_EXPRESSION && !offsets ? "i1" : "i8";
  const char *pointer = edit_pointer_type(outline, pointee, space);
  edit_insert_entity(outline, site.statement,
                     edit_format(outline, "%s = external%s global %s", name, space, pointee));
  edit_replace(outline, site.token, syntax_value_end(site.token),
               offsets ? edit_format(outline, "getelementptr (i8, %s %s, i8 1)", pointer, name)
                       : edit_cast(outline, pointer, name, edit_quote(outline, type, site.token)));
}

// Puts the plainest address that will do in place of an expression: a new global, a number, or an
// expression over a new global.
const Pass name_constants = {.for_tokens = true,
                             .fits = is_address_expression,
                             .apply = name_constant,
                             .extra_variants = TO_EXPRESSION};
