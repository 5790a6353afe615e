#include "targets/tree.h"

#include "targets/files.h"
#include "targets/process.h"

#include <stdlib.h>
#include <string.h>

// Newer releases set their version in the first of these files, and older ones in the second.
static const char *const version_files[] = {"../cmake/Modules/LLVMVersion.cmake", "CMakeLists.txt"};

// Runs git in the llvm/ folder. The arguments end at the first NULL.
static char *run_git(const Tree *tree, const char *const *arguments, GError **error) {
  g_autoptr(GPtrArray) command = words_new();
  words_add(command, "git", "--no-optional-locks", "--literal-pathspecs", "-C", tree->folder,
            nullptr);
  for (; *arguments; arguments++)
    words_add(command, *arguments, nullptr);
  return process_exact_output(command, error);
}
#define GIT(tree, error, ...) run_git(tree, (const char *const[]){__VA_ARGS__, nullptr}, error)

// Takes over the output of a command that prints one line. Returns the line, or NULL if the command
// failed or printed nothing.
static char *only_line(char *output) {
  if (output && !*g_strchomp(output))
    g_clear_pointer(&output, g_free);
  return output;
}

// git quotes a path that has unusual characters as a C string.
static void add_paths(GPtrArray *paths, const char *output) {
  g_auto(GStrv) lines = g_strsplit(output ? output : "", "\n", -1);
  for (char **line = lines; *line && **line; line++) {
    bool is_quoted = **line == '"';
    (*line)[strlen(*line) - is_quoted] = '\0';
    g_ptr_array_add(paths, g_strcompress(*line + is_quoted));
  }
}

static char *find_llvm_folder(const char *folder) {
  static const char *const places[] = {".", "llvm"};
  for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
    g_autofree char *llvm = g_build_filename(folder, places[i], nullptr);
    if (exists_below(llvm, "lib/IR/Constants.cpp"))
      return realpath(llvm, nullptr);
  }
  return nullptr;
}

bool tree_is_at(const char *folder) {
  g_autofree char *llvm = find_llvm_folder(folder);
  return llvm;
}

