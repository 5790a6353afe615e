#include "core/case.h"

#include "core/encoding.h"
#include "core/step.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const char part_marker[] = ";--- ";

static const struct {
  const char *key;
  Outcome outcome;
} expectations[] = {
    {"fails", OUTCOME_FINDING}, {"passes", OUTCOME_PASS}, {"misuse", OUTCOME_MISUSE}};

static void free_field(void *pointer) {
  CaseField *field = pointer;
  g_free(field->key);
  g_free(field->value);
  g_free(field);
}

static void free_module(void *pointer) {
  CaseModule *module = pointer;
  g_free(module->name);
  g_string_free(module->text, true);
  g_free(module);
}

static void free_step(void *pointer) {
  CaseStep *step = pointer;
  g_free(step->text);
  g_free(step);
}

Case *case_new(const char *origin) {
  Case *test_case = g_new(Case, 1);
  *test_case = (Case){.origin = g_strdup(origin),
                      .header = g_ptr_array_new_with_free_func(free_field),
                      .modules = g_ptr_array_new_with_free_func(free_module),
                      .steps = g_ptr_array_new_with_free_func(free_step)};
  return test_case;
}

Case *case_copy(const Case *original) {
  Case *copy = case_new(original->origin);
  for (unsigned i = 0; i < original->header->len; i++) {
    const CaseField *field = original->header->pdata[i];
    case_set_field(copy, field->key, field->value);
  }
  for (unsigned i = 0; i < original->modules->len; i++) {
    const CaseModule *module = original->modules->pdata[i];
    case_add_module(copy, module->name, module->text->str, module->text->len)->line = module->line;
  }
  for (unsigned i = 0; i < original->steps->len; i++) {
    const CaseStep *step = original->steps->pdata[i];
    case_add_step(copy, step->text)->line = step->line;
  }
  return copy;
}

void case_free(Case *test_case) {
  if (!test_case)
    return;
  g_free(test_case->origin);
  g_ptr_array_unref(test_case->header);
  g_ptr_array_unref(test_case->modules);
  g_ptr_array_unref(test_case->steps);
  g_free(test_case);
}

CaseModule *case_add_module(Case *test_case, const char *name, const char *text, size_t length) {
  CaseModule *module = g_new(CaseModule, 1);
  *module = (CaseModule){.name = g_strdup(name), .text = g_string_new_len(text, (gssize)length)};
  g_ptr_array_add(test_case->modules, module);
  return module;
}

CaseModule *case_find_module(const Case *test_case, const char *name) {
  for (unsigned i = 0; i < test_case->modules->len; i++) {
    CaseModule *module = test_case->modules->pdata[i];
    if (strcmp(module->name, name) == 0)
      return module;
  }
  return nullptr;
}

CaseStep *case_add_step(Case *test_case, const char *text) {
  CaseStep *step = g_new(CaseStep, 1);
  *step = (CaseStep){.text = g_strdup(text)};
  g_ptr_array_add(test_case->steps, step);
  return step;
}

bool case_runs_same(const Case *first, const Case *second) {
  bool same =
      first->modules->len == second->modules->len && first->steps->len == second->steps->len;
  for (unsigned i = 0; same && i < first->modules->len; i++) {
    const CaseModule *ours = first->modules->pdata[i], *theirs = second->modules->pdata[i];
    same = strcmp(ours->name, theirs->name) == 0 && g_string_equal(ours->text, theirs->text);
  }
  for (unsigned i = 0; same && i < first->steps->len; i++) {
    const CaseStep *ours = first->steps->pdata[i], *theirs = second->steps->pdata[i];
    same = strcmp(ours->text, theirs->text) == 0;
  }
  return same;
}

bool case_has_passes(const Case *test_case) {
  for (unsigned i = 0; i < test_case->steps->len; i++) {
    Step step;
    if (step_parse(((const CaseStep *)test_case->steps->pdata[i])->text, &step, nullptr) &&
        step.kind == STEP_PASSES)
      return true;
  }
  return false;
}

