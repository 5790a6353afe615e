#include "results/report_campaigns.h"

#include "results/describe.h"
#include "results/html.h"
#include "results/plot.h"
#include "results/sql.h"

enum { MAX_CAMPAIGNS = 200 };

// The table is the plots' legend, so both take the same campaigns in the same order.
#define LATEST_CAMPAIGNS "FROM campaigns ORDER BY started_at DESC, uuid LIMIT ?"

static GArray *add_line(GPtrArray *lines) {
  GArray *line = g_array_new(false, false, sizeof(PlotPoint));
  g_ptr_array_add(lines, line);
  return line;
}

static void add_point(GArray *line, double seconds, double value) {
  g_array_append_vals(line, &(PlotPoint){seconds, value}, 1);
}

static void read_samples(Store *store, int64_t campaign, GArray *findings, GArray *rates) {
  sqlite3_stmt *rows = sql_query(store,
                                 "SELECT elapsed_s, steps, findings FROM samples "
                                 "WHERE campaign = ? AND elapsed_s > 0 ORDER BY elapsed_s",
                                 SQL_ARGS(sql_int(campaign)));
  double last_seconds = 0;
  double last_steps = 0;
  add_point(findings, 0, 0);
  while (sql_next(store, rows)) {
    SqlRow row = {.rows = rows};
    double seconds = row_real(&row);
    double steps = row_real(&row);
    double rate = MAX(steps - last_steps, 0) / (seconds - last_seconds);
    if (rates->len == 0) // the first rate holds from the start, and one point would draw nothing
      add_point(rates, 0, rate);
    add_point(rates, seconds, rate);
    add_point(findings, seconds, row_real(&row));
    last_seconds = seconds;
    last_steps = steps;
  }
}

void report_plots(Store *store, GString *out) {
  g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  g_autoptr(GPtrArray) rates = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  sqlite3_stmt *rows =
      sql_query(store, "SELECT id " LATEST_CAMPAIGNS, SQL_ARGS(sql_int(MAX_CAMPAIGNS)));
  while (sql_next(store, rows))
    read_samples(store, sqlite3_column_int64(rows, 0), add_line(findings), add_line(rates));
  g_string_append(out, "<div class=\"plots\">\n");
  plot_append(out, "Findings over time, by campaign", findings);
  plot_append(out, "Steps a second, by campaign", rates);
  g_string_append(out, "</div>\n");
}

static void append_campaign(GString *out, unsigned position, SqlRow *row) {
  g_string_append_printf(out, "<tr><td><span class=\"series s%u\">&#9679;</span> ", position);
  for (int column = 0; column < 4; column++) { // start, engine, seed and shard
    g_string_append(out, column > 0 ? "<td>" : "");
    html_text(out, row_text(row));
  }
  g_string_append(out, "<td class=\"number\">");
  html_take(out, describe_seconds(row_real(row)));
  for (int column = 0; column < 3; column++) { // programs, steps and their rate
    g_string_append(out, "<td class=\"number\">");
    html_take(out, describe_number(row_real(row)));
  }
  g_string_append(out, "<td class=\"wide\"><code>");
  html_text(out, row_text(row));
  g_string_append(out, "</code>\n");
}

void report_campaigns(Store *store, GString *out) {
  g_string_append(out, "<h2 id=\"campaigns\">Campaigns</h2>\n");
  if (sql_run(store, "SELECT count(*) FROM campaigns", nullptr) > MAX_CAMPAIGNS)
    g_string_append_printf(out, "<p>The table and the plots show the latest %d.</p>\n",
                           MAX_CAMPAIGNS);
  g_string_append(out, "<div class=\"card\"><table><tr><th>Started (UTC)<th>Engine<th>Seed<th>Shard"
                       "<th class=\"number\">Time<th class=\"number\">Programs"
                       "<th class=\"number\">Steps<th class=\"number\">Steps/CPU-s<th>Command\n");
  sqlite3_stmt *rows =
      sql_query(store,
                "SELECT strftime('%Y-%m-%d %H:%M', started_at / 1000000, 'unixepoch'), engine, "
                "  seed, shard, elapsed_s, programs, steps, steps / cpu_seconds, "
                "  command_line " LATEST_CAMPAIGNS,
                SQL_ARGS(sql_int(MAX_CAMPAIGNS)));
  for (unsigned position = 0; sql_next(store, rows); position++)
    append_campaign(out, position, &(SqlRow){.rows = rows});
  g_string_append(out, "</table></div>\n");
}
