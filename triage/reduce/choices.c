// Passes that move a choice among equals toward one fixed representative.
#include "triage/reduce/pass.h"

#include <string.h>

// Words that can stand in each other's place, the plainest first. A word may become any of the
// first WORDS_TRIED that stand before it.
static const char *const families[] = {
    "global constant ",
    "external extern_weak ",
    "internal weak linkonce private available_externally weak_odr linkonce_odr common ",
    "hidden protected ",
    "unnamed_addr local_unnamed_addr ",
    "any largest samesize exactmatch nodeduplicate ",
    "undef poison ",
    "float double half bfloat fp128 x86_fp80 ppc_fp128 ",
    "byval sret byref inalloca preallocated ",
    "prefix prologue ",
    "ieee preservesign positivezero dynamic ",
    "tail notail musttail ",
    "nuw nsw ",
    "add sub mul and or xor shl lshr ashr udiv sdiv urem srem ",
    "fadd fsub fmul fdiv frem ",
    "zext sext ",
    "ptrtoint ptrtoaddr ",
    "eq ne ult ule ugt uge slt sle sgt sge ",
    "oeq one olt ole ogt oge ord ueq une uno ",
    "DW_LANG_C99 DW_LANG_C11 DW_LANG_C_plus_plus DW_LANG_C_plus_plus_11 DW_LANG_C_plus_plus_14 ",
    "DW_TAG_structure_type DW_TAG_class_type DW_TAG_union_type DW_TAG_enumeration_type ",
    "DW_TAG_pointer_type DW_TAG_typedef DW_TAG_const_type DW_TAG_member DW_TAG_inheritance ",
    "FullDebug LineTablesOnly DebugDirectivesOnly ",
    "seq_cst monotonic acquire release acq_rel unordered "};

enum { WORDS_TRIED = 5 };

// The start of the family's word whose number is the variant, if that stands before the token's.
static const char *plainer_word(Site site) {
  for (size_t i = 0; site.token->kind == TOKEN_WORD && i < G_N_ELEMENTS(families); i++) {
    if (!token_is_any(site.token, families[i]))
      continue;
    const char *word = families[i];
    for (unsigned skipped = 0; *word && skipped < site.variant; skipped++)
      word = strchr(word, ' ') + 1;
    return *word && token_is_any(site.token, strchr(word, ' ') + 1) ? word : nullptr;
  }
  return nullptr;
}

static bool has_plainer_word(Site site) {
  return plainer_word(site) != nullptr;
}

static void choose_word(Outline *outline, Site site) {
  const char *word = plainer_word(site);
  edit_replace(outline, site.token, site.token + 1,
               edit_format(outline, "%.*s", (int)strcspn(word, " "), word));
}

const Pass plain_words = {.for_tokens = true,
                          .fits = has_plainer_word,
                          .apply = choose_word,
                          .group = pass_token_group,
                          .extra_variants = WORDS_TRIED - 1,
                          .then_singly = true};

static bool is_other_than_zero(Site site) {
  return syntax_is_literal(site.token) && syntax_type_of(site.token) &&
         !token_is(site.token, "none") && !token_is(site.token + 1, "x") &&
         !token_is(site.token, syntax_zero(site.token));
}

static void choose_zero(Outline *outline, Site site) {
  edit_replace(outline, site.token, site.token + 1, syntax_zero(site.token));
}

// Also gives each zero one spelling.
const Pass plain_literals = {.for_tokens = true,
                             .fits = is_other_than_zero,
                             .apply = choose_zero,
                             .group = pass_token_group,
                             .then_singly = true};

enum { LAST_FLAG_BEHAVIOUR_TRIED = 7 };

static bool is_flag_behaviour(const Token *number) {
  return token_is(number - 1, "i32") && token_opens(number - 2, '!') &&
         number[1].kind == TOKEN_COMMA && number[2].kind == TOKEN_STRING;
}

// Variant N makes a number N + 1.
static bool is_larger_number(Site site) {
  const Token *token = site.token;
  if (token->kind != TOKEN_WORD || !(g_ascii_isdigit(*token->text) || *token->text == '-') ||
      (site.variant && !is_flag_behaviour(token)))
    return false;
  return g_ascii_strtoull(token->text, nullptr, 10) > site.variant + 1;
}

static void choose_number(Outline *outline, Site site) {
  edit_replace(outline, site.token, site.token + 1,
               edit_number_text(outline, "", site.variant + 1));
}

// Integers, lengths, address spaces, alignments and lines become 1.
const Pass plain_numbers = {.for_tokens = true,
                            .fits = is_larger_number,
                            .apply = choose_number,
                            .group = pass_token_group,
                            .extra_variants = LAST_FLAG_BEHAVIOUR_TRIED - 1,
                            .then_singly = true};

static bool could_return(Site site) {
  return syntax_has_opcode(site.statement, "unreachable ") &&
         syntax_returns_void(site.statement->function);
}

static void choose_return(Outline *outline, Site site) {
  edit_replace(outline, site.token, site.token + 1, "ret void");
}

const Pass plain_exits = {.fits = could_return, .apply = choose_return};