static CaseField *find_field(const Case *test_case, const char *key) {
  for (unsigned i = 0; i < test_case->header->len; i++) {
    CaseField *field = test_case->header->pdata[i];
    if (strcmp(field->key, key) == 0)
      return field;
  }
  return nullptr;
}

const char *case_field(const Case *test_case, const char *key) {
  const CaseField *field = find_field(test_case, key);
  return field ? field->value : nullptr;
}

void case_set_field(Case *test_case, const char *key, const char *value) {
  CaseField *field = find_field(test_case, key);
  if (!value) {
    g_ptr_array_remove(test_case->header, field);
    return;
  }
  if (!field) {
    field = g_new0(CaseField, 1);
    field->key = g_strdup(key);
    g_ptr_array_add(test_case->header, field);
  }
  char *one_line = g_strdelimit(g_strdup(value), "\r\n", ' ');
  g_free(field->value);
  field->value = one_line;
}

// Reads a list such as "13-16, 19" into a bit for each major version.
static bool parse_releases(const char *list, uint64_t *releases) {
  *releases = 0;
  for (list += strspn(list, ", \t"); *list; list += strspn(list, ", \t")) {
    char *end = nullptr;
    if (!g_ascii_isdigit(*list))
      return false;
    uint64_t first = g_ascii_strtoull(list, &end, 10);
    uint64_t last = first;
    if (*end == '-' && g_ascii_isdigit(end[1]))
      last = g_ascii_strtoull(end + 1, &end, 10);
    if (first > last || last >= 64)
      return false;
    for (uint64_t release = first; release <= last; release++)
      *releases |= UINT64_C(1) << release;
    list = end;
  }
  return true;
}

static uint64_t listed_releases(const Case *test_case, const char *key) {
  uint64_t releases = 0;
  const char *list = case_field(test_case, key);
  return list && parse_releases(list, &releases) ? releases : 0;
}

Outcome case_expected_outcome(const Case *test_case, unsigned release) {
  Outcome unlisted = OUTCOME_PASS;
  for (size_t i = 0; i < G_N_ELEMENTS(expectations); i++) {
    uint64_t releases = listed_releases(test_case, expectations[i].key);
    if (release < 64 && (releases >> release & 1))
      return expectations[i].outcome;
    if (releases)
      unlisted = OUTCOME_SKIPPED;
  }
  return unlisted;
}

bool case_is_masked(const Case *test_case, unsigned release) {
  return release < 64 && (listed_releases(test_case, "masked") >> release & 1) &&
         case_expected_outcome(test_case, release) == OUTCOME_SKIPPED;
}

enum { MAX_HEADER_FIELDS = 1000, MAX_MODULES = 1000 };

typedef struct Reader {
  Case *test_case;
  CaseModule *module; // the part being read, if it is a module
  bool in_steps, seen_steps;
  unsigned line;
} Reader;

static bool check_expectation(const Case *test_case, const char *key, const char *value,
                              GError **error) {
  uint64_t listed = 0;
  bool is_expectation = false;
  for (size_t i = 0; i < G_N_ELEMENTS(expectations); i++) {
    listed |= listed_releases(test_case, expectations[i].key);
    is_expectation |= strcmp(key, expectations[i].key) == 0;
  }
  if (!is_expectation)
    return true;
  uint64_t releases = 0;
  if (!parse_releases(value, &releases))
    return fail(error, "'%s' takes major versions such as '13-16, 19', not '%s'", key, value);
  if (case_field(test_case, key))
    return fail(error, "'%s' is given twice; put all its versions on one line", key);
  if (releases & listed)
    return fail(error, "LLVM %d is listed with two verdicts", __builtin_ctzll(releases & listed));
  return true;
}

