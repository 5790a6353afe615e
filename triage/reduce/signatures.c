// Passes that change a function's type, in its header, in its calls and, with typed pointers,
// wherever its address is used.
#include "triage/reduce/pass.h"

// The parameter list in the type that is written before a use of a function, or NULL.
static Token *written_parameters(Token *use) {
  Token *last = use - 1 - token_is_any(use - 1, "dso_local_equivalent no_cfi ");
  if (token_is(last, "*")) {
    last--;
    if (last->kind == TOKEN_CLOSE && token_is(last->partner - 1, "addrspace"))
      last = last->partner - 2;
  } else if (!syntax_is_callee(use)) {
    return nullptr;
  }
  return last->kind == TOKEN_CLOSE && token_opens(last->partner, '(') ? last->partner : nullptr;
}

static bool is_parameter(Site site) {
  return syntax_starts_item(site.token) && site.token->parent == syntax_parameters(site.statement);
}

static void drop_at(Outline *outline, Token *list, unsigned position) {
  Token *item = list ? syntax_item_at(list, position) : nullptr;
  if (item)
    edit_drop_item(outline, item);
}

// Only a definition has symbols for its parameters, and one without a name has no token.
static void kill_unnamed(Outline *outline, Site site) {
  const Symbol *function = site.statement->symbol;
  unsigned index = 0;
  if (site.statement->kind != STATEMENT_DEFINE || token_is(site.token, "...") ||
      syntax_item_end(site.token)[-1].symbol ||
      !g_ptr_array_find(outline->symbols, function, &index))
    return;
  while (++index < outline->symbols->len) {
    Symbol *symbol = outline->symbols->pdata[index];
    if (symbol->parameter == site.token)
      edit_kill(outline, symbol);
    if (!symbol->parameter)
      return;
  }
}

static void drop_parameter(Outline *outline, Site site) {
  const unsigned position = syntax_item_position(site.token);
  edit_drop_item(outline, site.token);
  kill_unnamed(outline, site);
  for (Token *use = site.statement->symbol->uses; use; use = use->next_use) {
    drop_at(outline, written_parameters(use), position);
    Token *argument = syntax_is_callee(use) ? syntax_item_at(use + 1, position) : nullptr;
    if (argument && token_is(site.token, "..."))
      edit_cut(outline, argument, use[1].partner);
    else if (argument)
      edit_drop_item(outline, argument);
  }
}

const Pass drop_parameters = {.for_tokens = true, .fits = is_parameter, .apply = drop_parameter};

// Only the type of a function with variable arguments has to be written in a call.
static bool is_needless_call_type(Site site) {
  Token *parameters = syntax_is_callee(site.token) && site.token[-1].kind == TOKEN_CLOSE
                          ? written_parameters(site.token)
                          : nullptr;
  return parameters && site.token->symbol && !token_is(parameters - 1, "addrspace") &&
         !token_is(parameters->partner - 1, "...");
}

static void drop_call_type(Outline *outline, Site site) {
  edit_cut(outline, written_parameters(site.token), site.token);
}

const Pass drop_call_types = {
    .for_tokens = true, .fits = is_needless_call_type, .apply = drop_call_type};

static bool is_used_parameter(Site site) {
  if (!is_parameter(site) || !site.token->type_end || site.statement->kind != STATEMENT_DEFINE)
    return false;
  const Symbol *symbol = syntax_item_end(site.token)[-1].symbol;
  return symbol && symbol->parameter && symbol->uses && symbol->number == NO_NUMBER &&
         site.statement + 2 < site.statement->last;
}

static void load_parameter(Outline *outline, Site site) {
  Token *name = syntax_item_end(site.token) - 1;
  name->symbol->redefined = true;
  edit_insert_instruction(outline, site.statement + 2,
                          edit_format(outline, "%s = %s", edit_quote(outline, name, name + 1),
                                      pass_plain_source(outline, site.token)));
  drop_parameter(outline, site);
}

// Turns a parameter that only has to be non-constant into a load, as plain_sources does.
const Pass load_parameters = {
    .for_tokens = true, .fits = is_used_parameter, .apply = load_parameter};

static bool has_result(Site site) {
  return syntax_parameters(site.statement) && !syntax_returns_void(site.statement) &&
         site.statement->symbol->token->type_before;
}

static void drop_result(Outline *outline, Site site) {
  const Symbol *function = site.statement->symbol;
  edit_replace(outline, function->token->type_before, function->token, "void");
  for (Statement *statement = site.statement; statement < site.statement->last; statement++)
    if (syntax_has_opcode(statement, "ret "))
      edit_replace(outline, statement->opcode + 1, statement->end, "void");
  for (Token *use = function->uses; use; use = use->next_use) {
    Token *parameters = written_parameters(use);
    bool called = syntax_is_callee(use);
    if (use->type_before && (parameters || called))
      edit_replace(outline, use->type_before, parameters ? parameters : use, "void");
    if (called && use->statement->symbol)
      edit_cut(outline, use->statement->first, use->statement->first + 2);
  }
}

const Pass drop_results = {.fits = has_result, .apply = drop_result};
