#include "triage/export/program.h"

#include "core/printable.h"

#include <string.h>

enum { COLUMNS = 100 };

Program *program_new(const Case *test_case) {
  Program *program = g_new(Program, 1);
  *program = (Program){.test_case = test_case,
                       .modules = g_string_new(nullptr),
                       .code = g_string_new(nullptr),
                       .depth = 1,
                       .variables = g_ptr_array_new_with_free_func(g_free),
                       .identifiers = g_hash_table_new(g_str_hash, g_str_equal),
                       .strings = g_string_chunk_new(1 << 12)};
  return program;
}

void program_free(Program *program) {
  g_string_free(program->modules, true);
  g_string_free(program->code, true);
  g_ptr_array_unref(program->variables);
  g_hash_table_unref(program->identifiers);
  g_string_chunk_free(program->strings);
  g_free(program);
}

const char *program_format(Program *program, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return g_string_chunk_insert(program->strings, text);
}

// The length of the line's first piece: up to the last comma that fits and is not in a string.
static size_t first_piece(const char *line, size_t room) {
  size_t length = strlen(line);
  size_t piece = 0;
  bool quoted = false;
  for (size_t i = 0; length > room && line[i] && (i < room || !piece); i++) {
    if (quoted && line[i] == '\\')
      i++;
    else if (line[i] == '"')
      quoted = !quoted;
    else if (!quoted && line[i] == ',' && line[i + 1] == ' ')
      piece = i + 1;
  }
  return piece ? piece : length;
}

static void write_line(Program *program, const char *line) {
  bool is_statement = *line && !strchr("/#", *line);
  program->depth -= *line == '}';
  int indent = *line && *line != '#' ? 2 * (int)program->depth : 0;
  program->depth += is_statement && g_str_has_suffix(line, "{");
  for (int hanging = 0; !hanging || *line; hanging = 4) {
    size_t length =
        is_statement ? first_piece(line, (size_t)(COLUMNS - indent - hanging)) : strlen(line);
    g_string_append_printf(program->code, "%*s%.*s\n", indent + hanging, "", (int)length, line);
    line += length + (line[length] == ' ');
  }
}

void program_write(Program *program, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  for (char **line = lines; *line; line++)
    write_line(program, *line);
}

const char *program_quote_bytes(Program *program, const char *bytes, size_t length) {
  g_autoptr(GString) text = g_string_new(nullptr);
  for (size_t i = 0; i < length; i++) {
    bool ends_trigraph = bytes[i] == '?' && i && bytes[i - 1] == '?';
    if (bytes[i] == '"' || bytes[i] == '\\' || ends_trigraph)
      g_string_append_printf(text, "\\%c", bytes[i]);
    else if (bytes[i] == '\n')
      g_string_append(text, "\\n");
    else
      g_string_append_printf(text, g_ascii_isprint(bytes[i]) ? "%c" : "\\%03o",
                             (unsigned char)bytes[i]);
  }
  return memchr(bytes, '\0', length)
             ? program_format(program, "StringRef(\"%s\", %zu)", text->str, length)
             : program_format(program, "\"%s\"", text->str);
}

const char *program_quote(Program *program, const char *text) {
  return program_quote_bytes(program, text, strlen(text));
}

const char *program_comment(Program *program, const char *text) {
  g_autofree char *printable = printable_lines(text);
  g_auto(GStrv) lines = g_strsplit(g_strchomp(printable), "\n", -1);
  g_autoptr(GString) comment = g_string_new(nullptr);
  for (char **line = lines; *line; line++) {
    // A backslash at the end, or its trigraph, would swallow the next line.
    bool continues = g_str_has_suffix(g_strchomp(*line), "\\") || g_str_has_suffix(*line, "?\?/");
    g_string_append_printf(comment, "%s//%s%s%s", line == lines ? "" : "\n", **line ? " " : "",
                           *line, continues ? "." : "");
  }
  return program_format(program, "%s", comment->str);
}

const char *program_identifier(Program *program, const char *wish) {
  g_autofree char *plain = g_strcanon(g_strdup(wish), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
  const char *identifier = program_format(program, "%s", plain);
  for (unsigned number = 2; !g_hash_table_add(program->identifiers, (void *)identifier); number++)
    identifier = program_format(program, "%s_%u", plain, number);
  return identifier;
}

// Any other name might be a keyword, a macro or one of LLVM's.
static const char *safe_name(Program *program, const char *name, const char *prefix) {
  return g_regex_match_simple("^([a-z][0-9]*|out|src|dst)$", name, 0, 0)
             ? name
             : program_format(program, "%s_%s", prefix, name);
}

Variable *program_declare(Program *program, const char *name, Holding holding) {
  const char *wish = safe_name(program, name, holding == HOLDS_MODULE ? "module" : "held");
  Variable *variable = g_new(Variable, 1);
  *variable = (Variable){.name = program_format(program, "%s", name),
                         .identifier = program_identifier(program, wish),
                         .holding = holding};
  g_ptr_array_add(program->variables, variable);
  return variable;
}

static Variable *find_variable(const Program *program, const char *name, bool is_module) {
  for (unsigned i = program->variables->len; i-- > 0;) {
    Variable *variable = program->variables->pdata[i];
    if ((variable->holding == HOLDS_MODULE) == is_module && strcmp(variable->name, name) == 0)
      return variable;
  }
  g_assert_not_reached();
}

Variable *program_module(const Program *program, const char *name) {
  return find_variable(program, name, true);
}

Variable *program_slot(const Program *program, const char *name) {
  return find_variable(program, name, false);
}

static void append_raw_string(const char *text, GString *out) {
  g_autofree char *end = g_strdup(")IR\"");
  for (unsigned number = 1; strstr(text, end); number++) {
    g_free(end);
    end = g_strdup_printf(")IR%u\"", number);
  }
  g_string_append_printf(out, " R\"%.*s(\n%s%s", (int)strlen(end) - 2, end + 1, text, end);
}

const char *program_module_text(Program *program, const char *name) {
  const char *identifier = program_identifier(
      program, program_format(program, "%s_ll", safe_name(program, name, "module")));
  const char *text = case_find_module(program->test_case, name)->text->str;
  g_string_append_printf(program->modules, "static const char %s[] =", identifier);
  g_autofree char *printable = printable_lines(text);
  if (strcmp(printable, text) == 0) {
    append_raw_string(text, program->modules);
  } else { // a compiler may change or refuse such bytes, even in a raw string
    for (size_t length = 0; *text; text += length) {
      length = strcspn(text, "\n");
      length += text[length] == '\n';
      g_string_append_printf(program->modules, "\n    %s",
                             program_quote_bytes(program, text, length));
    }
  }
  g_string_append(program->modules, ";\n\n");
  return identifier;
}
