#include "campaign/hit_triage.h"

#include "campaign/publish.h"
#include "campaign/sampling.h"
#include "triage/compare.h"
#include "triage/identify.h"

#include <stdio.h>
#include <string.h>

static constexpr double longest_reduction_s = 20;
// How long the reduction of what may be a new defect goes on after the campaign's end.
static constexpr double overtime_s = 3;

struct HitTriage {
  const Lane *lane;
  const Campaign *campaign;
  Store *store;
  Runner *runners[CAMPAIGN_MAX_TARGETS];
  Builds builds;
  // Of the current hit.
  Verdict verdict, baseline_verdict;
  bool is_explained; // it matches a pattern
  double deadline_s;
};

static bool is_time_up(void *context) {
  HitTriage *triage = context;
  double now = lane_elapsed(triage->lane);
  if (triage->lane->scoreboard->stopping)
    triage->deadline_s = MIN(triage->deadline_s, now + (triage->is_explained ? 0 : overtime_s));
  return now >= triage->deadline_s;
}

HitTriage *hit_triage_new(const Lane *lane, GError **error) {
  g_autoptr(HitTriage) triage = g_new0(HitTriage, 1);
  const Campaign *campaign = triage->campaign = lane->campaign;
  triage->lane = lane;
  triage->store = store_open(campaign->database, STORE_EDIT, error);
  for (unsigned i = 0; i < campaign->targets->len; i++)
    triage->runners[i] = runner_new(campaign_target(campaign, i));
  triage->builds = (Builds){triage->runners[SUBJECT], triage->runners[BASELINE],
                            campaign_compares_one_release(campaign)};
  return triage->store ? g_steal_pointer(&triage) : nullptr;
}

void hit_triage_free(HitTriage *triage) {
  for (unsigned i = 0; i < CAMPAIGN_MAX_TARGETS; i++)
    runner_free(triage->runners[i]);
  g_clear_pointer(&triage->store, store_close);
  g_free(triage);
}

static bool is_hang(const Verdict *verdict) {
  return strcmp(verdict->oracle, "hang") == 0;
}

// For running a confirmed finding again. A hang need not be waited out twice, but in any other case
// a slow step must not be taken for one.
static Patience patience_for(const Verdict *verdict) {
  return is_hang(verdict) ? PATIENCE_SHORT : PATIENCE_FULL;
}

// --- Confirming

static void note_own_fault(const HitTriage *triage, const Case *test_case) {
  triage->lane->state->totals.own_faults++;
  g_autoptr(GString) text = g_string_new(nullptr);
  case_print(test_case, text);
  g_autofree char *path =
      g_strconcat(triage->campaign->database, CAMPAIGN_OWN_FAULT_SUFFIX, nullptr);
  g_file_set_contents(path, text->str, (gssize)text->len, nullptr);
}

// Counts a case that has given no verdict on LLVM.
static void note_no_verdict(const HitTriage *triage, const Case *test_case, unsigned target,
                            const Verdict *verdict) {
  const Lane *lane = triage->lane;
  bool lacks_memory = verdict->mishap == MISHAP_OUT_OF_MEMORY;
  if (runner_was_stopped(triage->runners[target]))
    lane->state->totals.unconfirmed++;
  else if (test_case && verdict->mishap == MISHAP_OWN_FAULT)
    note_own_fault(triage, test_case);
  else
    lane->state->totals.invalid++;
  if (lacks_memory && !atomic_exchange(&lane->scoreboard->lacks_memory, true))
    fprintf(stderr, "irshake: some cases are passed over: %s\n", verdict->rule);
}

static void run_into(HitTriage *triage, unsigned target, const Case *test_case, Patience patience,
                     Verdict *verdict) {
  runner_stop_when(triage->runners[target],
                   triage->lane->state->holds_regression ? nullptr : lane_is_stopping,
                   (void *)triage->lane);
  *verdict = *runner_run(triage->runners[target], test_case, patience);
}

static Hit current_hit(const HitTriage *triage, unsigned target) {
  return sampling_hit(triage->campaign, target, &triage->verdict,
                      triage->campaign->has_baseline ? &triage->baseline_verdict : nullptr);
}

