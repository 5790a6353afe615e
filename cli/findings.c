#include "cli/findings.h"

#include "cli/command.h"
#include "cli/output.h"
#include "core/printable.h"
#include "results/describe.h"

json_t *findings_json(const FindingSummary *finding) {
  return json_pack(
      "{s:I, s:o, s:o, s:o, s:I, s:f, s:s, s:o, s:b, s:s, s:b, s:o, s:o, s:o, s:s?, s:o}", "id",
      (json_int_t)finding->id, "signature", output_string(finding->signature), "oracle",
      output_string(finding->oracle), "llvm", output_string(finding->llvm), "count",
      (json_int_t)finding->count, "first_seen_s", finding->first_seen_s, "status",
      mark_name(finding->mark), "url", output_string(finding->url), "reproducible",
      finding->reproducibility == REPRO_REPRODUCIBLE, "reproducibility",
      reproducibility_name(finding->reproducibility), "reduced", finding->reduced, "symptom",
      output_string(finding->symptom), "known", output_string(finding->known), "report",
      output_string(finding->report), "change", change_name(finding->change), "duplicate_of",
      finding->duplicate_of ? json_integer(finding->duplicate_of) : json_null());
}

enum { COLUMN_COUNT = 8 };

static const struct {
  const char *title;
  bool is_number;
} columns[COLUMN_COUNT] = {{"ID", true},      {"STATUS", false},   {"COUNT", true},
                           {"FIRST", true},   {"LLVM", false},     {"CASE", false},
                           {"ORACLE", false}, {"SIGNATURE", false}};

// The signature, with the change, the duplicate and the public report if there are any.
static char *describe_name(const FindingSummary *finding) {
  g_autoptr(GString) text = g_string_new(finding->signature);
  if (finding->change)
    g_string_append_printf(text, " (%s)", change_name(finding->change));
  if (finding->duplicate_of)
    g_string_append_printf(text, " (same as %" G_GINT64_FORMAT ")", finding->duplicate_of);
  if (finding->report)
    g_string_append_printf(text, "  %s", finding->report);
  return printable_line(text->str);
}

static void add_row(GPtrArray *cells, const FindingSummary *finding) {
  g_ptr_array_add(cells, g_strdup_printf("%" G_GINT64_FORMAT, finding->id));
  g_ptr_array_add(
      cells,
      g_strdup(finding->known && finding->mark == MARK_NEW ? "known" : mark_name(finding->mark)));
  g_ptr_array_add(cells, g_strdup_printf("%" G_GUINT64_FORMAT, finding->count));
  g_ptr_array_add(cells, describe_seconds(finding->first_seen_s));
  g_ptr_array_add(cells, printable_line(finding->llvm));
  g_ptr_array_add(cells, g_strdup(reproducibility_name(finding->reproducibility)));
  g_ptr_array_add(cells, printable_line(finding->oracle));
  g_ptr_array_add(cells, describe_name(finding));
}

static void print_table(const GPtrArray *findings) {
  g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
  for (int column = 0; column < COLUMN_COUNT; column++)
    g_ptr_array_add(cells, g_strdup(columns[column].title));
  for (unsigned i = 0; i < findings->len; i++)
    add_row(cells, findings->pdata[i]);

  long widths[COLUMN_COUNT] = {};
  for (unsigned i = 0; i < cells->len; i++) {
    long width = g_utf8_strlen(cells->pdata[i], -1);
    widths[i % COLUMN_COUNT] = MAX(widths[i % COLUMN_COUNT], width);
  }
  for (unsigned i = 0; i < cells->len; i++) {
    const char *cell = cells->pdata[i];
    unsigned column = i % COLUMN_COUNT;
    int padding = (int)(widths[column] - g_utf8_strlen(cell, -1));
    if (column == COLUMN_COUNT - 1)
      puts(cell);
    else if (columns[column].is_number)
      printf("%*s%s  ", padding, "", cell);
    else
      printf("%s%*s  ", cell, padding, "");
  }
}

static Status run(const Invocation *invocation, GError **error) {
  g_autoptr(Store) store = store_open(invocation->db, STORE_READ, error);
  g_autoptr(FindingList) list = store ? store_list(store, error) : nullptr;
  if (!list)
    return STATUS_ERROR;
  bool all = option_given(invocation, "all");
  g_autoptr(GPtrArray) shown = g_ptr_array_new();
  for (unsigned i = 0; i < list->items->len; i++) {
    FindingSummary *finding = &g_array_index(list->items, FindingSummary, i);
    if (all || (mark_is_open(finding->mark) && !finding->duplicate_of))
      g_ptr_array_add(shown, finding);
  }

  if (invocation->json) {
    for (unsigned i = 0; i < shown->len; i++)
      output_json(findings_json(shown->pdata[i]));
    return STATUS_DONE;
  }
  if (list->items->len == 0)
    puts("No findings.");
  if (shown->len > 0)
    print_table(shown);
  if (shown->len < list->items->len)
    printf("%u ignored, fixed or duplicate; --all lists them too.\n",
           list->items->len - shown->len);
  return STATUS_DONE;
}

const Command findings_command = {
    .name = "findings",
    .summary = "List the findings in the database",
    .details = "Defects that the corpus knows come last, under its names for them. "
               "FIRST is how far into a campaign the finding first came. LLVM is the target of its "
               "best case, and CASE says whether that case fails again when run alone.",
    .options = OPTIONS({"all", nullptr, "Include ignored, fixed and duplicate findings", 'a'},
                       OPTION_DB, OPTION_JSON),
    .run = run};
