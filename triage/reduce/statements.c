#include "triage/reduce/statements.h"

static bool starts_entity(const Token *token) {
  switch (token->kind) {
  case TOKEN_END:
    return true;
  case TOKEN_WORD:
    return token_is_any(token, "define declare attributes source_filename module uselistorder "
                               "uselistorder_bb ") ||
           token_is_any(token + 1, "triple datalayout ") ||
           (*token->text == '^' && token_is(token + 1, "="));
  case TOKEN_GLOBAL:
  case TOKEN_LOCAL:
  case TOKEN_COMDAT:
  case TOKEN_NODE:
  case TOKEN_NAME:
    return token_is(token + 1, "=");
  default:
    return false;
  }
}

static StatementKind entity_kind(Token *first, const Token *end) {
  switch (first->kind) {
  case TOKEN_GLOBAL:
    for (Token *token = first; token < end; token = token_skip(token))
      if (token_is_any(token, "alias ifunc "))
        return STATEMENT_ALIAS;
    return STATEMENT_VARIABLE;
  case TOKEN_LOCAL:
    return STATEMENT_TYPE;
  case TOKEN_COMDAT:
    return STATEMENT_COMDAT;
  case TOKEN_NODE:
    return STATEMENT_NODE;
  case TOKEN_NAME:
    return STATEMENT_NAMED_METADATA;
  default:
    if (token_is(first, "define") && token_opens(end[-1].partner, '{'))
      return STATEMENT_DEFINE;
    if (token_is(first, "attributes"))
      return STATEMENT_ATTRIBUTES;
    return token_is(first, "declare") ? STATEMENT_DECLARE : STATEMENT_OTHER;
  }
}

static bool starts_instruction(const Token *token) {
  if (token->kind == TOKEN_LABEL || token[-1].kind == TOKEN_LABEL || token->kind == TOKEN_RECORD)
    return true;
  if (token->kind == TOKEN_LOCAL)
    return token_is(token + 1, "=");
  return token->gap == GAP_LINE && token->kind == TOKEN_WORD && token[-1].kind != TOKEN_COMMA &&
         !token_is(token - 1, "=") && !token_is_any(token, "to unwind cleanup catch filter ");
}

static Statement make(StatementKind kind, const CaseModule *module, Token *first, Token *end) {
  Token *opcode = first + 2 < end && token_is(first + 1, "=") ? first + 2 : first;
  if (opcode + 1 < end && token_is_any(opcode, "tail musttail notail "))
    opcode++;
  bool terminates = kind == STATEMENT_INSTRUCTION &&
                    token_is_any(opcode, "ret br switch indirectbr invoke callbr resume catchret "
                                         "catchswitch cleanupret unreachable ");
  return (Statement){.kind = kind,
                     .module = module,
                     .first = first,
                     .end = end,
                     .opcode = opcode,
                     .terminates = terminates};
}

static void add(GArray *statements, Statement statement) {
  g_array_append_val(statements, statement);
}

static void split_body(const CaseModule *module, Token *open, GArray *statements) {
  Token *close = open->partner;
  open->kind = close->kind = TOKEN_OTHER;
  bool in_block = false;
  for (Token *first = open + 1, *end = first; first < close; first = end) {
    do
      end = token_skip(end);
    while (end < close && !starts_instruction(end));
    StatementKind kind = first->kind == TOKEN_LABEL ? STATEMENT_LABEL : STATEMENT_INSTRUCTION;
    if (first->kind == TOKEN_RECORD)
      kind = STATEMENT_RECORD;
    if (token_is(first, "uselistorder"))
      kind = STATEMENT_OTHER;
    else if (!in_block && kind != STATEMENT_LABEL)
      add(statements, make(STATEMENT_LABEL, module, first, first));
    Statement statement = make(kind, module, first, end);
    add(statements, statement);
    in_block = kind == STATEMENT_OTHER ? in_block : !statement.terminates;
  }
  add(statements, make(STATEMENT_BODY_END, module, close, close + 1));
}

void statements_split(const CaseModule *module, Token *first, GArray *statements) {
  for (Token *end = first; first->kind != TOKEN_END; first = end) {
    do
      end = token_skip(end);
    while (!starts_entity(end));
    StatementKind kind = entity_kind(first, end);
    Token *body = kind == STATEMENT_DEFINE ? end[-1].partner : nullptr;
    add(statements, make(kind, module, first, body ? body + 1 : end));
    if (body)
      split_body(module, body, statements);
  }
}

static void link_tokens(Statement *statement) {
  Token *open = nullptr;
  for (Token *token = statement->first; token < statement->end; token++) {
    if (token->kind == TOKEN_CLOSE)
      open = token->partner->parent;
    token->statement = statement;
    token->parent = open;
    if (token->kind == TOKEN_OPEN)
      open = token;
  }
}

void statements_link(Statement *first, const Statement *end) {
  Statement *function = nullptr;
  Statement *block = nullptr;
  for (Statement *statement = first; statement < end; statement++) {
    link_tokens(statement);
    if (statement->kind == STATEMENT_DEFINE)
      function = statement;
    if (statement->kind == STATEMENT_LABEL || statement->kind == STATEMENT_BODY_END)
      block = statement->kind == STATEMENT_LABEL ? statement : nullptr;
    statement->function = function;
    statement->block = block;
    statement->last = statement;
    if (block && statement->kind != STATEMENT_OTHER)
      block->last = statement;
    if (function)
      function->last = statement;
    if (statement->kind == STATEMENT_BODY_END)
      function = nullptr;
  }
}
