#include "cli/known.h"

#include "cli/case_files.h"
#include "cli/case_paths.h"
#include "cli/output.h"
#include "runner/traits.h"
#include "targets/find.h"

#include <string.h>

// Without the bundled corpus every defect is new, which is a nuisance and no reason to stop.
static bool read_bundled(GPtrArray *cases, GError **error) {
  g_autoptr(GError) absence = NULL;
  g_autofree char *folder = case_paths_bundled(&absence);
  if (!folder) {
    g_prefix_error(&absence, "no defect of LLVM's counts as known: ");
    output_error(absence->message);
    return true;
  }
  if (!case_files_read(cases, folder, error))
    return false;
  // The corpus also holds cases that must pass.
  for (unsigned i = cases->len; i--;)
    if (!case_field(cases->pdata[i], "fails"))
      g_ptr_array_remove_index(cases, i);
  return true;
}

bool known_read(const Invocation *invocation, Known *known, GError **error) {
  known->cases = g_ptr_array_new_with_free_func((GDestroyNotify)case_free);
  known->catalogs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)catalog_free);
  known->stock = g_ptr_array_new_with_free_func((GDestroyNotify)target_free);
  if (!option_given(invocation, "no-bundled") && !read_bundled(known->cases, error))
    return false;
  const char *variable = g_getenv(KNOWN_VARIABLE);
  g_auto(GStrv) listed = g_strsplit(variable ? variable : "", ":", -1);
  for (char **path = listed; *path; path++)
    if (**path && !case_files_read(known->cases, *path, error))
      return g_prefix_error(error, "$" KNOWN_VARIABLE ": "), false;
  const GPtrArray *given = option_values(invocation, "known");
  for (unsigned i = 0; i < given->len; i++)
    if (!case_files_read(known->cases, given->pdata[i], error))
      return false;
  return true;
}

void known_clear(Known *known) {
  g_clear_pointer(&known->catalogs, g_hash_table_unref);
  g_clear_pointer(&known->stock, g_ptr_array_unref);
  g_clear_pointer(&known->cases, g_ptr_array_unref);
}

static const Target *load_stock(const Known *known, const Target *overlay) {
  if (!overlay->source || known->has_baseline || !known->cases->len)
    return NULL;
  g_autoptr(GError) error = NULL;
  Target *stock = target_find(overlay->prefix, &error);
  if (stock) {
    g_ptr_array_add(known->stock, stock);
    stock->passes = overlay->passes;
    if (traits_load_target(stock, &error))
      return stock;
  }
  g_prefix_error(&error, "a fault of the overlay may be taken for a known defect: ");
  output_error(error->message);
  return NULL;
}

Catalog *known_catalog(Known *known, const Target *target) {
  Catalog *catalog = g_hash_table_lookup(known->catalogs, target);
  if (!catalog)
    g_hash_table_insert(known->catalogs, (void *)target,
                        catalog = catalog_new(known->cases, target, load_stock(known, target)));
  return catalog;
}

bool known_has_defect(const Known *known, const char *name) {
  for (unsigned i = 0; i < known->cases->len; i++) {
    g_autofree char *defect = catalog_defect_name(known->cases->pdata[i]);
    if (strcmp(defect, name) == 0)
      return true;
  }
  return false;
}

void known_identify(Known *known, const Target *target, const Case *test_case, Verdict *verdict) {
  if (verdict->outcome != OUTCOME_FINDING)
    return;
  g_autoptr(Runner) runner = runner_new(target);
  identify_verdict(runner, known_catalog(known, target), test_case, verdict);
}

bool known_is_same_defect(const Subject *subject, const char *signature, const Verdict *verdict) {
  // A stored case that fails as it did is its finding. Version 1 stored no symptom.
  const Verdict *stored = subject->finding ? &subject->finding->verdict : NULL;
  if (stored && (*stored->symptom ? strcmp(stored->symptom, verdict->symptom)
                                  : strcmp(stored->oracle, verdict->oracle)) == 0)
    return true;
  return identify_confirms(signature, subject->test_case, verdict);
}
