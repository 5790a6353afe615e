#include "targets/target.h"

#include "targets/build.h"
#include "targets/cache.h"
#include "targets/coverage_hooks.h"
#include "targets/plugin.h"
#include "targets/shared.h"

#include <dlfcn.h>
#include <stdio.h>

bool target_is_built(const Target *target) {
  g_autoptr(Build) build = build_plan(target, nullptr);
  return build && g_file_test(build_result(build), G_FILE_TEST_EXISTS);
}

static bool open_adapter(Target *target, const char *path, GError **error) {
  void *library = shared_open(target, path, &target->adapter_path, error);
  if (!library)
    return false;
  const Adapter *adapter = dlsym(library, "irshake_adapter");
  const EdgeCounters *edges =
      adapter && target->coverage ? dlsym(library, "irshake_edges") : nullptr;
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
