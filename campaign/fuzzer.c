// The fuzzing worker's loop. A case that finds nothing new costs no process, file or system call.
#include "campaign/engine_channel.h"
#include "campaign/sampling.h"
#include "runner/watchdog.h"
#include "triage/vary.h"

#include <unistd.h>

enum { HANG_MILLISECONDS = 20, CASES_BETWEEN_PAUSES = 256 };

// How the next case is chosen, and what is kept.
enum {
  MUTATION_PERCENT = 25,
  NEAR_PERCENT = 50,     // of genomes are mutants of ones that ran the patch's code
  VARIANT_PERCENT = 50,  // of the cases against a baseline are variants of seeds
  ORIGINAL_PERCENT = 25, // of the variants under --around start from that case itself
  KEPT_PERCENT = 5,      // of the cases that run a changed line but no rare edge are kept
  FAR_PERCENT = 10       // of the cases that run no changed function run on the baseline too
};

typedef struct Fuzzer {
  const Lane *lane;
  const Campaign *campaign;
  LaneState *state;
  Worker *worker;
  WorkerState *shared;
  Execution execution;
  CaseGenerator generator;
  Feedback feedback;
  Verdict subject; // the subject's verdict, kept while the baseline runs

  // Of the current case.
  Random random;
  Case *test_case; // NULL for a generated one, until it is needed
  bool has_filter;
  IngredientFilter filter;
  FocusSums sums;
} Fuzzer;

// --- Choosing a case

static void add_genome(GenomePool *pool, const Genome *genome) {
  pool->genomes[pool->count++ % POOL_CAPACITY] = *genome;
}

static const Genome *pick_genome(const GenomePool *pool, Random *random) {
  return &pool->genomes[random_below(random, MIN(pool->count, POOL_CAPACITY))];
}

static Genome next_genome(Fuzzer *fuzzer) {
  Random *random = &fuzzer->random;
  const GenomePool *pool = &fuzzer->state->near;
  if (!pool->count || !random_percent(random, NEAR_PERCENT)) {
    pool = &fuzzer->state->learning.pool;
    if (!pool->count || !random_percent(random, MUTATION_PERCENT))
      return genome_from_seed(lane_case_seed(fuzzer->lane));
  }
  Genome genome = *pick_genome(pool, random);
  if (random_percent(random, 20))
    genome_cross(&genome, pick_genome(pool, random), random);
  do
    genome_mutate(&genome, random);
  while (random_percent(random, 50));
  return genome;
}

static const Case *pick_donor(Fuzzer *fuzzer) {
  const GPtrArray *known = fuzzer->campaign->known;
  return known->len && random_percent(&fuzzer->random, 25)
             ? known->pdata[random_below(&fuzzer->random, known->len)]
             : nullptr;
}

// A variant of a seed or of the --around case; NULL if a generated case should run.
static Case *next_variant(Fuzzer *fuzzer) {
  const Case *around = fuzzer->campaign->recipe.around;
  const SeedPool *seeds = &fuzzer->state->seeds;
  Random *random = &fuzzer->random;
  if (!around && (!seeds->count || !random_percent(random, VARIANT_PERCENT)))
    return nullptr;
  g_autoptr(Case) seed =
      around && random_percent(random, ORIGINAL_PERCENT) ? nullptr : seeds_pick(seeds, random);
  return seed || around ? case_vary(seed ? seed : around, pick_donor(fuzzer), random) : nullptr;
}

// Against a baseline the known cases run first, to show what is fixed and which reach the patch.
static Case *next_known(Fuzzer *fuzzer) {
  const Campaign *campaign = fuzzer->campaign;
  while (campaign->has_baseline && fuzzer->state->next_known < campaign->known->len) {
    const Case *known = campaign->known->pdata[fuzzer->state->next_known++];
    if (campaign_target(campaign, SUBJECT)->passes || !case_has_passes(known))
      return case_copy(known);
  }
  return nullptr;
}

// --- Following up

static void notify_lane(const Fuzzer *fuzzer, Notice notice) {
  fuzzer->state->worker_cpu_seconds = cpu_seconds_used();
  char reply = 0;
  if (!worker_send(fuzzer->worker, &notice, sizeof notice) ||
      !worker_receive(fuzzer->worker, &reply, 1))
    _exit(0);
}

