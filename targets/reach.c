#include "targets/reach.h"

#include "targets/libraries.h"
#include "targets/overlay.h"
#include "targets/process.h"
#include "targets/symbol_graph.h"

#include <string.h>

enum { FEWEST_PASSES = 4, MOST_PASSES = 12 };

typedef struct Pass {
  unsigned node;        // its `run` method
  GPtrArray *pipelines; // the pass alone, then with each of its switches
} Pass;

typedef struct Reach {
  SymbolGraph *graph;
  GArray *passes;
  // For each node, its distance from the adapter without passes, from the whole adapter, and from
  // the nearest pass.
  uint8_t *from_steps, *from_adapter, *from_passes;
} Reach;

static GArray *nodes_new() {
  return g_array_new(false, false, sizeof(unsigned));
}

static unsigned find_symbol(const Reach *reach, const char *name) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(symbol_graph_symbols(reach->graph), name));
}

// --- The pass registry

// The nodes of the methods llvm::CLASS::run, by CLASS.
static GHashTable *find_run_methods(const SymbolGraph *graph) {
  static const char start[] = "_ZN4llvm";
  GHashTable *methods = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
  GHashTableIter symbols;
  g_hash_table_iter_init(&symbols, symbol_graph_symbols(graph));
  for (void *name, *node; g_hash_table_iter_next(&symbols, &name, &node);) {
    char *class = nullptr;
    size_t length = g_str_has_prefix(name, start)
                        ? g_ascii_strtoull((char *)name + strlen(start), &class, 10)
                        : 0;
    if (length && length < strlen(class) && g_str_has_prefix(class + length, "3runE") &&
        strstr(class, "AnalysisManager"))
      g_hash_table_insert(methods, g_strndup(class, length), node);
  }
  return methods;
}

// `details` is the rest of the entry. Its last strings list the parameters, as in "a;no-a;b=N".
static GPtrArray *write_pipelines(const char *level, const char *name, const char *details) {
  // LLVM's parser knows which adaptor a loop pass needs.
  const char *open = strcmp(level, "CGSCC") == 0      ? "cgscc("
                     : strcmp(level, "FUNCTION") == 0 ? "function("
                                                      : "";
  const char *close = *open ? ")" : "";
  GPtrArray *pipelines = words_new();
  g_ptr_array_add(pipelines, g_strconcat(open, name, close, nullptr));
  g_auto(GStrv) pieces = g_regex_split_simple("\"\\s*\"", details, G_REGEX_RAW, 0);
  g_autofree char *joined = g_strjoinv("", pieces);
  const char *list = strchr(joined, '"');
  g_auto(GStrv) parameters = g_strsplit_set(list ? list : "", "\";", -1);
  for (char **parameter = parameters; *parameter; parameter++)
    if (g_regex_match_simple("^(?!no-)\\w[\\w-]*\\z", *parameter, G_REGEX_RAW, 0))
      g_ptr_array_add(pipelines, g_strconcat(open, name, "<", *parameter, ">", close, nullptr));
  return pipelines;
}

static void clear_pass(void *pass) {
  g_ptr_array_unref(((Pass *)pass)->pipelines);
}

static GArray *read_passes(const SymbolGraph *graph, const char *registry) {
  GArray *passes = g_array_new(false, false, sizeof(Pass));
  g_array_set_clear_func(passes, clear_pass);
  g_autoptr(GHashTable) methods = find_run_methods(graph);
  g_autoptr(GRegex) entry = g_regex_new(
      "^(MODULE|CGSCC|FUNCTION|LOOP|LOOPNEST)_PASS\\w*\\(\\s*\"([^\"]+)\",\\s*\"?(\\w+)\"?(.*?)"
      "(?=^\\S)",
      G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_DOTALL, 0, nullptr);
  g_autoptr(GMatchInfo) match = nullptr;
  for (g_regex_match(entry, registry, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, nullptr)) {
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    const char *level = parts[1], *name = parts[2], *class = parts[3], *details = parts[4];
    unsigned node = GPOINTER_TO_UINT(g_hash_table_lookup(methods, class));
    // Left out: passes that print, write files or start viewers, those that fail on purpose, and
    // those that need a TargetMachine, which the adapter does not have.
    if (node && !g_regex_match_simple("print|dump|^(dot|view|trigger)-|-dot$|gcov", name, 0, 0) &&
        !g_regex_match_simple("\\bTM\\b", details, G_REGEX_RAW, 0))
      g_array_append_vals(passes, &(Pass){node, write_pipelines(level, name, details)}, 1);
  }
  return passes;
}

