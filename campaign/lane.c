#include "campaign/lane.h"

#include "campaign/engine_launcher.h"
#include "campaign/hit_triage.h"
#include "campaign/sampling.h"
#include "runner/crash_report.h"

#include <sys/times.h>
#include <unistd.h>

size_t lane_state_size(const Recipe *recipe) {
  return sizeof(LaneState) + HISTORY_CASES * transcript_size(recipe);
}

Transcript *lane_transcript(const Lane *lane, unsigned age) {
  size_t place = (lane->state->next_case - age) % HISTORY_CASES;
  return (Transcript *)(lane->state->transcripts + place * lane->transcript_size);
}

GPtrArray *lane_history(const Lane *lane) {
  GPtrArray *history = g_ptr_array_new_with_free_func((GDestroyNotify)case_free);
  uint64_t cases = lane->state->next_case - lane->state->first_case_of_worker;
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

double cpu_seconds_used() {
  struct tms times_used;
  times(&times_used);
  return (double)(times_used.tms_utime + times_used.tms_stime + times_used.tms_cutime +
                  times_used.tms_cstime) /
         (double)sysconf(_SC_CLK_TCK);
}

uint64_t lane_case_seed(const Lane *lane) {
  const Campaign *campaign = lane->campaign;
  uint64_t in_shard = lane->state->next_case * campaign->jobs + lane->index;
  Random random = {campaign->seed};
  random.state = random_next(&random) + in_shard * campaign->shard_count + campaign->shard;
  return random_next(&random);
}

Steering *lane_steering(const Lane *lane) {
  return lane->campaign->engine.kind == ENGINE_BUILTIN ? &lane->state->learning.steering : nullptr;
}

static bool triage_last_case(const Lane *lane, HitTriage *triage, const WorkerState *shared,
                             GError **error) {
  g_autoptr(Case) test_case = transcript_case(lane_transcript(lane, 0));
  if (test_case && shared->verdict.outcome == OUTCOME_FINDING)
    sampling_note_cost(lane, &shared->verdict);
  return hit_triage_suspicion(triage, test_case, shared->target, &shared->verdict, error);
}

// Waits until the worker sends a notice or dies, and triages its case if need be.
static bool wait_for_worker(const Lane *lane, HitTriage *triage, Worker *worker, GError **error) {
  Notice notice = NOTICE_FINDING;
  bool is_alive = worker_receive(worker, &notice, sizeof notice);
  const Target *target = lane->campaign->targets->pdata[worker->shared->target];
  if (is_alive)
    crash_report_memory_fault(worker->shared, target);
  else
    crash_report_death(worker, target);
  if (notice == NOTICE_WORN)
    worker_stop(worker);
  if (!worker->pid)
    lane->state->worker_cpu_seconds = 0;
  lane->state->lane_cpu_seconds = cpu_seconds_used();
  bool blameless = notice != NOTICE_FINDING || (!is_alive && crash_was_external_kill(worker));
  lane->state->totals.unconfirmed += worker->was_stopped;
  return blameless || triage_last_case(lane, triage, worker->shared, error);
}

bool lane_is_stopping(void *lane) {
  return ((const Lane *)lane)->scoreboard->stopping;
}

bool lane_run(Lane *lane, GError **error) {
  const Campaign *campaign = lane->campaign;
  g_autoptr(HitTriage) triage = hit_triage_new(lane, error);
  bool fine = triage;
  for (unsigned i = lane->index; fine && i < campaign->corpus->len && !lane->scoreboard->stopping;
       i += campaign->jobs)
    fine = hit_triage_case(triage, campaign->corpus->pdata[i], error);
  fine = fine && launcher_start(lane, error);
  Worker worker;
  worker_init(&worker);
  worker.should_stop = lane_is_stopping;
  worker.stop_context = lane;
  while (fine && !lane->scoreboard->stopping) {
    if (worker.pid) {
      worker_send(&worker, "", 1);
    } else {
      lane->state->first_case_of_worker = lane->state->next_case;
      worker_start(&worker, fuzzer_serve, (void *)lane);
    }
    fine = wait_for_worker(lane, triage, &worker, error);
  }
  worker_free(&worker);
  launcher_stop(lane);
  return fine;
}
