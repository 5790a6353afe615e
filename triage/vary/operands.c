#include "triage/vary/operands.h"

#include "triage/vary/code.h"
#include "triage/vary/constants.h"

const char *operand_text(Variation *variation, const StepOperand *operand) {
  return text_copy(variation, operand->text, operand->length);
}

size_t operand_module_length(const StepOperand *operand) {
  if (steps_names_module(operand))
    return operand->length;
  const char *colon = memchr(operand->text, ':', operand->length);
  return colon && operand->type < OPERAND_INDEX && !strchr("!@$", *operand->text)
             ? (size_t)(colon - operand->text)
             : 0;
}

static LiveModule *find_module(Scene *scene, const char *operand) {
  size_t length = strcspn(operand, ":");
  for (LiveModule *module = scene->modules; module < scene->modules + scene->module_count; module++)
    if (strncmp(module->name, operand, length) == 0 && !module->name[length])
      return module;
  return nullptr;
}

static void follow_step(Scene *scene, const Step *step) {
  LiveModule *first = nullptr;
  for (unsigned i = 0; i < step->operand_count; i++) {
    OperandType type = step->operands[i].type;
    const char *name = operand_text(scene->variation, &step->operands[i]);
    LiveModule *module = find_module(scene, name);
    if (operand_is_new(type))
      scene->slots[type] = name;
    if ((type == OPERAND_PART || type == OPERAND_NEW_MODULE) &&
        scene->module_count < MAX_LIVE_MODULES) {
      const Case *source = scene->variation->outline->source;
      scene->modules[scene->module_count++] =
          (LiveModule){name, first ? first->part : case_find_module(source, name)};
    } else if (module && (type == OPERAND_SOURCE || step->kind == STEP_DROP)) {
      if (first && !first->part)
        first->part = module->part;
      *module = scene->modules[--scene->module_count];
    }
    if (i == 0)
      first = module;
  }
}

Scene scene_before(Variation *variation, unsigned index) {
  Scene scene = {.variation = variation, .index = index, .previous = ""};
  for (unsigned i = 0; i < index; i++) {
    Step step;
    if (step_parse(steps_line(variation->outline->source, i), &step, nullptr))
      follow_step(&scene, &step);
  }
  return scene;
}

void scene_note(Scene *scene, OperandType type, const char *operand) {
  if (!scene->module || type == OPERAND_SOURCE)
    scene->module = find_module(scene, operand);
  scene->previous = operand;
}

static const LiveModule *draw_module(Scene *scene, const LiveModule *unwanted) {
  const LiveModule *picked = nullptr;
  unsigned seen = 0;
  for (unsigned i = 0; i < scene->module_count; i++)
    if (&scene->modules[i] != unwanted && variation_prefers(scene->variation, &seen))
      picked = &scene->modules[i];
  return picked;
}

static bool is_definition(const Statement *statement) {
  return global_is_ordinary(statement) && statement->kind != STATEMENT_DECLARE &&
         !token_is_any(statement->opcode, "external extern_weak ");
}

static bool is_function(const Statement *statement) {
  return statement->kind == STATEMENT_DEFINE && statement->symbol;
}

static bool is_unused(const Statement *statement) {
  return global_is_ordinary(statement) && !statement->symbol->uses;
}

static bool is_block(const Statement *statement) {
  return statement->kind == STATEMENT_LABEL && statement->symbol;
}

static bool is_named_metadata(const Statement *statement) {
  return statement->kind == STATEMENT_NAMED_METADATA && statement->symbol;
}

static const char *symbol_text(Variation *variation, const Symbol *symbol) {
  return text_format(variation, "%c%.*s", symbol->name.sigil, (int)symbol->name.length,
                     symbol->name.text);
}

// How a step names the statement, without the module.
static const char *path_to(Variation *variation, const Statement *statement) {
  if (!statement->block)
    return text_format(variation, "%s%s", symbol_text(variation, statement->symbol),
                       is_named_metadata(statement) ? "/0" : "");
  if (!statement->function->symbol)
    return nullptr;
  const char *function = symbol_text(variation, statement->function->symbol);
  if (statement->symbol)
    return text_format(variation, "%s:%s", function, symbol_text(variation, statement->symbol));
  unsigned index = 0;
  for (const Statement *before = statement->function; before < statement; before++)
    index += before->kind == STATEMENT_INSTRUCTION && !syntax_is_debug_call(before);
  return text_format(variation, "%s:#%u", function, index);
}