static bool read_header_line(Case *test_case, char *line, GError **error) {
  if (*line != ';')
    return fail(error, "expected a '; key: value' line or a part such as ';--- a.ll'");
  char *colon = strchr(line, ':');
  if (!colon)
    return true;
  *colon = '\0';
  const char *key = g_strstrip(line + 1);
  const char *value = g_strstrip(colon + 1);
  if (!*key || strpbrk(key, " \t"))
    return true; // prose that happens to hold a colon
  if (strcmp(key, "format") == 0 &&
      !g_ascii_string_to_unsigned(value, 10, 1, CASE_FORMAT_VERSION, nullptr, nullptr))
    return fail(error, "this irshake reads case format %d, not '%s'", CASE_FORMAT_VERSION, value);
  if (test_case->header->len == MAX_HEADER_FIELDS)
    return fail(error, "a header may have at most %d fields", MAX_HEADER_FIELDS);
  if (!check_expectation(test_case, key, value, error))
    return false;
  case_set_field(test_case, key, value);
  return true;
}

static bool begin_part(Reader *reader, char *name, GError **error) {
  reader->module = nullptr;
  reader->in_steps = strcmp(name, "steps") == 0;
  if (reader->in_steps) {
    bool repeated = reader->seen_steps;
    reader->seen_steps = true;
    return !repeated || fail(error, "there is a second ';--- steps' part");
  }
  if (!g_str_has_suffix(name, ".ll"))
    return fail(error, "a part is named 'NAME.ll' or 'steps', not '%s'", name);
  name[strlen(name) - strlen(".ll")] = '\0';
  if (!step_is_plain_name(name))
    return fail(error, "a module's name may hold letters, digits, '_', '-' and '.', unlike '%s'",
                name);
  if (case_find_module(reader->test_case, name))
    return fail(error, "there is a second part named '%s.ll'", name);
  if (reader->test_case->modules->len == MAX_MODULES)
    return fail(error, "a case may have at most %d modules", MAX_MODULES);
  reader->module = case_add_module(reader->test_case, name, "", 0);
  reader->module->line = reader->line + 1;
  return true;
}

static bool is_part_marker(const char *line) {
  const size_t dashes = strlen(part_marker) - 1;
  return strncmp(line, part_marker, dashes) == 0 && g_ascii_isspace(line[dashes]);
}

static bool read_line(Reader *reader, const char *start, size_t length, GError **error) {
  if (memchr(start, '\0', length))
    return fail(error, "this line holds a NUL byte; a case is UTF-8 text");
  const size_t dashes = strlen(part_marker) - 1;
  bool is_marker = length > dashes && is_part_marker(start);
  if (reader->module && !is_marker) {
    g_string_append_len(reader->module->text, start, (gssize)length);
    g_string_append_c(reader->module->text, '\n');
    return true;
  }
  g_autofree char *line = g_strstrip(g_strndup(start, length));
  if (is_marker)
    return begin_part(reader, g_strchug(line + dashes), error);
  if (!*line || (reader->in_steps && *line == ';'))
    return true;
  if (!reader->in_steps)
    return read_header_line(reader->test_case, line, error);
  Step step;
  if (!step_parse(line, &step, error))
    return false;
  case_add_step(reader->test_case, line)->line = reader->line;
  return true;
}

static bool read_lines(Reader *reader, const char *text, const char *end, GError **error) {
  text = encoding_skip_mark(text, (size_t)(end - text), error);
  if (!text)
    return false;
  // Only a file without any LF is taken to end its lines with a lone CR.
  const char line_end = memchr(text, '\n', (size_t)(end - text)) ? '\n' : '\r';
  while (text < end) {
    const char *stop = memchr(text, line_end, (size_t)(end - text));
    size_t length = (size_t)((stop ? stop : end) - text);
    while (length && text[length - 1] == '\r')
      length--;
    reader->line++;
    if (!read_line(reader, text, length, error))
      return false;
    text = stop ? stop + 1 : end;
  }
  if (!reader->test_case->steps->len)
    return fail(error, "the case has no steps; they go under a line ';--- steps'");
  return true;
}

