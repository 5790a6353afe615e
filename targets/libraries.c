#include "targets/libraries.h"

#include "targets/files.h"
#include "targets/process.h"
#include "targets/unit.h"

#include <string.h>

char *llvm_config_text(const Target *target, const char *question, GError **error) {
  g_autoptr(GPtrArray) command = words_new();
  g_ptr_array_add(command, g_build_filename(target->prefix, "bin", "llvm-config", nullptr));
  return words_add_split(command, question, error) ? process_output(command, error) : nullptr;
}

static GPtrArray *split_words(const char *text) {
  g_auto(GStrv) split = g_strsplit_set(text, " \n", -1);
  GPtrArray *words = words_new();
  for (char **word = split; *word; word++)
    if (**word)
      words_add(words, *word, nullptr);
  return words;
}

GPtrArray *llvm_config_words(const Target *target, const char *question, GError **error) {
  g_autofree char *answer = llvm_config_text(target, question, error);
  return answer ? split_words(answer) : nullptr;
}

// Spelled as in the libraries' names; llvm-config ignores case.
const char *libraries_components(bool passes) {
#define COMPONENTS "Core Linker TransformUtils AsmParser BitReader BitWriter Analysis Demangle"
  return passes ? COMPONENTS " Passes" : COMPONENTS;
}

char *libraries_build_targets(bool passes) {
  GString *names = g_string_new(" ");
  g_string_replace(g_string_append(names, libraries_components(passes)), " ", " LLVM", 0);
  return g_string_free(g_string_prepend(names, "llvm-config"), false);
}

static bool has_file(const char *folder, const char *component, const char *extension) {
  g_autofree char *path = g_strconcat(folder, "/libLLVM", component, extension, nullptr);
  return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool libraries_have(const char *library_folder, const char *component) {
  return has_file(library_folder, component, ".a") || has_file(library_folder, component, ".so") ||
         (has_file(library_folder, "", ".so") && !has_file(library_folder, "Core", ".a"));
}

static bool has_archives(const Target *target) {
  return has_file(target->library_folder, "Core", ".a");
}

// Calls within a shared library cannot be redirected. So an overlay on shared libraries is linked
// with the objects that they were made from.
bool libraries_take_overlay(const Target *target) {
  return has_archives(target) || (has_file(target->library_folder, "Core", ".so") &&
                                  exists_below(target->prefix, "build.ninja"));
}

bool libraries_are_static(const Target *target) {
  return has_archives(target) || target->source;
}

// CMake compiles lib/IR/Value.cpp to lib/IR/CMakeFiles/LLVMCore.dir/Value.cpp.o.
static bool is_replaced(const char *object, const GPtrArray *overlay) {
  g_auto(GStrv) parts = g_regex_split_simple("CMakeFiles/[^/]+/|\\.o$", object, G_REGEX_RAW, 0);
  g_autofree char *source = g_strjoinv("", parts);
  for (unsigned i = 0; overlay && i < overlay->len; i++)
    if (strcmp(((const Unit *)overlay->pdata[i])->main, source) == 0)
      return true;
  return false;
}

// ninja links a library by the statement "build lib/NAME: RULE OBJECT... | ...".
static char *statement_start(const Target *target, const char *library) {
  g_autofree char *folder = g_path_get_basename(target->library_folder);
  return g_strconcat("\nbuild ", folder, "/", library, nullptr);
}

// Adds the objects that a library is linked from.
static bool add_objects(const Target *target, const char *rules, const char *library,
                        const GPtrArray *overlay, GPtrArray *paths, GError **error) {
  g_autofree char *start = statement_start(target, library);
  unsigned found = 0;
  for (const char *at = rules; !found && (at = strstr(at, start));) {
    at += strlen(start);
    g_autofree char *statement = g_strndup(at, strcspn(at, "|\n"));
    g_auto(GStrv) words = g_strsplit(statement, " ", -1);
    for (char **word = words; *word; word++)
      if (g_str_has_suffix(*word, ".o") && ++found && !is_replaced(*word, overlay))
        g_ptr_array_add(paths, g_canonicalize_filename(*word, target->prefix));
  }
  return found || fail(error, "%s/build.ninja names no objects for %s", target->prefix, library);
}

// llvm-config answers only for static linking, and only if all the archives that it is asked about
// exist. So it is asked about Support alone, and for a shared build ninja's rules are read instead.
GPtrArray *libraries_of_system(const Target *target, GError **error) {
  if (has_archives(target))
    return llvm_config_words(target, "--link-static --system-libs Support", error);
  g_autofree char *rules = read_below(target->prefix, "build.ninja");
  g_autofree char *start = statement_start(target, "libLLVMSupport.so");
  const char *statement = rules ? strstr(rules, start) : nullptr;
  const char *list = statement ? strstr(statement, "LINK_LIBRARIES =") : nullptr;
  g_autofree char *line = list ? g_strndup(list, strcspn(list, "\n")) : nullptr;
  return split_words(line ? line : "");
}

GPtrArray *libraries_list(const Target *target, bool passes, const GPtrArray *overlay,
                          GError **error) {
  g_autofree char *question =
      g_strjoin(" ", has_archives(target) ? "--link-static" : "--link-shared", "--libnames",
                libraries_components(passes), nullptr);
  g_autoptr(GPtrArray) names = llvm_config_words(target, question, error);
  if (!names && target->built_from) {
    g_autofree char *needed = libraries_build_targets(passes);
    g_clear_error(error);
    fail(error, "the build tree lacks libraries; in it, run: ninja %s", needed);
  }
  g_autofree char *rules_path = g_build_filename(target->prefix, "build.ninja", nullptr),
                  *rules = nullptr;
  if (!names || (target->source && !has_archives(target) &&
                 !g_file_get_contents(rules_path, &rules, nullptr, error)))
    return nullptr;
  g_autoptr(GPtrArray) paths = words_new();
  for (unsigned i = 0; i < names->len; i++) {
    // Libraries are given by path: with -L the linker would also take the prefix's own libstdc++.
    if (!rules)
      g_ptr_array_add(paths, g_build_filename(target->library_folder, names->pdata[i], nullptr));
    else if (!add_objects(target, rules, names->pdata[i], overlay, paths, error))
      return nullptr;
  }
  return g_steal_pointer(&paths);
}
