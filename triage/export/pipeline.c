#include "triage/export/pipeline.h"

#include "core/step.h"

#include <string.h>

typedef struct Input {
  char *name;
  bool lazy, only_needed, override;
} Input;

// What the steps ask for. Modules that the last step does not depend on are left out; if they
// matter, the pipeline's own case does not show the defect.
typedef struct Survey {
  bool odr_types, inlines, through_text, through_bitcode;
  GArray *inputs; // of Input: the module that the last step works on, then what is linked into it
  char *result;
  char *passes; // the options that make opt run the last step's pipeline, or NULL
} Survey;

static char *word_of(const Step *step, unsigned index) {
  const StepOperand *word = &step->operands[index];
  return g_strndup(word->text, MIN(word->length, strcspn(word->text, ":")));
}

static void clear_input(void *input) {
  g_free(((Input *)input)->name);
}

static void note_load(Survey *survey, const Step *step) {
  g_autofree char *name = word_of(step, 0);
  for (unsigned i = 0; i < survey->inputs->len; i++)
    if (strcmp(g_array_index(survey->inputs, Input, i).name, name) == 0)
      g_array_index(survey->inputs, Input, i).lazy |= step_has(step, KEYWORD_LAZY);
}

// lit gives a meaning to some characters even in quotes, and a line feed would start a command, so
// only a text without them will do.
static bool note_passes(Survey *survey, const Step *step) {
  GString *options = g_string_new(nullptr);
  bool is_plain = true;
  for (unsigned i = step->operand_count; i-- > 1;) {
    g_autofree char *text = step_read_text(&step->operands[i]);
    for (const char *at = text; *at; at++)
      is_plain &= (unsigned char)*at > ' ' && !strchr("%'\\", *at);
    g_string_append_printf(options, " '-%s=%s'", i > 1 ? "load-pass-plugin" : "passes", text);
  }
  survey->passes = g_string_free(options, false);
  return is_plain;
}

// Called for the steps in reverse order. False for a step that no tool can make.
static bool note_step(Survey *survey, const Step *step) {
  g_autofree char *module = step->operand_count ? word_of(step, 0) : nullptr;
  if (!survey->result)
    survey->result = g_strdup(module);
  bool concerns = g_strcmp0(module, survey->result) == 0;
  switch (step->kind) {
  case STEP_ODR_TYPES:
    return survey->odr_types = true;
  case STEP_LINK:
    if (concerns)
      g_array_prepend_vals(survey->inputs,
                           &(Input){word_of(step, 1), false, step_has(step, KEYWORD_ONLY_NEEDED),
                                    step_has(step, KEYWORD_OVERRIDE)},
                           1);
    return concerns;
  case STEP_LOAD:
    if (concerns)
      g_array_prepend_vals(survey->inputs, &(Input){.name = g_strdup(module)}, 1);
    note_load(survey, step);
    return true;
  case STEP_INLINE:
    return survey->inlines = true;
  case STEP_PASSES:
    return !survey->passes && note_passes(survey, step);
  case STEP_ROUND_TRIP:
    *(step_has(step, KEYWORD_BITCODE) ? &survey->through_bitcode : &survey->through_text) = true;
    return true;
  default:
    return step->kind == STEP_NEW || step->kind == STEP_DROP || step->kind == STEP_MATERIALIZE;
  }
}

static void add_command(Pipeline *pipeline, const char *format, const char *name) {
  g_ptr_array_add(pipeline->commands, g_strdup_printf(format, name, name));
}

static void add_step(Pipeline *pipeline, char *text) {
  case_add_step(pipeline->test_case, text);
  g_free(text);
}

