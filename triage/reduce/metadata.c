// Passes over metadata. They cut references; a node goes when it loses its last one.
#include "triage/reduce/pass.h"

static bool is_attachment(Site site) {
  return syntax_attachment_end(site.token) != nullptr;
}

static void drop_attachment(Outline *outline, Site site) {
  edit_cut(outline, site.token, syntax_attachment_end(site.token));
}

const Pass drop_attachment_kinds = {
    .for_tokens = true, .fits = is_attachment, .apply = drop_attachment, .group = pass_token_group};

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

// The debug-info fields that lead to the most nodes, and that the verifier seldom requires.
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

// The second variant is for a name that has to differ from the first.
static const char *const plain_attachments[] = {PLAIN_ATTACHMENT, PLAIN_ATTACHMENT "2"};
static const char *const plain_lists[] = {PLAIN_NAMED_METADATA, PLAIN_NAMED_METADATA "2"};

static bool has_special_name(Site site) {
  const bool is_list =
      site.statement->kind == STATEMENT_NAMED_METADATA && site.token == site.statement->first;
  const char *const *names = is_list ? plain_lists : plain_attachments;
  return (is_list || is_attachment(site)) && !token_is(site.token, names[0]) &&
         !token_is(site.token, names[site.variant]);
}

static void give_plain_name(Outline *outline, Site site) {
  if (site.token->symbol)
    site.token->symbol->new_name = plain_lists[site.variant] + 1;
  else
    edit_replace(outline, site.token, site.token + 1, plain_attachments[site.variant]);
}

// The verifier asks nothing of what stands under these names, so it can then shrink freely.
const Pass plain_metadata_names = {.for_tokens = true,
                                   .fits = has_special_name,
                                   .apply = give_plain_name,
                                   .extra_variants = 1,
                                   .group = pass_token_group,
                                   .then_singly = true};

static bool is_specialized_node(Site site) {
  return site.token->kind == TOKEN_NAME && token_opens(site.token + 1, '(');
}

static void make_tuple(Outline *outline, Site site) {
  Token *open = site.token + 1;
  if (open->cut)
    return;
  edit_replace(outline, site.token, open + 1, "!{");
  for (Token *item = open + 1; item < open->partner; item = syntax_item_end(item) + 1) {
    Token *value = item + (item->kind == TOKEN_LABEL);
    if (g_str_has_prefix(item->text, "operands:"))
      edit_replace(outline, item, value + 1, "!{");
    else if (value->type_end || (value < open->partner && *value->text == '!'))
      edit_cut(outline, item, value);
    else
      edit_drop_item(outline, item);
  }
  edit_replace(outline, open->partner, open->partner + 1, "}");
}

// Makes a node a tuple of the nodes and constants that it holds.
const Pass plain_nodes = {.for_tokens = true,
                          .fits = is_specialized_node,
                          .apply = make_tuple,
                          .group = pass_token_group,
                          .then_singly = true};

// A tuple within a tuple, or one that only wraps another node.
static bool is_needless_tuple(Site site) {
  Token *open = site.token;
  if (!token_opens(open, '!') || site.statement->kind == STATEMENT_NAMED_METADATA)
    return false;
  return token_opens(open->parent, '!') ||
         (open[1].kind == TOKEN_NODE && open + 2 == open->partner &&
          (open->parent || site.statement->kind != STATEMENT_NODE));
}

static void flatten(Outline *outline, Site site) {
  if (site.token + 1 == site.token->partner) {
    edit_replace(outline, site.token, site.token + 2, "null");
  } else {
    edit_cut(outline, site.token, site.token + 1);
    edit_cut(outline, site.token->partner, site.token->partner + 1);
  }
}

const Pass flatten_tuples = {.for_tokens = true, .fits = is_needless_tuple, .apply = flatten};
