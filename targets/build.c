#include "targets/build.h"

#include "targets/cache.h"
#include "targets/libraries.h"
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
  GPtrArray *own_units, *overlay; // they own the units
  GPtrArray *units;               // of Unit, in the order of linking
  GPtrArray *objects;             // each unit's entry in the cache
  char *result;
  GString *remarks;
  GArray *pins; // descriptors that keep the objects in the cache until they are linked
};

// --- Keys

// Callers sum these hashes, so that the order of the files in a folder does not matter.
static uint64_t hash_named(const char *name, const void *bytes, size_t size) {
  return XXH3_64bits_withSeed(bytes, size, XXH3_64bits(name, strlen(name)));
}

// Changes whenever LLVM is upgraded or rebuilt.
static uint64_t hash_libraries(const Target *target) {
  uint64_t sum = hash_named(target->prefix, "", 0);
  g_autoptr(GDir) folder = g_dir_open(target->library_folder, 0, nullptr);
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    if (!g_str_has_prefix(name, "libLLVM"))
      continue;
    g_autofree char *path = g_strconcat(target->library_folder, "/", name, nullptr);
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
  g_autoptr(GString) text = g_string_new(nullptr);
  for (unsigned i = 0; i < recipe->len; i++)
    g_string_append_len(text, recipe->pdata[i], (gssize)strlen(recipe->pdata[i]) + 1);
  XXH128_hash_t key = XXH3_128bits_withSeed(text->str, text->len, inputs);
  // The 2 keeps entries apart from those without a checksum, which an older irshake may be using.
  g_autofree char *name = g_strdup_printf("%s.2-%016" PRIx64 "%016" PRIx64 ".%s", stem, key.high64,
                                          key.low64, extension);
  return cache_path(name);
}

static bool name_entries(Build *build, GError **error) {
  uint64_t libraries = hash_libraries(build->target);
  g_autoptr(GPtrArray) link = toolchain_link_recipe(build->target, error);
  if (!link)
    return false;
  g_ptr_array_add(link, toolchain_exports(build->target));
  words_add(link, libraries_components(build->target->passes), nullptr);
  for (unsigned i = 0; i < build->units->len; i++) {
    const Unit *unit = build->units->pdata[i];
    g_autoptr(GPtrArray) recipe = toolchain_compile_recipe(build->target, unit, error);
    if (!recipe)
      return false;
    words_add(recipe, unit->main, nullptr);
    g_autofree char *stem = g_path_get_basename(unit->main);
    char *object = name_entry(stem, "o", recipe, libraries + hash_files(unit));
    g_ptr_array_add(build->objects, object);
    g_ptr_array_add(link, g_path_get_basename(object));
  }
  g_autofree char *stem = g_strdup_printf("adapter-%u", build->target->release);
  build->result = name_entry(stem, "so", link, libraries);
  return true;
}

static void add_own_unit(Build *build, const char *main) {
  Unit *unit = unit_new_embedded(main);
  g_ptr_array_add(build->own_units, unit);
  g_ptr_array_add(build->units, unit);
}

Build *build_plan(const Target *target, GError **error) {
  g_autoptr(Build) build = g_new(Build, 1);
  *build = (Build){.target = target,
                   .own_units = g_ptr_array_new_with_free_func((GDestroyNotify)unit_free),
                   .units = g_ptr_array_new(),
                   .objects = words_new(),
                   .remarks = g_string_new(nullptr),
                   .pins = g_array_new(false, false, sizeof(int))};
  // The adapter comes first so that its copies of inline functions win: reading the IR back should
  // not count as coverage.
  add_own_unit(build, BUILD_ADAPTER_UNIT);
  if (target->passes)
    add_own_unit(build, BUILD_PASSES_UNIT);
  if (target->source) {
    build->overlay = target->overlay ? g_ptr_array_ref(target->overlay)
                                     : overlay_read(target, build->remarks, error);
    if (!build->overlay)
      return nullptr;
    g_ptr_array_extend(build->units, build->overlay, nullptr, nullptr);
  }
  if (target->coverage)
    add_own_unit(build, "targets/coverage_hooks.cpp");
  return name_entries(build, error) ? g_steal_pointer(&build) : nullptr;
}

void build_free(Build *build) {
  for (unsigned i = 0; i < build->pins->len; i++)
    close(g_array_index(build->pins, int, i));
  g_array_unref(build->pins);
  g_ptr_array_unref(build->units);
  g_ptr_array_unref(build->own_units);
  g_clear_pointer(&build->overlay, g_ptr_array_unref);
  g_string_free(build->remarks, true);
  g_ptr_array_unref(build->objects);
  g_free(build->result);
  g_free(build);
}

const char *build_result(const Build *build) {
  return build->result;
}

const char *build_object(const Build *build, const char *main) {
  for (unsigned i = 0; i < build->units->len; i++)
    if (strcmp(((const Unit *)build->units->pdata[i])->main, main) == 0)
      return build->objects->pdata[i];
  return nullptr;
}

