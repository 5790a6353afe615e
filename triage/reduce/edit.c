#include "triage/reduce/edit.h"

#include "triage/reduce/render.h"
#include "triage/reduce/syntax.h"

void edit_reset(Outline *outline) {
  for (Token *token = outline->tokens; token < outline->tokens_end; token++) {
    token->cut = false;
    token->replacement = nullptr;
  }
  for (Statement *statement = outline->statements; statement < outline->statements_end;
       statement++) {
    statement->dropped = statement->split = statement->reached = statement->quoted = false;
    statement->preface = nullptr;
    statement->rank = statement->preface_count = 0;
  }
  outline->next_fresh = outline->first_fresh;
  for (unsigned i = 0; i < outline->symbols->len; i++) {
    Symbol *symbol = outline->symbols->pdata[i];
    symbol->dead = symbol->redefined = symbol->inlined = false;
    symbol->forward = nullptr;
    symbol->new_name = nullptr;
    symbol->new_number = symbol->number;
  }
}

void edit_kill(Outline *outline, Symbol *symbol) {
  if (symbol->redefined)
    return;
  if (!symbol->dead)
    g_ptr_array_add(outline->dying, symbol);
  symbol->dead = true;
}

void edit_cut(Outline *outline, Token *first, const Token *end) {
  for (Token *token = first; token < end; token++) {
    if (token->symbol && !token_use(token))
      edit_kill(outline, token->symbol);
    else if (!token->cut && syntax_is_edge(token))
      g_ptr_array_add(outline->lost_edges, token);
    token->cut = true;
    token->replacement = nullptr;
  }
}

static void overwrite(Outline *outline, Token *first, const Token *end, const char *text) {
  edit_cut(outline, first, end);
  first->replacement = text;
}

void edit_replace(Outline *outline, Token *first, const Token *end, const char *text) {
  if (!first->cut || !end[-1].cut)
    overwrite(outline, first, end, text);
}

const char *edit_format(Outline *outline, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return g_string_chunk_insert_const(outline->strings, text);
}

const char *edit_number_text(Outline *outline, const char *prefix, long number) {
  return edit_format(outline, "%s%ld", prefix, number);
}

const char *edit_quote(Outline *outline, const Token *first, const Token *end) {
  for (const Token *token = first; token < end; token++)
    if (token_use(token))
      token->symbol->statement->quoted = true;
  const int length = first < end ? (int)(end[-1].text + end[-1].length - first->text) : 0;
  return edit_format(outline, "%.*s", length, length ? first->text : "");
}

const char *edit_fresh_name(Outline *outline, char sigil) {
  return edit_format(outline, "%c%s%ld", sigil, sigil == '!' ? "" : FRESH_PREFIX,
                     outline->next_fresh++);
}

const char *edit_pointer_type(Outline *outline, const char *pointee, const char *space) {
  return outline->typed_pointers ? edit_format(outline, "%s%s*", pointee, space)
                                 : edit_format(outline, "ptr%s", space);
}

const char *edit_cast(Outline *outline, const char *from, const char *constant, const char *to) {
  return g_str_equal(from, to) ? constant
                               : edit_format(outline, "bitcast (%s %s to %s)", from, constant, to);
}

static void insert(Outline *outline, Statement *before, const char *indent, const char *text) {
  before->preface =
      edit_format(outline, "%s%s%s\n", before->preface ? before->preface : "", indent, text);
  before->preface_count++;
}

void edit_insert_instruction(Outline *outline, Statement *before, const char *text) {
  insert(outline, before, "  ", text);
}

void edit_insert_entity(Outline *outline, Statement *before, const char *text) {
  insert(outline, before->function ? before->function : before, "", text);
}

void edit_redefine(Outline *outline, Statement *statement, const char *text) {
  statement->symbol->redefined = true;
  edit_drop(outline, statement);
  edit_insert_entity(outline, statement, text);
}

static void cut_item(Outline *outline, Token *first) {
  Token *end = syntax_item_end(first);
  edit_cut(outline, first, end + (end->kind == TOKEN_COMMA));
}

static void drop_from_type(Outline *outline, const Token *item) {
  Token *open = item->parent;
  bool packed = token_opens(open, '{') && token_opens(open - 1, '<');
  Token *type = open[-packed].type_before;
  if (!type || type->kind != TOKEN_OPEN || type->cut)
    return;
  if (!token_opens(open, '{')) {
    Token *length = type + 1;
    const char *text = length->replacement ? length->replacement : length->text;
    long shorter = (long)g_ascii_strtoull(text, nullptr, 10) - 1;
    overwrite(outline, length, length + 1, edit_number_text(outline, "", shorter));
  } else if (token_opens(type + packed, '{')) {
    Token *field = syntax_item_at(type + packed, syntax_item_position(item));
    if (field)
      cut_item(outline, field);
  }
}

