// The guard allocator: it serves malloc while LLVM's code runs, so that a build without sanitizers
// still shows what is alive, what is written after it is freed, and what is leaked.
//
// There is one guard in a process, for all its threads. Under AddressSanitizer it stands aside.
#pragma once

#include "core/description.h"

typedef enum GuardPolicy {
  GUARD_QUARANTINE, // a freed block is poisoned, and not used again in this case
  GUARD_REUSE,      // it is used again at once, which provokes caches keyed by address
  GUARD_FENCE       // a small one lies on a page of its own, and any later touch is a fault
} GuardPolicy;

typedef enum GuardFault {
  GUARD_CLEAN,
  GUARD_LEAK, // or something that LLVM builds once for the process: a second run tells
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

// For running a case again to learn more of its report: where the block was allocated, or, if it is
// written to after it is freed, where that was noticed.
typedef struct GuardTrace {
  GuardReport report;
  bool shows_write;
  GuardStack stack;
} GuardTrace;

// Starts a case. `trace`, which may be NULL, is filled in by its end. A bad free
// prints a line that starts with "guard: " and aborts.
Heap *guard_begin(GuardPolicy policy, GuardTrace *trace);

// Whether GUARD_FENCE pays to protect what is freed from now on. If not, the block is reused.
void guard_watch(bool is_worth_it);

// Ends a case whose context has been destroyed. Blocks that are still alive stay so.
GuardReport guard_end(void);

// Whether LLVM's code is running. Safe in a signal handler.
bool guard_is_serving(void);

// Whether this case has asked for a block of many megabytes. Safe in a signal handler.
bool guard_has_huge_block(void);

// The bytes that blocks left alive keep from being used again.
size_t guard_pinned_bytes(void);

// --- For targets/interpose.c

enum { GUARD_ALIGNMENT = 1 << HEAP_GRANULE_SHIFT };

// `alignment` is a power of two, and at least GUARD_ALIGNMENT. NULL and ENOMEM if there is no room.
void *guard_allocate(size_t size, size_t alignment);
// Whether a block that is handed back is the guard's. A pointer made of poison is a bad free.
bool guard_holds(const void *block);
size_t guard_block_size(void *block);
void guard_release(void *block);
