#include "triage/export/prelude.h"

#include "targets/unit.h"

#include <string.h>

// In the order in which a program holds them.
extern const SourceFile export_sources[];

#define IDENTIFIER G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"
#define MARK "\n// export: "

// Adds the identifiers that stand outside comments and strings.
static void add_words(GHashTable *words, const char *code) {
  while (*code) {
    size_t length = strspn(code, IDENTIFIER);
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

// Whether the rest of the line names one of the words, or nothing.
static bool is_wanted(const char *names, GHashTable *words) {
  g_autofree char *line = g_strndup(names, strcspn(names, "\n"));
  g_auto(GStrv) list = g_strsplit(g_strstrip(line), " ", -1);
  bool wanted = !*list;
  for (char **name = list; *name; name++)
    wanted |= g_hash_table_contains(words, *name);
  return wanted;
}

static char *read_sources() {
  GString *text = g_string_new(nullptr);
  for (const SourceFile *file = export_sources; file->name; file++)
    g_string_append_printf(text, "%s\n", file->bytes);
  return g_string_free(text, false);
}

static void print_includes(const char *sources, GHashTable *words, GString *out) {
  g_auto(GStrv) lines = g_strsplit(sources, "\n", -1);
  g_autoptr(GTree) includes = g_tree_new((GCompareFunc)strcmp);
  for (char **line = lines; *line; line++) {
    char *comment = g_str_has_prefix(*line, "#include") ? strstr(*line, "//") : nullptr;
    if (comment && is_wanted(comment + 2, words)) {
      *comment = '\0';
      g_tree_insert(includes, g_strchomp(*line), nullptr);
    }
  }
  for (GTreeNode *node = g_tree_node_first(includes); node; node = g_tree_node_next(node))
    g_string_append_printf(out, "%s\n", (const char *)g_tree_node_key(node));
}

void prelude_print(const char *code, GString *out) {
  g_autoptr(GHashTable) words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
  add_words(words, code);
  g_autofree char *sources = read_sources();
  g_auto(GStrv) marked = g_strsplit(sources, MARK, -1);
  g_autoptr(GString) definitions = g_string_new(nullptr);
  // From the last to the first, since a paragraph uses only earlier ones.
  for (unsigned i = g_strv_length(marked); i-- > 1;)
    if (is_wanted(marked[i], words)) {
      char *paragraph = strchr(marked[i], '\n') + 1;
      char *end = strstr(paragraph, "\n\n");
      if (end)
        *end = '\0';
      add_words(words, g_strchomp(paragraph));
      g_string_prepend(g_string_prepend(definitions, "\n\n"), paragraph);
    }
  print_includes(sources, words, out);
  g_string_append_printf(out, "\nusing namespace llvm;\n\n%s", definitions->str);
}

// Reads "TYPE NAME" or "TYPE NAME = DEFAULT".
static Parameter read_declaration(char *text, GStringChunk *strings) {
  char *equals = strchr(text, '=');
  if (equals)
    *equals = '\0';
  char *name = strchr(g_strstrip(text), '\0');
  while (name > text && strchr(IDENTIFIER, name[-1]))
    name--;
  const char *kept_name = g_string_chunk_insert(strings, name);
  *name = '\0';
  return (Parameter){g_string_chunk_insert(strings, g_strchomp(text)), kept_name,
                     equals != nullptr};
}

Signature prelude_signature(const char *function, GStringChunk *strings) {
  g_autofree char *sources = read_sources();
  g_autofree char *mark = g_strconcat(MARK, function, "\n", nullptr);
  char *definition = strstr(sources, mark);
  g_assert(definition);
  char *head = strstr(definition, "\ninline ") + strlen("\ninline ");
  *strstr(head, ") {") = '\0';
  g_auto(GStrv) declarations = g_strsplit_set(head, "(,", MOST_PARAMETERS + 1);
  Signature signature = {.result = read_declaration(declarations[0], strings).type};
  for (unsigned i = 1; declarations[i]; i++)
    signature.parameters[i - 1] = read_declaration(declarations[i], strings);
  return signature;
}
