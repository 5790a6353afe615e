#include "results/report.h"

#include "core/printable.h"
#include "results/describe.h"
#include "results/html.h"
#include "results/report_campaigns.h"
#include "results/rows.h"

#include <string.h>

enum { MAX_SHOWN_BYTES = 64 << 10 }; // of one case or history
enum { LINES_IN_A_BLOCK = 500 };     // of a long list, which is laid out a block at a time

typedef struct Report {
  Store *store;
  GString *out;
  const FindingSummary *findings; // what needs attention comes first
  unsigned count;
  unsigned detailed; // how many findings are shown in full
} Report;

static int compare_urgency(const void *first, const void *second) {
  const FindingSummary *a = first;
  const FindingSummary *b = second;
  if (!a->known != !b->known && mark_is_open(a->mark) && mark_is_open(b->mark))
    return a->known ? 1 : -1;
  return a->mark != b->mark ? (int)a->mark - (int)b->mark : (a->id > b->id) - (a->id < b->id);
}

static void append_head(const Report *report) {
  g_autoptr(GDateTime) now = g_date_time_new_now_utc();
  g_string_append_printf(
      report->out,
      REPORT_OPENING "<meta http-equiv=\"Content-Security-Policy\" "
                     "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                     "<title>irshake report</title>\n<style>\n%s</style></head><body>\n"
                     "<header><h1>irshake report</h1><nav><a href=\"#findings\">Findings</a>"
                     "<a href=\"#targets\">Targets</a><a href=\"#campaigns\">Campaigns</a>"
                     "<a href=\"#reproducers\">Reproducers</a></nav></header>\n<p>",
      html_style);
  html_text(report->out, report->store->path);
  html_take(report->out, g_date_time_format(now, ", %Y-%m-%d %H:%M UTC, irshake " IRSHAKE_VERSION));
  g_string_append(report->out, "</p>\n");
}

// Takes the value over.
static void append_tile(GString *out, const char *label, char *value) {
  g_string_append(out, "<div><b>");
  html_take(out, value);
  g_string_append_printf(out, "</b>%s</div>\n", label);
}

static void append_summary(const Report *report) {
  GString *out = report->out;
  unsigned fresh = 0;
  unsigned known = 0;
  unsigned reproducible = 0;
  for (unsigned i = 0; i < report->count; i++) {
    fresh += report->findings[i].mark == MARK_NEW && !report->findings[i].known;
    known += report->findings[i].known != nullptr;
    reproducible += report->findings[i].reproducibility == REPRO_REPRODUCIBLE;
  }
  g_string_append(out, "<div class=\"tiles\">\n");
  append_tile(out, "findings", g_strdup_printf("%u", report->count));
  append_tile(out, "new", g_strdup_printf("%u", fresh));
  append_tile(out, "known", g_strdup_printf("%u", known));
  append_tile(out, "reproducible", g_strdup_printf("%u", reproducible));
  SqlRow row = {.rows = sql_query(report->store,
                                  "SELECT count(*), total(programs), total(steps), "
                                  "  total(cpu_seconds) FROM campaigns",
                                  nullptr)};
  if (sql_next(report->store, row.rows)) {
    append_tile(out, "campaigns", describe_number(row_real(&row)));
    append_tile(out, "programs", describe_number(row_real(&row)));
    append_tile(out, "steps", describe_number(row_real(&row)));
    append_tile(out, "CPU time", describe_seconds(row_real(&row)));
  }
  g_string_append(out, "</div>\n");
}

// `label` is the pill's class too.
static void append_pill(GString *out, const char *label, const char *url) {
  g_string_append_printf(out, "<span class=\"pill %s\">", label);
  if (url)
    html_link(out, url, label);
  else
    g_string_append(out, label);
  g_string_append(out, "</span> ");
}

static void append_status(GString *out, const FindingSummary *finding) {
  if (!finding->known || finding->mark != MARK_NEW)
    append_pill(out, mark_name(finding->mark), finding->url);
  if (finding->known)
    append_pill(out, "known", finding->report);
  if (finding->change)
    append_pill(out, change_name(finding->change), nullptr);
}

