// The parts of an export that need no LLVM.
#include "core/description.h"
#include "triage/export.h"
#include "triage/export/calls.h"
#include "triage/export/pipeline.h"
#include "triage/export/prelude.h"
#include "triage/export/program.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

static Case *read_case(const char *header, const char *steps) {
  g_autofree char *text =
      g_strconcat(header, ";--- a.ll\n@g = global i8 0\n;--- b.ll\n;--- steps\n", steps, nullptr);
  Case *test_case = case_parse("test", text, strlen(text), nullptr);
  assert_non_null(test_case);
  return test_case;
}

// The export of a finding on 22 that passes on 20, or NULL.
static char *export_with(Exporter *write, const char *header, const char *oracle, Witness witness) {
  g_autoptr(Case) test_case = read_case(header, "load a\nsweep a:@g\ndrop a\n");
  const Target targets[] = {{"20", "20.1", .release = 20}, {"22", "22.1", .release = 22}};
  g_autofree Trial *trials = g_new0(Trial, 2);
  trials[0].target = &targets[0];
  trials[1] = (Trial){.target = &targets[1],
                      .verdict = {.outcome = OUTCOME_FINDING,
                                  .step_index = 1,
                                  .signature = "sweep/`odd`",
                                  .rule = "A rule that ends in \\",
                                  .expected = "same\nright\n",
                                  .actual = "same\nwrong\n"}};
  g_strlcpy(trials[1].verdict.oracle, oracle, sizeof trials->verdict.oracle);
  trials[1].verdict.witness = witness;
  bisect_judge(trials, 2, test_case, nullptr);
  GString *out = g_string_new(nullptr);
  return g_string_free(out, !write(&(Evidence){test_case, trials, 2, &trials[1]}, out, nullptr));
}

// A path of `length` hops along a:@g and its initializer, which is undef.
static Witness witness_of(Claim claim, uint8_t length) {
  Witness witness = {.claim = claim,
                     .path.length = length,
                     .hops = {{ROLE_GLOBAL, .found.kind = KIND_VARIABLE},
                              {ROLE_OPERAND, .found.kind = KIND_UNDEF}}};
  witness.path.root = witness_keep(&witness, "a");
  witness.hops[0].name = witness_keep(&witness, "g");
  return witness;
}

static void assert_has(const char *text, const char *part) {
  if (!text || !strstr(text, part))
    fail_msg("'%s' is not in: %s", part, text ? text : "no export");
}

static void header_joins_old_and_new(void **) {
  g_autofree char *text = export_with(
      export_case, "; fails: 20-21\n; passes: 13, 19\n; expected: mine\n", "", (Witness){});
  assert_has(text, "; expected: mine\n; observed: wrong\n; signature: sweep/`odd`\n");
  assert_has(text, "; fails: 21-22\n; passes: 13, 19-20\n;--- a.ll\n");
}

static void program_has_only_what_it_needs(void **) {
  static const struct {
    const char *oracle;
    ClaimKind claim;
    const char *code;
  } options[] = {{"hang", CLAIM_RETURNS, "alarm("},
                 {"memory", CLAIM_NO_LEAK, "__libc_free"},
                 {"memory", CLAIM_NO_WRITE_AFTER_FREE, "0xdd"},
                 {"memory", CLAIM_NO_OVERFLOW, "operator new("},
                 {"verifier", CLAIM_VERIFIES, "Verifier.h"}};
  for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
    g_autofree char *text = export_with(export_cpp, "", options[i].oracle,
                                        witness_of((Claim){.kind = options[i].claim}, 0));
    assert_has(text, "// A rule that ends in \\.\n");
    assert_null(strstr(text, "a.reset()"));
    for (size_t j = 0; j < G_N_ELEMENTS(options); j++)
      assert_int_equal(strstr(text, options[j].code) != nullptr, i == j);
  }
}

static void assert_written(Program *program, const char *step, const char *code) {
  g_string_truncate(program->code, 0);
  calls_write(program, step, DEMAND_NOTHING);
  assert_has(program->code->str, code);
}

static void calls_follow_the_row(void **) {
  g_autoptr(Program) program = program_new(nullptr);
  assert_written(program, "new a", "auto a = step_new(context);");
  assert_written(program, "clone-module a b keep-map $m",
                 "ValueToValueMapTy m;\n"
                 "  auto b = step_clone_module(*a, /*without=*/{}, /*kept_map=*/&m);");
  assert_written(program, "split b c keep-locals second",
                 "(*b, /*second=*/true, /*keep_locals=*/true);");
  assert_written(program, "link a c only-needed",
                 "(linkers, *a, std::move(c), /*only_needed=*/true))");
  assert_written(program, "md-temp !t null null",
                 "linkers = {};\n"
                 "  TrackingMDRef t(step_md_temp(context, {nullptr, nullptr}).release());");
  assert_written(program, "md-finish !t", "step_md_finish(TempMDNode(");
}

static void program_has_only_the_steps_that_it_calls(void **) {
  g_autoptr(GString) text = g_string_new(nullptr);
  prelude_print("step_clone_into(); // step_link\n\"step_split\"", text);
  assert_has(text->str, "#include \"llvm/Transforms/Utils/Cloning.h\"\n");
  assert_has(text->str, "Function *declareClone(");
  static const char *const unused[] = {"Retyper", "Linker", "SplitModule", "export:", "irshake"};
  for (size_t i = 0; i < G_N_ELEMENTS(unused); i++)
    assert_null(strstr(text->str, unused[i]));
}

