#include "cli/campaign_run.h"

#include "cli/case_files.h"
#include "cli/interrupt.h"
#include "cli/output.h"

#include <inttypes.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MAX_SHARDS = 1 << 20 };

static bool read_shard(const Invocation *invocation, Campaign *campaign, GError **error) {
  const char *text = option_text(invocation, "shard");
  g_auto(GStrv) parts = g_strsplit(text ? text : "1/1", "/", -1);
  guint64 index = 0;
  guint64 count = 0;
  if (g_strv_length(parts) != 2 ||
      !g_ascii_string_to_unsigned(parts[1], 10, 1, MAX_SHARDS, &count, nullptr) ||
      !g_ascii_string_to_unsigned(parts[0], 10, 0, count, &index, nullptr))
    return fail(error, "--shard takes I/N, such as 3/8, with I at most N; not '%s'", text);
  // Job arrays count from 0 or from 1, so 0/N and N/N are the same shard.
  campaign->shard = (unsigned)(index % count);
  campaign->shard_count = (unsigned)count;
  return true;
}

static bool read_cases(CampaignRun *run, GError **error) {
  const Invocation *invocation = run->invocation;
  const GPtrArray *folders = option_values(invocation, "corpus");
  for (unsigned i = 0; i < folders->len; i++)
    if (!case_files_read(run->corpus, folders->pdata[i], error))
      return false;
  for (unsigned i = 0; i < run->corpus->len; i++)
    passes_name_plugins(invocation, run->corpus->pdata[i]);
  const char *around = option_text(invocation, "around");
  if (around && !(run->around = subject_read(invocation, around, error)))
    return false;
  if (around)
    g_ptr_array_add(run->corpus, case_copy(run->around->test_case));
  return known_read(invocation, &run->known, error);
}

