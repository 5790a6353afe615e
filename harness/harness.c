// The fuzz target of libFuzzer and of AFL++. It hands each input to irshake, which runs it, and
// gives the counters that come back to the engine. So LLVM never crashes in this process.
//
// Run by hand, it starts $IRSHAKE_COMMAND for itself, and aborts on a finding that is new.
#include "harness/protocol.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

static int channel;
static pid_t first_process; // under AFL++ it becomes the fork server
static pid_t irshake;       // 0 unless the harness has started it

#ifdef __AFL_COMPILER
#define SERVE_OPTIONS " --serve --engine afl"

static uint8_t **map; // looked up by name, since a declaration clashes with the instrumentation's
void __sanitizer_cov_trace_pc_guard_init(uint32_t *begin, uint32_t *end);
static uint32_t places[PROTOCOL_COUNTERS];

// Asks for room in AFL++'s map as an instrumented library would.
static void prepare_counters(void) {
  __sanitizer_cov_trace_pc_guard_init(places, places + PROTOCOL_COUNTERS);
  map = dlsym(RTLD_DEFAULT, "__afl_area_ptr");
}

static void set_counter(Counter hit) {
  (*map)[places[hit.counter]] = hit.count;
}
#else
#define SERVE_OPTIONS " --serve --engine libfuzzer"

static _Alignas(64) uint8_t counters[PROTOCOL_COUNTERS]
    __attribute__((used, section("__libfuzzer_extra_counters")));

static void prepare_counters(void) {}

static void set_counter(Counter hit) {
  counters[hit.counter] = hit.count;
}
#endif

static _Noreturn void give_up(const char *what, const char *why) {
  fprintf(stderr, "irshake harness: %s: %s\n", what, why);
  // A fork server would go on starting harnesses that test nothing.
  if (getpid() != first_process)
    kill(first_process, SIGKILL);
  _exit(2);
}

// Lets irshake write its totals.
static void stop_irshake(void) {
  if (getpid() != first_process)
    return;
  shutdown(channel, SHUT_RDWR);
  TEMP_FAILURE_RETRY(waitpid(irshake, NULL, 0));
}

static void start_irshake(void) {
  const char *command = getenv("IRSHAKE_COMMAND");
  wordexp_t words;
  if (wordexp(command && *command ? command : "irshake fuzz", &words, WRDE_NOCMD) ||
      wordexp(SERVE_OPTIONS, &words, WRDE_APPEND))
    give_up("IRSHAKE_COMMAND", "it must be one plain command, such as 'irshake fuzz --llvm 22'");
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
    give_up("cannot make a socket", strerror(errno));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  int problem = posix_spawnp(&irshake, words.we_wordv[0], &actions, NULL, words.we_wordv, environ);
  if (problem)
    give_up("cannot start irshake (IRSHAKE_COMMAND says how)", strerror(problem));
  posix_spawn_file_actions_destroy(&actions);
  wordfree(&words);
  close(ends[1]);
  channel = ends[0];
  atexit(stop_irshake);
}

// Between inputs AFL++ keeps this process stopped, so it would outlive a killed fork server.
static void end_with_parent(void) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  first_process = getpid();
  prepare_counters();
  const char *given = getenv(PROTOCOL_VARIABLE);
  if (given)
    channel = (int)strtol(given, NULL, 10);
  else
    start_irshake();
  pthread_atfork(NULL, NULL, end_with_parent);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static uint32_t asked;
  static Answer answer;
  const Question question = {(uint64_t)getpid() << 32 | ++asked, genome_from_bytes(bytes, size)};
  bool is_there = TEMP_FAILURE_RETRY(send(channel, &question, sizeof question, MSG_NOSIGNAL)) > 0;
  while (is_there && answer.serial != question.serial)
    is_there = TEMP_FAILURE_RETRY(recv(channel, &answer, sizeof answer, 0)) > 0;
  if (!is_there)
    give_up("cannot go on", "irshake has ended");
  for (uint32_t i = 0; i < answer.hit_count; i++)
    set_counter(answer.hits[i]);
  if (irshake && answer.is_new_finding) {
    stop_irshake();
    abort();
  }
  return 0;
}
