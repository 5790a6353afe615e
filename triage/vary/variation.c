#include "triage/vary/variation.h"

#include "triage/reduce/edit.h"
#include "triage/reduce/render.h"

typedef struct Splice {
  const void *part; // a CaseModule or a CaseStep
  size_t offset, length;
  const char *text;
} Splice;

Variation *variation_new(const Case *source, const Case *donor, Random *random) {
  Variation *variation = g_new(Variation, 1);
  *variation = (Variation){.outline = outline_new(source, false),
                           .donor = donor,
                           .random = random,
                           .splices = g_array_new(false, false, sizeof(Splice)),
                           .rewritten = g_ptr_array_new()};
  return variation;
}

void variation_free(Variation *variation) {
  outline_free(variation->outline);
  g_array_unref(variation->splices);
  g_ptr_array_unref(variation->rewritten);
  g_free(variation);
}

Outline *variation_cut(Variation *variation) {
  variation->cuts = true;
  edit_reset(variation->outline);
  return variation->outline;
}

// Keeps the splices in the order of their offsets, with insertions before replacements.
static void add(Variation *variation, Splice splice) {
  unsigned index = variation->splices->len;
  for (; index; index--) {
    const Splice *before = &g_array_index(variation->splices, Splice, index - 1);
    if (before->offset < splice.offset ||
        (before->offset == splice.offset && (!before->length || splice.length)))
      break;
  }
  g_array_insert_val(variation->splices, index, splice);
}

static void add_at(Variation *variation, const Token *token, size_t skipped, size_t length,
                   const char *text) {
  const CaseModule *module = token->statement->module;
  size_t offset = (size_t)(token->text - module->text->str) + skipped;
  add(variation, (Splice){module, offset, length, text});
}

// Malformed text can make a run of tokens seem to go on past its entity.
static size_t run_length(const Token *first, const Token *end) {
  if (!end || !first->statement)
    return 0;
  end = MIN(end, first->statement->last->end);
  return end > first ? (size_t)(end[-1].text - first->text) + end[-1].length : 0;
}

void splice_tokens(Variation *variation, const Token *first, const Token *end, const char *text) {
  size_t length = run_length(first, end);
  if (length)
    add_at(variation, first, 0, length, text);
}

void splice_before(Variation *variation, const Token *token, const char *text) {
  if (token->statement)
    add_at(variation, token, 0, 0, text);
}

void splice_after(Variation *variation, const Token *token, const char *text) {
  if (token->statement)
    add_at(variation, token, token->length, 0, text);
}

void splice_entity(Variation *variation, const CaseModule *module, const char *text) {
  add(variation, (Splice){module, module->text->len, 0, text_format(variation, "%s\n", text)});
}

void splice_type(Variation *variation, const CaseModule *module, const char *text) {
  const Outline *outline = variation->outline;
  for (const Statement *at = outline->statements; at < outline->statements_end; at++) {
    if (at->module == module && at->kind != STATEMENT_OTHER) {
      splice_before(variation, at->first, text_format(variation, "%s\n", text));
      return;
    }
  }
  splice_entity(variation, module, text);
}

void splice_step(Variation *variation, unsigned step, size_t offset, size_t length,
                 const char *text) {
  add(variation, (Splice){variation->outline->source->steps->pdata[step], offset, length, text});
}

// Returns whether the part's text has changed.
static bool print_part(const Variation *variation, const void *part, const char *text,
                       GString *out) {
  size_t copied = 0;
  for (unsigned i = 0; i < variation->splices->len; i++) {
    const Splice *splice = &g_array_index(variation->splices, Splice, i);
    if (splice->part != part || splice->offset < copied)
      continue;
    g_string_append_len(out, text + copied, (gssize)(splice->offset - copied));
    g_string_append(out, splice->text);
    copied = splice->offset + splice->length;
  }
  g_string_append(out, text + copied);
  return !text_is(text, out->str);
}

