// Mutations of the steps. Their syntax comes from core/step_table.h.
#include "triage/vary/mutations.h"
#include "triage/vary/operands.h"

static unsigned step_count(const Variation *variation) {
  return variation->outline->source->steps->len;
}

static const char *line_at(const Variation *variation, unsigned index) {
  return steps_line(variation->outline->source, index);
}

// Picks a step, more often a late one, where the case does its work.
static bool pick_step(Variation *variation, Scene *scene, Step *step) {
  unsigned count = step_count(variation);
  unsigned index = random_below(variation->random, count);
  if (variation_chance(variation, 50))
    index = count - 1;
  if (!count || !step_parse(line_at(variation, index), step, nullptr))
    return false;
  *scene = scene_before(variation, index);
  return true;
}

static void replace_line(Variation *variation, unsigned index, const char *lines) {
  splice_step(variation, index, 0, strlen(line_at(variation, index)), lines);
}

static void add_lines_after(Variation *variation, unsigned index, const char *lines) {
  splice_step(variation, index, strlen(line_at(variation, index)), 0,
              text_format(variation, "\n%s", lines));
}

static void add_step_before(Variation *variation, unsigned index, StepKind kind,
                            const char *operands) {
  splice_step(variation, index, 0, 0,
              text_format(variation, "%s %s\n", step_row(kind)->name, operands));
}

static const char *print(Variation *variation, const Step *step) {
  g_autoptr(GString) line = g_string_new(nullptr);
  step_print(step, line);
  return text_copy(variation, line->str, line->len);
}

static void set_operand(StepOperand *operand, const char *text) {
  operand->text = text;
  operand->length = (uint32_t)strlen(text);
}

static const char *draw_operand(Scene *scene, StepKind kind, OperandType type) {
  char **choices = step_row(kind)->choices;
  return type == OPERAND_CHOICE
             ? choices[random_below(scene->variation->random, g_strv_length(choices))]
             : scene_draw(scene, type);
}

// Takes the clause's operands from `model` where they fit, and draws the others. `model` may be
// NULL.
static bool add_clause(Scene *scene, const Clause *clause, const Step *model, Step *step) {
  for (unsigned i = 0; i < clause->operand_count; i++) {
    OperandType type = clause->operands[i];
    const char *text = nullptr;
    for (unsigned j = 0; model && !text && j < model->operand_count; j++)
      text = scene_adapt(scene, type, &model->operands[j]);
    if (!text)
      text = draw_operand(scene, step->kind, type);
    if (!text || step->operand_count == STEP_MAX_OPERANDS)
      return false;
    StepOperand *operand = &step->operands[step->operand_count++];
    *operand = (StepOperand){.type = type, .clause = clause->keyword};
    set_operand(operand, text);
    scene_note(scene, type, text);
  }
  if (clause->keyword)
    step->keywords |= UINT64_C(1) << clause->keyword;
  return true;
}

// Returns the line, or NULL. A mapping is always given, since a step that maps nothing is idle.
static const char *draw_step(Scene *scene, StepKind kind, const Step *model) {
  const StepRow *row = step_row(kind);
  Step step;
  step.kind = kind;
  step.keywords = step.operand_count = 0;
  if (!add_clause(scene, row->clauses, model, &step))
    return nullptr;
  for (const Clause *clause = row->clauses + 1; clause < row->clauses + row->clause_count;
       clause++) {
    bool maps = clause->keyword == KEYWORD_MAP && model && model->operand_count > 1 &&
                model->operands[1].type == OPERAND_REPLACEMENT;
    if (maps && !add_clause(scene, clause, model, &step))
      return nullptr;
  }
  return print(scene->variation, &step);
}

// Replaces a step, and leaves out later ones that need what only the old step made.
static void replace_step(Variation *variation, unsigned index, const char *replacement) {
  g_autoptr(Case) kept = case_new("");
  g_autoptr(StepWriter) writer = steps_writer_new(kept);
  steps_write(writer, line_at(variation, index), false);
  steps_write(writer, replacement, true);
  replace_line(variation, index, replacement);
  for (unsigned i = index + 1; i < step_count(variation); i++) {
    unsigned before = kept->steps->len;
    steps_write(writer, line_at(variation, i), true);
    if (kept->steps->len == before)
      replace_line(variation, i, "");
  }
}

