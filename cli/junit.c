#include "cli/junit.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

struct Junit {
  char *path;
  FILE *file, *spool;
  unsigned total, counts[JUNIT_SKIPPED + 1];
  double seconds;
};

static bool holds_other_data(const char *path) {
  FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : nullptr;
  if (!file)
    return false;
  char opening[1024] = "";
  size_t length = fread(opening, 1, sizeof opening - 1, file);
  fclose(file);
  return length > 0 && !(*opening == '<' && strstr(opening, "<testsuite"));
}

Junit *junit_open(const char *path, GError **error) {
  if (strcmp(path, "-") == 0)
    return fail(error, "--junit takes a file, since the verdicts go to standard output"), nullptr;
  if (holds_other_data(path)) {
    fail(error, "%s exists and is not a JUnit report, so --junit will not overwrite it", path);
    return nullptr;
  }
  g_autoptr(Junit) junit = g_new0(Junit, 1);
  junit->path = g_strdup(path);
  if (!(junit->file = fopen(path, "we")) || !(junit->spool = tmpfile())) {
    fail(error, "%s: %s", junit->file ? "a temporary file" : path, g_strerror(errno));
    return nullptr;
  }
  return g_steal_pointer(&junit);
}

// XML 1.0 has no way to write most control characters, not even as references.
static char *escape(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_autoptr(GString) allowed = g_string_new(nullptr);
  for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
    gunichar code = g_utf8_get_char(next);
    bool forbidden = (code < ' ' && code != '\n' && code != '\t') || (code | 1) == 0xFFFF;
    g_string_append_unichar(allowed, forbidden ? 0xFFFD : code);
  }
  return g_markup_escape_text(allowed->str, -1);
}

void junit_add(Junit *junit, const JunitTest *test) {
  static const char *const elements[] = {
      [JUNIT_FAILED] = "failure", [JUNIT_ERROR] = "error", [JUNIT_SKIPPED] = "skipped"};
  junit->total++;
  junit->counts[test->result]++;
  junit->seconds += test->seconds;
  g_autofree char *group = escape(test->group), *name = escape(test->name);
  fprintf(junit->spool, "<testcase classname=\"%s\" name=\"%s\" time=\"%.3f\">", group, name,
          test->seconds);
  if (test->result != JUNIT_PASSED) {
    g_autofree char *message = escape(test->message), *details = escape(test->details);
    const char *element = elements[test->result];
    fprintf(junit->spool, "<%s message=\"%s\">%s</%s>", element, message, details, element);
  }
  fputs("</testcase>\n", junit->spool);
  fflush(junit->spool); // or a worker that is forked later could write it again
}

bool junit_write(Junit *junit, GError **error) {
  if (ferror(junit->spool))
    return fail(error, "%s: cannot write a temporary file", junit->path);
  fprintf(junit->file,
          "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"irshake\" "
          "tests=\"%u\" failures=\"%u\" errors=\"%u\" skipped=\"%u\" time=\"%.3f\">\n",
          junit->total, junit->counts[JUNIT_FAILED], junit->counts[JUNIT_ERROR],
          junit->counts[JUNIT_SKIPPED], junit->seconds);
  if (fseek(junit->spool, 0, SEEK_SET) != 0)
    return fail(error, "%s: %s", junit->path, g_strerror(errno));
  char buffer[BUFSIZ];
  for (size_t size; (size = fread(buffer, 1, sizeof buffer, junit->spool));)
    fwrite(buffer, 1, size, junit->file);
  fputs("</testsuite>\n</testsuites>\n", junit->file);
  if (fflush(junit->file) != 0 || ferror(junit->file) || ferror(junit->spool))
    return fail(error, "%s: %s", junit->path, g_strerror(errno));
  return true;
}

void junit_free(Junit *junit) {
  g_clear_pointer(&junit->file, fclose);
  g_clear_pointer(&junit->spool, fclose);
  g_free(junit->path);
  g_free(junit);
}
