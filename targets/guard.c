#include "targets/guard.h"

#include "targets/fence.h"

#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>

enum {
  GRANULE = 1 << HEAP_GRANULE_SHIFT,
  PAGE = 4096,
  POISON = 0xdd, // a pointer made of this byte is not a valid address
  MAX_STACKS = 1 << 14,
  FENCE_SHARE = 16, // of the heap's address space
  SMALL_CLASSES = 64,
  CLASS_COUNT = SMALL_CLASSES + 40,
  QUARANTINE_BYTES = 128 << 20, // beyond this, memory is reused whatever the policy
  HUGE_BYTES = 16 << 20,        // such a block is not poisoned: its pages go back to the system
  RESIDENT_BYTES = 16 << 20     // what stays mapped between cases
};
static const uint64_t poison_word = 0x0101010101010101U * POISON;

// Blocks lie end to end, each after its header.
typedef struct Header {
  uint16_t canary;
  uint8_t generation;
  bool alive;
  uint32_t granules;
  uint32_t number;
  // Of a free block: the next on its free list, in granules from the base, or 0.
  // Of a live block: an index into `stacks`, or 0.
  uint32_t next_free;
} Header;
static_assert(sizeof(Header) == GRANULE, "a header keeps its block aligned");
enum { CANARY = 0xa5c3 };

static struct {
  Heap heap;
  uint8_t *generations;
  char *base, *start, *top, *poisoned_end; // this case's blocks lie from start to top
  char *end;                               // of the room for blocks; the fence's pages lie beyond
  bool has_huge_block;                     // in this case
  GuardPolicy policy;
  bool protects;
  GuardTrace *trace;
  const Header *watched; // the traced block, once it is freed
  GuardReport damage;    // seen before the end of the case
  uint32_t allocations, stack_count;
  uint32_t inherited_frees; // of blocks that earlier cases have left
  uint32_t free_lists[CLASS_COUNT];
} guard;

// While a leak is traced: where each block of its size was allocated.
static GuardStack stacks[MAX_STACKS];

[[noreturn]] static void die(const char *cause) {
  fprintf(stderr, "guard: %s\n", cause);
  guard.heap.serving = true; // the fault is LLVM's
  abort();
}

// Recursive, since the unwinder may allocate while a stack is recorded.
static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static void lock() {
  if (__builtin_expect(!__libc_single_threaded, false))
    pthread_mutex_lock(&mutex);
}

static void unlock() {
  if (__builtin_expect(!__libc_single_threaded, false))
    pthread_mutex_unlock(&mutex);
}

