#include "campaign/case_generator.h"

#include "generators/module.h"

enum { GENERATED_MODULE_BYTES = 1 << 17, TRIES_FOR_A_STEP = 40, MAX_REPAIRS = 8 };

static size_t parts_capacity(const Recipe *recipe) {
  size_t largest = GENERATED_MODULE_BYTES;
  for (unsigned i = 0; recipe->modules && i < recipe->modules->len; i++)
    largest = MAX(largest, ((const GString *)recipe->modules->pdata[i])->len);
  if (recipe->around)
    largest = MAX(largest, case_size(recipe->around));
  return GENOME_MODULES * (largest + sizeof ";--- a.ll\n\n");
}

size_t transcript_size(const Recipe *recipe) {
  return (sizeof(Transcript) + parts_capacity(recipe) + 63) / 64 * 64;
}

static void add_part(Transcript *transcript, const char *name, const GString *text) {
  char *end = g_stpcpy(
      g_stpcpy(g_stpcpy(transcript->parts + transcript->parts_length, ";--- "), name), ".ll\n");
  memcpy(end, text->str, text->len);
  end += text->len;
  if (end[-1] != '\n')
    *end++ = '\n';
  transcript->parts_length = (size_t)(end - transcript->parts);
}

bool transcript_write(Transcript *transcript, const Recipe *recipe, const Case *test_case) {
  transcript->parts_length = transcript->steps_length = 0;
  transcript->track = (Track){.last_kind = STEP_KIND_COUNT};
  const size_t capacity = parts_capacity(recipe);
  for (unsigned i = 0; i < test_case->modules->len; i++) {
    const CaseModule *module = test_case->modules->pdata[i];
    if (strlen(module->name) + module->text->len + sizeof ";--- .ll\n\n" >
        capacity - transcript->parts_length)
      return false;
    add_part(transcript, module->name, module->text);
  }
  for (unsigned i = 0; i < test_case->steps->len; i++) {
    const char *line = ((const CaseStep *)test_case->steps->pdata[i])->text;
    if (strlen(line) >= sizeof transcript->steps - transcript->steps_length)
      return false;
    char *end = g_stpcpy(transcript->steps + transcript->steps_length, line);
    *end = '\n';
    transcript->steps_length = (size_t)(end + 1 - transcript->steps);
  }
  return true;
}

Case *transcript_case(const Transcript *transcript) {
  g_autoptr(GString) text = g_string_new_len(transcript->parts, (gssize)transcript->parts_length);
  g_string_append(text, ";--- steps\n");
  g_string_append_len(text, transcript->steps, (gssize)transcript->steps_length);
  return case_parse("generated case", text->str, text->len, nullptr);
}

// One run of case_generator_run.
typedef struct Run {
  CaseGenerator *generator;
  const Genome *genome;
  ModulePlan plan;
  Taste taste;
  Transcript *transcript;
} Run;

// A module is made when a step first loads it.
static void provide_part(const Run *run, const char *name) {
  GString *text = case_find_module(run->generator->parts, name)->text;
  if (text->len)
    return;
  unsigned index = (unsigned)(*name - 'a');
  uint32_t seed = run->genome->module_seeds[index];
  const GPtrArray *own = run->generator->recipe->modules;
  // The user's modules are mostly paired with their neighbours, which tend to share symbols.
  if (own && seed % 4) {
    uint64_t place = seed % 3 ? run->genome->family_seed + index : seed / 12;
    const GString *chosen = own->pdata[place % own->len];
    g_string_append_len(text, chosen->str, (gssize)chosen->len);
  } else {
    module_generate(&run->plan, seed, genome_module_size(run->genome, index), text);
    g_assert(text->len <= GENERATED_MODULE_BYTES);
  }
  add_part(run->transcript, name, text);
}

