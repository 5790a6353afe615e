#include "targets/fence.h"

#include <errno.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/param.h>

// Each protected page can cost two of the 65,530 mappings that Linux allows a process.
enum { PAGE = 4096, PAGES_FOR_A_CASE = 1 << 14, CACHE_LINE = 64 };

static struct {
  char *base;
  size_t size;
  size_t first, next; // this case's pages
  size_t alive, spare_count;
  uint32_t spares[PAGES_FOR_A_CASE];
} fence;

void fence_init(char *base, size_t size) {
  fence.base = base;
  fence.size = size;
}

char *fence_take() {
  if (!fence.spare_count && fence.next == MIN(fence.first + PAGES_FOR_A_CASE, fence.size / PAGE))
    return nullptr;
  size_t page = fence.spare_count ? fence.spares[--fence.spare_count] : fence.next++;
  fence.alive++;
  // The offset varies with the page. Blocks at one offset would all compete for one set of the
  // CPU's cache, and for one bucket of LLVM's hash tables.
  return fence.base + page * PAGE + page * CACHE_LINE % (PAGE - FENCE_LARGEST_BLOCK);
}

void fence_give_back(char *room, bool protect) {
  size_t page = (size_t)(room - fence.base) / PAGE;
  if (page < fence.first)
    return;
  fence.alive--;
  int saved_errno = errno; // free must not change errno
  if (protect)
    mprotect(fence.base + page * PAGE, PAGE, PROT_NONE);
  else
    fence.spares[fence.spare_count++] = (uint32_t)page;
  errno = saved_errno;
}

void fence_reset() {
  if (fence.next == fence.first)
    return;
  mprotect(fence.base + fence.first * PAGE, (fence.next - fence.first) * PAGE,
           PROT_READ | PROT_WRITE);
  if (fence.alive)
    fence.first = fence.next;
  fence.next = fence.first;
  fence.alive = fence.spare_count = 0;
}

bool fence_holds(const void *address) {
  return (uintptr_t)address - (uintptr_t)fence.base < fence.size;
}

size_t fence_pinned_bytes() {
  return fence.first * PAGE;
}
