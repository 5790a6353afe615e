#include "triage/catalog.h"

#include "triage/ingredients.h"
#include "triage/reduce/finding.h"

#include <string.h>

struct Catalog {
  const Target *target, *stock;
  Runner *runner;
  GArray *cases; // of KnownCase; `symptom` is NULL until the case has run
};

char *catalog_defect_name(const Case *test_case) {
  const char *given = case_field(test_case, "defect");
  if (given && *given)
    return g_strdup(given);
  char *name = g_path_get_basename(test_case->origin);
  char *suffix = strrchr(name, '.');
  if (suffix && suffix != name)
    *suffix = '\0';
  return name;
}

static char *find_report(const Case *test_case) {
  const char *source = case_field(test_case, "source");
  const char *url = source ? strstr(source, "https://") : nullptr;
  if (source && !url)
    url = strstr(source, "http://");
  return url ? g_strndup(url, strcspn(url, " \t,;")) : nullptr;
}

// A case that should pass on this release and fails shows a regression, and no known defect.
static bool may_fail_on(const Case *test_case, const Target *target) {
  bool lists_releases = case_expected_outcome(test_case, 0) == OUTCOME_SKIPPED;
  Outcome expected = case_expected_outcome(test_case, target->release);
  return (target->passes || !case_has_passes(test_case)) &&
         !case_is_masked(test_case, target->release) &&
         (!lists_releases || expected == OUTCOME_FINDING ||
          (expected == OUTCOME_SKIPPED && case_field(test_case, "fails")));
}

static void clear_known_case(void *pointer) {
  KnownCase *known = pointer;
  g_free(known->defect);
  g_free(known->report);
  g_strfreev(known->ingredients);
  g_free(known->symptom);
}

// One case of a defect names its public report for all.
static void share_reports(const Catalog *catalog, const GPtrArray *corpus) {
  g_autoptr(GHashTable) reports = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  for (unsigned i = corpus->len; i--;) {
    char *report = find_report(corpus->pdata[i]);
    if (report)
      g_hash_table_insert(reports, catalog_defect_name(corpus->pdata[i]), report);
  }
  for (unsigned i = 0; i < catalog->cases->len; i++) {
    KnownCase *known = &g_array_index(catalog->cases, KnownCase, i);
    const char *report = g_hash_table_lookup(reports, known->defect);
    known->report = g_strdup(report ? report : "");
  }
}

Catalog *catalog_new(const GPtrArray *corpus, const Target *target, const Target *stock) {
  Catalog *catalog = g_new(Catalog, 1);
  *catalog = (Catalog){target, stock, nullptr, g_array_new(false, false, sizeof(KnownCase))};
  g_array_set_clear_func(catalog->cases, clear_known_case);
  for (unsigned i = 0; i < corpus->len; i++) {
    const Case *test_case = corpus->pdata[i];
    if (!may_fail_on(test_case, target))
      continue;
    const char *pinned = case_field(test_case, "ingredients");
    KnownCase known = {test_case, catalog_defect_name(test_case), nullptr,
                       pinned ? ingredients_split_alternatives(pinned) : nullptr, nullptr};
    g_array_append_val(catalog->cases, known);
  }
  share_reports(catalog, corpus);
  return catalog;
}

void catalog_free(Catalog *catalog) {
  if (!catalog)
    return;
  runner_free(catalog->runner);
  g_array_unref(catalog->cases);
  g_free(catalog);
}

// A patch or a release may break a corpus case in a new way, which must not get the old name. But
// the frames of a crash vary from build to build, and an assertion may catch any defect early.
static bool fails_as_recorded(const Case *test_case, const Verdict *verdict) {
  const char *recorded = case_field(test_case, "symptom");
  if (verdict->outcome != OUTCOME_FINDING)
    return false;
  return !recorded || ingredients_include(recorded, verdict->symptom) ||
         strcmp(verdict->oracle, "assertion") == 0 ||
         (verdict_is_fatal(verdict) &&
          (strstr(recorded, "/fatal/") || strstr(recorded, "/memory/")));
}