// Runs the case alone, in fresh processes.
static Hit confirm(HitTriage *triage, const Case *test_case, unsigned target, Patience patience) {
  runner_restart(triage->runners[target]);
  run_into(triage, target, test_case, patience, &triage->verdict);
  if (triage->campaign->has_baseline) {
    runner_restart(triage->runners[BASELINE]);
    run_into(triage, BASELINE, test_case, patience, &triage->baseline_verdict);
  }
  bool is_bad = triage->verdict.outcome == OUTCOME_BAD_CASE;
  if (!is_bad && triage->baseline_verdict.outcome != OUTCOME_BAD_CASE)
    return current_hit(triage, target);
  note_no_verdict(triage, test_case, is_bad ? target : BASELINE,
                  is_bad ? &triage->verdict : &triage->baseline_verdict);
  return (Hit){};
}

// --- Storing

// The case passes alone. It may need what ran before it, or luck.
static bool store_unreproduced(HitTriage *triage, const Case *test_case, unsigned target,
                               const Verdict *suspicion, Bucket *bucket, GError **error) {
  g_autoptr(GPtrArray) history = lane_history(triage->lane);
  g_autoptr(GString) earlier = g_string_new(nullptr);
  Runner *runner = triage->runners[target];
  runner_restart(runner);
  for (unsigned i = 0; i < history->len; i++) {
    runner_run(runner, history->pdata[i], PATIENCE_SHORT);
    case_print(history->pdata[i], earlier);
    g_string_append(earlier, CASE_SEPARATOR);
  }
  const Verdict *again = runner_run(runner, test_case, PATIENCE_FULL);
  bool needs_history = earlier->len && strcmp(again->symptom, suspicion->symptom) == 0;
  g_autoptr(Case) copy = case_copy(test_case);
  triage->verdict = *suspicion;
  const Sample sample = {{CHANGE_NONE, target, suspicion->symptom, suspicion->place},
                         copy,
                         &triage->verdict,
                         lane_elapsed(triage->lane),
                         {.reproducibility = needs_history ? REPRO_NEEDS_HISTORY : REPRO_FLAKY,
                          .history = earlier->len ? earlier->str : nullptr},
                         false};
  return publish_finding(triage->lane, triage->store, triage->runners, &sample, bucket, error);
}

// --- Identifying

// Compares the two builds on the reduced case, whose change may differ from the original's. False
// if the sample is not to be stored.
static bool judge_change(HitTriage *triage, Sample *sample) {
  Catalog *const *catalogs = triage->campaign->catalogs;
  Verdict *verdict = sample->verdict;
  runner_stop_when(triage->builds.subject, nullptr, nullptr);
  runner_stop_when(triage->builds.baseline, nullptr, nullptr);
  ChangeKind change =
      compare_builds(&triage->builds, sample->test_case, patience_for(verdict)).change;
  if (change && !compare_is_steady(&triage->builds, sample->test_case, change)) {
    triage->lane->state->totals.unsteady++;
    return false;
  }
  if ((change == CHANGE_FIXED) != (sample->hit.change == CHANGE_FIXED) ||
      (!change && strcmp(verdict->oracle, "baseline") == 0))
    return false;
  sample->hit.change = change;
  if (!is_identified(verdict))
    return true;
  // The baseline has the known defect and yet passes this case, so this is another defect.
  if (change == CHANGE_REGRESSION && *verdict->known &&
      catalog_is_live(catalogs[BASELINE], verdict->known))
    identify(nullptr, sample->test_case, verdict);
  if (change == CHANGE_FIXED || change == CHANGE_REGRESSION)
    return true;
  // The patch may have fixed the corpus's case of this defect, and not this one.
  if (!*verdict->known)
    identify(catalogs[BASELINE], sample->test_case, verdict);
  const Hit fix = {CHANGE_FIXED, BASELINE, "", ""};
  return change || !triage->campaign->only_changes || !*verdict->known ||
         !catalog_is_live(catalogs[SUBJECT], verdict->known) ||
         scoreboard_find_finding(triage->lane->scoreboard, &fix, verdict->signature);
}

