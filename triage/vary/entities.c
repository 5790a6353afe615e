// Mutations that drop, move, copy or rename whole entities.
#include "triage/reduce/edit.h"
#include "triage/vary/global.h"
#include "triage/vary/mutations.h"

static bool is_entity(const Statement *statement) {
  return statement->symbol &&
         (statement_is_global(statement) || statement->kind == STATEMENT_NAMED_METADATA);
}

static bool is_droppable(const Statement *statement) {
  if (statement->kind == STATEMENT_INSTRUCTION)
    return !statement->pinned && !statement->terminates &&
           !syntax_has_opcode(statement, "landingpad catchpad cleanuppad ");
  return !statement->pinned && is_entity(statement) && !token_is(statement->first, "!llvm.dbg.cu");
}

void vary_drop_entity(Variation *variation) {
  Statement *statement = pick_statement(variation, nullptr, is_droppable);
  if (statement)
    edit_drop(variation_cut(variation), statement);
}

// An operand of a tuple or of named metadata, or an element of an array constant.
static bool is_list_item(Token *token) {
  if (!syntax_starts_item(token))
    return false;
  const Token *open = token->parent;
  if (token_opens(open, '['))
    return open->type_before && !open->parent && token->statement->kind == STATEMENT_VARIABLE &&
           token->statement->symbol && !token->statement->symbol->uses;
  // A module flag has three operands.
  return token_opens(open, '!') && !(token_is(open + 1, "i32") && open[4].kind == TOKEN_STRING);
}

void vary_list_item(Variation *variation) {
  Token *item = pick_token(variation, nullptr, is_list_item);
  if (!item)
    return;
  if (variation_chance(variation, 35) || token_is(item->statement->first, "!llvm.module.flags")) {
    edit_drop_item(variation_cut(variation), item);
    return;
  }
  const char *added = text_of(variation, item, syntax_item_end(item));
  if (token_opens(item->parent, '[')) {
    const Token *length = item->parent->type_before + 1;
    unsigned longer = (unsigned)g_ascii_strtoull(length->text, nullptr, 10) + 1;
    splice_tokens(variation, length, length + 1, text_format(variation, "%u", longer));
  } else if (item->statement->kind == STATEMENT_NODE && variation_chance(variation, 50)) {
    const char *self = text_of(variation, item->statement->first, item->statement->first + 1);
    added = text_fill(variation, text_choose(variation, "null|!{}|!\"text\"|!{$V}|$T|", '|'), self,
                      added);
  }
  splice_before(variation, item->parent->partner, text_format(variation, ", %s", added));
}

static bool is_named_entity(const Statement *statement) {
  return is_entity(statement) && statement->symbol->number == NO_NUMBER;
}

void vary_reorder(Variation *variation) {
  const Statement *one = pick_statement(variation, nullptr, is_named_entity);
  const Statement *other = one ? pick_statement(variation, one->module, is_named_entity) : nullptr;
  if (one == other)
    return;
  splice_tokens(variation, one->first, one->last->end,
                text_of(variation, other->first, other->last->end));
  splice_tokens(variation, other->first, other->last->end,
                text_of(variation, one->first, one->last->end));
}

typedef struct Copy {
  Variation *variation;
  const CaseModule *into;
  GPtrArray *statements; // the entity, then all that it needs and the module lacks
  const char *name;      // of the entity's copy
  unsigned offset;       // added to the numbers of nodes and attribute groups
} Copy;

static void put_token(Copy *copy, const Token *token, GString *out) {
  const Symbol *symbol = token->symbol;
  Statement *needed = symbol ? symbol->statement : nullptr;
  bool numbered = token->kind == TOKEN_NODE || token->kind == TOKEN_GROUP;
  if (!symbol || symbol->name.scope != token->statement->module)
    needed = nullptr;
  if (needed && numbered)
    g_string_append_printf(out, "%c%ld", *token->text, symbol->number + copy->offset);
  else if (needed == copy->statements->pdata[0])
    g_string_append(out, copy->name);
  else if (needed && token->kind == TOKEN_WORD) // a bare `comdat`
    g_string_append_printf(out, "comdat($%.*s)", (int)symbol->name.length, symbol->name.text);
  else
    g_string_append_len(out, token->text, token->length);
  if (needed && (numbered || !outline_find(copy->variation->outline, copy->into, symbol->token)) &&
      !g_ptr_array_find(copy->statements, needed, nullptr))
    g_ptr_array_add(copy->statements, needed);
}

// Two strong definitions of a name end a link at once, so most copies get another linkage. Returns
// the token that it goes before, or NULL.
static const Token *weakening_place(const Copy *copy, Statement *statement) {
  Global global;
  if (!global_read(copy->variation, statement, &global) || !global.defined ||
      *global.properties[PROPERTY_LINKAGE] || *global.properties[PROPERTY_VISIBILITY] ||
      variation_chance(copy->variation, 20))
    return nullptr;
  return statement->first + (global.kind == AS_FUNCTION ? 1 : 2);
}