static bool read_engine(const Invocation *invocation, Campaign *campaign, GError **error) {
  Engine *engine = &campaign->engine;
  const char *name = option_text(invocation, "engine");
  if (name && !engine_parse(name, &engine->kind, error))
    return false;
  if (engine->kind != ENGINE_BUILTIN && option_given(invocation, "around"))
    return fail(error, "--around chooses the cases itself, so it takes no --engine");
  if (!option_given(invocation, "serve"))
    return engine_build(engine, error);
  int type = 0;
  getsockopt(STDIN_FILENO, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
  if (type != SOCK_SEQPACKET || engine->kind == ENGINE_BUILTIN)
    return fail(error, "--serve is for a harness to give; see 'irshake harness --help'");
  if (option_given(invocation, "time") || option_given(invocation, "jobs"))
    return fail(error, "an engine that is run by hand has its own options for --time and --jobs");
  engine->is_caller = true;
  campaign->jobs = 1;
  campaign->seconds = G_MAXDOUBLE;
  return true;
}

static char *own_command_line() {
  char *line = nullptr;
  gsize length = 0;
  if (!g_file_get_contents("/proc/self/cmdline", &line, &length, nullptr))
    return g_strdup("");
  for (gsize i = 0; i + 1 < length; i++)
    if (!line[i])
      line[i] = ' ';
  return line;
}

static bool has_failed(const CampaignRun *run) {
  const Invocation *invocation = run->invocation;
  const GPtrArray *findings = run->display.findings;
  for (unsigned i = 0; i < findings->len; i++) {
    const StoredFinding *finding = findings->pdata[i];
    const Around *around = &run->display.around;
    bool is_new = finding->is_new || (around->passes && around_has_defect(around, finding));
    if (finding->change == CHANGE_REGRESSION || (finding->change && run->display.nfc) ||
        (is_new && option_given(invocation, "fail-on-new")))
      return true;
  }
  return false;
}

static bool should_stop(void *context) {
  const CampaignRun *run = context;
  return interrupt_came() || (option_given(run->invocation, "fail-fast") && has_failed(run));
}

static void on_finding(const StoredFinding *finding, void *context) {
  display_finding(&((CampaignRun *)context)->display, finding);
}

static void on_status(const CampaignStatus *status, void *context) {
  display_status(&((CampaignRun *)context)->display, status);
}

bool campaign_run_read(CampaignRun *run, const Invocation *invocation, double default_seconds,
                       GError **error) {
  Campaign *campaign = &run->campaign;
  run->invocation = invocation;
  run->corpus = g_ptr_array_new_with_free_func((GDestroyNotify)case_free);
  run->command_line = own_command_line();
  run->display = (Display){.campaign = campaign,
                           .json = invocation->json,
                           .nfc = option_given(invocation, "nfc"),
                           .findings = g_ptr_array_new_with_free_func(g_free)};
  *campaign = (Campaign){.corpus = run->corpus,
                         .database = invocation->db,
                         .command_line = run->command_line,
                         .seconds = default_seconds,
                         .jobs = invocation->jobs,
                         .seed = g_random_int(),
                         .reduces = !option_given(invocation, "no-reduce"),
                         .should_stop = should_stop,
                         .on_finding = on_finding,
                         .on_status = on_status,
                         .context = run};
  if (!campaign->reduces && option_given(invocation, "fail-on-new"))
    output_error(
        "with --no-reduce no finding is matched with the corpus, so known ones count as new");
  return option_seconds(invocation, "time", &campaign->seconds, error) &&
         option_number(invocation, "seed", 0, UINT64_MAX, &campaign->seed, error) &&
         read_shard(invocation, campaign, error) && read_cases(run, error) &&
         read_engine(invocation, campaign, error);
}

void campaign_run_equip(const CampaignRun *run, Target *target) {
  passes_prepare(run->invocation, nullptr, target);
  for (unsigned i = 0; i < run->corpus->len; i++)
    passes_prepare(run->invocation, run->corpus->pdata[i], target);
}

bool campaign_run_aim(CampaignRun *run, const GPtrArray *targets, GError **error) {
  Campaign *campaign = &run->campaign;
  if (targets->len > CAMPAIGN_MAX_TARGETS)
    return fail(error, "a campaign takes at most %d targets", CAMPAIGN_MAX_TARGETS);
  if (campaign->has_baseline && !campaign->reduces)
    return fail(error,
                "only reduction tells a change from chance, so a baseline takes no --no-reduce");
  campaign->targets = targets;
  run->known.has_baseline = campaign->has_baseline;
  campaign->known = known_cases(&run->known);
  for (unsigned i = 0; i < targets->len; i++)
    campaign->catalogs[i] = known_catalog(&run->known, targets->pdata[i]);
  if (!material_read(run->invocation, targets, &campaign->recipe, error))
    return false;
  campaign->recipe.around = run->around ? run->around->test_case : nullptr;
  return !run->around ||
         around_begin(&run->display.around, run->around, targets->pdata[SUBJECT], error);
}

// Normally a case takes some thirty steps, and a worker runs hundreds of cases a second.
static bool check_that_it_ran(const CampaignRun *run, const CampaignStatus *status,
                              GError **error) {
  enum { FEW_CASES = 20 };
  const Totals *totals = &status->totals;
  bool was_idle = totals->programs < FEW_CASES * run->campaign.jobs && totals->unconfirmed &&
                  !status->new_findings;
  if (interrupt_came() || run->campaign.engine.is_caller ||
      (totals->steps >= MAX(totals->programs, 1) && !was_idle))
    return true;
  return fail(error, "almost nothing was tested: %" PRIu64 " steps in %" PRIu64 " cases. %s",
              totals->steps, totals->programs,
              was_idle ? "A step was still running at the end; give it more --time."
              : totals->programs
                  ? "Most cases end at their first step; 'irshake generate --seed 1' "
                    "prints one, and 'irshake replay' tells why."
                  : "Give it more --time.");
}

Status campaign_run_go(CampaignRun *run, GError **error) {
  run->display.live = isatty(STDERR_FILENO) && !run->campaign.engine.is_caller;
  interrupt_catch();
  display_start(&run->display);
  CampaignStatus status;
  if (!campaign_run(&run->campaign, &status, error))
    return STATUS_ERROR;
  bool has_run = has_failed(run) || check_that_it_ran(run, &status, error);
  display_end(&run->display, &status, has_run);
  return !has_run ? STATUS_ERROR : has_failed(run) ? STATUS_UNEXPECTED : STATUS_DONE;
}

void campaign_run_clear(CampaignRun *run) {
  material_free(&run->campaign.recipe);
  engine_clear(&run->campaign.engine);
  known_clear(&run->known);
  g_clear_pointer(&run->corpus, g_ptr_array_unref);
  g_clear_pointer(&run->display.findings, g_ptr_array_unref);
  around_clear(&run->display.around);
  subject_free(run->around);
  g_free(run->command_line);
}
