#include "triage/reduce/mentions.h"

#include "triage/reduce/render.h"
#include "triage/reduce/steps.h"
#include "triage/reduce/syntax.h"

#include <string.h>

typedef struct Finder {
  Outline *outline;
  GHashTable *origins; // a module's name to the GPtrArray of the parts that have gone into it
  GHashTable *clones;  // "@new" to the Statement of the function that was cloned
  unsigned step;
  const char *line;
} Finder;

static GPtrArray *origins_of(const Finder *finder, const StepOperand *operand) {
  char *name = g_strndup(operand->text, MIN(operand->length, strcspn(operand->text, ":")));
  GPtrArray *parts = g_hash_table_lookup(finder->origins, name);
  if (parts) {
    g_free(name);
    return parts;
  }
  parts = g_ptr_array_new();
  g_hash_table_insert(finder->origins, name, parts);
  return parts;
}

static void add(const Finder *finder, const char *start, const char *end, Mention mention) {
  mention.step = finder->step;
  mention.offset = (uint32_t)(start - finder->line);
  mention.length = (uint32_t)(end - start);
  g_array_append_val(finder->outline->mentions, mention);
}

static void pin(Statement *statement) {
  statement->pinned = true;
  if (statement->block)
    statement->block->pinned = true;
}

static Token read_name(const char **cursor) {
  const char *start = *cursor;
  Token name = token_read(cursor);
  if (name.text != start) { // the operand has ended
    *cursor = start;
    return (Token){.text = start};
  }
  return name;
}

// A link may have brought the entity from any module; the first definition is the likeliest.
static Statement *find_entity(const Finder *finder, const GPtrArray *parts, const char **cursor) {
  Token name = read_name(cursor);
  Symbol *found = nullptr;
  for (unsigned i = 0; i < parts->len; i++) {
    Symbol *symbol = outline_find(finder->outline, parts->pdata[i], &name);
    if (symbol)
      pin(symbol->statement);
    if (symbol && (!found || found->statement->kind == STATEMENT_DECLARE))
      found = symbol;
  }
  if (found)
    add(finder, name.text, *cursor, (Mention){.symbol = found});
  g_autofree char *text = g_strndup(name.text, name.length);
  Statement *cloned = g_hash_table_lookup(finder->clones, text);
  return found && (!cloned || found->statement->function) ? found->statement : cloned;
}

static unsigned read_index(const char **cursor) {
  char *end = nullptr;
  uint64_t index = g_ascii_strtoull(*cursor, &end, 10);
  *cursor = end;
  return (unsigned)MIN(index, UINT_MAX);
}

static bool is_counted(const Outline *outline, const Statement *statement, unsigned step) {
  return statement->kind == STATEMENT_INSTRUCTION &&
         (!statement->erased_by || statement->erased_by > step) &&
         (outline->counts_debug_calls || !syntax_is_debug_call(statement));
}

static Statement *find_instruction(const Finder *finder, Statement *function, const char **cursor) {
  const char *start = *cursor;
  unsigned index = read_index(cursor);
  for (Statement *statement = function; statement < function->last; statement++) {
    finder->outline->counting_matters |= syntax_is_debug_call(statement);
    if (is_counted(finder->outline, statement, finder->step) && index-- == 0) {
      add(finder, start, *cursor, (Mention){.instruction = statement});
      return statement;
    }
  }
  return nullptr;
}

static Statement *find_local(const Finder *finder, Statement *function, const char **cursor) {
  if ((*cursor)[0] == '#' && g_ascii_isdigit((*cursor)[1])) {
    ++*cursor;
    return find_instruction(finder, function, cursor);
  }
  Token name = read_name(cursor);
  Symbol *symbol = outline_find(finder->outline, function, &name);
  if (!symbol)
    return nullptr;
  add(finder, name.text, *cursor, (Mention){.symbol = symbol});
  return symbol->statement;
}

// The tuple that a node's use or an inline node stands for, or NULL.
static Token *tuple_of(Token *node) {
  if (node && node->kind == TOKEN_NODE && node->symbol)
    node = syntax_contents(node->symbol->statement);
  return token_opens(node, '!') ? node : nullptr;
}

static Token *find_attachment(const Statement *owner, const Token *kind) {
  for (Token *token = owner->first; token < owner->end; token++)
    if (syntax_attachment_end(token) &&
        tokens_hash(token, token + 1) == tokens_hash(kind, kind + 1))
      return token + 1;
  return nullptr;
}

// Follows a path through tuples and aggregate initializers, as far as the text shows it.
static void find_path(const Finder *finder, const Statement *owner, const char *cursor) {
  Token *list = owner->kind == STATEMENT_NAMED_METADATA ? syntax_contents(owner) : nullptr;
  if (g_str_has_prefix(cursor, "/!")) {
    cursor++;
    Token kind = read_name(&cursor);
    list = tuple_of(find_attachment(owner, &kind));
  } else if (owner->kind == STATEMENT_VARIABLE && g_str_has_prefix(cursor, "/0/")) {
    cursor += 2;
    for (Token *token = owner->first; token < owner->end && !list; token = token_skip(token))
      list = token->kind == TOKEN_OPEN && token->type_before ? token : nullptr;
  }
  while (list && cursor[0] == '/' && g_ascii_isdigit(cursor[1])) {
    const char *start = ++cursor;
    Token *item = syntax_item_at(list, read_index(&cursor));
    if (!item)
      return;
    add(finder, start, cursor, (Mention){.item = item});
    list = item->type_end && item->type_end->kind == TOKEN_OPEN ? item->type_end : tuple_of(item);
  }
}

