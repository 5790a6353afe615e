#include "campaign/campaign.h"

#include "campaign/lane.h"
#include "campaign/recognize.h"
#include "triage/identify.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 100000, LAST_POLL_MICROSECONDS = 5000 };
static constexpr double checkpoint_interval_s = 2;
static constexpr double learning_interval_s = 60;
static constexpr double grace_s = 5; // after the end, for a lane to store its last hit
static constexpr double regression_grace_s = 120;

typedef struct Manager {
  const Campaign *campaign;
  Store *store;
  Scoreboard *scoreboard;
  Lane *lanes;
  pid_t *processes;
  int64_t id, target_ids[CAMPAIGN_MAX_TARGETS];
  uint32_t announced;
  double earlier_cpu_seconds; // used before the campaign, such as for compiling a target
  GHashTable *signatures, *new_signatures;
  CampaignStatus *status;
} Manager;

// Steering and coverage are indexed by step, keyword, node kind and feature, so the key names those
// tables along with the targets.
static char *learning_key(const Campaign *campaign) {
  g_autoptr(GString) tables = g_string_new(nullptr);
  g_string_printf(tables, "%zu %d", sizeof(Learning), KIND_COUNT);
  for (StepKind kind = 0; kind < STEP_KIND_COUNT; kind++)
    g_string_append_printf(tables, " %s %s", step_row(kind)->name, step_row(kind)->syntax);
  for (Feature feature = 0; feature < FEATURE_COUNT; feature++)
    g_string_append_printf(tables, " %s", feature_name(feature));
  GString *key = g_string_new(nullptr);
  g_string_printf(key, "learning/%s/%08x", IRSHAKE_VERSION, g_str_hash(tables->str));
  for (unsigned i = 0; i < campaign->targets->len; i++)
    g_string_append_printf(key, "/%s", campaign_target(campaign, i)->name);
  return g_string_free(key, false);
}

// Genomes are valid with any tables and targets. So if nothing is saved under this campaign's key,
// it takes the pool from the end of the last state that was saved.
static bool load_learning(const Campaign *campaign, Store *store, Learning *learning,
                          GError **error) {
  g_autofree char *key = learning_key(campaign);
  g_autoptr(GBytes) saved = nullptr;
  if (!store_load_state(store, key, &saved, error))
    return false;
  size_t wanted = saved ? sizeof *learning : sizeof learning->pool;
  if (!saved && !store_load_state(store, nullptr, &saved, error))
    return false;
  size_t size = 0;
  const char *bytes = saved ? g_bytes_get_data(saved, &size) : nullptr;
  if (size >= wanted)
    memcpy((char *)(learning + 1) - wanted, bytes + size - wanted, wanted);
  return true;
}

// Any symptom of a defect may come with any of its ingredients, as in catalog_match.
static void add_corpus_patterns(const Manager *manager, unsigned target) {
  g_autoptr(GPtrArray) live = catalog_live_cases(manager->campaign->catalogs[target]);
  for (unsigned i = 0; i < live->len * live->len; i++) {
    const KnownCase *known = live->pdata[i / live->len], *sibling = live->pdata[i % live->len];
    if (strcmp(known->defect, sibling->defect) != 0)
      continue;
    for (char **ingredients = known->ingredients; *ingredients; ingredients++)
      scoreboard_add_pattern(manager->scoreboard, &(Hit){CHANGE_NONE, target, sibling->symptom, ""},
                             known->defect, *ingredients, true);
  }
}

// A known finding adds no pattern. Its corpus case adds one, but only while that case still fails.
static void add_stored_patterns(const Manager *manager, const IndexedFinding *finding) {
  for (unsigned i = 0; !*finding->known && i < finding->cases->len; i++) {
    const IndexedCase *stored = &g_array_index(finding->cases, IndexedCase, i);
    for (unsigned target = 0; target < manager->campaign->targets->len; target++)
      if (signature_is_identified(finding->signature, stored->symptom))
        scoreboard_add_pattern(manager->scoreboard,
                               &(Hit){CHANGE_NONE, target, stored->symptom, ""}, finding->signature,
                               stored->ingredients, false);
  }
}

