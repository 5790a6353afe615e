#include "triage/reduce/pass.h"

#include "triage/reduce/render.h"

// Which statements one run of a removing pass may remove.
typedef enum Selection {
  SELECT_UNNAMED,
  SELECT_NAMED_WITH_STEPS, // the steps go too
  SELECT_NAMED             // the steps stay, for another module may have the name
} Selection;

typedef struct Change {
  Site site;
  unsigned group;
} Change;

typedef struct Run {
  const Pass *pass;
  unsigned variant;
  Selection selection;
  bool singly;
  Outline *outline;
  GArray *changes;
  GHashTable *plan;
  GHashTable *groups; // a key to its group's index plus one
  unsigned group_count;
} Run;

void pass_drop_statement(Outline *outline, Site site) {
  edit_drop(outline, site.statement);
}

uint64_t pass_one_group(Site) {
  return 0;
}

uint64_t pass_token_group(Site site) {
  return tokens_hash(site.token, site.token + 1);
}

uint64_t pass_name_group(Site site) {
  return tokens_hash(site.statement->symbol->token, site.statement->symbol->token + 1);
}

const char *pass_plain_source(Outline *outline, const Token *type) {
  const char *text = edit_quote(outline, type, type->type_end);
  return edit_format(outline, "load %s, %s null", text, edit_pointer_type(outline, text, ""));
}

static unsigned group_of(Run *run, Site site) {
  if (!run->pass->group || run->singly)
    return run->group_count++;
  void *key = GSIZE_TO_POINTER(run->pass->group(site));
  if (!g_hash_table_contains(run->groups, key))
    g_hash_table_insert(run->groups, key, GUINT_TO_POINTER(++run->group_count));
  return GPOINTER_TO_UINT(g_hash_table_lookup(run->groups, key)) - 1;
}

// Also makes the plan. run_clear frees both.
static void list_changes(Run *run) {
  run->changes = g_array_new(false, false, sizeof(Change));
  run->groups = g_hash_table_new(nullptr, nullptr);
  run->plan = g_hash_table_new(nullptr, nullptr);
  run->group_count = 0;
  if (run->pass->plan)
    run->pass->plan(run->outline, run->variant, run->plan);
  const Pass *pass = run->pass;
  const Outline *outline = run->outline;
  for (Statement *statement = outline->statements; statement < outline->statements_end;
       statement++) {
    if (pass->removes && statement->pinned == (run->selection == SELECT_UNNAMED))
      continue;
    const Token *end = pass->for_tokens ? statement->end : statement->first + 1;
    for (Site site = {statement, statement->first, run->variant, run->plan}; site.token < end;
         site.token++) {
      if (!pass->fits(site))
        continue;
      Change change = {site, group_of(run, site)};
      g_array_append_val(run->changes, change);
    }
  }
}

static void run_clear(Run *run) {
  g_array_unref(run->changes);
  g_hash_table_unref(run->groups);
  g_hash_table_unref(run->plan);
}

static Case *build(const bool *chosen, void *context) {
  const Run *run = context;
  edit_reset(run->outline);
  run->outline->drops_steps = run->selection != SELECT_NAMED;
  for (unsigned i = 0; i < run->changes->len; i++) {
    const Change *change = &g_array_index(run->changes, Change, i);
    if (chosen[change->group])
      run->pass->apply(run->outline, change->site);
  }
  edit_finish(run->outline);
  return render_case(run->outline);
}

Case *pass_apply(Outline *outline, const Pass *pass, unsigned variant, const Token *only) {
  Run run = {.pass = pass, .variant = variant, .outline = outline};
  list_changes(&run);
  g_autofree bool *chosen = g_new0(bool, run.group_count + 1);
  bool fits = false;
  for (unsigned i = 0; i < run.changes->len; i++) {
    const Change *change = &g_array_index(run.changes, Change, i);
    if (!only || change->site.token == only)
      fits = chosen[change->group] = true;
  }
  Case *result = fits ? build(chosen, &run) : nullptr;
  run_clear(&run);
  return result;
}

static Outline *current_outline(Editor *editor, bool counts_debug_calls) {
  if (!editor->outline || editor->outline_hash != editor->search->best_hash ||
      editor->outline->counts_debug_calls != counts_debug_calls) {
    outline_free(editor->outline);
    editor->outline = outline_new(editor->search->best, counts_debug_calls);
    editor->outline->typed_pointers = editor->typed_pointers;
    editor->outline_hash = editor->search->best_hash;
  }
  return editor->outline;
}

static void search_changes(Editor *editor, Run run, bool counts_debug_calls) {
  for (bool again = true; again && !editor->search->stopped;) {
    run.outline = current_outline(editor, counts_debug_calls);
    list_changes(&run);
    again = search_subsets(editor->search, run.group_count, build, &run);
    run_clear(&run);
  }
}

static void search_both_ways(Editor *editor, Run run) {
  // Calls of debug intrinsics are instructions on some releases and records on others.
  search_changes(editor, run, false);
  if (editor->outline && editor->outline->counting_matters)
    search_changes(editor, run, true);
}

void pass_run(Editor *editor, const Pass *pass) {
  const Selection last = pass->removes ? SELECT_NAMED : SELECT_UNNAMED;
  for (unsigned variant = 0; variant <= pass->extra_variants; variant++) {
    for (Selection selection = SELECT_UNNAMED; selection <= last; selection++)
      search_both_ways(editor, (Run){.pass = pass, .variant = variant, .selection = selection});
    if (pass->then_singly)
      search_both_ways(editor, (Run){.pass = pass, .variant = variant, .singly = true});
  }
}
