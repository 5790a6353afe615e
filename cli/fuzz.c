#include "cli/campaign_run.h"
#include "targets/find.h"

#include <string.h>

enum { DEFAULT_SECONDS = 60 };

static bool add_baseline(const Invocation *invocation, GPtrArray *targets, GError **error) {
  if (targets->len > 1)
    return fail(error, "--baseline takes one --llvm to compare with");
  g_autoptr(Target) baseline = target_find(option_text(invocation, "baseline"), error);
  if (!baseline)
    return false;
  if (strcmp(baseline->name, ((const Target *)targets->pdata[SUBJECT])->name) == 0)
    return fail(error, "--baseline and --llvm are one build, %s", baseline->name);
  g_ptr_array_add(targets, g_steal_pointer(&baseline));
  return true;
}

static Status run(const Invocation *invocation, GError **error) {
  g_autoptr(GPtrArray) targets = nullptr;
  g_auto(CampaignRun) run = {};
  bool has_baseline = option_given(invocation, "baseline");
  if (option_given(invocation, "nfc") && !has_baseline)
    return fail(error, "--nfc needs a --baseline to compare with");
  if (!campaign_run_read(&run, invocation, DEFAULT_SECONDS, error) ||
      !(targets = inputs_find_targets(invocation, run.around, error)) ||
      (has_baseline && !add_baseline(invocation, targets, error)))
    return STATUS_ERROR;
  run.campaign.has_baseline = has_baseline;
  for (unsigned i = 0; i < targets->len; i++)
    campaign_run_equip(&run, targets->pdata[i]);
  if (!inputs_load(targets, error) || !campaign_run_aim(&run, targets, error))
    return STATUS_ERROR;
  if (run.display.nfc && !campaign_compares_one_release(&run.campaign))
    return fail(error, "--nfc compares two builds of one release, and these are of two");
  return campaign_run_go(&run, error);
}

const Command fuzz_command = {
    .name = "fuzz",
    .summary = "Run random cases, and store what they find",
    .details =
        "Each finding is confirmed alone in a fresh process, reduced, matched with the known "
        "defects, and stored. Ctrl-C stops cleanly. A campaign goes on from what the last one in "
        "the database has learned.\n\n"
        "With --baseline, the exit status is 1 for a regression: a finding in a step that the "
        "baseline passes.",
    .options = OPTIONS(
        OPTION_LLVM("With several, each case runs on all. The default is the newest found"),
        {"baseline", "B", "Run each case on this build too, and report how --llvm differs", 0},
        {"serve", nullptr, "Run the inputs of the harness that has started this command", 0},
        OPTIONS_CAMPAIGN("1m")),
    .run = run};
