// Mutations that swap a word for a sibling, or add one.
#include "core/module_flags.h"
#include "triage/vary/code.h"
#include "triage/vary/global.h"
#include "triage/vary/mutations.h"

// A word may stand for any other of its row.
static const char *const siblings[] = {
    "any largest nodeduplicate samesize exactmatch ",
    "byval sret byref inalloca preallocated ",
    "add sub mul shl ",
    "udiv sdiv lshr ashr ",
    "and or xor ",
    "urem srem ",
    "fadd fsub fmul fdiv frem ",
    "zext sext ",
    "fptoui fptosi ",
    "uitofp sitofp ",
    "nsw nuw ",
    "nnan ninf nsz arcp contract reassoc fast ",
    "eq ne sgt sge slt sle ",
    "ugt uge ult ule ",
    "oeq one ogt oge olt ole ord uno ueq une ",
    "monotonic seq_cst ",
    "signext zeroext ",
    "readonly readnone writeonly ",
    "dereferenceable dereferenceable_or_null ",
    "nonnull noalias ",
    "alwaysinline noinline inlinehint ",
    "ssp sspstrong sspreq ",
    "ccc fastcc coldcc ",
    "no_cfi dso_local_equivalent ",
    "undef poison zeroinitializer ",
    "true false ",
    "i8 i16 i32 i64 ",
    "float double ",
    "FullDebug LineTablesOnly NoDebug ",
    "DW_TAG_structure_type DW_TAG_class_type DW_TAG_union_type DW_TAG_enumeration_type ",
    "DW_TAG_pointer_type DW_TAG_reference_type DW_TAG_const_type DW_TAG_typedef ",
};

// The types of numbers in metadata are mostly prescribed.
static bool is_free_word(const Token *token) {
  return !token->type_end || (!token_opens(token->parent, '!') && !token_is(token + 1, "*"));
}

static const Token *pick_word(Variation *variation, const char *row) {
  const Outline *outline = variation->outline;
  const Token *picked = nullptr;
  unsigned seen = 0;
  for (Token *token = outline->tokens; token < outline->tokens_end; token++)
    if (token_is_any(token, row) && is_free_word(token) && variation_prefers(variation, &seen))
      picked = token;
  return picked;
}

// The row is drawn first, so that rare words have the same chance as common ones.
void vary_word(Variation *variation) {
  enum { DRAWS = 12 };
  const Token *word = nullptr;
  const char *row = nullptr;
  for (unsigned i = 0; !word && i < DRAWS; i++) {
    row = RANDOM_ELEMENT(variation->random, siblings);
    word = pick_word(variation, row);
  }
  if (!word)
    return;
  const char *old = text_of(variation, word, word + 1);
  const char *sibling = text_choose(variation, row, ' ');
  // A type has to change throughout its module, and a selection kind in all modules.
  bool everywhere =
      variation_chance(variation, word->statement->kind == STATEMENT_COMDAT ? 90 : 50);
  // An intrinsic's name fixes its types.
  if (word->type_end && module_mentions(word->statement->module, "@llvm."))
    return;
  const Outline *outline = variation->outline;
  for (Token *token = outline->tokens; token < outline->tokens_end; token++) {
    if (!token_is(token, old) || !is_free_word(token))
      continue;
    if (token == word || everywhere ||
        (word->type_end && token->statement->module == word->statement->module))
      splice_tokens(variation, token, token + 1, sibling);
  }
}

// The behaviour in `!{i32 1, !"key", ...}`.
static bool is_flag_behaviour(Token *token) {
  return token_opens(token - 2, '!') && token_is(token - 1, "i32") &&
         token[1].kind == TOKEN_COMMA && token[2].kind == TOKEN_STRING &&
         token[3].kind == TOKEN_COMMA;
}

void vary_flag_behaviour(Variation *variation) {
  static const Behaviour for_lists[] = {FLAG_ERROR, FLAG_WARNING, FLAG_OVERRIDE, FLAG_APPEND,
                                        FLAG_APPEND_UNIQUE};
  static const Behaviour for_values[] = {FLAG_ERROR, FLAG_WARNING, FLAG_OVERRIDE, FLAG_MAX,
                                         FLAG_MIN};
  const Token *picked = pick_token(variation, nullptr, is_flag_behaviour);
  if (!picked)
    return;
  Behaviour behaviour = picked[4].type_end ? RANDOM_ELEMENT(variation->random, for_values)
                                           : RANDOM_ELEMENT(variation->random, for_lists);
  const char *key = text_of(variation, picked + 2, picked + 3);
  bool everywhere = variation_chance(variation, 70);
  const Outline *outline = variation->outline;
  for (Token *token = outline->tokens; token < outline->tokens_end; token++)
    if (token == picked ||
        (everywhere && token->statement && is_flag_behaviour(token) && token_is(token + 2, key)))
      splice_tokens(variation, token, token + 1, text_format(variation, "%u", behaviour));
}

