// Single edits: what each leaves of the modules, and how the steps follow.
#include "triage/reduce/pass.h"
#include "triage/reduce/render.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

// Applies the pass where the text starts with `place`, in a case with one module that is loaded.
// A pass with a plan is also applied to the earlier sites of that group.
static void check_variant(const Pass *pass, unsigned variant, const char *place, const char *before,
                          const char *after) {
  const char *steps = strstr(before, ";--- steps") ? "" : ";--- steps\nload a\n";
  g_autofree char *text = g_strconcat(";--- a.ll\n", before, steps, nullptr);
  g_autofree char *expected = g_strconcat(";--- a.ll\n", after, steps, nullptr);
  g_autoptr(Case) test_case = case_parse("test", text, strlen(text), nullptr);
  assert_non_null(test_case);
  g_autoptr(Outline) outline = outline_new(test_case, false);
  outline->typed_pointers = strchr(before, '*');
  edit_reset(outline);
  outline->drops_steps = true;
  Token *token = outline->tokens;
  while (!token->length || !g_str_has_prefix(token->text, place))
    assert_true(++token < outline->tokens_end);
  g_autoptr(GHashTable) plan = g_hash_table_new(nullptr, nullptr);
  if (pass->plan)
    pass->plan(outline, variant, plan);
  const Site site = {token->statement, token, variant, plan};
  assert_true(pass->fits(site));
  for (Site other = site; other.token > outline->tokens && pass->plan;) {
    other.statement = (--other.token)->statement;
    if (other.statement && pass->fits(other) && pass->group(other) == pass->group(site))
      pass->apply(outline, other);
  }
  pass->apply(outline, site);
  edit_finish(outline);
  g_autoptr(Case) result = render_case(outline);
  g_autoptr(GString) actual = g_string_new(nullptr);
  case_print(result, actual);
  assert_string_equal(actual->str, expected);
}

static void check(const Pass *pass, const char *place, const char *before, const char *after) {
  check_variant(pass, 0, place, before, after);
}

static void a_global_takes_its_dependants_along(void **) {
  check(&drop_entities, "define void @f",
        "$f = comdat any\n"
        "@a = alias void (), ptr @f\n"
        "@p = global { ptr, ptr } { ptr @a, ptr blockaddress(@f, %b) }\n"
        "@llvm.used = appending global [2 x ptr] [ptr @f, ptr @p]\n"
        "define void @f() #0 comdat !x !0 {\n  br label %b\nb:\n  ret void\n}\n"
        "define void @g() {\n  call void @f() ; gone\n  ret void\n}\n"
        "attributes #0 = { cold }\n!0 = !{!1}\n!1 = distinct !{!0}\n!2 = !{ptr @f}\n",
        "@p = global { ptr, ptr } { ptr null, ptr null }\n"
        "@llvm.used = appending global [1 x ptr] [ptr @p]\n"
        "define void @g() {\n  ret void\n}\n"
        "!2 = !{ptr null}\n");
}

static void unnamed_globals_are_renumbered(void **) {
  check(&drop_entities, "@0 =",
        "@0 = global i8 0\n@1 = global ptr @2\n@2 = global i8 2\n"
        ";--- steps\nload a\nhold $h a:@0\nrelease $h\nrauw a:@2 a:\"ptr @1\"\n",
        "@0 = global ptr @1\n@1 = global i8 2\n;--- steps\nload a\nrauw a:@1 a:\"ptr @0\"\n");
}

static void steps_follow_instructions_into_copies(void **) {
  check(&drop_instructions, "%2 =",
        "define i32 @f(i32) {\n  %2 = add i32 %0, 1\n"
        "  #dbg_value(i32 %2, !{}, !DIExpression(), !{})\n  %3 = mul i32 %0, %2\n  ret i32 %3\n}\n"
        ";--- steps\nload a\nnew b\nlink b a\nclone-function b:@f @g\nrauw b:@f:%3 b:@f:%0\n"
        "erase b:@g:#1\n",
        "define i32 @f(i32) {\n"
        "  #dbg_value(i32 0, !{}, !DIExpression(), !{})\n  %2 = mul i32 %0, 0\n  ret i32 %2\n}\n"
        ";--- steps\nload a\nnew b\nlink b a\nclone-function b:@f @g\nrauw b:@f:%2 b:@f:%0\n"
        "erase b:@g:#0\n");
}

