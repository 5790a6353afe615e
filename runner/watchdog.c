#include "runner/watchdog.h"

#include "runner/worker.h"
#include "targets/fence.h"

#include <execinfo.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

// irshake's own code is given longer, so that a slow model is not taken for a hang in LLVM.
enum { OWN_CODE_PATIENCE = 50, HANDLER_STACK_BYTES = 1 << 17, STACK_PROBE_BYTES = 1 << 16 };

static Flight *watched;

static _Noreturn void record_and_exit(Ending ending, int signal) {
  watched->in_llvm = guard_is_serving();
  watched->signal = signal;
  watched->ending = ending;
  watched->frame_count = 0;
  watched->frame_count = backtrace(watched->frames, FLIGHT_MAX_FRAMES);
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
  uintptr_t distance = (uintptr_t)information->si_addr - stack_pointer(context) + STACK_PROBE_BYTES;
  bool overflow = signal == SIGSEGV && distance < (uintptr_t)2 * STACK_PROBE_BYTES;
  watched->wild_access =
      (signal == SIGSEGV || signal == SIGBUS) && !overflow &&
      (information->si_code == SI_KERNEL || (uintptr_t)information->si_addr >= STACK_PROBE_BYTES);
  watched->touched_freed = signal == SIGSEGV && fence_holds(information->si_addr);
  record_and_exit(overflow ? ENDING_STACK_OVERFLOW : ENDING_SIGNAL, signal);
}

static void on_tick(int signal) {
  static uint32_t last_progress;
  static uint32_t still_ticks;
  still_ticks = watched->progress == last_progress ? still_ticks + 1 : 0;
  last_progress = watched->progress;
  if (still_ticks / (guard_is_serving() ? 1 : OWN_CODE_PATIENCE) > watched->patience_ticks)
    record_and_exit(ENDING_HANG, signal);
}

void watchdog_prepare(void) {
  void *frame = NULL;
  backtrace(&frame, 1);
}

void watchdog_start(Flight *flight) {
  static char handler_stack[HANDLER_STACK_BYTES];
  static const int fatal[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP};
  watched = flight;
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
  struct sigaction action = {.sa_sigaction = on_crash,
                             .sa_flags = (int)(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND)};
  sigfillset(&action.sa_mask);
  for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
    sigaction(fatal[i], &action, NULL);
  action.sa_handler = on_tick;
  action.sa_flags = SA_RESTART | SA_ONSTACK;
  sigaction(SIGPROF, &action, NULL);
  const struct timeval tick = {.tv_usec = WORKER_TICK_MS * 1000L};
  setitimer(ITIMER_PROF, &(struct itimerval){tick, tick}, NULL);
}
