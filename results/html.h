// Writing HTML in which users' text stays text.
#pragma once

#include <glib.h>

// The report's style sheet.
extern const char html_style[];

// Appends the text escaped, for an element or a quoted attribute.
void html_text(GString *out, const char *text);

// As html_text, and frees the text.
void html_take(GString *out, char *text);

// Appends `label` as a link if the URL is http or https; else the label, with the URL as plain
// text.
void html_link(GString *out, const char *url, const char *label);

// Appends a <pre> with the line diff of the two texts.
void html_diff(GString *out, const char *before, const char *after);