void vary_step_kind(Variation *variation) {
  Scene scene;
  Step step;
  if (!pick_step(variation, &scene, &step))
    return;
  StepEffect purposes = step_row(step.kind)->effects & STEP_PURPOSES;
  StepKind picked = step.kind;
  unsigned seen = 0;
  for (StepKind kind = 0; kind < STEP_KIND_COUNT; kind++)
    if (step_has_effect(kind, purposes) && kind != step.kind && variation_prefers(variation, &seen))
      picked = kind;
  const char *line = seen ? draw_step(&scene, picked, &step) : nullptr;
  if (line)
    replace_step(variation, scene.index, line);
}

static void note_operands(Scene *scene, const Step *step, unsigned count) {
  for (const StepOperand *operand = step->operands; operand < step->operands + count; operand++)
    scene_note(scene, operand->type, operand_text(scene->variation, operand));
}

// Only as a source can a lazily loaded module be used as it is.
static void materialize_for_use(Variation *variation, unsigned first, const char *module) {
  for (unsigned i = first; i < step_count(variation); i++) {
    Step step;
    if (!step_parse(line_at(variation, i), &step, nullptr))
      continue;
    for (const StepOperand *at = step.operands; at < step.operands + step.operand_count; at++) {
      if (!text_is(module, text_copy(variation, at->text, operand_module_length(at))))
        continue;
      if (at->type != OPERAND_SOURCE)
        add_step_before(variation, i, STEP_MATERIALIZE, module);
      return;
    }
  }
}

void vary_step_clause(Variation *variation) {
  Scene scene;
  Step step;
  if (!pick_step(variation, &scene, &step))
    return;
  const StepRow *row = step_row(step.kind);
  if (row->clause_count == 1)
    return;
  const Clause *clause = &row->clauses[1 + random_below(variation->random, row->clause_count - 1)];
  note_operands(&scene, &step, step.operand_count);
  if (step_has(&step, clause->keyword) && !(clause->repeats && variation_chance(variation, 50)))
    step.keywords &= ~(UINT64_C(1) << clause->keyword);
  else if (!add_clause(&scene, clause, nullptr, &step))
    return;
  replace_step(variation, scene.index, print(variation, &step));
  if (step_has(&step, KEYWORD_LAZY))
    materialize_for_use(variation, scene.index + 1, operand_text(variation, step.operands));
}

void vary_step_operand(Variation *variation) {
  Scene scene;
  Step step;
  if (!pick_step(variation, &scene, &step) || !step.operand_count)
    return;
  unsigned index = random_below(variation->random, step.operand_count);
  StepOperand *operand = &step.operands[index];
  note_operands(&scene, &step, index + (index == 0));
  const char *text = operand_is_new(operand->type) || steps_names_module(operand)
                         ? nullptr
                         : draw_operand(&scene, step.kind, operand->type);
  if (!text)
    return;
  set_operand(operand, text);
  replace_line(variation, scene.index, print(variation, &step));
}

// In the steps from `first` on, writes one module's name for the other's, and the reverse.
static void exchange_modules(Variation *variation, unsigned first, const char *one,
                             const char *other) {
  for (unsigned i = first; i < step_count(variation); i++) {
    const char *line = line_at(variation, i);
    Step step;
    if (!step_parse(line, &step, nullptr))
      continue;
    for (const StepOperand *at = step.operands; at < step.operands + step.operand_count; at++) {
      size_t length = operand_module_length(at);
      const char *name = text_copy(variation, at->text, length);
      if (at->type != OPERAND_PART && (text_is(name, one) || text_is(name, other)))
        splice_step(variation, i, (size_t)(at->text - line), length,
                    text_is(name, one) ? other : one);
    }
  }
}

