#include "campaign/campaign.h"

#include "campaign/lane.h"
#include "campaign/recognize.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 100000, LAST_POLL_MICROSECONDS = 5000 };
static const double checkpoint_interval_s = 2;
static const double learning_interval_s = 60;
static const double grace_s = 5; // for a lane to finish what it is storing

typedef struct Conductor {
  const Campaign *campaign;
  Store *store;
  Board *board;
  Lane *lanes;
  pid_t *processes;
  int64_t id, target_ids[CAMPAIGN_MAX_TARGETS];
  uint32_t announced;
  double earlier_cpu_seconds; // such as a target's build
  GHashTable *signatures, *new_signatures;
  CampaignStatus *status;
} Conductor;

// What was learned on other targets, or with other tables, does not apply.
static char *learning_key(const Campaign *campaign) {
  GString *key = g_string_new(NULL);
  g_string_printf(key, "learning/%s/%zu", IRSHAKE_VERSION, sizeof(Learning));
  for (unsigned i = 0; i < campaign->targets->len; i++)
    g_string_append_printf(key, "/%s", ((const Target *)campaign->targets->pdata[i])->name);
  return g_string_free(key, false);
}

// Any symptom of a defect may come with any of its ingredients, as in catalog_match.
static void add_corpus_patterns(const Conductor *conductor, unsigned target) {
  g_autoptr(GPtrArray) live = catalog_live_cases(conductor->campaign->catalogs[target]);
  for (unsigned i = 0; i < live->len * live->len; i++) {
    const KnownCase *known = live->pdata[i / live->len], *sibling = live->pdata[i % live->len];
    if (strcmp(known->defect, sibling->defect) != 0)
      continue;
    for (char **ingredients = known->ingredients; *ingredients; ingredients++)
      board_add_pattern(conductor->board, &(Hit){CHANGE_NONE, target, sibling->symptom, ""},
                        known->defect, *ingredients, true);
  }
}

// A known defect stands only through the corpus, whose case may have been fixed since.
static void add_stored_patterns(const Conductor *conductor, const IndexedFinding *finding) {
  for (unsigned i = 0; !*finding->known && i < finding->cases->len; i++) {
    const IndexedCase *stored = &g_array_index(finding->cases, IndexedCase, i);
    for (unsigned target = 0; target < conductor->campaign->targets->len; target++)
      if (recognize_is_identified(finding, stored))
        board_add_pattern(conductor->board, &(Hit){CHANGE_NONE, target, stored->symptom, ""},
                          finding->signature, stored->ingredients, false);
  }
}

static bool recognize_findings(const Campaign *campaign, Store *store, GError **error) {
  for (unsigned target = 0; target < campaign->targets->len; target++) {
    g_autoptr(FindingIndex) index = store_index(store, error);
    if (!index)
      return false;
    for (unsigned i = 0; i < index->findings->len && !campaign->should_stop(campaign->context); i++)
      if (!recognize_finding(store, &g_array_index(index->findings, IndexedFinding, i),
                             campaign_target(campaign, target), campaign->catalogs[target],
                             campaign->reduces && !campaign->only_changes, error))
        return false;
  }
  return true;
}

static bool read_patterns(const Conductor *conductor, Store *store, GError **error) {
  const Campaign *campaign = conductor->campaign;
  g_autoptr(FindingIndex) index =
      recognize_findings(campaign, store, error) ? store_index(store, error) : NULL;
  for (unsigned target = 0; index && target < campaign->targets->len; target++)
    add_corpus_patterns(conductor, target);
  for (unsigned i = 0; index && i < index->findings->len; i++)
    add_stored_patterns(conductor, &g_array_index(index->findings, IndexedFinding, i));
  return index;
}

// What a campaign against a baseline learns holds for one patch only.
static bool keeps_learning(const Campaign *campaign) {
  return !campaign->has_baseline && !campaign->recipe.around;
}

static bool open_records(Conductor *conductor, GBytes **learning, GError **error) {
  const Campaign *campaign = conductor->campaign;
  g_autoptr(Store) store = store_open(campaign->database, STORE_CREATE, error);
  for (unsigned i = 0; store && i < campaign->targets->len; i++)
    if (!store_add_target(store, &STORED_TARGET(campaign_target(campaign, i)),
                          &conductor->target_ids[i], error))
      return false;
  g_autofree char *shard = g_strdup_printf(
      "%u/%u", campaign->shard ? campaign->shard : campaign->shard_count, campaign->shard_count);
  g_autofree char *key = learning_key(campaign);
  return store && read_patterns(conductor, store, error) &&
         (!keeps_learning(campaign) || store_load_state(store, key, learning, error)) &&
         store_begin_campaign(
             store,
             &(StoredCampaign){campaign->seed, campaign->shard_count > 1 ? shard : NULL,
                               engine_name(campaign->engine.kind), campaign->command_line},
             &conductor->id, error);
}

