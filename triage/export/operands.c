#include "triage/export/operands.h"

#include "core/model/names.h"

#include <string.h>

typedef struct Reader {
  Program *program;
  const char *at, *end;
  const char *name; // the last one read
  size_t length;
  const char *number; // the same without leading zeros, if it is a number
} Reader;

typedef struct Expression {
  const char *code;
  const char *class; // what it points to, or "Entity"
} Expression;

static Reader reader_of(Program *program, const StepOperand *word) {
  return (Reader){.program = program, .at = word->text, .end = word->text + word->length};
}

static bool accept(Reader *reader, char character) {
  bool there = reader->at < reader->end && *reader->at == character;
  reader->at += there;
  return there;
}

static void read_name(Reader *reader, bool keep_escapes) {
  g_autofree char *name = g_malloc((size_t)(reader->end - reader->at) + 1);
  bool quoted = reader->at < reader->end && *reader->at == '"';
  reader->length = name_read(&reader->at, reader->end, keep_escapes, name);
  reader->name = g_string_chunk_insert_len(reader->program->strings, name, (gssize)reader->length);
  guint64 number = 0;
  reader->number = !quoted && g_ascii_string_to_unsigned(name, 10, 0, UINT32_MAX, &number, nullptr)
                       ? program_format(reader->program, "%u", (unsigned)number)
                       : nullptr;
}

static const char *quoted_name(const Reader *reader) {
  return program_quote_bytes(reader->program, reader->name, reader->length);
}

static const char *convert(Program *program, Expression expression, const char *class) {
  static const char *const upcasts[][2] = {{"GlobalValue", "Constant"},
                                           {"GlobalValue", "Value"},
                                           {"Constant", "Value"},
                                           {"Instruction", "Value"},
                                           {"MDNode", "Metadata"}};
  bool fits = strcmp(expression.class, class) == 0;
  for (size_t i = 0; i < G_N_ELEMENTS(upcasts); i++)
    fits |= strcmp(expression.class, upcasts[i][0]) == 0 && strcmp(class, upcasts[i][1]) == 0;
  if (fits)
    return expression.code;
  bool is_entity = strcmp(expression.class, "Entity") == 0;
  if (strcmp(class, "Metadata") == 0)
    return program_format(program, is_entity ? "asMetadata(%s)" : "ValueAsMetadata::get(%s)",
                          expression.code);
  if (is_entity)
    return program_format(program, "%s.as<%s>()", expression.code, class);
  if (strcmp(expression.class, "Metadata") == 0 && strcmp(class, "MDNode") != 0)
    return program_format(program, "Entity(%s).as<%s>()", expression.code, class);
  return program_format(program, "cast<%s>(%s)", class, expression.code);
}

static Expression read_global(Reader *reader, const char *module, const char *class) {
  Program *program = reader->program;
  read_name(reader, false);
  if (reader->number)
    return (Expression){program_format(program, "unnamedGlobal(*%s, %s)", module, reader->number),
                        "GlobalValue"};
  bool is_function = reader->at < reader->end ? *reader->at == ':' : strcmp(class, "Function") == 0;
  return (Expression){program_format(program, "%s->%s(%s)", module,
                                     is_function ? "getFunction" : "getNamedValue",
                                     quoted_name(reader)),
                      is_function ? "Function" : "GlobalValue"};
}

static Expression read_local(Reader *reader, const char *function) {
  Program *program = reader->program;
  bool by_position = *reader->at++ == '#';
  read_name(reader, false);
  if (by_position)
    return (Expression){
        program_format(program, "nth(instructions(%s), %s)", function, reader->number),
        "Instruction"};
  return (Expression){
      reader->number ? program_format(program, "unnamedLocal(%s, %s)", function, reader->number)
                     : program_format(program, "%s->getValueSymbolTable()->lookup(%s)", function,
                                      quoted_name(reader)),
      "Value"};
}

static Expression read_named_metadata(Reader *reader, const char *module) {
  read_name(reader, false);
  const char *name = quoted_name(reader);
  accept(reader, '/');
  read_name(reader, false);
  return (Expression){program_format(reader->program, "%s->getNamedMetadata(%s)->getOperand(%s)",
                                     module, name, reader->number),
                      "MDNode"};
}

static Variable *read_variable(Reader *reader) {
  bool is_slot = accept(reader, '!') || accept(reader, '$');
  read_name(reader, false);
  return (is_slot ? program_slot : program_module)(reader->program, reader->name);
}

static Expression read_root(Reader *reader, const char *class) {
  Program *program = reader->program;
  if (g_str_has_prefix(reader->at, "!\"")) {
    reader->at++;
    read_name(reader, false);
    return (Expression){program_format(program, "MDString::get(context, %s)", quoted_name(reader)),
                        "Metadata"};
  }
  const Variable *root = read_variable(reader);
  if (root->holding == HOLDS_NODE)
    return (Expression){program_format(program, "%s.get()", root->identifier), "Metadata"};
  if (root->holding != HOLDS_MODULE)
    return (Expression){program_format(program, "static_cast<Value *>(%s)", root->identifier),
                        "Value"};
  accept(reader, ':');
  if (accept(reader, '!'))
    return read_named_metadata(reader, root->identifier);
  if (!accept(reader, '@')) {
    read_name(reader, true);
    return (Expression){
        program_format(program, "parseConstant(*%s, %s)", root->identifier, quoted_name(reader)),
        "Constant"};
  }
  Expression global = read_global(reader, root->identifier, class);
  return accept(reader, ':') ? read_local(reader, convert(program, global, "Function")) : global;
}

static bool word_is(const StepOperand *word, const char *text) {
  return word->length == strlen(text) && memcmp(word->text, text, word->length) == 0;
}

static Expression read_word(Program *program, const StepOperand *word, const char *class) {
  Reader reader = reader_of(program, word);
  Expression expression = read_root(&reader, class);
  while (accept(&reader, '/')) {
    bool is_attachment = accept(&reader, '!');
    read_name(&reader, false);
    expression = (Expression){
        program_format(program, "%s(%s, %s)", is_attachment ? "attachmentOf" : "operandOf",
                       expression.code, is_attachment ? quoted_name(&reader) : reader.number),
        "Entity"};
  }
  return expression;
}

const char *operand_as(Program *program, const StepOperand *word, const char *class) {
  return word_is(word, "null") ? "nullptr"
                               : convert(program, read_word(program, word, class), class);
}

const char *operand_replacement(Program *program, const StepOperand *word) {
  const char *factory = word_is(word, "null")     ? "Constant::getNullValue"
                        : word_is(word, "undef")  ? "UndefValue::get"
                        : word_is(word, "poison") ? "PoisonValue::get"
                                                  : nullptr;
  return factory ? program_format(program, "%s(%s->getType())", factory,
                                  operand_as(program, word - 1, "Value"))
                 : operand_as(program, word, "Value");
}

Variable *operand_variable(Program *program, const StepOperand *word) {
  Reader reader = reader_of(program, word);
  return read_variable(&reader);
}

const char *operand_name(Program *program, const StepOperand *word) {
  Reader reader = reader_of(program, word);
  reader.at += strchr("@!$", *reader.at) != nullptr;
  read_name(&reader, false);
  return reader.name;
}

const char *operand_symbol(Program *program, const StepOperand *word, const Variable *module) {
  Reader reader = reader_of(program, word);
  reader.at++;
  return read_global(&reader, module->identifier, "GlobalValue").code;
}