static void steps_follow_metadata_operands(void **) {
  check(&drop_node_operands, "!0,",
        "!n = !{!0, !1}\n!0 = !{}\n!1 = !{null}\n;--- steps\nload a\nmd-set a:!n/1 0 null\n",
        "!n = !{!1}\n!1 = !{null}\n;--- steps\nload a\nmd-set a:!n/0 0 null\n");
}

static void a_block_leaves_branches_and_phis(void **) {
  check(&drop_blocks, "2:",
        "define i8 @f(i1 %c) {\n  br i1 %c, label %2, label %1\n"
        "1:\n  switch i8 0, label %3 [ i8 1, label %2 i8 2, label %3 ]\n2:\n  br label %3\n"
        "3:\n  %4 = phi i8 [ 2, %2 ], [ 1, %1 ], [ 1, %1 ]\n  ret i8 %4\n}\n",
        "define i8 @f(i1 %c) {\n  br label %1\n1:\n  switch i8 0, label %2 [ i8 2, label %2 ]\n"
        "2:\n  %3 = phi i8 [ 1, %1 ], [ 1, %1 ]\n  ret i8 %3\n}\n");
}

static void an_invoke_becomes_a_call(void **) {
  check(&drop_blocks, "pad:",
        "define void @f() personality ptr null {\n"
        "  invoke void @f()\n          to label %next unwind label %pad\n"
        "pad:\n  %p = landingpad i8\n          cleanup\n  resume i8 %p\nnext:\n  ret void\n}\n"
        ";--- steps\nload a\nhold $h a:@f:#3\n",
        "define void @f() personality ptr null {\n"
        "  call void @f()\n  br label %next\nnext:\n  ret void\n}\n"
        ";--- steps\nload a\nhold $h a:@f:#2\n");
}

static void merged_blocks_keep_later_phis_right(void **) {
  check(&merge_blocks, "b:",
        "define i8 @f() {\n  br label %b\nb:\n  br label %c\n"
        "c:\n  %p = phi i8 [ 1, %b ]\n  ret i8 %p\n}\n",
        "define i8 @f() {\n  br label %c\nc:\n  %p = phi i8 [ 1, %0 ]\n  ret i8 %p\n}\n");
}

static void a_definition_becomes_a_declaration(void **) {
  check(&drop_bodies, "define",
        "define internal { i8 } @f(i8 %x) cold personality ptr null { ret { i8 } poison }\n",
        "declare { i8 } @f(i8) cold\n");
}

static void a_parameter_leaves_calls_and_pointer_types(void **) {
  check(&drop_parameters, "i8, i16) {",
        "define void @f(i8, i16) {\n  call void @f(i8 %0, i16 %1)\n  ret void\n}\n"
        "@p = global i8* bitcast (void (i8, i16)* @f to i8*)\n",
        "define void @f(i16) {\n  call void @f(i16 %0)\n  ret void\n}\n"
        "@p = global i8* bitcast (void (i16)* @f to i8*)\n");
}

static void constants_shrink_with_their_types(void **) {
  const char *text = "@g = global <{ i8, ptr }> <{ i8 1, ptr getelementptr (i8, ptr @g, i8 1) }>\n";
  check(&drop_elements, "i8 1, ptr", text,
        "@g = global <{ ptr }> <{ ptr getelementptr (i8, ptr @g, i8 1) }>\n");
  check(&hoist_constants, "ptr get", text, "@g = global ptr getelementptr (i8, ptr @g, i8 1)\n");
  check(&zero_values, "getelementptr", text, "@g = global <{ i8, ptr }> <{ i8 1, ptr null }>\n");
}

