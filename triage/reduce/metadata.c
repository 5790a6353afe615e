// Passes over metadata. They cut references; a node goes when it loses its last one.
#include "triage/reduce/pass.h"

static bool is_attachment(Site site) {
  return syntax_attachment_end(site.token) != NULL;
}

static void drop_attachment(Outline *outline, Site site) {
  edit_cut(outline, site.token, syntax_attachment_end(site.token));
}

static uint64_t attachment_kind(Site site) {
  return tokens_hash(site.token, site.token + 1);
}

const Pass drop_attachment_kinds = {
    .for_tokens = true, .fits = is_attachment, .apply = drop_attachment, .group = attachment_kind};

const Pass drop_attachments = {.for_tokens = true, .fits = is_attachment, .apply = drop_attachment};

static bool has_location(const Statement *statement) {
  for (const Token *token = statement->first; token < statement->end; token++)
    if (token_is(token, "!dbg"))
      return true;
  return false;
}

static bool is_debug_info(Site site) {
  if (site.token == site.statement->first)
    return site.statement->kind == STATEMENT_RECORD || syntax_is_debug_call(site.statement) ||
           token_is(site.token, "!llvm.dbg.cu");
  if (!is_attachment(site))
    return false;
  if (token_is(site.token, "!llvm.loop")) // then its properties hold locations too
    return has_location(site.statement);
  return token_is(site.token, "!dbg") || token_is(site.token, "!DIAssignID") ||
         token_is(site.token, "!heapallocsite");
}

static void drop_debug_item(Outline *outline, Site site) {
  if (site.token == site.statement->first)
    edit_drop(outline, site.statement);
  else
    drop_attachment(outline, site);
}

const Pass drop_debug_info = {
    .for_tokens = true, .fits = is_debug_info, .apply = drop_debug_item, .group = pass_one_group};

static bool is_field(Site site) {
  return site.token->kind == TOKEN_LABEL && syntax_starts_item(site.token);
}

static uint64_t field_kind(Site site) {
  const Token *node_kind = site.token->parent - 1;
  return tokens_hash(node_kind, node_kind + 1) ^ tokens_hash(site.token, site.token + 1);
}

// This field must be given, but may be null.
static void drop_operand(Outline *outline, Site site) {
  Token *end = syntax_item_end(site.token);
  if (token_is(site.token, "baseType:") && token_is(site.token->parent - 1, "!DIDerivedType"))
    edit_replace(outline, site.token, end, "baseType: null");
  else
    edit_drop_item(outline, site.token);
}

const Pass drop_field_kinds = {
    .for_tokens = true, .fits = is_field, .apply = drop_operand, .group = field_kind};

static bool is_operand(Site site) {
  const Token *list = site.token->parent;
  return syntax_starts_item(site.token) && (token_opens(list, '!') || list[-1].kind == TOKEN_NAME);
}

// Those that hold the most behind them, and that the verifier seldom insists on.
static bool is_optional_reference(Site site) {
  if (!is_operand(site))
    return false;
  if (is_field(site))
    return site.token[1].kind == TOKEN_NODE &&
           !token_is_any(site.token, "scope: file: unit: type: var: expr: ");
  return site.token->kind == TOKEN_NODE;
}

const Pass drop_node_references = {
    .for_tokens = true, .fits = is_optional_reference, .apply = drop_operand};

const Pass drop_node_operands = {.for_tokens = true, .fits = is_operand, .apply = drop_operand};
