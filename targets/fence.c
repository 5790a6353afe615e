#include "targets/fence.h"

#include <stdint.h>
#include <sys/mman.h>

// Each protected page can cost two of the 65,530 mappings that Linux allows a process.
enum { PAGE = 4096, PAGES_FOR_A_CASE = 1 << 14, CACHE_LINE = 64 };

static struct {
  char *base;
  size_t size;
  size_t first, next; // this case's pages
  size_t alive;
} fence;

void fence_init(char *base, size_t size) {
  fence.base = base;
  fence.size = size;
}

char *fence_take(void) {
  if (fence.next - fence.first == PAGES_FOR_A_CASE || fence.next == fence.size / PAGE)
    return NULL;
  fence.alive++;
  // At one offset they would all compete for one set of the cache, and for one bucket of a table.
  size_t offset = fence.next * CACHE_LINE % (PAGE - FENCE_LARGEST_BLOCK);
  return fence.base + fence.next++ * PAGE + offset;
}

void fence_give_back(char *room, bool protect) {
  size_t page = (size_t)(room - fence.base) / PAGE;
  if (page < fence.first)
    return;
  fence.alive--;
  if (protect)
    mprotect(fence.base + page * PAGE, PAGE, PROT_NONE);
}

void fence_reset(void) {
  if (fence.next == fence.first)
    return;
  mprotect(fence.base + fence.first * PAGE, (fence.next - fence.first) * PAGE,
           PROT_READ | PROT_WRITE);
  if (fence.alive)
    fence.first = fence.next;
  fence.next = fence.first;
  fence.alive = 0;
}

bool fence_holds(const void *address) {
  return (uintptr_t)address - (uintptr_t)fence.base < fence.size;
}

size_t fence_pinned_bytes(void) {
  return fence.first * PAGE;
}