static void a_new_name_reaches_comdats_and_steps(void **) {
  check(&rename_symbols, "@\"a; b\" =",
        "$\"a; b\" = comdat any\n@\"a; b\" = global ptr @g1, comdat\n@g1 = global i8 0\n"
        ";--- steps\nload a\nclone-module a b without @\"a; b\"\nsweep b:@\"a; b\"\n",
        "$x = comdat any\n@x = global ptr @g1, comdat\n@g1 = global i8 0\n"
        ";--- steps\nload a\nclone-module a b without @x\nsweep b:@x\n");
}

static void a_constant_moves_to_each_carrier(void **) {
  const char *text = "define void @f() {\n  %c = icmp eq ptr null, no_cfi @f\n  ret void\n}\n"
                     ";--- steps\nload a\nhold $h a:@f:#1\n";
  check(&move_constants, "no_cfi", text,
        "@new0 = global ptr no_cfi @f\ndefine void @f() {\n  %c = icmp eq ptr null, null\n  ret "
        "void\n}\n"
        ";--- steps\nload a\nhold $h a:@f:#1\n");
  check_variant(&move_constants, 4, "no_cfi", text,
                "define void @f() {\n  store ptr no_cfi @f, ptr null\n  %c = icmp eq ptr null, "
                "null\n  ret void\n}\n"
                ";--- steps\nload a\nhold $h a:@f:#2\n");
  check(&move_constants, "no_cfi",
        "define void @f() {\n  call void @f(ptr nonnull no_cfi @f)\n  ret void\n}\n",
        "@new0 = global ptr no_cfi @f\ndefine void @f() {\n  call void @f(ptr nonnull null)\n  ret "
        "void\n}\n");
  text = "%T = type { }\ndeclare !x !0 void @f()\n!0 = !DIFoo(value: %T poison)\n";
  check_variant(&move_constants, 2, "poison", text,
                "%T = type { }\ndeclare !x !0 void @f()\n!1 = !{%T poison}\n!named = !{!1}\n!0 = "
                "!DIFoo(value: null)\n");
  check_variant(&move_constants, 3, "poison", text,
                "%T = type { }\ndeclare !note !1 !x !0 void @f()\n!1 = !{%T poison}\n!0 = "
                "!DIFoo(value: null)\n");
}

static void types_and_attachments_leave_instructions(void **) {
  const char *text = "define void @f() {\n  %p = alloca { i8 }, !note !{}\n  ret void\n}\n";
  check(&move_types, "{ i8", text,
        "@new0 = global { i8 } zeroinitializer\ndefine void @f() {\n  ret void\n}\n");
  check(&move_locations, "!note", text,
        "define void @f() {\n  %p = alloca { i8 }\n  ret void, !note !{}\n}\n");
  check(&move_attachments, "!note", text,
        "!0 = !{}\n!named = !{!0}\ndefine void @f() {\n  %p = alloca { i8 }\n  ret void\n}\n");
  check(&move_types, "{ i8", "@a = alias { i8 }, ptr @b\n",
        "@new0 = global { i8 } zeroinitializer\n");
  check(&move_nodes, "!1)",
        "@g = global i8 0, !x !0\n!0 = !DIFoo(line: 1, type: !1)\n!1 = !DIBar(value: i8 0)\n",
        "@g = global i8 0, !x !0, !note !1\n!0 = !DIFoo(line: 1)\n!1 = !DIBar(value: i8 0)\n");
}

static void a_value_comes_from_a_load(void **) {
  const char *text = "define i8 @f(i8 %x) {\n  %y = mul i8 %x, 2\n  ret i8 %y\n}\n";
  check(&plain_sources, "%y =", text,
        "define i8 @f(i8 %x) {\n  %y = load i8, ptr null\n  ret i8 %y\n}\n");
  check(&load_parameters, "i8 %x)", text,
        "define i8 @f() {\n  %x = load i8, ptr null\n  %y = mul i8 %x, 2\n  ret i8 %y\n}\n");
}