void case_text_set_field(GString *text, const char *key, const char *value) {
  const size_t start = (size_t)(encoding_skip_mark(text->str, text->len, nullptr) - text->str);
  const char *first_end = text->str + strcspn(text->str, "\r\n");
  g_autofree char *line_end = g_strndup(first_end, g_str_has_prefix(first_end, "\r\n") ? 2 : 1);
  g_autofree char *line = g_strchomp(g_strdup_printf("; %s: %s", key, value));
  g_autofree char *pattern = g_strdup_printf("^[ \\t]*;[ \\t]*%s[ \\t]*:", key);
  bool is_set = false;
  size_t at = start;
  for (; text->str[at] && !is_part_marker(text->str + at); at += strspn(text->str + at, "\r\n")) {
    size_t length = strcspn(text->str + at, "\r\n");
    g_autofree char *old = g_strndup(text->str + at, length);
    if (g_regex_match_simple(pattern, old, G_REGEX_RAW, 0)) {
      g_string_insert(g_string_erase(text, (gssize)at, (gssize)length), (gssize)at, line);
      length = strlen(line);
      is_set = true;
    }
    at += length;
  }
  if (!is_set)
    g_string_insert(g_string_insert(text, (gssize)at, line_end), (gssize)at, line);
}

Case *case_parse(const char *origin, const char *text, size_t length, GError **error) {
  Reader reader = {.test_case = case_new(origin)};
  if (read_lines(&reader, text, text + length, error))
    return reader.test_case;
  g_prefix_error(error, "%s:%u: ", origin, MAX(reader.line, 1));
  case_free(reader.test_case);
  return nullptr;
}

Case *case_read(const char *path, GError **error) {
  // Read in pieces, so that a pipe works and an endless one is refused at the limit.
  g_autoptr(GString) text = g_string_new(nullptr);
  FILE *file = fopen(path, "rb");
  char piece[1 << 16];
  for (size_t count = 1; file && count && text->len <= CASE_MAX_BYTES;) {
    count = fread(piece, 1, sizeof piece, file);
    g_string_append_len(text, piece, (gssize)count);
  }
  int problem = !file || ferror(file) ? errno : 0;
  if (file)
    fclose(file);
  if (problem)
    fail(error, "%s: %s", path, g_strerror(problem));
  else if (text->len > CASE_MAX_BYTES)
    fail(error, "%s: a case may hold at most %d MiB", path, CASE_MAX_BYTES >> 20);
  else
    return case_parse(path, text->str, text->len, error);
  return nullptr;
}

void case_print(const Case *test_case, GString *out) {
  for (unsigned i = 0; i < test_case->header->len; i++) {
    const CaseField *field = test_case->header->pdata[i];
    g_string_append_printf(out, "; %s: %s\n", field->key, field->value);
  }
  for (unsigned i = 0; i < test_case->modules->len; i++) {
    const CaseModule *module = test_case->modules->pdata[i];
    g_string_append_printf(out, "%s%s.ll\n", part_marker, module->name);
    g_string_append_len(out, module->text->str, (gssize)module->text->len);
    if (out->str[out->len - 1] != '\n')
      g_string_append_c(out, '\n');
  }
  g_string_append_printf(out, "%ssteps\n", part_marker);
  for (unsigned i = 0; i < test_case->steps->len; i++) {
    g_string_append(out, ((const CaseStep *)test_case->steps->pdata[i])->text);
    g_string_append_c(out, '\n');
  }
}

size_t case_size(const Case *test_case) {
  size_t size = 0;
  for (unsigned i = 0; i < test_case->modules->len; i++)
    size += ((const CaseModule *)test_case->modules->pdata[i])->text->len;
  for (unsigned i = 0; i < test_case->steps->len; i++)
    size += strlen(((const CaseStep *)test_case->steps->pdata[i])->text);
  return size;
}

void case_number_lines(Case *test_case) {
  unsigned line = test_case->header->len + 1;
  for (unsigned i = 0; i < test_case->modules->len; i++) {
    CaseModule *module = test_case->modules->pdata[i];
    module->line = ++line;
    for (const char *at = module->text->str; *at; at += *at == '\n', line++)
      at = strchrnul(at, '\n');
  }
  for (unsigned i = 0; i < test_case->steps->len; i++)
    ((CaseStep *)test_case->steps->pdata[i])->line = ++line;
}