// --- One changed object

// Adds the pipelines of the passes nearest to the nodes. Returns whether any pass reaches them.
static bool add_nearest_passes(const Reach *reach, const GArray *nodes, GPtrArray *pipelines) {
  g_autofree uint8_t *distances = symbol_graph_distances(reach->graph, nodes, TO_CALLERS);
  unsigned count = 0;
  for (unsigned distance = 0; distance < UNREACHABLE && count < FEWEST_PASSES; distance++) {
    for (unsigned i = 0; i < reach->passes->len && count < MOST_PASSES; i++) {
      const Pass *pass = &g_array_index(reach->passes, Pass, i);
      if (distances[pass->node] != distance)
        continue;
      count++;
      for (unsigned j = 0; j < (distance ? 1 : pass->pipelines->len); j++)
        if (!words_hold(pipelines, pass->pipelines->pdata[j]))
          words_add(pipelines, pass->pipelines->pdata[j], nullptr);
    }
    if (count && !distance)
      break; // the patch is to a pass itself
  }
  return count;
}

// The nodes of the sections that the adapter links. If `before` is given, only those with code that
// no section in `before` has.
static GArray *linked_sections(const Reach *reach, const GArray *sections, const GArray *before) {
  g_autoptr(GHashTable) old = g_hash_table_new(g_int64_hash, g_int64_equal);
  for (unsigned i = 0; before && i < before->len; i++)
    g_hash_table_add(old, &g_array_index(before, Section, i).code);
  GArray *nodes = nodes_new();
  for (unsigned i = 0; i < sections->len; i++) {
    const Section *section = &g_array_index(sections, Section, i);
    if (reach->from_adapter[section->node] != UNREACHABLE &&
        (!before || (section->code && !g_hash_table_contains(old, &section->code))))
      g_array_append_val(nodes, section->node);
  }
  return nodes;
}

static bool any_is_nearer_to_a_pass(const Reach *reach, const GArray *nodes) {
  for (unsigned i = 0; i < nodes->len; i++) {
    unsigned node = g_array_index(nodes, unsigned, i);
    if (reach->from_passes[node] < reach->from_steps[node] ||
        reach->from_steps[node] == UNREACHABLE)
      return true;
  }
  return false;
}

static uint8_t least(const uint8_t *distances, const GArray *nodes) {
  uint8_t result = UNREACHABLE;
  for (unsigned i = 0; i < nodes->len; i++)
    result = MIN(result, distances[g_array_index(nodes, unsigned, i)]);
  return result;
}

// Returns whether the object needs passes.
static bool follow_unit(const Reach *reach, Patch *patch, const Unit *unit, const GArray *sections,
                        const GArray *before) {
  g_autoptr(GArray) all = linked_sections(reach, sections, nullptr);
  g_autoptr(GArray) changed = linked_sections(reach, sections, before);
  bool is_patched = false;
  for (unsigned i = 0; all->len && i < patch->files->len; i++) {
    PatchFile *file = patch->files->pdata[i];
    if (unit_has_file(unit, file->name))
      is_patched = file->linked = true;
  }
  // Where no function differs, as when only a table does, the file counts as a whole.
  uint8_t from_steps = least(reach->from_steps, all);
  if (!is_patched ||
      !(changed->len ? any_is_nearer_to_a_pass(reach, changed)
                     : from_steps == UNREACHABLE || least(reach->from_passes, all) < from_steps))
    return false;
  // A pass does not call an analysis directly. It names the analysis's key, which lies in the same
  // file, so the whole file is tried next.
  if (!add_nearest_passes(reach, changed, patch->pipelines))
    add_nearest_passes(reach, all, patch->pipelines);
  return true;
}

// --- The whole patch

static void clear_contents(void *contents) {
  g_array_unref(((ObjectContents *)contents)->sections);
  g_ptr_array_unref(((ObjectContents *)contents)->definitions);
}