void edit_drop_item(Outline *outline, Token *first) {
  if (first->cut)
    return;
  cut_item(outline, first);
  if (first->parent)
    drop_from_type(outline, first);
}

void edit_drop_value_field(Outline *outline, const Token *type, unsigned position) {
  Token *open = type->type_end ? type->type_end + token_opens(type->type_end, '<') : nullptr;
  Token *item = token_opens(open, '{') && open < type->statement->end
                    ? syntax_item_at(open, position)
                    : nullptr;
  if (item)
    cut_item(outline, item);
}

void edit_drop(Outline *outline, Statement *statement) {
  for (Statement *part = statement; part <= statement->last; part++) {
    part->dropped = true;
    edit_cut(outline, part->first, part->end);
    if (part->symbol)
      edit_kill(outline, part->symbol);
  }
}

static Token *first_edge(const Statement *terminator) {
  for (Token *token = terminator->first; token < terminator->end; token++)
    if (syntax_is_edge(token))
      return token;
  return nullptr;
}

Token *edit_invoke_to_call(Outline *outline, Statement *invoke) {
  Token *edge = first_edge(invoke);
  edit_replace(outline, invoke->opcode, invoke->opcode + 1, "call");
  return edge && edge - 2 > invoke->opcode ? edge - 2 : invoke->end - 1;
}

static void end_block(Outline *outline, Statement *terminator, Token *from, Token *edge) {
  terminator->split = from != terminator->first;
  const char *text = syntax_returns_void(terminator->function) ? "\n  ret void" : "\n  unreachable";
  if (edge) {
    text = "\n  br label";
    edit_cut(outline, edge + 1, terminator->end);
  }
  overwrite(outline, from, edge ? edge : terminator->end, text);
}

void edit_jump(Outline *outline, Statement *terminator, Token *edge) {
  if (terminator->dropped)
    return;
  bool keeps_call = edge && syntax_has_opcode(terminator, "invoke ");
  Token *from = keeps_call ? edit_invoke_to_call(outline, terminator) : terminator->first;
  end_block(outline, terminator, from, edge);
}

// An invoke's other edge leads to a pad, where no branch may go.
static Token *surviving_edge(const Statement *terminator) {
  for (Token *token = terminator->first; token < terminator->end; token++) {
    if (!syntax_is_edge(token))
      continue;
    if (!token->cut && !token->symbol->dead)
      return token;
    if (syntax_has_opcode(terminator, "invoke "))
      break;
  }
  return nullptr;
}

static void drop_phi_entry(Outline *outline, Token *entry) {
  Statement *phi = entry->statement;
  edit_drop_item(outline, entry);
  Token *left = phi->opcode;
  while (left < phi->end && (left->cut || !token_opens(left, '[') || left->type_end))
    left = token_skip(left);
  if (left >= phi->end)
    edit_drop(outline, phi);
}

static void repair_phis(Outline *outline, const Token *edge) {
  const Statement *target = edge->symbol->statement;
  const Symbol *source = edge->statement->block->symbol;
  for (const Statement *phi = target + 1; syntax_has_opcode(phi, "phi "); phi++) {
    for (Token *entry = phi->opcode; !phi->dropped && entry < phi->end; entry = token_skip(entry)) {
      if (!entry->cut && token_opens(entry, '[') && entry->partner[-1].symbol == source) {
        drop_phi_entry(outline, entry);
        break;
      }
    }
  }
}

static void repair_block_use(Outline *outline, Token *use) {
  Statement *user = use->statement;
  if (syntax_has_opcode(user, "phi ") && use->parent) {
    if (!use->symbol->forward)
      drop_phi_entry(outline, use->parent);
  } else if (!user->terminates) {
    edit_drop(outline, user);
  } else if (use->parent && syntax_has_opcode(user, "switch ")) {
    edit_cut(outline, MAX(use - 4, use->parent + 1), use + 1);
  } else if (use->parent && syntax_has_opcode(user, "indirectbr ")) {
    edit_drop_item(outline, use - 1);
  } else if (syntax_has_opcode(user, "invoke ")) {
    end_block(outline, user, edit_invoke_to_call(outline, user), surviving_edge(user));
  } else {
    edit_jump(outline, user, surviving_edge(user));
  }
}

// The element of an appending array that holds the token, or NULL. Such lists may not hold null.
static Token *listed_element(Token *token) {
  if (!token->parent || !token_is(token->statement->opcode, "appending"))
    return nullptr;
  while (token->parent->parent)
    token = token->parent;
  while (token - 1 != token->parent && token[-1].kind != TOKEN_COMMA)
    token = token[-1].kind == TOKEN_CLOSE ? token[-1].partner : token - 1;
  return token;
}

