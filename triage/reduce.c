#include "triage/reduce.h"

#include "triage/reduce/pass.h"
#include "triage/reduce/steps.h"

#include <string.h>

// Most of a real module goes here. Until it has, even the few trials that the steps need are dear.
static const Pass *const opening_passes[] = {&drop_debug_info, &drop_bodies, &drop_entities, NULL};

// Trials cost most while the case is large, so the passes that remove most come first.
static const Pass *const coarse_passes[] = {
    &drop_debug_info, &drop_entities,    &drop_orphans,      &drop_bodies,
    &empty_bodies,    &drop_blocks,      &drop_instructions, &drop_attachment_kinds,
    &merge_blocks,    &drop_terminators, &zero_values,       &drop_node_references,
    &drop_elements,   &drop_attachments, &drop_field_kinds,  NULL};

static const Pass *const fine_passes[] = {&straighten_branches,
                                          &bypass_definitions,
                                          &drop_decoration_kinds,
                                          &drop_parameters,
                                          &drop_results,
                                          &hoist_constants,
                                          &drop_node_operands,
                                          &drop_decorations,
                                          &drop_shared_fields,
                                          &simplify_types,
                                          &merge_globals,
                                          &inline_definitions,
                                          NULL};

static const Pass *const tidying_passes[] = {&shorten_names, &shorten_strings,
                                             &renumber_definitions, NULL};

static void run_passes(Editor *editor, const Pass *const *passes) {
  for (; *passes; passes++)
    pass_run(editor, *passes);
}

Reduction reduce(const Case *original, ReducePredicate *predicate, void *context,
                 const ReduceOptions *options) {
  enum { LIMIT_GROWTH = 8, LINES_THAT_OUTWEIGH_A_STEP = 200 };
  Search search = search_begin(original, predicate, context, options);
  Editor editor = {.search = &search};
  const CaseSize size = reduce_measure(original);
  search.hasty = size.lines / LINES_THAT_OUTWEIGH_A_STEP > size.steps;
  if (search.hasty)
    run_passes(&editor, opening_passes);
  search.hasty = false;
  while (!search.stopped) {
    const unsigned successes = search.successes;
    search.put_off = false;
    steps_drop(&search);
    run_passes(&editor, coarse_passes);
    steps_bypass(&search);
    steps_simplify(&search);
    run_passes(&editor, fine_passes);
    if (search.put_off)
      search.failure_limit = MIN(search.failure_limit, UINT_MAX / LIMIT_GROWTH) * LIMIT_GROWTH;
    else if (search.successes == successes)
      break;
  }
  run_passes(&editor, tidying_passes);
  outline_free(editor.outline);
  return search_end(&search);
}

CaseSize reduce_measure(const Case *test_case) {
  CaseSize size = {.steps = test_case->steps->len};
  for (unsigned i = 0; i < test_case->modules->len; i++) {
    const CaseModule *module = test_case->modules->pdata[i];
    for (const char *line = module->text->str; *line; line = strchrnul(line, '\n')) {
      line += strspn(line, " \t\r\n");
      size.lines += *line && *line != ';';
    }
  }
  return size;
}
