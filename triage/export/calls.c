#include "triage/export/calls.h"

#include "targets/adapter/holders.h"
#include "triage/export/operands.h"
#include "triage/export/prelude.h"

#include <string.h>

typedef struct Writer {
  Program *program;
  const Step *step;
  Demand demand;
  Variable *link_destination;
} Writer;

#define WRITE(...) program_write(writer->program, __VA_ARGS__)
#define FORMAT(...) program_format(writer->program, __VA_ARGS__)

static const char *join(const Writer *writer, const char *list, const char *item) {
  return FORMAT("%s%s%s", list, *list ? ", " : "", item);
}

static Variable *variable(const Writer *writer, unsigned index) {
  return operand_variable(writer->program, &writer->step->operands[index]);
}

static Variable *declare(const Writer *writer, const StepOperand *word, Holding holding) {
  return program_declare(writer->program, operand_name(writer->program, word), holding);
}

static bool names_result(const StepOperand *word) {
  return word->clause == KEYWORD_NONE && operand_is_new(word->type) &&
         word->type != OPERAND_NEW_SYMBOL;
}

static Variable *declare_result(const Writer *writer, Holding holding) {
  const StepOperand *word = writer->step->operands;
  while (!names_result(word))
    word++;
  return declare(writer, word, holding);
}

static void discard_linkers(Program *program, Variable *module) {
  if (module->linkers)
    program_write(program, "%s = {};", module->linkers);
  module->linkers = nullptr;
}

void calls_release(Program *program, Variable *variable) {
  static const char *const endings[] = {[HOLDS_MODULE] = ".reset()",
                                        [HOLDS_HANDLE] = " = nullptr",
                                        [HOLDS_MAP] = ".clear()",
                                        [HOLDS_NODE] = ".reset()"};
  discard_linkers(program, variable);
  if (variable->temporary)
    program_write(program, "MDNode::deleteTemporary(cast<MDNode>(%s.get()));",
                  variable->identifier);
  if (variable->detached)
    program_write(program, "%s->deleteValue();", variable->identifier);
  program_write(program, "%s%s;", variable->identifier, endings[variable->holding]);
  variable->gone = true;
}

// --- Arguments. targets/adapter/steps.hpp lists the types that a parameter may have.

static const char *pass_linkers(Writer *writer) {
  Variable *destination = writer->link_destination = variable(writer, 0);
  destination->may_be_lost = writer->program->links = true;
  if (!destination->linkers) {
    destination->linkers = program_identifier(writer->program, "linkers");
    WRITE("Linkers %s;", destination->linkers);
  }
  return destination->linkers;
}

static const char *pass_variable(const Writer *writer, const char *type, const StepOperand *word) {
  Variable *passed = operand_variable(writer->program, word);
  if (g_str_has_suffix(type, "&&")) {
    discard_linkers(writer->program, passed);
    passed->gone = true;
    return FORMAT("std::move(%s)", passed->identifier);
  }
  if (word->type == OPERAND_LAZY)
    passed->lazy = false;
  return FORMAT(passed->holding == HOLDS_MODULE ? "*%s" : "%s", passed->identifier);
}

static const char *pass_text(const Writer *writer, const StepOperand *word) {
  g_autofree char *text = operand_is_text(word->type) ? step_read_text(word) : nullptr;
  return program_quote(writer->program, text ? text : operand_name(writer->program, word));
}

static const char *pass_operand(const Writer *writer, const char *type, const StepOperand *word) {
  Program *program = writer->program;
  if (g_str_has_suffix(type, "&"))
    return pass_variable(writer, type, word);
  if (g_str_equal(type, "StringRef"))
    return pass_text(writer, word);
  if (word->type == OPERAND_CHOICE)
    return FORMAT("%s(%d) /* %.*s */", type,
                  step_choice(writer->step->kind, word->text, word->length), (int)word->length,
                  word->text);
  if (g_str_equal(type, "Plugin"))
    return FORMAT("loadPlugin(%s)", pass_text(writer, word));
  if (g_str_equal(type, "unsigned"))
    return FORMAT("%u", (unsigned)g_ascii_strtoull(operand_name(program, word), nullptr, 10));
  if (g_str_equal(type, "TempMDNode") || g_str_equal(type, "unique_value")) {
    Variable *slot = operand_variable(program, word);
    slot->temporary = slot->detached = false;
    return FORMAT("%s(%s)", type,
                  operand_as(program, word, slot->holding == HOLDS_NODE ? "MDNode" : "Value"));
  }
  if (g_str_equal(type, "ValueToValueMapTy *")) {
    if (word->type == OPERAND_NEW_SLOT)
      WRITE("ValueToValueMapTy %s;", declare(writer, word, HOLDS_MAP)->identifier);
    return FORMAT("&%s", operand_variable(program, word)->identifier);
  }
  if (word->type == OPERAND_REPLACEMENT)
    return operand_replacement(program, word);
  if (word->type == OPERAND_SYMBOL)
    return operand_symbol(program, word,
                          variable(writer, writer->step->operands[1].type == OPERAND_SOURCE));
  return operand_as(program, word, FORMAT("%.*s", (int)strcspn(type, " "), type));
}

