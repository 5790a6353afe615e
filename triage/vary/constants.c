#include "triage/vary/constants.h"

#include "triage/vary/mutations.h"

static bool constant_starts(Token *token) {
  const Token *end = token->type_before ? syntax_value_end(token) : nullptr;
  if (!end || token->kind == TOKEN_LOCAL || syntax_is_callee(token) ||
      !token_use(token) != !token->symbol || token_is(token->type_before, "token"))
    return false;
  // Indices, the cases of a switch and the behaviours of module flags must stay as they are.
  bool is_number = token->kind == TOKEN_WORD && g_ascii_isdigit(*token->text);
  if (is_number && (token->parent || syntax_has_opcode(token->statement, "getelementptr ")))
    return token_opens(token->parent, '{');
  return true;
}

bool constant_is_compound(Token *token) {
  return constant_starts(token) &&
         (token->kind != TOKEN_WORD || syntax_value_end(token) > token + 1);
}

Constant constant_read(Variation *variation, Token *first) {
  return (Constant){first->statement->module, text_of(variation, first->type_before, first),
                    text_of(variation, first, syntax_value_end(first))};
}

static bool is_later_block(const Statement *statement) {
  return statement->kind == STATEMENT_LABEL && statement->first < statement->end &&
         statement - 1 != statement->function && statement->function->symbol;
}

static Constant address_of(Variation *variation, const Global *global) {
  const char *value = global->name;
  if (global->kind == AS_FUNCTION && variation_chance(variation, 20))
    value = text_format(variation, "%s %s",
                        text_choose(variation, "no_cfi dso_local_equivalent ", ' '), value);
  return (Constant){global->statement->module, global_pointer_type(variation, global), value};
}

bool constant_pick(Variation *variation, const CaseModule *module, Constant *constant) {
  Global global;
  Token *first = variation_chance(variation, 25)
                     ? pick_token(variation, module, constant_is_compound)
                     : nullptr;
  const Statement *block =
      variation_chance(variation, 15) ? pick_statement(variation, module, is_later_block) : nullptr;
  if (first) {
    *constant = constant_read(variation, first);
  } else if (block && global_read(variation, block->function, &global)) {
    *constant = (Constant){block->module, pointer_type(variation, "i8", global.space),
                           text_format(variation, "blockaddress(%s, %%%.*s)", global.name,
                                       (int)block->first->length - 1, block->first->text)};
  } else if (global_pick(variation, module, &global)) {
    *constant = address_of(variation, &global);
  } else {
    return false;
  }
  return true;
}

static Constant cast_to(Variation *variation, Constant constant, const char *type) {
  return (Constant){constant.module, type,
                    pointer_cast(variation, constant.type, constant.value, type)};
}

static Constant fill(Variation *variation, Constant inner, const char *type, const char *value) {
  return (Constant){inner.module, text_fill(variation, type, inner.type, ""),
                    text_fill(variation, value, inner.type, inner.value)};
}

// Another pointer that is computed from this one.
static Constant wrap_pointer(Variation *variation, Constant pointer) {
  unsigned space = type_address_space(pointer.type);
  Constant bytes = cast_to(variation, pointer, pointer_type(variation, "i8", space));
  if (variation_chance(variation, 20))
    return cast_to(variation, bytes, pointer_type(variation, "i8", !space));
  // Only releases with opaque pointers know ptrauth.
  if (!space && variation_chance(variation, module_mentions(pointer.module, "ptr ") ? 20 : 4))
    return fill(variation, bytes, "$T",
                text_choose(variation,
                            "ptrauth ($T $V, i32 0)|ptrauth ($T null, i32 1, i64 2, $T $V)|", '|'));
  return fill(variation, bytes, "$T",
              text_choose(variation,
                          "getelementptr (i8, $T $V, i64 1)|"
                          "getelementptr inbounds (i8, $T $V, i32 1)|"
                          "getelementptr (i8, $T $V, i64 ptrtoint ($T $V to i64))|"
                          "getelementptr (i8, $T null, i64 ptrtoint ($T $V to i64))|"
                          "inttoptr (i64 add (i64 ptrtoint ($T $V to i64), i64 1) to $T)|",
                          '|'));
}

