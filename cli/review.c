#include "cli/campaign_run.h"
#include "cli/review_summary.h"
#include "runner/traits.h"

enum { DEFAULT_SECONDS = 30 };

static bool review(CampaignRun *run, Patch *patch, GPtrArray *targets, GError **error) {
  Campaign *campaign = &run->campaign;
  campaign->has_baseline = campaign->only_changes = true;
  campaign_run_equip(run, patch->subject);
  campaign_run_equip(run, patch->baseline);
  g_ptr_array_add(targets, patch->subject);
  g_ptr_array_add(targets, patch->baseline);
  if (!patch_load(patch, error) || !traits_settle(patch->subject, error) ||
      !traits_settle(patch->baseline, error) || !campaign_run_aim(run, targets, error))
    return false;
  campaign->nearness = patch->nearness;
  campaign->recipe.transforms.utilities = true;
  passes_add_usable(run->invocation, targets, patch->pipelines, &campaign->recipe.transforms);
  run->display.patch = patch;
  return true;
}

static Status run(const Invocation *invocation, GError **error) {
  if (option_values(invocation, "llvm")->len > 1)
    return fail(error, "review takes one --llvm");
  g_autoptr(Patch) patch = nullptr;
  g_autoptr(GPtrArray) targets = g_ptr_array_new();
  g_auto(CampaignRun) run = {};
  if (!campaign_run_read(&run, invocation, DEFAULT_SECONDS, error) ||
      !(patch = patch_read(invocation->arguments->pdata[0], option_text(invocation, "since"),
                           option_text(invocation, "llvm"), error)))
    return STATUS_ERROR;
  if (!patch->files->len) {
    review_summary_print_empty(patch, invocation->json);
    return STATUS_DONE;
  }
  if (!review(&run, patch, targets, error))
    return STATUS_ERROR;
  g_autofree uint8_t *reached = g_malloc0(patch->subject->edge_count + 1);
  run.campaign.edges_reached = reached;
  return campaign_run_go(&run, error);
}

const Command review_command = {
    .name = "review",
    .usage = "DIR",
    .summary = "Tell what a patch to LLVM breaks, fixes and changes",
    .details =
        "DIR is a git work tree of LLVM. The files that differ from REV are compiled twice, as "
        "they are and as they were, ahead of the libraries of --llvm. Cases near the changed code "
        "then run on both builds.\n\n"
        "The exit status is 1 for a regression, or with --nfc for any change. Ctrl-C keeps the "
        "status of what was found so far.",
    .options = OPTIONS({"since", "REV", "The revision to compare with (default HEAD)", 0},
                       OPTION_LLVM("The default is the installed release of the tree's version"),
                       OPTIONS_CAMPAIGN("30s")),
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run};
