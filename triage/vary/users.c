// Mutations that give a constant another user, through each thing that can hold one.
#include "triage/vary/code.h"
#include "triage/vary/constants.h"
#include "triage/vary/mutations.h"

// In these patterns $T and $V are the constant's type and value, and $N is a fresh number.
static const char entities[] =
    "@v$N = global $T $V|"
    "@v$N = global $T $V|"
    "@v$N = internal constant $T $V|"
    "@v$N = linkonce_odr global $T $V|"
    "@v$N = appending global [1 x $T] [$T $V]|"
    "@v$N = global i8 0, !note !{$T $V}|"
    "@v$N = external global i8, !note !{$T $V}|"
    "declare !note !{$T $V} void @v$N()|"
    "declare void @v$N() prefix $T $V|"
    "define $T @v$N() {\n  ret $T $V\n}|"
    "define linkonce_odr $T @v$N() {\n  ret $T $V\n}|"
    "define $T @v$N() {\nentry:\n  br label %next\nnext:\n"
    "  %v = phi $T [ $V, %entry ]\n  ret $T %v\n}|"
    "!notes = !{!$N}\n!$N = !{$T $V}|"
    "!notes = !{!$N}\n!$N = !{$T $V}|"
    "!notes = !{!$N}\n!$N = distinct !{$T $V}|"
    "!notes = !{!$N}\n!$N = !{!$N, !{$T $V}}|"
    "!notes = !{!$N}\n!$N = !DITemplateValueParameter(name: \"v\", value: $T $V)|"
    "!llvm.module.flags = !{!$N}\n!$N = !{i32 2, !\"k$N\", $T $V}|"
    "!llvm.module.flags = !{!$N}\n!$N = !{i32 5, !\"k$N\", !{$T $V}}|";

static const char instructions[] = "%v$N = freeze $T $V|"
                                   "%v$N = select i1 undef, $T $V, $T undef|"
                                   "%v$N = insertvalue { $T } undef, $T $V, 0|"
                                   "call void @llvm.donothing() [ \"note\"($T $V) ]|"
                                   "%v$N = call i1 @llvm.type.test(i8* null, metadata $T $V)|"
                                   "%v$N = call i1 @llvm.type.test(i8* null, metadata !{$T $V})|";

static const char *fill_one(Variation *variation, const char *patterns, Constant constant) {
  return text_fill(variation, text_choose(variation, patterns, '|'), constant.type, constant.value);
}

static void add_to_list(Variation *variation, const Global *global) {
  const CaseModule *module = global->statement->module;
  const char *bytes =
      pointer_cast(variation, global_pointer_type(variation, global), global->name, "i8*");
  const char *list = text_choose(variation, "@llvm.used @llvm.compiler.used ", ' ');
  const char *pattern = "$T = appending global [1 x i8*] [i8* $V], section \"llvm.metadata\"";
  if (variation_chance(variation, 40)) {
    list = text_choose(variation, "@llvm.global_ctors @llvm.global_dtors ", ' ');
    bool runs = text_is(global_pointer_type(variation, global), "void ()*");
    pattern = text_format(variation,
                          "$T = appending global [1 x { i32, void ()*, i8* }] "
                          "[{ i32, void ()*, i8* } { i32 1, void ()* %s, i8* $V }]%s",
                          runs ? global->name : "@v$N", runs ? "" : "\ndeclare void @v$N()");
  }
  if (!module_mentions(module, list))
    splice_entity(variation, module, text_fill(variation, pattern, list, bytes));
}

static void add_alias(Variation *variation, const Global *global) {
  if (!global->defined)
    return;
  splice_entity(variation, global->statement->module,
                text_format(variation, "@v%u = %salias %s, %s %s", variation_fresh(variation),
                            text_choose(variation, "||internal |weak |linkonce_odr |", '|'),
                            global->type, global_pointer_type(variation, global), global->name));
}

// The users that take nothing but a global.
static void add_global_user(Variation *variation, const Global *global) {
  (variation_chance(variation, 55) ? add_alias : add_to_list)(variation, global);
}

