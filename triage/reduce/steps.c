#include "triage/reduce/steps.h"

#include "triage/reduce/pipelines.h"

#include <string.h>

struct StepWriter {
  Case *into;
  GHashTable *missing; // names such as "b", "b:@g" or "$h"
};

bool steps_names_module(const StepOperand *operand) {
  return operand->type >= OPERAND_PART && operand->type <= OPERAND_NEW_MODULE;
}

unsigned steps_root_length(const StepOperand *operand) {
  const char *text = operand->text;
  if (steps_names_module(operand))
    return operand->length;
  if (operand->type >= OPERAND_INDEX || *text == '@' || g_str_has_prefix(text, "!\""))
    return 0;
  const unsigned length = (unsigned)MIN(operand->length, strcspn(text, ":/"));
  return *text == '$' || *text == '!' || length < operand->length ? length : 0;
}

static bool makes_name(const StepOperand *operand) {
  return operand->type == OPERAND_PART || operand_is_new(operand->type);
}

// The operand as later steps would write it. A new symbol is in the module named just before it.
static char *full_name(const StepOperand *operand) {
  if (operand->type != OPERAND_NEW_SYMBOL)
    return g_strndup(operand->text, operand->length);
  int module_length = (int)MIN(operand[-1].length, strcspn(operand[-1].text, ":"));
  return g_strdup_printf("%.*s:%.*s", module_length, operand[-1].text, (int)operand->length,
                         operand->text);
}

// Whether the first `length` bytes of the operand name something that the rest is a part of.
static bool is_whole_prefix(const StepOperand *operand, size_t length) {
  return operand->type < OPERAND_INDEX &&
         (length == operand->length ||
          (length < operand->length && strchr(":/", operand->text[length])));
}

static bool needs_missing(const StepWriter *writer, const StepOperand *operand) {
  if (makes_name(operand) || !g_hash_table_size(writer->missing))
    return false;
  g_autofree char *prefix = g_strndup(operand->text, operand->length);
  for (size_t length = operand->length; length; prefix[--length] = '\0')
    if (is_whole_prefix(operand, length) && g_hash_table_contains(writer->missing, prefix))
      return true;
  return false;
}

StepWriter *steps_writer_new(Case *into) {
  StepWriter *writer = g_new(StepWriter, 1);
  *writer = (StepWriter){into, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr)};
  return writer;
}

void steps_writer_free(StepWriter *writer) {
  g_hash_table_unref(writer->missing);
  g_free(writer);
}

void steps_write(StepWriter *writer, const char *line, bool keep) {
  Step step;
  if (!step_parse(line, &step, nullptr))
    return;
  const StepOperand *end = step.operands + step.operand_count;
  for (const StepOperand *operand = step.operands; keep && operand < end; operand++)
    keep = !needs_missing(writer, operand);
  for (const StepOperand *operand = step.operands; operand < end; operand++) {
    if (!makes_name(operand))
      continue;
    g_autofree char *name = full_name(operand);
    if (keep)
      g_hash_table_remove(writer->missing, name);
    else
      g_hash_table_add(writer->missing, g_steal_pointer(&name));
  }
  if (keep)
    case_add_step(writer->into, line);
}

Case *steps_with_modules(Case *result, const Case *source) {
  for (unsigned i = 0; i < result->steps->len; i++) {
    Step step;
    if (!step_parse(steps_line(result, i), &step, nullptr) || step.kind != STEP_LOAD)
      continue;
    g_autofree char *name = full_name(step.operands);
    const CaseModule *module = case_find_module(source, name);
    if (module && !case_find_module(result, name))
      case_add_module(result, name, module->text->str, module->text->len);
  }
  if (result->steps->len)
    return result;
  case_free(result);
  return nullptr;
}

static Case *without_steps(const bool *chosen, void *context) {
  const Case *source = context;
  Case *result = case_new(source->origin);
  g_autoptr(StepWriter) writer = steps_writer_new(result);
  for (unsigned i = 0; i < source->steps->len; i++)
    steps_write(writer, steps_line(source, i), !chosen[i]);
  return steps_with_modules(result, source);
}

void steps_drop(Search *search) {
  g_autofree bool *none = g_new0(bool, search->best->steps->len);
  g_autoptr(Case) loaded = without_steps(none, search->best);
  if (loaded && loaded->modules->len < search->best->modules->len)
    search_try(search, g_steal_pointer(&loaded));
  for (bool again = true; again;) {
    g_autoptr(Case) source = case_copy(search->best);
    again = search_subsets(search, source->steps->len, without_steps, source);
  }
}

static void write_step(StepWriter *writer, const Step *step) {
  g_autoptr(GString) line = g_string_new(nullptr);
  step_print(step, line);
  steps_write(writer, line->str, true);
}

// Leaves out one step, and writes `to` for `from` in those after it.
static Case *redirected(const Case *source, unsigned dropped, const char *from, const char *to) {
  Case *result = case_new(source->origin);
  g_autoptr(StepWriter) writer = steps_writer_new(result);
  g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
  const size_t length = strlen(from);
  for (unsigned i = 0; i < source->steps->len; i++) {
    Step step;
    if (i == dropped || !step_parse(steps_line(source, i), &step, nullptr))
      continue;
    for (unsigned j = 0; i > dropped && j < step.operand_count; j++) {
      StepOperand *operand = &step.operands[j];
      if (makes_name(operand) || !is_whole_prefix(operand, length) ||
          memcmp(operand->text, from, length) != 0)
        continue;
      char *text =
          g_strdup_printf("%s%.*s", to, (int)(operand->length - length), operand->text + length);
      g_ptr_array_add(texts, text);
      operand->text = text;
      operand->length = (uint32_t)strlen(text);
    }
    write_step(writer, &step);
  }
  return steps_with_modules(result, source);
}

