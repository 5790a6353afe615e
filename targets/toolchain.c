#include "targets/toolchain.h"

#include "targets/libraries.h"
#include "targets/process.h"

#include <stdlib.h>
#include <string.h>

static const char default_compiler[] = "c++";

// An adapter that hosts plugins stands in for the shared libLLVM: it has that library's name and
// symbol version, so that a plugin which is linked with it gets no second copy of LLVM.
static char *shared_version(const Target *target) {
  return g_strndup(target->version, target->release >= 18
                                        ? (size_t)(strrchr(target->version, '.') - target->version)
                                        : strcspn(target->version, "."));
}

static char *shared_name(const Target *target) {
  g_autofree char *link = g_build_filename(target->library_folder, "libLLVM.so", nullptr);
  g_autofree char *file = realpath(link, nullptr);
  return g_path_get_basename(file ? file : link);
}

char *toolchain_exports(const Target *target) {
  g_autofree char *version = shared_version(target);
  return target->plugins ? g_strdup_printf("LLVM_%s { global: *; };\n", version)
                         : g_strdup("{ global: irshake_*; local: *; };\n");
}

static const char *chosen_compiler() {
  const char *chosen = g_getenv("CXX") ? g_getenv("CXX") : "";
  return chosen[strspn(chosen, " \t")] ? chosen : default_compiler;
}

static bool is_on_path(const char *program) {
  g_autofree char *path = g_find_program_in_path(program);
  return path;
}

// CXX if it names clang, else clang++, else the newest clang++-N; or NULL.
static char *find_clang() {
  if (strstr(chosen_compiler(), "clang"))
    return g_strdup(chosen_compiler());
  if (is_on_path("clang++"))
    return g_strdup("clang++");
  for (unsigned release = 2 * TARGET_NEWEST_RELEASE; release >= TARGET_OLDEST_RELEASE; release--) {
    g_autofree char *name = g_strdup_printf("clang++-%u", release);
    if (is_on_path(name))
      return g_steal_pointer(&name);
  }
  return nullptr;
}

bool toolchain_has_clang() {
  g_autofree char *clang = find_clang();
  return clang;
}

static GPtrArray *start_recipe(const Target *target, bool needs_clang, GError **error) {
  g_autofree char *clang = needs_clang ? find_clang() : nullptr;
  const char *compiler = clang ? clang : needs_clang ? "clang++" : chosen_compiler();
  g_autoptr(GPtrArray) recipe = words_new();
  if (!words_add_split(recipe, compiler, error)) {
    g_prefix_error(error, "CXX: ");
    return nullptr;
  }
  if (target->sanitized)
    words_add(recipe, "-fsanitize=address", nullptr);
  return g_steal_pointer(&recipe);
}

GPtrArray *toolchain_compile_recipe(const Target *target, const Unit *unit, GError **error) {
  bool instrumented = unit->role == UNIT_LLVM && target->coverage;
  GPtrArray *recipe = start_recipe(target, instrumented, error);
  if (!recipe)
    return nullptr;
  // C++17 is LLVM's own standard, and clang rejects the headers of older releases as C++23.
  // NDEBUG leaves the ABI alone: that follows llvm/Config/abi-breaking.h, which is the build's own.
  words_add(recipe, "-c", "-std=c++17", "-O2", "-fPIC", "-fno-semantic-interposition",
            "-fvisibility-inlines-hidden", "-ffunction-sections", "-fdata-sections", "-I.",
            target->assertions ? "-UNDEBUG" : "-DNDEBUG", nullptr);
  if (unit->role == UNIT_OURS) {
    words_add(recipe, "-Wall", "-Wextra", nullptr);
    return recipe;
  }
  words_add(recipe, "-w", nullptr);
  for (const char *slash = unit->main; (slash = strchr(slash + 1, '/'));)
    g_ptr_array_add(recipe, g_strdup_printf("-iquote%.*s", (int)(slash - unit->main), unit->main));
  // no-prune gives every block a counter. Otherwise some lines would have none.
  if (instrumented)
    words_add(recipe, "-fsanitize-coverage=inline-8bit-counters,pc-table,no-prune",
              "-gline-tables-only", "-fdebug-compilation-dir=/", nullptr);
  return recipe;
}

GPtrArray *toolchain_link_recipe(const Target *target, GError **error) {
  GPtrArray *recipe = start_recipe(target, false, error);
  if (!recipe)
    return nullptr;
  // Dropping unused sections also drops what would need a newer libstdc++ than the system's, so
  // that builds from several sources can share one process.
  words_add(recipe, "-shared", "-pthread", "-Wl,--gc-sections,--as-needed", "-Xlinker",
            "--version-script", "-Xlinker", TOOLCHAIN_EXPORTS, nullptr);
  if (target->plugins && libraries_are_static(target)) {
    // An overlay's files come first, and win over their twins in the archives.
    words_add(recipe, "-Wl,-Bsymbolic,--allow-multiple-definition", "-Xlinker", "-soname",
              "-Xlinker", nullptr);
    g_ptr_array_add(recipe, shared_name(target));
  } else {
    words_add(recipe, "-Wl,--exclude-libs,ALL", nullptr);
  }
  // Without this flag, the table of edges keeps every function alive, with all that it calls.
  if (target->coverage)
    words_add(recipe, "-Wl,-z,start-stop-gc", nullptr);
  // A sanitizer's runtime comes from the executable.
  if (!target->sanitized)
    words_add(recipe, "-Wl,-z,defs", nullptr);
  return recipe;
}

