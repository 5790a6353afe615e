// Passes that move a constant, a type or a node out of what merely carries it, and into the
// plainest carrier that keeps the defect. Other passes then drop the old carrier.
#include "triage/reduce/pass.h"

typedef enum Carrier {
  CARRIER_VARIABLE, // a new one's initializer
  CARRIER_HOLDER,   // the initializer of a variable that takes the function's name
  CARRIER_NAMED_METADATA,
  CARRIER_ATTACHMENT, // of the global that leads to the metadata
  CARRIER_STORE,
  CARRIER_OTHER
} Carrier;

// A named structure or a target type, or a type that holds one.
static bool is_special_type(const Token *type) {
  for (const Token *token = type; token < type->type_end; token++)
    if (token->kind == TOKEN_LOCAL || token_is(token, "target") || token_opens(token, '{'))
      return true;
  return false;
}

static Carrier carrier_of(const Token *value) {
  const Statement *statement = value->statement;
  if (statement->kind == STATEMENT_VARIABLE && !value->parent)
    return CARRIER_VARIABLE;
  // The tuple that holds the value, as its user writes it.
  const Token *tuple = token_opens(value->parent, '!') ? value->parent : nullptr;
  if (tuple && statement->kind == STATEMENT_NODE && tuple == statement->opcode)
    tuple = statement->symbol ? statement->symbol->uses : nullptr;
  if (tuple && token_is(tuple->statement->first, PLAIN_NAMED_METADATA))
    return CARRIER_NAMED_METADATA;
  if (tuple && token_is(tuple - 1, PLAIN_ATTACHMENT))
    return CARRIER_ATTACHMENT;
  if (syntax_has_opcode(statement, "store ") && value->type_before == statement->opcode + 1 &&
      (value->kind == TOKEN_LOCAL || statement->block == statement->function + 1))
    return CARRIER_STORE;
  return CARRIER_OTHER;
}

static bool is_within_constant(const Token *value) {
  Token *open = value->parent;
  return open && ((value->type_before && syntax_enclosing_constant(value->type_before)) ||
                  token_is(open - 1, "blockaddress"));
}

static bool is_worth_moving(Token *value) {
  const Token *type = syntax_type_of(value);
  if (!type || !syntax_value_end(value) || is_within_constant(value))
    return false;
  if (syntax_is_callee(value))
    return value->kind == TOKEN_GLOBAL && value[1].partner == value + 2 &&
           !g_str_has_prefix(value->text, "@llvm.");
  return !syntax_is_literal(value) || is_special_type(type) ||
         (token_is_any(value, "undef poison ") && type->kind == TOKEN_OPEN);
}

// A global whose header or metadata leads to the value, or NULL.
static Statement *owner_of(const Token *value) {
  enum { DEEPEST = 16 };
  Statement *user = value->statement;
  const bool is_outside_code = user->kind == STATEMENT_NODE || user->kind == STATEMENT_RECORD ||
                               syntax_parameters(user) ||
                               (value->parent && *value->parent[-1].text == '!') ||
                               (value->type_before && token_is(value->type_before - 1, "metadata"));
  for (int depth = 0; user->kind == STATEMENT_NODE && depth < DEEPEST; depth++) {
    const Token *use = user->symbol ? user->symbol->uses : nullptr;
    while (use && use->next_use && !use->statement->function &&
           !statement_is_global(use->statement))
      use = use->next_use;
    if (!use)
      return nullptr;
    user = use->statement;
  }
  user = user->function ? user->function : user;
  return is_outside_code && statement_is_global(user) ? user : nullptr;
}

static void attach(Outline *outline, Statement *owner, const char *node) {
  const bool is_declaration = owner->kind == STATEMENT_DECLARE;
  Token *token = is_declaration ? owner->first : owner->end - 1;
  const char *text = edit_quote(outline, token, token + 1);
  if (owner->kind == STATEMENT_DEFINE)
    text = edit_format(outline, PLAIN_ATTACHMENT " %s %s", node, text);
  else
    text =
        edit_format(outline, "%s%s " PLAIN_ATTACHMENT " %s", text, is_declaration ? "" : ",", node);
  edit_replace(outline, token, token + 1, text);
}

