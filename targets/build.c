#include "targets/build.h"

#include "targets/cache.h"
#include "targets/overlay.h"
#include "targets/process.h"
#include "targets/toolchain.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

static const uint64_t cache_limit = UINT64_C(8) << 30;

struct Build {
  const Target *target;
  GPtrArray *units;   // of Unit, in the order of linking
  GPtrArray *objects; // each unit's entry in the cache
  char *result;
  GArray *pins; // descriptors that keep the objects in the cache until they are linked
};

// --- Keys

// Files come in the order of their folder, which means nothing; so their hashes are summed.
static uint64_t hash_named(const char *name, const void *bytes, size_t size) {
  return XXH3_64bits_withSeed(bytes, size, XXH3_64bits(name, strlen(name)));
}

// Changes whenever LLVM is upgraded or rebuilt.
static uint64_t hash_libraries(const Target *target) {
  uint64_t sum = hash_named(target->prefix, "", 0);
  g_autoptr(GDir) folder = g_dir_open(target->library_folder, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    if (!g_str_has_prefix(name, "libLLVM"))
      continue;
    g_autofree char *path = g_strconcat(target->library_folder, "/", name, NULL);
    struct stat status;
    if (stat(path, &status) != 0)
      continue;
    const int64_t identity[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    sum += hash_named(name, identity, sizeof identity);
  }
  return sum;
}

static uint64_t hash_files(const Unit *unit) {
  uint64_t sum = 0;
  for (unsigned i = 0; i < unit->files->len; i++) {
    const SourceFile *file = &g_array_index(unit->files, SourceFile, i);
    sum += hash_named(file->name, file->bytes, file->size);
  }
  return sum;
}

static char *name_entry(const char *stem, const char *extension, const GPtrArray *recipe,
                        uint64_t inputs) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (unsigned i = 0; i < recipe->len; i++)
    g_string_append_len(text, recipe->pdata[i], (gssize)strlen(recipe->pdata[i]) + 1);
  XXH128_hash_t key = XXH3_128bits_withSeed(text->str, text->len, inputs);
  g_autofree char *name =
      g_strdup_printf("%s-%016" PRIx64 "%016" PRIx64 ".%s", stem, key.high64, key.low64, extension);
  return cache_path(name);
}

static bool name_entries(Build *build, GError **error) {
  uint64_t libraries = hash_libraries(build->target);
  g_autoptr(GPtrArray) link = toolchain_link_recipe(build->target, error);
  if (!link)
    return false;
  g_ptr_array_add(link, toolchain_exports(build->target));
  words_add(link, toolchain_components(build->target), NULL);
  for (unsigned i = 0; i < build->units->len; i++) {
    const Unit *unit = build->units->pdata[i];
    g_autoptr(GPtrArray) recipe = toolchain_compile_recipe(build->target, unit->role, error);
    if (!recipe)
      return false;
    words_add(recipe, unit->main, NULL);
    g_autofree char *stem = g_path_get_basename(unit->main);
    char *object = name_entry(stem, "o", recipe, libraries + hash_files(unit));
    g_ptr_array_add(build->objects, object);
    g_ptr_array_add(link, g_path_get_basename(object));
  }
  g_autofree char *stem = g_strdup_printf("adapter-%u", build->target->release);
  build->result = name_entry(stem, "so", link, libraries);
  return true;
}

Build *build_plan(const Target *target, GError **error) {
  g_autoptr(Build) build = g_new(Build, 1);
  *build = (Build){.target = target,
                   .units = g_ptr_array_new_with_free_func((GDestroyNotify)unit_free),
                   .objects = words_new(),
                   .pins = g_array_new(false, false, sizeof(int))};
  // The adapter comes first so that its copies of inline functions win: reading the IR back should
  // not count as coverage.
  g_ptr_array_add(build->units, unit_new_embedded("targets/adapter/adapter.cpp"));
  if (target->passes)
    g_ptr_array_add(build->units, unit_new_embedded("targets/adapter/passes.cpp"));
  if (target->source && !overlay_read_units(target->source, build->units, error))
    return NULL;
  if (target->coverage)
    g_ptr_array_add(build->units, unit_new_embedded("targets/coverage_hooks.cpp"));
  return name_entries(build, error) ? g_steal_pointer(&build) : NULL;
}