static void repair_value_use(Outline *outline, Token *use) {
  Statement *user = use->statement;
  Token *element = listed_element(use);
  if (element)
    edit_drop_item(outline, element);
  else if (syntax_is_callee(use) && user->terminates)
    end_block(outline, user, user->first, surviving_edge(user));
  else if (syntax_is_callee(use) || user->kind == STATEMENT_ALIAS || user->kind == STATEMENT_OTHER)
    edit_drop(outline, user);
  else if (token_is_any(use - 1, "dso_local_equivalent no_cfi "))
    edit_replace(outline, use - 1, use + 1, "null");
  else
    edit_replace(outline, use, use + 1, syntax_zero(use));
}

static void repair_uses(Outline *outline, const Symbol *symbol) {
  // A merged block is forwarded only for the phis that name it.
  if (symbol->forward && !symbol_is_block(symbol))
    return;
  for (Token *use = symbol->uses; use; use = use->next_use) {
    if (use->cut)
      continue;
    if (use->parent && token_is(use->parent - 1, "blockaddress"))
      edit_replace(outline, use->parent - 1, token_skip(use->parent), "null");
    else if (symbol_is_block(symbol))
      repair_block_use(outline, use);
    else if (symbol_is_value(symbol))
      repair_value_use(outline, use);
    else
      edit_drop(outline, use->statement);
  }
}

static bool is_edited(const Token *first, const Token *end) {
  while (first < end && !first->cut)
    first++;
  return first < end;
}

void edit_retype_uses(Outline *outline, const Symbol *symbol, const char *type) {
  for (Token *use = symbol->uses; use && outline->typed_pointers; use = use->next_use) {
    Token *value = use - token_is_any(use - 1, "dso_local_equivalent no_cfi ");
    if (use->cut || !value->type_before || is_edited(value->type_before, value) ||
        syntax_is_callee(use))
      continue;
    if (token_opens(use->parent, '!') || token_is(use + 1, "to"))
      edit_replace(outline, value->type_before, value, type);
    else
      edit_replace(outline, value, use + 1,
                   edit_cast(outline, type, edit_quote(outline, value, use + 1),
                             edit_quote(outline, value->type_before, value)));
  }
}

// With typed pointers, each use of a variable spells the type of its value.
static void repair_variable_type(Outline *outline, const Statement *variable) {
  Token *old = syntax_first_type(variable);
  if (!old || !variable->symbol || !is_edited(old, old->type_end))
    return;
  Token *type = old;
  while (type < variable->end && (!type->type_end || (type->cut && !type->replacement)))
    type++;
  if (type == variable->end)
    return;
  g_autoptr(GString) text = g_string_new(nullptr);
  render_tokens(type, type->type_end, text);
  const char *space = "";
  for (Token *word = variable->first; word < old; word++)
    if (token_is(word, "addrspace") && !word->cut)
      space = edit_format(outline, " %s", edit_quote(outline, word, token_skip(word + 1)));
  edit_retype_uses(outline, variable->symbol, edit_pointer_type(outline, text->str, space));
}

static void reach(Statement *statement, GPtrArray *pending) {
  if (!statement->reached && !statement->dropped)
    g_ptr_array_add(pending, statement);
  statement->reached = true;
}

static void *pop(GPtrArray *stack) {
  return g_ptr_array_steal_index(stack, stack->len - 1);
}

static void mark_reached(Outline *outline) {
  g_autoptr(GPtrArray) pending = g_ptr_array_new();
  for (Statement *root = outline->statements; root < outline->statements_end; root++) {
    if (!statement_is_passive(root) || root->orphan || root->quoted ||
        (root->pinned && root->kind == STATEMENT_TYPE))
      reach(root, pending);
    while (pending->len) {
      const Statement *user = pop(pending);
      for (const Token *token = user->first; token < user->end; token++)
        if (!token->cut && token->symbol && statement_is_passive(token->symbol->statement))
          reach(symbol_resolve(token->symbol)->statement, pending);
    }
  }
}

void edit_finish(Outline *outline) {
  while (outline->dying->len || outline->lost_edges->len) {
    if (outline->dying->len)
      repair_uses(outline, pop(outline->dying));
    else
      repair_phis(outline, pop(outline->lost_edges));
  }
  for (Statement *statement = outline->statements;
       outline->typed_pointers && statement < outline->statements_end; statement++)
    if (statement->kind == STATEMENT_VARIABLE && !statement->dropped)
      repair_variable_type(outline, statement);
  mark_reached(outline);
  for (Statement *statement = outline->statements; statement < outline->statements_end; statement++)
    statement->dropped |= !statement->reached;
}

void edit_find_orphans(Outline *outline) {
  mark_reached(outline);
  for (Statement *statement = outline->statements; statement < outline->statements_end; statement++)
    statement->orphan = !statement->reached;
}
