#include "core/diff.h"

#include <string.h>

// Beyond this many pairs of lines, the differing middle is shown as removed and added whole.
enum { MAX_COMPARISONS = 1 << 22 };

typedef struct Lines {
  char **line;
  size_t count;
} Lines;

// The line feed at the end of the text is optional.
static size_t count_lines(char **lines) {
  size_t count = g_strv_length(lines);
  return count > 0 && lines[count - 1][0] == '\0' ? count - 1 : count;
}

static void append_lines(GString *out, char sign, char **lines, size_t count) {
  for (size_t i = 0; i < count; i++)
    g_string_append_printf(out, "%c%s\n", sign, lines[i]);
}

// Keeps a longest common subsequence, and puts removals before additions.
static void diff_middle(Lines old, Lines new, GString *out) {
  size_t i = 0;
  size_t j = 0;
  if (old.count > 0 && new.count > 0 && old.count <= MAX_COMPARISONS / new.count) {
    size_t row = new.count + 1;
    g_autofree unsigned *common = g_new0(unsigned, (old.count + 1) * row);
    for (size_t a = old.count; a-- > 0;)
      for (size_t b = new.count; b-- > 0;)
        common[a * row + b] = strcmp(old.line[a], new.line[b]) == 0
                                  ? common[(a + 1) * row + b + 1] + 1
                                  : MAX(common[(a + 1) * row + b], common[a * row + b + 1]);
    while (i < old.count && j < new.count) {
      if (strcmp(old.line[i], new.line[j]) == 0) {
        append_lines(out, ' ', &old.line[i++], 1);
        j++;
      } else if (common[(i + 1) * row + j] >= common[i * row + j + 1]) {
        append_lines(out, '-', &old.line[i++], 1);
      } else {
        append_lines(out, '+', &new.line[j++], 1);
      }
    }
  }
  append_lines(out, '-', old.line + i, old.count - i);
  append_lines(out, '+', new.line + j, new.count - j);
}

void diff_lines(const char *before, const char *after, GString *out) {
  g_auto(GStrv) old = g_strsplit(before, "\n", -1);
  g_auto(GStrv) new = g_strsplit(after, "\n", -1);
  size_t old_count = count_lines(old);
  size_t new_count = count_lines(new);
  size_t shorter = MIN(old_count, new_count);

  size_t head = 0;
  while (head < shorter && strcmp(old[head], new[head]) == 0)
    head++;
  size_t tail = 0;
  while (head + tail < shorter && strcmp(old[old_count - 1 - tail], new[new_count - 1 - tail]) == 0)
    tail++;

  append_lines(out, ' ', old, head);
  diff_middle((Lines){old + head, old_count - head - tail},
              (Lines){new + head, new_count - head - tail}, out);
  append_lines(out, ' ', old + old_count - tail, tail);
}
