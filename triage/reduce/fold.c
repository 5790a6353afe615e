#include "triage/reduce/fold.h"

#include "triage/reduce/pass.h"
#include "triage/reduce/steps.h"

// Adds the modules and slots that the step names to `names`, if it names one of them already.
static bool joins(const char *line, GHashTable *names, bool always) {
  Step step;
  if (!step_parse(line, &step, nullptr))
    return false;
  g_autoptr(GPtrArray) roots = g_ptr_array_new_with_free_func(g_free);
  bool joined = always;
  for (unsigned i = 0; i < step.operand_count; i++) {
    const unsigned length = steps_root_length(&step.operands[i]);
    if (!length)
      continue;
    char *root = g_strndup(step.operands[i].text, length);
    joined |= g_hash_table_contains(names, root);
    g_ptr_array_add(roots, root);
  }
  for (unsigned i = 0; joined && i < roots->len; i++)
    g_hash_table_add(names, g_strdup(roots->pdata[i]));
  return joined;
}

// Marks the steps up to `last` that are tied to it through modules and slots.
static void mark_related(const Case *source, unsigned last, bool *related) {
  g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
  for (unsigned known = UINT_MAX; known != g_hash_table_size(names);) {
    known = g_hash_table_size(names);
    for (unsigned i = last + 1; i-- > 0;)
      related[i] = related[i] || joins(steps_line(source, i), names, i == last);
  }
}

static Case *folded(const Search *search, unsigned last) {
  const Case *source = search->best;
  g_autofree bool *related = g_new0(bool, source->steps->len);
  mark_related(source, last, related);
  g_autoptr(Case) prefix = case_copy(source);
  for (unsigned i = source->steps->len; i-- > 0;)
    if (!related[i])
      g_ptr_array_remove_index(prefix->steps, i);
  g_autoptr(Case) parts = search->criterion.print_modules(prefix, search->criterion.context);
  if (!parts)
    return nullptr;
  Case *result = case_new(source->origin);
  g_autoptr(StepWriter) writer = steps_writer_new(result);
  for (unsigned i = 0; i < source->steps->len; i++) {
    steps_write(writer, steps_line(source, i), !related[i]);
    for (unsigned j = 0; i == last && j < parts->modules->len; j++) {
      g_autofree char *load =
          g_strconcat("load ", ((CaseModule *)parts->modules->pdata[j])->name, nullptr);
      steps_write(writer, load, true);
    }
  }
  for (unsigned i = 0; i < source->modules->len; i++) {
    const CaseModule *module = source->modules->pdata[i];
    if (!case_find_module(parts, module->name))
      case_add_module(parts, module->name, module->text->str, module->text->len);
  }
  return steps_with_modules(result, parts);
}

// LLVM's parser cannot always read globals in the order of its printer, so another is tried too.
static bool fold_step(Search *search, unsigned last) {
  Case *printed = folded(search, last);
  g_autoptr(Outline) outline = printed ? outline_new(printed, false) : nullptr;
  return outline &&
         (search_try(search, printed) ||
          search_try(search, pass_apply(outline, &sort_entities, SORT_BY_KIND, nullptr)));
}

void fold_steps(Search *search) {
  if (!search->criterion.print_modules)
    return;
  // The last step shows the defect, or the teardown after it does.
  for (unsigned last = search->best->steps->len; last-- > 0 && !search->stopped;) {
    Step step;
    if (!step_parse(steps_line(search->best, last), &step, nullptr) ||
        step_has_effect(step.kind, BRINGS_MODULE) || !step.operand_count ||
        (last + 1 == search->best->steps->len && !search->criterion.fails_in_teardown))
      continue;
    if (fold_step(search, last))
      last = MIN(last, search->best->steps->len);
  }
}
