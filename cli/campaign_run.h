// What `fuzz` and `review` share: their options, and running the campaign that those describe.
#pragma once

#include "cli/fuzz_display.h"
#include "cli/known.h"
#include "cli/material.h"

// clang-format off
#define OPTIONS_CAMPAIGN(default_time) \
  {"time", "D", "Stop after this long, such as 90s, 10m or 8h (default " default_time ")", 0}, \
  OPTION_JOBS, \
  {"seed", "S", "Where the sequence of cases starts (default: anywhere)", 0}, \
  OPTIONS_MATERIAL, \
  {"corpus", "DIR", "Replay these cases first", 0}, \
  {"around", "CASE|ID", "Run only variants of this case, to see whether a fix covers them all", 0}, \
  OPTIONS_KNOWN, \
  {"engine", "E", "What chooses the cases: builtin (default), libfuzzer or afl", 0}, \
  {"shard", "I/N", "Run the I-th of N disjoint parts of the sequence", 0}, \
  {"nfc", nullptr, "Exit with 1 for any change against the baseline, not only for a regression", 0}, \
  {"fail-on-new", nullptr, "Exit with 1 for a finding that neither the database nor the corpus has", 0}, \
  {"fail-fast", nullptr, "Stop at the first finding that makes the exit status 1", 0}, \
  {"no-reduce", nullptr, "Store findings by their symptoms alone; 'irshake reduce' can follow", 0}, \
  OPTION_DB, OPTION_JSON
// clang-format on

// All zeros at first.
typedef struct CampaignRun {
  const Invocation *invocation;
  Campaign campaign;
  Display display;
  Known known;
  GPtrArray *corpus;
  Subject *around; // or NULL
  char *command_line;
} CampaignRun;

// Reads all that needs no target, so that a mistake shows before anything is compiled.
bool campaign_run_read(CampaignRun *run, const Invocation *invocation, double default_seconds,
                       GError **error);

// Sets what a target that is not yet loaded needs for the options and the cases.
void campaign_run_equip(const CampaignRun *run, Target *target);

// Takes the loaded targets, which must outlive the run, and reads --modules and --passes for them.
bool campaign_run_aim(CampaignRun *run, const GPtrArray *targets, GError **error);

// Runs the campaign, prints its findings and summary, and returns the exit status.
Status campaign_run_go(CampaignRun *run, GError **error);

void campaign_run_clear(CampaignRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CampaignRun, campaign_run_clear)
