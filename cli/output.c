#include "cli/output.h"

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
  fflush(stdout);
  fprintf(stderr, "irshake: %s\n", message);
}

void output_indented(const char *indent, const char *text) {
  while (*text) {
    size_t length = strcspn(text, "\n");
    printf("%s%.*s\n", indent, (int)length, text);
    text += length + (text[length] == '\n');
  }
}
