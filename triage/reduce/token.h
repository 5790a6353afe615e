// The tokens of LLVM assembly. The lexer accepts any bytes, and knows no release's grammar.
#pragma once

#include <glib.h>
#include <stdint.h>

typedef enum TokenKind {
  TOKEN_END,    // padding before and after each module's tokens
  TOKEN_WORD,   // a keyword or a number
  TOKEN_STRING, // "x", c"x" or !"x"
  TOKEN_LABEL,  // x: as a block's label or a field's name
  TOKEN_GLOBAL, // @x
  TOKEN_LOCAL,  // %x
  TOKEN_COMDAT, // $x
  TOKEN_NODE,   // !0
  TOKEN_NAME,   // !x
  TOKEN_GROUP,  // #0
  TOKEN_RECORD, // #dbg_value
  TOKEN_OPEN,   // ( [ { < or !{ that has a partner
  TOKEN_CLOSE,
  TOKEN_COMMA,
  TOKEN_OTHER
} TokenKind;

// What stands before a token.
typedef enum Gap { GAP_NONE, GAP_SPACE, GAP_LINE } Gap;

enum { TOKEN_PADDING = 4 }; // how far one may look ahead or back without checking

// A run of tokens is given by its first and its end, which is the token after its last.
typedef struct Token {
  const char *text;
  uint32_t length;
  uint8_t kind, gap;
  bool cut;                  // by the edits so far
  const char *replacement;   // printed in place of a cut token, or NULL
  struct Token *partner;     // of a bracket
  struct Token *parent;      // the innermost open bracket within the statement, or NULL
  struct Token *type_end;    // of the longest type that starts here, or NULL
  struct Token *type_before; // the first of the longest type that ends here, or NULL
  struct Statement *statement;
  struct Symbol *symbol; // that it defines or uses, or NULL
  struct Token *next_use;
} Token;

// Reads the token at *cursor, after spaces and comments. It is TOKEN_END at the terminating NUL.
Token token_read(const char **cursor);

// Sets `partner` up to the next TOKEN_END. A bracket without one becomes TOKEN_OTHER.
void tokens_pair_brackets(Token *first);

bool token_is(const Token *token, const char *text);
// `words` has a space after each word: "to from ".
bool token_is_any(const Token *token, const char *words);
uint64_t tokens_hash(const Token *first, const Token *end);
// A key for sorting that is blind to names and strings. Fewer tokens come first.
uint64_t tokens_shape(const Token *first, const Token *end);

// The token after this one, or after the brackets that it opens.
static inline Token *token_skip(Token *token) {
  return (token->kind == TOKEN_OPEN ? token->partner : token) + 1;
}

static inline bool token_opens(const Token *token, char bracket) {
  return token && token->kind == TOKEN_OPEN && *token->text == bracket;
}
