// Replaces malloc and its relatives, all those that the glibc manual lists under "Replacing
// malloc". They go to the guard while LLVM's code runs, and otherwise to the C library.
//
// operator new and delete are replaced too. A preloaded allocator such as jemalloc defines those
// operators, and LLVM's objects would then bypass the guard.
#include "targets/guard.h"

#ifndef __SANITIZE_ADDRESS__

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <malloc.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/param.h>
#include <sys/single_threaded.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-*)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *block);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-*)

#define INTERPOSED __attribute__((used, visibility("default")))

static uintptr_t loader_begin, loader_end;

static int find_loader(struct dl_phdr_info *object, [[maybe_unused]] size_t size,
                       [[maybe_unused]] void *context) {
  for (int i = 0; object->dlpi_addr == loader_begin && i < object->dlpi_phnum; i++)
    loader_end =
        MAX(loader_end, loader_begin + object->dlpi_phdr[i].p_vaddr + object->dlpi_phdr[i].p_memsz);
  return 0;
}

__attribute__((constructor)) static void locate_loader(void) {
  if ((loader_begin = getauxval(AT_BASE)))
    dl_iterate_phdr(find_loader, nullptr);
}

// The dynamic loader allocates each thread's TLS, and glibc keeps that with the thread's stack for
// the next thread. The guard would report that memory as a leak.
static bool guard_serves(const void *caller) {
  return guard_is_serving() &&
         (__libc_single_threaded || (uintptr_t)caller - loader_begin >= loader_end - loader_begin);
}

static void *allocate(size_t size, const void *caller) {
  return guard_serves(caller) ? guard_allocate(size, GUARD_ALIGNMENT) : __libc_malloc(size);
}

static void release(void *block) {
  if (guard_holds(block))
    guard_release(block);
  else
    __libc_free(block);
}

// Looks a symbol up in one loaded library, bypassing any replacement. Returns NULL if it is absent.
static void *own_symbol(const char *library, const char *name) {
  void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  return handle ? dlsym(handle, name) : nullptr;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
INTERPOSED void *malloc(size_t size) {
  return allocate(size, __builtin_return_address(0));
}

INTERPOSED void free(void *block) {
  release(block);
}

// From C23. A preloaded allocator's own would be handed blocks that it has not made.
INTERPOSED void free_sized(void *block, [[maybe_unused]] size_t size) {
  release(block);
}

INTERPOSED void free_aligned_sized(void *block, [[maybe_unused]] size_t alignment,
                                   [[maybe_unused]] size_t size) {
  release(block);
}

INTERPOSED void *calloc(size_t count, size_t size) {
  size_t bytes = 0;
  if (!guard_serves(__builtin_return_address(0)) || ckd_mul(&bytes, count, size))
    return __libc_calloc(count, size);
  void *block = guard_allocate(bytes, GUARD_ALIGNMENT);
  return block ? memset(block, 0, bytes) : nullptr;
}

INTERPOSED void *realloc(void *block, size_t size) {
  if (!block)
    return allocate(size, __builtin_return_address(0));
  if (!guard_holds(block))
    return __libc_realloc(block, size);
  size_t old_size = guard_block_size(block);
  void *moved = size ? guard_allocate(size, GUARD_ALIGNMENT) : nullptr;
  if (moved)
    memcpy(moved, block, MIN(size, old_size));
  if (moved || !size)
    guard_release(block);
  return moved;
}

// As in glibc, an alignment that is no power of two is rounded up.
INTERPOSED void *memalign(size_t alignment, size_t size) {
  if (!guard_is_serving() || alignment > SIZE_MAX / 2)
    return __libc_memalign(alignment, size);
  size_t rounded = GUARD_ALIGNMENT;
  while (rounded < alignment)
    rounded *= 2;
  return guard_allocate(size, rounded);
}

INTERPOSED void *aligned_alloc(size_t alignment, size_t size) {
  return memalign(alignment, size);
}

INTERPOSED int posix_memalign(void **result, size_t alignment, size_t size) {
  if (alignment < sizeof(void *) || !powerof2(alignment))
    return EINVAL;
  void *block = memalign(alignment, size);
  if (!block)
    return ENOMEM;
  *result = block;
  return 0;
}

INTERPOSED void *valloc(size_t size) {
  return memalign((size_t)getpagesize(), size);
}

INTERPOSED void *pvalloc(size_t size) {
  size_t page = (size_t)getpagesize();
  return memalign(page, size > SIZE_MAX - page ? size : roundup(size, page));
}

INTERPOSED size_t malloc_usable_size(void *block) {
  if (guard_holds(block))
    return guard_block_size(block);
  // malloc_usable_size has no __libc_ alias, and tcmalloc defines those aliases too. So it is
  // looked up in whichever library defines __libc_malloc.
  static size_t (*_Atomic usable_size)(void *);
  Dl_info owner;
  if (!usable_size && dladdr((void *)__libc_malloc, &owner))
    usable_size = (size_t (*)(void *))own_symbol(owner.dli_fname, "malloc_usable_size");
  return usable_size(block);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// --- C++, by the names of the Itanium ABI

// C cannot throw, so the C++ library's own operator gets to try again, call the new-handler and
// throw. The ABI lets an operator without an alignment ignore that argument.
static void *fail_in_library(const char *name, size_t size, size_t alignment) {
  void *own = own_symbol("libstdc++.so.6", name);
  if (!own && !(own = own_symbol("libc++.so.1", name)))
    abort();
  return ((void *(*)(size_t, size_t))own)(size, alignment);
}

static void *new_or_null(size_t size) {
  return allocate(size, nullptr);
}

static void *new_or_throw(size_t size) {
  void *block = allocate(size, nullptr);
  return block ? block : fail_in_library("_Znwm", size, 0);
}

static void *aligned_new_or_null(size_t size, size_t alignment) {
  return memalign(alignment, size);
}

static void *aligned_new_or_throw(size_t size, size_t alignment) {
  void *block = memalign(alignment, size);
  return block ? block : fail_in_library("_ZnwmSt11align_val_t", size, alignment);
}

// An operator for single objects and its twin for arrays. Further arguments are ignored.
#define OPERATORS(single, array, arguments, function)                                              \
  INTERPOSED __attribute__((alias(#function))) typeof(function) single##arguments, array##arguments

OPERATORS(_Znw, _Zna, m, new_or_throw);
OPERATORS(_Znw, _Zna, mRKSt9nothrow_t, new_or_null);
OPERATORS(_Znw, _Zna, mSt11align_val_t, aligned_new_or_throw);
OPERATORS(_Znw, _Zna, mSt11align_val_tRKSt9nothrow_t, aligned_new_or_null);
OPERATORS(_Zdl, _Zda, Pv, release);
OPERATORS(_Zdl, _Zda, Pvm, release);
OPERATORS(_Zdl, _Zda, PvRKSt9nothrow_t, release);
OPERATORS(_Zdl, _Zda, PvSt11align_val_t, release);
OPERATORS(_Zdl, _Zda, PvmSt11align_val_t, release);
OPERATORS(_Zdl, _Zda, PvSt11align_val_tRKSt9nothrow_t, release);

#endif
