#include "campaign/lane.h"

#include "campaign/intake.h"
#include "campaign/keeper.h"
#include "campaign/sampling.h"
#include "runner/autopsy.h"

#include <sys/times.h>
#include <unistd.h>

size_t logbook_size(const Recipe *recipe) {
  return sizeof(Logbook) + HISTORY_CASES * transcript_size(recipe);
}

Transcript *lane_transcript(const Lane *lane, unsigned age) {
  size_t place = (lane->logbook->next_case - age) % HISTORY_CASES;
  return (Transcript *)(lane->logbook->transcripts + place * lane->transcript_size);
}

GPtrArray *lane_history(const Lane *lane) {
  GPtrArray *history = g_ptr_array_new_with_free_func((GDestroyNotify)case_free);
  uint64_t cases = lane->logbook->next_case - lane->logbook->first_case_of_worker;
  for (unsigned age = (unsigned)MIN(cases, HISTORY_CASES); age > 1; age--) {
    Case *test_case = transcript_case(lane_transcript(lane, age - 1));
    if (test_case)
      g_ptr_array_add(history, test_case);
  }
  return history;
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

static bool take_in(const Lane *lane, Intake *intake, const Flight *flight, GError **error) {
  g_autoptr(Case) test_case = transcript_case(lane_transcript(lane, 0));
  if (!test_case)
    return true;
  if (flight->verdict.outcome == OUTCOME_FINDING)
    sampling_note_cost(lane, &flight->verdict);
  return intake_suspicion(intake, test_case, flight->target, &flight->verdict, error);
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
  lane->logbook->totals.unconfirmed += worker->was_stopped;
  return blameless || take_in(lane, intake, worker->flight, error);
}

bool lane_is_stopping(void *lane) {
  return ((const Lane *)lane)->board->stopping;
}

bool lane_run(Lane *lane, GError **error) {
  const Campaign *campaign = lane->campaign;
  g_autoptr(Intake) intake = intake_new(lane, error);
  bool fine = intake;
  for (unsigned i = lane->index; fine && i < campaign->corpus->len && !lane->board->stopping;
       i += campaign->jobs)
    fine = intake_case(intake, campaign->corpus->pdata[i], error);
  fine = fine && keeper_start(lane, error);
  Worker worker;
  worker_init(&worker);
  worker.should_stop = lane_is_stopping;
  worker.stop_context = lane;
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