// Looking up a step's operands can call LLVM, so the line is written down first.
static bool prepare(const Run *run, size_t start, Action *action) {
  const GString *line = run->generator->line;
  Transcript *transcript = run->transcript;
  if (line->len > LONGEST_STEP)
    return false;
  memcpy(transcript->steps + start, line->str, line->len);
  transcript->steps[start + line->len] = '\n';
  transcript->steps_length = start + line->len + 1;
  bool is_legal = execution_prepare(run->generator->execution, line->str, action);
  if (!is_legal)
    transcript->steps_length = start;
  Gap gap = is_legal ? GAP_NONE : run->generator->execution->world.refusal.gap;
  if (gap && run->generator->gaps)
    run->generator->gaps[gap]++;
  return is_legal;
}

static bool choose_step(const Run *run, unsigned index, Action *action) {
  CaseGenerator *generator = run->generator;
  size_t start = run->transcript->steps_length;
  const char *opening = taste_opening(&run->taste, index);
  if (opening && (g_string_assign(generator->line, opening), prepare(run, start, action)))
    return true;
  Random random = {run->genome->step_seeds[index]};
  Draft draft = {.world = &generator->execution->world,
                 .random = &random,
                 .line = generator->line,
                 .serial = index};
  for (unsigned i = 0; i < TRIES_FOR_A_STEP; i++) {
    draft.kind = taste_pick(&run->taste, draft.world, &random);
    bool is_drafted = step_draft(&draft, &generator->recipe->transforms);
    bool is_legal = is_drafted && prepare(run, start, action);
    for (unsigned repairs = 0;
         is_drafted && !is_legal && repairs < MAX_REPAIRS && step_repair(&draft); repairs++)
      is_legal = prepare(run, start, action);
    if (is_legal && (!generator->steering ||
                     steering_allows(generator->steering, steering_situation(action), &random)))
      return true;
    run->transcript->steps_length = start;
  }
  return false;
}

static void reset_parts(CaseGenerator *generator) {
  if (!generator->parts) {
    generator->line = g_string_new(nullptr);
    generator->parts = case_new("generated case");
    for (unsigned i = 0; i < GENOME_MODULES; i++)
      case_add_module(generator->parts, (const char[]){(char)('a' + i), '\0'}, "", 0);
  }
  for (unsigned i = 0; i < GENOME_MODULES; i++)
    g_string_truncate(((CaseModule *)generator->parts->modules->pdata[i])->text, 0);
}

// The fence makes a case several times slower. It is used more with passes, which may be new code.
static GuardPolicy choose_policy(const Recipe *recipe, const Genome *genome) {
  Random random = {genome->family_seed + genome->allocator};
  if (random_below(&random, recipe->transforms.pipelines ? 6 : 256) == 0)
    return GUARD_FENCE;
  return genome_reuses_addresses(genome) ? GUARD_REUSE : GUARD_QUARANTINE;
}

GuardReport case_generator_run(CaseGenerator *generator, const Genome *genome, const Target *target,
                               WorkerState *shared, Scrutiny scrutiny, Transcript *transcript) {
  Run run = {generator, genome,
             (ModulePlan){&generator->recipe->syntax, genome_features(genome), genome->family_seed},
             taste_from_seed(genome->taste, &generator->recipe->transforms), transcript};
  if (generator->steering) {
    run.plan.features =
        steering_features(generator->steering, run.plan.features, &(Random){genome->family_seed});
    steering_adjust(generator->steering, run.plan.features, &run.taste);
  }
  reset_parts(generator);
  transcript->parts_length = transcript->steps_length = 0;
  transcript->track = (Track){.features = run.plan.features, .last_kind = STEP_KIND_COUNT};
  execution_begin(generator->execution, target, shared, generator->parts, scrutiny,
                  choose_policy(generator->recipe, genome));
  generator->execution->world.cautious = true;
  Action action;
  for (unsigned i = 0; i < genome_step_count(genome) && choose_step(&run, i, &action); i++) {
    if (action.kind == STEP_LOAD)
      provide_part(&run, action.operands[0].text);
    if (generator->steering)
      steering_note_step(generator->steering, &transcript->track, &action,
                         steering_situation(&action));
    if (!execution_perform(generator->execution, &action))
      return execution_end(generator->execution);
  }
  transcript->track.last_kind = STEP_KIND_COUNT;
  return execution_end(generator->execution);
}

void case_generator_free(CaseGenerator *generator) {
  case_free(generator->parts);
  if (generator->line)
    g_string_free(generator->line, true);
}
