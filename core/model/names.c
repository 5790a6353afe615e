#include "core/model/names.h"

#include "core/model/values.h"

static bool is_name_character(char character) {
  return g_ascii_isalnum(character) || character == '.' || character == '_' || character == '-' ||
         character == '$';
}

void name_append_quoted(const char *text, size_t length, GString *out) {
  g_string_append_c(out, '"');
  for (size_t i = 0; i < length; i++) {
    if (g_ascii_isprint(text[i]) && text[i] != '"' && text[i] != '\\')
      g_string_append_c(out, text[i]);
    else
      g_string_append_printf(out, "\\%02X", (unsigned char)text[i]);
  }
  g_string_append_c(out, '"');
}

void name_append_text(const Node *node, GString *out) {
  bool plain = !g_ascii_isdigit(*node->text);
  for (uint32_t i = 0; plain && i < node->text_length; i++)
    plain = is_name_character(node->text[i]);
  if (plain)
    g_string_append_len(out, node->text, node->text_length);
  else
    name_append_quoted(node->text, node->text_length, out);
}

void name_append_number(uint32_t number, GString *out) {
  if (number >= 10)
    name_append_number(number / 10, out);
  g_string_append_c(out, (char)('0' + number % 10));
}

// Counts, in LLVM's order, the unnamed values of a module or a function, or all its instructions.
// It stops at `wanted`, or at the number `stop`, and returns the node that it stopped at.
typedef struct Counter {
  bool instructions;
  const Node *wanted;
  uint32_t stop, count;
} Counter;

static Node *count_in(const Node *scope, Counter *counter) {
  FOR_EDGES(edge, scope) {
    Node *node = edge->value;
    if (!role_owns(edge->role) || !is_value(node))
      continue;
    bool counts = counter->instructions ? node->kind == KIND_INSTRUCTION
                                        : !node->text_length && node->type->code != CODE_VOID;
    if (node == counter->wanted || (counts && counter->count++ == counter->stop))
      return node;
    Node *found = node->kind == KIND_BLOCK ? count_in(node, counter) : nullptr;
    if (found)
      return found;
  }
  return nullptr;
}

static void append_count(const Node *value, bool instructions, GString *out) {
  Counter counter = {instructions, value, UINT32_MAX, 0};
  const Node *scope = is_global(value) ? value->parent : node_enclosing(value, KIND_FUNCTION);
  if (scope)
    count_in(scope, &counter);
  name_append_number(counter.count, out);
}

void name_append_symbol(const Node *value, GString *out) {
  g_string_append_c(out, is_global(value) ? '@' : '%');
  if (value->text_length)
    name_append_text(value, out);
  else
    append_count(value, false, out);
}

void name_append(const Node *node, GString *out) {
  if (is_slot(node->parent))
    node = node->parent;
  if (is_slot(node))
    g_string_append_c(out, node->kind == KIND_HELD_NODE ? '!' : '$');
  if (!is_owned(node)) {
    g_string_append(out, node->label ? node->label : "?");
    return;
  }
  const Node *scope = is_local(node) ? node_enclosing(node, KIND_FUNCTION) : node->parent;
  if (scope)
    name_append(scope, out);
  g_string_append_c(out, ':');
  if (node->kind == KIND_INSTRUCTION && !node->text_length) {
    g_string_append_c(out, '#');
    append_count(node, true, out);
  } else if (is_value(node)) {
    name_append_symbol(node, out);
  } else {
    g_string_append_c(out, node->kind == KIND_NAMED ? '!' : '$');
    name_append_text(node, out);
  }
}

typedef struct Lookup {
  World *world;
  const char *at, *end;
  const StepOperand *word;
  const char *name; // the last one read, unescaped and terminated
  size_t name_length;
  bool quoted;
} Lookup;

static Node *not_found(Lookup *lookup, const char *cause) {
  lookup->world->refusal = (Refusal){OUTCOME_BAD_CASE, cause, .word = lookup->word};
  return nullptr;
}

static bool accept(Lookup *lookup, char character) {
  bool there = lookup->at < lookup->end && *lookup->at == character;
  lookup->at += there;
  return there;
}