static const char *draw_entity(Scene *scene, OperandType type) {
  static StatementTest *const tests[OPERAND_TYPE_COUNT] = {[OPERAND_SYMBOL] = is_definition,
                                                           [OPERAND_VALUE] = global_is_ordinary,
                                                           [OPERAND_UNUSED] = is_unused,
                                                           [OPERAND_USED] = global_is_ordinary,
                                                           [OPERAND_CONSTANT] = global_is_ordinary,
                                                           [OPERAND_GLOBAL] = global_is_ordinary,
                                                           [OPERAND_FUNCTION] = is_function,
                                                           [OPERAND_BLOCK] = is_block,
                                                           [OPERAND_CALL] = code_is_call,
                                                           [OPERAND_OWNER] = is_function,
                                                           [OPERAND_NODE] = is_named_metadata,
                                                           [OPERAND_TUPLE] = is_named_metadata,
                                                           [OPERAND_METADATA] = global_is_ordinary};
  const LiveModule *module = scene->module ? scene->module : draw_module(scene, nullptr);
  if (!tests[type] || !module || !module->part)
    return nullptr;
  const Statement *statement = pick_statement(scene->variation, module->part, tests[type]);
  const char *path = statement ? path_to(scene->variation, statement) : nullptr;
  if (!path || type == OPERAND_SYMBOL)
    return path;
  return text_format(scene->variation, "%s:%s", module->name, path);
}

// If the operand before it is a global, a constant of that type; else a placeholder.
static const char *draw_replacement(Scene *scene) {
  Variation *variation = scene->variation;
  const LiveModule *module = find_module(scene, scene->previous);
  const char *cursor = strchr(scene->previous, ':');
  Global old;
  Constant constant;
  if (module && module->part && cursor++ && variation_chance(variation, 75)) {
    Token name = token_read(&cursor);
    const Symbol *symbol = outline_find(variation->outline, module->part, &name);
    if (symbol && !*cursor && global_read(variation, symbol->statement, &old) &&
        constant_pick(variation, module->part, &constant) && type_is_pointer(constant.type) &&
        !strstr(constant.value, old.name) && !strpbrk(constant.value, "\"\n")) {
      const char *type = global_pointer_type(variation, &old);
      const char *value = pointer_cast(variation, constant.type, constant.value, type);
      return *value == '@' ? text_format(variation, "%s:%s", module->name, value)
                           : text_format(variation, "%s:\"%s %s\"", module->name, type, value);
    }
  }
  return text_choose(variation, "null undef poison ", ' ');
}

const char *scene_draw(Scene *scene, OperandType type) {
  static const char *const fresh[OPERAND_TYPE_COUNT] = {
      [OPERAND_NEW_MODULE] = "m$N", [OPERAND_NEW_SYMBOL] = "@v$N", [OPERAND_NEW_SLOT] = "$s$N",
      [OPERAND_NEW_NODE] = "!n$N",  [OPERAND_INDEX] = "0",         [OPERAND_WORD] = "note",
      [OPERAND_TEXT] = "x"};
  if (fresh[type])
    return text_fill(scene->variation, fresh[type], "", "");
  const LiveModule *module = nullptr;
  switch (type) {
  case OPERAND_MODULE:
  case OPERAND_ANY_MODULE:
    module = draw_module(scene, nullptr);
    return module ? module->name : nullptr;
  case OPERAND_OTHER_MODULE:
  case OPERAND_SOURCE:
    module = draw_module(scene, scene->module);
    return module ? module->name : nullptr;
  case OPERAND_REPLACEMENT:
    return draw_replacement(scene);
  case OPERAND_SLOT:
    return scene->slots[OPERAND_NEW_SLOT];
  default:
    return draw_entity(scene, type);
  }
}

static bool is_value(OperandType type) {
  return type >= OPERAND_VALUE && type <= OPERAND_OWNER && type != OPERAND_REPLACEMENT;
}

const char *scene_adapt(Scene *scene, OperandType type, const StepOperand *operand) {
  bool second = operand->type == OPERAND_SOURCE || operand->type == OPERAND_OTHER_MODULE;
  if (type == operand->type ||
      (second && (type == OPERAND_SOURCE || type == OPERAND_OTHER_MODULE)) ||
      (is_value(operand->type) && (type == OPERAND_VALUE || type == OPERAND_USED)))
    return operand_text(scene->variation, operand);
  size_t length = operand_module_length(operand);
  if (type == OPERAND_MODULE && length && !operand_is_new(operand->type))
    return text_copy(scene->variation, operand->text, length);
  return nullptr;
}
