#include "triage/reduce/syntax.h"

#include <string.h>

static bool is_integer_type(const Token *token) {
  return token->kind == TOKEN_WORD && *token->text == 'i' && g_ascii_isdigit(token->text[1]);
}

static bool ends_item(const Token *token) {
  return token->kind == TOKEN_COMMA || token->kind == TOKEN_CLOSE;
}

// Reads type_end of later tokens, so that nesting needs no recursion.
static bool opens_type(const Token *open) {
  const Token *inner = open + 1;
  if (*open->text == '{')
    return inner == open->partner || (inner->type_end && ends_item(inner->type_end));
  if (*open->text == '<' && inner->type_end == open->partner)
    return true;
  return (*open->text == '[' || *open->text == '<') && token_is(inner + 1, "x");
}

Token *syntax_base_type_end(Token *first) {
  bool is_type = false;
  if (first->kind == TOKEN_OPEN)
    is_type = opens_type(first);
  else if (first->kind == TOKEN_LOCAL)
    is_type = token_use(first) && first->symbol->statement->kind == STATEMENT_TYPE;
  else if (token_is(first, "target") && token_opens(first + 1, '('))
    return token_skip(first + 1);
  else
    is_type =
        is_integer_type(first) ||
        (first->kind == TOKEN_WORD && *first->text == 'b' && g_ascii_isdigit(first->text[1])) ||
        token_is_any(first, "ptr void float double half bfloat fp128 x86_fp80 ppc_fp128 "
                            "x86_mmx x86_amx token ");
  return is_type ? token_skip(first) : nullptr;
}

void syntax_mark_types(const Statement *statement) {
  for (Token *first = statement->end; first-- > statement->first;) {
    Token *end = syntax_base_type_end(first);
    while (end && end < statement->end) {
      if (token_is(end, "addrspace") && token_opens(end + 1, '('))
        end++;
      else if (!token_is(end, "*") && !token_opens(end, '('))
        break;
      end = token_skip(end);
    }
    first->type_end = end;
    if (end && end < statement->end)
      end->type_before = first;
  }
}

static Token *expression_end(Token *first) {
  if (first == first->statement->opcode ||
      !token_is_any(first, "getelementptr bitcast inttoptr ptrtoint ptrtoaddr addrspacecast "
                           "blockaddress ptrauth splat trunc zext sext fptrunc fpext fptoui fptosi "
                           "uitofp sitofp add sub mul udiv sdiv urem srem shl lshr ashr and or xor "
                           "fneg fadd fsub fmul fdiv frem select icmp fcmp extractelement "
                           "insertelement shufflevector extractvalue insertvalue "))
    return nullptr;
  Token *token = first + 1;
  for (; token->kind == TOKEN_WORD && !token->type_end; token = token_skip(token))
    token += token_is(token, "inrange");
  return token_opens(token, '(') && token < first->statement->end ? token_skip(token) : nullptr;
}

Token *syntax_value_end(Token *first) {
  switch (first->kind) {
  case TOKEN_GLOBAL:
  case TOKEN_LOCAL:
    return token_use(first) && symbol_is_value(first->symbol) ? first + 1 : nullptr;
  case TOKEN_STRING:
    return *first->text == 'c' ? first + 1 : nullptr;
  case TOKEN_OPEN:
    if (!syntax_type_of(first) || (!first->type_before && first->type_end) || *first->text == '!' ||
        first->statement->kind == STATEMENT_TYPE ||
        (!first->parent && syntax_has_opcode(first->statement, "phi ")))
      return nullptr;
    return token_skip(first);
  case TOKEN_WORD:
    if (token_is_any(first, "dso_local_equivalent no_cfi ") && first[1].kind == TOKEN_GLOBAL)
      return first + 2;
    if (g_ascii_isdigit(*first->text) || *first->text == '-' ||
        token_is_any(first, "null zeroinitializer undef poison true false none "))
      return first + 1;
    return expression_end(first);
  default:
    return nullptr;
  }
}

bool syntax_is_literal(Token *value) {
  return value->kind == TOKEN_WORD && syntax_value_end(value) == value + 1;
}

Token *syntax_enclosing_constant(Token *item) {
  if (!syntax_starts_item(item) || !item->type_end || !syntax_value_end(item->type_end))
    return nullptr;
  Token *first = item->parent;
  if (token_opens(first, '{') && token_opens(first - 1, '<'))
    first--;
  const Token *end = token_skip(first);
  for (; first > item->statement->first; first--) {
    if (syntax_value_end(first) == end)
      return first;
    if (first[-1].kind != TOKEN_WORD || first->type_before)
      break;
  }
  return nullptr;
}