static void a_global_keeps_its_header_as_it_changes_kind(void **) {
  check_variant(
      &plain_globals, 1, "define",
      "$f = comdat any\ndefine weak hidden void @f() addrspace(1) comdat !x !0 {\n  ret void\n}\n"
      "!0 = !{void () addrspace(1)* @f}\n",
      "$f = comdat any\n@f = weak hidden addrspace(1) global i8 0, comdat, !x !0\n"
      "!0 = !{i8 addrspace(1)* @f}\n");
  check(&plain_globals, "@g", "@g = weak constant i16 1\n", "@g = external constant i16\n");
  check_variant(&plain_globals, 2, "@a", "@a = weak alias i8, ptr @b\n@b = global i8 0\n",
                "@a = weak global ptr @b\n@b = global i8 0\n");
  check(&plain_intrinsics, "declare", "declare void @llvm.trap()\n",
        "declare void @plainllvm.trap()\n");
}

static void uses_follow_a_changed_type(void **) {
  check(&drop_elements, "i8 1",
        "@g = global { i8, i16 } { i8 1, i16 2 }\n@p = global { i8, i16 }* @g\n",
        "@g = global { i16 } { i16 2 }\n@p = global { i8, i16 }* bitcast ({ i16 }* @g to { i8, i16 "
        "}*)\n");
  check(&drop_elements, "i8, i16", "%T = type { i8, i16 }\n@g = global %T { i8 1, i16 2 }\n",
        "%T = type { i16 }\n@g = global %T { i16 2 }\n");
  check(&hoist_constants, "ptr @g", "@g = global { [1 x ptr], i8 } { [1 x ptr] [ptr @g], i8 0 }\n",
        "@g = global { ptr, i8 } { ptr @g, i8 0 }\n");
  const char *text = "@g = external global [2 x { i8, i16 }]\n";
  check(&hoist_types, "{ i8", text, "@g = external global { i8, i16 }\n");
  check(&drop_type_fields, "i16", text, "@g = external global [2 x { i8 }]\n");
}

static void choices_move_toward_the_plainest(void **) {
  const char *text = "@g = linkonce_odr addrspace(3) global i32 undef\n";
  check_variant(&plain_words, 1, "linkonce", text, "@g = weak addrspace(3) global i32 undef\n");
  check(&plain_numbers, "3)", text, "@g = linkonce_odr addrspace(1) global i32 undef\n");
  check(&plain_literals, "undef", text, "@g = linkonce_odr addrspace(3) global i32 0\n");
  check(&plain_nodes, "!DIFoo", "!0 = !DIFoo(line: 1, scope: !0, value: i8 1)\n",
        "!0 = !{!0, i8 1}\n");
  check(&flatten_tuples, "!{i8", "!0 = !{null, !{i8 1}}\n", "!0 = !{null, i8 1}\n");
  check(&name_constants, "inttoptr", "@g = global ptr inttoptr (i8 1 to ptr)\n",
        "@new0 = external global i8\n@g = global ptr @new0\n");
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_global_takes_its_dependants_along),
                                     cmocka_unit_test(unnamed_globals_are_renumbered),
                                     cmocka_unit_test(steps_follow_instructions_into_copies),
                                     cmocka_unit_test(steps_follow_metadata_operands),
                                     cmocka_unit_test(a_block_leaves_branches_and_phis),
                                     cmocka_unit_test(an_invoke_becomes_a_call),
                                     cmocka_unit_test(merged_blocks_keep_later_phis_right),
                                     cmocka_unit_test(a_definition_becomes_a_declaration),
                                     cmocka_unit_test(a_parameter_leaves_calls_and_pointer_types),
                                     cmocka_unit_test(constants_shrink_with_their_types),
                                     cmocka_unit_test(a_new_name_reaches_comdats_and_steps),
                                     cmocka_unit_test(a_constant_moves_to_each_carrier),
                                     cmocka_unit_test(types_and_attachments_leave_instructions),
                                     cmocka_unit_test(a_value_comes_from_a_load),
                                     cmocka_unit_test(a_global_keeps_its_header_as_it_changes_kind),
                                     cmocka_unit_test(uses_follow_a_changed_type),
                                     cmocka_unit_test(choices_move_toward_the_plainest)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
