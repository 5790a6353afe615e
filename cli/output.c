#include "cli/output.h"

#include "core/printable.h"

#include <stdio.h>
#include <string.h>

json_t *output_string(const char *text) {
  if (!text)
    return json_null();
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  return json_string_nocheck(valid);
}

void output_json(json_t *object) {
  g_assert(object);
  json_dumpf(object, stdout, JSON_COMPACT | JSON_REAL_PRECISION(15));
  putchar('\n');
  json_decref(object);
}

void output_error(const char *message) {
  g_autofree char *printable = printable_lines(message);
  fflush(stdout);
  fprintf(stderr, "irshake: %s\n", printable);
}

void output_indented(const char *indent, const char *text) {
  g_autofree char *printable = printable_lines(text);
  for (const char *line = printable; *line;) {
    size_t length = strcspn(line, "\n");
    printf("%s%.*s\n", indent, (int)length, line);
    line += length + (line[length] == '\n');
  }
}
