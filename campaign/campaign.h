// A campaign has a lane for each core. A lane is a process that supervises one fuzzing worker, and
// confirms, reduces and stores what the worker finds. The calling process, the manager, adds up the
// lanes' figures.
#pragma once

#include "campaign/case_generator.h"
#include "campaign/engine.h"
#include "campaign/scoreboard.h"
#include "results/store.h"
#include "triage/catalog.h"

enum { CAMPAIGN_MAX_TARGETS = 64 };

// The indices of the two targets in a campaign with a baseline.
enum { SUBJECT, BASELINE };

// Appended to the database's name, for the file that gets a case on which irshake has crashed.
#define CAMPAIGN_OWN_FAULT_SUFFIX ".own-fault.case"

// Holds only counters, so that two Totals can be added as arrays.
typedef struct Totals {
  uint64_t programs, steps;
  uint64_t steps_by_kind[STEP_KIND_COUNT];
  uint64_t exact_steps, partial_steps; // predicted by the model, wholly or in part
  uint64_t gaps[GAP_COUNT];            // how often the model has given up for each reason
  uint64_t invalid;     // cases that ended on a module or a step that turned out invalid
  uint64_t own_faults;  // crashes of irshake itself
  uint64_t hits;        // see campaign/scoreboard.h
  uint64_t samples;     // the hits that were confirmed and reduced
  uint64_t unconfirmed; // the hits that were still running when the campaign ended
  uint64_t unsteady;    // the changes that went away when the addresses were shifted
  uint64_t near_cases;  // cases that ran a function which the patch changes
} Totals;

typedef struct CampaignStatus {
  Totals totals;
  double elapsed_s, cpu_seconds;
  unsigned findings, new_findings; // distinct signatures
  unsigned combinations, edges;    // the coverage (campaign/feedback.h); set at the end
} CampaignStatus;

typedef struct Campaign {
  const GPtrArray *targets; // of loaded Target; every case runs on all
  Catalog *catalogs[CAMPAIGN_MAX_TARGETS];
  Recipe recipe;
  Engine engine;           // after engine_build
  const GPtrArray *corpus; // of Case, replayed first
  const GPtrArray *known;  // of Case: the known defects, from which the catalogs are made
  const char *database, *command_line;
  double seconds;
  unsigned jobs;
  uint64_t seed;
  unsigned shard, shard_count; // the shard counts from 0, and the count is at least 1
  bool reduces;

  bool has_baseline;
  // Known defects that both builds have are counted, and neither reduced nor stored.
  bool only_changes;
  // Both NULL, or an entry for each edge of the subject: its Nearness (targets/patch.h), and a flag
  // that the campaign sets if the edge has run.
  const uint8_t *nearness;
  uint8_t *edges_reached;

  // All three are called in the calling process.
  bool (*should_stop)(void *context);
  void (*on_finding)(const StoredFinding *finding, void *context); // once for each finding
  void (*on_status)(const CampaignStatus *status, void *context);  // about ten times a second
  void *context;
} Campaign;

bool campaign_run(const Campaign *campaign, CampaignStatus *status, GError **error);

static inline const Target *campaign_target(const Campaign *campaign, unsigned index) {
  return campaign->targets->pdata[index];
}

static inline bool campaign_compares_one_release(const Campaign *campaign) {
  return campaign->has_baseline && campaign_target(campaign, SUBJECT)->release ==
                                       campaign_target(campaign, BASELINE)->release;
}
