#include "triage/ingredients.h"

#include "core/step.h"
#include "triage/reduce/token.h"

#include <string.h>
#include <xxhash.h>

static const char pass_prefix[] = "pass:";

// What the reducer calls an attachment and named metadata that mean nothing to LLVM.
static const char *const reducers_names[] = {"!note", "!named", nullptr};

typedef void Visit(const char *word, size_t length, void *context);

// These only carry what matters, or follow from it.
static const char plain_words[] =
    "global define declare external any ret unreachable br phi call load store to x void ptr float "
    "double label token null none true false zeroinitializer bitcast addrspacecast inttoptr "
    "ptrtoint splat within from caller unwind cleanup type metadata attributes "
    "DW_LANG_C99 ";

static bool is_ingredient(const Token *token) {
  const char *text = token->text;
  bool is_number = !g_ascii_isalpha(*text) || (*text == 'i' && g_ascii_isdigit(text[1]));
  return !is_number && !token_is_any(token, plain_words);
}

// The verifier asks for these wherever there is debug info.
static bool is_plain_node(const Token *token) {
  return token_is(token, "!DIFile") || token_is(token, "!DISubroutineType");
}

static bool starts_wordy_type(const char *part) {
  return g_str_has_prefix(part, ".s_") || g_str_has_prefix(part, ".sl_") ||
         g_str_has_prefix(part, ".isVoid");
}

// The parts of an intrinsic's name that spell types start at the first that holds a digit, or that
// names a struct or void.
static size_t unmangled_length(const Token *token) {
  size_t length = 0;
  for (size_t i = 0; i < token->length; i++)
    if (token->text[i] == '.')
      length = i;
    else if (g_ascii_isdigit(token->text[i]) || starts_wordy_type(token->text + i - 1))
      return length;
  return token->length;
}

static size_t length_without_digits(const Token *name) {
  size_t length = name->length;
  while (g_ascii_isdigit(name->text[length - 1]))
    length--;
  return length;
}

// LLVM makes such names itself, to tell namesakes apart.
static bool has_number_suffix(const Token *token) {
  size_t length = length_without_digits(token);
  return length < token->length && token->text[length - 1] == '.';
}

// A module flag starts with its behaviour and its key, as in !{i32 7, !"key", ...}. `text` follows
// the brace.
static void visit_flag(const char *text, Visit *visit, void *context) {
  Token type = token_read(&text), behaviour = token_read(&text), comma = token_read(&text);
  char word[] = "flag:?";
  word[sizeof word - 2] = *behaviour.text;
  if (token_is(&type, "i32") && behaviour.length == 1 && comma.kind == TOKEN_COMMA &&
      token_read(&text).kind == TOKEN_STRING)
    visit(word, strlen(word), context);
}

// LLVM handles the two of a pair alike, so the second stands for the first.
static const char *const twins[][2] = {{"@llvm.global_dtors", "@llvm.global_ctors"},
                                       {"@llvm.compiler.used", "@llvm.used"},
                                       {"catchpad", "cleanuppad"},
                                       {"catchswitch", "cleanuppad"},
                                       {"catchret", "cleanupret"}};

static const char *twin_of(const Token *token) {
  for (size_t i = 0; i < G_N_ELEMENTS(twins); i++)
    if (token_is(token, twins[i][0]))
      return twins[i][1];
  return nullptr;
}

static void visit_token(const Token *token, Visit *visit, void *context) {
  static const char suffixed[] = "@name.N";
  const char *twin = twin_of(token);
  if (twin)
    visit(twin, strlen(twin), context);
  else if (token->kind == TOKEN_GLOBAL && g_str_has_prefix(token->text, "@llvm."))
    visit(token->text, unmangled_length(token), context);
  else if (token->kind == TOKEN_GLOBAL && has_number_suffix(token))
    visit(suffixed, strlen(suffixed), context);
  else if (token->kind == TOKEN_NAME && !is_plain_node(token))
    visit(token->text, length_without_digits(token), context);
  else if ((token->kind == TOKEN_WORD && is_ingredient(token)) || token->kind == TOKEN_RECORD)
    visit(token->text, token->length, context);
}

static void visit_assembly(const char *text, Visit *visit, void *context) {
  bool has_flags = strstr(text, "!llvm.module.flags");
  for (Token token; (token = token_read(&text)).kind != TOKEN_END;)
    if (has_flags && token_opens(&token, '!'))
      visit_flag(text, visit, context);
    else
      visit_token(&token, visit, context);
}

static void visit_step_word(const char *word, Visit *visit, void *context) {
  char marked[64];
  visit(marked, (size_t)g_snprintf(marked, sizeof marked, "step:%s", word), context);
}

