#include "targets/added.h"

#include "targets/overlay.h"
#include "targets/stock.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static const char group[] = "target";

static char *definitions_folder() {
  const char *folder = g_getenv("IRSHAKE_CONFIG");
  return folder && *folder
             ? g_build_filename(folder, "targets", nullptr)
             : g_build_filename(g_get_user_config_dir(), "irshake", "targets", nullptr);
}

static char *definition_path(const char *name) {
  g_autofree char *folder = definitions_folder();
  return g_strconcat(folder, "/", name, ".ini", nullptr);
}

// A name must not read as a release, a path or an option.
static bool is_valid_name(const char *name) {
  return g_regex_match_simple("^(?![0-9]+\\z)[A-Za-z0-9][A-Za-z0-9_.+-]{0,63}\\z", name, 0, 0);
}

GPtrArray *added_names(GError **error) {
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *path = definitions_folder();
  if (!g_file_test(path, G_FILE_TEST_EXISTS))
    return g_steal_pointer(&names);
  g_autoptr(GDir) folder = g_dir_open(path, 0, error);
  if (!folder)
    return nullptr;
  for (const char *file; (file = g_dir_read_name(folder));)
    if (g_str_has_suffix(file, ".ini"))
      g_ptr_array_add(names, g_strndup(file, strlen(file) - strlen(".ini")));
  return g_steal_pointer(&names);
}

bool added_exists(const char *name) {
  g_autofree char *path = definition_path(name);
  return g_file_test(path, G_FILE_TEST_EXISTS) && is_valid_name(name);
}

static Target *define(const char *name, const TargetDefinition *definition, GError **error) {
  g_autoptr(Target) target = stock_find(definition->llvm, error);
  if (!target)
    return nullptr;
  if (!definition->source &&
      (definition->coverage || (definition->assertions && !target->assertions))) {
    fail(error, "--assertions and --coverage recompile parts of LLVM, so they need --source DIR");
    return nullptr;
  }
  g_autoptr(Tree) tree = definition->source ? tree_open(definition->source, error) : nullptr;
  if (definition->source && !(tree && overlay_attach(target, tree, error)))
    return nullptr;
  g_free(target->name);
  target->name = g_strdup(name);
  target->added = true;
  target->assertions |= definition->assertions;
  target->coverage = definition->coverage;
  return g_steal_pointer(&target);
}

// Paths are escaped, because a key file holds only UTF-8.
static void set_path(GKeyFile *file, const char *key, const char *path) {
  g_autofree char *escaped = g_uri_escape_string(path, "/~+", true);
  g_key_file_set_value(file, group, key, escaped);
}

static char *get_path(GKeyFile *file, const char *key) {
  g_autofree char *escaped = g_key_file_get_value(file, group, key, nullptr);
  return g_uri_unescape_string(escaped, nullptr);
}

static Target *read_definition(const char *name, const char *path, GError **error) {
  g_autoptr(GKeyFile) file = g_key_file_new();
  if (!g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, error))
    return nullptr;
  g_autofree char *llvm = get_path(file, "llvm");
  g_autofree char *source = get_path(file, "source");
  if (!llvm) {
    fail(error, "the key 'llvm' is missing");
    return nullptr;
  }
  TargetDefinition definition = {
      .llvm = llvm,
      .source = source,
      .assertions = g_key_file_get_boolean(file, group, "assertions", nullptr),
      .coverage = g_key_file_get_boolean(file, group, "coverage", nullptr)};
  return define(name, &definition, error);
}

Target *added_read(const char *name, GError **error) {
  g_autofree char *path = definition_path(name);
  Target *target = read_definition(name, path, error);
  if (!target)
    g_prefix_error(error, "target %s (%s): ", name, path);
  return target;
}

static char *print_definition(const Target *target, bool assertions) {
  g_autoptr(GKeyFile) file = g_key_file_new();
  set_path(file, "llvm", target->prefix);
  if (target->source)
    set_path(file, "source", target->source);
  g_key_file_set_boolean(file, group, "assertions", assertions);
  g_key_file_set_boolean(file, group, "coverage", target->coverage);
  return g_key_file_to_data(file, nullptr, nullptr);
}

Target *target_add(const char *name, const TargetDefinition *definition, GError **error) {
  if (!is_valid_name(name)) {
    fail(error,
         "'%s' cannot name a target: use up to 64 letters, digits and _.+-, start with a letter or "
         "a digit, and not digits alone",
         name);
    return nullptr;
  }
  g_autoptr(Target) target = define(name, definition, error);
  if (!target)
    return nullptr;
  g_autofree char *folder = definitions_folder();
  g_autofree char *path = definition_path(name);
  g_autofree char *text = print_definition(target, definition->assertions);
  g_autofree char *old_text = nullptr;
  if (g_file_get_contents(path, &old_text, nullptr, nullptr) && strcmp(old_text, text) != 0) {
    fail(error, "target %s exists; 'irshake targets remove %s' frees the name", name, name);
    return nullptr;
  }
  if (g_mkdir_with_parents(folder, 0777) != 0) {
    fail(error, "%s: %s (IRSHAKE_CONFIG chooses another folder)", folder, g_strerror(errno));
    return nullptr;
  }
  if (!target_load(target, error) || !g_file_set_contents(path, text, -1, error))
    return nullptr;
  return g_steal_pointer(&target);
}

bool target_remove(const char *name, GError **error) {
  if (!added_exists(name))
    return fail(error, "no target was added under the name '%s'", name);
  g_autofree char *path = definition_path(name);
  return unlink(path) == 0 || fail(error, "%s: %s", path, g_strerror(errno));
}
