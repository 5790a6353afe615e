#include "campaign/engine_launcher.h"

#include "targets/cache.h"
#include "targets/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  POOL_SEEDS = 256, // an engine runs each several times before it starts to mutate
  LONGEST_LOG = 1 << 20,
  QUOTED_LOG = 700,
  GRACE_SECONDS = 2
};
#define CHANNEL_DESCRIPTOR 3

typedef struct Launcher {
  const Lane *lane;
  int channel; // the harness's end
  int log;
  char *folder;
  Random random;
  GPid engine; // 0 while there is none
  int status;
} Launcher;

// --- The engines' command lines. Their timeouts are kept out of reach, since an input may wait for
// a reduction and irshake detects hangs itself.

static void describe_libfuzzer(const Engine *engine, unsigned seed, GPtrArray *command) {
  words_add(command, engine->harness, "-timeout=0", "-rss_limit_mb=0", "-report_slow_units=3600",
            "-reload=0", "-verbosity=0", "seeds", nullptr);
  g_ptr_array_add(command, g_strdup_printf("-seed=%u", seed));
}

static void describe_afl(const Engine *engine, unsigned seed, GPtrArray *command) {
  // With the first three, AFL++ takes the system's settings as they are.
  static const char *const switches[] = {"AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES",
                                         "AFL_SKIP_CPUFREQ",
                                         "AFL_NO_AFFINITY",
                                         "AFL_NO_UI",
                                         "AFL_FAST_CAL",
                                         "AFL_AUTORESUME",
                                         "AFL_CUSTOM_MUTATOR_ONLY"};
  // AFL++ refuses most sanitizer options, and only irshake's own processes need them.
  g_auto(GStrv) inherited = g_listenv();
  for (char **name = inherited; *name; name++)
    if (g_str_has_prefix(*name, "AFL_") || g_str_has_suffix(*name, "SAN_OPTIONS"))
      g_unsetenv(*name);
  for (size_t i = 0; i < G_N_ELEMENTS(switches); i++)
    g_setenv(switches[i], "1", true);
  g_setenv("AFL_CUSTOM_MUTATOR_LIBRARY", engine->mutator, true);
  g_autofree char *seed_text = g_strdup_printf("%u", seed);
  words_add(command, "afl-fuzz", "-i", "seeds", "-o", "out", "-t", "600000", "-s", seed_text, "--",
            engine->harness, nullptr);
}

// --- Running the engine