static void start_lane(const Conductor *conductor, unsigned index) {
  Lane *lane = &conductor->lanes[index];
  conductor->processes[index] = fork_dependent();
  if (conductor->processes[index])
    return;
  g_autoptr(GError) error = NULL;
  if (!lane_run(lane, &error))
    g_strlcpy(lane->logbook->error, error->message, sizeof lane->logbook->error);
  _exit(0);
}

// Reaps the lanes that have ended. One that was killed starts again.
static unsigned tend_lanes(Conductor *conductor, bool out_of_time) {
  unsigned running = 0;
  for (unsigned i = 0; i < conductor->campaign->jobs; i++) {
    pid_t process = conductor->processes[i];
    int status = 0;
    if (process && out_of_time)
      kill(process, SIGKILL);
    if (process && waitpid(process, &status, WNOHANG) == process) {
      conductor->processes[i] = 0;
      conductor->lanes[i].logbook->lane_cpu_seconds =
          conductor->lanes[i].logbook->worker_cpu_seconds = 0;
      if (WIFEXITED(status))
        conductor->board->stopping = true;
      if (!conductor->board->stopping) {
        // The child would inherit the connection, and SQLite's locks do not survive that.
        g_clear_pointer(&conductor->store, store_close);
        start_lane(conductor, i);
      }
    }
    running += conductor->processes[i] != 0;
  }
  return running;
}

static void add_totals(Totals *sum, const Totals *totals) {
  for (size_t i = 0; i < sizeof(Totals) / sizeof(uint64_t); i++)
    ((uint64_t *)sum)[i] += ((const uint64_t *)totals)[i];
}

static void gather(Conductor *conductor) {
  const Campaign *campaign = conductor->campaign;
  CampaignStatus *status = conductor->status;
  status->elapsed_s = lane_elapsed(conductor->lanes);
  status->cpu_seconds = cpu_seconds_used() - conductor->earlier_cpu_seconds;
  status->totals = (Totals){0};
  for (unsigned i = 0; i < campaign->jobs; i++) {
    const Logbook *logbook = conductor->lanes[i].logbook;
    status->cpu_seconds += logbook->lane_cpu_seconds + logbook->worker_cpu_seconds;
    add_totals(&status->totals, &logbook->totals);
  }
  for (Board *board = conductor->board; conductor->announced < board->posting_count;
       conductor->announced++) {
    Posting *posting = &board->postings[conductor->announced];
    status->findings += g_hash_table_add(conductor->signatures, posting->signature);
    if (posting->is_new)
      status->new_findings += g_hash_table_add(conductor->new_signatures, posting->signature);
    campaign->on_finding(posting, campaign->context);
  }
}

static unsigned count_met(const Conductor *conductor, unsigned begin, unsigned end) {
  unsigned count = 0;
  for (unsigned counter = begin; counter < end; counter++) {
    bool is_met = false;
    for (unsigned i = 0; i < conductor->campaign->jobs; i++)
      is_met |= conductor->lanes[i].logbook->learning.counters[counter] != 0;
    count += is_met;
  }
  return count;
}

static bool checkpoint(Conductor *conductor, bool with_learning, GError **error) {
  if (!conductor->store &&
      !(conductor->store = store_open(conductor->campaign->database, STORE_EDIT, error)))
    return false;
  g_autoptr(GArray) tallies = g_array_new(false, false, sizeof(Tally));
  for (uint32_t i = 0; i < conductor->announced; i++) {
    Posting *posting = &conductor->board->postings[i];
    Tally tally = {posting->signature, conductor->target_ids[posting->target],
                   atomic_exchange(&posting->count, 0), posting->first_seen_s, false};
    if (tally.count)
      g_array_append_val(tallies, tally);
  }
  const CampaignStatus *status = conductor->status;
  g_autofree char *key = learning_key(conductor->campaign);
  return store_checkpoint(conductor->store, conductor->id, (Tally *)(void *)tallies->data,
                          tallies->len,
                          &(Progress){status->elapsed_s, status->totals.programs,
                                      status->totals.steps, status->cpu_seconds, status->findings},
                          error) &&
         (!with_learning || !keeps_learning(conductor->campaign) ||
          store_save_state(conductor->store, key, &conductor->lanes->logbook->learning,
                           sizeof(Learning), error));
}

