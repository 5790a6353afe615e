#include "results/html.h"

#include "core/diff.h"
#include "core/printable.h"

void html_text(GString *out, const char *text) {
  g_autofree char *printable = printable_lines(text);
  g_autofree char *escaped = g_markup_escape_text(printable, -1);
  g_string_append(out, escaped);
}

void html_take(GString *out, char *text) {
  html_text(out, text);
  g_free(text);
}

void html_link(GString *out, const char *url, const char *label) {
  if (g_str_has_prefix(url, "https://") || g_str_has_prefix(url, "http://")) {
    g_string_append(out, "<a rel=\"noreferrer\" href=\"");
    html_text(out, url);
    g_string_append(out, "\">");
    html_text(out, label);
    g_string_append(out, "</a>");
  } else {
    html_take(out, g_strdup_printf("%s (%s)", label, url));
  }
}

void html_diff(GString *out, const char *before, const char *after) {
  g_autoptr(GString) diff = g_string_new(nullptr);
  diff_lines(before, after, diff);
  g_auto(GStrv) lines = g_strsplit(diff->str, "\n", -1);
  g_string_append(out, "<pre class=\"diff\">");
  for (char **line = lines; *line && **line; line++) {
    const char *tag = **line == '-' ? "del" : **line == '+' ? "ins" : "span";
    g_string_append_printf(out, "<%s>", tag);
    html_text(out, *line);
    g_string_append_printf(out, "\n</%s>", tag);
  }
  g_string_append(out, "</pre>\n");
}
