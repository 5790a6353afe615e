#include "core/step.h"

#include <string.h>

static StepRow rows[] = {
#define STEP(ID, name, syntax, model, family, group, weight, effects, summary)                     \
  {(name),        (syntax),  (summary), STEP_##family,                                             \
   GROUP_##group, (effects), (weight),  .clause_count = 0},
    STEP_TABLE(STEP)
#undef STEP
};

static const char *const keyword_names[] = {"",
#define KEYWORD(ID, name, chance) name,
                                            KEYWORD_TABLE(KEYWORD)
#undef KEYWORD
};

static const struct {
  const char *id, *description;
} operand_types[] = {
#define OPERAND(ID, description) {#ID, description},
    OPERAND_TABLE(OPERAND)
#undef OPERAND
};

static void compile_word(StepRow *row, char *word) {
  Clause *clause = &row->clauses[row->clause_count - 1];
  bool opens_clause = *word == '[';
  if (opens_clause) {
    clause = &row->clauses[row->clause_count++];
    word++;
  }
  char *suffix = word + strcspn(word, ".]");
  clause->last_operand_repeats = *suffix == '.';
  clause->repeats = strcmp(suffix, "]...") == 0;
  *suffix = '\0';
  if (opens_clause) {
    while (strcmp(keyword_names[clause->keyword], word) != 0)
      clause->keyword++;
    return;
  }
  if (strchr(word, '|')) {
    row->choices = g_strsplit(word, "|", -1);
    clause->operands[clause->operand_count++] = OPERAND_CHOICE;
    return;
  }
  OperandType type = 0;
  while (strcmp(operand_types[type].id, g_strdelimit(word, "-", '_')) != 0)
    type++;
  clause->operands[clause->operand_count++] = type;
}

const StepRow *step_row(StepKind kind) {
  StepRow *row = &rows[kind];
  if (!row->clause_count) {
    row->clause_count = 1;
    g_auto(GStrv) words = g_strsplit(row->syntax, " ", -1);
    for (char **word = words; *word; word++)
      compile_word(row, *word);
  }
  return row;
}

bool step_has_effect(StepKind kind, StepEffect effect) {
  return rows[kind].effects & effect;
}

const char *step_family(StepKind kind) {
  return kind == STEP_KIND_COUNT ? "teardown" : rows[rows[kind].family].name;
}

const char *step_keyword_name(Keyword keyword) {
  return keyword_names[keyword];
}

const char *step_operand_description(OperandType type) {
  return operand_types[type].description;
}

static size_t plain_name_length(const char *text) {
  size_t length = 0;
  while (g_ascii_isalnum(text[length]) || (text[length] && strchr("_-.", text[length])))
    length++;
  return length;
}

bool step_is_plain_name(const char *name) {
  return *name && !name[plain_name_length(name)];
}

typedef struct Word {
  const char *text;
  uint32_t length; // 0 at the end of the line
  bool open_quote;
} Word;

// Spaces inside quotes belong to the word, and so does a quote after a backslash.
static Word next_word(const char **cursor) {
  const char *start = *cursor;
  while (*start == ' ' || *start == '\t')
    start++;
  const char *end = start;
  bool quoted = false;
  for (; *start != ';' && *end && (quoted || (*end != ' ' && *end != '\t')); end++) {
    if (quoted && *end == '\\' && end[1])
      end++;
    else if (*end == '"')
      quoted = !quoted;
  }
  *cursor = end;
  return (Word){start, (uint32_t)(end - start), quoted};
}

static bool word_is(Word word, const char *text) {
  return *word.text == *text && strncmp(word.text, text, word.length) == 0 && !text[word.length];
}

int step_choice(StepKind kind, const char *text, size_t length) {
  char **choices = step_row(kind)->choices;
  for (int i = 0; choices[i]; i++)
    if (word_is((Word){text, (uint32_t)length, false}, choices[i]))
      return i;
  return -1;
}

static bool is_plain_after(Word word, const char *sigils) {
  size_t skipped = *sigils ? 1 : 0;
  return (!skipped || strchr(sigils, *word.text)) && word.length > skipped &&
         plain_name_length(word.text + skipped) == word.length - skipped;
}

// Checks only the syntax of an operand. Its name is looked up when the step runs.
static bool has_shape(Word word, OperandType type) {
  size_t module_length = plain_name_length(word.text);
  bool in_module = module_length && word.text[module_length] == ':' &&
                   word.length > module_length + 2 && strchr("@\"!", word.text[module_length + 1]);
  bool held = *word.text == '!' && word.length > 1;
  switch (type) {
  case OPERAND_PART:
  case OPERAND_MODULE:
  case OPERAND_OTHER_MODULE:
  case OPERAND_ANY_MODULE:
  case OPERAND_SOURCE:
  case OPERAND_LAZY:
  case OPERAND_NEW_MODULE:
  case OPERAND_WORD:
    return is_plain_after(word, "");
  case OPERAND_SYMBOL:
  case OPERAND_NEW_SYMBOL:
    return *word.text == '@' && word.length > 1;
  case OPERAND_SLOT:
    return is_plain_after(word, "$!");
  case OPERAND_MAP:
  case OPERAND_NEW_SLOT:
    return is_plain_after(word, "$");
  case OPERAND_NEW_NODE:
    return is_plain_after(word, "!");
  case OPERAND_CHOICE:
  case OPERAND_PIPELINE:
  case OPERAND_TEXT:
  case OPERAND_FILE:
    return true;
  case OPERAND_INDEX:
    return word.length < 10 && strspn(word.text, "0123456789") == word.length;
  case OPERAND_REPLACEMENT:
    if (word_is(word, "undef") || word_is(word, "poison"))
      return true;
    [[fallthrough]];
  case OPERAND_METADATA:
    if (word_is(word, "null"))
      return true;
    [[fallthrough]];
  default:
    return in_module || held || (*word.text == '$' && word.length > 1);
  }
}

static const Clause *find_clause(const StepRow *row, Word word) {
  for (unsigned i = 1; i < row->clause_count; i++)
    if (word_is(word, keyword_names[row->clauses[i].keyword]))
      return &row->clauses[i];
  return nullptr;
}

// Reads a clause's operands, and leaves the word after them in *word.
static bool parse_clause(const Clause *clause, const char **cursor, Word *word, Step *step,
                         GError **error) {
  const StepRow *row = &rows[step->kind];
  for (unsigned i = 0;; i++) {
    *word = next_word(cursor);
    if (word->open_quote)
      return fail(error, "a quote is not closed in '%.*s'", (int)word->length, word->text);
    bool repeating = clause->last_operand_repeats && i + 1 >= clause->operand_count;
    if (repeating ? !word->length || find_clause(row, *word) : i == clause->operand_count)
      return true;
    OperandType type = clause->operands[MIN(i, clause->operand_count - 1)];
    if (!word->length)
      return fail(error, "the line ends where %s should stand; write: %s %s",
                  operand_types[type].description, row->name, row->syntax);
    if (type == OPERAND_CHOICE && step_choice(step->kind, word->text, word->length) < 0)
      return fail(error, "unexpected '%.*s'; write: %s %s", (int)word->length, word->text,
                  row->name, row->syntax);
    if (!has_shape(*word, type))
      return fail(error, "expected %s, not '%.*s'", operand_types[type].description,
                  (int)word->length, word->text);
    if (step->operand_count == STEP_MAX_OPERANDS)
      return fail(error, "a step may have at most %d operands", STEP_MAX_OPERANDS);
    step->operands[step->operand_count++] =
        (StepOperand){word->text, word->length, type, clause->keyword};
  }
}

bool step_parse(const char *line, Step *step, GError **error) {
  Word word = next_word(&line);
  step->keywords = step->operand_count = step->kind = 0;
  while (!word_is(word, rows[step->kind].name))
    if (++step->kind == STEP_KIND_COUNT)
      return fail(error, "there is no step named '%.*s'; 'irshake steps' lists them",
                  (int)word.length, word.text);
  const StepRow *row = step_row(step->kind);
  for (const Clause *clause = row->clauses;;) {
    if (!parse_clause(clause, &line, &word, step, error))
      return false;
    if (!word.length)
      return true;
    clause = find_clause(row, word);
    if (!clause)
      return fail(error, "unexpected '%.*s'; write: %s %s", (int)word.length, word.text, row->name,
                  row->syntax);
    if (step_has(step, clause->keyword) && !clause->repeats)
      return fail(error, "'%s' is given twice", keyword_names[clause->keyword]);
    step->keywords |= UINT64_C(1) << clause->keyword;
  }
}

static void print_word(const char *text, size_t length, GString *out) {
  g_string_append_c(out, ' ');
  g_string_append_len(out, text, (gssize)length);
}

char *step_read_text(const StepOperand *operand) {
  GString *text = g_string_new(nullptr);
  bool quoted = false;
  for (const char *at = operand->text; at < operand->text + operand->length; at++)
    if (*at == '"')
      quoted = !quoted;
    else
      g_string_append_c(text, quoted && *at == '\\' ? *++at : *at);
  return g_string_free(text, false);
}

void step_append_text(const char *text, GString *out) {
  if (*text && *text != ';' && !strpbrk(text, " \t\""))
    return print_word(text, strlen(text), out);
  g_string_append(out, " \"");
  for (; *text; text++) {
    if (*text == '"' || *text == '\\')
      g_string_append_c(out, '\\');
    g_string_append_c(out, *text);
  }
  g_string_append_c(out, '"');
}

void step_print(const Step *step, GString *out) {
  const StepRow *row = step_row(step->kind);
  g_string_append(out, row->name);
  for (const Clause *clause = row->clauses; clause < row->clauses + row->clause_count; clause++) {
    const char *keyword = keyword_names[clause->keyword];
    if (clause->keyword && !step_has(step, clause->keyword))
      continue;
    if (clause->keyword && !clause->repeats)
      print_word(keyword, strlen(keyword), out);
    for (unsigned i = 0, printed = 0; i < step->operand_count; i++) {
      if (step->operands[i].clause != clause->keyword)
        continue;
      if (clause->repeats && printed++ % clause->operand_count == 0)
        print_word(keyword, strlen(keyword), out);
      print_word(step->operands[i].text, step->operands[i].length, out);
    }
  }
}
