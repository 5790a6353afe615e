#include "core/arena.h"

#include <glib.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 20, KEPT_BYTES = 32 << 20 };

struct ArenaChunk {
  ArenaChunk *older;
  size_t size;
  char bytes[];
};

static void use_chunk(Arena *arena, ArenaChunk *chunk) {
  *arena = (Arena){chunk->bytes, chunk->bytes + chunk->size, chunk};
}

void *arena_grow(Arena *arena, size_t size) {
  ArenaChunk *chunk = g_malloc(sizeof *chunk + size + CHUNK_BYTES);
  chunk->older = arena->chunks;
  chunk->size = size + CHUNK_BYTES;
  use_chunk(arena, chunk);
  arena->next += size;
  return chunk->bytes;
}

void *arena_allocate_zeroed(Arena *arena, size_t size) {
  return memset(arena_allocate(arena, size), 0, size);
}

char *arena_copy_text(Arena *arena, const char *text, size_t length) {
  char *copy = arena_allocate(arena, length + 1);
  if (length)
    memcpy(copy, text, length);
  copy[length] = '\0';
  return copy;
}

void arena_reset(Arena *arena) {
  ArenaChunk *chunk = arena->chunks;
  if (chunk && (chunk->older || chunk->size > KEPT_BYTES + CHUNK_BYTES)) {
    // Replace the chunks by one of their total size, so that the next use need not allocate.
    size_t total = 0;
    for (; chunk; chunk = chunk->older)
      total += chunk->size;
    arena_free(arena);
    arena_grow(arena, MIN(total, KEPT_BYTES));
  }
  if (arena->chunks)
    use_chunk(arena, arena->chunks);
}

void arena_free(Arena *arena) {
  for (ArenaChunk *chunk = arena->chunks, *older = nullptr; chunk; chunk = older) {
    older = chunk->older;
    g_free(chunk);
  }
  *arena = (Arena){};
}
