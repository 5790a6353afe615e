#include "triage/reduce/step_forms.h"

#include "triage/reduce/pass.h"
#include "triage/reduce/steps.h"

#include <string.h>

static bool has_clause(StepKind kind, Keyword keyword) {
  const StepRow *row = step_row(kind);
  for (unsigned i = 1; i < row->clause_count; i++)
    if (row->clauses[i].keyword == keyword)
      return true;
  return false;
}

// Parses the line, which must outlive *plain, and adds those of the step's clauses that it can
// take.
static bool relate(const Step *step, const char *line, Step *plain) {
  if (!step_parse(line, plain, nullptr))
    return false;
  for (Keyword keyword = KEYWORD_NONE + 1; keyword < KEYWORD_COUNT; keyword++)
    if (step_has(step, keyword) && has_clause(plain->kind, keyword))
      plain->keywords |= UINT64_C(1) << keyword;
  for (unsigned i = 0; i < step->operand_count; i++)
    if (has_clause(plain->kind, step->operands[i].clause))
      plain->operands[plain->operand_count++] = step->operands[i];
  return true;
}

// In a form, a digit stands for the step's operand of that number.
static char *fill_form(const Step *step, const char *form) {
  GString *line = g_string_new(nullptr);
  for (; *form; form++) {
    const StepOperand *operand = g_ascii_isdigit(*form) ? &step->operands[*form - '0'] : nullptr;
    g_string_append_len(line, operand ? operand->text : form, operand ? operand->length : 1);
  }
  return g_string_free(line, false);
}

static bool try_form(Search *search, unsigned index, const Step *step, const char *form) {
  g_autofree char *line = fill_form(step, form);
  Step plain;
  return relate(step, line, &plain) && steps_try_replacing(search, index, &plain);
}

static bool read_last_step(const Case *test_case, Step *step) {
  const unsigned count = test_case->steps->len;
  return count && step_parse(steps_line(test_case, count - 1), step, nullptr);
}

static CaseModule *module_named(const Case *test_case, const StepOperand *operand) {
  g_autofree char *name = g_strndup(operand->text, steps_root_length(operand));
  return case_find_module(test_case, name);
}

static bool loads_nothing(const Case *test_case, const Step *step) {
  const CaseModule *module =
      step->kind == STEP_LOAD ? module_named(test_case, step->operands) : nullptr;
  const char *text = module ? module->text->str : nullptr;
  return text && token_read(&text).kind == TOKEN_END;
}

// The form of a step of another kind, with the first of this step's operands that have the types it
// needs; or NULL.
static char *form_as(const Step *step, StepKind kind) {
  const Clause *clause = step_row(kind)->clauses;
  g_autoptr(GString) form = g_string_new(step_row(kind)->name);
  for (unsigned i = 0, next = 0; i < clause->operand_count - clause->last_operand_repeats; i++) {
    while (next < step->operand_count && step->operands[next].type != clause->operands[i])
      next++;
    if (next == step->operand_count || step->operands[next].clause != KEYWORD_NONE)
      return nullptr;
    g_string_append_printf(form, " %u", next++);
  }
  return g_string_free(g_steal_pointer(&form), false);
}

// The first row of a family is its plainest step. Its first keyword may be needed to do the same.
static bool try_as(Search *search, unsigned index, const Step *step, StepKind kind) {
  g_autofree char *form = form_as(step, kind);
  const Clause *first = &step_row(kind)->clauses[1];
  if (!form || try_form(search, index, step, form))
    return form;
  g_autofree char *with_keyword =
      g_strconcat(form, " ", step_keyword_name(first->keyword), nullptr);
  return first->keyword && !first->operand_count && try_form(search, index, step, with_keyword);
}

static void choose_form(Search *search, unsigned index) {
  Step step;
  if (!step_parse(steps_line(search->best, index), &step, nullptr))
    return;
  if (loads_nothing(search->best, &step)) {
    try_form(search, index, &step, "new 0");
    return;
  }
  for (StepKind kind = 0; kind < step.kind; kind++)
    if ((kind == step_row(step.kind)->family ||
         (step_has_effect(kind, MAKES_NODE) && step_has_effect(step.kind, MAKES_NODE))) &&
        try_as(search, index, &step, kind))
      return;
}

