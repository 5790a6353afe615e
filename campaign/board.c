#include "campaign/board.h"

#include "runner/worker.h"

#include <errno.h>
#include <string.h>
#include <xxhash.h>

Board *board_new(void) {
  Board *board = shared_memory_new(sizeof(Board));
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&board->lock, &attributes);
  return board;
}

void board_free(Board *board) {
  shared_memory_free(board, sizeof(Board));
}

// An entry is counted only once it is whole, so a holder that died has left nothing to repair.
void board_lock(Board *board) {
  if (pthread_mutex_lock(&board->lock) == EOWNERDEAD)
    pthread_mutex_consistent(&board->lock);
}

void board_unlock(Board *board) {
  pthread_mutex_unlock(&board->lock);
}

static uint64_t kind_of(const Hit *hit) {
  return XXH3_64bits_withSeed(hit->symptom, strlen(hit->symptom),
                              (uint64_t)hit->target << 8 | hit->change);
}

#define FOR_PATTERNS(pattern, board, wanted_kind)                                                  \
  for (Pattern * (pattern) = (Pattern *)(board)->patterns,                                         \
                 *pattern##_end = (pattern) + (board)->pattern_count;                              \
       (pattern) != pattern##_end; (pattern)++)                                                    \
    if ((pattern)->kind == (wanted_kind))

// In a crowded table, unlike hits share a bucket.
static Bucket *bucket_of(Board *board, uint64_t key) {
  enum { MOST_PROBES = 64 };
  Bucket *bucket = NULL;
  for (uint64_t i = 0; i < MOST_PROBES; i++) {
    bucket = &board->buckets[((key >> 1) + i) % BOARD_BUCKETS];
    uint64_t found = 0;
    if (atomic_compare_exchange_strong(&bucket->key, &found, key) || found == key)
      break;
  }
  return bucket;
}

Sorting board_sort(Board *board, const Hit *hit, const IngredientFilter *filter) {
  const uint64_t kind = kind_of(hit);
  uint64_t key = XXH3_64bits_withSeed(hit->place, strlen(hit->place), kind);
  const Pattern *largest = NULL;
  FOR_PATTERNS(pattern, board, kind) {
    if (!ingredient_filter_includes(filter, &pattern->filter))
      continue;
    key = XXH3_64bits_withSeed(&pattern->filter, sizeof pattern->filter, key);
    if (!largest || strlen(pattern->ingredients) > strlen(largest->ingredients))
      largest = pattern;
  }
  return (Sorting){bucket_of(board, key | 1), largest};
}

void board_count(const Sorting *sorting) {
  sorting->bucket->hits++;
  Posting *posting = sorting->bucket->posting;
  if (!posting && sorting->pattern)
    posting = sorting->pattern->posting;
  if (posting)
    posting->count++;
}

bool board_has_symptom(const Board *board, const Hit *hit) {
  const uint64_t kind = kind_of(hit);
  FOR_PATTERNS(pattern, board, kind)
  return true;
  return false;
}

const Pattern *board_find_pattern(const Board *board, const Hit *hit, const char *ingredients) {
  const uint64_t kind = kind_of(hit);
  const Pattern *wider = NULL;
  FOR_PATTERNS(pattern, board, kind) {
    if (!pattern->is_known && ingredients_match(ingredients, pattern->ingredients))
      return pattern;
    if (!pattern->is_known && !wider && ingredients_match(pattern->ingredients, ingredients))
      wider = pattern;
  }
  return wider;
}

Posting *board_find_posting(Board *board, const Hit *hit, const char *signature) {
  for (Posting *posting = board->postings; posting < board->postings + board->posting_count;
       posting++)
    if (posting->target == hit->target && posting->change == hit->change &&
        strcmp(posting->signature, signature) == 0)
      return posting;
  return NULL;
}

void board_add_pattern(Board *board, const Hit *hit, const char *signature, const char *ingredients,
                       bool is_known) {
  const uint64_t kind = kind_of(hit);
  FOR_PATTERNS(pattern, board, kind)
  if (strcmp(pattern->signature, signature) == 0 &&
      ingredients_include(ingredients, pattern->ingredients))
    return;
  if (board->pattern_count == BOARD_CAPACITY)
    return;
  Pattern *pattern = &board->patterns[board->pattern_count];
  *pattern = (Pattern){
      .kind = kind, .filter = ingredient_filter_of_words(ingredients), .is_known = is_known};
  g_strlcpy(pattern->signature, signature, sizeof pattern->signature);
  g_strlcpy(pattern->ingredients, ingredients, sizeof pattern->ingredients);
  board->pattern_count++;
}

Posting *board_add_posting(Board *board, const Posting *posting) {
  if (board->posting_count == BOARD_CAPACITY)
    return NULL;
  Posting *added = memcpy(&board->postings[board->posting_count], posting, sizeof *posting);
  board->posting_count++;
  return added;
}

void board_link_patterns(Board *board, const Hit *hit, Posting *posting) {
  const uint64_t kind = kind_of(hit);
  FOR_PATTERNS(pattern, board, kind)
  if (strcmp(pattern->signature, posting->signature) == 0)
    pattern->posting = posting;
}