// A forked child cannot unlock the mutex, since its thread has another id than the owner.
static void renew_lock() {
  mutex = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

static void *reserve(uintptr_t wish, size_t size) {
  void *memory = mmap((void *)wish, size, PROT_READ | PROT_WRITE, // NOLINT(*-no-int-to-ptr)
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return memory == MAP_FAILED ? nullptr : memory;
}

// The heap asks for a fixed address, since the order of LLVM's hash tables depends on addresses.
static void reserve_heap() {
  size_t size = (size_t)32 << 30;
  while (!(guard.base = reserve((uintptr_t)0x2a << 40, size + size / GRANULE)))
    if ((size /= 4) < RESIDENT_BYTES)
      die("no address space for LLVM's heap");
  guard.generations = (uint8_t *)guard.base + size;
  guard.end = guard.base + size - size / FENCE_SHARE;
  // Each crash in LLVM starts a new worker, so page faults on a fresh heap are a steady cost.
  madvise(guard.base, (size_t)(guard.end - guard.base), MADV_HUGEPAGE);
  pthread_atfork(lock, unlock, renew_lock);
  fence_init(guard.end, size / FENCE_SHARE);
  guard.start = guard.top = guard.poisoned_end = guard.base + GRANULE;
#ifndef __SANITIZE_ADDRESS__
  guard.heap = (Heap){(uintptr_t)guard.base, size, guard.generations, false};
#endif
}

Heap *guard_begin(GuardPolicy policy, GuardTrace *trace) {
  if (!guard.base)
    reserve_heap();
  lock();
  guard.policy = policy;
  guard.trace = trace;
  guard.watched = nullptr;
  guard.damage = (GuardReport){};
  guard.allocations = guard.stack_count = guard.inherited_frees = 0;
  memset(guard.free_lists, 0, sizeof guard.free_lists);
  unlock();
  return &guard.heap;
}

static size_t bytes_of(const Header *header) {
  return (size_t)header->granules * GRANULE;
}

static bool is_huge(const Header *header) {
  return bytes_of(header) >= HUGE_BYTES;
}

// Gives back the whole pages in a range.
static void discard(char *begin, const char *end) {
  begin += -(uintptr_t)begin % PAGE;
  madvise(begin, (size_t)(end - begin) / PAGE * PAGE, MADV_DONTNEED);
}

static bool is_poisoned(const Header *header) {
  if (is_huge(header))
    return true;
  typedef uint64_t Granule __attribute__((vector_size(GRANULE)));
  const Granule *granules = (const Granule *)(header + 1);
  Granule difference = {0, 0};
  for (size_t i = 0; i < header->granules; i++)
    difference |= granules[i] ^ poison_word;
  return !(difference[0] | difference[1]);
}

static void note(GuardFault fault, uint32_t block, uint32_t granules) {
  if (guard.damage.fault <= GUARD_LEAK && fault > guard.damage.fault)
    guard.damage = (GuardReport){fault, block, granules};
}

void guard_watch(bool is_worth_it) {
  guard.protects = is_worth_it;
}

GuardReport guard_end() {
  lock();
  fence_reset();
  uint32_t previous = 0;
  uint32_t alive = 0;
  guard.watched = nullptr;
  for (char *at = guard.start; at < guard.top;) {
    Header *header = (Header *)at;
    if (header->canary != CANARY) {
      note(GUARD_OVERFLOW, previous, 0);
      alive++;
      break;
    }
    alive += header->alive;
    if (header->alive) {
      note(GUARD_LEAK, header->number, header->granules);
      if (header->next_free && guard.trace && !guard.trace->stack.frame_count)
        guard.trace->stack = stacks[header->next_free];
    } else if (!is_poisoned(header)) {
      note(GUARD_WRITE_AFTER_FREE, header->number, header->granules);
      memset(header + 1, POISON, bytes_of(header));
    }
    previous = header->number;
    at += sizeof *header + bytes_of(header);
    if (!header->alive) // so that every case finds the same bytes in new memory
      memset(header, POISON, sizeof *header);
  }
  // A cache, or a thread pool's queue, that only trades old blocks for new ones does not leak.
  if (guard.damage.fault == GUARD_LEAK && alive <= guard.inherited_frees)
    guard.damage = (GuardReport){};
  if (alive)
    guard.start = guard.top;
  guard.top = guard.start;
  char *kept_end =
      guard.base + ((size_t)(guard.start - guard.base) / RESIDENT_BYTES + 2) * RESIDENT_BYTES;
  if (guard.poisoned_end > kept_end) {
    discard(kept_end, guard.poisoned_end);
    guard.poisoned_end = kept_end;
  }
  if (guard.has_huge_block)
    guard.poisoned_end = guard.start;
  guard.has_huge_block = false;
  GuardReport report = guard.damage;
  unlock();
  return report;
}

bool guard_is_serving() {
  return guard.heap.serving;
}

bool guard_has_huge_block() {
  return guard.has_huge_block;
}

size_t guard_pinned_bytes() {
  return (size_t)(guard.start - guard.base) + fence_pinned_bytes();
}

// A large block shares its free list with blocks of up to twice its size.
static unsigned size_class(size_t granules) {
  return granules < SMALL_CLASSES ? (unsigned)granules
                                  : SMALL_CLASSES + (unsigned)(63 - __builtin_clzll(granules));
}

static void set_generation(const Header *header, uint8_t generation) {
  memset(guard.generations + (((const char *)(header + 1) - guard.base) >> HEAP_GRANULE_SHIFT),
         generation, header->granules);
}

static Header *carve(size_t granules) {
  Header *header = (Header *)guard.top;
  guard.top += (granules + 1) * GRANULE;
  bool huge = granules >= HUGE_BYTES / GRANULE;
  guard.has_huge_block |= huge;
  if (guard.top > guard.poisoned_end) {
    if (!huge)
      memset(guard.poisoned_end, POISON, (size_t)(guard.top - guard.poisoned_end));
    guard.poisoned_end = guard.top;
  }
  *header = (Header){.canary = CANARY, .granules = (uint32_t)granules};
  return header;
}

static Header *reuse(size_t granules) {
  uint32_t *list = &guard.free_lists[size_class(granules)];
  Header *header = (Header *)(guard.base + (size_t)*list * GRANULE);
  if (!*list || header->granules < granules)
    return nullptr;
  *list = header->next_free;
  if (!is_poisoned(header))
    note(GUARD_WRITE_AFTER_FREE, header->number, header->granules);
  return header;
}

static Header *take_fenced(size_t granules) {
  Header *header = granules < FENCE_LARGEST_BLOCK / GRANULE ? (Header *)fence_take() : nullptr;
  if (header) {
    memset(header + 1, POISON, granules * GRANULE);
    *header = (Header){
        .canary = CANARY, .generation = header->generation, .granules = (uint32_t)granules};
  }
  return header;
}

static void record_stack(GuardStack *stack) {
  GuardTrace *trace = guard.trace;
  guard.trace = nullptr;
  stack->frame_count = backtrace(stack->frames, GUARD_MAX_FRAMES);
  guard.trace = trace;
}

// Checks the traced block for a write after free. This runs at each call of the allocator, so the
// stack is usually near the write. A protected page would be exact, but the block's new address
// would reorder LLVM's hash tables, and the fault might vanish.
static void watch_traced_block() {
  if (!guard.watched || is_poisoned(guard.watched))
    return;
  guard.watched = nullptr;
  guard.trace->shows_write = true;
  record_stack(&guard.trace->stack);
}

// If the caller then crashes, the crash report takes the cause from this line.
static void *refuse() {
  fputs("guard: out of memory\n", stderr);
  errno = ENOMEM;
  return nullptr;
}

static void *allocate(size_t size, size_t alignment) {
  watch_traced_block();
  size_t granules = size / GRANULE + (size % GRANULE || !size);
  Header *header = alignment > GRANULE || size >= HUGE_BYTES ? nullptr
                   : guard.policy == GUARD_FENCE             ? take_fenced(granules)
                                                             : reuse(granules);
  if (!header) {
    if (granules + alignment / GRANULE + 1 > (size_t)(guard.end - guard.top) / GRANULE)
      return refuse();
    size_t excess = ((uintptr_t)guard.top + GRANULE) & (alignment - 1);
    if (excess)
      carve((alignment - excess) / GRANULE - 1);
    header = carve(granules);
  }
  header->alive = true;
  header->generation = header->generation % UINT8_MAX + 1;
  header->number = ++guard.allocations;
  set_generation(header, header->generation);
  header->next_free = 0;
  // After a leak the next run has other addresses, so its blocks may be numbered otherwise.
  if (guard.trace && guard.trace->report.fault == GUARD_LEAK) {
    if (guard.trace->report.granules == granules && guard.stack_count + 1 < MAX_STACKS)
      record_stack(&stacks[header->next_free = ++guard.stack_count]);
  } else if (guard.trace && guard.trace->report.block == header->number) {
    record_stack(&guard.trace->stack);
  }
  return header + 1;
}

void *guard_allocate(size_t size, size_t alignment) {
  lock();
  void *block = allocate(size, alignment);
  unlock();
  return block;
}

bool guard_holds(const void *block) {
  if ((uintptr_t)block == poison_word)
    die("free of a pointer that was read from freed memory");
  return (uintptr_t)block - guard.heap.base < guard.heap.size;
}

static Header *header_of(void *block) {
  Header *header = (Header *)block - 1;
  if ((uintptr_t)block % GRANULE || header->canary != CANARY)
    die("free of an address that was not allocated");
  if (!header->alive)
    die("double free");
  return header;
}

size_t guard_block_size(void *block) {
  return bytes_of(header_of(block));
}

static void release(char *block) {
  Header *header = header_of(block);
  header->alive = false;
  set_generation(header, 0);
  guard.inherited_frees += block < guard.start;
  if (is_huge(header))
    return discard(block, block + bytes_of(header));
  memset(block, POISON, bytes_of(header));
  if (block >= guard.end)
    return fence_give_back(block, guard.protects);
  watch_traced_block();
  if (block < guard.start)
    return;
  if (guard.trace && guard.trace->report.block == header->number)
    guard.watched = header;
  if (guard.policy != GUARD_REUSE && guard.top - guard.start < QUARANTINE_BYTES)
    return;
  uint32_t *list = &guard.free_lists[size_class(header->granules)];
  header->next_free = *list;
  *list = (uint32_t)(((char *)header - guard.base) / GRANULE);
}

void guard_release(void *block) {
  lock();
  release(block);
  unlock();
}