static bool conduct(Conductor *conductor, GError **error) {
  const Campaign *campaign = conductor->campaign;
  bool fine = true;
  double checkpointed_s = 0;
  double learned_s = 0;
  double stopped_s = G_MAXDOUBLE;
  while (tend_lanes(conductor, lane_elapsed(conductor->lanes) > stopped_s + grace_s)) {
    double now = lane_elapsed(conductor->lanes);
    // On a busy machine, a short campaign may be over before a worker has had its turn.
    const Totals *totals = &conductor->status->totals;
    double end_s = campaign->seconds + (totals->steps > totals->programs ? 0 : grace_s);
    if (!fine || now >= end_s || campaign->should_stop(campaign->context))
      conductor->board->stopping = true;
    if (conductor->board->stopping)
      stopped_s = MIN(stopped_s, now);
    g_usleep(conductor->board->stopping
                 ? LAST_POLL_MICROSECONDS
                 : (gulong)MIN(POLL_MICROSECONDS, (end_s - now) * G_USEC_PER_SEC));
    gather(conductor);
    campaign->on_status(conductor->status, campaign->context);
    if (fine && now > checkpointed_s + checkpoint_interval_s) {
      bool with_learning = now > learned_s + learning_interval_s;
      fine = checkpoint(conductor, with_learning, error);
      checkpointed_s = now;
      learned_s = with_learning ? now : learned_s;
    }
  }
  gather(conductor);
  for (unsigned i = 0; fine && i < campaign->jobs; i++)
    if (*conductor->lanes[i].logbook->error)
      return fail(error, "%s", conductor->lanes[i].logbook->error);
  return fine && checkpoint(conductor, true, error);
}

static bool run_lanes(Conductor *conductor, GBytes *learning, GError **error) {
  const Campaign *campaign = conductor->campaign;
  conductor->lanes = g_new(Lane, campaign->jobs);
  conductor->processes = g_new(pid_t, campaign->jobs);
  conductor->signatures = g_hash_table_new(g_str_hash, g_str_equal);
  conductor->new_signatures = g_hash_table_new(g_str_hash, g_str_equal);
  Focus *focus =
      campaign->nearness ? focus_new(campaign_target(campaign, SUBJECT), campaign->nearness) : NULL;
  double start_time = (double)g_get_monotonic_time() / G_USEC_PER_SEC;
  for (unsigned i = 0; i < campaign->jobs; i++) {
    Logbook *logbook = shared_memory_new(logbook_size(&campaign->recipe));
    if (learning && g_bytes_get_size(learning) == sizeof(Learning))
      memcpy(&logbook->learning, g_bytes_get_data(learning, NULL), sizeof(Learning));
    conductor->lanes[i] = (Lane){campaign,         i,
                                 conductor->board, focus,
                                 logbook,          transcript_size(&campaign->recipe),
                                 conductor->id,    conductor->target_ids,
                                 start_time,       .keeper = 0};
    start_lane(conductor, i);
  }
  bool fine = conduct(conductor, error);
  conductor->status->combinations = count_met(conductor, 0, FEEDBACK_COMBINATIONS);
  conductor->status->edges = count_met(conductor, FEEDBACK_COMBINATIONS, FEEDBACK_COUNTERS);
  if (focus) {
    focus_list_reached(focus, campaign->edges_reached);
    focus_free(focus);
  }
  for (unsigned i = 0; i < campaign->jobs; i++)
    shared_memory_free(conductor->lanes[i].logbook, logbook_size(&campaign->recipe));
  g_hash_table_unref(conductor->signatures);
  g_hash_table_unref(conductor->new_signatures);
  g_free(conductor->processes);
  g_free(conductor->lanes);
  return fine;
}

bool campaign_run(const Campaign *campaign, CampaignStatus *status, GError **error) {
  *status = (CampaignStatus){0};
  Conductor conductor = {
      .campaign = campaign, .status = status, .earlier_cpu_seconds = cpu_seconds_used()};
  conductor.board = board_new();
  g_autoptr(GBytes) learning = NULL;
  bool fine = open_records(&conductor, &learning, error) && run_lanes(&conductor, learning, error);
  board_free(conductor.board);
  g_clear_pointer(&conductor.store, store_close);
  return fine;
}