// Compile units and the definitions of subprograms must be distinct, and expressions uniqued.
static bool is_free_node(const Statement *statement) {
  const Token *contents = statement->kind == STATEMENT_NODE ? syntax_contents(statement) : nullptr;
  return contents && !token_is(contents - 1, "!DICompileUnit") &&
         !token_is(contents - 1, "!DISubprogram") && !token_is(contents - 1, "!DIExpression");
}

void vary_distinct(Variation *variation) {
  const Statement *node = pick_statement(variation, nullptr, is_free_node);
  if (node && token_is(node->opcode, "distinct"))
    splice_tokens(variation, node->opcode, node->opcode + 1, "");
  else if (node)
    splice_before(variation, node->opcode, "distinct ");
}

// The open bracket of a function's parameters or a call's arguments.
static bool opens_arguments(Token *token) {
  if (!token_opens(token, '(') || token->parent)
    return false;
  if (global_is_ordinary(token->statement))
    return token == syntax_parameters(token->statement);
  return code_is_call(token->statement) &&
         (token[-1].kind == TOKEN_GLOBAL || token[-1].kind == TOKEN_LOCAL) && !token[-1].type_end;
}

static const char *draw_value_attribute(Variation *variation, const Token *type, bool of_result) {
  const char *text = text_of(variation, type, type->type_end);
  if (!type_is_pointer(text))
    return *text == 'i' ? text_choose(variation, "noundef signext zeroext inreg ", ' ') : "noundef";
  if (of_result || variation_chance(variation, 50))
    return text_choose(variation, "nonnull|noalias|noundef|align 8|dereferenceable(4)|", '|');
  const char *element = token_is(type->type_end - 1, "*") && !type_address_space(text)
                            ? text_of(variation, type, type->type_end - 1)
                            : "i8";
  return text_fill(
      variation,
      text_choose(variation, "byval($T) byref($T) sret($T) nocapture readonly nest ", ' '), element,
      "");
}

static bool is_flaggable(const Statement *statement) {
  return syntax_has_opcode(statement, "add sub mul shl udiv sdiv lshr ashr fadd fsub fmul fdiv "
                                      "fcmp getelementptr load store ");
}

static void toggle_instruction_flag(Variation *variation, const Statement *instruction) {
  const Token *opcode = instruction->opcode;
  const char *flags = "nsw nuw ";
  if (*opcode->text == 'f')
    flags = "fast nnan nsz ";
  else if (token_is_any(opcode, "udiv sdiv lshr ashr "))
    flags = "exact ";
  else if (token_is_any(opcode, "load store "))
    flags = "volatile ";
  else if (token_is(opcode, "getelementptr"))
    flags = "inbounds ";
  if (token_is_any(opcode + 1, flags))
    splice_tokens(variation, opcode + 1, opcode + 2, "");
  else if (opcode[1].type_end)
    splice_after(variation, opcode,
                 text_format(variation, " %s", text_choose(variation, flags, ' ')));
}

void vary_attribute(Variation *variation) {
  static const char behaviours[] =
      "nounwind noreturn cold convergent noduplicate returns_twice nomerge nobuiltin willreturn "
      "alwaysinline noinline nocallback nofree null_pointer_is_valid sspreq \"key\"=\"value\" ";
  const Statement *instruction = pick_statement(variation, nullptr, is_flaggable);
  Token *open = pick_token(variation, nullptr, opens_arguments);
  if (instruction && (!open || variation_chance(variation, 25))) {
    toggle_instruction_flag(variation, instruction);
    return;
  }
  if (!open)
    return;
  const Token *item = syntax_item_at(open, random_below(variation->random, 3));
  const Token *result = open[-1].type_before;
  Global old;
  if (item && item->type_end) {
    splice_after(variation, item->type_end - 1,
                 text_format(variation, " %s", draw_value_attribute(variation, item, false)));
  } else if (result && result + 1 >= open - 2 && !token_is(result, "void") &&
             variation_chance(variation, 40)) {
    splice_before(variation, result,
                  text_format(variation, "%s ", draw_value_attribute(variation, result, true)));
  } else {
    const char *attribute = text_format(variation, " %s", text_choose(variation, behaviours, ' '));
    if (global_read(variation, open->statement, &old)) {
      Global function = old;
      function.attributes = text_format(variation, "%s%s", old.attributes, attribute);
      global_write(variation, &old, &function);
    } else {
      splice_after(variation, open->partner, attribute);
    }
  }
}
