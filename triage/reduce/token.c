#include "triage/reduce/token.h"

#include <string.h>
#include <xxhash.h>

static const char *skip_word(const char *text) {
  while (g_ascii_isalnum(*text) || *text == '.' || *text == '_' || *text == '-' || *text == '$' ||
         *text == '+' || *text == '\\' || *text == '^')
    text++;
  return text;
}

// LLVM writes a quote inside a string as \22, so the next quote closes it.
static const char *skip_name(const char *text) {
  if (*text != '"')
    return skip_word(text);
  text = strchrnul(text + 1, '"');
  return *text ? text + 1 : text;
}

static Gap skip_gap(const char **cursor) {
  Gap gap = GAP_NONE;
  for (const char *text = *cursor;; gap = MAX(gap, GAP_SPACE)) {
    if (*text == ';') {
      text = strchrnul(text, '\n');
    } else if (text[0] == '/' && text[1] == '*') {
      const char *close = strstr(text + 2, "*/");
      text = close ? close + 2 : text + strlen(text);
    } else if (g_ascii_isspace(*text)) {
      gap = *text++ == '\n' ? GAP_LINE : gap;
    } else {
      *cursor = text;
      return gap;
    }
  }
}

static TokenKind classify(const char *text, const char **end) {
  *end = text + 1;
  switch (*text) {
  case '\0':
    *end = text;
    return TOKEN_END;
  case ',':
    return TOKEN_COMMA;
  case '(':
  case '[':
  case '{':
  case '<':
    return TOKEN_OPEN;
  case ')':
  case ']':
  case '}':
  case '>':
    return TOKEN_CLOSE;
  case '@':
  case '%':
    *end = skip_name(text + 1);
    return *text == '@' ? TOKEN_GLOBAL : TOKEN_LOCAL;
  case '#':
    *end = skip_word(text + 1);
    return g_ascii_isdigit(text[1]) ? TOKEN_GROUP : TOKEN_RECORD;
  case '!':
    *end = text[1] == '{' ? text + 2 : skip_name(text + 1);
    if (text[1] == '{' || text[1] == '"')
      return text[1] == '{' ? TOKEN_OPEN : TOKEN_STRING;
    return g_ascii_isdigit(text[1]) ? TOKEN_NODE : TOKEN_NAME;
  default:
    break;
  }
  bool prefixed = (*text == 'c' || *text == '$') && text[1] == '"';
  const char *name_end = skip_name(text + prefixed);
  if (name_end == text)
    return TOKEN_OTHER;
  *end = name_end + (*name_end == ':');
  if (*name_end == ':')
    return TOKEN_LABEL;
  if (*text == '$')
    return TOKEN_COMDAT;
  return text[prefixed] == '"' ? TOKEN_STRING : TOKEN_WORD;
}

Token token_read(const char **cursor) {
  Gap gap = skip_gap(cursor);
  const char *text = *cursor;
  TokenKind kind = classify(text, cursor);
  return (Token){.text = text, .length = (uint32_t)(*cursor - text), .kind = kind, .gap = gap};
}

void tokens_pair_brackets(Token *first) {
  Token *open = nullptr; // the open brackets form a stack through `partner`
  for (Token *token = first; token->kind != TOKEN_END; token++) {
    if (token->kind == TOKEN_OPEN) {
      token->partner = open;
      open = token;
    } else if (token->kind == TOKEN_CLOSE && open) {
      token->partner = open;
      open = open->partner;
      token->partner->partner = token;
    } else if (token->kind == TOKEN_CLOSE) {
      token->kind = TOKEN_OTHER;
    }
  }
  for (; open; open = g_steal_pointer(&open->partner))
    open->kind = TOKEN_OTHER;
}

bool token_is(const Token *token, const char *text) {
  return token->length && *token->text == *text && strncmp(token->text, text, token->length) == 0 &&
         !text[token->length];
}

bool token_is_any(const Token *token, const char *words) {
  if (token->kind != TOKEN_WORD && token->kind != TOKEN_LABEL)
    return false;
  for (const char *word = words; (word = strchr(word, *token->text)); word++)
    if ((word == words || word[-1] == ' ') && strncmp(word, token->text, token->length) == 0 &&
        word[token->length] == ' ')
      return true;
  return false;
}

uint64_t tokens_hash(const Token *first, const Token *end) {
  return XXH3_64bits(first->text, (size_t)(end[-1].text - first->text) + end[-1].length);
}

uint64_t tokens_shape(const Token *first, const Token *end) {
  uint64_t hash = 0;
  for (const Token *token = first; token < end; token++)
    hash = XXH3_64bits_withSeed(token->text, token->kind == TOKEN_WORD ? token->length : 0,
                                hash + token->kind);
  return (uint64_t)(end - first) << 32 | (uint32_t)hash;
}