static void claims_become_checks_or_errors(void **) {
  Witness witness = witness_of((Claim){CLAIM_FIELD, GLOBAL_LINKAGE, .value = LINKAGE_WEAK_ODR}, 1);
  g_autofree char *linkage = export_with(export_cpp, "", "difference", witness);
  assert_has(linkage, "check(variable->getLinkage() == GlobalValue::WeakODRLinkage");
  witness = witness_of((Claim){.kind = CLAIM_KIND}, 2);
  witness.expected.kind = KIND_PTRAUTH;
  g_autofree char *newer = export_with(export_cpp, "", "difference", witness);
  assert_has(newer, "#if LLVM_VERSION_MAJOR >= 19\n  auto *variable");
  witness = witness_of((Claim){CLAIM_FIELD, GLOBAL_SECTION, .value = 12345}, 1);
  assert_null(export_with(export_cpp, "", "difference", witness));
  assert_null(export_with(export_cpp, "", "difference", (Witness){}));
}

static void a_witness_keeps_strings_whole_or_not_at_all(void **) {
  Witness witness = {};
  g_autofree char *longest = g_strnfill(sizeof witness.strings - sizeof "ab" - 2, 'x');
  const WitnessString first = witness_keep(&witness, "ab");
  assert_string_equal(witness_string(&witness, witness_keep(&witness, longest)), longest);
  assert_int_equal(witness_keep(&witness, "ab"), first);
  assert_false(witness.is_full);
  assert_string_equal(witness_string(&witness, witness_keep(&witness, "b")), "");
  assert_true(witness.is_full);
}

static void markdown_keeps_backticks(void **) {
  g_autofree char *text = export_with(export_markdown, "", "difference", (Witness){});
  assert_has(text, "# `` sweep/`odd` ``\n");
  assert_has(text, "```diff\n same\n-right\n+wrong\n```\n");
  assert_has(text, "Fails on LLVM 22; passes on 20.");
}

static void patched_build_is_named(void **) {
  g_autoptr(Case) test_case = read_case("; passes: 22\n; fails: 19\n", "load a\nsweep a:@g\n");
  const Target target = {.name = "mine", .release = 22, .version = "22.1", .source = "llvm"};
  g_autofree Trial *trial = g_new(Trial, 1);
  *trial = (Trial){.target = &target, .verdict = {.outcome = OUTCOME_FINDING, .step_index = 1}};
  g_autoptr(GString) out = g_string_new(nullptr);
  assert_true(export_markdown(&(Evidence){test_case, trial, 1, trial}, out, nullptr));
  assert_has(out->str, "On a patched LLVM 22.1 (mine), ");
  assert_has(out->str, "Fails on a patched LLVM 22.1 (mine) and on LLVM 19; passes on 22.");

  // A build tree may have assertions, so its verdict is not its release's.
  trial->target = &(Target){.name = "/build", .prefix = "/build", .release = 22, .version = "22.1"};
  assert_true(
      export_markdown(&(Evidence){test_case, trial, 1, trial}, g_string_truncate(out, 0), nullptr));
  assert_has(out->str, "Fails on LLVM 22.1 (/build) and on LLVM 19; passes on 22.");
}

static void strings_survive_any_bytes(void **) {
  g_autoptr(Program) program = program_new(nullptr);
  assert_string_equal(program_quote(program, "\"\\?\?/\xff"
                                             "1"),
                      "\"\\\"\\\\?\\?/\\3771\"");
  assert_string_equal(program_quote_bytes(program, "a\0b", 3), "StringRef(\"a\\000b\", 3)");
  assert_string_equal(program_declare(program, "a-b", HOLDS_MODULE)->identifier, "module_a_b");
  assert_string_equal(program_declare(program, "a.b", HOLDS_MODULE)->identifier, "module_a_b_2");
}

static void links_become_one_command(void **) {
  g_autoptr(Case) links = read_case("", "odr-types\nload b lazy\nload a\nlink a b override\n");
  g_autoptr(Pipeline) pipeline = pipeline_plan(links, links->steps->len);
  assert_int_equal(pipeline->commands->len, 2);
  assert_string_equal(pipeline->commands->pdata[0], "llvm-as %t/b.ll -o %t/b.bc");
  assert_string_equal(pipeline->commands->pdata[1],
                      "llvm-link -S %t/a.ll --override=%t/b.bc -o %t/output");
  g_autoptr(Case) edits = read_case("", "load a\nload b\nerase a:@g\nlink a b\n");
  assert_null(pipeline_plan(edits, edits->steps->len));
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(header_joins_old_and_new),
                                     cmocka_unit_test(program_has_only_what_it_needs),
                                     cmocka_unit_test(calls_follow_the_row),
                                     cmocka_unit_test(program_has_only_the_steps_that_it_calls),
                                     cmocka_unit_test(claims_become_checks_or_errors),
                                     cmocka_unit_test(a_witness_keeps_strings_whole_or_not_at_all),
                                     cmocka_unit_test(markdown_keeps_backticks),
                                     cmocka_unit_test(patched_build_is_named),
                                     cmocka_unit_test(strings_survive_any_bytes),
                                     cmocka_unit_test(links_become_one_command)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