static void add_entity(Variation *variation, Constant constant) {
  const char *text = fill_one(variation, entities, constant);
  if (variation_chance(variation, 15)) {
    const char *line = fill_one(variation, instructions, constant);
    code_declare_intrinsics(variation, constant.module, line);
    text = text_fill(variation, "define void @v$N() {\n  $V\n  ret void\n}", "", line);
  }
  splice_entity(variation, constant.module, text);
}

static void attach_to_global(Variation *variation, Constant constant) {
  static const char *const words[] = {"prefix", "prologue", "personality"};
  Global old;
  if (!global_pick(variation, constant.module, &old) || old.attachment_count == MAX_ATTACHMENTS)
    return;
  Global user = old;
  bool is_pointer = type_is_pointer(constant.type);
  bool as_operand = variation_chance(variation, 55);
  if (as_operand && user.kind == AS_FUNCTION) {
    unsigned index = random_below(variation->random, G_N_ELEMENTS(words) - !is_pointer);
    user.properties[PROPERTY_PREFIX + index] =
        text_format(variation, "%s %s %s", words[index], constant.type, constant.value);
  } else if (as_operand && user.kind == AS_VARIABLE) {
    user.type = constant.type;
    user.value = constant.value;
    user.defined = true;
  } else {
    bool is_other_global = *constant.value == '@' && !text_is(constant.value, user.name);
    user.attachments[user.attachment_count++] =
        fill_one(variation,
                 is_other_global ? "!note !{$T $V}|!associated !{$T $V}|!implicit.ref !{$T $V}|"
                                 : "!note !{$T $V}|!note !{!{$T $V}}|",
                 constant);
  }
  global_write(variation, &old, &user);
}

// Makes a global or a function's code that is already there use the constant.
static void attach(Variation *variation, Constant constant) {
  const Statement *instruction = pick_statement(variation, constant.module, code_has_room);
  if (!instruction || variation_chance(variation, 50))
    attach_to_global(variation, constant);
  else if (variation_chance(variation, 30))
    splice_after(variation, instruction->end - 1,
                 fill_one(variation, ", !note !{$T $V}|", constant));
  else
    code_insert(variation, instruction, fill_one(variation, instructions, constant));
}

static void add_any_user(Variation *variation, Constant constant) {
  (variation_chance(variation, 65) ? add_entity : attach)(variation, constant);
}

static bool pick_wrapped(Variation *variation, Constant *constant) {
  if (!constant_pick(variation, nullptr, constant))
    return false;
  while (variation_chance(variation, 25))
    *constant = constant_wrap(variation, *constant);
  return true;
}

void vary_add_user(Variation *variation) {
  Global global;
  Constant constant;
  if (variation_chance(variation, 25) && global_pick(variation, nullptr, &global))
    add_global_user(variation, &global);
  else if (pick_wrapped(variation, &constant))
    add_entity(variation, constant);
}

void vary_attach_user(Variation *variation) {
  Constant constant;
  if (pick_wrapped(variation, &constant))
    attach(variation, constant);
}

// Adds a global with the comdat, linkage and other properties of one that is there. It has one user
// at most, so that this user alone decides whether it is kept.
void vary_add_sibling(Variation *variation) {
  Global sibling;
  if (!global_pick(variation, nullptr, &sibling))
    return;
  const CaseModule *module = sibling.statement->module;
  sibling.name = text_fill(variation, "@v$N", "", "");
  sibling.attributes = "";
  sibling.attachment_count = 0;
  global_make_object(variation, &sibling, text_choose(variation, "i8|void ()|", '|'));
  splice_entity(variation, module, global_print(variation, sibling));
  if (variation_chance(variation, 15))
    add_global_user(variation, &sibling);
  else if (variation_chance(variation, 90))
    add_any_user(variation,
                 (Constant){module, global_pointer_type(variation, &sibling), sibling.name});
}

static bool is_movable(Token *token) {
  return constant_is_free(token) && constant_is_compound(token);
}

void vary_move_constant(Variation *variation) {
  Token *first = pick_token(variation, nullptr, is_movable);
  if (!first)
    return;
  Constant constant = constant_read(variation, first);
  add_any_user(variation, constant);
  splice_tokens(variation, first, syntax_value_end(first), syntax_zero(first));
}
