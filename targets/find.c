#include "targets/find.h"

#include "targets/added.h"
#include "targets/overlay.h"
#include "targets/stock.h"
#include "targets/toolchain.h"

#include <stdio.h>
#include <string.h>

static int compare_targets(gconstpointer first, gconstpointer second) {
  const Target *a = *(Target *const *)first, *b = *(Target *const *)second;
  if (a->release != b->release)
    return a->release < b->release ? -1 : 1;
  // The sort is stable, so the stock builds of one release stay in the order of preference.
  return a->added && b->added ? strcmp(a->name, b->name) : a->added - b->added;
}

GPtrArray *target_list(GError **error) {
  g_autoptr(GPtrArray) names = added_names(error);
  if (!names)
    return nullptr;
  GPtrArray *targets = stock_list();
  for (unsigned i = 0; i < names->len; i++) {
    // An added target whose LLVM or source is gone must not hide the other targets.
    g_autoptr(GError) problem = nullptr;
    Target *target = added_read(names->pdata[i], &problem);
    if (target)
      g_ptr_array_add(targets, target);
    else
      fprintf(stderr, "irshake: warning: %s\n", problem->message);
  }
  g_ptr_array_sort(targets, compare_targets);
  return targets;
}

Target *target_find_overlay(const Tree *tree, const char *commit, const char *llvm,
                            GError **error) {
  g_autofree char *release = tree->release ? g_strdup_printf("%u", tree->release) : nullptr;
  g_autoptr(Target) target = llvm ? target_find(llvm, error) : stock_find(release, error);
  if (!target || !overlay_attach(target, tree, error))
    return nullptr;
  // A monorepo is named by its root, and any other tree by its llvm/ folder.
  const char *folder = g_strcmp0(tree->prefix, "llvm/") == 0 ? tree->top : tree->folder;
  g_free(target->name);
  target->name = g_strconcat(folder, commit ? "@" : "", commit, nullptr);
  g_free(target->commit);
  target->commit = g_strdup(commit);
  target->added = false;
  target->coverage = toolchain_has_clang();
  return g_steal_pointer(&target);
}

static Target *find_in_tree(const char *folder, const char *revision, GError **error) {
  g_autoptr(Tree) tree = tree_open(folder, error);
  g_autofree char *commit = tree && revision ? tree_commit(tree, revision, error) : nullptr;
  return tree && (commit || !revision) ? target_find_overlay(tree, commit, nullptr, error)
                                       : nullptr;
}

Target *target_find(const char *specification, GError **error) {
  if (specification && added_exists(specification))
    return added_read(specification, error);
  if (!specification || !specification[strspn(specification, "0123456789")])
    return stock_find(specification, error);
  if (tree_is_at(specification))
    return find_in_tree(specification, nullptr, error);
  if (!g_file_test(specification, G_FILE_TEST_IS_DIR)) {
    const char *at = strrchr(specification, '@');
    g_autofree char *folder = at ? g_strndup(specification, (size_t)(at - specification)) : nullptr;
    if (folder && tree_is_at(folder))
      return find_in_tree(folder, at + 1, error);
    fail(error, "'%s' is no major version, folder or added target; see 'irshake targets'",
         specification);
    return nullptr;
  }
  return stock_find(specification, error);
}