// *verdict is the confirmed one, and becomes that of the reduced case.
static Reduction reduce_hit(HitTriage *triage, const Case *test_case, const Hit *hit,
                            Verdict *verdict) {
  const ReduceOptions options = {.should_stop = is_time_up, .context = triage};
  if (strcmp(hit->symptom, SYMPTOM_OF_CHANGE) == 0) {
    Reduction reduction = compare_reduce(&triage->builds, test_case, &options, verdict);
    if (reduction.finished)
      identify(nullptr, reduction.best, verdict);
    return reduction;
  }
  Witnesses witnesses = {triage->runners[hit->target], nullptr, patience_for(verdict)};
  if (hit->change == CHANGE_REGRESSION || hit->change == CHANGE_FIXED)
    witnesses.passing = triage->runners[hit->target == SUBJECT ? BASELINE : SUBJECT];
  return identify_by_reduction(&witnesses, triage->campaign->catalogs[hit->target], test_case,
                               &options, verdict);
}

// A reduction waits only briefly for each candidate, so it may end on one that is just slow.
static bool still_hangs(HitTriage *triage, const Sample *sample) {
  Runner *runner = triage->runners[sample->hit.target];
  runner_stop_when(runner, is_time_up, triage);
  return is_hang(runner_run(runner, sample->test_case, PATIENCE_FULL));
}

// The hit is confirmed. Its strings point into the triage's verdicts.
static bool reduce_and_store(HitTriage *triage, const Case *test_case, const Hit *hit,
                             Bucket *bucket, GError **error) {
  const Campaign *campaign = triage->campaign;
  const Verdict *confirmed =
      hit->change == CHANGE_FIXED ? &triage->baseline_verdict : &triage->verdict;
  g_autofree Verdict *verdict = g_memdup2(confirmed, sizeof *confirmed);
  g_autoptr(Case) whole = case_copy(test_case);
  const double start = lane_elapsed(triage->lane);
  Sample sample = {*hit, whole, verdict, start, {.reproducibility = REPRO_REPRODUCIBLE}, false};
  // A plugin's fault has its signature already, so its author need not wait for the reduction.
  bool is_early = !campaign->reduces || (is_identified(verdict) && !campaign->has_baseline);
  if (is_early && campaign->reduces)
    identify(campaign->catalogs[hit->target], whole, verdict);
  if (is_early &&
      !publish_finding(triage->lane, triage->store, triage->runners, &sample, bucket, error))
    return false;
  if (!campaign->reduces)
    return true;

  triage->deadline_s = start + longest_reduction_s;
  Reduction reduction = reduce_hit(triage, test_case, hit, verdict);
  g_autoptr(Case) reduced = reduction.best;
  sample.test_case = reduced;
  sample.is_counted = is_early;
  sample.reproducer.reduced = reduction.finished;
  sample.reproducer.reduce_seconds = lane_elapsed(triage->lane) - start;
  if (verdict->outcome != OUTCOME_FINDING ||
      (is_hang(confirmed) && !*verdict->known && !still_hangs(triage, &sample))) {
    *verdict = *confirmed;
    sample.test_case = whole;
    sample.reproducer.reduced = false;
  }
  // A hit that looks known and could not be reduced in time is no evidence of a new defect.
  if (!is_identified(verdict) && triage->is_explained)
    return true;
  return (campaign->has_baseline && !judge_change(triage, &sample)) ||
         publish_finding(triage->lane, triage->store, triage->runners, &sample, bucket, error);
}

static bool sample_hit(HitTriage *triage, const Case *test_case, const Hit *hit,
                       const Sorting *sorting, GError **error) {
  Totals *totals = &triage->lane->state->totals;
  totals->hits++;
  totals->samples++;
  sorting->bucket->hits++;
  sorting->bucket->samples++;
  triage->is_explained = sorting->pattern;
  return reduce_and_store(triage, test_case, hit, sorting->bucket, error);
}

// --- Sorting