void step_forms_choose(Search *search) {
  for (unsigned i = 0; i < search->best->steps->len; i++)
    choose_form(search, i);
}

static bool is_indirect_value(const StepOperand *operand) {
  const unsigned root = steps_root_length(operand);
  return root && root < operand->length && operand->text[root] == ':' &&
         operand->text[root + 1] != '!' && operand->type != OPERAND_NODE &&
         (operand->text[root + 1] == '"' || memchr(operand->text, '/', operand->length));
}

// The case with `module:name` in place of the operand.
static Case *with_operand(const Case *source, unsigned index, Step step, unsigned position,
                          const char *name) {
  StepOperand *operand = &step.operands[position];
  g_autofree char *text =
      g_strdup_printf("%.*s:%s", (int)steps_root_length(operand), operand->text, name);
  operand->text = text;
  operand->length = (uint32_t)strlen(text);
  return steps_replaced(source, index, &step);
}

static void name_operand(Search *search, unsigned index, const Step *step, unsigned position) {
  enum { GLOBALS_TRIED = 4 };
  const StepOperand *operand = &step->operands[position];
  g_autoptr(Outline) outline = outline_new(search->best, false);
  CaseModule *module = module_named(outline->source, operand);
  for (unsigned i = 0, tried = 0; i < outline->symbols->len && tried < GLOBALS_TRIED; i++) {
    const Name *name = &((const Symbol *)outline->symbols->pdata[i])->name;
    if (name->scope != module || name->sigil != '@')
      continue;
    tried++;
    g_autofree char *global = g_strdup_printf("@%.*s", (int)name->length, name->text);
    if (search_try(search, with_operand(search->best, index, *step, position, global)))
      return;
  }
  // As an initializer, a constant is within reach of the passes.
  const char *quote = operand->text + steps_root_length(operand) + 1;
  const char *end = operand->text + operand->length - 1;
  if (!module || *quote != '"' || end <= quote || *end != '"')
    return;
  g_autofree char *path = g_strdup_printf("@" FRESH_PREFIX "%ld/0", outline->first_fresh);
  g_string_append_printf(module->text, "\n@" FRESH_PREFIX "%ld = global %.*s\n",
                         outline->first_fresh, (int)(end - quote - 1), quote + 1);
  search_try(search, with_operand(outline->source, index, *step, position, path));
}

void step_forms_name_operands(Search *search) {
  for (unsigned i = 0; i < search->best->steps->len; i++) {
    Step step;
    for (unsigned j = 0;
         i < search->best->steps->len && step_parse(steps_line(search->best, i), &step, nullptr) &&
         j < step.operand_count;
         j++)
      if (is_indirect_value(&step.operands[j]))
        name_operand(search, i, &step, j);
  }
}

// Tries the pass at one site after another, together with the line as the last step.
static void try_with_edit(Search *search, const Step *last, const Pass *pass,
                          char *(*line_for)(const Outline *outline, const Step *last, Site site),
                          uint64_t dropped_keywords) {
  enum { SITES_TRIED = 4 };
  g_autoptr(Outline) outline = outline_new(search->best, false);
  unsigned tried = 0;
  for (Token *token = outline->tokens; token < outline->tokens_end && tried < SITES_TRIED;
       token++) {
    const Site site = {.statement = token->statement, .token = token};
    if (!site.statement || !(pass->for_tokens || token == site.statement->first) ||
        !pass->fits(site))
      continue;
    tried++;
    g_autoptr(Case) edited = pass_apply(outline, pass, 0, token);
    g_autofree char *line = line_for(outline, last, site);
    Step plain;
    if (!edited || !relate(last, line, &plain))
      continue;
    plain.keywords &= ~dropped_keywords;
    if (search_try(search, steps_replaced(edited, edited->steps->len - 1, &plain)))
      return;
  }
}

static char *map_the_copy(const Outline *outline, const Step *, Site site) {
  return g_strdup_printf("map-value $" FRESH_PREFIX " %s:@" FRESH_PREFIX "%ld/0",
                         site.statement->module->name, outline->first_fresh);
}