static void begin_row(GString *out, const FindingSummary *finding) {
  g_string_append_printf(out,
                         "<tr><td class=\"number\">%" G_GINT64_FORMAT "<td class=\"wide\">"
                         "<a href=\"#finding-%" G_GINT64_FORMAT "\"><code>",
                         finding->id, finding->id);
  html_text(out, finding->signature);
  g_string_append(out, "</code></a>");
}

static void append_table(const Report *report) {
  GString *out = report->out;
  g_string_append(out, "<h2 id=\"findings\">Findings</h2>\n<div class=\"card\"><table><tr>"
                       "<th class=\"number\">ID<th>Signature<th>Status<th>Oracle<th>LLVM<th>Case"
                       "<th class=\"number\">Count<th class=\"number\">First seen\n");
  for (unsigned i = 0; i < report->detailed; i++) {
    const FindingSummary *finding = &report->findings[i];
    begin_row(out, finding);
    g_string_append(out, "<td>");
    append_status(out, finding);
    g_string_append(out, "<td>");
    html_text(out, finding->oracle);
    g_string_append(out, "<td>");
    html_text(out, finding->llvm);
    g_string_append_printf(out,
                           "<td>%s<td class=\"number\">%" G_GUINT64_FORMAT "<td class=\"number\">",
                           reproducibility_name(finding->reproducibility), finding->count);
    html_take(out, describe_seconds(finding->first_seen_s));
    g_string_append_c(out, '\n');
  }
  if (report->count == 0)
    g_string_append(out, "<tr><td colspan=\"8\">No findings.\n");
  g_string_append(out, "</table></div>\n");
}

static void append_overflow(const Report *report) {
  if (report->detailed == report->count)
    return;
  g_string_append_printf(report->out,
                         "<details class=\"card\"><summary>%u more findings, which the sections "
                         "below leave out; <code>irshake show ID</code> prints any of them"
                         "</summary><pre><span>",
                         report->count - report->detailed);
  for (unsigned i = report->detailed; i < report->count; i++) {
    const FindingSummary *finding = &report->findings[i];
    g_string_append_printf(report->out, "%7" G_GINT64_FORMAT "  %-8s  ", finding->id,
                           mark_name(finding->mark));
    html_take(report->out, printable_line(finding->signature));
    g_string_append(report->out, (i + 1) % LINES_IN_A_BLOCK ? "\n" : "\n</span><span>");
  }
  g_string_append(report->out, "</span></pre></details>\n");
}

static void append_matrix_cell(GString *out, const GArray *results, const char *target) {
  static const char *const labels[] = {
      [VERDICT_SKIPPED] = "skip", [VERDICT_PASSES] = "pass", [VERDICT_FAILS] = "fail"};
  g_string_append(out, "<td>");
  for (unsigned i = 0; i < results->len; i++) {
    const TargetResult *result = &g_array_index(results, TargetResult, i);
    if (strcmp(result->name, target) != 0)
      continue;
    g_string_append_printf(out, "<span class=\"pill %s\">%s%s",
                           target_verdict_name(result->verdict), labels[result->verdict],
                           result->build ? " " : "");
    html_text(out, result->build ? result->build : "");
    g_string_append(out, "</span>");
  }
}

