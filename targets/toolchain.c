#include "targets/toolchain.h"

#include "targets/process.h"

#include <stdlib.h>
#include <string.h>

// An adapter that hosts plugins stands in for the shared libLLVM: it has that library's name and
// symbol version, so that a plugin which is linked with it gets no second copy of LLVM.
static char *shared_version(const Target *target) {
  return g_strndup(target->version, target->release >= 18
                                        ? (size_t)(strrchr(target->version, '.') - target->version)
                                        : strcspn(target->version, "."));
}

static char *shared_name(const Target *target) {
  g_autofree char *link = g_build_filename(target->library_folder, "libLLVM.so", NULL);
  g_autofree char *file = realpath(link, NULL);
  return g_path_get_basename(file ? file : link);
}

char *toolchain_exports(const Target *target) {
  g_autofree char *version = shared_version(target);
  return target->plugins ? g_strdup_printf("LLVM_%s { global: *; };\n", version)
                         : g_strdup("{ global: irshake_adapter; irshake_edges; local: *; };\n");
}

const char *toolchain_components(const Target *target) {
#define COMPONENTS "core linker transformutils asmparser bitreader bitwriter analysis demangle"
  return target->passes ? COMPONENTS " passes" : COMPONENTS;
}

static bool has_archives(const Target *target) {
  g_autofree char *archive = g_build_filename(target->library_folder, "libLLVMCore.a", NULL);
  return g_file_test(archive, G_FILE_TEST_EXISTS);
}

static GPtrArray *start_recipe(const Target *target, bool needs_clang, GError **error) {
  g_autofree char *chosen = g_strstrip(g_strdup(g_getenv("CXX") ? g_getenv("CXX") : ""));
  const char *compiler = *chosen ? chosen : "c++";
  if (needs_clang && !strstr(compiler, "clang"))
    compiler = "clang++";
  g_autoptr(GPtrArray) recipe = words_new();
  if (!words_add_split(recipe, compiler, error)) {
    g_prefix_error(error, "CXX: ");
    return NULL;
  }
  if (target->sanitized)
    words_add(recipe, "-fsanitize=address", NULL);
  return g_steal_pointer(&recipe);
}

GPtrArray *toolchain_compile_recipe(const Target *target, UnitRole role, GError **error) {
  bool instrumented = role == UNIT_LLVM && target->coverage;
  GPtrArray *recipe = start_recipe(target, instrumented, error);
  if (!recipe)
    return NULL;
  // NDEBUG leaves the ABI alone: that follows llvm/Config/abi-breaking.h, which is the build's own.
  words_add(recipe, "-c", "-std=c++17", "-O2", "-fPIC", "-fno-semantic-interposition",
            "-fvisibility-inlines-hidden", "-ffunction-sections", "-fdata-sections", "-I.",
            target->assertions ? "-UNDEBUG" : "-DNDEBUG", NULL);
  if (role == UNIT_OURS)
    words_add(recipe, "-Wall", "-Wextra", NULL);
  else
    words_add(recipe, "-w", NULL);
  if (instrumented)
    words_add(recipe, "-fsanitize-coverage=inline-8bit-counters,pc-table", NULL);
  return recipe;
}

GPtrArray *toolchain_link_recipe(const Target *target, GError **error) {
  GPtrArray *recipe = start_recipe(target, false, error);
  if (!recipe)
    return NULL;
  // Dropping unused sections also drops what would need a newer libstdc++ than the system's, so
  // that builds from several sources can share one process.
  words_add(recipe, "-shared", "-pthread", "-Wl,--gc-sections,--as-needed", "-Xlinker",
            "--version-script", "-Xlinker", TOOLCHAIN_EXPORTS, NULL);
  if (target->plugins && has_archives(target)) {
    // An overlay's files come first, and win over their twins in the archives.
    words_add(recipe, "-Wl,-Bsymbolic,--allow-multiple-definition", "-Xlinker", "-soname",
              "-Xlinker", NULL);
    g_ptr_array_add(recipe, shared_name(target));
  } else {
    words_add(recipe, "-Wl,--exclude-libs,ALL", NULL);
  }
  // A sanitizer's runtime comes from the executable.
  if (!target->sanitized)
    words_add(recipe, "-Wl,-z,defs", NULL);
  return recipe;
}

static bool find_compiler(GPtrArray *recipe, GError **error) {
  char *name = recipe->pdata[0];
  g_autofree char *path = g_find_program_in_path(name);
  if (!path)
    return fail(error, "the C++ compiler '%s' was not found; install %s, or set CXX", name,
                strstr(name, "clang") ? "clang" : "g++");
  recipe->pdata[0] = g_canonicalize_filename(path, NULL);
  g_free(name);
  return true;
}