static bool can_move(Site site) {
  const Statement *statement = site.statement;
  if (!is_worth_moving(site.token) || carrier_of(site.token) <= site.variant)
    return false;
  if (site.variant == CARRIER_ATTACHMENT)
    return site.token->kind != TOKEN_LOCAL && owner_of(site.token);
  if (site.variant == CARRIER_STORE)
    return statement->kind == STATEMENT_INSTRUCTION ||
           (statement->kind == STATEMENT_DEFINE && !site.token->parent &&
            statement[1].last->terminates);
  if (site.variant == CARRIER_HOLDER)
    return statement->function && statement->function->symbol && statement->function->pinned &&
           site.token->kind != TOKEN_LOCAL;
  return site.token->kind != TOKEN_LOCAL;
}

static void drop_holder(Outline *outline, Statement *holder) {
  if (holder->terminates)
    edit_jump(outline, holder, nullptr);
  else
    edit_drop(outline, holder);
}

static void take_out(Outline *outline, Token *value) {
  Token *type = value->type_before;
  if (type && token_is_any(type - 1, "prefix prologue personality "))
    edit_cut(outline, type - 1, syntax_value_end(value));
  else if (type && token_opens(type->parent, '!'))
    edit_drop_item(outline, type);
  else if (type && type[-1].kind == TOKEN_LABEL)
    edit_replace(outline, type, syntax_value_end(value), "null");
  else if (value->statement->kind == STATEMENT_ALIAS || value->kind == TOKEN_LOCAL ||
           syntax_is_literal(value) || syntax_is_callee(value))
    drop_holder(outline, value->statement);
  else
    edit_replace(outline, value, syntax_value_end(value), syntax_zero(value));
}

static void list_node(Outline *outline, Statement *place, const char *node) {
  edit_insert_entity(outline, place, edit_format(outline, PLAIN_NAMED_METADATA " = !{%s}", node));
}

// Returns the name of the new node.
static const char *define_node(Outline *outline, Statement *place, const char *contents) {
  const char *name = edit_fresh_name(outline, '!');
  edit_insert_entity(outline, place, edit_format(outline, "%s = %s", name, contents));
  return name;
}

static void insert_store(Outline *outline, Statement *user, const char *type, const char *value) {
  if (*value != '%' && user->block != user->function + 1)
    user = user->function[1].last;
  else if (syntax_has_opcode(user, "phi landingpad catchpad cleanuppad "))
    user = user->block->last;
  edit_insert_instruction(outline, user,
                          edit_format(outline, "store %s %s, %s null", type, value,
                                      edit_pointer_type(outline, type, "")));
}

static void copy_constant(Outline *outline, Site site) {
  Statement *statement = site.statement;
  const Token *written_type = syntax_type_of(site.token);
  const char *type = edit_quote(outline, written_type, written_type->type_end);
  if (syntax_is_callee(site.token))
    type = edit_pointer_type(
        outline, g_str_has_suffix(type, ")") ? type : edit_format(outline, "%s ()", type), "");
  const char *value = edit_quote(outline, site.token, syntax_value_end(site.token));
  if (site.variant == CARRIER_HOLDER) {
    const Token *name = statement->function->symbol->token;
    if (!statement->function->dropped)
      edit_redefine(outline, statement->function,
                    edit_format(outline, "%s = global %s %s", edit_quote(outline, name, name + 1),
                                type, value));
    return;
  }
  const char *tuple = edit_format(outline, "!{%s %s}", type, value);
  if (site.variant == CARRIER_VARIABLE)
    edit_insert_entity(
        outline, statement,
        edit_format(outline, "%s = global %s %s", edit_fresh_name(outline, '@'), type, value));
  else if (site.variant == CARRIER_NAMED_METADATA)
    list_node(outline, statement, define_node(outline, statement, tuple));
  else if (site.variant == CARRIER_ATTACHMENT)
    attach(outline, owner_of(site.token), define_node(outline, statement, tuple));
  else
    insert_store(outline, statement, type, value);
}

// This pass alone makes no progress: a step must also be changed to use the copy.
const Pass copy_constants = {.for_tokens = true, .fits = can_move, .apply = copy_constant};

static void move_constant(Outline *outline, Site site) {
  copy_constant(outline, site);
  if (site.variant != CARRIER_HOLDER)
    take_out(outline, site.token);
}

const Pass move_constants = {
    .for_tokens = true, .fits = can_move, .apply = move_constant, .extra_variants = CARRIER_STORE};

// No variable may have a target type.
enum { TO_VARIABLE, TO_PARAMETER };

static bool is_carried_type(Site site) {
  const Token *type = site.token;
  const Statement *statement = site.statement;
  return type->type_end && is_special_type(type) && !(type->parent && type->parent->type_end) &&
         (statement->kind == STATEMENT_ALIAS || syntax_has_opcode(statement, "alloca ") ||
          (site.variant == TO_VARIABLE &&
           (statement->function || statement->kind == STATEMENT_DECLARE)));
}

