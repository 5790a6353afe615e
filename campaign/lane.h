// One core's share of a campaign. lane.c supervises, fuzzer.c is its worker, and hit_triage.c
// confirms, reduces and stores.
#pragma once

#include "campaign/campaign.h"
#include "campaign/feedback.h"
#include "campaign/focus.h"
#include "campaign/seeds.h"
#include "harness/protocol.h"
#include "runner/worker.h"

enum { POOL_CAPACITY = 2048, HISTORY_CASES = 8 };

typedef struct GenomePool {
  uint32_t count; // of all ever added; new ones overwrite the oldest
  Genome genomes[POOL_CAPACITY];
} GenomePool;

// What a lane has learned. It is stored, so that the next campaign goes on from there.
typedef struct Learning {
  Steering steering;
  uint8_t counters[FEEDBACK_COUNTERS];
  GenomePool pool; // genomes that have reached new coverage
} Learning;
static_assert(sizeof(Learning) - offsetof(Learning, pool) == 8 + 2048 * 240,
              "every release has stored this pool at the end, where load_learning looks for it");

// In memory that the campaign, the lane and its worker share.
typedef struct LaneState {
  Totals totals;
  Learning learning;
  GenomePool near; // genomes that have run the patch's code
  SeedPool seeds;
  uint32_t next_known; // index into Campaign.known, which runs first against a baseline
  double reducing_s;
  // The lane is triaging what seems to be a new regression, so the campaign waits for it.
  atomic_bool holds_regression;
  unsigned slow_cases; // suspected hangs that finished when given time
  uint64_t next_case;
  uint64_t first_case_of_worker;
  double lane_cpu_seconds;        // with those of its workers that have ended
  double worker_cpu_seconds;      // of the worker that is running
  char error[1024];               // why the lane has given up
  Answer answer;                  // to the engine, for the running case
  uint32_t findings_sent;         // how many of the scoreboard's findings the engine knows of
  alignas(64) char transcripts[]; // the last HISTORY_CASES cases
} LaneState;

typedef struct Lane {
  const Campaign *campaign;
  unsigned index;
  Scoreboard *scoreboard;
  Focus *focus; // or NULL
  LaneState *state;
  size_t transcript_size;
  int64_t campaign_id;
  const int64_t *target_ids;
  double start_time; // of the campaign, in seconds on the monotonic clock
  int channel;       // to the harness of libFuzzer or AFL++
  pid_t launcher;    // of that engine, or 0
} Lane;

size_t lane_state_size(const Recipe *recipe);
// The case that ran `age` cases before the running one.
Transcript *lane_transcript(const Lane *lane, unsigned age);
// Of Case: what the worker ran before the running case, oldest first.
GPtrArray *lane_history(const Lane *lane);
// The CPU time of this process, and of the children that it has reaped.
double cpu_seconds_used();
double lane_elapsed(const Lane *lane);
// The next case's seed. The lanes of all shards take turns in one sequence, so none runs twice.
uint64_t lane_case_seed(const Lane *lane);
// NULL with libFuzzer and AFL++, for which one genome must always make the same case.
Steering *lane_steering(const Lane *lane);
// A callback whose context is the Lane.
bool lane_is_stopping(void *lane);

// Runs in the lane's own process until the scoreboard says stop.
bool lane_run(Lane *lane, GError **error);

// The fuzzing worker's main function; its context is the Lane. It sends a Notice when it has a hit,
// when it should be replaced, and now and then. It then waits for a byte in reply.
typedef enum Notice { NOTICE_FINDING, NOTICE_WORN, NOTICE_IDLE } Notice;
void fuzzer_serve(Worker *worker, void *context);