void build_free(Build *build) {
  for (unsigned i = 0; i < build->pins->len; i++)
    close(g_array_index(build->pins, int, i));
  g_array_unref(build->pins);
  g_ptr_array_unref(build->units);
  g_ptr_array_unref(build->objects);
  g_free(build->result);
  g_free(build);
}

const char *build_result(const Build *build) {
  return build->result;
}

char *build_fingerprint(const Build *build) {
  uint64_t sum = hash_libraries(build->target) + build->target->assertions;
  for (unsigned i = 0; i < build->units->len; i++) {
    const Unit *unit = build->units->pdata[i];
    sum += unit->role == UNIT_LLVM ? hash_files(unit) : 0;
  }
  return g_strdup_printf("%016" PRIx64, sum);
}

// --- Compiling and linking

static bool pin_object(Build *build, const char *object) {
  int pin = cache_pin(object);
  if (pin >= 0)
    g_array_append_val(build->pins, pin);
  return pin >= 0;
}

static GPtrArray *prepare_compile(const Build *build, unsigned index, const Workspace *workspace,
                                  GError **error) {
  const Unit *unit = build->units->pdata[index];
  g_autoptr(GPtrArray) command = toolchain_compile_recipe(build->target, unit->role, error);
  if (!command || !toolchain_complete_compile(build->target, command, error) ||
      !unit_write(unit, workspace->folder, error))
    return NULL;
  g_autofree char *output = g_path_get_basename(build->objects->pdata[index]);
  words_add(command, unit->main, "-o", output, NULL);
  return g_steal_pointer(&command);
}

static bool compile_missing(Build *build, const Workspace *workspace, GError **error) {
  g_autoptr(GPtrArray) commands = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  g_autoptr(GPtrArray) missing = g_ptr_array_new();
  for (unsigned i = 0; i < build->units->len; i++) {
    if (pin_object(build, build->objects->pdata[i]))
      continue;
    GPtrArray *command = prepare_compile(build, i, workspace, error);
    if (!command)
      return false;
    g_ptr_array_add(commands, command);
    g_ptr_array_add(missing, build->objects->pdata[i]);
  }
  fprintf(stderr, "irshake: building target %s (LLVM %s): %u of %u files to compile\n",
          build->target->name, build->target->version, missing->len, build->units->len);

  // What did compile is kept even if another file failed.
  g_autofree bool *succeeded = g_new0(bool, missing->len);
  bool good = process_run_all(commands, workspace->folder, succeeded, error);
  for (unsigned i = 0; i < missing->len; i++) {
    g_autofree char *output = g_path_get_basename(missing->pdata[i]);
    if (succeeded[i])
      good &= workspace_publish(workspace, output, missing->pdata[i], good ? error : NULL);
    pin_object(build, missing->pdata[i]);
  }
  return good;
}

static bool link_objects(const Build *build, const Workspace *workspace, GError **error) {
  static const char output[] = "adapter.so";
  g_autoptr(GPtrArray) command = toolchain_link_recipe(build->target, error);
  if (!command)
    return false;
  words_add(command, "-o", output, NULL);
  words_add_all(command, build->objects);
  g_autoptr(GPtrArray) commands = g_ptr_array_new();
  g_ptr_array_add(commands, command);
  g_autofree char *exports = g_build_filename(workspace->folder, TOOLCHAIN_EXPORTS, NULL);
  g_autofree char *script = toolchain_exports(build->target);
  bool succeeded = false;
  return g_file_set_contents(exports, script, -1, error) &&
         toolchain_complete_link(build->target, command, error) &&
         process_run_all(commands, workspace->folder, &succeeded, error) &&
         workspace_publish(workspace, output, build->result, error);
}

bool build_run(Build *build, GError **error) {
  g_autoptr(Workspace) workspace = workspace_open(build->result, error);
  if (!workspace)
    return false;
  if (g_file_test(build->result, G_FILE_TEST_EXISTS))
    return true; // another process built it while this one waited
  if (!compile_missing(build, workspace, error) || !link_objects(build, workspace, error))
    return false;
  pin_object(build, build->result);
  cache_prune(cache_limit);
  return true;
}
