// Passes over the optional words: linkage, attributes, flags, alignments, sections, comdats,
// personalities, bundles. Any word that is not known to be needed is tried.
#include "triage/reduce/pass.h"

static bool is_needed_word(Token *word) {
  return word->type_end || !g_ascii_isalpha(*word->text) || syntax_value_end(word) ||
         word[-1].kind == TOKEN_LABEL ||
         (word == word->statement->opcode && word->statement->block) ||
         token_is_any(word, "define declare attributes type opaque global constant alias ifunc x "
                            "vscale to from label metadata unwind within caller asm any eq ne ");
}

static Token *word_end(Token *word) {
  Token *next = word + 1;
  if (token_is_any(word, "personality prefix prologue catch filter "))
    return next->type_end ? syntax_value_end(next->type_end) : nullptr;
  if (token_opens(next, '(') && next->gap == GAP_NONE)
    return token_skip(next);
  if (token_is(next, "="))
    return next + 2;
  return next + token_is_any(word, "align cc section partition gc code_model ");
}

static Token *unbounded_end(Token *first) {
  switch (first->kind) {
  case TOKEN_GROUP:
    return token_use(first) ? first + 1 : nullptr;
  case TOKEN_OPEN:
    return *first->text == '[' && first[1].kind == TOKEN_STRING ? token_skip(first) : nullptr;
  case TOKEN_STRING:
    if (*first->text != '"' || token_is_any(first - 1, "section partition gc code_model asm ") ||
        token_is(first - 1, "=") || first[-1].kind == TOKEN_LABEL || token_opens(first + 1, '('))
      return nullptr;
    return token_is(first + 1, "=") ? first + 3 : first + 1;
  case TOKEN_WORD:
    return is_needed_word(first) ? nullptr : word_end(first);
  default:
    return nullptr;
  }
}

static Token *decoration_end(Site site) {
  StatementKind kind = site.statement->kind;
  if (kind == STATEMENT_OTHER || kind == STATEMENT_COMDAT)
    return nullptr;
  Token *end = unbounded_end(site.token);
  return end && end <= site.statement->end ? end : nullptr;
}

static bool is_decoration(Site site) {
  return decoration_end(site) != nullptr;
}

static void drop_decoration(Outline *outline, Site site) {
  edit_cut(outline, site.token, decoration_end(site));
}

static uint64_t first_word(Site site) {
  return site.token->kind == TOKEN_GROUP ? 0 : tokens_hash(site.token, site.token + 1);
}

// Some words must go from several places at once, such as an address space.
const Pass drop_decoration_kinds = {
    .for_tokens = true, .fits = is_decoration, .apply = drop_decoration, .group = first_word};

const Pass drop_decorations = {.for_tokens = true, .fits = is_decoration, .apply = drop_decoration};
