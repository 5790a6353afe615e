// Memory that is handed out in pieces and taken back at once.
#pragma once

#include <stddef.h>

typedef struct ArenaChunk ArenaChunk;

// All zeros is an empty arena.
typedef struct Arena {
  char *next, *end;
  ArenaChunk *chunks;
} Arena;

void *arena_grow(Arena *arena, size_t size);

// The bytes are aligned for a pointer, and not cleared.
static inline void *arena_allocate(Arena *arena, size_t size) {
  size = (size + sizeof(void *) - 1) & ~(sizeof(void *) - 1);
  if (size >= (size_t)(arena->end - arena->next))
    return arena_grow(arena, size);
  void *piece = arena->next;
  arena->next += size;
  return piece;
}

void *arena_allocate_zeroed(Arena *arena, size_t size);

// A terminated copy.
char *arena_copy_text(Arena *arena, const char *text, size_t length);

// Takes everything back, and keeps room for as much again, up to 32 MiB.
void arena_reset(Arena *arena);
void arena_free(Arena *arena);
