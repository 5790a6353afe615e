// The C++ program: the steps up to the one that fails, then a check that suits the verdict.
#include "triage/export/calls.h"
#include "triage/export/claims.h"
#include "triage/export/header.h"
#include "triage/export/prelude.h"

#include <string.h>

enum { HANG_SECONDS = 5 };

static void write_steps(Program *program, const Verdict *verdict) {
  const Witness *witness = &verdict->witness;
  const GPtrArray *steps = program->test_case->steps;
  Demand demand = witness->claim.kind == CLAIM_SUCCEEDS ? DEMAND_SUCCESS
                  : witness->claim.kind == CLAIM_FAILS  ? DEMAND_ERROR
                                                        : DEMAND_NOTHING;
  for (unsigned i = 0; i < steps->len && i <= verdict->step_index; i++) {
    if (i == verdict->step_index) {
      claims_prepare(program, witness);
      program_write(program, "\n// This step goes wrong.");
    }
    calls_write(program, ((const CaseStep *)steps->pdata[i])->text,
                i == verdict->step_index ? demand : DEMAND_NOTHING);
  }
}

static void write_verification(Program *program) {
  for (unsigned i = 0; i < program->variables->len; i++) {
    const Variable *module = program->variables->pdata[i];
    if (module->holding == HOLDS_MODULE && !module->gone && !module->lazy)
      program_write(program, "check(!%s || !verifyModule(*%s, &errs()), \"the module is valid\");",
                    module->identifier, module->identifier);
  }
}

// If the fault is in the teardown, this destroys things in irshake's order: slots, then modules,
// oldest first. Otherwise it leaves all but temporaries and detached instructions to C++.
static void write_teardown(Program *program, bool matters) {
  for (int modules = 0; modules <= 1; modules++)
    for (unsigned i = 0; i < program->variables->len; i++) {
      Variable *variable = program->variables->pdata[i];
      if (!variable->gone && (variable->holding == HOLDS_MODULE) == modules &&
          (matters || variable->temporary || variable->detached))
        calls_release(program, variable);
    }
}

// A check that names what only some releases have is left out on the others.
static bool write_check(Program *program, const Witness *witness, unsigned release) {
  g_string_append_c(program->code, '\n');
  size_t start = program->code->len;
  if (!claims_write(program, witness, release))
    return false;
  if (program->since || program->before) {
    g_string_insert(program->code, (gssize)start,
                    program_format(program, "#if LLVM_VERSION_MAJOR %s %u\n",
                                   program->before ? "<" : ">=",
                                   program->before ? program->before : program->since));
    program_write(program, "#endif");
  }
  return true;
}

static bool write_body(Program *program, const Trial *trial) {
  const Verdict *verdict = &trial->verdict;
  const Witness *witness = &verdict->witness;
  bool fatal = verdict_is_fatal(verdict);
  write_steps(program, verdict);
  bool lost_stack = strcmp(verdict->oracle, "crash") == 0 && !*verdict->stack;
  if (lost_stack || strstr(verdict->stack, "erif"))
    write_verification(program); // the crash may be in the verifier, on the IR that the step left
  if (!fatal && witness->claim.kind != CLAIM_SUCCEEDS && witness->claim.kind != CLAIM_FAILS &&
      !write_check(program, witness, trial->target->release))
    return false;
  write_teardown(program, verdict->step_index >= program->test_case->steps->len);
  return true;
}

static void print_introduction(Program *program, const Evidence *evidence, GString *out) {
  const Verdict *verdict = &evidence->failing->verdict;
  g_autoptr(GRegex) long_line = g_regex_new("(?=.{97})(.{1,96}) ", G_REGEX_RAW, 0, nullptr);
  g_autofree char *rule = g_regex_replace(long_line, verdict->rule, -1, 0, "\\1\n", 0, nullptr);
  g_autofree char *releases = header_releases(evidence);
  const char *text = program_format(
      program,
      "%s\n\n%s\n%s\n\n"
      "  libs=$(llvm-config --link-shared --libs asmparser bitreader bitwriter linker passes)\n"
      "  c++ repro.cpp -o repro $(llvm-config --cxxflags --ldflags) $libs -std=c++17\n"
      "  LD_LIBRARY_PATH=$(llvm-config --libdir) ./repro\n\n"
      "The status is 0 without the defect, and 77 if the release cannot run the steps.",
      verdict->signature, rule, releases);
  g_string_append_printf(out, "%s\n\n", program_comment(program, text));
}

// The heap is judged once the context is gone, so the steps then get a function of their own.
static void print_functions(const Program *program, const Verdict *verdict, GString *out) {
  static const char poison_check[] =
      "  run();\n  check(quarantine.isUntouched(), \"freed memory is left alone\");\n";
  static const char leak_check[] =
      "  run(); // LLVM builds some tables once for the process\n"
      "  long before = liveBlocks;\n  run();\n"
      "  check(liveBlocks == before, \"the context frees all that it allocates\");\n";
  static const char *const heap_checks[CLAIM_KIND_COUNT] = {
      [CLAIM_NO_WILD_POINTER] = poison_check,
      [CLAIM_NO_WRITE_AFTER_FREE] = poison_check,
      [CLAIM_NO_USE_AFTER_FREE] = "  fenced = true;\n  run();\n",
      [CLAIM_NO_OVERFLOW] =
          "  run();\n  check(!overflowed, \"no block is written past its end\");\n",
      [CLAIM_NO_LEAK] = leak_check};
  const char *code = program->code->str;
  g_autofree char *body = g_strdup_printf(
      "  LLVMContext context;\n%s%s", program->links ? "  printDiagnostics(context);\n" : "", code);
  const char *heap_check = heap_checks[verdict->witness.claim.kind];
  if (heap_check)
    g_string_append_printf(out, "static void run() {\n%s}\n\n", body);
  g_string_append(out, verdict_is_fatal(verdict) ? "int main(int, char **argv) {\n"
                                                   "  sys::PrintStackTraceOnErrorSignal(argv[0]);\n"
                                                 : "int main() {\n");
  if (verdict->witness.claim.kind == CLAIM_RETURNS)
    g_string_append_printf(out, "  failAfter(%d);\n", HANG_SECONDS);
  g_string_append_printf(out, "%s}\n", heap_check ? heap_check : body);
}

bool export_cpp(const Evidence *evidence, GString *out, GError **error) {
  const Verdict *verdict = &evidence->failing->verdict;
  g_autoptr(Program) program = program_new(evidence->test_case);
  if (!write_body(program, evidence->failing))
    return fail(error,
                "%s: irshake cannot state this difference as a check in C++; --as markdown gives "
                "the case and its diff",
                evidence->test_case->origin);
  g_autoptr(GString) functions = g_string_new(nullptr);
  print_functions(program, verdict, functions);
  print_introduction(program, evidence, out);
  prelude_print(functions->str, out);
  g_string_append_printf(out, "%s%s", program->modules->str, functions->str);
  return true;
}
