#include "core/encoding.h"

#include <string.h>

// The first four bytes of a text that starts with a mark or with ASCII. In `start`, 'a' stands for
// an ASCII character, '0' for NUL and '?' for any byte.
static const struct {
  const char *start, *encoding;
} wide[] = {{"\xff\xfe"
             "00",
             "UTF-32"},
            {"00\xfe\xff", "UTF-32"},
            {"\xff\xfe??", "UTF-16"},
            {"\xfe\xff??", "UTF-16"},
            {"a0a0", "UTF-16LE"},
            {"0a0a", "UTF-16BE"}};

static bool starts_like(const char *bytes, size_t length, const char *start) {
  for (size_t i = 0; start[i]; i++) {
    if (start[i] == '?')
      continue;
    if (i >= length)
      return false;
    bool is_ascii = g_ascii_isprint(bytes[i]) || g_ascii_isspace(bytes[i]);
    if (start[i] == 'a' ? !is_ascii : bytes[i] != (start[i] == '0' ? '\0' : start[i]))
      return false;
  }
  return true;
}

const char *encoding_skip_mark(const char *bytes, size_t length, GError **error) {
  static const char utf8_mark[] = "\xef\xbb\xbf";
  for (size_t i = 0; i < G_N_ELEMENTS(wide); i++)
    if (starts_like(bytes, length, wide[i].start)) {
      fail(error, "the file is %s, not UTF-8; 'iconv -f %s -t UTF-8' converts it", wide[i].encoding,
           wide[i].encoding);
      return nullptr;
    }
  return bytes + (starts_like(bytes, length, utf8_mark) ? strlen(utf8_mark) : 0);
}
