#include "campaign/lane.h"

#include "campaign/intake.h"
#include "campaign/keeper.h"
#include "runner/autopsy.h"

#include <stdio.h>
#include <sys/times.h>
#include <unistd.h>

size_t logbook_size(const Recipe *recipe) {
  return sizeof(Logbook) + HISTORY_CASES * transcript_size(recipe);
}

Transcript *lane_transcript(const Lane *lane, unsigned age) {
  size_t place = (lane->logbook->next_case - age) % HISTORY_CASES;
  return (Transcript *)(lane->logbook->transcripts + place * lane->transcript_size);
}

double lane_elapsed(const Lane *lane) {
  return (double)g_get_monotonic_time() / G_USEC_PER_SEC - lane->start_time;
}

double cpu_seconds_used(void) {
  struct tms times_used;
  times(&times_used);
  return (double)(times_used.tms_utime + times_used.tms_stime + times_used.tms_cutime +
                  times_used.tms_cstime) /
         (double)sysconf(_SC_CLK_TCK);
}

uint64_t lane_case_seed(const Lane *lane) {
  const Campaign *campaign = lane->campaign;
  uint64_t in_shard = lane->logbook->next_case * campaign->jobs + lane->index;
  Random random = {campaign->seed};
  random.state = random_next(&random) + in_shard * campaign->shard_count + campaign->shard;
  return random_next(&random);
}

Steering *lane_steering(const Lane *lane) {
  return lane->campaign->engine.kind == ENGINE_BUILTIN ? &lane->logbook->learning.steering : NULL;
}

bool lane_count(const Lane *lane, const Flight *flight) {
  return flight->verdict.outcome == OUTCOME_FINDING && !flight->memory_fault &&
         board_count(lane->board, flight->verdict.signature, flight->target,
                     transcript_length(lane_transcript(lane, 0)));
}

void lane_note_known(const Lane *lane, const Verdict *verdict) {
  if (!lane_steering(lane))
    return;
  // A finding cuts its case short. A crash also costs a process, and a hang the wait as well.
  float cost = strcmp(verdict->oracle, "hang") == 0 ? 600 : *verdict->stack ? 100 : 25;
  steering_note_cost(&lane->logbook->learning.steering, &lane_transcript(lane, 0)->track, cost);
}

static GPtrArray *read_history(const Lane *lane) {
  GPtrArray *history = g_ptr_array_new_with_free_func((GDestroyNotify)case_free);
  uint64_t earlier = lane->logbook->next_case - lane->logbook->first_case_of_worker - 1;
  for (unsigned age = (unsigned)MIN(earlier, HISTORY_CASES - 1); age; age--) {
    Case *test_case = transcript_case(lane_transcript(lane, age));
    if (test_case)
      g_ptr_array_add(history, test_case);
  }
  return history;
}

static void note_lack_of_memory(const Lane *lane, const Verdict *verdict) {
  lane->logbook->totals.invalid++;
  if (!atomic_exchange(&lane->board->lacks_memory, true))
    fprintf(stderr, "irshake: some cases are passed over: %s\n", verdict->rule);
}

// irshake's own crashes are counted; one on a module that is invalid is only to be expected.
static void note_own_fault(const Lane *lane, Intake *intake, const Case *test_case,
                           unsigned target) {
  const Verdict *verdict = intake_replay(intake, test_case, target);
  Logbook *logbook = lane->logbook;
  if (verdict->outcome != OUTCOME_BAD_CASE) {
    logbook->totals.invalid++;
    return;
  }
  logbook->totals.own_faults++;
  g_autoptr(GString) text = g_string_new(NULL);
  case_print(test_case, text);
  g_autofree char *path = g_strconcat(lane->campaign->database, CAMPAIGN_OWN_FAULT_SUFFIX, NULL);
  g_file_set_contents(path, text->str, (gssize)text->len, NULL);
}

static bool take_in(const Lane *lane, Intake *intake, const Flight *flight, GError **error) {
  const Verdict *verdict = &flight->verdict;
  if (lane_count(lane, flight)) {
    lane_note_known(lane, verdict);
    return true;
  }
  g_autoptr(Case) test_case = transcript_case(lane_transcript(lane, 0));
  if (verdict->outcome == OUTCOME_BAD_CASE && g_str_has_prefix(verdict->rule, "out of memory"))
    note_lack_of_memory(lane, verdict);
  else if (test_case && verdict->outcome == OUTCOME_BAD_CASE)
    note_own_fault(lane, intake, test_case, flight->target);
  if (!test_case || verdict->outcome != OUTCOME_FINDING)
    return true;
  lane_note_known(lane, verdict);
  g_autoptr(GPtrArray) history = read_history(lane);
  return intake_suspicion(intake, test_case, flight->target, verdict, history, error);
}

// Waits until the worker calls or dies, and attends to that.
static bool attend(const Lane *lane, Intake *intake, Worker *worker, GError **error) {
  Summons summons = SUMMONS_FINDING;
  bool is_alive = worker_receive(worker, &summons, sizeof summons);
  const Target *target = lane->campaign->targets->pdata[worker->flight->target];
  if (is_alive)
    autopsy_of_memory(worker->flight, target);
  else
    autopsy_of_death(worker, target);
  if (summons == SUMMONS_WORN)
    worker_stop(worker);
  if (!worker->pid)
    lane->logbook->worker_cpu_seconds = 0;
  lane->logbook->lane_cpu_seconds = cpu_seconds_used();
  bool blameless = summons != SUMMONS_FINDING || (!is_alive && autopsy_was_killed(worker));
  return (blameless || take_in(lane, intake, worker->flight, error)) &&
         intake_reduce(intake, error);
}

bool lane_run(Lane *lane, GError **error) {
  const Campaign *campaign = lane->campaign;
  g_autoptr(Intake) intake = intake_new(lane, error);
  bool fine = intake;
  for (unsigned i = lane->index;
       fine && campaign->corpus && i < campaign->corpus->len && !lane->board->stopping;
       i += campaign->jobs)
    fine = intake_case(intake, campaign->corpus->pdata[i], error);
  fine = fine && keeper_start(lane, error);
  Worker worker;
  worker_init(&worker);
  while (fine && !lane->board->stopping) {
    if (worker.pid) {
      worker_send(&worker, "", 1);
    } else {
      lane->logbook->first_case_of_worker = lane->logbook->next_case;
      worker_start(&worker, fuzzer_serve, (void *)lane);
    }
    fine = attend(lane, intake, &worker, error);
  }
  worker_free(&worker);
  keeper_stop(lane);
  return fine;
}
