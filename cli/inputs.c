#include "cli/inputs.h"

#include "campaign/engine.h"
#include "campaign/generate.h"
#include "cli/material.h"
#include "cli/out_of_memory.h"
#include "runner/traits.h"
#include "targets/find.h"

#include <string.h>

bool subject_is_id(const char *argument) {
  return g_ascii_string_to_unsigned(argument, 10, 0, INT64_MAX, nullptr, nullptr) &&
         !g_file_test(argument, G_FILE_TEST_EXISTS);
}

Finding *inputs_fetch(const Invocation *invocation, Store *store, int64_t id, GError **error) {
  const GPtrArray *given = option_values(invocation, "llvm");
  for (unsigned i = given->len; i-- > 0;) {
    // The database may know a target that this machine does not.
    g_autoptr(Target) target = target_find(given->pdata[i], nullptr);
    const char *name = target ? target->name : given->pdata[i];
    Finding *finding = store_fetch_case(store, id, 0, name, error);
    if (!finding || strcmp(finding->target.name, name) == 0)
      return finding;
    finding_free(finding);
  }
  return store_fetch(store, id, error);
}

// Takes the finding over.
static Subject *subject_of_finding(const Invocation *invocation, Finding *finding, GError **error) {
  if (!finding)
    return nullptr;
  g_autoptr(Subject) subject = g_new0(Subject, 1);
  subject->finding = finding;
  g_autofree char *origin = g_strdup_printf("finding %" G_GINT64_FORMAT, finding->id);
  subject->test_case = case_parse(origin, finding->best.text, strlen(finding->best.text), error);
  if (!subject->test_case)
    return nullptr;
  passes_name_plugins(invocation, subject->test_case);
  return g_steal_pointer(&subject);
}

// An engine's input makes the same case again, given the same --llvm and --modules.
static Case *read_file(const Invocation *invocation, const char *path, GError **error) {
  out_of_memory_blame(path);
  Genome genome;
  if (!engine_read_input(path, &genome))
    return case_read(path, error);
  g_autoptr(GPtrArray) targets = inputs_load_targets(invocation, nullptr, error);
  g_auto(Recipe) recipe = {};
  if (!targets || !material_read(invocation, targets, &recipe, error))
    return nullptr;
  Case *test_case = generate_case(targets->pdata[0], &recipe, &genome);
  if (!test_case)
    return fail(error, "%s: LLVM died before the first step", path), nullptr;
  g_free(test_case->origin);
  test_case->origin = g_strdup(path);
  return test_case;
}

Subject *subject_read(const Invocation *invocation, const char *argument, GError **error) {
  if (subject_is_id(argument)) {
    g_autoptr(Store) store = store_open(invocation->db, STORE_READ, error);
    int64_t id = g_ascii_strtoll(argument, nullptr, 10);
    return store ? subject_of_finding(invocation, inputs_fetch(invocation, store, id, error), error)
                 : nullptr;
  }
  Case *test_case = read_file(invocation, argument, error);
  if (!test_case)
    return nullptr;
  passes_name_plugins(invocation, test_case);
  return g_memdup2(&(Subject){.test_case = test_case}, sizeof(Subject));
}

Subject *subject_for_target(const Invocation *invocation, const Subject *subject,
                            const Target *target, GError **error) {
  if (!subject->finding)
    return g_memdup2(&(Subject){.test_case = case_copy(subject->test_case)}, sizeof(Subject));
  g_autoptr(Store) store = store_open(invocation->db, STORE_READ, error);
  Finding *finding =
      store ? store_fetch_case(store, subject->finding->id, 0, target->name, error) : nullptr;
  return subject_of_finding(invocation, finding, error);
}

const char *subject_signature(const Subject *subject) {
  return subject->finding ? subject->finding->verdict.signature
                          : case_field(subject->test_case, "signature");
}

void subject_free(Subject *subject) {
  if (!subject)
    return;
  case_free(subject->test_case);
  g_clear_pointer(&subject->finding, finding_free);
  g_free(subject);
}

static gboolean same_name(gconstpointer first, gconstpointer second) {
  return strcmp(((const Target *)first)->name, ((const Target *)second)->name) == 0;
}

// Takes the target over; false if it is NULL.
static bool add_target(GPtrArray *targets, Target *target) {
  if (!target)
    return false;
  if (g_ptr_array_find_with_equal_func(targets, target, same_name, nullptr))
    target_free(target);
  else
    g_ptr_array_add(targets, target);
  return true;
}

// A database may come from anyone, and target_find runs the llvm-config of any folder that it is
// given. So a stored name counts only if this machine lists it.
static Target *find_stored_target(const Subject *subject, GError **error) {
  const char *name = subject->finding->target.name;
  g_autoptr(GPtrArray) listed = target_list(error);
  if (!listed)
    return nullptr;
  for (unsigned i = 0; i < listed->len; i++)
    if (strcmp(((const Target *)listed->pdata[i])->name, name) == 0)
      return g_ptr_array_steal_index(listed, i);
  fail(error,
       "%s was seen on target %s, which 'irshake targets' does not list; name it, or another, with "
       "--llvm",
       subject->test_case->origin, name);
  return nullptr;
}

GPtrArray *inputs_find_targets(const Invocation *invocation, const Subject *subject,
                               GError **error) {
  g_autoptr(GPtrArray) targets = g_ptr_array_new_with_free_func((GDestroyNotify)target_free);
  const GPtrArray *given = option_values(invocation, "llvm");
  for (unsigned i = 0; i < given->len; i++)
    if (!add_target(targets, target_find(given->pdata[i], error)))
      return nullptr;
  if (!given->len &&
      !add_target(targets, subject && subject->finding ? find_stored_target(subject, error)
                                                       : target_find(nullptr, error)))
    return nullptr;
  for (unsigned i = 0; i < targets->len; i++)
    passes_prepare(invocation, subject ? subject->test_case : nullptr, targets->pdata[i]);
  if (targets->len > 1 && ((const Target *)targets->pdata[0])->plugins)
    return fail(error, "a pass plugin is built for one LLVM, so it takes one --llvm"), nullptr;
  return g_steal_pointer(&targets);
}

bool inputs_load(const GPtrArray *targets, GError **error) {
  for (unsigned i = 0; i < targets->len; i++)
    if (!traits_load_target(targets->pdata[i], error))
      return false;
  return true;
}

GPtrArray *inputs_load_targets(const Invocation *invocation, const Subject *subject,
                               GError **error) {
  g_autoptr(GPtrArray) targets = inputs_find_targets(invocation, subject, error);
  return targets && inputs_load(targets, error) ? g_steal_pointer(&targets) : nullptr;
}

GHashTable *target_cache_new() {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
}

const GPtrArray *target_cache_load(GHashTable *cache, const Invocation *invocation,
                                   const Subject *subject, GError **error) {
  bool is_stored = subject->finding && !option_given(invocation, "llvm");
  g_autofree char *key = g_strdup_printf("%d %s", passes_are_needed(invocation, subject->test_case),
                                         is_stored ? subject->finding->target.name : "");
  GPtrArray *targets = g_hash_table_lookup(cache, key);
  if (!targets && (targets = inputs_load_targets(invocation, subject, error)))
    g_hash_table_insert(cache, g_steal_pointer(&key), targets);
  return targets;
}

int inputs_older_first(gconstpointer first, gconstpointer second) {
  return (int)(*(Target *const *)first)->release - (int)(*(Target *const *)second)->release;
}