static void prepare_engine([[maybe_unused]] void *data) {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static bool start_engine(Launcher *launcher, GError **error) {
  const Engine *engine = &launcher->lane->campaign->engine;
  g_autoptr(GPtrArray) command = words_new();
  (engine->kind == ENGINE_AFL ? describe_afl : describe_libfuzzer)(
      engine, 1 + random_below(&launcher->random, G_MAXINT), command);
  g_ptr_array_add(command, nullptr);
  g_setenv(PROTOCOL_VARIABLE, G_STRINGIFY(CHANNEL_DESCRIPTOR), true);
  return g_spawn_async_with_pipes_and_fds(launcher->folder, (const char *const *)command->pdata,
                                          nullptr, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH,
                                          prepare_engine, nullptr, -1, launcher->log, launcher->log,
                                          &launcher->channel, &(int){CHANNEL_DESCRIPTOR}, 1,
                                          &launcher->engine, nullptr, nullptr, nullptr, error);
}

// Whether the signal, which must be blocked, comes within that time.
static bool signal_comes(int number, time_t seconds) {
  sigset_t wanted;
  sigemptyset(&wanted);
  sigaddset(&wanted, number);
  return sigtimedwait(&wanted, nullptr, &(struct timespec){seconds, 0}) == number;
}

static void reap(Launcher *launcher) {
  int status = 0;
  for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
    if (ended == launcher->engine) {
      launcher->engine = 0;
      launcher->status = status;
    }
}

static bool explain_end(const Launcher *launcher, GError **error) {
  char tail[QUOTED_LOG + 1] = "";
  if (pread(launcher->log, tail, QUOTED_LOG,
            MAX(lseek(launcher->log, 0, SEEK_END) - QUOTED_LOG, 0)) < 0)
    *tail = '\0';
  g_autoptr(GRegex) escapes = g_regex_new("\\e[[(][0-9;?]*[A-Za-z]|\\x0f", G_REGEX_RAW, 0, nullptr);
  g_autofree char *plain = g_regex_replace_literal(escapes, tail, -1, 0, "", 0, nullptr);
  return fail(error, "it has ended early. The last that it printed:\n%s", g_strstrip(plain));
}

// Runs the engine until SIGTERM. An engine that is killed starts again, like a worker.
static bool watch(Launcher *launcher, GError **error) {
  if (!start_engine(launcher, error))
    return false;
  while (!signal_comes(SIGTERM, 1)) {
    if (!launcher->engine) { // a second late: a batch system may signal the engine before us
      if (!WIFSIGNALED(launcher->status) || WTERMSIG(launcher->status) != SIGKILL)
        return explain_end(launcher, error);
      if (!start_engine(launcher, error))
        return false;
    }
    reap(launcher);
    if (lseek(launcher->log, 0, SEEK_END) > LONGEST_LOG && ftruncate(launcher->log, 0))
      return fail(error, "its log: %s", g_strerror(errno));
  }
  return true;
}

// AFL++ must have the chance to remove its shared memory.
static void end_engine(Launcher *launcher) {
  if (launcher->engine)
    kill(launcher->engine, SIGTERM);
  for (reap(launcher); launcher->engine; reap(launcher))
    if (!signal_comes(SIGCHLD, GRACE_SECONDS))
      kill(launcher->engine, SIGKILL);
  shutdown(launcher->channel, SHUT_RDWR); // ends a harness that is still waiting for an answer
  while (wait(nullptr) > 0)
    continue;
}

static bool prepare_folder(Launcher *launcher, GError **error) {
  if (!(launcher->folder = g_dir_make_tmp("irshake-engine-XXXXXX", error)))
    return false;
  g_autofree char *log = g_build_filename(launcher->folder, "log", nullptr);
  if ((launcher->log = open(log, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600)) < 0)
    return fail(error, "%s: %s", log, g_strerror(errno));
  // The newest of what earlier campaigns have learned.
  const Learning *learning = &launcher->lane->state->learning;
  uint32_t pooled = learning->pool.count;
  Genome seeds[POOL_SEEDS];
  unsigned count = MIN(pooled, POOL_SEEDS);
  for (unsigned i = 0; i < count; i++)
    seeds[i] = learning->pool.genomes[(pooled - 1 - i) % POOL_CAPACITY];
  return engine_write_seeds(launcher->folder, seeds, count, random_next(&launcher->random), error);
}

static void run_launcher(const Lane *lane, int channel) {
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGTERM);
  sigaddset(&awaited, SIGCHLD);
  sigprocmask(SIG_BLOCK, &awaited, nullptr);
  signal(SIGTERM, SIG_DFL);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  // With its own session and name, this process survives a kill of irshake's group or name.
  setsid();
  prctl(PR_SET_NAME, "engine-launcher");

  Launcher launcher = {.lane = lane, .channel = channel, .random = {lane_case_seed(lane)}};
  g_autoptr(GError) error = nullptr;
  if (!prepare_folder(&launcher, &error) || !watch(&launcher, &error))
    g_snprintf(lane->state->error, sizeof lane->state->error, "engine %s: %s",
               engine_name(lane->campaign->engine.kind), error->message);
  end_engine(&launcher);
  if (launcher.folder)
    remove_tree(launcher.folder);
}

bool launcher_start(Lane *lane, GError **error) {
  const Engine *engine = &lane->campaign->engine;
  lane->channel = STDIN_FILENO;
  if (engine->kind == ENGINE_BUILTIN || engine->is_caller)
    return true;
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
    return fail(error, "cannot connect to the engine: %s", g_strerror(errno));
  lane->launcher = fork_dependent();
  close(ends[!!lane->launcher]);
  lane->channel = ends[!lane->launcher];
  if (lane->launcher)
    return true;
  run_launcher(lane, lane->channel);
  _exit(0);
}

void launcher_stop(const Lane *lane) {
  int status = 0;
  // The signal is repeated, since a launcher that has only just started still ignores it.
  while (lane->launcher && waitpid(lane->launcher, &status, WNOHANG) == 0) {
    kill(lane->launcher, SIGTERM);
    g_usleep(10 * G_TIME_SPAN_MILLISECOND);
  }
  // The engine dies with its launcher, and a campaign that is cut short must not look complete.
  if (WIFSIGNALED(status))
    g_snprintf(lane->state->error, sizeof lane->state->error,
               "engine %s: its launcher has died: %s", engine_name(lane->campaign->engine.kind),
               g_strsignal(WTERMSIG(status)));
}