static char *link_the_same(const Outline *, const Step *last, Site) {
  return fill_form(last, "link 0 1");
}

static char *move_the_variable_too(const Outline *outline, const Step *last, Site) {
  Step listing = *last;
  listing.keywords = 0;
  GString *line = g_string_new(nullptr);
  step_print(&listing, line);
  g_string_append_printf(line, " @" FRESH_PREFIX "%ld", outline->first_fresh);
  return g_string_free(line, false);
}

// The rest of the first operand's path, if that starts with an instruction's operand; else NULL.
static const char *path_below_instruction(const Step *step) {
  const StepOperand *operand = step->operands;
  const char *slash = step->operand_count ? memchr(operand->text, '/', operand->length) : nullptr;
  if (!slash || !g_ascii_isdigit(slash[1]) ||
      strcspn(operand->text, "%#\"") > (size_t)(slash - operand->text))
    return nullptr;
  return slash + 1 + strspn(slash + 1, "0123456789");
}

static char *use_the_copy(const Outline *outline, const Step *last, Site site) {
  GString *line = g_string_new(step_row(last->kind)->name);
  g_string_append_printf(line, " %s:@" FRESH_PREFIX "%ld/0%s", site.statement->module->name,
                         outline->first_fresh, path_below_instruction(last));
  return g_string_free(line, false);
}

// Whether the step maps more than a global or a global's operand.
static bool maps_indirectly(const Step *step) {
  if (step->kind == STEP_MAP_VALUE)
    return strpbrk(strchrnul(step->operands[1].text, ':'), "#%!") != nullptr;
  return has_clause(step->kind, KEYWORD_USING);
}

void step_forms_move_into_modules(Search *search) {
  Step step;
  if (!read_last_step(search->best, &step))
    return;
  if (maps_indirectly(&step))
    try_with_edit(search, &step, &copy_constants, map_the_copy, 0);
  else if (step_has_effect(step.kind, REPLACES) && path_below_instruction(&step))
    try_with_edit(search, &step, &copy_constants, use_the_copy, UINT64_MAX);
  else if (step.kind == STEP_MOVE_GLOBALS)
    try_with_edit(search, &step, &move_constants, move_the_variable_too, 0);
  else if (step_has(&step, KEYWORD_ONLY_NEEDED))
    try_with_edit(search, &step, &internalize_globals, link_the_same,
                  UINT64_C(1) << KEYWORD_ONLY_NEEDED);
}

static uint64_t module_shape(const CaseModule *module) {
  g_autoptr(GArray) tokens = g_array_new(true, false, sizeof(Token));
  const char *text = module ? module->text->str : "";
  for (Token token; (token = token_read(&text)).kind != TOKEN_END;)
    g_array_append_val(tokens, token);
  return tokens->len ? tokens_shape((Token *)tokens->data, (Token *)tokens->data + tokens->len) : 0;
}

void step_forms_turn_links(Search *search) {
  Step step;
  if (!read_last_step(search->best, &step) || step.kind != STEP_LINK)
    return;
  const StepOperand destination = step.operands[0];
  step.operands[0] = step.operands[1];
  step.operands[1] = destination;
  const uint64_t shape = module_shape(module_named(search->best, &destination));
  const bool is_larger = shape > module_shape(module_named(search->best, step.operands));
  g_autoptr(Case) turned = steps_replaced(search->best, search->best->steps->len - 1, &step);
  if (!shape || !turned)
    return;
  // What the destination held may not be needed in a source.
  Case *emptied = case_copy(turned);
  CaseModule *source = module_named(emptied, &destination);
  if (source)
    g_string_truncate(source->text, 0);
  if (!search_try(search, emptied) && is_larger)
    search_try(search, g_steal_pointer(&turned));
}

// Hands out new names in the order in which they are asked for.
typedef struct Renamer {
  GHashTable *names; // an old name to its new one
  unsigned modules, slots, nodes, symbols;
} Renamer;

static char *numbered(const char *stem, unsigned *count) {
  return ++*count == 1 ? g_strdup(stem) : g_strdup_printf("%s%u", stem, *count);
}