size_t name_read(const char **cursor, const char *end, bool keep_escapes, char *name) {
  const char *at = *cursor;
  size_t length = 0;
  bool quoted = at < end && *at == '"';
  for (at += quoted; at < end && (quoted ? *at != '"' : is_name_character(*at));) {
    char character = *at++;
    if (character == '\\' && (*at == '"' || (*at == '\\' && !keep_escapes))) {
      character = *at++;
    } else if (character == '\\' && !keep_escapes && g_ascii_isxdigit(at[0]) &&
               g_ascii_isxdigit(at[1])) {
      character = (char)(g_ascii_xdigit_value(at[0]) << 4 | g_ascii_xdigit_value(at[1]));
      at += 2;
    }
    name[length++] = character;
  }
  name[length] = '\0';
  *cursor = at + (quoted && at < end);
  return length;
}

static void read_name(Lookup *lookup, bool keep_escapes) {
  char *name =
      arena_allocate(&lookup->world->graph.scratch, (size_t)(lookup->end - lookup->at) + 1);
  lookup->quoted = lookup->at < lookup->end && *lookup->at == '"';
  lookup->name_length = name_read(&lookup->at, lookup->end, keep_escapes, name);
  lookup->name = name;
}

static bool read_as_number(const Lookup *lookup, uint32_t *number) {
  guint64 value = 0;
  if (lookup->quoted || !g_ascii_isdigit(*lookup->name) ||
      !g_ascii_string_to_unsigned(lookup->name, 10, 0, UINT32_MAX - 1, &value, nullptr))
    return false;
  *number = (uint32_t)value;
  return true;
}

static Node *find_named_value(const Lookup *lookup, const Node *scope) {
  FOR_EDGES(edge, scope) {
    Node *node = edge->value;
    if (!role_owns(edge->role) || !is_value(node))
      continue;
    if (lookup->name_length && has_text(node, lookup->name, lookup->name_length))
      return node;
    Node *found = node->kind == KIND_BLOCK ? find_named_value(lookup, node) : nullptr;
    if (found)
      return found;
  }
  return nullptr;
}

static Node *read_value_in(Lookup *lookup, const Node *scope, bool by_position) {
  Counter counter = {.instructions = by_position};
  read_name(lookup, false);
  Node *value = read_as_number(lookup, &counter.stop) ? count_in(scope, &counter)
                : by_position                         ? nullptr
                                                      : find_named_value(lookup, scope);
  return value ? value
               : not_found(lookup, scope->kind == KIND_MODULE ? "the module has no such global"
                                                              : "the function has no such value");
}

static Node *read_module(Lookup *lookup) {
  read_name(lookup, false);
  Node *module = world_find(&lookup->world->modules, lookup->name, lookup->name_length);
  if (!module && world_find(&lookup->world->discarded, lookup->name, lookup->name_length)) {
    refuse(lookup->world,
           "After a failed link the destination is in no usable state, and has been dropped. Link "
           "into a clone if the original is needed afterwards.",
           nullptr, nullptr);
    return nullptr;
  }
  return module ? module : not_found(lookup, "no module of that name exists at this step");
}

static Node *read_slot(Lookup *lookup) {
  bool wants_node = *lookup->at++ == '!';
  read_name(lookup, false);
  Node *slot = world_find(&lookup->world->slots, lookup->name, lookup->name_length);
  return slot && (slot->kind == KIND_HELD_NODE) == wants_node
             ? slot
             : not_found(lookup, "nothing is held under that name at this step");
}

static Node *read_from_llvm(Lookup *lookup, Ref ref, const char *cause) {
  World *world = lookup->world;
  return ref ? mirror_read_ref(&world->graph, &world->probe, ref) : not_found(lookup, cause);
}

static Node *read_constant(Lookup *lookup, const Node *module) {
  const Probe *probe = &lookup->world->probe;
  read_name(lookup, true);
  Node *constant = read_from_llvm(
      lookup, probe->inspector->parse_constant(probe->session, module->ref, lookup->name),
      "LLVM cannot read this as a type and a constant");
  // LLVM's parser makes up a global that it does not find, which the graph has then only just read.
  FOR_NODES(node, lookup->world->graph.changed)
    if (is_global(node))
      return not_found(lookup, "the module has no such global");
  return constant;
}