static void move_type(Outline *outline, Site site) {
  const char *name = edit_fresh_name(outline, '@');
  const char *type = edit_quote(outline, site.token, site.token->type_end);
  edit_insert_entity(outline, site.statement,
                     site.variant == TO_VARIABLE
                         ? edit_format(outline, "%s = global %s zeroinitializer", name, type)
                         : edit_format(outline, "define void %s(%s) {\n  ret void\n}", name, type));
  drop_holder(outline, site.statement);
}

const Pass move_types = {.for_tokens = true,
                         .fits = is_carried_type,
                         .apply = move_type,
                         .extra_variants = TO_PARAMETER};

enum { TO_NAMED_METADATA, TO_FUNCTION };

static bool is_movable_attachment(Site site) {
  return token_is(site.token, PLAIN_ATTACHMENT) && syntax_attachment_end(site.token) &&
         (site.variant == TO_NAMED_METADATA || site.statement->kind == STATEMENT_INSTRUCTION);
}

static void move_attachment(Outline *outline, Site site) {
  Token *end = syntax_attachment_end(site.token);
  const char *node = edit_quote(outline, site.token + 1, end);
  if (site.token[1].kind != TOKEN_NODE)
    node = define_node(outline, site.statement, node);
  if (site.variant == TO_FUNCTION)
    attach(outline, site.statement->function, node);
  else
    list_node(outline, site.statement, node);
  edit_cut(outline, site.token, end);
}

const Pass move_attachments = {.for_tokens = true,
                               .fits = is_movable_attachment,
                               .apply = move_attachment,
                               .extra_variants = TO_FUNCTION};

// A reference from one node to another that holds a constant itself.
static bool is_carried_node(Site site) {
  const Token *use = site.token;
  if (site.statement->kind != STATEMENT_NODE || use->kind != TOKEN_NODE || !use->parent ||
      !use->symbol || !owner_of(use))
    return false;
  const Statement *node = use->symbol->statement;
  for (const Token *token = node->first; token < node->end; token++)
    if (token->type_end && node != site.statement)
      return true;
  return false;
}

static void move_node(Outline *outline, Site site) {
  attach(outline, owner_of(site.token), edit_quote(outline, site.token, site.token + 1));
  edit_drop_item(outline, site.token - (site.token[-1].kind == TOKEN_LABEL));
}

// For debug info that only leads from a global to the node that matters.
const Pass move_nodes = {.for_tokens = true, .fits = is_carried_node, .apply = move_node};

// The function's last terminator, if that is an exit.
static Statement *exit_of(const Statement *instruction) {
  Statement *last = instruction->function->last - 1;
  return syntax_has_opcode(last, "ret unreachable ") ? last : nullptr;
}

static bool is_attachment_in_code(Site site) {
  const Statement *statement = site.statement;
  return statement->kind == STATEMENT_INSTRUCTION && syntax_attachment_end(site.token) &&
         !syntax_has_opcode(statement, "ret unreachable ") && exit_of(statement);
}

static void move_to_exit(Outline *outline, Site site) {
  Token *end = syntax_attachment_end(site.token);
  Token *last = exit_of(site.statement)->end - 1;
  edit_replace(outline, last, last + 1,
               edit_format(outline, "%s, %s", edit_quote(outline, last, last + 1),
                           edit_quote(outline, site.token, end)));
  edit_cut(outline, site.token, end);
}

// For an instruction that only carries a location, or another attachment.
const Pass move_locations = {
    .for_tokens = true, .fits = is_attachment_in_code, .apply = move_to_exit};

// The type that a use gives to the instruction's result, or NULL.
static const Token *result_type(const Statement *instruction) {
  for (const Token *use = instruction->symbol->uses; use; use = use->next_use)
    if (!syntax_is_callee(use) && syntax_type_of(use))
      return syntax_type_of(use);
  return nullptr;
}

static bool is_other_source(Site site) {
  const Statement *statement = site.statement;
  return statement->kind == STATEMENT_INSTRUCTION && statement->symbol && !statement->terminates &&
         !syntax_has_opcode(statement, "load ") && result_type(statement) &&
         !token_is(result_type(statement), "token");
}

static void make_load(Outline *outline, Site site) {
  edit_replace(outline, site.statement->first + 2, site.statement->end,
               pass_plain_source(outline, result_type(site.statement)));
}

// For an instruction that is only there to give another one an operand which is no constant.
const Pass plain_sources = {.fits = is_other_source, .apply = make_load};