static const char *copy_text(Copy *copy, Statement *statement) {
  static const char *const gaps[] = {[GAP_NONE] = "", [GAP_SPACE] = " ", [GAP_LINE] = "\n"};
  g_autoptr(GString) out = g_string_new(nullptr);
  const Token *weakened = weakening_place(copy, statement);
  for (const Token *token = statement->first; token < statement->last->end; token++) {
    if (token == weakened)
      g_string_append(out, text_choose(copy->variation, " weak| linkonce_odr| internal|", '|'));
    if (token > statement->first)
      g_string_append(out, gaps[token->gap]);
    put_token(copy, token, out);
  }
  if (token_is(statement->opcode + 1, "!DICompileUnit") && statement->symbol)
    g_string_append_printf(out, "\n!llvm.dbg.cu = !{!%ld}",
                           statement->symbol->number + copy->offset);
  return text_copy(copy->variation, out->str, out->len);
}

// Copies an entity, which may be of another case. It gets a fresh name if its own is taken.
static void copy_entity(Variation *variation, Statement *entity, const CaseModule *into) {
  g_autoptr(GPtrArray) statements = g_ptr_array_new();
  const Token *name = entity->symbol->token;
  Copy copy = {variation, into, statements, text_of(variation, name, name + 1),
               variation_fresh(variation)};
  if (outline_find(variation->outline, into, name) && statement_is_global(entity)) {
    if (!global_is_ordinary(entity))
      return;
    copy.name = text_fill(variation, "@v$N", "", "");
  } else if (token_is(name, "!llvm.module.flags") && outline_find(variation->outline, into, name)) {
    return;
  }
  g_ptr_array_add(statements, entity);
  for (unsigned i = 0; i < statements->len; i++) {
    Statement *statement = statements->pdata[i];
    const char *text = copy_text(&copy, statement);
    if (statement->kind == STATEMENT_TYPE)
      splice_type(variation, into, text);
    else
      splice_entity(variation, into, text);
  }
}

// Declares a global of another module, with a user, so that a link has to resolve it.
static void declare_global(Variation *variation, Global global, const CaseModule *into) {
  if (strchr(global.type, '%') ||
      outline_find(variation->outline, into, global.statement->symbol->token))
    return;
  global.defined = false;
  global.attributes = global.properties[PROPERTY_PREFIX] = global.properties[PROPERTY_PROLOGUE] =
      "";
  global.attachment_count = 0;
  global_make_object(variation, &global, global.type);
  splice_entity(variation, into, global_print(variation, global));
  splice_entity(variation, into,
                text_fill(variation, "@v$N = global $T $V", global_pointer_type(variation, &global),
                          global.name));
}

void vary_copy_entity(Variation *variation) {
  Statement *entity = pick_statement(variation, nullptr, is_named_entity);
  if (!entity)
    return;
  const CaseModule *into = pick_module(variation);
  if (into == entity->module)
    into = pick_module(variation);
  Global global;
  if (variation_chance(variation, 30) && global_read(variation, entity, &global))
    declare_global(variation, global, into);
  else
    copy_entity(variation, entity, into);
}

void vary_splice_donor(Variation *variation) {
  const CaseModule *into = pick_module(variation);
  if (!variation->donor || !into)
    return;
  g_autoptr(Variation) donor = variation_new(variation->donor, nullptr, variation->random);
  Statement *entity = pick_statement(donor, nullptr, is_named_entity);
  if (entity)
    copy_entity(variation, entity, into);
}

// Gives a global the name of one in another module, or a name that LLVM might make from that.
void vary_rename(Variation *variation) {
  const Statement *renamed = pick_statement(variation, nullptr, global_is_ordinary);
  const Statement *model = pick_statement(variation, nullptr, global_is_ordinary);
  if (!renamed || renamed->pinned || !is_named_entity(renamed) || !is_named_entity(model))
    return;
  const Symbol *symbol = renamed->symbol;
  const char *name = text_of(variation, model->symbol->token, model->symbol->token + 1);
  if (outline_find(variation->outline, renamed->module, model->symbol->token)) {
    name = text_format(variation, "%s.%u", name, 1 + random_below(variation->random, 2));
    if (strchr(name, '"') || module_mentions(renamed->module, name))
      return;
  }
  splice_tokens(variation, symbol->token, symbol->token + 1, name);
  for (const Token *use = symbol->uses; use; use = use->next_use)
    splice_tokens(variation, use, use + 1, name);
  for (const Token *token = renamed->first; token < renamed->end; token++)
    if (token->symbol && token_is(token, "comdat"))
      splice_after(variation, token,
                   text_format(variation, "($%.*s)", (int)symbol->name.length, symbol->name.text));
}
