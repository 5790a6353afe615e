#include "triage/bisect.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "cli/passes.h"
#include "cli/trials.h"
#include "core/printable.h"
#include "runner/traits.h"
#include "targets/find.h"

static GPtrArray *choose_targets(const Invocation *invocation, const Subject *subject,
                                 GError **error) {
  if (option_given(invocation, "llvm") || option_given(invocation, "load-pass-plugin")) {
    GPtrArray *given = inputs_find_targets(invocation, subject, error);
    if (given)
      g_ptr_array_sort(given, inputs_older_first);
    return given;
  }
  g_autoptr(Target) any =
      target_find(nullptr, error); // if there is none, its error says what to install
  GPtrArray *found = any ? target_list(error) : nullptr;
  for (unsigned i = found ? found->len : 0; i-- > 0;)
    if (((const Target *)found->pdata[i])->added)
      g_ptr_array_remove_index(found, i);
  return found;
}

// A target that does not build is skipped.
static bool load_target(Trial *trial, Target *target) {
  trial->target = target;
  g_autoptr(GError) problem = nullptr;
  if (traits_load_target(target, &problem))
    return true;
  output_error(problem->message);
  trial->verdict.outcome = OUTCOME_SKIPPED;
  g_strlcpy(trial->verdict.rule, "the target does not build", sizeof trial->verdict.rule);
  return false;
}

static void print_trial(const Trial *trial, const char *origin, bool json) {
  const Verdict *verdict = &trial->verdict;
  const char *signature = verdict->outcome == OUTCOME_FINDING ? verdict->signature : nullptr;
  const char *reason = trial->standing == STANDING_SKIPPED ? verdict->rule : nullptr;
  if (json) {
    output_json(json_pack("{s:o, s:o, s:s, s:o, s:o}", "case", output_string(origin), "llvm",
                          output_string(trial->target->name), "result",
                          standing_name(trial->standing), "signature", output_string(signature),
                          "reason", output_string(reason)));
    return;
  }
  const char *note = trial->standing == STANDING_OTHER ? signature : reason;
  g_autofree char *printable = printable_line(note ? note : "");
  printf("%-4s %s%s%s\n", trial->target->name, standing_name(trial->standing), note ? ": " : "",
         printable);
}

static bool began(const Change *change) {
  return change->after->standing == STANDING_FAILS;
}

static void print_summary_json(const char *signature, const GArray *changes) {
  json_t *beginnings = json_array(), *ends = json_array();
  for (unsigned i = 0; i < changes->len; i++) {
    const Change *change = &g_array_index(changes, Change, i);
    json_array_append_new(began(change) ? beginnings : ends,
                          json_pack("[o, o]", output_string(change->before->target->name),
                                    output_string(change->after->target->name)));
  }
  output_json(json_pack("{s:o, s:o, s:o}", "signature", output_string(signature), "began",
                        beginnings, "ended", ends));
}

static void print_summary(const char *signature, const GArray *changes, bool seen) {
  g_autofree char *printable = printable_line(signature ? signature : "");
  if (signature)
    printf("\nDefect: %s\n", printable);
  if (!seen)
    printf("No target shows %s.\n", signature ? "it" : "a defect");
  else if (!changes->len)
    printf("No target that was tried passes.\n");
  for (unsigned i = 0; i < changes->len; i++) {
    const Change *change = &g_array_index(changes, Change, i);
    printf("It %s between %s and %s.\n", began(change) ? "began" : "ended",
           change->before->target->name, change->after->target->name);
  }
}

static void print_results(const Trial *trials, unsigned count, const char *origin,
                          const char *signature, bool json) {
  bool seen = false;
  for (unsigned i = 0; i < count; i++) {
    print_trial(&trials[i], origin, json);
    seen |= trials[i].standing == STANDING_FAILS;
  }
  g_autoptr(GArray) changes = bisect_changes(trials, count);
  if (json)
    print_summary_json(signature, changes);
  else
    print_summary(signature, changes, seen);
}