// NULL if the case has no step.
static const Case *current_case(Fuzzer *fuzzer) {
  if (!fuzzer->test_case)
    fuzzer->test_case = transcript_case(lane_transcript(fuzzer->lane, 0));
  return fuzzer->test_case;
}

static void replay(Fuzzer *fuzzer, unsigned target, Scrutiny scrutiny, GuardPolicy last_policy) {
  fuzzer->shared->target = target;
  execution_replay(&fuzzer->execution, campaign_target(fuzzer->campaign, target), fuzzer->shared,
                   fuzzer->test_case, scrutiny, last_policy);
}

// Whether the lane should triage the hit; if not, the hit has been counted. A heap fault always
// goes to the lane, which names its symptom.
static bool is_wanted(Fuzzer *fuzzer, const Hit *hit) {
  if (fuzzer->shared->memory_fault)
    return true;
  if (!hit->symptom)
    return false;
  if (!fuzzer->has_filter)
    fuzzer->filter = ingredient_filter_of_case(fuzzer->test_case);
  fuzzer->has_filter = true;
  Sorting sorting;
  if (sampling_selects(fuzzer->lane, hit, &fuzzer->filter, &sorting))
    return true;
  if (hit->change == CHANGE_NONE)
    sampling_note_cost(fuzzer->lane, &fuzzer->shared->verdict);
  return false;
}

// Makes a hit of the verdict in the shared state. With `compares`, it runs the baseline first.
static Hit find_hit(Fuzzer *fuzzer, bool compares, Scrutiny scrutiny) {
  WorkerState *shared = fuzzer->shared;
  if (!compares || shared->memory_fault)
    return sampling_hit(fuzzer->campaign, shared->target, &shared->verdict, nullptr);
  fuzzer->subject = shared->verdict;
  replay(fuzzer, BASELINE, scrutiny,
         shared->verdict.outcome == OUTCOME_PASS ? GUARD_QUARANTINE : shared->policy);
  return sampling_hit(fuzzer->campaign, SUBJECT, &fuzzer->subject, &shared->verdict);
}

// Reports a hit to the lane if sampling selects it, after running it again with every check.
static void follow_up(Fuzzer *fuzzer, GuardReport report, bool compares) {
  WorkerState *shared = fuzzer->shared;
  const unsigned target = shared->target;
  const GuardPolicy policy = shared->policy;
  Scrutiny scrutiny = fuzzer->execution.scrutiny;
  Outcome outcome = shared->verdict.outcome;
  fuzzer->state->totals.invalid += outcome != OUTCOME_PASS && outcome != OUTCOME_FINDING;
  if ((outcome != OUTCOME_FINDING && !report.fault && !compares) || !current_case(fuzzer))
    return;
  fuzzer->execution.observer = nullptr;
  // Most heap faults are tables that LLVM builds once, which leak only in the first run.
  if (report.fault)
    replay(fuzzer, target, scrutiny, policy);
  Hit hit = find_hit(fuzzer, compares, scrutiny);
  if (!is_wanted(fuzzer, &hit))
    return;
  if (scrutiny == SCRUTINY_QUICK && !shared->memory_fault) {
    replay(fuzzer, target, SCRUTINY_FULL, policy);
    hit = find_hit(fuzzer, compares, SCRUTINY_FULL);
    if (!is_wanted(fuzzer, &hit))
      return;
  }
  notify_lane(fuzzer, NOTICE_FINDING);
}

// --- Running a case

static void count_gaps(Totals *totals, const Prediction *prediction) {
  for (Gap gap = GAP_NONE + 1; prediction->gaps && gap < GAP_COUNT; gap++)
    totals->gaps[gap] += prediction->gaps >> gap & 1;
}

static void note_reach(Fuzzer *fuzzer, StepKind kind) {
  FocusSums sums = focus_sums(fuzzer->lane->focus);
  if (!fuzzer->test_case)
    steering_note_reach(&fuzzer->state->learning.steering, kind,
                        sums.functions != fuzzer->sums.functions, sums.lines != fuzzer->sums.lines);
  fuzzer->sums = sums;
}

