#include "campaign/recognize.h"
#include "cli/interrupt.h"
#include "cli/known.h"
#include "cli/material.h"
#include "cli/output.h"
#include "cli/output_file.h"
#include "core/printable.h"

#include <string.h>
#include <unistd.h>

typedef struct Watch {
  int64_t start, last_shown; // microseconds
  double time_limit;         // seconds, or 0
  bool live;                 // stderr is a terminal
} Watch;

static double seconds_since(int64_t time) {
  return (double)(g_get_monotonic_time() - time) / G_USEC_PER_SEC;
}

static bool should_stop(void *context) {
  const Watch *watch = context;
  return interrupt_came() || (watch->time_limit && seconds_since(watch->start) > watch->time_limit);
}

static void print_size(const Case *test_case) {
  CaseSize size = reduce_measure(test_case);
  fprintf(stderr, "%u line%s of IR and %u step%s", size.lines, size.lines == 1 ? "" : "s",
          size.steps, size.steps == 1 ? "" : "s");
}

static void clear_line(const Watch *watch) {
  if (watch->live)
    fputs("\r\033[K", stderr);
}

static void show_progress(const Case *best, unsigned trials, void *context) {
  Watch *watch = context;
  if (seconds_since(watch->last_shown) < (watch->live ? 0.1 : 2.0))
    return;
  watch->last_shown = g_get_monotonic_time();
  clear_line(watch);
  print_size(best);
  fprintf(stderr, " after %u trials, %.1f s%s", trials, seconds_since(watch->start),
          watch->live ? "" : "\n");
}

static bool explain_no_finding(const Subject *subject, const Target *target, const Verdict *verdict,
                               GError **error) {
  const char *origin = subject->test_case->origin;
  if (verdict->outcome == OUTCOME_PASS)
    return fail(error, "%s: nothing to reduce: the case passes on LLVM %s", origin, target->name);
  g_autofree char *rule = printable_line(verdict->rule);
  return fail(error, "%s:%u: nothing to reduce: the verdict on LLVM %s is '%s', not a finding: %s",
              origin, verdict->line, target->name, outcome_name(verdict->outcome), rule);
}

// A finding that was stored unreduced gets its defect's signature now.
static bool store_result(const char *db, const Finding *finding, const Target *target,
                         Reproducer *reproducer, GError **error) {
  g_autoptr(Store) store = store_open(db, STORE_EDIT, error);
  return store && store_add_target(store, &STORED_TARGET(target), &reproducer->target, error) &&
         (strcmp(finding->verdict.signature, reproducer->verdict->signature) == 0 ||
          store_rename(store, finding->id, finding->case_id, reproducer->verdict, error)) &&
         store_offer(store, finding->id, reproducer, error);
}

static void print_summary(const Case *original, const Reduction *reduction, double seconds) {
  fputs(reduction->finished ? "Reduced " : "Stopped early; reduced ", stderr);
  print_size(original);
  fputs(" to ", stderr);
  print_size(reduction->best);
  fprintf(stderr, " in %.2f s (%u trials).\n", seconds, reduction->trials);
}

static void print_json(const Target *target, const Reduction *reduction, const Reproducer *result) {
  CaseSize size = reduce_measure(reduction->best);
  output_json(json_pack("{s:o, s:o, s:o, s:b, s:I, s:I, s:I, s:f, s:o}", "case",
                        output_string(reduction->best->origin), "llvm", output_string(target->name),
                        "signature", output_string(result->verdict->signature), "finished",
                        reduction->finished, "lines", (json_int_t)size.lines, "steps",
                        (json_int_t)size.steps, "trials", (json_int_t)reduction->trials, "seconds",
                        result->reduce_seconds, "text", output_string(result->text)));
}

// If the file cannot be written, the case is printed, so that the work is not lost.
static bool deliver(const Invocation *invocation, const Target *target, const Reduction *reduction,
                    const Reproducer *result, const GString *text, GError **error) {
  bool written = invocation->output && output_file_write(invocation->output, text, error);
  if (invocation->json)
    print_json(target, reduction, result);
  else if (!written)
    fputs(text->str, stdout);
  return written || !invocation->output;
}

