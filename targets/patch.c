#include "targets/patch.h"

#include "targets/find.h"
#include "targets/libraries.h"
#include "targets/line_map.h"
#include "targets/overlay.h"
#include "targets/process.h"
#include "targets/reach.h"

#include <stdio.h>
#include <string.h>

// --- Sets of lines

static GArray *lines_new() {
  return g_array_new(false, false, sizeof(unsigned));
}

static int compare_lines(gconstpointer first, gconstpointer second) {
  unsigned a = *(const unsigned *)first, b = *(const unsigned *)second;
  return (a > b) - (a < b);
}

static void sort_unique(GArray *lines) {
  g_array_sort(lines, compare_lines);
  unsigned *line = (unsigned *)lines->data, count = 0;
  for (unsigned i = 0; i < lines->len; i++)
    if (!count || line[i] != line[count - 1])
      line[count++] = line[i];
  g_array_set_size(lines, count);
}

static bool holds_line(const GArray *lines, unsigned line) {
  return g_array_binary_search((GArray *)lines, &line, compare_lines, nullptr);
}

// --- Reading

static void file_free(void *data) {
  PatchFile *file = data;
  g_free(file->name);
  g_array_unref(file->lines);
  g_free(file);
}

static bool is_blank_or_comment(const char *line) {
  return g_regex_match_simple("^[\\s{}]*(//.*)?$", line, G_REGEX_RAW, 0);
}

static GStrv read_lines(const Tree *tree, const char *name) {
  g_autofree char *text = tree_read(tree, nullptr, name);
  return g_strsplit(text ? text : "", "\n", -1);
}

static bool read_changed_lines(const Tree *tree, const char *commit, PatchFile *file,
                               GError **error) {
  g_autofree char *old_text = tree_read(tree, commit, file->name);
  g_auto(GStrv) lines = read_lines(tree, file->name);
  unsigned count = g_strv_length(lines);
  count -= count && !*lines[count - 1];
  g_autofree char *diff = old_text ? tree_diff(tree, commit, nullptr, file->name, error)
                                   : g_strdup_printf("\n@@ -0,0 +1,%u @@", count);
  for (char *hunk = diff; hunk && (hunk = strstr(hunk, "\n@@ -"));) {
    unsigned first = (unsigned)g_ascii_strtoull(strchr(hunk, '+') + 1, &hunk, 10);
    unsigned length = *hunk == ',' ? (unsigned)g_ascii_strtoull(hunk + 1, nullptr, 10) : 1;
    for (unsigned line = first; line < first + length; line++)
      g_array_append_val(file->lines, line);
    if (length || first > count)
      continue;
    // Lines were deleted after `first`.
    unsigned before = first, after = first + 1;
    while (before && is_blank_or_comment(lines[before - 1]))
      before--;
    while (after <= count && is_blank_or_comment(lines[after - 1]))
      after++;
    if (before)
      g_array_append_val(file->lines, before);
    if (after <= count)
      g_array_append_val(file->lines, after);
  }
  sort_unique(file->lines);
  return diff;
}

Patch *patch_read(const char *folder, const char *since, const char *llvm, GError **error) {
  g_autoptr(Patch) patch = g_new(Patch, 1);
  *patch = (Patch){.files = g_ptr_array_new_with_free_func(file_free),
                   .ignored = words_new(),
                   .pipelines = words_new()};
  g_autoptr(Tree) tree = tree_open(folder, error);
  g_autoptr(GPtrArray) names = words_new();
  if (!tree || !(patch->commit = tree_commit(tree, since ? since : "HEAD", error)) ||
      !(patch->subject = target_find_overlay(tree, nullptr, llvm, error)) ||
      !(patch->baseline = target_find_overlay(tree, patch->commit, llvm, error)) ||
      !overlay_add_changes(tree, patch->commit, names, patch->ignored, error))
    return nullptr;
  for (unsigned i = 0; i < names->len; i++) {
    PatchFile *file = g_new(PatchFile, 1);
    *file = (PatchFile){.name = g_strdup(names->pdata[i]), .lines = lines_new()};
    g_ptr_array_add(patch->files, file);
    if (!read_changed_lines(tree, patch->commit, file, error))
      return nullptr;
  }
  if (!overlay_add_committed(tree, patch->commit, patch->subject, names, error))
    return nullptr;
  g_autoptr(GString) remarks = g_string_new(nullptr);
  overlay_remark_on_version(tree, patch->subject, remarks);
  fputs(remarks->str, stderr);
  patch->subject->overlay = overlay_units(tree, nullptr, names);
  patch->baseline->overlay = overlay_units(tree, patch->commit, names);
  return g_steal_pointer(&patch);
}

void patch_free(Patch *patch) {
  target_free(patch->subject);
  target_free(patch->baseline);
  g_free(patch->commit);
  g_ptr_array_unref(patch->files);
  g_ptr_array_unref(patch->ignored);
  g_ptr_array_unref(patch->pipelines);
  g_free(patch->nearness);
  g_clear_pointer(&patch->code, g_array_unref);
  g_free(patch);
}

// --- Coverage

// In LLVM's style only the first and last lines of a definition start in the first column.
static bool is_outermost(const char *line) {
  return *line && !strchr(" \t\r#", *line);
}

// The nearest line with code in the same definition, or 0. A line has no code if it ends a
// long statement, or if the optimizer has removed it or merged it with another.
static unsigned find_stand_in(const GArray *with_code, char **text, unsigned count, unsigned line) {
  unsigned above = line, below = line;
  while (!holds_line(with_code, above) && above > 1 && !is_outermost(text[above - 1]))
    above--;
  while (!holds_line(with_code, below) && below < count && !is_outermost(text[below]))
    below++;
  if (!holds_line(with_code, below))
    return holds_line(with_code, above) ? above : 0;
  return holds_line(with_code, above) && line - above <= below - line ? above : below;
}

