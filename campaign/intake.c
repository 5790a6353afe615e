#include "campaign/intake.h"

#include "triage/reduce.h"

// Reduction may take this share of a lane's time, with an advance so that short campaigns get some.
static const double reduction_share = 0.3;
static const double reduction_advance_s = 3;
static const double longest_reduction_s = 20;

enum { ATTEMPTS_FOR_THE_ELUSIVE = 8 };

typedef struct Waiting {
  Case *test_case;
  unsigned target;
} Waiting;

struct Intake {
  const Lane *lane;
  Store *store;
  GHashTable *known; // what the database held at the start
  Runner *runners[CAMPAIGN_MAX_TARGETS];
  GQueue waiting;
  double reducing_s, deadline_s;
};

Intake *intake_new(const Lane *lane, GError **error) {
  g_autoptr(Intake) intake = g_new0(Intake, 1);
  intake->lane = lane;
  intake->store = store_open(lane->campaign->database, STORE_EDIT, error);
  intake->known = intake->store ? store_load_known(intake->store, error) : NULL;
  for (unsigned i = 0; i < lane->campaign->targets->len; i++)
    intake->runners[i] = runner_new(lane->campaign->targets->pdata[i]);
  return intake->known ? g_steal_pointer(&intake) : NULL;
}

static void waiting_free(void *pointer) {
  Waiting *waiting = pointer;
  case_free(waiting->test_case);
  g_free(waiting);
}

void intake_free(Intake *intake) {
  for (unsigned i = 0; i < CAMPAIGN_MAX_TARGETS; i++)
    runner_free(intake->runners[i]);
  g_queue_clear_full(&intake->waiting, waiting_free);
  g_clear_pointer(&intake->known, g_hash_table_unref);
  g_clear_pointer(&intake->store, store_close);
  g_free(intake);
}

static const Verdict *run_alone(Runner *runner, const Case *test_case, const GPtrArray *history,
                                Patience patience) {
  runner_restart(runner);
  for (unsigned i = 0; history && i < history->len; i++)
    runner_run(runner, history->pdata[i], PATIENCE_SHORT);
  return runner_run(runner, test_case, patience);
}

static bool compare_releases(Intake *intake, const Case *test_case, Posting *posting,
                             GError **error) {
  const GPtrArray *targets = intake->lane->campaign->targets;
  for (unsigned i = 0; i < targets->len; i++) {
    if (i == posting->target)
      continue;
    const Verdict *verdict = intake_replay(intake, test_case, i);
    bool passes = verdict->outcome == OUTCOME_PASS;
    bool fails = strcmp(verdict->signature, posting->signature) == 0;
    posting->passes_on |= (uint64_t)passes << i;
    posting->fails_on |= (uint64_t)fails << i;
    if ((passes || fails) &&
        !store_set_release_verdict(intake->store, posting->id,
                                   ((const Target *)targets->pdata[i])->release,
                                   fails ? RELEASE_FAILS : RELEASE_PASSES, error))
      return false;
  }
  return true;
}

static bool store(Intake *intake, Posting *posting, const Case *test_case, Reproducer reproducer,
                  GError **error) {
  const Lane *lane = intake->lane;
  g_autoptr(GString) text = g_string_new(NULL);
  case_print(test_case, text);
  reproducer.text = text->str;
  reproducer.target = lane->target_ids[posting->target];
  Recorded recorded;
  if (!store_record(intake->store, lane->campaign_id, posting->first_seen_s, &reproducer, &recorded,
                    error))
    return false;
  posting->id = recorded.id;
  posting->is_new |= recorded.is_new;
  const KnownFinding *known = g_hash_table_lookup(intake->known, posting->signature);
  bool is_reproducible = reproducer.reproducibility == REPRO_REPRODUCIBLE;
  bool is_reduced = known && known->reduced && !posting->is_new;
  if (!is_reproducible)
    posting->wanted_below = posting->attempts < ATTEMPTS_FOR_THE_ELUSIVE ? SIZE_MAX : 0;
  else if (is_reduced || lane->campaign->reduces)
    posting->wanted_below = 0;
  else
    posting->wanted_below = known ? MIN(known->case_bytes, text->len) : text->len;
  if (is_reproducible && lane->campaign->reduces && !is_reduced)
    g_queue_push_tail(&intake->waiting, g_memdup2(&(Waiting){case_copy(test_case), posting->target},
                                                  sizeof(Waiting)));
  bool stored = compare_releases(intake, test_case, posting, error);
  board_publish(lane->board, posting);
  return stored;
}

