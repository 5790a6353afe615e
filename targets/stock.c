#include "targets/stock.h"

#include "targets/files.h"
#include "targets/libraries.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

// What follows `start` up to one of the characters in `ends`, or NULL.
static char *text_after(const char *text, const char *start, const char *ends) {
  const char *value = strstr(text, start);
  if (!value)
    return nullptr;
  value += strlen(start);
  return g_strndup(value, strcspn(value, ends));
}

// Reads the CMake package, which installs and build trees both have. `root` is the prefix, or in a
// tree with several configurations the folder above it.
static bool read_package(Target *target, const char *root) {
  static const char *const folders[] = {"lib", "lib64"};
  for (size_t i = 0; i < G_N_ELEMENTS(folders) && !target->version; i++) {
    g_autofree char *folder = g_build_filename(root, folders[i], nullptr);
    g_autofree char *package = read_below(folder, "cmake/llvm/LLVMConfig.cmake");
    target->version = package ? text_after(package, "set(LLVM_PACKAGE_VERSION ", ")") : nullptr;
    if (!target->version)
      continue;
    g_autofree char *assertions = text_after(package, "set(LLVM_ENABLE_ASSERTIONS ", ")");
    target->assertions =
        assertions && g_regex_match_simple("^(on|yes|y|true|1)$", assertions, G_REGEX_CASELESS, 0);
    g_autofree char *source = text_after(package, "set(LLVM_BUILD_MAIN_SRC_DIR \"", "\"");
    target->built_from = source ? realpath(source, nullptr) : nullptr;
    target->release = (unsigned)g_ascii_strtoull(target->version, nullptr, 10);
    target->library_folder = g_build_filename(target->prefix, folders[i], nullptr);
    target->include_folder = g_build_filename(root, "include", nullptr);
  }
  return target->version;
}

static bool has_address_sanitizer(const char *build_tree) {
  g_autofree char *settings = read_below(build_tree, "CMakeCache.txt");
  return settings && g_regex_match_simple("^LLVM_USE_SANITIZER:\\w+=.*\\bAddress", settings,
                                          G_REGEX_MULTILINE, 0);
}

static bool check_release(unsigned release, GError **error) {
  return release >= TARGET_OLDEST_RELEASE ||
         fail(error, "LLVM %u is not supported; irshake takes %d and newer", release,
              TARGET_OLDEST_RELEASE);
}

// Nix puts the libraries in a prefix of their own.
static bool find_libraries(Target *target) {
  if (libraries_have(target->library_folder, "Core"))
    return true;
  g_free(target->library_folder);
  target->library_folder = llvm_config_text(target, "--libdir", nullptr);
  return target->library_folder && libraries_have(target->library_folder, "Core");
}

static bool check_parts(Target *target, GError **error) {
  const char *missing = nullptr;
  if (!exists_below(target->include_folder, "llvm/Config/llvm-config.h"))
    missing = "headers";
  else if (!exists_below(target->prefix, "bin/llvm-config"))
    missing = "bin/llvm-config";
  else if (!find_libraries(target))
    missing = "libraries";
  else
    return true;
  g_autofree char *needed = libraries_build_targets(false);
  return fail(error, "no %s; install llvm-%u-dev, or in a build tree run: ninja %s", missing,
              target->release, needed);
}

// A tree with several configurations has a prefix for each, such as Release/. Returns the only one
// that is built, or else the folder itself.
static char *choose_configuration(const char *folder, GError **error) {
  g_autoptr(GPtrArray) built = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GDir) entries =
      exists_below(folder, "CMakeCache.txt") && !exists_below(folder, "bin/llvm-config")
          ? g_dir_open(folder, 0, nullptr)
          : nullptr;
  for (const char *name; entries && (name = g_dir_read_name(entries));) {
    g_autofree char *prefix = g_build_filename(folder, name, nullptr);
    if (exists_below(prefix, "bin/llvm-config") && !exists_below(prefix, "CMakeCache.txt"))
      g_ptr_array_add(built, g_steal_pointer(&prefix));
  }
  if (built->len <= 1)
    return g_strdup(built->len ? built->pdata[0] : folder);
  fail(error, "%s has several configurations; name one, such as %s", folder,
       (const char *)built->pdata[0]);
  return nullptr;
}

