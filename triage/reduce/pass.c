#include "triage/reduce/pass.h"

#include "triage/reduce/render.h"

// Which statements a run of a pass that removes them is for.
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
  Outline *outline;
  GArray *changes;
  GHashTable *groups; // a key to its group's index plus one
  unsigned group_count;
} Run;

void pass_drop_statement(Outline *outline, Site site) {
  edit_drop(outline, site.statement);
}

uint64_t pass_one_group(Site site G_GNUC_UNUSED) {
  return 0;
}

static unsigned group_of(Run *run, Site site) {
  if (!run->pass->group)
    return run->group_count++;
  void *key = GSIZE_TO_POINTER(run->pass->group(site));
  if (!g_hash_table_contains(run->groups, key))
    g_hash_table_insert(run->groups, key, GUINT_TO_POINTER(++run->group_count));
  return GPOINTER_TO_UINT(g_hash_table_lookup(run->groups, key)) - 1;
}

static void list_changes(Run *run) {
  const Pass *pass = run->pass;
  const Outline *outline = run->outline;
  for (Statement *statement = outline->statements; statement < outline->statements_end;
       statement++) {
    if (pass->removes && statement->pinned == (run->selection == SELECT_UNNAMED))
      continue;
    const Token *end = pass->for_tokens ? statement->end : statement->first + 1;
    for (Site site = {statement, statement->first, run->variant}; site.token < end; site.token++) {
      if (!pass->fits(site))
        continue;
      Change change = {site, group_of(run, site)};
      g_array_append_val(run->changes, change);
    }
  }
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

static Outline *current_outline(Editor *editor, bool counts_debug_calls) {
  if (!editor->outline || editor->outline_hash != editor->search->best_hash ||
      editor->outline->counts_debug_calls != counts_debug_calls) {
    outline_free(editor->outline);
    editor->outline = outline_new(editor->search->best, counts_debug_calls);
    editor->outline_hash = editor->search->best_hash;
  }
  return editor->outline;
}

static void search_changes(Editor *editor, Run run, bool counts_debug_calls) {
  for (bool again = true; again && !editor->search->stopped;) {
    g_autoptr(GArray) changes = g_array_new(false, false, sizeof(Change));
    g_autoptr(GHashTable) groups = g_hash_table_new(NULL, NULL);
    run.outline = current_outline(editor, counts_debug_calls);
    run.changes = changes;
    run.groups = groups;
    run.group_count = 0;
    list_changes(&run);
    again = search_subsets(editor->search, run.group_count, build, &run);
  }
}

void pass_run(Editor *editor, const Pass *pass) {
  const Selection last = pass->removes ? SELECT_NAMED : SELECT_UNNAMED;
  for (Run run = {.pass = pass}; run.variant <= pass->extra_variants; run.variant++) {
    for (run.selection = SELECT_UNNAMED; run.selection <= last; run.selection++) {
      // Calls of debug intrinsics are instructions on some releases and records on others.
      search_changes(editor, run, false);
      if (editor->outline && editor->outline->counting_matters)
        search_changes(editor, run, true);
    }
  }
}