// Against a baseline, the catalogs cannot tell a patch's own fault from a known defect.
static bool recognize_findings(const Campaign *campaign, Store *store, GError **error) {
  for (unsigned target = 0; target < campaign->targets->len && !campaign->has_baseline; target++) {
    g_autoptr(FindingIndex) index = store_index(store, error);
    if (!index)
      return false;
    for (unsigned i = 0; i < index->findings->len && !campaign->should_stop(campaign->context); i++)
      if (!recognize_finding(store, &g_array_index(index->findings, IndexedFinding, i),
                             campaign_target(campaign, target), campaign->catalogs[target],
                             campaign->reduces, error))
        return false;
  }
  return true;
}

static bool read_patterns(const Manager *manager, Store *store, GError **error) {
  const Campaign *campaign = manager->campaign;
  g_autoptr(FindingIndex) index =
      recognize_findings(campaign, store, error) ? store_index(store, error) : nullptr;
  for (unsigned target = 0; index && target < campaign->targets->len; target++)
    add_corpus_patterns(manager, target);
  for (unsigned i = 0; index && i < index->findings->len; i++)
    add_stored_patterns(manager, &g_array_index(index->findings, IndexedFinding, i));
  return index;
}

// What a campaign against a baseline learns holds for one patch only.
static bool keeps_learning(const Campaign *campaign) {
  return !campaign->has_baseline && !campaign->recipe.around;
}

static bool open_records(Manager *manager, Learning *learning, GError **error) {
  const Campaign *campaign = manager->campaign;
  g_autoptr(Store) store = store_open(campaign->database, STORE_CREATE, error);
  for (unsigned i = 0; store && i < campaign->targets->len; i++)
    if (!store_add_target(store, &STORED_TARGET(campaign_target(campaign, i)),
                          &manager->target_ids[i], error))
      return false;
  g_autofree char *shard = g_strdup_printf(
      "%u/%u", campaign->shard ? campaign->shard : campaign->shard_count, campaign->shard_count);
  return store && read_patterns(manager, store, error) &&
         (!keeps_learning(campaign) || load_learning(campaign, store, learning, error)) &&
         store_begin_campaign(
             store,
             &(StoredCampaign){campaign->seed, campaign->shard_count > 1 ? shard : nullptr,
                               engine_name(campaign->engine.kind), campaign->command_line},
             &manager->id, error);
}

static void start_lane(const Manager *manager, unsigned index) {
  Lane *lane = &manager->lanes[index];
  manager->processes[index] = fork_dependent();
  if (manager->processes[index])
    return;
  g_autoptr(GError) error = nullptr;
  if (!lane_run(lane, &error))
    g_strlcpy(lane->state->error, error->message, sizeof lane->state->error);
  _exit(0);
}

// A lane that was killed or has crashed starts again. One that has exited ends the campaign.
static void handle_lane_end(Manager *manager, unsigned index, int status) {
  LaneState *state = manager->lanes[index].state;
  manager->processes[index] = 0;
  state->lane_cpu_seconds = state->worker_cpu_seconds = 0;
  state->holds_regression = false;
  if (WIFEXITED(status)) {
    manager->scoreboard->stopping = true;
    if (WEXITSTATUS(status))
      g_strlcpy(state->error, "a lane could not go on", sizeof state->error);
  } else if (WTERMSIG(status) != SIGKILL) {
    fprintf(stderr, "irshake: irshake itself crashed in a lane (%s); please report it\n",
            g_strsignal(WTERMSIG(status)));
  } else if (manager->scoreboard->stopping) {
    state->totals.unconfirmed++;
  }
  if (manager->scoreboard->stopping)
    return;
  // The child would inherit the connection, and SQLite's locks do not survive a fork.
  g_clear_pointer(&manager->store, store_close);
  start_lane(manager, index);
}