Target *stock_read(const char *prefix, GError **error) {
  g_autofree char *chosen = choose_configuration(prefix, error);
  if (!chosen)
    return nullptr;
  g_autoptr(Target) target = g_new0(Target, 1);
  target->prefix = realpath(chosen, nullptr);
  bool is_configuration = exists_below(chosen, "../CMakeCache.txt") &&
                          exists_below(chosen, "bin") && !exists_below(chosen, "include");
  g_autofree char *root =
      target->prefix ? g_canonicalize_filename(is_configuration ? ".." : ".", target->prefix)
                     : nullptr;
  if (!root || !read_package(target, root)) {
    fail(error,
         "%s: not an LLVM install prefix or build tree: it has no lib/cmake/llvm/LLVMConfig.cmake",
         prefix);
    return nullptr;
  }
  if (!check_release(target->release, error) || !check_parts(target, error)) {
    g_prefix_error(error, "%s: ", prefix);
    return nullptr;
  }
  target->name = g_strdup(target->prefix);
  target->sanitized = has_address_sanitizer(root);
  return g_steal_pointer(&target);
}

static void consider(GPtrArray *targets, const char *prefix) {
  g_autoptr(Target) target = prefix ? stock_read(prefix, nullptr) : nullptr;
  if (!target)
    return;
  bool first_of_release = true;
  for (unsigned i = 0; i < targets->len; i++) {
    const Target *other = targets->pdata[i];
    if (strcmp(other->prefix, target->prefix) == 0)
      return;
    first_of_release &= other->release != target->release;
  }
  if (first_of_release) {
    g_free(target->name);
    target->name = g_strdup_printf("%u", target->release);
  }
  g_ptr_array_add(targets, g_steal_pointer(&target));
}

static void consider_pattern(GPtrArray *targets, const char *pattern) {
  glob_t paths = {};
  if (glob(pattern, 0, nullptr, &paths) == 0)
    for (size_t i = 0; i < paths.gl_pathc; i++)
      consider(targets, paths.gl_pathv[i]);
  globfree(&paths);
}

static char *prefix_on_path() {
  g_autofree char *program = g_find_program_in_path("llvm-config");
  g_autofree char *real = program ? realpath(program, nullptr) : nullptr;
  return real ? g_canonicalize_filename("../..", real) : nullptr;
}

GPtrArray *stock_list() {
  GPtrArray *targets = g_ptr_array_new_with_free_func((GDestroyNotify)target_free);
  g_autofree char *on_path = prefix_on_path();
  consider_pattern(targets, "/usr/lib/llvm-[0-9]*");
  consider(targets, on_path);
  consider_pattern(targets, "/opt/llvm-[0-9]*");
  consider(targets, g_getenv("CONDA_PREFIX"));
  return targets;
}

Target *stock_find(const char *specification, GError **error) {
  guint64 wanted = 0;
  if (specification &&
      !g_ascii_string_to_unsigned(specification, 10, 0, G_MAXUINT, &wanted, nullptr))
    return stock_read(specification, error);
  if (specification && !check_release((unsigned)wanted, error))
    return nullptr;

  g_autoptr(GPtrArray) targets = stock_list();
  unsigned best = 0, best_release = 0;
  for (unsigned i = 0; i < targets->len; i++) {
    unsigned release = ((const Target *)targets->pdata[i])->release;
    if (release > best_release && (!wanted || release == wanted)) {
      best = i;
      best_release = release;
    }
  }
  if (best_release)
    return g_ptr_array_steal_index(targets, best);
  if (wanted)
    fail(error,
         "LLVM %s was not found; install llvm-%s-dev (conda-forge: llvmdev=%s), or give --llvm "
         "PREFIX",
         specification, specification, specification);
  else
    fail(error,
         "no LLVM %d or newer was found; install llvm-dev (conda-forge: llvmdev), or give --llvm "
         "PREFIX",
         TARGET_OLDEST_RELEASE);
  return nullptr;
}