// The clause's next operand from `*next` on, or NULL.
static const StepOperand *take(const Writer *writer, Keyword clause, unsigned *next) {
  while (*next < writer->step->operand_count) {
    const StepOperand *word = &writer->step->operands[(*next)++];
    if (word->clause == clause && !names_result(word))
      return word;
  }
  return nullptr;
}

// All the operands that the clause has left, `group` at a time.
static const char *pass_list(const Writer *writer, const char *type, Keyword clause, unsigned *next,
                             unsigned group) {
  const char *list = "";
  for (const StepOperand *word; (word = take(writer, clause, next));) {
    const char *item = pass_operand(writer, type, word);
    for (unsigned i = 1; i < group; i++)
      item = join(writer, item, pass_operand(writer, type, take(writer, clause, next)));
    list = join(writer, list, FORMAT(group > 1 ? "{%s}" : "%s", item));
  }
  return list;
}

static const char *pass(Writer *writer, const char *type, Keyword clause, unsigned *next) {
  static const char array[] = "ArrayRef<";
  bool is_given = clause == KEYWORD_NONE || step_has(writer->step, clause);
  if (g_str_equal(type, "bool"))
    return is_given ? "true" : "false";
  if (!is_given)
    return g_str_has_suffix(type, "*") ? "nullptr" : "{}";
  if (g_str_equal(type, "LLVMContext &"))
    return "context";
  if (g_str_equal(type, "Linkers &"))
    return pass_linkers(writer);
  if (g_str_equal(type, "TypeMapper"))
    return FORMAT("retyper(%s)", pass_list(writer, "GlobalValue *", clause, next, 1));
  if (g_str_equal(type, "ValuePairs"))
    return FORMAT("{%s}", pass_list(writer, "Value *", clause, next, 2));
  if (!g_str_has_prefix(type, array))
    return pass_operand(writer, type, take(writer, clause, next));
  const char *element = type + strlen(array);
  element = FORMAT("%.*s", (int)strlen(element) - 1, element);
  return FORMAT("{%s}", pass_list(writer, element, clause, next, 1));
}

// The clauses after the last one given are left to their defaults.
static const char *list_arguments(Writer *writer, const Signature *signature) {
  const StepRow *row = step_row(writer->step->kind);
  const Parameter *parameter = signature->parameters;
  const char *list = "";
  for (unsigned next = 0; parameter->type && !parameter->has_default; parameter++)
    list = join(writer, list, pass(writer, parameter->type, KEYWORD_NONE, &next));
  const char *needed = list;
  for (unsigned i = 1; i < row->clause_count; i++, parameter++) {
    Keyword clause = row->clauses[i].keyword;
    unsigned next = 0;
    list = join(writer, list,
                FORMAT("/*%s=*/%s", parameter->name, pass(writer, parameter->type, clause, &next)));
    if (step_has(writer->step, clause))
      needed = list;
  }
  return needed;
}

// --- Results

// `failure` is an expression that makes the call. Nothing is promised of a module after a failed
// link, so it is destroyed.
static void write_fallible(const Writer *writer, const char *failure) {
  if (writer->demand == DEMAND_SUCCESS)
    WRITE("check(!%s, \"the call succeeds\");", failure);
  else if (writer->demand == DEMAND_ERROR)
    WRITE("check(%s, \"the call reports an error\");", failure);
  else if (writer->link_destination)
    WRITE("if (%s)\n  %s.reset();", failure, writer->link_destination->identifier);
  else
    WRITE("%s;", failure);
}

