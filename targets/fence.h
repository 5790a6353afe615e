// Pages that each hold one block of the guard's, so that touching a freed block is a fault at once.
// Poison shows a read only if the value then does harm; this shows every read, at the price of a
// system call for each block.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { FENCE_LARGEST_BLOCK = 1024 };

// Hands over writable address space, which starts at a page boundary.
void fence_init(char *base, size_t size);

// Room for FENCE_LARGEST_BLOCK bytes, aligned to 64; NULL once the case has had its share.
char *fence_take(void);
// Gives it back. With `protect`, its page cannot be touched until the case ends; without, it
// is the next to be taken.
void fence_give_back(char *room, bool protect);
// Ends a case. If a block is still alive, none of the case's pages is used again.
void fence_reset(void);

// Safe in a signal handler.
bool fence_holds(const void *address);
size_t fence_pinned_bytes(void);
