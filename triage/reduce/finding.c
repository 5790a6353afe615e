#include "triage/reduce/finding.h"

#include <string.h>

// Beyond this, an innocent step may take longer than PATIENCE_SHORT allows.
enum { SLOW_CASE_LINES = 1000 };

typedef struct Judge {
  const Witnesses *witnesses;
  const Verdict *wanted;
  bool any_place;
  bool refused_place; // a candidate had the symptom in another place
  bool slow;          // PATIENCE_SHORT has proved too short for a large case
  bool careful;       // each trial gets a fresh process and all the time it needs
} Judge;

static bool has_symptom(const Judge *judge, const Verdict *verdict) {
  return verdict->outcome == OUTCOME_FINDING &&
         strcmp(verdict->symptom, judge->wanted->symptom) == 0;
}

static bool is_same(const Judge *judge, const Verdict *verdict) {
  return has_symptom(judge, verdict) &&
         (judge->any_place || strcmp(verdict->place, judge->wanted->place) == 0);
}

static const Verdict *run_alone(Runner *runner, const Case *test_case, Patience patience) {
  runner_restart(runner);
  return runner_run(runner, test_case, patience);
}

static const Verdict *run_candidate(Judge *judge, const Case *candidate) {
  Runner *runner = judge->witnesses->failing;
  if (judge->careful)
    return run_alone(runner, candidate, judge->witnesses->patience);
  const bool large = reduce_measure(candidate).lines > SLOW_CASE_LINES;
  if (!large || !judge->slow) {
    const Verdict *verdict = runner_run(runner, candidate, PATIENCE_SHORT);
    if (!large || verdict->outcome != OUTCOME_FINDING || is_same(judge, verdict))
      return verdict;
  }
  // The other finding may be a slow step that was taken for a hang.
  const Verdict *verdict = runner_run(runner, candidate, PATIENCE_FULL);
  judge->slow |= is_same(judge, verdict);
  return verdict;
}

static bool shows_finding(const Case *candidate, void *context) {
  Judge *judge = context;
  const Verdict *verdict = run_candidate(judge, candidate);
  judge->refused_place |= has_symptom(judge, verdict) && !is_same(judge, verdict);
  Runner *passing = judge->witnesses->passing;
  return is_same(judge, verdict) &&
         (!passing ||
          verdict_passes_step(runner_run(passing, candidate, PATIENCE_SHORT), verdict->step_index));
}

// Only what the header says of the file itself, not of its behaviour, stays true.
static Case *with_new_header(const Case *original) {
  Case *copy = case_copy(original);
  g_ptr_array_set_size(copy->header, 0);
  case_set_field(copy, "format", case_field(original, "format"));
  case_set_field(copy, "source", case_field(original, "source"));
  return copy;
}

// A large case may hold a second defect with the same symptom in another place. So the place is
// kept until the case is small, and only then may the fault move to a plainer one.
static bool allow_any_place(void *context) {
  Judge *judge = context;
  judge->any_place = true;
  return judge->refused_place;
}

static Case *print_modules(const Case *prefix, void *context) {
  return runner_print_modules(((Judge *)context)->witnesses->failing, prefix);
}

static Reduction reduce_and_confirm(const Witnesses *witnesses, const Case *original,
                                    const ReduceOptions *options, Verdict *verdict) {
  *verdict = *run_alone(witnesses->failing, original, witnesses->patience);
  if (verdict->outcome != OUTCOME_FINDING)
    return (Reduction){.best = case_copy(original),
                       .finished = !runner_was_stopped(witnesses->failing)};
  g_autoptr(Case) start = with_new_header(original);
  if (verdict->step_index < start->steps->len)
    g_ptr_array_set_size(start->steps, (int)verdict->step_index + 1);
  runner_narrow(witnesses->failing);
  Judge judge = {.witnesses = witnesses, .wanted = verdict};
  const Criterion criterion = {shows_finding, print_modules, allow_any_place,
                               verdict->step_index >= start->steps->len, &judge};

  // A hang has had all its patience in the first run, and a small case needs less.
  const Patience last_patience =
      strcmp(verdict->oracle, "hang") == 0 ? PATIENCE_SHORT : witnesses->patience;

  // A trial may have shown the finding only because of earlier ones, or of the short patience.
  unsigned trials = 0;
  for (int attempt = 0; attempt < 2; attempt++, judge.careful = true) {
    judge.any_place = false;
    Reduction reduction = reduce_by(start, &criterion, options);
    reduction.trials = trials += reduction.trials;
    case_number_lines(reduction.best);
    const Verdict *confirmed = run_alone(witnesses->failing, reduction.best, last_patience);
    if (runner_was_stopped(witnesses->failing)) {
      reduction.finished = false;
      return reduction;
    }
    if (is_same(&judge, confirmed)) {
      *verdict = *confirmed;
      return reduction;
    }
    case_free(reduction.best);
  }
  return (Reduction){.best = with_new_header(original), .trials = trials};
}

Reduction reduce_symptom(const Witnesses *witnesses, const Case *original,
                         const ReduceOptions *options, Verdict *verdict) {
  if (options)
    runner_stop_when(witnesses->failing, options->should_stop, options->context);
  const Reduction reduction = reduce_and_confirm(witnesses, original, options, verdict);
  if (options)
    runner_stop_when(witnesses->failing, nullptr, nullptr);
  return reduction;
}
