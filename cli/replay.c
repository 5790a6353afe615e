// Keeps the workers busy with a window of cases, and reports them in the order given.
#include "cli/case_files.h"
#include "cli/known.h"
#include "cli/material.h"
#include "cli/replay_report.h"
#include "runner/runner.h"

// How many cases may finish while an earlier, slow one is still running. This bounds the memory.
enum { WINDOW_PER_JOB = 32 };

typedef struct Entry {
  const char *name;
  Subject *subject; // NULL if it could not be read
  GError *error;
  Attempt *attempts;
  unsigned count, started, finished;
} Entry;

typedef struct Job {
  const Target *target;
  Entry *entry; // NULL while the runner is idle
  Attempt *attempt;
  gint64 start;
} Job;

typedef struct Replay {
  const Invocation *invocation;
  GPtrArray *names;
  unsigned next_name;
  GQueue window; // of Entry
  GHashTable *targets;
  // Runners are started as they are needed. The pool is larger than --jobs, so that changing
  // between targets seldom costs a new process.
  Runner **runners;
  Job *pool;
  unsigned pool_size, pool_limit, busy;
  ReplayReport report;
} Replay;

static bool read_history(const Invocation *invocation, Attempt *attempt, GError **error) {
  const Subject *subject = attempt->subject;
  if (!subject->finding || !subject->finding->best.history)
    return true;
  g_autofree char *origin = g_strconcat("the history of ", subject->test_case->origin, nullptr);
  g_auto(GStrv) texts = g_strsplit(subject->finding->best.history, "\n" CASE_SEPARATOR, -1);
  for (char **text = texts; *text && **text; text++) {
    Case *earlier = case_parse(origin, *text, strlen(*text), error);
    if (!earlier)
      return false;
    passes_name_plugins(invocation, earlier);
    g_ptr_array_add(attempt->history, earlier);
  }
  return true;
}

// A finding may have a case of its own for each target.
static bool prepare_attempt(const Invocation *invocation, Subject *subject, Attempt *attempt,
                            GError **error) {
  attempt->history = g_ptr_array_new_with_free_func((GDestroyNotify)case_free);
  attempt->subject = subject;
  if (subject->finding) {
    g_autoptr(Subject) own = subject_for_target(invocation, subject, attempt->target, error);
    if (!own)
      return false;
    if (attempt->target->passes || !case_has_passes(own->test_case))
      attempt->subject = g_steal_pointer(&own);
  }
  return read_history(invocation, attempt, error);
}

static void clear_attempts(Entry *entry) {
  for (Attempt *attempt = entry->attempts; entry->count; entry->count--, attempt++) {
    if (attempt->subject != entry->subject)
      subject_free(attempt->subject);
    g_ptr_array_unref(attempt->history);
    g_free(attempt->verdict);
  }
}

// A case that cannot be read waits for its turn to be reported; a target that fails ends the run.
static bool read_entry(Replay *replay, GError **error) {
  Entry *entry = g_new0(Entry, 1);
  g_queue_push_tail(&replay->window, entry);
  entry->name = replay->names->pdata[replay->next_name++];
  entry->subject = subject_read(replay->invocation, entry->name, &entry->error);
  if (!entry->subject)
    return true;
  const GPtrArray *targets =
      target_cache_load(replay->targets, replay->invocation, entry->subject, error);
  if (!targets)
    return false;
  entry->attempts = g_new0(Attempt, targets->len);
  while (entry->count < targets->len && !entry->error) {
    Attempt *attempt = &entry->attempts[entry->count];
    attempt->target = targets->pdata[entry->count++];
    prepare_attempt(replay->invocation, entry->subject, attempt, &entry->error);
  }
  if (entry->error)
    clear_attempts(entry);
  return true;
}

static void free_entry(void *pointer) {
  Entry *entry = pointer;
  clear_attempts(entry);
  g_free(entry->attempts);
  subject_free(entry->subject);
  g_clear_error(&entry->error);
  g_free(entry);
}

static unsigned find_idle_job(Replay *replay, const Target *target) {
  unsigned idle = 0;
  for (unsigned i = 0; i < replay->pool_size; i++) {
    if (replay->pool[i].entry)
      continue;
    if (replay->pool[i].target == target)
      return i;
    idle = i;
  }
  if (replay->pool_size < replay->pool_limit)
    idle = replay->pool_size++;
  else
    runner_free(replay->runners[idle]);
  replay->runners[idle] = runner_new(target);
  return idle;
}

static void start_attempt(Replay *replay, Entry *entry) {
  Attempt *attempt = &entry->attempts[entry->started++];
  unsigned index = find_idle_job(replay, attempt->target);
  replay->pool[index] = (Job){attempt->target, entry, attempt, g_get_monotonic_time()};
  if (attempt->history->len)
    runner_restart(replay->runners[index]);
  for (unsigned i = 0; i < attempt->history->len; i++)
    runner_run(replay->runners[index], attempt->history->pdata[i], PATIENCE_FULL);
  runner_start(replay->runners[index], attempt->subject->test_case, PATIENCE_FULL);
  replay->busy++;
}

