// A campaign: a lane for each core, each a process that supervises one fuzzing worker and confirms,
// stores and reduces what that finds. The calling process adds up their figures.
#pragma once

#include "campaign/board.h"
#include "campaign/engine.h"
#include "campaign/trial.h"
#include "results/store.h"

enum { CAMPAIGN_MAX_TARGETS = 64 };

// After the database's name, the file that gets a case on which irshake itself has crashed.
#define CAMPAIGN_OWN_FAULT_SUFFIX ".own-fault.case"

typedef struct Totals {
  uint64_t programs, steps;
  uint64_t steps_by_kind[STEP_KIND_COUNT];
  uint64_t invalid;    // cases that ended on a module or a step that turned out invalid
  uint64_t own_faults; // crashes of irshake itself
} Totals;

typedef struct CampaignStatus {
  Totals totals;
  double elapsed_s, cpu_seconds;
  unsigned findings, new_findings; // distinct signatures
  unsigned combinations, edges;    // met so far, as in campaign/feedback.h; only at the end
} CampaignStatus;

typedef struct Campaign {
  const GPtrArray *targets; // of loaded Target; every case runs on all
  Recipe recipe;
  Engine engine;           // built
  const GPtrArray *corpus; // of Case, replayed first; or NULL
  const char *database, *command_line;
  double seconds;
  unsigned jobs;
  uint64_t seed;
  unsigned shard, shard_count; // from 0, and at least 1
  bool reduces;

  // All three are called in the calling process.
  bool (*should_stop)(void *context);
  void (*on_finding)(const Posting *posting, void *context); // once for each signature and target
  void (*on_status)(const CampaignStatus *status, void *context); // about ten times a second
  void *context;
} Campaign;

bool campaign_run(const Campaign *campaign, CampaignStatus *status, GError **error);
