// A lit test that passes without the defect. The tools make other calls than the steps do, so the
// test is tried before it is trusted.
#include "core/printable.h"
#include "triage/export/dry_run.h"
#include "triage/export/filecheck.h"
#include "triage/export/header.h"
#include "triage/export/pipeline.h"

#include <stdio.h>
#include <string.h>

typedef struct Draft {
  const Evidence *evidence;
  const Pipeline *pipeline;
  const Verdict *verdict; // of the pipeline's own case
  const Witness *witness;
  GString *lookup, *final_check; // FileCheck's lines
} Draft;

// lit stops reading at END, and FileCheck reads only its own part, so neither takes a line of a
// module for a directive.
static char *print_test(const Draft *draft, const char *final_check) {
  const GPtrArray *commands = draft->pipeline->commands;
  bool checks = draft->lookup->len || *final_check;
  GString *out = g_string_new("; RUN: split-file %s %t\n");
  for (unsigned i = 0; i < commands->len; i++)
    g_string_append_printf(
        out, "; RUN: %s%s\n",
        i + 1 == commands->len && draft->witness->claim.kind == CLAIM_FAILS ? "not " : "",
        (const char *)commands->pdata[i]);
  if (checks)
    g_string_append(out, "; RUN: FileCheck %t/checks --input-file=" PIPELINE_OUTPUT "\n");
  g_autofree char *signature = printable_line(draft->evidence->failing->verdict.signature);
  g_autofree char *rule = printable_line(draft->verdict->rule);
  g_autofree char *releases = header_releases(draft->evidence);
  g_string_append_printf(out, "; END.\n\n; %s\n; %s\n; %s\n\n", signature, rule, releases);
  if (checks)
    g_string_append_printf(out, ";--- checks\n%s%s", draft->lookup->str, final_check);
  const GPtrArray *modules = draft->evidence->test_case->modules;
  for (unsigned i = 0; i < modules->len; i++) {
    const CaseModule *module = modules->pdata[i];
    g_string_append_printf(out, ";--- %s.ll\n%s", module->name, module->text->str);
  }
  return g_string_free(out, false);
}

static bool fails_as_it_should(const Draft *draft, DryRunEnding ending, GString *messages) {
  if (verdict_is_fatal(draft->verdict))
    return ending == DRY_RUN_TOOL_DIES || strstr(messages->str, "LLVM ERROR");
  if (draft->witness->claim.kind == CLAIM_SUCCEEDS || draft->witness->claim.kind == CLAIM_VERIFIES)
    return ending != DRY_RUN_PASSES && dry_run_repeats(messages->str, draft->verdict->actual);
  if (ending == DRY_RUN_TOOL_FAILS) // llvm-link's verifier may see the difference first
    return strstr(messages->str, "linked module is broken");
  if (ending != DRY_RUN_CHECK_FAILS || !draft->lookup->len)
    return ending == DRY_RUN_CHECK_FAILS;
  g_autofree char *control = print_test(draft, "");
  return dry_run(draft->evidence->failing->target, control, messages) == DRY_RUN_PASSES;
}

// The test must pass without the defect, so it runs on the newest build that passes the case.
static bool passes_elsewhere(const Evidence *evidence, const char *test, GString *messages) {
  for (unsigned i = evidence->count; i-- > 0;) {
    if (evidence->trials[i].standing != STANDING_PASSES)
      continue;
    DryRunEnding ending = dry_run(evidence->trials[i].target, test, messages);
    if (ending != DRY_RUN_IMPOSSIBLE)
      return ending == DRY_RUN_PASSES;
  }
  return true;
}

static bool can_state(const Draft *draft) {
  if (verdict_is_fatal(draft->verdict))
    return strcmp(draft->verdict->oracle, "crash") == 0 ||
           strcmp(draft->verdict->oracle, "assertion") == 0;
  const ClaimKind claim = draft->witness->claim.kind;
  return claim == CLAIM_SUCCEEDS || claim == CLAIM_FAILS || claim == CLAIM_VERIFIES ||
         (draft->pipeline->printed &&
          strcmp(witness_string(draft->witness, draft->witness->path.root),
                 draft->pipeline->printed) == 0 &&
          filecheck_write(draft->witness, draft->lookup, draft->final_check));
}

// split-file takes any character, or two slashes, before "--- " for the start of a part, and writes
// the part wherever its name says.
static bool starts_parts(const char *text) {
  return g_regex_match_simple("(*LF)^(.|//)--- ", text, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

static bool has_stray_parts(const Draft *draft) {
  const GPtrArray *modules = draft->evidence->test_case->modules;
  for (unsigned i = 0; i < modules->len; i++)
    if (starts_parts(((const CaseModule *)modules->pdata[i])->text->str))
      return true;
  return starts_parts(draft->lookup->str) || starts_parts(draft->final_check->str);
}

// Returns why there is no test, or NULL.
static const char *write_test(const Evidence *evidence, GString *out) {
  const Trial *failing = evidence->failing;
  g_autoptr(Pipeline) pipeline =
      pipeline_plan(evidence->test_case, failing->verdict.step_index + 1);
  if (!pipeline) // a fault in reading a module may still show in llvm-link, by a later step
    pipeline = pipeline_plan(evidence->test_case, evidence->test_case->steps->len);
  if (!pipeline)
    return "LLVM's tools cannot make these calls";
  g_autofree Trial *trial = g_memdup2(failing, sizeof *failing);
  bisect_try(trial, pipeline->test_case);
  if (trial->verdict.outcome != OUTCOME_FINDING ||
      strcmp(trial->verdict.symptom, failing->verdict.symptom) != 0)
    return "the defect does not show in the calls that LLVM's tools make";

  g_autoptr(GString) lookup = g_string_new(nullptr);
  g_autoptr(GString) final_check = g_string_new(nullptr);
  const Draft draft = {evidence, pipeline,   &trial->verdict, &trial->verdict.witness,
                       lookup,   final_check};
  if (!can_state(&draft))
    return "neither an exit status nor a CHECK line can state this defect";
  if (has_stray_parts(&draft))
    return "split-file would take a line of a module for the start of a file";
  g_autofree char *test = print_test(&draft, final_check->str);
  g_autoptr(GString) messages = g_string_new(nullptr);
  DryRunEnding ending = dry_run(failing->target, test, messages);
  if (ending == DRY_RUN_IMPOSSIBLE)
    fprintf(stderr, "The lit test has not been tried, since %s lacks some of LLVM's tools.\n",
            failing->target->prefix);
  else if (!fails_as_it_should(&draft, ending, messages))
    return "LLVM's tools do not show the defect";
  else if (!passes_elsewhere(evidence, test, messages))
    return "the test would also fail on a release without the defect";
  g_string_append(out, test);
  return nullptr;
}

bool export_lit(const Evidence *evidence, GString *out, GError **error) {
  const char *obstacle = write_test(evidence, out);
  return !obstacle ||
         fail(error, "%s: no lit test: %s; use --as cpp", evidence->test_case->origin, obstacle);
}