static void finish_attempt(Replay *replay) {
  const Verdict *verdict = nullptr;
  unsigned index = runner_wait(replay->runners, replay->pool_size, &verdict);
  Job *job = &replay->pool[index];
  // An earlier case may have corrupted the worker, so this one runs again in a fresh worker.
  if (verdict->outcome == OUTCOME_BAD_CASE && verdict->has_died)
    verdict = runner_run(replay->runners[index], job->attempt->subject->test_case, PATIENCE_FULL);
  job->attempt->verdict = g_memdup2(verdict, sizeof *verdict);
  job->attempt->seconds = (double)(g_get_monotonic_time() - job->start) / G_USEC_PER_SEC;
  job->entry->finished++;
  job->entry = nullptr;
  replay->busy--;
}

static void report_entry(Replay *replay, Entry *entry) {
  for (unsigned i = 0; i < entry->count; i++) {
    const Attempt *attempt = &entry->attempts[i];
    known_identify(replay->report.known, attempt->target, attempt->subject->test_case,
                   attempt->verdict);
  }
  if (!entry->error)
    replay_report_case(&replay->report, entry->attempts, entry->count);
  else
    replay_report_error(&replay->report, entry->name, entry->error->message);
  free_entry(entry);
}

static bool replay_all(Replay *replay, GError **error) {
  unsigned jobs = replay->invocation->jobs;
  while (replay->window.length || replay->next_name < replay->names->len) {
    Entry *first = g_queue_peek_head(&replay->window), *last = g_queue_peek_tail(&replay->window);
    bool has_room = replay->busy < jobs;
    if (has_room && last && last->started < last->count) {
      start_attempt(replay, last);
    } else if (has_room && replay->next_name < replay->names->len &&
               replay->window.length < jobs * WINDOW_PER_JOB) {
      if (!read_entry(replay, error))
        return false;
    } else if (first->finished == first->count) {
      report_entry(replay, g_queue_pop_head(&replay->window));
    } else {
      finish_attempt(replay);
    }
  }
  return true;
}

static void add_argument(Replay *replay, const char *argument) {
  g_autoptr(GError) problem = nullptr;
  if (subject_is_id(argument))
    g_ptr_array_add(replay->names, g_strdup(argument));
  else if (!case_files_list(replay->names, argument, &problem))
    replay_report_error(&replay->report, argument, problem->message);
}

static void clear_replay(Replay *replay) {
  for (unsigned i = 0; i < replay->pool_size; i++)
    runner_free(replay->runners[i]);
  g_free(replay->runners);
  g_free(replay->pool);
  g_queue_clear_full(&replay->window, free_entry);
  known_clear(replay->report.known);
  g_hash_table_unref(replay->targets);
  g_ptr_array_unref(replay->names);
}

static Status run(const Invocation *invocation, GError **error) {
  g_autofree char *bundled = nullptr;
  if (option_given(invocation, "bundled") && !(bundled = case_files_bundled(error)))
    return STATUS_ERROR;
  if (!bundled && !invocation->arguments->len)
    return fail(error, "replay needs a case file, a folder, a finding's id or --bundled");
  g_auto(Known) known = {};
  if (!known_read(invocation, &known, error))
    return STATUS_ERROR;
  g_autoptr(Junit) junit = nullptr;
  const char *junit_path = option_text(invocation, "junit");
  if (junit_path && !(junit = junit_open(junit_path, error)))
    return STATUS_ERROR;

  unsigned pool_limit = 2 * (invocation->jobs + option_values(invocation, "llvm")->len);
  Replay replay = {.invocation = invocation,
                   .names = g_ptr_array_new_with_free_func(g_free),
                   .targets = target_cache_new(),
                   .runners = g_new(Runner *, pool_limit),
                   .pool = g_new(Job, pool_limit),
                   .pool_limit = pool_limit,
                   .report = {.json = invocation->json, .junit = junit, .known = &known}};
  if (bundled)
    add_argument(&replay, bundled);
  for (unsigned i = 0; i < invocation->arguments->len; i++)
    add_argument(&replay, invocation->arguments->pdata[i]);
  replay.report.explain_all = replay.names->len == 1;
  bool done = replay_all(&replay, error);
  clear_replay(&replay);
  return done ? replay_report_finish(&replay.report, error) : STATUS_ERROR;
}

const Command replay_command = {
    .name = "replay",
    .usage = "PATH|ID...",
    .summary = "Run cases and compare with what they expect",
    .details =
        "A PATH is a case, an engine's crash file, or a folder that is searched for *.case. A case "
        "expects what its header says under fails:, passes: and misuse:, and a pass if it lists no "
        "release. A finding expects itself, and runs after the cases that are stored as its "
        "history.\n\n"
        "The exit status is 1 after a FAIL or an XPASS, and 2 if a case could not be read.",
    .options = OPTIONS(
        OPTION_LLVM("Repeat it for several (default: a finding's own, else the newest found)"),
        {"junit", "FILE", "Also write a JUnit XML report", 0},
        {"bundled", nullptr, "Replay the corpus that comes with irshake", 0},
        OPTIONS_ENGINE_MATERIAL, OPTIONS_KNOWN, OPTION_JOBS, OPTION_DB, OPTION_JSON),
    .max_arguments = ANY_NUMBER,
    .run = run};