static char *ask_llvm_config(const Target *target, const char *question, GError **error) {
  g_autoptr(GPtrArray) command = words_new();
  g_ptr_array_add(command, g_build_filename(target->prefix, "bin", "llvm-config", NULL));
  return words_add_split(command, question, error) ? process_output(command, error) : NULL;
}

static GPtrArray *ask_for_words(const Target *target, const char *question, GError **error) {
  g_autofree char *answer = ask_llvm_config(target, question, error);
  if (!answer)
    return NULL;
  g_auto(GStrv) split = g_strsplit_set(answer, " \n", -1);
  GPtrArray *words = words_new();
  for (char **word = split; *word; word++)
    if (**word)
      words_add(words, *word, NULL);
  return words;
}

// Appends those of llvm-config's compiler flags that start with one of the prefixes.
static bool add_llvm_flags(const Target *target, const char *const *prefixes, GPtrArray *recipe,
                           GError **error) {
  g_autoptr(GPtrArray) flags = ask_for_words(target, "--cxxflags", error);
  for (unsigned i = 0; flags && i < flags->len; i++)
    for (const char *const *prefix = prefixes; *prefix; prefix++)
      if (g_str_has_prefix(flags->pdata[i], *prefix))
        words_add(recipe, flags->pdata[i], NULL);
  return flags;
}

bool toolchain_complete_compile(const Target *target, GPtrArray *recipe, GError **error) {
  static const char *const kept[] = {"-D", "-stdlib=", "-fno-rtti", "-fno-exceptions", NULL};
  if (!find_compiler(recipe, error) || !add_llvm_flags(target, kept, recipe, error))
    return false;
  // In a build tree the first is the source's and the second holds the generated headers. They are
  // asked for singly, because llvm-config does not quote paths with spaces.
  g_autofree char *headers = ask_llvm_config(target, "--includedir", error);
  if (!headers)
    return false;
  g_autofree char *generated = g_build_filename(target->prefix, "include", NULL);
  const char *const folders[] = {headers, generated};
  for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
    if (strcmp(folders[i], "/usr/include") != 0) // naming it breaks #include_next
      words_add(recipe, "-isystem", folders[i], NULL);
  return true;
}

// Libraries go by their paths: with -L the linker would also take the prefix's own libstdc++.
static bool add_llvm_libraries(const Target *target, const char *mode, GPtrArray *recipe,
                               GError **error) {
  g_autofree char *question =
      g_strjoin(" ", mode, "--libnames", toolchain_components(target), NULL);
  g_autoptr(GPtrArray) names = ask_for_words(target, question, error);
  if (target->plugins) // a plugin may call anything
    words_add(recipe, "-Wl,--whole-archive", NULL);
  for (unsigned i = 0; names && i < names->len; i++)
    g_ptr_array_add(recipe, g_build_filename(target->library_folder, names->pdata[i], NULL));
  words_add(recipe, "-Wl,--no-whole-archive", NULL);
  return names;
}

// llvm-config names all that any part of LLVM needs, installed or not. Those that are absent are
// left out; if the adapter needs one after all, the linker says what is undefined.
static bool add_system_libraries(const Target *target, GPtrArray *recipe, GError **error) {
  g_autoptr(GPtrArray) libraries = ask_for_words(target, "--link-static --system-libs", error);
  g_autoptr(GPtrArray) probe = libraries ? start_recipe(target, false, error) : NULL;
  if (!probe || !find_compiler(probe, error))
    return false;
  for (unsigned i = 0; i < libraries->len; i++) {
    const char *library = libraries->pdata[i];
    g_autofree char *path = NULL;
    if (g_str_has_prefix(library, "-l")) {
      g_ptr_array_add(probe, g_strdup_printf("-print-file-name=lib%s.so", library + 2));
      if (!(path = process_output(probe, error)))
        return false;
      g_ptr_array_set_size(probe, (int)probe->len - 1);
    }
    const char *file = path ? path : library;
    if (g_path_is_absolute(file) && g_file_test(file, G_FILE_TEST_EXISTS))
      words_add(recipe, library, NULL);
  }
  return true;
}

bool toolchain_complete_link(const Target *target, GPtrArray *recipe, GError **error) {
  static const char *const kept[] = {"-stdlib=", NULL};
  if (!find_compiler(recipe, error) || !add_llvm_flags(target, kept, recipe, error))
    return false;
  if (has_archives(target))
    return add_llvm_libraries(target, "--link-static", recipe, error) &&
           add_system_libraries(target, recipe, error);
  words_add(recipe, "-Xlinker", "-rpath", "-Xlinker", target->library_folder, NULL);
  return add_llvm_libraries(target, "--link-shared", recipe, error);
}