static bool store_results(const char *db, int64_t id, const Trial *trials, unsigned count,
                          GError **error) {
  static const TargetVerdict stored[] = {[STANDING_FAILS] = VERDICT_FAILS,
                                         [STANDING_OTHER] = VERDICT_SKIPPED,
                                         [STANDING_PASSES] = VERDICT_PASSES,
                                         [STANDING_SKIPPED] = VERDICT_SKIPPED};
  g_autoptr(Store) store = store_open(db, STORE_EDIT, error);
  for (const Trial *trial = trials; store && trial < trials + count; trial++) {
    int64_t target = 0;
    if (trial->target->adapter &&
        (!store_add_target(store, &STORED_TARGET(trial->target), &target, error) ||
         !store_set_verdict(store, id, target, stored[trial->standing], error)))
      return false;
  }
  return store != nullptr;
}

static Status git_bisect_status(Standing standing) {
  if (standing == STANDING_PASSES)
    return STATUS_DONE;
  return standing == STANDING_FAILS ? STATUS_UNEXPECTED : STATUS_UNTESTABLE;
}

static Status run(const Invocation *invocation, GError **error) {
  g_autoptr(Subject) subject = subject_read(invocation, invocation->arguments->pdata[0], error);
  if (!subject || !passes_check_plugins(invocation, error))
    return STATUS_ERROR;
  bool single = option_values(invocation, "llvm")->len == 1;
  g_autoptr(GPtrArray) targets = choose_targets(invocation, subject, error);
  if (!targets) {
    if (!single || !g_file_test(option_text(invocation, "llvm"), G_FILE_TEST_IS_DIR))
      return STATUS_ERROR;
    // A build tree in which this commit's build failed.
    output_error((*error)->message);
    g_clear_error(error);
    return STATUS_UNTESTABLE;
  }

  const Case *test_case = subject->test_case;
  unsigned count = targets->len;
  g_autofree Trial *trials = g_new0(Trial, count);
  g_auto(Known) known = {};
  if (!known_read(invocation, &known, error))
    return STATUS_ERROR;
  for (unsigned i = count; i-- > 0;) {
    g_autoptr(Subject) own = subject_for_target(invocation, subject, targets->pdata[i], error);
    if (!own)
      return STATUS_ERROR;
    passes_prepare(invocation, own->test_case, targets->pdata[i]);
    if (load_target(&trials[i], targets->pdata[i]))
      trials_run(&known, own, trials, count, i);
  }
  if (!bisect_check_case(trials, count, test_case->origin, error))
    return STATUS_ERROR;
  const char *signature = bisect_judge(trials, count, test_case, subject_signature(subject));
  print_results(trials, count, test_case->origin, signature, invocation->json);
  if (subject->finding &&
      !store_results(invocation->db, subject->finding->id, trials, count, error))
    return STATUS_ERROR;
  return single ? git_bisect_status(trials[0].standing) : STATUS_DONE;
}

const Command bisect_command = {
    .name = "bisect",
    .usage = "CASE|ID",
    .summary = "Find the releases in which a defect began or ended",
    .details =
        "Each target fails, passes, shows an 'other' defect, or is skipped. For a finding, "
        "each target runs its own stored case if there is one, and the results are stored.\n\n"
        "With a single --llvm the exit status serves 'git bisect run': 0 if the case "
        "passes, 1 if it fails, 125 if it is skipped, meets another defect, or the target "
        "does not build. Bad usage or input always gives 128, which stops git.",
    .options = OPTIONS(OPTION_LLVM("Repeat it for several (default: all found)"), OPTION_PLUGIN,
                       OPTIONS_KNOWN, OPTION_DB, OPTION_JSON),
    .min_arguments = 1,
    .max_arguments = 1,
    .error_status = STATUS_ABORT,
    .run = run};
