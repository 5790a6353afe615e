#include "targets/overlay.h"

#include "targets/files.h"
#include "targets/libraries.h"
#include "targets/process.h"

#include <string.h>

// An added target compiles these even if they are unchanged, for their assertions and coverage.
static const char *const core_files[] = {"lib/IR/Constants.cpp",
                                         "lib/IR/Globals.cpp",
                                         "lib/IR/Metadata.cpp",
                                         "lib/IR/Value.cpp",
                                         "lib/Linker/IRMover.cpp",
                                         "lib/Linker/LinkModules.cpp",
                                         "lib/Transforms/Utils/CloneFunction.cpp",
                                         "lib/Transforms/Utils/CloneModule.cpp",
                                         "lib/Transforms/Utils/ValueMapper.cpp"};

static bool matches(const char *pattern, const char *text) {
  return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

// --- Targets

bool overlay_attach(Target *target, const Tree *tree, GError **error) {
  if (tree->release && tree->release != target->release)
    return fail(error, "%s holds the source of LLVM %u, but %s is LLVM %u", tree->folder,
                tree->release, target->prefix, target->release);
  if (target->source && strcmp(target->source, tree->folder) != 0)
    return fail(error, "%s is an overlay of another tree; name the build that it starts from, %s",
                target->name, target->prefix);
  if (!libraries_take_overlay(target))
    return fail(error,
                "%s: an overlay needs LLVM's static libraries, or a Ninja build tree with "
                "BUILD_SHARED_LIBS; otherwise " OVERLAY_WAY_OUT,
                target->prefix);
  g_free(target->source);
  target->source = g_strdup(tree->folder);
  return true;
}

// --- What has changed

// Whether the build was made with this very version of a public header.
static bool is_in_build(const Tree *tree, const char *commit, const char *name,
                        const Target *base) {
  g_autofree char *in_tree = tree_read(tree, commit, name);
  g_autofree char *in_build = read_below(base->include_folder, strchr(name, '/'));
  return in_build && g_strcmp0(in_tree, in_build) == 0;
}

// Whether a CMake file has gained or lost only comments, and entries of lists such as its sources.
static bool only_lists_differ(const Tree *tree, const char *from, const char *to,
                              const char *name) {
  g_autofree char *diff = tree_diff(tree, from, to, name, nullptr);
  const char *hunks = diff ? strstr(diff, "\n@@") : nullptr;
  return diff && !(hunks && matches("^[-+](?![ \\t]*(\\w[\\w./]*)?[ \\t\\r)]*(#.*)?$)", hunks));
}

// Why an overlay cannot honour the file's change, or NULL.
static const char *find_obstacle(const Tree *tree, const char *from, const char *to,
                                 const char *name) {
  if (matches("^(include|lib)/.*\\.td$|^utils/TableGen/.*\\.(cpp|h)$", name))
    return "the build's headers are generated from it";
  if (matches("^include/.*\\.(h|def|inc|h\\.cmake|h\\.in|def\\.in)$", name))
    return "it is a public header, with which the rest of the build was compiled";
  if (matches("^lib/.*\\.(c|S|asm)$", name))
    return "it is not C++";
  if (matches("^(lib/(.*/)?)?CMakeLists\\.txt$|^cmake/.*\\.cmake$", name) &&
      !only_lists_differ(tree, from, to, name))
    return "it may change how LLVM is compiled";
  return nullptr;
}

static bool add_changes(const Tree *tree, const char *from, const char *to, const Target *base,
                        GPtrArray *names, GPtrArray *ignored, GError **error) {
  g_autoptr(GPtrArray) paths = tree_changed_paths(tree, from, to, error);
  for (unsigned i = 0; paths && i < paths->len; i++) {
    const char *path = paths->pdata[i];
    const char *name = g_str_has_prefix(path, tree->prefix) ? path + strlen(tree->prefix) : "";
    const char *obstacle = find_obstacle(tree, from, to, name);
    if (obstacle && base && g_str_has_prefix(name, "include/") && is_in_build(tree, to, name, base))
      continue;
    if (obstacle)
      return fail(error,
                  "%s has changed since %.12s, and an overlay cannot honour that: %s. "
                  "Instead, " OVERLAY_WAY_OUT,
                  path, from, obstacle);
    if (matches("^lib/(.*/)?[^./][^/]*\\.(cpp|h|hpp|inc|def)$", name))
      words_add(names, name, nullptr);
    else if (ignored)
      words_add(ignored, path, nullptr);
  }
  return paths;
}

bool overlay_add_changes(const Tree *tree, const char *commit, GPtrArray *names, GPtrArray *ignored,
                         GError **error) {
  return add_changes(tree, commit, nullptr, nullptr, names, ignored, error);
}

bool overlay_add_committed(const Tree *tree, const char *commit, const Target *base,
                           GPtrArray *names, GError **error) {
  if (g_strcmp0(base->built_from, tree->folder) == 0)
    return true;
  g_autofree char *origin = tree_origin(tree, commit, error);
  return origin && add_changes(tree, origin, commit, base, names, nullptr, error);
}

// --- Units

// A code generator needs headers that only LLVM's own build makes, and no step runs one.
static bool is_in_backend(const char *name) {
  return matches("^lib/Target/.*/", name);
}

// Adds an included file to the unit, looking beside the includer and in the folders above it.
// Returns whether the file was found.
static bool add_file(Unit *unit, const Tree *tree, const char *commit, const char *includer,
                     const char *included) {
  g_autofree char *folder = g_strconcat("/", includer, nullptr);
  for (char *slash; (slash = strrchr(folder, '/')) != folder;) {
    *slash = '\0';
    g_autofree char *absolute = g_canonicalize_filename(included, folder);
    const char *name = absolute + 1;
    if (unit_has_file(unit, name))
      return true;
    char *text = g_str_has_prefix(name, "lib/") ? tree_read(tree, commit, name) : nullptr;
    if (text)
      return unit_take_file(unit, name, text), true;
  }
  return false;
}

static Unit *read_unit(const Tree *tree, const char *commit, const char *main) {
  g_autoptr(GRegex) directive =
      g_regex_new("#\\s*include\\s*\"(?!llvm(?:-c)?/)([^\"]+)\"", G_REGEX_RAW, 0, nullptr);
  Unit *unit = unit_new(main, UNIT_LLVM);
  char *text = tree_read(tree, commit, main);
  unit_take_file(unit, main, text ? text : g_strdup(""));
  for (unsigned i = 0; i < unit->files->len; i++) {
    SourceFile file = g_array_index(unit->files, SourceFile, i);
    g_autoptr(GMatchInfo) match = nullptr;
    for (g_regex_match(directive, file.bytes, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, nullptr)) {
      g_autofree char *included = g_match_info_fetch(match, 1);
      if (!add_file(unit, tree, commit, file.name, included))
        add_file(unit, tree, commit, main, included);
    }
  }
  return unit;
}

// Adds the sources that include the header, directly or not. All of them are compiled again, so no
// object is linked that was compiled with the header's old classes.
static void add_includers(const Tree *tree, const char *header, GPtrArray *mains) {
  g_autoptr(GPtrArray) suspects = words_new();
  words_add(suspects, header, nullptr);
  for (unsigned i = 0; i < suspects->len; i++) {
    const char *suspect = suspects->pdata[i];
    if (g_str_has_suffix(suspect, ".cpp")) {
      g_autoptr(Unit) unit = read_unit(tree, nullptr, suspect);
      if (unit_has_file(unit, header))
        words_add(mains, suspect, nullptr);
      continue;
    }
    g_autofree char *ending = g_strconcat(strrchr(suspect, '/') + 1, "\"", nullptr);
    g_autoptr(GPtrArray) found = tree_search(tree, ending);
    for (unsigned j = 0; j < found->len; j++)
      if (!is_in_backend(found->pdata[j]) && !words_hold(suspects, found->pdata[j]))
        words_add(suspects, found->pdata[j], nullptr);
  }
}

GPtrArray *overlay_units(const Tree *tree, const char *commit, const GPtrArray *names) {
  g_autoptr(GPtrArray) mains = words_new();
  for (unsigned i = 0; i < names->len; i++)
    if (!is_in_backend(names->pdata[i]))
      add_includers(tree, names->pdata[i], mains);
  words_sort_unique(mains);
  GPtrArray *units = g_ptr_array_new_with_free_func((GDestroyNotify)unit_free);
  for (unsigned i = 0; i < mains->len; i++)
    g_ptr_array_add(units, read_unit(tree, commit, mains->pdata[i]));
  return units;
}

void overlay_remark_on_version(const Tree *tree, const Target *base, GString *remarks) {
  if (tree->version && !g_str_has_prefix(base->version, tree->version))
    g_string_append_printf(remarks,
                           "irshake: %s is LLVM %s, but the files that you have not changed come "
                           "from %s\n",
                           tree->folder, tree->version, base->version);
}

GPtrArray *overlay_read(const Target *target, GString *remarks, GError **error) {
  g_autoptr(Tree) tree = tree_open(target->source, error);
  if (!tree)
    return nullptr;
  overlay_remark_on_version(tree, target, remarks);
  g_autoptr(GPtrArray) names = words_new();
  for (size_t i = 0; i < G_N_ELEMENTS(core_files) && (target->added || !tree->top); i++)
    words_add(names, core_files[i], nullptr);
  if (!tree->top) {
    g_string_append_printf(remarks,
                           "irshake: git does not track %s, so its changes are unknown. No file is "
                           "compiled from it but",
                           tree->folder);
    for (unsigned i = 0; i < names->len; i++)
      g_string_append_printf(remarks, " %s", (const char *)names->pdata[i]);
    g_string_append_c(remarks, '\n');
  } else if (!overlay_add_committed(tree, target->commit ? target->commit : "HEAD", target, names,
                                    error) ||
             (!target->commit && !overlay_add_changes(tree, "HEAD", names, nullptr, error))) {
    return nullptr;
  }
  for (unsigned i = 0; i < names->len; i++)
    if (is_in_backend(names->pdata[i]))
      g_string_append_printf(remarks, "irshake: %s is not tested: no step runs a code generator\n",
                             (const char *)names->pdata[i]);
  return overlay_units(tree, target->commit, names);
}