static void observe(void *context, const World *world, const Action *action) {
  Fuzzer *fuzzer = context;
  Totals *totals = &fuzzer->state->totals;
  const Prediction *prediction = &world->prediction;
  totals->steps++;
  totals->steps_by_kind[action->kind]++;
  if (!prediction_lacks(prediction, EXTENT_RESULT))
    ++*(prediction_lacks(prediction, EXTENT_PART) ? &totals->partial_steps : &totals->exact_steps);
  count_gaps(totals, prediction);
  feedback_observe(&fuzzer->feedback, world, action);
  if (fuzzer->lane->focus)
    note_reach(fuzzer, action->kind);
}

// The observer sees only the steps that pass.
static void count_last_step(const Fuzzer *fuzzer) {
  const World *world = &fuzzer->execution.world;
  Outcome outcome = fuzzer->shared->verdict.outcome;
  if (outcome == OUTCOME_SKIPPED && world->refusal.gap)
    fuzzer->state->totals.gaps[world->refusal.gap]++;
  else if (outcome == OUTCOME_SKIPPED || outcome == OUTCOME_MISUSE)
    count_gaps(&fuzzer->state->totals, &world->prediction);
}

// A variant's IR may be invalid, which only full scrutiny tells.
static GuardReport run_written_case(Fuzzer *fuzzer, const Target *target) {
  execution_begin(&fuzzer->execution, target, fuzzer->shared, fuzzer->test_case, SCRUTINY_FULL,
                  GUARD_QUARANTINE);
  execution_run_steps(&fuzzer->execution, fuzzer->test_case);
  return execution_end(&fuzzer->execution);
}

// `genome` is NULL for a written case.
static void keep_if_useful(Fuzzer *fuzzer, const Genome *genome, Approach approach, bool is_known) {
  LaneState *state = fuzzer->state;
  Outcome outcome = fuzzer->shared->verdict.outcome;
  bool has_new_coverage = fuzzer->feedback.new_counters && outcome == OUTCOME_PASS;
  bool is_near = approach.is_rare || (approach.nearness == NEAR_CHANGED_LINE &&
                                      random_percent(&fuzzer->random, KEPT_PERCENT));
  if (genome && has_new_coverage)
    add_genome(&state->learning.pool, genome);
  if (genome && is_near)
    add_genome(&state->near, genome);
  if (genome || (outcome != OUTCOME_PASS && outcome != OUTCOME_FINDING))
    return;
  if (fuzzer->lane->focus ? is_near || (approach.nearness && (is_known || has_new_coverage))
                          : is_known || has_new_coverage)
    seeds_add(&state->seeds, fuzzer->test_case);
}

static void run_on_other_targets(Fuzzer *fuzzer, unsigned leader, Scrutiny scrutiny) {
  const unsigned count = fuzzer->campaign->targets->len;
  for (unsigned i = 1; i < count && current_case(fuzzer); i++) {
    fuzzer->execution.observer = observe;
    replay(fuzzer, (leader + i) % count, scrutiny, GUARD_QUARANTINE);
    if (fuzzer->shared->verdict.outcome == OUTCOME_FINDING)
      follow_up(fuzzer, (GuardReport){}, false);
  }
}

// `genome` is NULL if fuzzer->test_case holds the case already.
static void run_case(Fuzzer *fuzzer, const Genome *genome, bool is_known) {
  const Lane *lane = fuzzer->lane;
  const Campaign *campaign = fuzzer->campaign;
  LaneState *state = fuzzer->state;
  WorkerState *shared = fuzzer->shared;
  bool is_builtin = campaign->engine.kind == ENGINE_BUILTIN;
  // An engine's input must make the same case each time.
  const unsigned leader = shared->target =
      is_builtin && !campaign->has_baseline ? state->next_case % campaign->targets->len : SUBJECT;
  const Target *target = campaign_target(campaign, leader);
  state->next_case++;
  Transcript *transcript = lane_transcript(lane, 0);
  if (!genome && !transcript_write(transcript, &campaign->recipe, fuzzer->test_case))
    return;
  state->totals.programs++;
  feedback_begin(&fuzzer->feedback, target);
  fuzzer->sums = (FocusSums){};
  fuzzer->execution.observer = observe;
  GuardReport report = genome ? case_generator_run(&fuzzer->generator, genome, target, shared,
                                                   SCRUTINY_QUICK, transcript)
                              : run_written_case(fuzzer, target);
  feedback_end(&fuzzer->feedback, target, leader);
  count_last_step(fuzzer);
  if (genome && is_builtin)
    steering_note_case(&state->learning.steering, &transcript->track);
  else if (genome && shared->verdict.outcome == OUTCOME_PASS) // or the engine would chase defects
    engine_channel_report(lane, fuzzer->feedback.of_case);
  Approach approach = lane->focus ? focus_note_case(lane->focus) : (Approach){};
  state->totals.near_cases += approach.nearness != NEAR_NOTHING;
  keep_if_useful(fuzzer, genome, approach, is_known);

  // A changed table or constant acts in functions that have not changed.
  bool compares = campaign->has_baseline &&
                  (!lane->focus || approach.nearness || is_known || report.fault ||
                   shared->verdict.outcome == OUTCOME_FINDING || !state->totals.near_cases ||
                   random_percent(&fuzzer->random, FAR_PERCENT));
  follow_up(fuzzer, report, compares);
  if (!campaign->has_baseline)
    run_on_other_targets(fuzzer, leader, genome ? SCRUTINY_QUICK : SCRUTINY_FULL);
}