Constant constant_wrap(Variation *variation, Constant constant) {
  static const struct {
    bool needs_pointer;
    const char *type, *value;
  } wrappers[] = {
      {false, "[1 x $T]", "[$T $V]"},
      {false, "[2 x $T]", "[$T $V, $T $V]"},
      {false, "[2 x $T]", "[$T zeroinitializer, $T $V]"},
      {false, "{ $T }", "{ $T $V }"},
      {false, "{ i32, $T }", "{ i32 0, $T $V }"},
      {false, "<{ $T, i8 }>", "<{ $T $V, i8 undef }>"},
      {true, "<2 x $T>", "<$T $V, $T $V>"},
      {true, "<2 x $T>", "<$T $V, $T poison>"},
      {true, "i64", "ptrtoint ($T $V to i64)"},
      {true, "i32", "trunc (i64 sub (i64 ptrtoint ($T $V to i64), i64 1) to i32)"},
  };
  bool is_pointer = type_is_pointer(constant.type);
  if (is_pointer && variation_chance(variation, 45))
    return wrap_pointer(variation, constant);
  unsigned index = 0;
  do
    index = random_below(variation->random, G_N_ELEMENTS(wrappers));
  while (wrappers[index].needs_pointer && !is_pointer);
  return fill(variation, constant, wrappers[index].type, wrappers[index].value);
}

// Does nothing if the place needs a type that the constant cannot be cast to.
static void replace_constant(Variation *variation, Token *first, Constant constant) {
  const char *type = text_of(variation, first->type_before, first);
  Token *end = syntax_value_end(first);
  Global old;
  if (token_opens(first->parent, '!') || token_is(first->type_before - 1, "metadata") ||
      first->type_before[-1].kind == TOKEN_LABEL) {
    splice_tokens(variation, first->type_before, end,
                  text_format(variation, "%s %s", constant.type, constant.value));
  } else if (!first->parent && first->statement->kind == STATEMENT_VARIABLE &&
             global_is_ordinary(first->statement) &&
             global_read(variation, first->statement, &old)) {
    Global holder = old;
    holder.type = constant.type;
    holder.value = constant.value;
    global_write(variation, &old, &holder);
  } else if (type_is_pointer(type) && type_is_pointer(constant.type)) {
    splice_tokens(variation, first, end, cast_to(variation, constant, type).value);
  } else if (text_is(type, constant.type)) {
    splice_tokens(variation, first, end, constant.value);
  }
}

// Aliasees, resolvers and the members of LLVM's own lists must be globals.
bool constant_is_free(Token *token) {
  const Statement *user = token->statement;
  return constant_starts(token) && user->kind != STATEMENT_ALIAS &&
         (user->kind != STATEMENT_VARIABLE || global_is_ordinary(user));
}

static bool is_wrappable(Token *token) {
  return constant_is_compound(token) &&
         (constant_is_free(token) || token_is(token->statement->opcode, "alias"));
}

void vary_wrap_constant(Variation *variation) {
  Token *first = pick_token(variation, nullptr, is_wrappable);
  if (!first)
    return;
  Constant wrapped = constant_wrap(variation, constant_read(variation, first));
  Global global;
  if (first->symbol && variation_chance(variation, 50) &&
      global_read(variation, first->symbol->statement, &global) && global.kind == AS_FUNCTION)
    wrapped = fill(variation, constant_read(variation, first), "$T",
                   text_choose(variation, "no_cfi $V|dso_local_equivalent $V|", '|'));
  replace_constant(variation, first, wrapped);
}

void vary_unwrap_constant(Variation *variation) {
  Token *first = pick_token(variation, nullptr, is_wrappable);
  if (!first)
    return;
  if (token_is_any(first, "no_cfi dso_local_equivalent ")) {
    splice_tokens(variation, first, first + 1, "");
    return;
  }
  Token *inner = nullptr;
  unsigned seen = 0;
  for (Token *token = first + 1, *end = syntax_value_end(first); token < end; token++)
    if (constant_is_compound(token) && variation_prefers(variation, &seen))
      inner = token;
  if (inner)
    replace_constant(variation, first, constant_read(variation, inner));
}

void vary_swap_constant(Variation *variation) {
  Token *first = pick_token(variation, nullptr, constant_is_free);
  if (!first)
    return;
  Constant constant = constant_read(variation, first);
  if (variation_chance(variation, 50) || !constant_pick(variation, constant.module, &constant)) {
    bool is_integer = *constant.type == 'i' && first->type_before + 1 == first;
    const char *choices = is_integer ? "0 1 -1 undef poison " : "zeroinitializer undef poison ";
    constant.value = text_choose(variation, choices, ' ');
  }
  replace_constant(variation, first, constant);
}
