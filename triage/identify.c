#include "triage/identify.h"

#include "triage/ingredients.h"

#include <string.h>
#include <xxhash.h>

// In a plugin, the function in the symptom says more than any input could.
static bool is_in_plugin(const Verdict *verdict) {
  return g_str_has_prefix(verdict->symptom, "plugin/");
}

static char *own_signature(const Verdict *verdict, const char *ingredients) {
  return is_in_plugin(verdict)
             ? g_strdup(verdict->symptom)
             : g_strdup_printf("%s~%06x", verdict->symptom,
                               (unsigned)(XXH3_64bits(ingredients, strlen(ingredients)) >> 40));
}

static void set_identity(Verdict *verdict, const char *ingredients, const KnownCase *known) {
  g_autofree char *own = own_signature(verdict, ingredients);
  g_strlcpy(verdict->signature, known && !is_in_plugin(verdict) ? known->defect : own,
            sizeof verdict->signature);
  g_strlcpy(verdict->ingredients, ingredients, sizeof verdict->ingredients);
  g_strlcpy(verdict->known, known ? known->defect : "", sizeof verdict->known);
  g_strlcpy(verdict->report, known ? known->report : "", sizeof verdict->report);
}

void identify(Catalog *catalog, const Case *reduced, Verdict *verdict) {
  g_autofree char *ingredients =
      is_in_plugin(verdict) ? g_strdup("") : ingredients_of(reduced, verdict);
  const KnownCase *known =
      catalog ? catalog_match(catalog, verdict->symptom, ingredients) : nullptr;
  if (known && !is_in_plugin(verdict) && catalog_is_overlays_own(catalog, reduced, verdict))
    known = nullptr;
  set_identity(verdict, ingredients, known);
}

bool signature_is_identified(const char *signature, const char *symptom) {
  return *symptom && (g_str_has_prefix(symptom, "plugin/") || strcmp(signature, symptom) != 0);
}

Reduction identify_by_reduction(const Witnesses *witnesses, Catalog *catalog, const Case *original,
                                const ReduceOptions *options, Verdict *verdict) {
  Reduction reduction = reduce_symptom(witnesses, original, options, verdict);
  if (verdict->outcome == OUTCOME_FINDING && reduction.finished)
    identify(catalog, reduction.best, verdict);
  return reduction;
}

// The work is counted and not timed, so that a busy machine gives the same signature.
typedef struct Allowance {
  size_t bytes_left, case_bytes;
} Allowance;

static void note_smaller_case(const Case *best, [[maybe_unused]] unsigned trials, void *context) {
  ((Allowance *)context)->case_bytes = case_size(best);
}

static bool is_spent(void *context) {
  Allowance *allowance = context;
  allowance->bytes_left -= MIN(allowance->bytes_left, allowance->case_bytes);
  return !allowance->bytes_left;
}

void identify_verdict(Runner *runner, Catalog *catalog, const Case *test_case, Verdict *verdict) {
  if (verdict->outcome != OUTCOME_FINDING)
    return;
  const KnownCase *known = catalog ? catalog_find(catalog, test_case, verdict) : nullptr;
  if (known)
    return set_identity(verdict, known->ingredients[0], known);
  if (is_in_plugin(verdict))
    return identify(catalog, test_case, verdict);
  Allowance allowance = {IDENTIFY_MAX_BYTES, case_size(test_case)};
  g_autofree Verdict *reduced = g_new(Verdict, 1);
  // The verdict has been reached with full patience already.
  Patience patience = strcmp(verdict->oracle, "hang") == 0 ? PATIENCE_SHORT : PATIENCE_FULL;
  case_free(identify_by_reduction(&(Witnesses){runner, nullptr, patience}, catalog, test_case,
                                  &(ReduceOptions){.progress = note_smaller_case,
                                                   .should_stop = is_spent,
                                                   .context = &allowance},
                                  reduced)
                .best);
  runner_restart(runner);
  if (strcmp(reduced->symptom, verdict->symptom) == 0)
    verdict_copy_identity(verdict, reduced);
}

void identify_in_header(Case *test_case, Verdict *verdict) {
  unsigned lines_before = test_case->header->len;
  case_set_field(test_case, "signature", verdict->signature);
  case_set_field(test_case, "symptom", verdict->symptom);
  case_set_field(test_case, "ingredients", is_identified(verdict) ? verdict->ingredients : nullptr);
  case_number_lines(test_case);
  if (verdict->line)
    verdict->line += test_case->header->len - lines_before;
}

bool identify_confirms(const char *signature, const Case *test_case, const Verdict *verdict) {
  // A stored case is reduced already, so its own ingredients count too, whatever a later reducer
  // or another release would make of it.
  g_autofree char *as_written = ingredients_of(test_case, verdict);
  g_autofree char *before_reduction = own_signature(verdict, as_written);
  g_autofree char *without_corpus = own_signature(verdict, verdict->ingredients);
  const char *const names[] = {verdict->signature, verdict->symptom, before_reduction,
                               without_corpus, nullptr};
  const char *recorded = case_field(test_case, "symptom");
  return g_strv_contains(names, signature) ||
         (!is_identified(verdict) && recorded && ingredients_include(recorded, verdict->symptom));
}
