#include "triage/reduce.h"

#include "triage/reduce/fold.h"
#include "triage/reduce/pass.h"
#include "triage/reduce/step_forms.h"
#include "triage/reduce/steps.h"

#include <string.h>

// A pass over the modules, or a search over the steps. A list of stages ends with an empty one.
typedef struct Stage {
  const Pass *pass;
  void (*search)(Search *search);
} Stage;

// Most of a real module goes here. Until it has, even the few trials that the steps need are dear.
static const Stage opening[] = {
    {.pass = &drop_debug_info}, {.pass = &drop_bodies}, {.pass = &drop_entities}, {}};

// Trials cost most while the case is large, so the stages that remove most come first.
static const Stage shrinking[] = {
    {.search = steps_drop},           {.pass = &drop_debug_info},
    {.pass = &drop_entities},         {.pass = &drop_orphans},
    {.pass = &drop_bodies},           {.pass = &empty_bodies},
    {.pass = &drop_blocks},           {.pass = &drop_instructions},
    {.pass = &drop_attachment_kinds}, {.pass = &merge_blocks},
    {.pass = &drop_terminators},      {.pass = &zero_values},
    {.pass = &drop_node_references},  {.pass = &drop_elements},
    {.pass = &drop_attachments},      {.pass = &drop_field_kinds},
    {.search = steps_bypass},         {.search = steps_simplify},
    {.search = step_forms_choose},    {.pass = &straighten_branches},
    {.pass = &bypass_definitions},    {.pass = &drop_decoration_kinds},
    {.pass = &drop_parameters},       {.pass = &drop_call_types},
    {.pass = &drop_results},          {.pass = &hoist_constants},
    {.pass = &drop_node_operands},    {.pass = &drop_decorations},
    {.pass = &drop_shared_fields},    {}};

// These bring what is left into one form. Each has a fixed direction, which no other stage
// reverses.
static const Stage normalizing[] = {{.search = fold_steps},
                                    {.search = step_forms_name_operands},
                                    {.search = step_forms_move_into_modules},
                                    {.pass = &move_constants},
                                    {.pass = &plain_metadata_names},
                                    {.pass = &plain_intrinsics},
                                    {.pass = &plain_nodes},
                                    {.pass = &flatten_tuples},
                                    {.pass = &move_attachments},
                                    {.pass = &move_nodes},
                                    {.pass = &move_locations},
                                    {.pass = &move_types},
                                    {.pass = &unwrap_globals},
                                    {.pass = &name_constants},
                                    {.pass = &plain_sources},
                                    {.pass = &load_parameters},
                                    {.pass = &plain_globals},
                                    {.pass = &plain_literals},
                                    {.pass = &hoist_types},
                                    {.pass = &drop_type_fields},
                                    {.pass = &simplify_types},
                                    {.pass = &plain_words},
                                    {.pass = &plain_numbers},
                                    {.pass = &plain_exits},
                                    {.pass = &merge_globals},
                                    {.pass = &inline_definitions},
                                    {}};

static const Stage tidying[] = {{.search = step_forms_turn_links},
                                {.search = step_forms_arrange},
                                {.pass = &separate_namesakes},
                                {.pass = &sort_entities},
                                {.pass = &rename_symbols},
                                {.pass = &drop_entry_labels},
                                {.pass = &rename_strings},
                                {.pass = &renumber_definitions},
                                {}};

static void run_stages(Editor *editor, const Stage *stage) {
  for (; (stage->pass || stage->search) && !editor->search->stopped; stage++) {
    if (stage->pass)
      pass_run(editor, stage->pass);
    else
      stage->search(editor->search);
  }
}

static bool has_typed_pointers(const Case *test_case) {
  for (unsigned i = 0; i < test_case->modules->len; i++) {
    const char *text = ((const CaseModule *)test_case->modules->pdata[i])->text->str;
    for (Token token; (token = token_read(&text)).kind != TOKEN_END;)
      if (token_is(&token, "*") || token_is(&token, "ptr"))
        return token_is(&token, "*");
  }
  return false;
}

Reduction reduce_by(const Case *original, const Criterion *criterion,
                    const ReduceOptions *options) {
  enum { LIMIT_GROWTH = 8, LINES_THAT_OUTWEIGH_A_STEP = 200 };
  Search search = search_begin(original, criterion, options);
  Editor editor = {.search = &search, .typed_pointers = has_typed_pointers(original)};
  const CaseSize size = reduce_measure(original);
  search.hasty = size.lines / LINES_THAT_OUTWEIGH_A_STEP > size.steps;
  if (search.hasty)
    run_stages(&editor, opening);
  search.hasty = false;
  while (!search.stopped) {
    const unsigned successes = search.successes;
    search.put_off = false;
    run_stages(&editor, shrinking);
    if (search.put_off) {
      search.failure_limit = MIN(search.failure_limit, UINT_MAX / LIMIT_GROWTH) * LIMIT_GROWTH;
      continue;
    }
    const bool relaxed = search_relax(&search);
    run_stages(&editor, normalizing);
    run_stages(&editor, tidying);
    if (search.successes == successes && !relaxed)
      break;
  }
  outline_free(editor.outline);
  return search_end(&search);
}

Reduction reduce(const Case *original, ReducePredicate *predicate, void *context,
                 const ReduceOptions *options) {
  return reduce_by(original, &(Criterion){.predicate = predicate, .context = context}, options);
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