// The ObjectContents of each unit of the overlay.
static GArray *add_overlay(SymbolGraph *graph, const Build *build, const GPtrArray *overlay,
                           GError **error) {
  g_autoptr(GArray) all = g_array_new(false, false, sizeof(ObjectContents));
  g_array_set_clear_func(all, clear_contents);
  for (unsigned i = 0; i < overlay->len; i++) {
    ObjectContents contents = {g_array_new(false, false, sizeof(Section)), g_ptr_array_new()};
    g_array_append_val(all, contents);
    const Unit *unit = overlay->pdata[i];
    if (!symbol_graph_add(graph, build_object(build, unit->main), &contents, error))
      return nullptr;
  }
  return g_steal_pointer(&all);
}

static bool measure(Reach *reach, const Target *target, const Build *build, const char *registry,
                    GError **error) {
  const char *passes_object = build_object(build, BUILD_PASSES_UNIT);
  g_autoptr(GPtrArray) paths = libraries_list(target, passes_object, target->overlay, error);
  if (!paths)
    return false;
  words_add(paths, build_object(build, BUILD_ADAPTER_UNIT), nullptr);
  for (unsigned i = 0; i < paths->len; i++)
    if (!symbol_graph_add(reach->graph, paths->pdata[i], nullptr, error))
      return false;
  g_autoptr(GArray) starts = nodes_new();
  g_array_append_vals(starts, &(unsigned){find_symbol(reach, "irshake_adapter")}, 1);
  // Adding an object adds nodes, and keeps the numbers of the others.
  reach->from_steps = symbol_graph_distances(reach->graph, starts, TO_CALLEES);
  if (passes_object && !symbol_graph_add(reach->graph, passes_object, nullptr, error))
    return false;
  reach->from_adapter = symbol_graph_distances(reach->graph, starts, TO_CALLEES);
  reach->passes = read_passes(reach->graph, registry ? registry : "");
  g_array_set_size(starts, 0);
  for (unsigned i = 0; i < reach->passes->len; i++)
    g_array_append_val(starts, g_array_index(reach->passes, Pass, i).node);
  reach->from_passes = symbol_graph_distances(reach->graph, starts, TO_CALLEES);
  return true;
}

static bool is_defined(const GArray *objects, const char *name) {
  for (unsigned i = 0; i < objects->len; i++)
    if (words_hold(g_array_index(objects, ObjectContents, i).definitions, name))
      return true;
  return false;
}

// The linker would quietly take the removed definition from the build's own library.
static bool check_removals(const Reach *reach, const Unit *unit, const GPtrArray *before,
                           const GArray *objects, GError **error) {
  for (unsigned i = 0; i < before->len; i++) {
    unsigned node = find_symbol(reach, before->pdata[i]);
    if (node && reach->from_adapter[node] != UNREACHABLE && !is_defined(objects, before->pdata[i]))
      return fail(error,
                  "%s no longer defines %s, which is still used. If that is as it should "
                  "be, " OVERLAY_WAY_OUT,
                  unit->main, (const char *)before->pdata[i]);
  }
  return true;
}

static void reach_clear(Reach *reach) {
  symbol_graph_free(reach->graph);
  g_clear_pointer(&reach->passes, g_array_unref);
  g_free(reach->from_steps);
  g_free(reach->from_adapter);
  g_free(reach->from_passes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reach, reach_clear)

bool reach_find(Patch *patch, const Build *subject, const Build *baseline, const char *registry,
                bool *needs_passes, GError **error) {
  const GPtrArray *units = patch->subject->overlay;
  g_auto(Reach) reach = {.graph = symbol_graph_new()};
  g_autoptr(SymbolGraph) old_graph = symbol_graph_new();
  g_autoptr(GArray) after = add_overlay(reach.graph, subject, units, error);
  g_autoptr(GArray) before = after ? add_overlay(old_graph, baseline, units, error) : nullptr;
  if (!before || !measure(&reach, patch->subject, subject, registry, error))
    return false;
  *needs_passes = false;
  for (unsigned i = 0; i < units->len; i++) {
    const ObjectContents *old = &g_array_index(before, ObjectContents, i);
    if (!check_removals(&reach, units->pdata[i], old->definitions, after, error))
      return false;
    *needs_passes |= follow_unit(&reach, patch, units->pdata[i],
                                 g_array_index(after, ObjectContents, i).sections, old->sections);
  }
  // Code that no single pass calls, such as the code that builds pipelines, may be reached by a
  // whole pipeline.
  if (*needs_passes && !patch->pipelines->len)
    words_add(patch->pipelines, "default<O2>", nullptr);
  return true;
}