// Kills the lanes that are overdue, reaps those that have ended, and returns how many run.
static unsigned reap_lanes(Manager *manager, double overtime_s) {
  unsigned running = 0;
  for (unsigned i = 0; i < manager->campaign->jobs; i++) {
    pid_t process = manager->processes[i];
    int status = 0;
    if (process &&
        overtime_s > (manager->lanes[i].state->holds_regression ? regression_grace_s : grace_s))
      kill(process, SIGKILL);
    if (process && waitpid(process, &status, WNOHANG) == process)
      handle_lane_end(manager, i, status);
    running += manager->processes[i] != 0;
  }
  return running;
}

static void add_totals(Totals *sum, const Totals *totals) {
  for (size_t i = 0; i < sizeof(Totals) / sizeof(uint64_t); i++)
    ((uint64_t *)sum)[i] += ((const uint64_t *)totals)[i];
}

static void gather(Manager *manager) {
  const Campaign *campaign = manager->campaign;
  CampaignStatus *status = manager->status;
  status->elapsed_s = lane_elapsed(manager->lanes);
  status->cpu_seconds = cpu_seconds_used() - manager->earlier_cpu_seconds;
  status->totals = (Totals){};
  for (unsigned i = 0; i < campaign->jobs; i++) {
    const LaneState *state = manager->lanes[i].state;
    status->cpu_seconds += state->lane_cpu_seconds + state->worker_cpu_seconds;
    add_totals(&status->totals, &state->totals);
  }
  for (Scoreboard *scoreboard = manager->scoreboard; manager->announced < scoreboard->finding_count;
       manager->announced++) {
    StoredFinding *finding = &scoreboard->findings[manager->announced];
    status->findings += g_hash_table_add(manager->signatures, finding->signature);
    if (finding->is_new)
      status->new_findings += g_hash_table_add(manager->new_signatures, finding->signature);
    campaign->on_finding(finding, campaign->context);
  }
}

static unsigned count_met(const Manager *manager, unsigned begin, unsigned end) {
  unsigned count = 0;
  for (unsigned counter = begin; counter < end; counter++) {
    bool is_met = false;
    for (unsigned i = 0; i < manager->campaign->jobs; i++)
      is_met |= manager->lanes[i].state->learning.counters[counter] != 0;
    count += is_met;
  }
  return count;
}

static bool checkpoint(Manager *manager, bool with_learning, GError **error) {
  if (!manager->store &&
      !(manager->store = store_open(manager->campaign->database, STORE_EDIT, error)))
    return false;
  g_autoptr(GArray) tallies = g_array_new(false, false, sizeof(Tally));
  for (uint32_t i = 0; i < manager->announced; i++) {
    StoredFinding *finding = &manager->scoreboard->findings[i];
    Tally tally = {finding->id, manager->target_ids[finding->target],
                   atomic_exchange(&finding->count, 0), finding->first_seen_s,
                   finding->change == CHANGE_FIXED};
    if (tally.count)
      g_array_append_val(tallies, tally);
  }
  const CampaignStatus *status = manager->status;
  g_autofree char *key = learning_key(manager->campaign);
  return store_checkpoint(manager->store, manager->id, (Tally *)tallies->data, tallies->len,
                          &(Progress){status->elapsed_s, status->totals.programs,
                                      status->totals.steps, status->cpu_seconds, status->findings},
                          error) &&
         (!with_learning || !keeps_learning(manager->campaign) ||
          store_save_state(manager->store, key, &manager->lanes->state->learning, sizeof(Learning),
                           error));
}