static void find_in_constant(const Finder *finder, const GPtrArray *parts, const char *cursor,
                             const char *end) {
  Statement *function = nullptr;
  while (cursor < end) {
    if (*cursor != '@' && *cursor != '%') {
      cursor++;
    } else if (*cursor == '%' && function && cursor[-2] == ',') { // in a blockaddress
      Statement *block = find_local(finder, function, &cursor);
      if (block)
        pin(block);
      function = nullptr;
    } else {
      function = find_entity(finder, parts, &cursor);
    }
  }
}

// Returns the statement that the operand as a whole names, or NULL.
static Statement *find_in_operand(const Finder *finder, const Step *step, unsigned index) {
  const StepOperand *operand = &step->operands[index];
  const char *cursor = operand->text;
  if (operand->type == OPERAND_SYMBOL) {
    const StepOperand *source = &step->operands[step->operands[1].type == OPERAND_SOURCE];
    return find_entity(finder, origins_of(finder, source), &cursor);
  }
  cursor = memchr(cursor, ':', operand->length);
  if (!cursor || strchr("!@$", *operand->text))
    return nullptr;
  const GPtrArray *parts = origins_of(finder, operand);
  if (*++cursor == '"') {
    find_in_constant(finder, parts, cursor, operand->text + operand->length);
    return nullptr;
  }
  Statement *named = find_entity(finder, parts, &cursor);
  if (named && *cursor == ':') {
    cursor++;
    named = find_local(finder, named, &cursor);
  }
  if (!named)
    return nullptr;
  pin(named);
  find_path(finder, named, cursor);
  return *cursor == '/' ? nullptr : named;
}

static void add_origins(GPtrArray *into, const GPtrArray *parts) {
  for (unsigned i = 0; i < parts->len; i++)
    if (!g_ptr_array_find(into, parts->pdata[i], nullptr))
      g_ptr_array_add(into, parts->pdata[i]);
}

// Notes where the step takes the contents of modules. `subject` is what its first operand names.
static void trace(const Finder *finder, const Step *step, Statement *subject) {
  const StepOperand *first = &step->operands[0];
  if (step->kind == STEP_ERASE && subject && !subject->erased_by)
    subject->erased_by = finder->step + 1;
  for (const StepOperand *operand = first; operand < first + step->operand_count; operand++) {
    g_autofree char *name = g_strndup(operand->text, operand->length);
    if (operand->type == OPERAND_PART && case_find_module(finder->outline->source, name))
      g_ptr_array_add(origins_of(finder, operand), case_find_module(finder->outline->source, name));
    else if (operand->type == OPERAND_SOURCE)
      add_origins(origins_of(finder, first), origins_of(finder, operand));
    else if (steps_names_module(operand))
      add_origins(origins_of(finder, operand), origins_of(finder, first));
    else if (operand->type == OPERAND_NEW_SYMBOL)
      g_hash_table_insert(finder->clones, g_steal_pointer(&name), subject);
  }
}

void mentions_find(Outline *outline) {
  g_autoptr(GHashTable) origins =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
  g_autoptr(GHashTable) clones = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
  Finder finder = {.outline = outline, .origins = origins, .clones = clones};
  for (; finder.step < outline->source->steps->len; finder.step++) {
    finder.line = steps_line(outline->source, finder.step);
    Step step;
    if (!step_parse(finder.line, &step, nullptr) || !step.operand_count)
      continue;
    Statement *subject = find_in_operand(&finder, &step, 0);
    for (unsigned i = 1; i < step.operand_count; i++)
      find_in_operand(&finder, &step, i);
    trace(&finder, &step, subject);
  }
}

static unsigned new_instruction_index(const Outline *outline, const Mention *mention) {
  unsigned index = mention->instruction->preface_count;
  for (const Statement *before = mention->instruction->function + 1; before < mention->instruction;
       before++) {
    index += before->preface_count;
    if (!before->dropped && is_counted(outline, before, mention->step))
      index += 1 + before->split;
  }
  return index;
}

static unsigned new_item_index(const Token *item) {
  unsigned index = 0;
  for (Token *before = item->parent + 1; before < item; before = syntax_item_end(before) + 1)
    index += !before->cut || before->replacement;
  return index;
}

// Appends the mention. If what it names is gone, appends nothing and returns false.
static bool print_mention(const Outline *outline, const Mention *mention, GString *out) {
  if (mention->symbol) {
    const Symbol *symbol = symbol_resolve(mention->symbol);
    if (symbol->dead || symbol->name.scope != mention->symbol->name.scope)
      return false;
    g_string_append_c(out, symbol->name.sigil);
    render_name(symbol, out);
    return true;
  }
  if (mention->item ? mention->item->cut && !mention->item->replacement
                    : mention->instruction->dropped)
    return false;
  g_string_append_printf(out, "%u",
                         mention->item ? new_item_index(mention->item)
                                       : new_instruction_index(outline, mention));
  return true;
}

bool mentions_follow(const Outline *outline, Case *result) {
  const GArray *mentions = outline->mentions;
  g_autoptr(StepWriter) writer = steps_writer_new(result);
  g_autoptr(GString) text = g_string_new(nullptr);
  for (unsigned step = 0, next = 0; step < outline->source->steps->len; step++) {
    const char *line = steps_line(outline->source, step);
    uint32_t copied = 0;
    bool whole = true;
    g_string_truncate(text, 0);
    for (; next < mentions->len && g_array_index(mentions, Mention, next).step == step; next++) {
      const Mention *mention = &g_array_index(mentions, Mention, next);
      g_string_append_len(text, line + copied, mention->offset - copied);
      bool printed = print_mention(outline, mention, text);
      copied = mention->offset + (printed ? mention->length : 0);
      whole &= printed;
    }
    g_string_append(text, line + copied);
    steps_write(writer, text->str, whole || !outline->drops_steps);
  }
  return result->steps->len > 0;
}