static void run_next_case(Fuzzer *fuzzer) {
  g_clear_pointer(&fuzzer->test_case, case_free);
  fuzzer->has_filter = false;
  fuzzer->random = (Random){~lane_case_seed(fuzzer->lane)};
  fuzzer->shared->progress++; // choosing a case, or waiting for one, is no hang
  Genome genome;
  if ((fuzzer->test_case = next_known(fuzzer))) {
    run_case(fuzzer, nullptr, true);
  } else if (fuzzer->campaign->engine.kind != ENGINE_BUILTIN) {
    if (engine_channel_next(fuzzer->lane, &genome))
      run_case(fuzzer, &genome, false);
  } else if ((fuzzer->test_case = next_variant(fuzzer))) {
    run_case(fuzzer, nullptr, false);
  } else {
    genome = next_genome(fuzzer);
    run_case(fuzzer, &genome, false);
  }
}

// The lines that a case has run before it crashed have been reached too.
static void note_last_edges(void *focus) {
  focus_note_case(focus);
}

// A false hang costs a process and a second run, so the timeout grows if slow cases are common.
static uint32_t patience_of(const Lane *lane) {
  enum { MOST_DOUBLINGS = 7 };
  const Recipe *recipe = &lane->campaign->recipe;
  const LaneState *state = lane->state;
  bool is_often_slow = state->slow_cases > state->totals.programs / 100;
  return worker_patience(HANG_MILLISECONDS
                             << (is_often_slow ? MIN(state->slow_cases, MOST_DOUBLINGS) : 0),
                         recipe->modules  ? transcript_size(recipe) / GENOME_MODULES
                         : recipe->around ? case_size(recipe->around)
                                          : 0);
}

void fuzzer_serve(Worker *worker, void *context) {
  static Fuzzer fuzzer;
  const Lane *lane = context;
  const Recipe *recipe = &lane->campaign->recipe;
  fuzzer.lane = lane;
  fuzzer.campaign = lane->campaign;
  fuzzer.state = lane->state;
  fuzzer.worker = worker;
  fuzzer.shared = worker->shared;
  fuzzer.generator = (CaseGenerator){.recipe = recipe,
                                     .execution = &fuzzer.execution,
                                     .steering = lane_steering(lane),
                                     .gaps = lane->state->totals.gaps};
  fuzzer.feedback.counters = lane->state->learning.counters;
  if (lane->campaign->engine.kind != ENGINE_BUILTIN)
    fuzzer.feedback.of_case = g_malloc(FEEDBACK_COUNTERS);
  fuzzer.execution.observer_context = &fuzzer;
  fuzzer.execution.digests = campaign_compares_one_release(lane->campaign);
  if (lane->focus)
    watchdog_on_death(note_last_edges, lane->focus);
  worker->shared->patience_ticks = patience_of(lane);
  size_t pinned = 0;
  for (unsigned count = 1;; count++) {
    run_next_case(&fuzzer);
    if (guard_pinned_bytes() != pinned && (pinned = guard_pinned_bytes(), worker_is_worn()))
      notify_lane(&fuzzer, NOTICE_WORN);
    if (lane->scoreboard->stopping || count % CASES_BETWEEN_PAUSES == 0)
      notify_lane(&fuzzer, NOTICE_IDLE);
  }
}