// Joins the values of the LLVM_VERSION_ settings whose names match `parts`. NULL if there are none.
static char *read_version(const Tree *tree, const char *parts, const char **file) {
  g_autofree char *pattern = g_strdup_printf("set\\(LLVM_VERSION_(?:%s) (\\w+)\\)", parts);
  g_autoptr(GRegex) setting = g_regex_new(pattern, G_REGEX_RAW, 0, nullptr);
  for (size_t i = 0; i < G_N_ELEMENTS(version_files); i++) {
    g_autofree char *text = tree_read(tree, nullptr, version_files[i]);
    g_autoptr(GMatchInfo) match = nullptr;
    g_autoptr(GPtrArray) values = words_new();
    for (g_regex_match(setting, text ? text : "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, nullptr))
      g_ptr_array_add(values, g_match_info_fetch(match, 1));
    if (!values->len)
      continue;
    if (file)
      *file = version_files[i];
    g_ptr_array_add(values, nullptr);
    return g_strjoinv(".", (char **)values->pdata);
  }
  return nullptr;
}

Tree *tree_open(const char *folder, GError **error) {
  g_autoptr(Tree) tree = g_new0(Tree, 1);
  if (!(tree->folder = find_llvm_folder(folder))) {
    fail(error,
         "%s: not an LLVM source tree: it has no lib/IR/Constants.cpp, nor has its llvm/ folder",
         folder);
    return nullptr;
  }
  tree->version = read_version(tree, "MAJOR|MINOR|PATCH", nullptr);
  tree->release = tree->version ? (unsigned)g_ascii_strtoull(tree->version, nullptr, 10) : 0;
  // The tree may lie untracked inside some other repository.
  g_autofree char *tracked = GIT(tree, nullptr, "cat-file", "-e", "HEAD:./lib");
  if (tracked && (tree->top = only_line(GIT(tree, nullptr, "rev-parse", "--show-toplevel")))) {
    const char *below = tree->folder + MIN(strlen(tree->top) + 1, strlen(tree->folder));
    tree->prefix = g_strconcat(below, *below ? "/" : "", nullptr);
  }
  return g_steal_pointer(&tree);
}

void tree_free(Tree *tree) {
  g_free(tree->folder);
  g_free(tree->top);
  g_free(tree->prefix);
  g_free(tree->version);
  g_free(tree);
}

char *tree_read(const Tree *tree, const char *commit, const char *name) {
  if (!commit)
    return read_below(tree->folder, name);
  g_autofree char *blob = g_strconcat(commit, ":./", name, nullptr);
  return GIT(tree, nullptr, "cat-file", "blob", blob);
}

char *tree_commit(const Tree *tree, const char *revision, GError **error) {
  g_autofree char *peeled = g_strconcat(revision, "^{commit}", nullptr);
  g_autofree char *tracked = GIT(tree, error, "cat-file", "-e", "HEAD:./lib");
  if (!tracked || !tree->top) {
    g_prefix_error(error,
                   "%s is not a git work tree that has LLVM's sources committed: ", tree->folder);
    return nullptr;
  }
  char *commit = only_line(
      GIT(tree, nullptr, "rev-parse", "--verify", "--short=12", "--end-of-options", peeled));
  if (!commit)
    fail(error, "%s has no commit '%s'", tree->top, revision);
  return commit;
}

char *tree_origin(const Tree *tree, const char *commit, GError **error) {
  const char *version_file = nullptr;
  g_free(read_version(tree, "MAJOR", &version_file));
  g_autofree char *suffix = read_version(tree, "SUFFIX", nullptr);
  g_autofree char *tag = g_strconcat("refs/tags/llvmorg-", tree->version, nullptr);
  const char *const upstreams[] = {tag, "upstream/main", "origin/main", "@{upstream}"};
  size_t count = g_strcmp0(suffix, "git") == 0 ? G_N_ELEMENTS(upstreams) : 1;
  char *origin = nullptr;
  for (size_t i = 0; i < count && !origin; i++)
    origin = only_line(GIT(tree, nullptr, "merge-base", upstreams[i], commit));
  if (!origin && version_file)
    origin = only_line(GIT(tree, nullptr, "log", "-1", "--no-show-signature", "--format=%H",
                           "-Gset\\(LLVM_VERSION_", commit, "--", version_file));
  return origin ? origin
                : only_line(GIT(tree, error, "rev-list", "-1", "--max-parents=0", commit, "--"));
}

// These options keep the user's git settings from changing the output.
#define DIFF "diff", "--no-renames", "--no-relative", "--no-ext-diff", "--no-textconv", "--no-color"

GPtrArray *tree_changed_paths(const Tree *tree, const char *from, const char *to, GError **error) {
  g_autofree char *tracked = GIT(tree, error, DIFF, "--name-only", from, to ? to : "--");
  g_autofree char *untracked = nullptr;
  if (!tracked || (!to && !(untracked = GIT(tree, error, "-C", tree->top, "ls-files", "--others",
                                            "--exclude-standard"))))
    return nullptr;
  GPtrArray *paths = words_new();
  add_paths(paths, tracked);
  add_paths(paths, untracked);
  words_sort_unique(paths);
  return paths;
}

char *tree_diff(const Tree *tree, const char *from, const char *to, const char *name,
                GError **error) {
  g_autofree char *range = g_strconcat(from, to ? ".." : "", to, nullptr);
  return GIT(tree, error, DIFF, "--text", "--unified=0", "--inter-hunk-context=0",
             "--ignore-cr-at-eol", range, "--", name);
}

GPtrArray *tree_search(const Tree *tree, const char *text) {
  g_autofree char *output = GIT(tree, nullptr, "grep", "--untracked", "--no-color",
                                "--no-full-name", "-lF", "-e", text, "--", "lib");
  GPtrArray *names = words_new();
  add_paths(names, output);
  return names;
}