Token *syntax_first_type(const Statement *statement) {
  for (Token *token = statement->opcode; token < statement->end; token = token_skip(token))
    if (token->type_end)
      return token;
  return nullptr;
}

// In a call, attributes may stand between an argument's type and its value.
static Token *argument_type(const Token *value) {
  Token *first = syntax_item_at(value->parent, syntax_item_position(value));
  const bool follows_attribute = first && first->type_end && first->type_end < value &&
                                 value->kind != TOKEN_OPEN && !g_ascii_isdigit(*value->text) &&
                                 !token_is_any(value - 1, "dso_local_equivalent no_cfi ");
  return follows_attribute ? first : nullptr;
}

Token *syntax_type_of(const Token *value) {
  const Statement *statement = value->statement;
  if (value->type_before || statement->kind != STATEMENT_INSTRUCTION)
    return value->type_before;
  if (token_opens(value->parent, '(') && syntax_is_callee(value->parent - 1))
    return argument_type(value);
  // The second operand of `add i32 %a, %b`, or what a phi's entry holds.
  const bool shares = syntax_has_opcode(statement, "phi ")
                          ? value - 1 == value->parent && !value->parent->parent
                          : !value->parent && value[-1].kind == TOKEN_COMMA;
  return shares ? syntax_first_type(statement) : nullptr;
}

bool syntax_is_pointer(const Token *type) {
  return token_is(type->type_end - 1, "*") ||
         (token_is(type, "ptr") && !token_opens(type + 1, '('));
}

bool syntax_is_integer(const Token *type) {
  return is_integer_type(type) && type->type_end == type + 1;
}

const char *syntax_zero(const Token *value) {
  const Token *type = syntax_type_of(value);
  if (value->kind == TOKEN_GLOBAL || (type && syntax_is_pointer(type)))
    return "null";
  if (!type || !syntax_is_integer(type))
    return "zeroinitializer";
  return token_is(type, "i1") ? "false" : "0";
}

bool syntax_starts_item(const Token *token) {
  return token->parent && !ends_item(token) &&
         (token - 1 == token->parent || token[-1].kind == TOKEN_COMMA);
}

Token *syntax_item_end(Token *first) {
  Token *end = first;
  while (end < first->statement->end && !ends_item(end))
    end = token_skip(end);
  return end;
}

Token *syntax_item_at(Token *open, unsigned position) {
  Token *item = open + 1;
  for (; position && item < open->partner; position--)
    item = syntax_item_end(item) + 1;
  return item < open->partner ? item : nullptr;
}

unsigned syntax_item_position(const Token *first) {
  unsigned position = 0;
  for (Token *token = first->parent + 1; token < first; token = token_skip(token))
    position += token->kind == TOKEN_COMMA;
  return position;
}

Token *syntax_parameters(const Statement *function) {
  if (function->kind != STATEMENT_DECLARE && function->kind != STATEMENT_DEFINE)
    return nullptr;
  return function->symbol && token_opens(function->symbol->token + 1, '(')
             ? function->symbol->token + 1
             : nullptr;
}

bool syntax_returns_void(const Statement *function) {
  return function->symbol && token_is(function->symbol->token - 1, "void");
}

Token *syntax_contents(const Statement *statement) {
  return statement->end[-1].kind == TOKEN_CLOSE ? statement->end[-1].partner : nullptr;
}

Token *syntax_attachment_end(Token *first) {
  if (first->kind != TOKEN_NAME || first->parent || first + 1 == first->statement->end)
    return nullptr;
  Token *node = first + 1;
  if (node->kind == TOKEN_NAME && token_opens(node + 1, '('))
    return token_skip(node + 1);
  return node->kind == TOKEN_NODE || token_opens(node, '!') ? token_skip(node) : nullptr;
}

bool syntax_is_callee(const Token *token) {
  if (token->parent || token->statement->kind != STATEMENT_INSTRUCTION)
    return false;
  return token_opens(token->kind == TOKEN_WORD ? syntax_value_end((Token *)token) : token + 1, '(');
}

bool syntax_is_debug_call(const Statement *statement) {
  static const char prefix[] = "@llvm.dbg.";
  if (!syntax_has_opcode(statement, "call "))
    return false;
  for (Token *token = statement->opcode; token < statement->end; token = token_skip(token))
    if (token->kind == TOKEN_GLOBAL)
      return strncmp(token->text, prefix, strlen(prefix)) == 0;
  return false;
}

bool syntax_is_edge(const Token *token) {
  return token->kind == TOKEN_LOCAL && token->symbol && symbol_is_block(token->symbol) &&
         token->statement->terminates && token_is(token - 1, "label");
}
