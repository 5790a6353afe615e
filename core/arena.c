#include "core/arena.h"

#include <glib.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 20 };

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
  while (chunk && chunk->older) {
    ArenaChunk *older = chunk->older;
    g_free(chunk);
    chunk = older;
  }
  if (chunk)
    use_chunk(arena, chunk);
}

void arena_free(Arena *arena) {
  arena_reset(arena);
  g_free(arena->chunks);
  *arena = (Arena){0};
}