static Node *read_in_module(Lookup *lookup) {
  Node *module = read_module(lookup);
  if (!module || (module->standing && !refuse(lookup->world, world_lazy_rule, module, nullptr)))
    return nullptr;
  accept(lookup, ':');
  if (accept(lookup, '!')) {
    read_name(lookup, false);
    Node *named = find_child(module, ROLE_NAMED, lookup->name, lookup->name_length);
    return named ? named : not_found(lookup, "the module has no such named metadata");
  }
  if (!accept(lookup, '@')) {
    return read_constant(lookup, module);
  }
  Node *global = read_value_in(lookup, module, false);
  if (!global || !accept(lookup, ':'))
    return global;
  bool by_position = accept(lookup, '#');
  return by_position || accept(lookup, '%')
             ? read_value_in(lookup, global, by_position)
             : not_found(lookup, "expected %name or #number after ':'");
}

static Node *follow_path(Lookup *lookup, Node *node) {
  const Probe *probe = &lookup->world->probe;
  while (node && accept(lookup, '/')) {
    bool attachment = accept(lookup, '!');
    read_name(lookup, false);
    uint32_t index = 0;
    const Edge *edge = read_as_number(lookup, &index) ? node_operand_edge(node, index) : nullptr;
    node =
        attachment
            ? node_attachment(node, probe->inspector->attachment_tag(probe->session, lookup->name))
        : edge ? edge->value
               : nullptr;
    if (!node)
      return not_found(lookup, "there is nothing at the end of this path");
  }
  return node && lookup->at != lookup->end ? not_found(lookup, "this is not a name") : node;
}

static Node *read_reference(Lookup *lookup) {
  const Probe *probe = &lookup->world->probe;
  if (lookup->at[0] == '!' && lookup->at[1] == '"') {
    lookup->at++;
    read_name(lookup, false);
    return read_from_llvm(
        lookup, probe->inspector->string(probe->session, lookup->name, lookup->name_length), "");
  }
  if (*lookup->at != '!' && *lookup->at != '$')
    return follow_path(lookup, read_in_module(lookup));
  const Node *slot = read_slot(lookup);
  if (!slot)
    return nullptr;
  if (slot->kind == KIND_MAP || !first_operand(slot)) {
    refuse(lookup->world, "This slot holds no value; a handle is null once its value is gone.",
           slot, nullptr);
    return nullptr;
  }
  return follow_path(lookup, first_operand(slot));
}

static bool word_is(const StepOperand *word, const char *text) {
  return word->length == strlen(text) && memcmp(word->text, text, word->length) == 0;
}

static Node *read_replacement(Lookup *lookup, const Node *other) {
  const Probe *probe = &lookup->world->probe;
  Kind kind = word_is(lookup->word, "null")     ? KIND_ZERO
              : word_is(lookup->word, "undef")  ? KIND_UNDEF
              : word_is(lookup->word, "poison") ? KIND_POISON
                                                : KIND_UNREAD;
  if (kind == KIND_UNREAD)
    return read_reference(lookup);
  const Node *type = other->type;
  if (type->code < CODE_INTEGER || (kind == KIND_ZERO && !type_has_zero(type))) {
    refuse(lookup->world, "This type has no such constant.", other, nullptr);
    return nullptr;
  }
  return read_from_llvm(lookup, probe->inspector->plain_constant(probe->session, kind, type->ref),
                        "");
}

static bool is_what_is_asked(const Node *node, OperandType type) {
  switch (type) {
  case OPERAND_UNUSED:
    return is_global(node) || is_between(node, KIND_BLOCK, KIND_INSTRUCTION);
  case OPERAND_USED:
    return is_global(node) || node->kind == KIND_ARGUMENT;
  case OPERAND_CONSTANT:
    return is_constant(node);
  case OPERAND_GLOBAL:
  case OPERAND_SYMBOL:
    return is_global(node);
  case OPERAND_FUNCTION:
    return node->kind == KIND_FUNCTION;
  case OPERAND_ARGUMENT:
    return node->kind == KIND_ARGUMENT;
  case OPERAND_BLOCK:
    return node->kind == KIND_BLOCK;
  case OPERAND_CALL:
    return is_call(node);
  case OPERAND_OWNER:
    return node->kind == KIND_INSTRUCTION || (is_global(node) && !is_indirect(node));
  case OPERAND_MAP:
    return node->kind == KIND_MAP;
  case OPERAND_TEMPORARY:
    return node->code == CODE_OWNS_TEMPORARY;
  case OPERAND_TUPLE:
    return node->kind == KIND_NODE && node->code == CODE_TUPLE;
  case OPERAND_NODE:
  case OPERAND_UNRESOLVED:
    return node->kind == KIND_NODE;
  case OPERAND_METADATA:
    return node->kind == KIND_NODE || node->kind == KIND_STRING || is_constant(node);
  case OPERAND_LAZY:
    return node->standing;
  case OPERAND_VALUE:
  case OPERAND_REPLACEMENT:
    return is_value(node);
  default:
    return true;
  }
}

