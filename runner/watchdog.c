#include "runner/watchdog.h"

#include "runner/worker.h"
#include "targets/fence.h"

#include <execinfo.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

// irshake's own code is given longer, so that a slow model is not taken for a hang in LLVM.
enum { OWN_CODE_PATIENCE = 50, HANDLER_STACK_BYTES = 1 << 17, STACK_PROBE_BYTES = 1 << 16 };

enum { DEMAND_SIGNAL = SIGVTALRM };

static WorkerState *watched;
static pid_t worker;
static void (*death_hook)(void *context);
static void *death_context;

// Returns only to the first thread of the worker that comes to report.
static void become_reporter(int signal_number) {
  static atomic_flag has_reporter = ATOMIC_FLAG_INIT;
  if (getpid() != worker) { // a process that a pass has forked dies as it would under `opt`
    sigset_t none;
    sigemptyset(&none);
    signal(signal_number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    raise(signal_number);
  }
  while (atomic_flag_test_and_set(&has_reporter))
    pause();
}

// Not inlined, since crash_report.c skips a fixed number of frames.
[[noreturn]] __attribute__((noinline)) static void record_and_exit(Ending ending, int signal) {
  watched->on_other_thread = gettid() != worker; // irshake starts no threads
  watched->in_llvm = guard_is_serving() || watched->on_other_thread;
  watched->signal = signal;
  watched->ending = ending;
  watched->frame_count = 0;
  watched->frame_count = backtrace(watched->frames, WORKER_MAX_FRAMES);
  if (death_hook)
    death_hook(death_context);
  _exit(EXIT_FAILURE);
}

static uintptr_t stack_pointer(const ucontext_t *context) {
#ifdef __aarch64__
  return context->uc_mcontext.sp;
#else
  return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
#endif
}

static void on_crash(int signal, siginfo_t *information, void *context) {
  become_reporter(signal);
  uintptr_t distance = (uintptr_t)information->si_addr - stack_pointer(context) + STACK_PROBE_BYTES;
  bool overflow = signal == SIGSEGV && distance < (uintptr_t)2 * STACK_PROBE_BYTES;
  watched->wild_access =
      (signal == SIGSEGV || signal == SIGBUS) && !overflow &&
      (information->si_code == SI_KERNEL || (uintptr_t)information->si_addr >= STACK_PROBE_BYTES);
  watched->touched_freed = signal == SIGSEGV && fence_holds(information->si_addr);
  record_and_exit(overflow ? ENDING_STACK_OVERFLOW : ENDING_SIGNAL, signal);
}

// Only consecutive ticks count against LLVM. So the many short calls that read back a large module
// count as irshake's time.
static bool is_out_of_patience() {
  static _Atomic uint32_t last_progress, own_ticks, llvm_ticks;
  uint32_t progress = watched->progress;
  if (atomic_exchange(&last_progress, progress) != progress) {
    own_ticks = llvm_ticks = 0;
    return false;
  }
  uint32_t patience = watched->patience_ticks + 1;
  uint32_t extra = *watched->last_pass.name || guard_has_huge_block() ? watched->extra_ticks : 0;
  if (guard_is_serving())
    return ++llvm_ticks >= patience + extra;
  llvm_ticks = 0;
  return ++own_ticks >= (uint64_t)patience * OWN_CODE_PATIENCE + extra;
}

static void on_tick(int signal) {
  watched->ticks++;
  if (signal != DEMAND_SIGNAL && !is_out_of_patience())
    return;
  become_reporter(signal);
  record_and_exit(ENDING_HANG, signal);
}

void watchdog_on_death(void (*hook)(void *context), void *context) {
  death_hook = hook;
  death_context = context;
}

void watchdog_demand_report(pid_t process) {
  tgkill(process, process, DEMAND_SIGNAL);
}

void watchdog_prepare() {
  void *frame = nullptr;
  backtrace(&frame, 1);
}

void watchdog_start(WorkerState *shared) {
  static char handler_stack[HANDLER_STACK_BYTES];
  static const int fatal[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP};
  watched = shared;
  worker = getpid();
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, nullptr);
  struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  sigfillset(&action.sa_mask);
  for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
    sigaction(fatal[i], &action, nullptr);
  action.sa_handler = on_tick;
  action.sa_flags = SA_RESTART | SA_ONSTACK;
  sigaction(SIGPROF, &action, nullptr);
  sigaction(DEMAND_SIGNAL, &action, nullptr);
  const struct timeval tick = {.tv_usec = WORKER_TICK_MS * 1000L};
  setitimer(ITIMER_PROF, &(struct itimerval){tick, tick}, nullptr);
}
