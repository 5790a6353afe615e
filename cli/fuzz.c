#include "cli/case_paths.h"
#include "cli/fuzz_display.h"
#include "cli/inputs.h"
#include "cli/interrupt.h"
#include "cli/material.h"
#include "cli/out_of_memory.h"

#include <sys/socket.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 60, MAX_SHARDS = 1 << 20 };

static bool should_stop(void *context) {
  (void)context;
  return interrupt_came();
}

static bool read_shard(const Invocation *invocation, Campaign *campaign, GError **error) {
  const char *text = option_text(invocation, "shard");
  g_auto(GStrv) parts = g_strsplit(text ? text : "1/1", "/", -1);
  guint64 index = 0;
  guint64 count = 0;
  if (g_strv_length(parts) != 2 ||
      !g_ascii_string_to_unsigned(parts[1], 10, 1, MAX_SHARDS, &count, NULL) ||
      !g_ascii_string_to_unsigned(parts[0], 10, 0, count, &index, NULL))
    return fail(error, "--shard takes I/N, such as 3/8, with I at most N; not '%s'", text);
  // Job arrays count from 0 or from 1, so 0/N and N/N are the same shard.
  campaign->shard = (unsigned)(index % count);
  campaign->shard_count = (unsigned)count;
  return true;
}

static bool read_corpus(const Invocation *invocation, GPtrArray *corpus, GError **error) {
  const GPtrArray *folders = option_values(invocation, "corpus");
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  for (unsigned i = 0; i < folders->len; i++)
    if (!case_paths_add(paths, folders->pdata[i], error))
      return false;
  for (unsigned i = 0; i < paths->len; i++) {
    out_of_memory_blame(paths->pdata[i]);
    Case *test_case = case_read(paths->pdata[i], error);
    if (!test_case)
      return false;
    passes_name_plugins(invocation, test_case);
    g_ptr_array_add(corpus, test_case);
  }
  return true;
}

static bool read_engine(const Invocation *invocation, Campaign *campaign, Engine *engine,
                        GError **error) {
  const char *name = option_text(invocation, "engine");
  if (name && !engine_parse(name, &engine->kind, error))
    return false;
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

static char *own_command_line(void) {
  char *line = NULL;
  gsize length = 0;
  if (!g_file_get_contents("/proc/self/cmdline", &line, &length, NULL))
    return g_strdup("");
  for (gsize i = 0; i + 1 < length; i++)
    if (!line[i])
      line[i] = ' ';
  return line;
}

static Status run(const Invocation *invocation, GError **error) {
  Display display = {.json = invocation->json, .live = isatty(STDERR_FILENO)};
  g_autofree char *command_line = own_command_line();
  g_autoptr(GPtrArray) corpus = g_ptr_array_new_with_free_func((GDestroyNotify)case_free);
  Campaign campaign = {.corpus = corpus,
                       .database = invocation->db,
                       .command_line = command_line,
                       .seconds = DEFAULT_SECONDS,
                       .jobs = invocation->jobs,
                       .seed = g_random_int(),
                       .reduces = !option_given(invocation, "no-reduce"),
                       .should_stop = should_stop,
                       .on_finding = display_finding,
                       .on_status = display_status,
                       .context = &display};
  g_auto(Engine) engine = {0};
  if (!option_seconds(invocation, "time", &campaign.seconds, error) ||
      !option_number(invocation, "seed", 0, UINT64_MAX, &campaign.seed, error) ||
      !read_shard(invocation, &campaign, error) || !read_corpus(invocation, corpus, error) ||
      !read_engine(invocation, &campaign, &engine, error))
    return STATUS_ERROR;
  g_autoptr(GPtrArray) targets = inputs_find_targets(invocation, NULL, error);
  for (unsigned i = 0; targets && i < targets->len * corpus->len; i++)
    passes_equip(invocation, corpus->pdata[i / targets->len], false,
                 targets->pdata[i % targets->len]);
  g_auto(Recipe) recipe = {0};
  if (!targets || !inputs_load(targets, error) ||
      !material_read(invocation, targets, &recipe, error))
    return STATUS_ERROR;
  if (targets->len > CAMPAIGN_MAX_TARGETS)
    return fail(error, "a campaign takes at most %d targets", CAMPAIGN_MAX_TARGETS);
  campaign.targets = targets;
  campaign.recipe = recipe;
  campaign.engine = engine;
  display.live &= !engine.is_caller;
  display.campaign = &campaign;

  interrupt_catch();
  display_start(&display);
  CampaignStatus status;
  if (!campaign_run(&campaign, &status, error))
    return STATUS_ERROR;
  display_end(&display, &status);
  return status.new_findings && option_given(invocation, "fail-on-new") ? STATUS_UNEXPECTED
                                                                        : STATUS_DONE;
}

const Command fuzz_command = {
    .name = "fuzz",
    .summary = "Run random cases, and store what they find",
    .details =
        "Each finding is confirmed alone in a fresh process, stored, and reduced. Ctrl-C "
        "stops cleanly. A campaign goes on from what the last one in the database has learned.",
    .options = OPTIONS(
        OPTION_LLVM("With several, each case runs on all. The default is the newest found"),
        {"time", "D", "Stop after this long, such as 90s, 10m or 8h (default 1m)", 0}, OPTION_JOBS,
        {"seed", "S", "Where the sequence of cases starts (default: anywhere)", 0},
        OPTIONS_MATERIAL, {"corpus", "DIR", "Replay these cases first", 0},
        {"engine", "E", "What chooses the cases: builtin (default), libfuzzer or afl", 0},
        {"serve", NULL, "Run the inputs of the harness that has started this command", 0},
        {"shard", "I/N", "Run the I-th of N disjoint parts of the sequence", 0},
        {"fail-on-new", NULL, "Exit with 1 if a finding is new to the database", 0},
        {"no-reduce", NULL, "Store findings as they come; 'irshake reduce' can follow", 0},
        OPTION_DB, OPTION_JSON),
    .run = run};