static void append_matrix(const Report *report) {
  GString *out = report->out;
  g_string_append(out, "<h2 id=\"targets\">Defects by target</h2>\n"
                       "<p>An empty cell is unknown: <code>irshake bisect ID</code> fills a row. "
                       "Skip means that the case is not valid on that target.</p>\n"
                       "<div class=\"card\"><table class=\"matrix\"><tr>"
                       "<th class=\"number\">ID<th>Signature");
  g_autoptr(GPtrArray) targets = g_ptr_array_new_with_free_func(g_free);
  sqlite3_stmt *rows = sql_query(
      report->store,
      "SELECT name FROM targets GROUP BY name ORDER BY max(release), NOT stock, name", nullptr);
  while (sql_next(report->store, rows)) {
    const char *name = row_text(&(SqlRow){.rows = rows});
    g_ptr_array_add(targets, g_strdup(name));
    g_string_append(out, "<th>");
    html_text(out, name);
  }
  for (unsigned i = 0; i < report->detailed; i++) {
    g_autoptr(GArray) results = read_verdicts(report->store, report->findings[i].id);
    g_string_append_c(out, '\n');
    begin_row(out, &report->findings[i]);
    for (unsigned column = 0; column < targets->len; column++)
      append_matrix_cell(out, results, targets->pdata[column]);
  }
  g_string_append(out, "\n</table></div>\n");
}

static void append_listing(GString *out, const char *title, const char *text) {
  if (!text || !text[0])
    return;
  g_string_append_printf(out, "<h4>%s</h4><pre>\n", title);
  html_take(out, g_strndup(text, MIN(strlen(text), MAX_SHOWN_BYTES)));
  g_string_append(out, "</pre>\n");
  if (strlen(text) > MAX_SHOWN_BYTES)
    g_string_append(out, "<p>Cut short here; <code>irshake show</code> prints all of it.</p>\n");
}

static void append_reproducer(const Report *report, const FindingSummary *summary) {
  GString *out = report->out;
  int64_t id = summary->id;
  g_autoptr(Finding) finding = read_finding(report->store, id, 0, nullptr);
  if (!finding)
    return;
  const Verdict *verdict = &finding->verdict;
  g_string_append_printf(out,
                         "<article class=\"card\" id=\"finding-%" G_GINT64_FORMAT "\">"
                         "<h3>%" G_GINT64_FORMAT ". <code>",
                         id, id);
  html_text(out, verdict->signature);
  g_string_append(out, "</code> ");
  append_status(out, summary);
  g_string_append(out, "</h3>\n<dl>");

  g_autoptr(GArray) results = read_verdicts(report->store, id);
  g_autoptr(GArray) facts = describe_finding(finding, results);
  for (unsigned i = 0; i < facts->len; i++) {
    g_string_append_printf(out, "<dt>%s</dt><dd>", g_array_index(facts, Fact, i).label);
    html_text(out, g_array_index(facts, Fact, i).text);
    g_string_append(out, "</dd>\n");
  }
  g_string_append(out, "<dt>Replay</dt><dd><code>");
  html_take(out, describe_replay(finding, report->store->path));
  g_string_append(out, "</code></dd></dl>\n");

  if (verdict->expected[0] || verdict->actual[0]) {
    g_string_append(out, "<h4><del>- Expected</del> <ins>+ Actual</ins></h4>");
    html_diff(out, verdict->expected, verdict->actual);
  }
  append_listing(out, "Stack", verdict->stack);
  append_listing(out, "Case", finding->best.text);
  append_listing(out, "What ran before it", finding->best.history);
  g_string_append(out, "</article>\n");
}

bool report_render(Store *store, GString *out, GError **error) {
  sql_begin_read(store);
  g_autoptr(FindingList) list = read_finding_list(store, false);
  g_array_sort(list->items, compare_urgency);
  const Report report = {.store = store,
                         .out = out,
                         .findings = (const FindingSummary *)list->items->data,
                         .count = list->items->len,
                         .detailed = MIN(list->items->len, REPORT_MAX_DETAILED)};
  append_head(&report);
  append_summary(&report);
  report_plots(store, out);
  append_table(&report);
  append_overflow(&report);
  append_matrix(&report);
  report_campaigns(store, out);
  g_string_append(out, "<h2 id=\"reproducers\">Reproducers</h2>\n");
  for (unsigned i = 0; i < report.detailed; i++)
    append_reproducer(&report, &report.findings[i]);
  g_string_append(out, "</body></html>\n");
  return sql_end(store, error);
}