// The case passes alone. It may need what ran before it, or luck.
static bool store_elusive(Intake *intake, Posting *posting, const Case *test_case,
                          const Verdict *suspicion, const GPtrArray *history, GError **error) {
  Reproducer reproducer = {.verdict = suspicion, .reproducibility = REPRO_FLAKY};
  g_autoptr(GString) earlier = g_string_new(NULL);
  for (unsigned i = 0; history && i < history->len; i++) {
    case_print(history->pdata[i], earlier);
    g_string_append(earlier, CASE_SEPARATOR);
  }
  reproducer.history = earlier->len ? earlier->str : NULL;
  const Verdict *again =
      run_alone(intake->runners[posting->target], test_case, history, PATIENCE_FULL);
  if (earlier->len && strcmp(again->signature, suspicion->signature) == 0)
    reproducer.reproducibility = REPRO_NEEDS_HISTORY;
  return store(intake, posting, test_case, reproducer, error);
}

bool intake_suspicion(Intake *intake, const Case *test_case, unsigned target,
                      const Verdict *suspicion, const GPtrArray *history, GError **error) {
  Board *board = intake->lane->board;
  Posting *posting = board_claim(board, suspicion->signature, target);
  if (!posting)
    return true;
  double now = lane_elapsed(intake->lane);
  if (!posting->attempts)
    posting->first_seen_s = now;
  // A hang that the database knows need not be sat out again.
  Patience patience =
      g_hash_table_contains(intake->known, suspicion->signature) ? PATIENCE_SHORT : PATIENCE_FULL;
  const Verdict *verdict = run_alone(intake->runners[target], test_case, NULL, patience);
  if (verdict->outcome == OUTCOME_PASS && strcmp(suspicion->oracle, "hang") != 0)
    return store_elusive(intake, posting, test_case, suspicion, history, error);
  if (verdict->outcome != OUTCOME_FINDING) { // it was slow, or the case had gone wrong before
    board_release(posting);
    return true;
  }
  Posting *confirmed = posting;
  if (strcmp(verdict->signature, posting->signature) != 0) {
    // What this case shows says nothing certain of the next that looks the same.
    confirmed = board_claim(board, verdict->signature, target);
    board_release(posting);
    if (!confirmed) {
      board_count(board, verdict->signature, target, SIZE_MAX);
      return true;
    }
    if (!confirmed->attempts)
      confirmed->first_seen_s = now;
  }
  return store(intake, confirmed, test_case,
               (Reproducer){.verdict = verdict, .reproducibility = REPRO_REPRODUCIBLE}, error);
}

const Verdict *intake_replay(Intake *intake, const Case *test_case, unsigned target) {
  return runner_run(intake->runners[target], test_case, PATIENCE_SHORT);
}

bool intake_case(Intake *intake, const Case *test_case, GError **error) {
  for (unsigned i = 0; i < intake->lane->campaign->targets->len; i++) {
    g_autofree Verdict *verdict = g_memdup2(intake_replay(intake, test_case, i), sizeof(Verdict));
    if (verdict->outcome == OUTCOME_FINDING &&
        !board_count(intake->lane->board, verdict->signature, i, 0) &&
        !intake_suspicion(intake, test_case, i, verdict, NULL, error))
      return false;
  }
  return true;
}

static bool is_time_up(void *context) {
  const Intake *intake = context;
  return intake->lane->board->stopping || lane_elapsed(intake->lane) > intake->deadline_s;
}

static bool reduce_one(Intake *intake, const Waiting *waiting, GError **error) {
  double start = lane_elapsed(intake->lane);
  intake->deadline_s = start + longest_reduction_s;
  g_autofree Verdict *verdict = g_new(Verdict, 1);
  Reduction reduction =
      reduce_finding(intake->runners[waiting->target], waiting->test_case,
                     &(ReduceOptions){.should_stop = is_time_up, .context = intake}, verdict);
  g_autoptr(Case) best = reduction.best;
  double seconds = lane_elapsed(intake->lane) - start;
  intake->reducing_s += seconds;
  if (!board_find(intake->lane->board, verdict->signature, waiting->target))
    return true;
  g_autoptr(GString) text = g_string_new(NULL);
  case_print(best, text);
  return store_offer(intake->store,
                     &(Reproducer){text->str, intake->lane->target_ids[waiting->target], verdict,
                                   reduction.finished, seconds, REPRO_REPRODUCIBLE, NULL},
                     error);
}

bool intake_reduce(Intake *intake, GError **error) {
  bool fine = true;
  while (fine && intake->waiting.length && !intake->lane->board->stopping &&
         intake->reducing_s < reduction_advance_s + reduction_share * lane_elapsed(intake->lane)) {
    Waiting *waiting = g_queue_pop_head(&intake->waiting);
    fine = reduce_one(intake, waiting, error);
    waiting_free(waiting);
  }
  return fine;
}