static Case *apply_splices(const Variation *variation) {
  const Case *source = variation->outline->source;
  g_autoptr(Case) result = case_new(source->origin);
  bool changed = false;
  for (unsigned i = 0; i < source->modules->len; i++) {
    const CaseModule *module = source->modules->pdata[i];
    GString *out = case_add_module(result, module->name, "", 0)->text;
    changed |= print_part(variation, module, module->text->str, out);
  }
  if (variation->twin)
    case_add_module(result, variation->twin_name, variation->twin->text->str,
                    variation->twin->text->len);
  g_autoptr(GString) lines = g_string_new(nullptr);
  for (unsigned i = 0; i < source->steps->len; i++) {
    g_string_truncate(lines, 0);
    changed |= print_part(variation, source->steps->pdata[i], steps_line(source, i), lines);
    for (char *rest = lines->str, *line; (line = strsep(&rest, "\n"));) {
      Step step;
      if (step_parse(line, &step, nullptr))
        case_add_step(result, line);
    }
  }
  return changed && result->steps->len ? g_steal_pointer(&result) : nullptr;
}

Case *variation_finish(Variation *variation) {
  Case *result = nullptr;
  if (variation->cuts) {
    edit_finish(variation->outline);
    result = render_case(variation->outline);
  } else if (variation->splices->len) {
    result = apply_splices(variation);
  }
  g_array_set_size(variation->splices, 0);
  g_ptr_array_set_size(variation->rewritten, 0);
  variation->twin = nullptr;
  variation->cuts = false;
  return result;
}

const char *text_copy(Variation *variation, const char *text, size_t length) {
  return length ? g_string_chunk_insert_len(variation->outline->strings, text, (gssize)length) : "";
}

const char *text_format(Variation *variation, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return text_copy(variation, text, strlen(text));
}

const char *text_of(Variation *variation, const Token *first, const Token *end) {
  return text_copy(variation, first->text, run_length(first, end));
}

const char *text_choose(Variation *variation, const char *choices, char separator) {
  const char *chosen = choices;
  unsigned seen = 0;
  for (const char *choice = choices; *choice; choice = strchr(choice, separator) + 1)
    if (variation_prefers(variation, &seen))
      chosen = choice;
  return text_copy(variation, chosen, (size_t)(strchrnul(chosen, separator) - chosen));
}

const char *text_fill(Variation *variation, const char *pattern, const char *type,
                      const char *value) {
  g_autoptr(GString) text = g_string_new(pattern);
  g_string_replace(text, "$N", text_format(variation, "%u", variation_fresh(variation)), 0);
  g_string_replace(text, "$T", type, 0);
  g_string_replace(text, "$V", value, 0);
  return text_copy(variation, text->str, text->len);
}

Statement *pick_statement(Variation *variation, const CaseModule *module, StatementTest *fits) {
  const Outline *outline = variation->outline;
  Statement *picked = nullptr;
  unsigned seen = 0;
  for (Statement *at = outline->statements; at < outline->statements_end; at++) {
    if ((module && at->module != module) || !fits(at))
      continue;
    // What a step names counts twice.
    if (variation_prefers(variation, &seen))
      picked = at;
    if (at->pinned && variation_prefers(variation, &seen))
      picked = at;
  }
  return picked;
}

Token *pick_token(Variation *variation, const CaseModule *module, TokenTest *fits) {
  const Outline *outline = variation->outline;
  Token *picked = nullptr;
  unsigned seen = 0;
  for (Token *token = outline->tokens; token < outline->tokens_end; token++)
    if (token->statement && (!module || token->statement->module == module) && fits(token) &&
        variation_prefers(variation, &seen))
      picked = token;
  return picked;
}

const CaseModule *pick_module(Variation *variation) {
  const GPtrArray *modules = variation->outline->source->modules;
  return modules->len ? modules->pdata[random_below(variation->random, modules->len)] : nullptr;
}
