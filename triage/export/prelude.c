#include "triage/export/prelude.h"

#include "targets/unit.h"

#include <string.h>

extern const SourceFile export_sources[];

// Adds the identifiers that stand outside comments and strings.
static void add_words(GHashTable *words, const char *code) {
  while (*code) {
    size_t length = strspn(code, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    if (length) {
      g_hash_table_add(words, g_strndup(code, length));
    } else if (g_str_has_prefix(code, "//")) {
      length = strcspn(code, "\n");
    } else if (*code == '"') {
      for (length = 1; code[length] != '"'; length++)
        length += code[length] == '\\';
      length++;
    }
    code += MAX(length, 1);
  }
}

// A paragraph is known by its static functions, its static variables and its structs.
static bool is_used(const char *paragraph, GHashTable *words) {
  g_autoptr(GRegex) definition = g_regex_new(
      "^(?|(?:[[t].* )?static [^(;\\n]*?(\\w+)[(;]|struct (\\w+))", G_REGEX_MULTILINE, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(definition, paragraph, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *name = g_match_info_fetch(match, 1);
    if (g_hash_table_contains(words, name))
      return true;
  }
  return false;
}

static void print_includes(const char *paragraph, GHashTable *words, GString *out) {
  g_auto(GStrv) lines = g_strsplit(strstr(paragraph, "\n#include") + 1, "\n", -1);
  const char *last = "";
  for (char **line = lines; *line; line++) {
    char *comment = strstr(*line, "//");
    g_auto(GStrv) users = g_strsplit(g_strstrip(comment + 2), " ", -1);
    bool needed = !*users;
    for (char **user = users; *user; user++)
      needed |= g_hash_table_contains(words, *user);
    *comment = '\0';
    if (needed && strcmp(g_strchomp(*line), last) != 0)
      g_string_append_printf(out, "%s\n", last = *line);
  }
}

// Goes from the last to the first, since a paragraph uses only earlier ones.
static void prepend_used(char **paragraphs, GHashTable *words, GString *helpers) {
  for (unsigned i = g_strv_length(paragraphs); i-- > 0;)
    if (is_used(g_strchomp(paragraphs[i]), words)) {
      add_words(words, paragraphs[i]);
      g_string_prepend(g_string_prepend(helpers, "\n\n"), paragraphs[i]);
    }
}

void prelude_print(const char *code, GString *out) {
  enum { INCLUDES, USING, FIRST_HELPER };
  const SourceFile *shared = embedded_sources;
  while (strcmp(shared->name, "targets/adapter/caller_side.hpp") != 0)
    shared++;
  g_autoptr(GHashTable) words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  add_words(words, code);
  g_auto(GStrv) paragraphs = g_strsplit(export_sources[0].bytes, "\n\n", -1);
  g_autoptr(GString) helpers = g_string_new(NULL);
  g_auto(GStrv) shared_paragraphs = g_strsplit(shared->bytes, "\n\n", -1);
  prepend_used(paragraphs + FIRST_HELPER, words, helpers);
  prepend_used(shared_paragraphs, words, helpers);
  print_includes(paragraphs[INCLUDES], words, out);
  g_string_append_printf(out, "\n%s\n\n%s", paragraphs[USING], helpers->str);
}