// Trusts the worker's verdict for its own target. With a baseline, the other build runs now.
static Hit suspected_hit(HitTriage *triage, const Case *test_case, unsigned target,
                         const Verdict *suspicion) {
  if (!triage->campaign->has_baseline) {
    triage->verdict = *suspicion;
    return current_hit(triage, target);
  }
  Verdict *const verdicts[] = {[SUBJECT] = &triage->verdict,
                               [BASELINE] = &triage->baseline_verdict};
  for (unsigned side = SUBJECT; side <= BASELINE; side++)
    if (side == target && suspicion->outcome == OUTCOME_FINDING)
      *verdicts[side] = *suspicion;
    else
      run_into(triage, side, test_case, PATIENCE_SHORT, verdicts[side]);
  return current_hit(triage, SUBJECT);
}

static bool sort_and_confirm(HitTriage *triage, const Case *test_case, unsigned target,
                             const Verdict *suspicion, GError **error) {
  const Campaign *campaign = triage->campaign;
  const IngredientFilter filter = ingredient_filter_of_case(test_case);
  Hit hit = suspected_hit(triage, test_case, target, suspicion);
  Sorting first = {};
  if (suspicion->outcome != OUTCOME_BAD_CASE &&
      (!hit.symptom || !sampling_selects(triage->lane, &hit, &filter, &first)))
    return true;
  triage->lane->state->holds_regression = hit.change == CHANGE_REGRESSION && !first.pattern;
  // A hit that looks like a known hang does not need the long timeout.
  bool is_known_hang =
      is_hang(suspicion) && first.pattern && first.pattern->is_known && !hit.change;
  hit = confirm(triage, test_case, campaign->has_baseline ? SUBJECT : target,
                is_known_hang ? PATIENCE_SHORT : PATIENCE_FULL);
  Sorting sorting;
  if (hit.symptom)
    return !sampling_selects(triage->lane, &hit, &filter, &sorting) ||
           sample_hit(triage, test_case, &hit, &sorting, error);
  triage->lane->state->slow_cases += is_hang(suspicion) && triage->verdict.outcome == OUTCOME_PASS;
  // A hit that passes alone is stored only if it does not look known, since known defects that
  // corrupt memory come and go too.
  if (suspicion->outcome != OUTCOME_FINDING || triage->verdict.outcome != OUTCOME_PASS ||
      is_hang(suspicion) || first.pattern || campaign->has_baseline)
    return true;
  first.bucket->hits++;
  first.bucket->samples++;
  return store_unreproduced(triage, test_case, target, suspicion, first.bucket, error);
}

bool hit_triage_suspicion(HitTriage *triage, const Case *test_case, unsigned target,
                          const Verdict *suspicion, GError **error) {
  if (!test_case)
    return note_no_verdict(triage, nullptr, target, suspicion), true;
  const double start = lane_elapsed(triage->lane);
  LaneState *state = triage->lane->state;
  const uint64_t samples = state->totals.samples;
  bool fine = sort_and_confirm(triage, test_case, target, suspicion, error);
  state->holds_regression = false;
  if (state->totals.samples != samples)
    state->reducing_s += lane_elapsed(triage->lane) - start;
  return fine;
}

bool hit_triage_case(HitTriage *triage, const Case *test_case, GError **error) {
  const Campaign *campaign = triage->campaign;
  const IngredientFilter filter = ingredient_filter_of_case(test_case);
  for (unsigned i = 0; i < (campaign->has_baseline ? 1 : campaign->targets->len); i++) {
    Hit hit = confirm(triage, test_case, i, PATIENCE_FULL);
    if (!hit.symptom)
      continue;
    // The user has asked for this case, so it is stored even if it cannot be reduced in time.
    Sorting sorting = {scoreboard_sort(triage->lane->scoreboard, &hit, &filter).bucket, nullptr};
    triage->lane->state->holds_regression = hit.change == CHANGE_REGRESSION;
    bool fine = sample_hit(triage, test_case, &hit, &sorting, error);
    triage->lane->state->holds_regression = false;
    if (!fine)
      return false;
  }
  return true;
}