static bool read_new_name(Lookup *lookup, Operand *operand, const NodeList *taken) {
  lookup->at += !is_name_character(*lookup->at) || *lookup->at == '$';
  read_name(lookup, false);
  operand->text = lookup->name;
  operand->length = lookup->name_length;
  if (!lookup->name_length || lookup->at != lookup->end || strlen(lookup->name) != operand->length)
    return not_found(lookup, "this is not a name");
  return !taken || !world_find(taken, lookup->name, lookup->name_length) ||
         not_found(lookup, "that name is in use at this step");
}

static bool resolve_module(Lookup *lookup, const Action *action, Operand *operand) {
  operand->node = read_module(lookup);
  if (!operand->node)
    return false;
  if (operand != action->operands && operand->node == action_node(action, 0))
    return refuse(lookup->world, "This step needs two different modules.", operand->node, nullptr);
  return !operand->node->standing || operand->type == OPERAND_ANY_MODULE ||
         (operand->node->standing != STANDING_MOVED_FROM && operand->type != OPERAND_MODULE &&
          operand->type != OPERAND_OTHER_MODULE) ||
         refuse(lookup->world, world_lazy_rule, operand->node, nullptr);
}

static bool resolve_operand(Lookup *lookup, const Action *action, Operand *operand) {
  World *world = lookup->world;
  switch (operand->type) {
  case OPERAND_PART:
  case OPERAND_NEW_MODULE:
    return read_new_name(lookup, operand, &world->modules);
  case OPERAND_NEW_SLOT:
  case OPERAND_NEW_NODE:
    return read_new_name(lookup, operand, &world->slots);
  case OPERAND_NEW_SYMBOL:
  case OPERAND_WORD:
    return read_new_name(lookup, operand, nullptr);
  case OPERAND_PIPELINE:
  case OPERAND_TEXT:
  case OPERAND_FILE: {
    g_autofree char *text = step_read_text(lookup->word);
    operand->length = strlen(text);
    operand->text = arena_copy_text(&world->graph.scratch, text, operand->length);
    return true;
  }
  case OPERAND_INDEX:
    read_name(lookup, false);
    return read_as_number(lookup, &operand->number);
  case OPERAND_CHOICE:
    operand->number = (uint32_t)step_choice(action->kind, lookup->word->text, lookup->word->length);
    return true;
  case OPERAND_MODULE:
  case OPERAND_OTHER_MODULE:
  case OPERAND_ANY_MODULE:
  case OPERAND_SOURCE:
  case OPERAND_LAZY:
    return resolve_module(lookup, action, operand);
  case OPERAND_SYMBOL:
    lookup->at++;
    operand->node = read_value_in(
        lookup, action_node(action, action->operands[1].type == OPERAND_SOURCE), false);
    operand->text = lookup->name;
    operand->length = lookup->name_length;
    break;
  case OPERAND_SLOT:
  case OPERAND_MAP:
  case OPERAND_TEMPORARY:
    operand->node = read_slot(lookup);
    break;
  case OPERAND_REPLACEMENT:
    operand->node = read_replacement(lookup, operand[-1].node);
    break;
  default:
    if (operand->type == OPERAND_METADATA && word_is(lookup->word, "null"))
      return true;
    operand->node = read_reference(lookup);
  }
  return operand->node;
}

bool names_resolve(World *world, const Step *step, Action *action) {
  Operand *operands = arena_allocate(&world->graph.scratch, step->operand_count * sizeof(Operand));
  *action = (Action){step->kind, step->keywords, operands, step->operand_count};
  for (unsigned i = 0; i < step->operand_count; i++) {
    const StepOperand *word = &step->operands[i];
    Lookup lookup = {
        .world = world, .at = word->text, .end = word->text + word->length, .word = word};
    operands[i] = (Operand){.type = word->type, .clause = word->clause, .text = ""};
    if (!resolve_operand(&lookup, action, &operands[i]))
      return false;
    if (operands[i].node && !is_what_is_asked(operands[i].node, word->type)) {
      world->refusal = (Refusal){OUTCOME_MISUSE, nullptr, operands[i].node, .word = word};
      return false;
    }
  }
  return true;
}
