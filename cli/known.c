#include "cli/known.h"

#include "campaign/recognize.h"
#include "cli/case_files.h"
#include "cli/output.h"
#include "runner/traits.h"
#include "targets/find.h"

bool known_read(const Invocation *invocation, Known *known, GError **error) {
  known->cases = g_ptr_array_new_with_free_func((GDestroyNotify)case_free);
  known->catalogs = g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)catalog_free);
  known->stock = g_ptr_array_new_with_free_func((GDestroyNotify)target_free);
  known->wants_bundled = !option_given(invocation, "no-bundled");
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
  g_clear_pointer(&known->defects, g_hash_table_unref);
  g_clear_pointer(&known->cases, g_ptr_array_unref);
}

// Without the bundled corpus every defect is new, which is a nuisance and no reason to stop.
static GPtrArray *read_bundled() {
  GPtrArray *cases = g_ptr_array_new_with_free_func((GDestroyNotify)case_free);
  g_autoptr(GError) error = nullptr;
  g_autofree char *folder = case_files_bundled(&error);
  if (!folder || !case_files_read(cases, folder, &error)) {
    g_prefix_error(&error, "known defects of LLVM may count as new: ");
    output_error(error->message);
  }
  // The corpus also holds cases that must pass.
  for (unsigned i = cases->len; i--;)
    if (!case_field(cases->pdata[i], "fails"))
      g_ptr_array_remove_index(cases, i);
  return cases;
}

const GPtrArray *known_cases(Known *known) {
  if (known->defects)
    return known->cases;
  if (known->wants_bundled) {
    GPtrArray *own = known->cases;
    known->cases = read_bundled();
    g_ptr_array_extend_and_steal(known->cases, own);
  }
  known->defects = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
  for (unsigned i = 0; i < known->cases->len; i++)
    g_hash_table_add(known->defects, catalog_defect_name(known->cases->pdata[i]));
  return known->cases;
}

static const Target *load_stock(Known *known, const Target *overlay) {
  if (!overlay->source || known->has_baseline || !known_cases(known)->len)
    return nullptr;
  g_autoptr(GError) error = nullptr;
  Target *stock = target_find(overlay->prefix, &error);
  if (stock) {
    g_ptr_array_add(known->stock, stock);
    stock->passes = overlay->passes;
    if (traits_load_target(stock, &error))
      return stock;
  }
  g_prefix_error(&error, "a fault of the overlay may be taken for a known defect: ");
  output_error(error->message);
  return nullptr;
}

Catalog *known_catalog(Known *known, const Target *target) {
  Catalog *catalog = g_hash_table_lookup(known->catalogs, target);
  if (!catalog)
    g_hash_table_insert(known->catalogs, (void *)target,
                        catalog =
                            catalog_new(known_cases(known), target, load_stock(known, target)));
  return catalog;
}

bool known_has_defect(Known *known, const char *name) {
  known_cases(known);
  return g_hash_table_contains(known->defects, name);
}

void known_identify(Known *known, const Target *target, const Case *test_case, Verdict *verdict) {
  if (verdict->outcome != OUTCOME_FINDING)
    return;
  g_autoptr(Runner) runner = runner_new(target);
  identify_verdict(runner, known_catalog(known, target), test_case, verdict);
}

bool known_is_same_defect(const Subject *subject, const char *signature, const Verdict *verdict) {
  return (subject->finding && fails_as_stored(verdict, subject->finding)) ||
         identify_confirms(signature, subject->test_case, verdict);
}