// Only the corpus renames a finding that is identified already, and a reduction that was cut short
// renames none.
static void keep_stored_identity(const Verdict *stored, Verdict *verdict) {
  if (!is_identified(verdict))
    verdict_copy_identity(verdict, stored);
  else if (!*verdict->known && is_identified(stored))
    g_strlcpy(verdict->signature, stored->signature, sizeof verdict->signature);
}

static Status run(const Invocation *invocation, GError **error) {
  Watch watch = {.live = isatty(STDERR_FILENO)};
  if (!option_seconds(invocation, "time", &watch.time_limit, error) ||
      !output_file_check(invocation, invocation->output, error))
    return STATUS_ERROR;
  if (option_values(invocation, "llvm")->len > 1)
    return fail(error, "reduce takes one --llvm");
  g_autoptr(Subject) subject = subject_read(invocation, invocation->arguments->pdata[0], error);
  g_autoptr(GPtrArray) targets =
      subject ? inputs_load_targets(invocation, subject, error) : nullptr;
  g_auto(Known) known = {};
  if (!targets || !known_read(invocation, &known, error))
    return STATUS_ERROR;

  const Target *target = targets->pdata[0];
  g_autoptr(Runner) runner = runner_new(target);
  g_autofree Verdict *verdict = g_new(Verdict, 1);
  interrupt_catch();
  runner_stop_when(runner, should_stop, &watch);
  watch.start = watch.last_shown = g_get_monotonic_time();
  const ReduceOptions options = {
      .progress = show_progress, .should_stop = should_stop, .context = &watch};
  const Finding *finding = subject->finding;
  // Asked before the reduction, which moves the failing step.
  bool is_same =
      finding && fails_as_stored(runner_run(runner, subject->test_case, PATIENCE_FULL), finding);
  runner_restart(runner);
  Catalog *catalog = !finding || corpus_may_name(finding->change, target)
                         ? known_catalog(&known, target)
                         : nullptr;
  Reduction reduction = identify_by_reduction(&(Witnesses){runner, nullptr, PATIENCE_FULL}, catalog,
                                              subject->test_case, &options, verdict);
  g_autoptr(Case) best = reduction.best;
  clear_line(&watch);
  if (verdict->outcome != OUTCOME_FINDING)
    return explain_no_finding(subject, target, verdict, error);
  is_same |= finding && identify_confirms(finding->verdict.signature, subject->test_case, verdict);
  if (is_same)
    keep_stored_identity(&finding->verdict, verdict);
  identify_in_header(best, verdict);
  g_autoptr(GString) text = g_string_new(nullptr);
  case_print(best, text);
  Reproducer result = {.text = text->str,
                       .verdict = verdict,
                       .reduced = reduction.finished,
                       .reduce_seconds = seconds_since(watch.start),
                       .reproducibility = REPRO_REPRODUCIBLE};
  print_summary(subject->test_case, &reduction, result.reduce_seconds);
  if (!deliver(invocation, target, &reduction, &result, text, error) ||
      (is_same && !store_result(invocation->db, finding, target, &result, error)))
    return STATUS_ERROR;
  if (finding && !is_same)
    output_error("the case now shows another defect than the finding's, so it is not stored");
  return STATUS_DONE;
}

const Command reduce_command = {
    .name = "reduce",
    .usage = "CASE|ID",
    .summary = "Shrink a case while it shows the same defect",
    .details = "Steps and modules are reduced together. Ctrl-C or --time ends the search and keeps "
               "the best case so far. For a finding, the result is also stored.\n\n"
               "The result's header holds its signature. What the original's header said, such "
               "as the releases that fail, is left out; 'irshake bisect' finds it out.",
    .options = OPTIONS(OPTION_LLVM("The default is the finding's, else the newest found"),
                       OPTION_OUTPUT("Write the case to FILE instead of standard output"),
                       {"time", "D", "Stop after this long, such as 30s or 5m", 0},
                       OPTIONS_ENGINE_MATERIAL, OPTIONS_KNOWN, OPTION_DB, OPTION_JSON),
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run};