void vary_step_roles(Variation *variation) {
  Scene scene;
  Step step;
  if (!pick_step(variation, &scene, &step) || step.operand_count < 2)
    return;
  const char *one = operand_text(variation, &step.operands[0]);
  const char *other = operand_text(variation, &step.operands[1]);
  OperandType second = step.operands[1].type;
  if (second == OPERAND_SOURCE || second == OPERAND_OTHER_MODULE) {
    exchange_modules(variation, scene.index, one, other);
  } else if (second == OPERAND_REPLACEMENT && strchr(other, ':')) {
    set_operand(&step.operands[0], other);
    set_operand(&step.operands[1], one);
    replace_line(variation, scene.index, print(variation, &step));
  }
}

// A source is consumed, so the repetition gets a clone that was made beforehand.
void vary_repeat_step(Variation *variation) {
  Scene scene;
  Step step;
  if (!pick_step(variation, &scene, &step) || step.kind == STEP_LOAD ||
      step_has_effect(step.kind, CONSUMES_OPERAND))
    return;
  for (StepOperand *at = step.operands; at < step.operands + step.operand_count; at++) {
    if (at->type == OPERAND_SOURCE) {
      const char *clone = scene_draw(&scene, OPERAND_NEW_MODULE);
      add_step_before(variation, scene.index, STEP_CLONE_MODULE,
                      text_format(variation, "%s %s", operand_text(variation, at), clone));
      set_operand(at, clone);
    } else if (operand_is_new(at->type)) {
      set_operand(at, scene_draw(&scene, at->type));
    }
  }
  add_lines_after(variation, scene.index, print(variation, &step));
}

void vary_add_step(Variation *variation) {
  if (!step_count(variation))
    return;
  unsigned after = random_below(variation->random, step_count(variation));
  Scene scene = scene_before(variation, after + 1);
  StepKind kind = random_below(variation->random, STEP_KIND_COUNT);
  // Steps that take a module away would leave later ones without it.
  bool takes = step_has_effect(kind, MERGES) || kind == STEP_DROP;
  if (!step_row(kind)->weight || (takes && after + 1 < step_count(variation)))
    return;
  const char *line = draw_step(&scene, kind, nullptr);
  if (line)
    add_lines_after(variation, after, line);
}

void vary_drop_step(Variation *variation) {
  Scene scene;
  Step step;
  if (pick_step(variation, &scene, &step) && !step_has_effect(step.kind, BRINGS_MODULE) &&
      scene.index + 1 < step_count(variation))
    replace_step(variation, scene.index, "");
}

// The step and those after it work on a copy of a module.
void vary_copy_module_first(Variation *variation) {
  static const char copies[] = "round-trip $T $V|round-trip $T $V bitcode|clone-module $T $V|"
                               "clone-module $T $V\ndrop $T|new $V\nlink $V $T|";
  Scene scene;
  Step step;
  if (!pick_step(variation, &scene, &step))
    return;
  const char *module = scene_draw(&scene, OPERAND_MODULE);
  if (!module)
    return;
  const char *copy = scene_draw(&scene, OPERAND_NEW_MODULE);
  const char *lines = text_fill(variation, text_choose(variation, copies, '|'), module, copy);
  splice_step(variation, scene.index, 0, 0, text_format(variation, "%s\n", lines));
  exchange_modules(variation, scene.index, module, copy);
}

// Links a second copy of a part, which later mutations can make differ from the first.
void vary_link_twin(Variation *variation) {
  enum { MAX_PARTS = 3 };
  unsigned count = step_count(variation);
  Scene scene = scene_before(variation, count);
  const char *module = scene_draw(&scene, OPERAND_MODULE);
  if (!module || variation->outline->source->modules->len >= MAX_PARTS)
    return;
  variation->twin = pick_module(variation);
  variation->twin_name = scene_draw(&scene, OPERAND_NEW_MODULE);
  if (variation->twin)
    add_lines_after(variation, count - 1,
                    text_format(variation, "load %s\nlink %s %s%s", variation->twin_name, module,
                                variation->twin_name,
                                text_choose(variation, "| override| override| only-needed|", '|')));
}
