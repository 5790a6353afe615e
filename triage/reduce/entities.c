// Passes over what stands at the top level of a module.
#include "triage/reduce/pass.h"

static bool is_entity(Site site) {
  return statement_is_global(site.statement) || site.statement->kind == STATEMENT_OTHER ||
         site.statement->kind == STATEMENT_NAMED_METADATA;
}

const Pass drop_entities = {.fits = is_entity, .apply = pass_drop_statement, .removes = true};

static bool is_orphan(Site site) {
  return site.statement->orphan;
}

const Pass drop_orphans = {.fits = is_orphan, .apply = pass_drop_statement};

static bool is_definition(Site site) {
  return site.statement->kind == STATEMENT_DEFINE && syntax_parameters(site.statement);
}

static void drop_statements(Outline *outline, Statement *first, const Statement *end) {
  for (Statement *statement = first; statement < end; statement = statement->last + 1)
    edit_drop(outline, statement);
}

// Drops what a declaration may not have: linkage, comdat, personality, attachments and aliases of
// it.
static void make_declaration(Outline *outline, Site site) {
  Statement *function = site.statement;
  Token *parameters = syntax_parameters(function);
  edit_replace(outline, function->first, function->first + 1, "declare");
  if (token_is_any(function->first + 1, SYNTAX_DEFINITION_LINKAGES))
    edit_cut(outline, function->first + 1, function->first + 2);
  for (Token *token = parameters; token < parameters->partner; token++)
    if (token->symbol && !token_use(token))
      edit_cut(outline, token, token + 1);
  Token *rest = token_skip(parameters);
  while (rest < function->end - 1 && rest->kind != TOKEN_NAME &&
         !token_is_any(rest, "comdat personality "))
    rest = token_skip(rest);
  edit_cut(outline, rest, function->end);
  drop_statements(outline, function + 1, function->last + 1);
  for (const Token *use = function->symbol->uses; use; use = use->next_use)
    if (use->statement->kind == STATEMENT_ALIAS)
      edit_drop(outline, use->statement);
}

const Pass drop_bodies = {.fits = is_definition, .apply = make_declaration};

static bool has_code(Site site) {
  const Statement *entry = site.statement + 1;
  return is_definition(site) && entry->last->terminates && site.statement->last > entry + 2;
}

static void empty_body(Outline *outline, Site site) {
  Statement *entry = site.statement + 1;
  drop_statements(outline, entry + 1, entry->last);
  drop_statements(outline, entry->last + 1, site.statement->last);
  edit_jump(outline, entry->last, nullptr);
}

const Pass empty_bodies = {.fits = has_code, .apply = empty_body};

static void forward(Outline *outline, Statement *statement, Symbol *target) {
  target = symbol_resolve(target);
  if (target == statement->symbol)
    return;
  statement->symbol->forward = target;
  edit_drop(outline, statement);
}

static bool is_needed(const Statement *statement) {
  return statement->symbol && (statement->symbol->uses || statement->pinned);
}

// A node can stand for a node, and a value for a value.
static Symbol *operand_to_stand_in(Site site) {
  const Statement *statement = site.statement;
  bool is_node = statement->kind == STATEMENT_NODE;
  if (!is_needed(statement) || statement->terminates ||
      !(is_node || symbol_is_value(statement->symbol)))
    return nullptr;
  unsigned skipped = 0;
  for (const Token *token = statement->first; token < statement->end; token++) {
    Symbol *used = token_use(token);
    if (used && (is_node ? token->kind == TOKEN_NODE : symbol_is_value(used)) &&
        !syntax_is_callee(token) && skipped++ == site.variant)
      return used;
  }
  return nullptr;
}

static bool can_bypass(Site site) {
  return operand_to_stand_in(site) != nullptr;
}

static void bypass(Outline *outline, Site site) {
  forward(outline, site.statement, operand_to_stand_in(site));
}

// Shortens chains of casts, aliases, scopes and the like.
const Pass bypass_definitions = {.fits = can_bypass, .apply = bypass, .extra_variants = 2};

static bool is_needed_global(Site site) {
  return statement_is_global(site.statement) && is_needed(site.statement);
}

static void merge_global(Outline *outline, Site site) {
  Statement *other = site.statement;
  while (other > outline->statements && other[-1].module == other->module)
    other--;
  for (unsigned skipped = 0; other < outline->statements_end; other = other->last + 1) {
    if (other->module != site.statement->module)
      return;
    if (other != site.statement && statement_is_global(other) && other->symbol &&
        skipped++ == site.variant) {
      forward(outline, site.statement, other->symbol);
      return;
    }
  }
}

// Redirects the uses of a global to one of the module's first globals.
const Pass merge_globals = {.fits = is_needed_global, .apply = merge_global, .extra_variants = 2};
