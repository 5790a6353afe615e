// The worker's loop: no process, file or system call for a case that finds nothing new.
#include "campaign/relay.h"

#include <unistd.h>

enum { MUTATION_PERCENT = 25, HANG_MILLISECONDS = 20, CASES_BETWEEN_PAUSES = 256 };

typedef struct Fuzzer {
  const Lane *lane;
  Worker *worker;
  Execution execution;
  Trial trial;
  Feedback feedback;
} Fuzzer;

static Genome next_genome(const Lane *lane) {
  const Learning *learning = &lane->logbook->learning;
  uint64_t seed = lane_case_seed(lane);
  Random random = {seed};
  uint32_t pooled = MIN(learning->pool_count, POOL_CAPACITY);
  if (!pooled || !random_percent(&random, MUTATION_PERCENT))
    return genome_from_seed(seed);
  Genome genome = learning->pool[random_below(&random, pooled)];
  if (random_percent(&random, 20))
    genome_cross(&genome, &learning->pool[random_below(&random, pooled)], &random);
  do
    genome_mutate(&genome, &random);
  while (random_percent(&random, 50));
  return genome;
}

static void summon(const Fuzzer *fuzzer, Summons summons) {
  fuzzer->lane->logbook->worker_cpu_seconds = cpu_seconds_used();
  char reply = 0;
  if (!worker_send(fuzzer->worker, &summons, sizeof summons) ||
      !worker_receive(fuzzer->worker, &reply, 1))
    _exit(0);
}

// A suspicion that is not on the board is put to the full test first, here and now.
static void follow_up(Fuzzer *fuzzer, GuardReport report) {
  const Lane *lane = fuzzer->lane;
  Flight *flight = fuzzer->worker->flight;
  bool known = lane_count(lane, flight);
  if (!known && (flight->verdict.outcome == OUTCOME_FINDING || report.fault)) {
    g_autoptr(Case) test_case = transcript_case(lane_transcript(lane, 0));
    fuzzer->execution.observer = NULL;
    // A fault of the heap has no name until it is traced, and is mostly a table of LLVM's own.
    Scrutiny scrutiny = report.fault ? SCRUTINY_QUICK : SCRUTINY_FULL;
    if (test_case)
      execution_replay(&fuzzer->execution, lane->campaign->targets->pdata[flight->target], flight,
                       test_case, scrutiny, flight->policy);
    known = lane_count(lane, flight);
  }
  if (known)
    lane_note_known(lane, &flight->verdict);
  else if (flight->verdict.outcome == OUTCOME_FINDING)
    summon(fuzzer, SUMMONS_FINDING);
  else if (flight->verdict.outcome != OUTCOME_PASS)
    lane->logbook->totals.invalid++;
}

static void observe(void *context, const World *world, const Action *action) {
  Fuzzer *fuzzer = context;
  Totals *totals = &fuzzer->lane->logbook->totals;
  totals->steps++;
  totals->steps_by_kind[action->kind]++;
  feedback_observe(&fuzzer->feedback, world, action);
}

static void run_case(Fuzzer *fuzzer) {
  const Lane *lane = fuzzer->lane;
  const GPtrArray *targets = lane->campaign->targets;
  Logbook *logbook = lane->logbook;
  Flight *flight = fuzzer->worker->flight;
  bool is_builtin = lane->campaign->engine.kind == ENGINE_BUILTIN;
  Genome genome;
  if (is_builtin) {
    genome = next_genome(lane);
  } else if (!relay_next(lane, &genome)) {
    flight->progress++; // waiting is no hang
    return;
  }
  // An engine's input must make the same case each time.
  unsigned leader = is_builtin ? (unsigned)(logbook->next_case % targets->len) : 0;
  logbook->next_case++;
  Transcript *transcript = lane_transcript(lane, 0);
  logbook->totals.programs++;
  feedback_begin(&fuzzer->feedback, targets->pdata[leader]);
  fuzzer->execution.observer = observe;
  flight->target = leader;
  GuardReport report = trial_run(&fuzzer->trial, &genome, targets->pdata[leader], flight,
                                 SCRUTINY_QUICK, transcript);
  feedback_end(&fuzzer->feedback, targets->pdata[leader], leader);
  if (is_builtin)
    steering_note_case(&logbook->learning.steering, &transcript->track);
  else if (flight->verdict.outcome == OUTCOME_PASS) // so that an engine does not breed defects
    relay_report(lane, fuzzer->feedback.of_case);
  if (fuzzer->feedback.news && flight->verdict.outcome == OUTCOME_PASS)
    logbook->learning.pool[logbook->learning.pool_count++ % POOL_CAPACITY] = genome;
  follow_up(fuzzer, report);

  g_autoptr(Case) test_case = targets->len > 1 ? transcript_case(transcript) : NULL;
  for (unsigned i = 1; test_case && i < targets->len; i++) {
    flight->target = (leader + i) % targets->len;
    fuzzer->execution.observer = observe;
    execution_replay(&fuzzer->execution, targets->pdata[flight->target], flight, test_case,
                     SCRUTINY_QUICK, GUARD_QUARANTINE);
    if (flight->verdict.outcome == OUTCOME_FINDING)
      follow_up(fuzzer, (GuardReport){0});
  }
}

void fuzzer_serve(Worker *worker, void *context) {
  static Fuzzer fuzzer;
  const Lane *lane = context;
  const Recipe *recipe = &lane->campaign->recipe;
  fuzzer = (Fuzzer){
      .lane = lane,
      .worker = worker,
      .trial = {.recipe = recipe, .execution = &fuzzer.execution, .steering = lane_steering(lane)},
      .feedback = {.counters = lane->logbook->learning.counters}};
  if (lane->campaign->engine.kind != ENGINE_BUILTIN)
    fuzzer.feedback.of_case = g_malloc(FEEDBACK_COUNTERS);
  fuzzer.execution.observer_context = &fuzzer;
  worker->flight->patience_ticks = worker_patience(
      HANG_MILLISECONDS, recipe->modules ? transcript_size(recipe) / GENOME_MODULES : 0);
  size_t pinned = 0;
  for (unsigned count = 1;; count++) {
    run_case(&fuzzer);
    if (guard_pinned_bytes() != pinned && (pinned = guard_pinned_bytes(), worker_is_worn()))
      summon(&fuzzer, SUMMONS_WORN);
    if (lane->board->stopping || count % CASES_BETWEEN_PAUSES == 0)
      summon(&fuzzer, SUMMONS_IDLE);
  }
}