static bool bypass_step(Search *search, unsigned index) {
  enum { OPERANDS_TRIED = 3 };
  Step step;
  if (!step_parse(steps_line(search->best, index), &step, nullptr))
    return false;
  const StepOperand *end = step.operands + MIN(step.operand_count, OPERANDS_TRIED);
  for (const StepOperand *from = step.operands; from < end; from++) {
    for (const StepOperand *to = step.operands; to < end; to++) {
      if (from == to || makes_name(to) || steps_names_module(from) != steps_names_module(to))
        continue;
      g_autofree char *old_name = full_name(from);
      g_autofree char *new_name = full_name(to);
      if (search_try(search, redirected(search->best, index, old_name, new_name)))
        return true;
    }
  }
  return false;
}

void steps_bypass(Search *search) {
  for (unsigned i = 0; i < search->best->steps->len && !search->stopped;)
    i += !bypass_step(search, i);
}

// A step's simplifications are numbered: one for each keyword, then two for each operand.
enum { KINDS_OF_CHANGE = 2 };

static void remove_operands(Step *step, unsigned first, unsigned count) {
  step->operand_count -= count;
  memmove(step->operands + first, step->operands + first + count,
          (step->operand_count - first) * sizeof *step->operands);
}

static bool drop_repetition(Step *step, unsigned index) {
  const Keyword keyword = step->operands[index].clause;
  const Clause *clause = step_row(step->kind)->clauses;
  while (clause->keyword != keyword)
    clause++;
  unsigned position = 0;
  for (unsigned i = 0; i < index; i++)
    position += step->operands[i].clause == keyword;
  if (clause->repeats && position % clause->operand_count == 0)
    remove_operands(step, index, clause->operand_count);
  else if (clause->last_operand_repeats && position + 1 >= clause->operand_count)
    remove_operands(step, index, 1);
  else
    return false;
  return true;
}

static bool simplify_operand(StepOperand *operand) {
  static const char null[] = "null";
  const char *slash = memrchr(operand->text, '/', operand->length);
  if (operand->type == OPERAND_REPLACEMENT || operand->type == OPERAND_METADATA) {
    *operand = (StepOperand){null, strlen(null), operand->type, operand->clause};
    return true;
  }
  if (operand_is_text(operand->type))
    return false;
  if (slash && operand->text[operand->length - 1] != '"')
    operand->length = (uint32_t)(slash - operand->text);
  return slash != nullptr;
}

static bool simplify(Step *step, unsigned change) {
  if (change < KEYWORD_COUNT) {
    bool given = step_has(step, change);
    step->keywords &= ~(UINT64_C(1) << change);
    return given;
  }
  unsigned index = (change - KEYWORD_COUNT) / KINDS_OF_CHANGE;
  return (change - KEYWORD_COUNT) % KINDS_OF_CHANGE ? simplify_operand(&step->operands[index])
                                                    : drop_repetition(step, index);
}

Case *steps_replaced(const Case *source, unsigned index, const Step *step) {
  Case *result = case_new(source->origin);
  g_autoptr(StepWriter) writer = steps_writer_new(result);
  for (unsigned i = 0; i < source->steps->len; i++) {
    if (i == index)
      write_step(writer, step);
    else
      steps_write(writer, steps_line(source, i), true);
  }
  return steps_with_modules(result, source);
}

bool steps_try_replacing(Search *search, unsigned index, const Step *step) {
  const unsigned successes = search->successes;
  search_try(search, steps_replaced(search->best, index, step));
  return search->successes != successes;
}

static void shorten_pipeline(Search *search, unsigned index) {
  Step step;
  for (unsigned element = 0; !search->stopped &&
                             step_parse(steps_line(search->best, index), &step, nullptr) &&
                             step.kind == STEP_PASSES;) {
    g_autofree char *pipeline = step_read_text(&step.operands[1]);
    g_autofree char *shorter = pipeline_without(pipeline, element);
    if (!shorter)
      return;
    g_autoptr(GString) word = g_string_new(nullptr);
    step_append_text(shorter, word);
    step.operands[1].text = word->str + 1;
    step.operands[1].length = (uint32_t)word->len - 1;
    element += !steps_try_replacing(search, index, &step);
  }
}

void steps_simplify(Search *search) {
  for (unsigned i = 0; i < search->best->steps->len; i++)
    shorten_pipeline(search, i);
  for (unsigned i = 0, change = 0; i < search->best->steps->len && !search->stopped;) {
    Step step;
    if (!step_parse(steps_line(search->best, i), &step, nullptr) ||
        change >= KEYWORD_COUNT + KINDS_OF_CHANGE * step.operand_count) {
      i++;
      change = 0;
    } else if (!simplify(&step, change) || !steps_try_replacing(search, i, &step)) {
      change++;
    }
  }
}