static bool manage(Manager *manager, GError **error) {
  const Campaign *campaign = manager->campaign;
  bool fine = true;
  double checkpointed_s = 0;
  double learned_s = 0;
  double stopped_s = G_MAXDOUBLE;
  while (reap_lanes(manager, lane_elapsed(manager->lanes) - stopped_s)) {
    double now = lane_elapsed(manager->lanes);
    // On a busy machine, a short campaign may be over before a worker has had its turn.
    const Totals *totals = &manager->status->totals;
    double end_s = campaign->seconds + (totals->steps > totals->programs ? 0 : grace_s);
    if (!fine || now >= end_s || campaign->should_stop(campaign->context))
      manager->scoreboard->stopping = true;
    if (manager->scoreboard->stopping)
      stopped_s = MIN(stopped_s, now);
    g_usleep(manager->scoreboard->stopping
                 ? LAST_POLL_MICROSECONDS
                 : (gulong)MIN(POLL_MICROSECONDS, (end_s - now) * G_USEC_PER_SEC));
    gather(manager);
    campaign->on_status(manager->status, campaign->context);
    // An overdue lane may hold the database's lock, so it must be killed before the last
    // checkpoint.
    if (fine && !manager->scoreboard->stopping && !campaign->should_stop(campaign->context) &&
        now > checkpointed_s + checkpoint_interval_s) {
      bool with_learning = now > learned_s + learning_interval_s;
      fine = checkpoint(manager, with_learning, error);
      checkpointed_s = now;
      learned_s = with_learning ? now : learned_s;
    }
  }
  gather(manager);
  fine = fine && checkpoint(manager, true, error);
  for (unsigned i = 0; fine && i < campaign->jobs; i++)
    if (*manager->lanes[i].state->error)
      return fail(error, "%s", manager->lanes[i].state->error);
  return fine;
}

static bool run_lanes(Manager *manager, const Learning *learning, GError **error) {
  const Campaign *campaign = manager->campaign;
  manager->lanes = g_new(Lane, campaign->jobs);
  manager->processes = g_new(pid_t, campaign->jobs);
  manager->signatures = g_hash_table_new(g_str_hash, g_str_equal);
  manager->new_signatures = g_hash_table_new(g_str_hash, g_str_equal);
  Focus *focus = campaign->nearness
                     ? focus_new(campaign_target(campaign, SUBJECT), campaign->nearness)
                     : nullptr;
  double start_time = (double)g_get_monotonic_time() / G_USEC_PER_SEC;
  for (unsigned i = 0; i < campaign->jobs; i++) {
    LaneState *state = shared_memory_new(lane_state_size(&campaign->recipe));
    state->learning = *learning;
    manager->lanes[i] = (Lane){campaign,
                               i,
                               manager->scoreboard,
                               focus,
                               state,
                               transcript_size(&campaign->recipe),
                               manager->id,
                               manager->target_ids,
                               start_time,
                               .launcher = 0};
    start_lane(manager, i);
  }
  bool fine = manage(manager, error);
  manager->status->combinations = count_met(manager, 0, FEEDBACK_COMBINATIONS);
  manager->status->edges = count_met(manager, FEEDBACK_COMBINATIONS, FEEDBACK_COUNTERS);
  if (focus) {
    focus_list_reached(focus, campaign->edges_reached);
    focus_free(focus);
  }
  for (unsigned i = 0; i < campaign->jobs; i++)
    shared_memory_free(manager->lanes[i].state, lane_state_size(&campaign->recipe));
  g_hash_table_unref(manager->signatures);
  g_hash_table_unref(manager->new_signatures);
  g_free(manager->processes);
  g_free(manager->lanes);
  return fine;
}

bool campaign_run(const Campaign *campaign, CampaignStatus *status, GError **error) {
  *status = (CampaignStatus){};
  Manager manager = {
      .campaign = campaign, .status = status, .earlier_cpu_seconds = cpu_seconds_used()};
  manager.scoreboard = scoreboard_new();
  g_autofree Learning *learning = g_new0(Learning, 1);
  bool fine = open_records(&manager, learning, error) && run_lanes(&manager, learning, error);
  scoreboard_free(manager.scoreboard);
  g_clear_pointer(&manager.store, store_close);
  return fine;
}
