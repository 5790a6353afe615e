// The guard allocator: it serves malloc while LLVM's code runs, so that a build without sanitizers
// still shows what is alive, what is written after it is freed, and what is leaked.
//
// There is one guard in a process, for all its threads. It is off under AddressSanitizer.
#pragma once

#include "core/description.h"

typedef enum GuardPolicy {
  GUARD_QUARANTINE, // a freed block is poisoned, and not used again in this case
  GUARD_REUSE,      // a freed block is reused at once, which exposes caches keyed by address
  GUARD_FENCE       // a small block has its own page, and touching it after free is a fault
} GuardPolicy;

typedef enum GuardFault {
  GUARD_CLEAN,
  GUARD_LEAK, // may be a table that LLVM builds only once; a second run tells which
  GUARD_WRITE_AFTER_FREE,
  GUARD_OVERFLOW
} GuardFault;

typedef struct GuardReport {
  GuardFault fault;
  uint32_t block; // its number among the case's allocations, from 1
  uint32_t granules;
} GuardReport;

enum { GUARD_MAX_FRAMES = 48 };

typedef struct GuardStack {
  int frame_count;
  void *frames[GUARD_MAX_FRAMES];
} GuardStack;

// Passed to a second run of a case, to get a stack for the first run's report. The stack is that of
// the block's allocation or, with `shows_write`, of the place where a write after free was noticed.
typedef struct GuardTrace {
  GuardReport report;
  bool shows_write;
  GuardStack stack;
} GuardTrace;

// Starts a case. `trace`, which may be NULL, is filled in by the time that the case ends. A bad
// free prints a line that starts with "guard: " and aborts.
Heap *guard_begin(GuardPolicy policy, GuardTrace *trace);

// Sets whether GUARD_FENCE protects the blocks that are freed from now on, which is slow. Blocks
// that it does not protect are reused.
void guard_watch(bool is_worth_it);

// Ends a case whose context has been destroyed. Blocks that are still alive stay so.
GuardReport guard_end();

// Whether LLVM's code is running. Safe in a signal handler.
bool guard_is_serving();

// Whether this case has asked for a block of many megabytes. Safe in a signal handler.
bool guard_has_huge_block();

// How many bytes cannot be reused because earlier cases have left blocks alive among them.
size_t guard_pinned_bytes();

// --- For targets/interpose.c

enum { GUARD_ALIGNMENT = 1 << HEAP_GRANULE_SHIFT };

// `alignment` is a power of two, and at least GUARD_ALIGNMENT. NULL and ENOMEM if there is no room.
void *guard_allocate(size_t size, size_t alignment);
// Whether a block that is handed back is the guard's. A pointer made of poison is a bad free.
bool guard_holds(const void *block);
size_t guard_block_size(void *block);
void guard_release(void *block);
