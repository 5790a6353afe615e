#include "runner/worker.h"

#include "runner/watchdog.h"

#include <argp.h>
#include <errno.h>
#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STOP_GRACE_MS = 1000 };
enum { WORN_BYTES = 48 << 20, LOG_TAIL_BYTES = 1 << 14, BYTES_FOR_AS_MUCH_AGAIN = 20000 };

// For a failure to get a process or memory, without which no case can run.
[[noreturn]] static void give_up(const char *what) {
  fprintf(stderr, "irshake: cannot %s: %s\n", what, g_strerror(errno));
  _exit(argp_err_exit_status); // the command's status for errors, which is not 2 for `bisect`
}

void *shared_memory_new(size_t size) {
  void *memory = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    give_up("map memory for a worker");
  return memory;
}

void shared_memory_free(void *memory, size_t size) {
  munmap(memory, size);
}

pid_t fork_dependent() {
  pid_t parent = getpid();
  fflush(nullptr);
  pid_t child = fork();
  if (child < 0)
    give_up("start a worker");
  if (child)
    return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent)
    _exit(0);
  signal(SIGINT, SIG_IGN);
  signal(SIGTERM, SIG_IGN); // a batch system sends it to every process; the parent decides
  return 0;
}

void worker_init(Worker *worker) {
  *worker = (Worker){.socket = -1,
                     .log = memfd_create("irshake-worker", MFD_CLOEXEC),
                     .shared = shared_memory_new(sizeof(WorkerState))};
  if (worker->log < 0)
    give_up("make a worker's log");
}

void worker_free(Worker *worker) {
  worker_stop(worker);
  close(worker->log);
  shared_memory_free(worker->shared, sizeof(WorkerState));
}

void worker_start(Worker *worker, void (*serve)(Worker *, void *), void *context) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) || ftruncate(worker->log, 0) ||
      lseek(worker->log, 0, SEEK_SET))
    give_up("connect to a worker");
  watchdog_prepare();
  worker->shared->ending = ENDING_NONE;
  worker->shared->trace.report.fault = GUARD_CLEAN;
  worker->was_stopped = false;
  worker->monitor = (Monitor){};
  worker->pid = fork_dependent();
  worker->socket = ends[!worker->pid];
  close(ends[!!worker->pid]);
  if (worker->pid)
    return;
  dup2(worker->log, STDOUT_FILENO);
  dup2(worker->log, STDERR_FILENO);
  watchdog_start(worker->shared);
  serve(worker, context);
  _exit(0);
}

void worker_stop(Worker *worker) {
  if (!worker->pid)
    return;
  kill(worker->pid, SIGKILL);
  while (waitpid(worker->pid, &worker->status, 0) < 0 && errno == EINTR)
    continue;
  close(worker->socket);
  worker->socket = -1;
  worker->pid = 0;
}

bool worker_send(const Worker *worker, const void *bytes, size_t size) {
  for (size_t sent = 0; sent < size;) {
    ssize_t count = send(worker->socket, (const char *)bytes + sent, size - sent, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR)
      return false;
    sent += (size_t)MAX(count, 0);
  }
  return true;
}

// Ends the case as a bad one, unless the worker has already recorded a finding.
static void refuse_case(WorkerState *shared, Mishap mishap, const char *why) {
  if (shared->verdict.outcome == OUTCOME_FINDING)
    return;
  shared->verdict.outcome = OUTCOME_BAD_CASE;
  shared->verdict.mishap = mishap;
  g_strlcpy(shared->verdict.rule, why, sizeof shared->verdict.rule);
}

// Ends the worker if it is hung, over its memory limit, or asked to stop.
static void supervise(Worker *worker) {
  WorkerState *shared = worker->shared;
  Condition condition = monitor_look(&worker->monitor, worker->pid, shared);
  worker->was_stopped = condition == CONDITION_FINE && worker->should_stop &&
                        worker->monitor.looks * MONITOR_INTERVAL_MS >= STOP_GRACE_MS &&
                        worker->should_stop(worker->stop_context);
  if (condition == CONDITION_STALLED)
    watchdog_demand_report(worker->pid);
  if (condition <= CONDITION_STALLED && !worker->was_stopped)
    return;
  worker_stop(worker);
  if (worker->was_stopped) {
    refuse_case(shared, MISHAP_NONE, "it was stopped before it came to a verdict");
  } else if (condition == CONDITION_TOO_LARGE) {
    g_autofree char *why = g_strdup_printf(
        "out of memory: a worker may use %" G_GUINT64_FORMAT " MiB; to allow more, set %s to a "
        "number of MiB",
        monitor_memory_limit_mib(nullptr), MONITOR_MEMORY_VARIABLE);
    shared->ending = ENDING_MEMORY;
    refuse_case(shared, MISHAP_OUT_OF_MEMORY, why);
  } else if (condition == CONDITION_UNRESPONSIVE && !shared->ending) {
    // The hang is in LLVM or a plugin, since irshake's own code never blocks a signal.
    shared->ending = ENDING_HANG;
    shared->in_llvm = true;
    shared->frame_count = 0;
  }
}

unsigned worker_wait(Worker *const *workers, unsigned count) {
  g_autofree struct pollfd *sockets = g_new(struct pollfd, count);
  for (;;) {
    for (unsigned i = 0; i < count; i++) {
      if (workers[i] && !workers[i]->pid)
        return i;
      sockets[i] = (struct pollfd){workers[i] ? workers[i]->socket : -1, POLLIN, 0};
    }
    poll(sockets, count, MONITOR_INTERVAL_MS);
    // Check every worker before returning, or the replies of busy workers would hide a blocked one.
    for (unsigned i = 0; i < count; i++)
      if (workers[i] && !sockets[i].revents && monitor_is_due(&workers[i]->monitor))
        supervise(workers[i]);
    for (unsigned i = 0; i < count; i++)
      if (sockets[i].revents) {
        workers[i]->monitor = (Monitor){};
        return i;
      }
  }
}

bool worker_receive(Worker *worker, void *bytes, size_t size) {
  for (size_t received = 0; received < size;) {
    if (worker->pid)
      worker_wait(&worker, 1);
    ssize_t count = read(worker->socket, (char *)bytes + received, size - received);
    if (count == 0 || (count < 0 && errno != EINTR))
      return false;
    received += (size_t)MAX(count, 0);
  }
  return true;
}

char *worker_read_log(const Worker *worker) {
  char *text = g_malloc0(LOG_TAIL_BYTES + 1);
  off_t size = lseek(worker->log, 0, SEEK_END);
  if (pread(worker->log, text, LOG_TAIL_BYTES, MAX(size - LOG_TAIL_BYTES, 0)) < 0)
    *text = '\0';
  return text;
}

bool worker_is_worn() {
  return guard_pinned_bytes() > WORN_BYTES || lseek(STDERR_FILENO, 0, SEEK_CUR) > WORN_BYTES;
}

uint32_t worker_patience(unsigned milliseconds, size_t case_bytes) {
  return (uint32_t)(milliseconds * (1 + (double)case_bytes / BYTES_FOR_AS_MUCH_AGAIN) /
                    WORKER_TICK_MS);
}