static const char *new_name(Renamer *renamer, const char *text, size_t length) {
  g_autofree char *old = g_strndup(text, length);
  char *name = g_hash_table_lookup(renamer->names, old);
  if (name)
    return name;
  if (*old == '$')
    name = numbered("$h", &renamer->slots);
  else if (*old == '!')
    name = numbered("!n", &renamer->nodes);
  else if (*old == '@')
    name = numbered("@copy", &renamer->symbols);
  else if (renamer->modules <= 'z' - 'a')
    name = g_strdup_printf("%c", 'a' + renamer->modules++);
  else
    name = numbered("m", &renamer->modules);
  g_hash_table_insert(renamer->names, g_steal_pointer(&old), name);
  return name;
}

static char *renamed_operand(Renamer *renamer, const StepOperand *operand, bool symbols) {
  if (symbols && operand->type == OPERAND_NEW_SYMBOL)
    new_name(renamer, operand->text, operand->length);
  const unsigned root = steps_root_length(operand);
  GString *out = g_string_new(root ? new_name(renamer, operand->text, root) : "");
  for (const char *at = operand->text + root; at < operand->text + operand->length;) {
    const char *start = at;
    if (*at == '@' && !operand_is_text(operand->type))
      token_read(&at);
    at = CLAMP(at, start + 1, operand->text + operand->length);
    g_autofree char *piece = g_strndup(start, (size_t)(at - start));
    const char *name = *piece == '@' ? g_hash_table_lookup(renamer->names, piece) : nullptr;
    g_string_append(out, name ? name : piece);
  }
  return g_string_free(out, false);
}

static void add_renamed(Renamer *renamer, Step *step, bool symbols, Case *result) {
  g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
  for (StepOperand *operand = step->operands; operand < step->operands + step->operand_count;
       operand++) {
    char *text = renamed_operand(renamer, operand, symbols);
    g_ptr_array_add(texts, text);
    operand->text = text;
    operand->length = (uint32_t)strlen(text);
  }
  g_autoptr(GString) line = g_string_new(nullptr);
  step_print(step, line);
  case_add_step(result, line->str);
}

// Sorts odr-types first, then the loads by module name, then the other steps as they were.
static int compare_steps(const void *first, const void *second) {
  Step steps[2];
  int ranks[2];
  const CaseStep *lines[] = {*(CaseStep *const *)first, *(CaseStep *const *)second};
  for (int i = 0; i < 2; i++) {
    step_parse(lines[i]->text, &steps[i], nullptr);
    ranks[i] = steps[i].kind == STEP_ODR_TYPES                 ? 0
               : step_has_effect(steps[i].kind, BRINGS_MODULE) ? 1
                                                               : 2;
  }
  if (ranks[0] != 1 || ranks[1] != 1)
    return ranks[0] - ranks[1];
  return *steps[0].operands[0].text - *steps[1].operands[0].text;
}

static Case *arranged(const Case *source, bool sorted, bool symbols) {
  g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  Renamer renamer = {.names = names};
  Step step;
  for (unsigned i = 0; sorted && i < source->steps->len; i++)
    if (step_parse(steps_line(source, i), &step, nullptr) &&
        !step_has_effect(step.kind, BRINGS_MODULE))
      for (unsigned j = 0; j < step.operand_count; j++)
        g_free(renamed_operand(&renamer, &step.operands[j], symbols));
  Case *result = case_new(source->origin);
  for (unsigned i = 0; i < source->steps->len; i++)
    if (step_parse(steps_line(source, i), &step, nullptr))
      add_renamed(&renamer, &step, symbols, result);
  if (sorted)
    g_ptr_array_sort(result->steps, compare_steps);
  g_autoptr(Case) parts = case_new(source->origin);
  for (unsigned i = 0; i < source->modules->len; i++) {
    const CaseModule *module = source->modules->pdata[i];
    case_add_module(parts, new_name(&renamer, module->name, strlen(module->name)),
                    module->text->str, module->text->len);
  }
  return steps_with_modules(result, parts);
}

void step_forms_arrange(Search *search) {
  for (int symbols = 1; symbols >= 0; symbols--)
    for (int sorted = 1; sorted >= 0; sorted--)
      if (search_try(search, arranged(search->best, sorted, symbols)))
        return;
}