static void mark_changed_lines(Patch *patch, const Tree *tree, unsigned index) {
  const PatchFile *file = patch->files->pdata[index];
  const LineEdge *code = (const LineEdge *)patch->code->data;
  g_autoptr(GArray) with_code = lines_new();
  for (unsigned i = 0; i < patch->code->len; i++)
    if (code[i].file == index)
      g_array_append_val(with_code, code[i].line);
  sort_unique(with_code);

  g_auto(GStrv) text = read_lines(tree, file->name);
  unsigned count = g_strv_length(text);
  g_autoptr(GArray) stand_ins = lines_new();
  bool at_file_scope = false; // a changed table or constant may matter to any function
  for (unsigned i = 0; i < file->lines->len; i++) {
    unsigned line = g_array_index(file->lines, unsigned, i);
    if (line > count) // the file was edited again meanwhile
      break;
    unsigned stand_in = find_stand_in(with_code, text, count, line);
    if (stand_in)
      g_array_append_val(stand_ins, stand_in);
    else if (!is_blank_or_comment(text[line - 1]) && !g_str_has_prefix(text[line - 1], "#include"))
      at_file_scope = true;
  }
  sort_unique(stand_ins);

  for (unsigned i = 0; i < patch->code->len; i++) {
    if (code[i].file != index || code[i].edge == NO_EDGE)
      continue;
    uint8_t *nearness = &patch->nearness[code[i].edge];
    if (holds_line(stand_ins, code[i].line))
      *nearness = NEAR_CHANGED_LINE;
    else if (at_file_scope)
      *nearness = MAX(*nearness, NEAR_CHANGED_FUNCTION);
  }
}

// In the table of edges, those of one function are consecutive, and a flag marks the first.
static void mark_changed_functions(const Target *target, uint8_t *nearness) {
  for (size_t begin = 0, end = 0; begin < target->edge_count; begin = end) {
    for (end = begin + 1; end < target->edge_count && !(target->edge_table[2 * end + 1] & 1);)
      end++;
    if (memchr(nearness + begin, NEAR_CHANGED_LINE, end - begin))
      for (size_t i = begin; i < end; i++)
        nearness[i] = MAX(nearness[i], NEAR_CHANGED_FUNCTION);
  }
}

static bool map_edges(Patch *patch, const Tree *tree, GError **error) {
  const Target *subject = patch->subject;
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (unsigned i = 0; i < patch->files->len; i++)
    g_ptr_array_add(names, ((PatchFile *)patch->files->pdata[i])->name);
  if (!(patch->code = line_map_read(subject, names, error)))
    return false;
  patch->nearness = g_malloc0(subject->edge_count + 1);
  for (unsigned i = 0; i < names->len; i++)
    mark_changed_lines(patch, tree, i);
  mark_changed_functions(subject, patch->nearness);
  return true;
}

void patch_coverage(const Patch *patch, const PatchFile *file, const uint8_t *hit, GArray *code,
                    GArray *unreached) {
  g_autoptr(GArray) with_code = lines_new();
  g_autoptr(GArray) reached = lines_new();
  for (unsigned i = 0; i < patch->code->len; i++) {
    const LineEdge *entry = &g_array_index(patch->code, LineEdge, i);
    if (patch->files->pdata[entry->file] != file || !holds_line(file->lines, entry->line))
      continue;
    g_array_append_val(with_code, entry->line);
    if (entry->ran_at_load || (entry->edge != NO_EDGE && hit[entry->edge]))
      g_array_append_val(reached, entry->line);
  }
  sort_unique(with_code);
  sort_unique(reached);
  g_array_append_vals(code, with_code->data, with_code->len);
  for (unsigned i = 0; i < with_code->len; i++)
    if (!holds_line(reached, g_array_index(with_code, unsigned, i)))
      g_array_append_val(unreached, g_array_index(with_code, unsigned, i));
}

// --- Loading

// Builds the subject and the baseline as far as `stage`. Returns the two Builds in that order.
static GPtrArray *build_both(const Patch *patch, BuildStage stage, GError **error) {
  const Target *const sides[] = {patch->subject, patch->baseline};
  g_autoptr(GPtrArray) builds = g_ptr_array_new_with_free_func((GDestroyNotify)build_free);
  for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
    Build *build = build_plan(sides[i], error);
    if (!build)
      return nullptr;
    g_ptr_array_add(builds, build);
  }
  return build_run((Build **)builds->pdata, builds->len, stage, error) ? g_steal_pointer(&builds)
                                                                       : nullptr;
}

bool patch_load(Patch *patch, GError **error) {
  Target *subject = patch->subject, *baseline = patch->baseline;
  g_autoptr(Tree) tree = tree_open(subject->source, error);
  if (!tree)
    return false;
  g_autofree char *registry = tree_read(tree, nullptr, "lib/Passes/PassRegistry.def");
  // Only the objects tell whether the patch needs passes, so they are compiled as if it did.
  bool wants_passes = subject->passes, needs_passes = false;
  subject->passes = baseline->passes = libraries_have(subject->library_folder, "Passes");
  g_autoptr(GPtrArray) objects = build_both(patch, BUILD_OBJECTS, error);
  if (!objects ||
      !reach_find(patch, objects->pdata[0], objects->pdata[1], registry, &needs_passes, error))
    return false;
  subject->passes = baseline->passes = wants_passes || needs_passes;
  g_autoptr(GPtrArray) adapters = build_both(patch, BUILD_ADAPTER, error);
  return adapters && target_load(subject, error) && target_load(baseline, error) &&
         (!subject->coverage || map_edges(patch, tree, error));
}
