// The text of an issue. All that comes from the case stands in code spans or fences.
#include "core/diff.h"
#include "core/printable.h"
#include "triage/export/header.h"

#include <string.h>

// More backticks than the text has in a row, and at least `least`.
static char *choose_fence(const char *text, size_t least) {
  for (; (text = strchr(text, '`')); text += strspn(text, "`"))
    least = MAX(least, strspn(text, "`") + 1);
  return g_strnfill(least, '`');
}

static void print_span(const char *text, GString *out) {
  g_autofree char *printable = printable_line(text);
  g_autofree char *fence = choose_fence(printable, 1);
  const char *padding = fence[1] ? " " : "";
  g_string_append_printf(out, "%s%s%s%s%s", fence, padding, printable, padding, fence);
}

// LLVM reads the escapes that printable_lines writes, so IR keeps its meaning.
static void print_block(const char *language, const char *text, GString *out) {
  g_autofree char *printable = printable_lines(text);
  g_autofree char *fence = choose_fence(printable, 3);
  g_string_append_printf(out, "%s%s\n%s\n%s\n", fence, language, g_strchomp(printable), fence);
}

static void print_folded(const char *summary, const char *language, const char *text,
                         GString *out) {
  g_string_append_printf(out, "<details>\n<summary>%s</summary>\n\n", summary);
  print_block(language, text, out);
  g_string_append(out, "\n</details>\n");
}

// A rule is irshake's own sentence, but may hold signs such as '!', '*' and '@'.
static void print_prose(const char *text, GString *out) {
  g_autofree char *printable = printable_line(text);
  for (const char *at = printable; *at; at++)
    g_string_append_printf(out, strchr("\\`*_[]<>&#~$@", *at) ? "\\%c" : "%c", *at);
}

static void print_reproducer(const Evidence *evidence, GString *out) {
  g_autoptr(GString) text = g_string_new(nullptr);
  g_string_append(out, "\n## Reproducer\n\n");
  if (export_lit(evidence, text, nullptr)) {
    g_string_append(out, "This lit test fails:\n\n");
    print_block("llvm", text->str, out);
    return;
  }
  export_case(evidence, text, nullptr);
  g_string_append(out, "The modules, and the calls that are made on them:\n\n");
  print_block("llvm", strstr(text->str, "\n;--- ") + 1, out);
  if (export_cpp(evidence, g_string_truncate(text, 0), nullptr)) {
    g_string_append_c(out, '\n');
    print_folded("A C++ program that makes these calls, and fails", "cpp", text->str, out);
  }
}

bool export_markdown(const Evidence *evidence, GString *out, GError **) {
  const Verdict *verdict = &evidence->failing->verdict;
  const Target *target = evidence->failing->target;
  g_string_append(out, "# ");
  print_span(verdict->signature, out);
  g_string_append(out, "\n\nOn ");
  g_autofree char *build = header_build(target);
  print_prose(build, out);
  g_string_append_printf(out, "%s, ", target->assertions ? " with assertions" : "");
  print_span(verdict->step, out);
  g_string_append(out, " breaks this rule:\n\n> ");
  print_prose(verdict->rule, out);
  g_string_append_c(out, '\n');
  print_reproducer(evidence, out);

  g_autoptr(GString) diff = g_string_new(nullptr);
  diff_lines(verdict->expected, verdict->actual, diff);
  g_string_append(out, "\n## Expected (-) against actual (+)\n\n");
  print_block("diff", diff->str, out);
  if (*verdict->stack) {
    g_string_append(out, "\n## Stack\n\n");
    print_block("text", verdict->stack, out);
  }
  g_autofree char *releases = header_releases(evidence);
  g_string_append_printf(out, "\n## Releases\n\n%s\n\nFound with irshake %s.\n", releases,
                         IRSHAKE_VERSION);
  return true;
}
