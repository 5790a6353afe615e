#include "targets/target.h"

#include "targets/added.h"
#include "targets/build.h"
#include "targets/cache.h"
#include "targets/coverage_hooks.h"
#include "targets/overlay.h"
#include "targets/plugin.h"
#include "targets/shared.h"
#include "targets/stock.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static int compare_targets(gconstpointer first, gconstpointer second) {
  const Target *a = *(Target *const *)first, *b = *(Target *const *)second;
  if (a->release != b->release)
    return a->release < b->release ? -1 : 1;
  // The sort is stable, so those found stay in the order of preference.
  return a->added && b->added ? strcmp(a->name, b->name) : a->added - b->added;
}

GPtrArray *target_list(GError **error) {
  g_autoptr(GPtrArray) names = added_names(error);
  if (!names)
    return NULL;
  GPtrArray *targets = stock_list();
  for (unsigned i = 0; i < names->len; i++) {
    // One whose LLVM or source is gone must not hide the others.
    g_autoptr(GError) problem = NULL;
    Target *target = added_read(names->pdata[i], &problem);
    if (target)
      g_ptr_array_add(targets, target);
    else
      fprintf(stderr, "irshake: warning: %s\n", problem->message);
  }
  g_ptr_array_sort(targets, compare_targets);
  return targets;
}

static Target *find_overlay(const char *folder, const char *revision, GError **error) {
  g_autoptr(Tree) tree = tree_open(folder, error);
  g_autofree char *commit = tree && revision ? tree_commit(tree, revision, error) : NULL;
  return tree && (commit || !revision) ? overlay_new(tree, commit, NULL, error) : NULL;
}

Target *target_find(const char *specification, GError **error) {
  if (specification && added_exists(specification))
    return added_read(specification, error);
  if (!specification || !specification[strspn(specification, "0123456789")])
    return stock_find(specification, error);
  if (tree_is_at(specification))
    return find_overlay(specification, NULL, error);
  if (!g_file_test(specification, G_FILE_TEST_IS_DIR)) {
    const char *at = strrchr(specification, '@');
    g_autofree char *folder = at ? g_strndup(specification, (size_t)(at - specification)) : NULL;
    if (folder && tree_is_at(folder))
      return find_overlay(folder, at + 1, error);
    fail(error, "'%s' is no major version, folder or added target; see 'irshake targets'",
         specification);
    return NULL;
  }
  return stock_find(specification, error);
}

bool target_is_built(const Target *target) {
  g_autoptr(Build) build = build_plan(target, NULL);
  return build && g_file_test(build_result(build), G_FILE_TEST_EXISTS);
}

static bool open_adapter(Target *target, const char *path, GError **error) {
  void *library = shared_open(target, path, &target->adapter_path, error);
  if (!library)
    return false;
  const Adapter *adapter = dlsym(library, "irshake_adapter");
  const EdgeCounters *edges = adapter && target->coverage ? dlsym(library, "irshake_edges") : NULL;
  if (!adapter || (target->coverage && !edges))
    return fail(error, "%s", dlerror());
  target->adapter = adapter;
  if (edges) {
    target->edges = edges->begin;
    target->edge_count = (size_t)(edges->end - edges->begin);
    target->edge_table = edges->table;
  }
  return true;
}

static bool build_and_open(Target *target, GError **error) {
  // The sanitizer's runtime cannot be loaded into a process that started without it.
  if (target->sanitized && !dlsym(RTLD_DEFAULT, "__asan_init"))
    return fail(error, "it has AddressSanitizer, so it needs an irshake that was configured with "
                       "-DIRSHAKE_SANITIZE=ON and the same compiler");
  if (target->release > TARGET_NEWEST_RELEASE)
    fprintf(stderr, "irshake: LLVM %s is newer than %d, the newest that irshake knows; trying it\n",
            target->version, TARGET_NEWEST_RELEASE);
  g_autoptr(Build) build = build_plan(target, error);
  if (!build)
    return false;
  target->traits = traits_of_release(target->release);
  g_free(target->build);
  target->build = build_fingerprint(build);
  fputs(build_remarks(build), stderr);
  // The pin stays open, because stacks are symbolized from the file for as long as we run.
  if (cache_pin(build_result(build)) < 0) {
    if (!build_run(&build, 1, BUILD_ADAPTER, error))
      return false;
    cache_pin(build_result(build));
  }
  bool fine = open_adapter(target, build_result(build), error);
  for (unsigned i = 0; fine && target->plugins && i < target->plugins->len; i++)
    fine = plugin_load(target->plugins->pdata[i], target->adapter_path, error);
  return fine;
}

bool target_load(Target *target, GError **error) {
  if (target->adapter || build_and_open(target, error))
    return true;
  g_prefix_error(error, "cannot use target %s: ", target->name);
  return false;
}

void target_free(Target *target) {
  if (!target)
    return;
  g_free(target->name);
  g_free(target->version);
  g_free(target->prefix);
  g_free(target->library_folder);
  g_free(target->include_folder);
  g_free(target->built_from);
  g_free(target->source);
  g_free(target->commit);
  g_clear_pointer(&target->overlay, g_ptr_array_unref);
  g_free(target->adapter_path);
  g_free(target->build);
  g_clear_pointer(&target->plugins, g_ptr_array_unref);
  g_free(target);
}
