#include "campaign/board.h"

#include <glib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

static uint64_t key_of(const char *signature, unsigned target) {
  return XXH3_64bits_withSeed(signature, strlen(signature), target) | 1;
}

// The place that holds the key, or the free one where it belongs.
static Posting *place_of(Board *board, uint64_t key) {
  for (uint64_t i = 0; i < BOARD_CAPACITY; i++) {
    Posting *posting = &board->postings[((key >> 1) + i) % BOARD_CAPACITY];
    if (posting->key == key || !posting->key)
      return posting;
  }
  return NULL;
}

Posting *board_find(Board *board, const char *signature, unsigned target) {
  uint64_t key = key_of(signature, target);
  Posting *posting = place_of(board, key);
  return posting && posting->key == key ? posting : NULL;
}

bool board_count(Board *board, const char *signature, unsigned target, size_t case_bytes) {
  Posting *posting = board_find(board, signature, target);
  PostingState stored = POSTING_STORED;
  if (!posting || posting->state == POSTING_OPEN ||
      (case_bytes < posting->wanted_below &&
       atomic_compare_exchange_strong(&posting->state, &stored, POSTING_OPEN)))
    return false;
  posting->count++;
  return true;
}

Posting *board_claim(Board *board, const char *signature, unsigned target) {
  uint64_t key = key_of(signature, target);
  for (Posting *posting = NULL; (posting = place_of(board, key));) {
    uint64_t found = 0;
    PostingState open = POSTING_OPEN;
    if (atomic_compare_exchange_strong(&posting->key, &found, key)) {
      g_strlcpy(posting->signature, signature, sizeof posting->signature);
      posting->target = target;
    } else if (found != key) {
      continue;
    } else if (!atomic_compare_exchange_strong(&posting->state, &open, POSTING_CLAIMED)) {
      return NULL;
    }
    posting->claimant = getpid();
    return posting;
  }
  return NULL;
}

void board_publish(Board *board, Posting *posting) {
  if (!posting->attempts++)
    board->stored[board->stored_count++] = (uint32_t)(posting - board->postings) + 1;
  posting->state = POSTING_STORED;
}

void board_release(Posting *posting) {
  posting->wanted_below /= 2; // so that cases which only look like it stop costing time
  if (!posting->attempts)
    posting->count = 0;
  posting->state = posting->attempts ? POSTING_STORED : POSTING_OPEN;
}

void board_release_claims(Board *board, pid_t lane) {
  for (Posting *posting = board->postings; posting < board->postings + BOARD_CAPACITY; posting++)
    if (posting->key && posting->claimant == lane && posting->state == POSTING_CLAIMED)
      board_release(posting);
}