static bool find_compiler(GPtrArray *recipe, GError **error) {
  char *name = recipe->pdata[0];
  g_autofree char *path = g_find_program_in_path(name);
  if (!path)
    return fail(error, "the C++ compiler '%s' was not found; install %s, or set CXX", name,
                strstr(name, "clang") ? "clang" : "g++");
  recipe->pdata[0] = g_canonicalize_filename(path, nullptr);
  g_free(name);
  return true;
}

// Appends those of llvm-config's compiler flags that start with one of the prefixes, and finds the
// compiler. Only clang takes -stdlib, so for libc++ it replaces the default compiler.
static bool add_llvm_flags(const Target *target, const char *const *prefixes, GPtrArray *recipe,
                           GError **error) {
  g_autoptr(GPtrArray) flags = llvm_config_words(target, "--cxxflags", error);
  if (!flags)
    return false;
  for (unsigned i = 0; i < flags->len; i++)
    for (const char *const *prefix = prefixes; *prefix; prefix++)
      if (g_str_has_prefix(flags->pdata[i], *prefix))
        words_add(recipe, flags->pdata[i], nullptr);
  if (words_hold(flags, "-stdlib=libc++") && strcmp(recipe->pdata[0], default_compiler) == 0) {
    g_free(recipe->pdata[0]);
    char *clang = find_clang();
    recipe->pdata[0] = clang ? clang : g_strdup("clang++");
  }
  return find_compiler(recipe, error);
}

bool toolchain_complete_compile(const Target *target, GPtrArray *recipe, GError **error) {
  static const char *const kept[] = {"-D", "-stdlib=", "-fno-rtti", "-fno-exceptions", nullptr};
  if (!add_llvm_flags(target, kept, recipe, error))
    return false;
  // A build tree has two folders of headers: the source's and the generated ones. They are not
  // taken from --cxxflags, because llvm-config does not quote paths with spaces.
  g_autofree char *headers = llvm_config_text(target, "--includedir", error);
  if (!headers)
    return false;
  const char *const folders[] = {headers, target->include_folder};
  for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
    if (strcmp(folders[i], "/usr/include") != 0) // naming it breaks #include_next
      words_add(recipe, "-isystem", folders[i], nullptr);
  return true;
}

// LLVM names the system libraries that any part of it needs, installed or not. Absent ones are
// left out; if the adapter needs one after all, the linker says what is undefined.
static bool add_system_libraries(const Target *target, GPtrArray *recipe, GError **error) {
  g_autoptr(GPtrArray) libraries = libraries_of_system(target, error);
  g_autoptr(GPtrArray) probe = libraries ? start_recipe(target, false, error) : nullptr;
  if (!probe || !find_compiler(probe, error))
    return false;
  for (unsigned i = 0; i < libraries->len; i++) {
    const char *library = libraries->pdata[i];
    g_autofree char *path = nullptr;
    if (g_str_has_prefix(library, "-l")) {
      g_ptr_array_add(probe, g_strdup_printf("-print-file-name=lib%s.so", library + 2));
      if (!(path = process_output(probe, error)))
        return false;
      g_ptr_array_set_size(probe, (int)probe->len - 1);
    }
    const char *file = path ? path : library;
    if (g_path_is_absolute(file) && g_file_test(file, G_FILE_TEST_EXISTS))
      words_add(recipe, library, nullptr);
  }
  return true;
}

bool toolchain_complete_link(const Target *target, const GPtrArray *units, GPtrArray *recipe,
                             GError **error) {
  static const char *const kept[] = {"-stdlib=", nullptr};
  g_autoptr(GPtrArray) libraries = libraries_list(target, target->passes, units, error);
  if (!libraries || !add_llvm_flags(target, kept, recipe, error))
    return false;
  // An overlay is linked after every edit, and lld takes a fraction of the time.
  if (target->source && !strstr(chosen_compiler(), "-fuse-ld") && is_on_path("ld.lld"))
    words_add(recipe, "-fuse-ld=lld", nullptr);
  if (target->plugins) // a plugin may call anything
    words_add(recipe, "-Wl,--whole-archive", nullptr);
  words_add_all(recipe, libraries);
  words_add(recipe, "-Wl,--no-whole-archive", nullptr);
  return !libraries_are_static(target) || add_system_libraries(target, recipe, error);
}