static void visit_step(const char *line, bool is_named, Visit *visit, void *context) {
  Step step;
  if (!step_parse(line, &step, nullptr))
    return;
  if (is_named && !step_has_effect(step.kind, BRINGS_MODULE))
    visit_step_word(step_row(step.kind)->name, visit, context);
  for (const StepOperand *at = step.operands; at < step.operands + step.operand_count; at++)
    if (at->type == OPERAND_CHOICE)
      visit(at->text, at->length, context);
  for (Keyword keyword = KEYWORD_NONE + 1; keyword < KEYWORD_COUNT; keyword++)
    if (step_has(&step, keyword))
      visit_step_word(step_keyword_name(keyword), visit, context);
}

static void visit_case(const Case *test_case, unsigned failing_step, Visit *visit, void *context) {
  for (unsigned i = 0; i < test_case->modules->len; i++)
    visit_assembly(((const CaseModule *)test_case->modules->pdata[i])->text->str, visit, context);
  for (unsigned i = 0; i < test_case->steps->len; i++)
    visit_step(((const CaseStep *)test_case->steps->pdata[i])->text, i != failing_step, visit,
               context);
}

static void add_to_set(const char *word, size_t length, void *set) {
  g_hash_table_add(set, g_strndup(word, length));
}

static int compare_words(const void *first, const void *second) {
  return strcmp(*(char *const *)first, *(char *const *)second);
}

char *ingredients_of(const Case *test_case, const Verdict *verdict) {
  g_autoptr(GHashTable) set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
  visit_case(test_case, verdict->step_index, add_to_set, set);
  if (verdict->step_kind == STEP_PASSES && g_str_has_suffix(verdict->place, "Pass"))
    g_hash_table_add(set, g_strconcat(pass_prefix, verdict->place, nullptr));
  guint count = 0;
  g_autofree char **words = (char **)g_hash_table_get_keys_as_array(set, &count);
  qsort(words, count, sizeof *words, compare_words);
  return g_strjoinv(" ", words);
}

bool ingredients_include(const char *whole, const char *part) {
  g_auto(GStrv) present = g_strsplit(whole, " ", -1);
  g_auto(GStrv) wanted = g_strsplit(part, " ", -1);
  for (char **word = wanted; *word; word++)
    if (!g_strv_contains((const char *const *)present, *word))
      return false;
  return true;
}

unsigned ingredients_count(const char *ingredients) {
  g_auto(GStrv) words = g_strsplit(ingredients, " ", -1);
  return g_strv_length(words);
}

bool ingredients_match(const char *found, const char *defect) {
  unsigned needed = ingredients_count(defect);
  return ingredients_count(found) <= needed + needed / 2 && ingredients_include(found, defect);
}

static bool names_a_site(const char *symptom) {
  static const char *const oracles[] = {"/fatal/", "/memory/", "/invalid/", "/error/"};
  for (size_t i = 0; i < G_N_ELEMENTS(oracles); i++)
    if (strstr(symptom, oracles[i]))
      return true;
  return false;
}

bool ingredients_explain(const char *symptom, const char *found, const char *defect) {
  return *defect && names_a_site(symptom) ? ingredients_include(found, defect)
                                          : ingredients_match(found, defect);
}

GStrv ingredients_split_alternatives(const char *list) {
  GStrv alternatives = g_strsplit(*list ? list : " ", "|", -1);
  for (char **alternative = alternatives; *alternative; alternative++)
    g_strstrip(*alternative);
  return alternatives;
}

static void add_to_filter(const char *word, size_t length, void *context) {
  IngredientFilter *filter = context;
  uint64_t bit = XXH3_64bits(word, length) % (sizeof filter->bits * 8);
  filter->bits[bit / 64] |= UINT64_C(1) << bit % 64;
}

IngredientFilter ingredient_filter_of_case(const Case *test_case) {
  IngredientFilter filter = {};
  visit_case(test_case, UINT_MAX, add_to_filter, &filter);
  return filter;
}

IngredientFilter ingredient_filter_of_words(const char *ingredients) {
  IngredientFilter filter = {};
  g_auto(GStrv) words = g_strsplit(ingredients, " ", -1);
  for (char **word = words; *word; word++)
    if (!g_str_has_prefix(*word, pass_prefix) && !g_strv_contains(reducers_names, *word))
      add_to_filter(*word, strlen(*word), &filter);
  return filter;
}

bool ingredient_filter_includes(const IngredientFilter *whole, const IngredientFilter *part) {
  for (size_t i = 0; i < G_N_ELEMENTS(whole->bits); i++)
    if (part->bits[i] & ~whole->bits[i])
      return false;
  return true;
}