const char *build_remarks(const Build *build) {
  return build->remarks->str;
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

// Commands that run in parallel. Each writes one entry of the cache, in a folder of its own.
typedef struct Batch {
  const Workspace *workspace;
  GPtrArray *commands, *folders, *entries;
  GPtrArray *failures; // for each command, the error to report if it fails
} Batch;

static const char output_name[] = "output";

static Batch batch_start(const Workspace *workspace) {
  return (Batch){workspace, g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                 words_new(), words_new(), words_new()};
}

static void batch_clear(Batch *batch) {
  g_ptr_array_unref(batch->commands);
  g_ptr_array_unref(batch->folders);
  g_ptr_array_unref(batch->entries);
  g_ptr_array_unref(batch->failures);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Batch, batch_clear)

// Writes `inputs` into the command's folder. Takes over `failure`.
static bool batch_add(Batch *batch, GPtrArray *command, const Unit *inputs, const char *entry,
                      char *failure, GError **error) {
  char *folder = g_build_filename(batch->workspace->folder, strrchr(entry, '/'), nullptr);
  words_add(command, "-o", output_name, nullptr);
  g_ptr_array_add(batch->commands, g_ptr_array_ref(command));
  g_ptr_array_add(batch->folders, folder);
  words_add(batch->entries, entry, nullptr);
  g_ptr_array_add(batch->failures, failure);
  return unit_write(inputs, folder, error);
}

// The output of a command that succeeded is cached even if another command failed.
static bool batch_run(const Batch *batch, GError **error) {
  unsigned count = batch->commands->len, failed = count;
  g_autofree bool *succeeded = g_new0(bool, count);
  bool good = process_run_each(batch->commands, (const char *const *)batch->folders->pdata,
                               succeeded, &failed, error);
  if (failed < count) {
    g_clear_error(error);
    fail(error, "%s", (const char *)batch->failures->pdata[failed]);
  }
  for (unsigned i = 0; i < count; i++) {
    const char *entry = batch->entries->pdata[i];
    g_autofree char *output = g_build_filename(strrchr(entry, '/'), output_name, nullptr);
    if (succeeded[i])
      good &= workspace_publish(batch->workspace, output, entry, good ? error : nullptr);
  }
  return good;
}

static bool pin(Build *build, const char *entry) {
  int descriptor = cache_pin(entry);
  if (descriptor >= 0)
    g_array_append_val(build->pins, descriptor);
  return descriptor >= 0;
}

static bool add_compiles(Batch *batch, Build *build, BuildStage stage, GError **error) {
  const Target *target = build->target;
  unsigned before = batch->commands->len;
  for (unsigned i = 0; i < build->units->len; i++) {
    const Unit *unit = build->units->pdata[i];
    const char *object = build->objects->pdata[i];
    if (words_hold(batch->entries, object) || pin(build, object))
      continue;
    g_autoptr(GPtrArray) command = toolchain_compile_recipe(target, unit, error);
    if (!command || !toolchain_complete_compile(target, command, error))
      return false;
    words_add(command, unit->main, nullptr);
    char *failure = g_strdup_printf(
        "%s does not compile%s%s against the headers of %s%s", unit->main,
        target->commit ? " at " : "", target->commit ? target->commit : "", target->prefix,
        unit->role == UNIT_LLVM ? ". If it needs other headers, " OVERLAY_WAY_OUT : "");
    if (!batch_add(batch, command, unit, object, failure, error))
      return false;
  }
  if (batch->commands->len > before || (stage == BUILD_ADAPTER && !target->overlay))
    fprintf(stderr, "irshake: building target %s (LLVM %s): %u of %u files to compile\n",
            target->name, target->version, batch->commands->len - before, build->units->len);
  return true;
}

static bool add_link(Batch *batch, const Build *build, GError **error) {
  if (words_hold(batch->entries, build->result))
    return true;
  g_autoptr(GPtrArray) command = toolchain_link_recipe(build->target, error);
  if (!command)
    return false;
  words_add_all(command, build->objects);
  g_autoptr(Unit) inputs = unit_new(nullptr, UNIT_OURS);
  unit_take_file(inputs, TOOLCHAIN_EXPORTS, toolchain_exports(build->target));
  return toolchain_complete_link(build->target, build->units, command, error) &&
         batch_add(batch, command, inputs, build->result,
                   g_strdup_printf("the adapter does not link with the libraries of %s",
                                   build->target->prefix),
                   error);
}

bool build_run(Build *const *builds, unsigned count, BuildStage stage, GError **error) {
  g_autoptr(Workspace) workspace = workspace_open(builds[0]->result, error);
  if (!workspace)
    return false;
  g_auto(Batch) compiles = batch_start(workspace);
  g_auto(Batch) links = batch_start(workspace);
  for (unsigned i = 0; i < count; i++) {
    // Another process may have built the adapter while this one waited for the lock.
    if (stage == BUILD_ADAPTER && pin(builds[i], builds[i]->result))
      continue;
    // The link is prepared first, so that a missing library is reported before any compiling.
    if ((stage == BUILD_ADAPTER && !add_link(&links, builds[i], error)) ||
        !add_compiles(&compiles, builds[i], stage, error))
      return false;
  }
  const Batch *const batches[] = {&compiles, &links};
  for (size_t i = 0; i < G_N_ELEMENTS(batches); i++) {
    if (!batch_run(batches[i], error))
      return false;
    for (unsigned j = 0; j < batches[i]->entries->len; j++)
      pin(builds[0], batches[i]->entries->pdata[j]);
  }
  if (links.commands->len)
    cache_prune(cache_limit);
  return true;
}