static void run_known_case(Catalog *catalog, KnownCase *known) {
  if (known->symptom)
    return;
  if (!catalog->runner)
    catalog->runner = runner_new(catalog->target);
  g_autofree Verdict *verdict = g_new(Verdict, 1);
  if (known->ingredients) {
    *verdict = *runner_run(catalog->runner, known->test_case, PATIENCE_SHORT);
    // On a busy machine, a step that is only slow would pass for a hang.
    const char *recorded = case_field(known->test_case, "symptom");
    if (strcmp(verdict->oracle, "hang") == 0 &&
        !(recorded && ingredients_include(recorded, verdict->symptom)))
      *verdict = *runner_run(catalog->runner, known->test_case, PATIENCE_FULL);
  } else {
    const Witnesses witnesses = {catalog->runner, nullptr, PATIENCE_FULL};
    g_autoptr(Case) reduced = reduce_symptom(&witnesses, known->test_case, nullptr, verdict).best;
    g_autofree char *ingredients = ingredients_of(reduced, verdict);
    known->ingredients = ingredients_split_alternatives(ingredients);
    runner_restart(catalog->runner);
  }
  known->symptom = g_strdup(fails_as_recorded(known->test_case, verdict) ? verdict->symptom : "");
}

// The size of the largest alternative that fits, or -1.
static int fit(const KnownCase *known, const char *symptom, const char *ingredients) {
  int best = -1;
  for (char **alternative = known->ingredients; *alternative; alternative++)
    if (ingredients_explain(symptom, ingredients, *alternative))
      best = MAX(best, (int)ingredients_count(*alternative));
  return best;
}

// NULL stands for any symptom.
static bool shows_symptom(Catalog *catalog, const char *defect, const char *symptom) {
  for (unsigned i = 0; i < catalog->cases->len; i++) {
    KnownCase *known = &g_array_index(catalog->cases, KnownCase, i);
    if (strcmp(known->defect, defect) != 0)
      continue;
    run_known_case(catalog, known);
    if (symptom ? strcmp(known->symptom, symptom) == 0 : *known->symptom)
      return true;
  }
  return false;
}

const KnownCase *catalog_match(Catalog *catalog, const char *symptom, const char *ingredients) {
  const KnownCase *best = nullptr;
  int best_score = -1;
  for (unsigned i = 0; i < catalog->cases->len; i++) {
    KnownCase *known = &g_array_index(catalog->cases, KnownCase, i);
    if (!known->ingredients)
      run_known_case(catalog, known);
    int size = fit(known, symptom, ingredients);
    if (size < 0 || (run_known_case(catalog, known), !*known->symptom))
      continue;
    int score = 2 * size + (strcmp(known->symptom, symptom) == 0);
    if (score > best_score && shows_symptom(catalog, known->defect, symptom))
      best = known, best_score = score;
  }
  return best;
}

bool catalog_is_overlays_own(const Catalog *catalog, const Case *test_case,
                             const Verdict *verdict) {
  // A stock build has no assertions to trip.
  if (!catalog->stock || strcmp(verdict->oracle, "assertion") == 0)
    return false;
  g_autoptr(Runner) runner = runner_new(catalog->stock);
  return verdict_passes_step(runner_run(runner, test_case, PATIENCE_SHORT), verdict->step_index);
}

const KnownCase *catalog_find(const Catalog *catalog, const Case *test_case,
                              const Verdict *verdict) {
  for (unsigned i = 0; i < catalog->cases->len; i++) {
    const KnownCase *known = &g_array_index(catalog->cases, KnownCase, i);
    if (known->ingredients && case_runs_same(known->test_case, test_case) &&
        fails_as_recorded(known->test_case, verdict))
      return known;
  }
  return nullptr;
}

GPtrArray *catalog_live_cases(Catalog *catalog) {
  GPtrArray *live = g_ptr_array_new();
  for (unsigned i = 0; i < catalog->cases->len; i++) {
    KnownCase *known = &g_array_index(catalog->cases, KnownCase, i);
    run_known_case(catalog, known);
    if (*known->symptom)
      g_ptr_array_add(live, known);
  }
  g_clear_pointer(&catalog->runner, runner_free);
  return live;
}

bool catalog_is_live(Catalog *catalog, const char *defect) {
  return shows_symptom(catalog, defect, nullptr);
}