static void write_result(const Writer *writer, const char *type, const char *call) {
  static const struct {
    const char *type, *definition; // a format for the variable and the call
    Holding holding;
    bool owns;
  } results[] = {
      {"std::unique_ptr<Module>", "auto %s = %s;", HOLDS_MODULE, false},
      {"Expected<std::unique_ptr<Module>>", "auto %s = readable(%s);", HOLDS_MODULE, false},
      {"Value *", "WeakTrackingVH %s(%s);", HOLDS_HANDLE, false},
      {"unique_value", "WeakTrackingVH %s(%s.release());", HOLDS_HANDLE, true},
      {"Metadata *", "TrackingMDRef %s(%s);", HOLDS_NODE, false},
      {"TempMDNode", "TrackingMDRef %s(%s.release());", HOLDS_NODE, true}};
  for (size_t i = 0; i < G_N_ELEMENTS(results); i++)
    if (g_str_equal(type, results[i].type)) {
      Variable *result = declare_result(writer, results[i].holding);
      result->temporary = results[i].owns && result->holding == HOLDS_NODE;
      result->detached = results[i].owns && result->holding == HOLDS_HANDLE;
      return WRITE(results[i].definition, result->identifier, call);
    }
  if (g_str_equal(type, "Error"))
    write_fallible(writer, FORMAT("failed(%s)", call));
  else if (g_str_equal(type, "bool"))
    write_fallible(writer, call);
  else
    WRITE(g_str_equal(type, "SkipReason") ? "skipFor(%s);" : "%s;", call);
}

static void write_call(Writer *writer) {
  static const char *const functions[] = {
#define STEP(ID, name, syntax, model, ...) "step_" #model,
      STEP_TABLE(STEP)
#undef STEP
  };
  const char *function = functions[writer->step->kind];
  Signature signature = prelude_signature(function, writer->program->strings);
  write_result(writer, signature.result,
               FORMAT("%s(%s)", function, list_arguments(writer, &signature)));
  if (writer->step->kind == STEP_MOVE_MODULE)
    variable(writer, 0)->lazy = true; // like a lazy module, it cannot be read
}

// --- The steps that only begin or end the life of a variable

static void write_load(const Writer *writer) {
  const StepOperand *part = writer->step->operands;
  const char *text = program_module_text(writer->program, operand_name(writer->program, part));
  Variable *module = declare(writer, part, HOLDS_MODULE);
  module->lazy = step_has(writer->step, KEYWORD_LAZY);
  WRITE(module->lazy ? "auto %s = readable(reloadLazily(parse(%s, context)));"
                     : "auto %s = parse(%s, context);",
        module->identifier, text);
}

typedef struct Holder {
  Keyword keyword;
  const char *type;
} Holder;

#define HOLDER(KEYWORD, CODE, ...) {KEYWORD_##KEYWORD, #__VA_ARGS__},
static const Holder handles[] = {HANDLE_TABLE(HOLDER)}, maps[] = {MAP_TABLE(HOLDER)};

static const char *define_holder(const Writer *writer, const Holder *row, Holding holding) {
  while (row->keyword != KEYWORD_NONE && !step_has(writer->step, row->keyword))
    row++;
  return FORMAT("%s %s", row->type, declare_result(writer, holding)->identifier);
}

// Whether the step may change the module. What a slot holds may belong to any.
static bool may_change(const Writer *writer, const Variable *module) {
  bool may = step_has_effect(writer->step->kind, SPOILS_ALL_LINKERS);
  for (unsigned i = 0; i < writer->step->operand_count && !may; i++) {
    const StepOperand *word = &writer->step->operands[i];
    size_t length = strlen(module->name);
    may = (word->type != OPERAND_NEW_SLOT && strchr("$!", *word->text)) ||
          (strncmp(word->text, module->name, length) == 0 &&
           (word->length == length || word->text[length] == ':'));
  }
  return may;
}

void calls_write(Program *program, const char *line, Demand demand) {
  Step step;
  step_parse(line, &step, nullptr);
  Writer *writer = &(Writer){program, &step, demand, nullptr};
  if (!step_has_effect(step.kind, KEEPS_LINKERS))
    for (unsigned i = 0; i < program->variables->len; i++)
      if (may_change(writer, program->variables->pdata[i]))
        discard_linkers(program, program->variables->pdata[i]);
  switch (step.kind) {
  case STEP_LOAD:
    return write_load(writer);
  case STEP_DROP:
  case STEP_RELEASE:
    return calls_release(program, variable(writer, 0));
  case STEP_HOLD:
    return WRITE("%s(%s);", define_holder(writer, handles, HOLDS_HANDLE),
                 operand_as(program, &step.operands[1], "Value"));
  case STEP_MAP_NEW:
    return WRITE("%s;", define_holder(writer, maps, HOLDS_MAP));
  default:
    return write_call(writer);
  }
}
