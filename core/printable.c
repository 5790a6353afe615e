#include "core/printable.h"

#include <glib.h>
#include <string.h>

static bool is_printable(gunichar c) {
  bool changes_direction = (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
  return g_unichar_validate(c) && !g_unichar_iscntrl(c) && !changes_direction;
}

static char *escape_except(const char *text, const char *kept) {
  GString *out = g_string_sized_new(strlen(text));
  while (*text) {
    if (g_ascii_isprint(*text) || strchr(kept, *text)) {
      g_string_append_c(out, *text++);
    } else if (is_printable(g_utf8_get_char_validated(text, -1))) {
      const char *next = g_utf8_next_char(text);
      g_string_append_len(out, text, next - text);
      text = next;
    } else {
      g_string_append_printf(out, "\\%02X", (unsigned char)*text++);
    }
  }
  return g_string_free(out, false);
}

char *printable_line(const char *text) {
  return escape_except(text, "");
}

char *printable_lines(const char *text) {
  return escape_except(text, "\n\t");
}
