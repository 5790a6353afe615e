// Reduction with the runner as the predicate.
#include "triage/reduce.h"

#include <string.h>

// Beyond this, an innocent step may take longer than PATIENCE_SHORT allows.
enum { SLOW_CASE_LINES = 1000 };

typedef struct Judge {
  Runner *runner;
  const char *signature;
  bool slow;    // PATIENCE_SHORT has proved too short for a large case
  bool careful; // each trial gets a fresh process and all the time it needs
} Judge;

static bool is_same(const Verdict *verdict, const char *signature) {
  return verdict->outcome == OUTCOME_FINDING && strcmp(verdict->signature, signature) == 0;
}

static const Verdict *run_alone(Runner *runner, const Case *test_case) {
  runner_restart(runner);
  return runner_run(runner, test_case, PATIENCE_FULL);
}

static bool shows_finding(const Case *candidate, void *context) {
  Judge *judge = context;
  if (judge->careful)
    return is_same(run_alone(judge->runner, candidate), judge->signature);
  const bool large = reduce_measure(candidate).lines > SLOW_CASE_LINES;
  if (!large || !judge->slow) {
    const Verdict *verdict = runner_run(judge->runner, candidate, PATIENCE_SHORT);
    if (!large || verdict->outcome != OUTCOME_FINDING || is_same(verdict, judge->signature))
      return is_same(verdict, judge->signature);
  }
  // The other finding may be a slow step that was taken for a hang.
  bool shown = is_same(runner_run(judge->runner, candidate, PATIENCE_FULL), judge->signature);
  judge->slow |= shown;
  return shown;
}

// Only what the header says of the file itself, not of its behaviour, stays true.
static Case *with_new_header(const Case *original, const char *signature) {
  Case *copy = case_copy(original);
  g_ptr_array_set_size(copy->header, 0);
  case_set_field(copy, "format", case_field(original, "format"));
  case_set_field(copy, "signature", signature);
  case_set_field(copy, "source", case_field(original, "source"));
  return copy;
}

// The verdict's line numbers are to be those of the text that the caller will write.
static void number_lines(Case **test_case) {
  g_autoptr(GString) text = g_string_new(NULL);
  case_print(*test_case, text);
  Case *numbered = case_parse((*test_case)->origin, text->str, text->len, NULL);
  if (numbered) {
    case_free(*test_case);
    *test_case = numbered;
  }
}

Reduction reduce_finding(Runner *runner, const Case *original, const ReduceOptions *options,
                         Verdict *verdict) {
  *verdict = *run_alone(runner, original);
  if (verdict->outcome != OUTCOME_FINDING)
    return (Reduction){.best = case_copy(original), .finished = true};
  g_autofree char *signature = g_strdup(verdict->signature);
  g_autoptr(Case) start = with_new_header(original, signature);
  if (verdict->step_index < start->steps->len)
    g_ptr_array_set_size(start->steps, (int)verdict->step_index + 1);
  runner_narrow(runner);
  Judge judge = {.runner = runner, .signature = signature};

  // A trial may have shown the finding only because of earlier ones, or of the short patience.
  unsigned trials = 0;
  for (int attempt = 0; attempt < 2; attempt++, judge.careful = true) {
    Reduction reduction = reduce(start, shows_finding, &judge, options);
    reduction.trials = trials += reduction.trials;
    number_lines(&reduction.best);
    const Verdict *confirmed = run_alone(runner, reduction.best);
    if (is_same(confirmed, signature)) {
      *verdict = *confirmed;
      return reduction;
    }
    case_free(reduction.best);
  }
  return (Reduction){.best = with_new_header(original, signature), .trials = trials};
}
