// A child process that runs cases, and the socket between it and its supervisor.
#pragma once

#include "runner/worker_monitor.h"
#include "runner/worker_state.h"

#include <stddef.h>
#include <sys/types.h>

enum { WORKER_TICK_MS = 5 }; // of CPU time

typedef struct Worker {
  pid_t pid;  // 0 while there is no process
  int socket; // this process's end
  int log;    // a file in memory that takes the process's output
  int status; // from waitpid, once it has died
  WorkerState *shared;
  Monitor monitor;
  // If set, it is asked once the supervisor has waited for a second. True ends the process.
  bool (*should_stop)(void *context);
  void *stop_context;
  bool was_stopped; // should_stop ended the last process
} Worker;

// Memory, cleared, that a process shares with those that it forks later. Pages cost only when used.
void *shared_memory_new(size_t size);
void shared_memory_free(void *memory, size_t size);

// Like fork, but the child dies with its parent, whatever ends that, and ignores Ctrl-C.
pid_t fork_dependent();

void worker_init(Worker *worker);
void worker_free(Worker *worker);

// Forks a process that runs `serve`. It records its own crashes and hangs in the shared state.
void worker_start(Worker *worker, void (*serve)(Worker *, void *context), void *context);
// Kills the process, if there is one.
void worker_stop(Worker *worker);

// Waits until one of the workers has sent something or is gone, and returns its index. Entries may
// be NULL, but not all. Meanwhile it kills a worker that is blocked, which leaves ENDING_HANG in
// the shared state. It also kills one that is over its memory limit or should stop, which leaves
// OUTCOME_BAD_CASE.
unsigned worker_wait(Worker *const *workers, unsigned count);

// For either side. False if the other is gone; the supervisor then calls worker_stop. A supervisor
// waits as in worker_wait.
bool worker_send(const Worker *worker, const void *bytes, size_t size);
bool worker_receive(Worker *worker, void *bytes, size_t size);

// The end of what the process has printed. The caller frees it.
char *worker_read_log(const Worker *worker);

// Whether a worker should be replaced, because abandoned cases or its log hold too much memory.
bool worker_is_worn();

// For WorkerState.patience_ticks: so many milliseconds, and as many again for each 20 kB of the
// case.
uint32_t worker_patience(unsigned milliseconds, size_t case_bytes);