// llvm-link starts from an empty module, and reads bitcode lazily. It links the overriding files
// last, and only-needed goes for all but the first file.
static void plan_link(Pipeline *pipeline, const Survey *survey) {
  const Input *inputs = (const Input *)survey->inputs->data;
  unsigned count = survey->inputs->len;
  bool only_needed = inputs[count - 1].only_needed;
  g_autoptr(GString) command = g_string_new("llvm-link -S");
  g_string_append(command, survey->odr_types ? "" : " --disable-debug-info-type-map");
  g_string_append(command, only_needed ? " --only-needed" : "");
  if (survey->odr_types)
    case_add_step(pipeline->test_case, "odr-types");
  case_add_step(pipeline->test_case, "new llvm-link");
  for (int overriding = 0; overriding <= 1; overriding++)
    for (const Input *input = inputs; input < inputs + count; input++) {
      if ((input->override && input != inputs) != overriding)
        continue;
      if (input->lazy)
        add_command(pipeline, "llvm-as %%t/%s.ll -o %%t/%s.bc", input->name);
      g_string_append_printf(command, " %s%%t/%s.%s", overriding ? "--override=" : "", input->name,
                             input->lazy ? "bc" : "ll");
      add_step(pipeline, g_strdup_printf("load %s%s", input->name, input->lazy ? " lazy" : ""));
      add_step(pipeline, g_strdup_printf("link llvm-link %s%s%s", input->name,
                                         only_needed && input != inputs ? " only-needed" : "",
                                         overriding ? " override" : ""));
    }
  add_command(pipeline, "%s -o %" PIPELINE_OUTPUT, command->str);
  pipeline->printed = "llvm-link";
}

static void plan_one_module(Pipeline *pipeline, const Survey *survey) {
  const Input *input = (const Input *)survey->inputs->data;
  bool bitcode = survey->through_bitcode || input->lazy;
  add_step(pipeline, g_strdup_printf("load %s", input->name));
  if (bitcode || survey->through_text)
    add_step(pipeline,
             g_strdup_printf("round-trip %s llvm-dis%s", input->name, bitcode ? " bitcode" : ""));
  if (bitcode) {
    add_command(pipeline, "llvm-as %%t/%s.ll -o %%t/%s.bc", input->name);
    add_command(pipeline, "llvm-dis %%t/%s.bc -o %" PIPELINE_OUTPUT, input->name);
    add_command(pipeline, "opt -disable-output %%t/%s.bc", input->name);
  } else if (survey->through_text) {
    add_command(pipeline, "opt -S %%t/%s.ll -o %%t/printed", input->name);
    add_command(pipeline, "opt -S %%t/printed -o %" PIPELINE_OUTPUT, "");
  } else {
    add_command(pipeline, "opt -S %%t/%s.ll -o %" PIPELINE_OUTPUT, input->name);
  }
  pipeline->printed = bitcode || survey->through_text ? "llvm-dis" : nullptr;
}

static Pipeline *plan(const Case *test_case, const Survey *survey, bool links) {
  if (!survey->inputs->len || ((survey->inlines || survey->passes) && links))
    return nullptr;
  Pipeline *pipeline = g_new(Pipeline, 1);
  *pipeline = (Pipeline){g_ptr_array_new_with_free_func(g_free), case_copy(test_case), nullptr};
  if (survey->passes) {
    g_ptr_array_add(pipeline->commands,
                    g_strdup_printf("opt%s -verify-each -disable-output %%t/%s.ll", survey->passes,
                                    g_array_index(survey->inputs, Input, 0).name));
    return pipeline;
  }
  if (survey->inlines) { // the pass chooses the calls, and simplifies what it inlines
    add_command(pipeline, "opt -passes=inline -inline-threshold=1000000 -disable-output %%t/%s.ll",
                g_array_index(survey->inputs, Input, 0).name);
    return pipeline;
  }
  g_ptr_array_set_size(pipeline->test_case->steps, 0);
  (links ? plan_link : plan_one_module)(pipeline, survey);
  return pipeline;
}

Pipeline *pipeline_plan(const Case *test_case, unsigned step_count) {
  Survey survey = {.inputs = g_array_new(false, false, sizeof(Input))};
  g_array_set_clear_func(survey.inputs, clear_input);
  bool possible = true;
  bool links = false;
  for (unsigned i = MIN(step_count, test_case->steps->len); possible && i-- > 0;) {
    Step step;
    possible = step_parse(((const CaseStep *)test_case->steps->pdata[i])->text, &step, nullptr) &&
               note_step(&survey, &step);
    links |= step.kind == STEP_LINK;
  }
  Pipeline *pipeline = possible ? plan(test_case, &survey, links) : nullptr;
  g_array_unref(survey.inputs);
  g_free(survey.result);
  g_free(survey.passes);
  return pipeline;
}

void pipeline_free(Pipeline *pipeline) {
  g_ptr_array_unref(pipeline->commands);
  case_free(pipeline->test_case);
  g_free(pipeline);
}
