// Pages that each hold one block of the guard's, so that touching a freed block is a fault at once.
// Poison shows a read only if the value then does harm. The fence shows every read, at the price of
// a system call for each block.
#pragma once

#include <stddef.h>

enum { FENCE_LARGEST_BLOCK = 1024 };

// Gives the fence its address space, which must be writable and start at a page boundary.
void fence_init(char *base, size_t size);

// Returns room for FENCE_LARGEST_BLOCK bytes, aligned to 64, or NULL if the case has no page left.
char *fence_take();
// With `protect`, the room's page cannot be touched until the case ends. Without, fence_take
// returns that page next.
void fence_give_back(char *room, bool protect);
// Ends a case. If a block is still alive, none of the case's pages is used again.
void fence_reset();

// Safe in a signal handler.
bool fence_holds(const void *address);
size_t fence_pinned_bytes();
