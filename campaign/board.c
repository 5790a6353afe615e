#include "campaign/board.h"

#include <glib.h>
#include <string.h>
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

bool board_count(Board *board, const char *signature, unsigned target) {
  Posting *posting = board_find(board, signature, target);
  if (!posting || posting->state == POSTING_OPEN)
    return false;
  posting->count++;
  return true;
}

Posting *board_claim(Board *board, const char *signature, unsigned target) {
  uint64_t key = key_of(signature, target);
  for (Posting *posting = NULL; (posting = place_of(board, key));) {
    uint64_t found = 0;
    if (atomic_compare_exchange_strong(&posting->key, &found, key)) {
      g_strlcpy(posting->signature, signature, sizeof posting->signature);
      posting->target = target;
      return posting;
    }
    PostingState open = POSTING_OPEN;
    if (found == key)
      return atomic_compare_exchange_strong(&posting->state, &open, POSTING_CLAIMED) ? posting
                                                                                     : NULL;
  }
  return NULL;
}

void board_publish(Board *board, Posting *posting) {
  posting->state = POSTING_STORED;
  board->stored[board->stored_count++] = (uint32_t)(posting - board->postings) + 1;
}

void board_release_claims(Board *board) {
  for (Posting *posting = board->postings; posting < board->postings + BOARD_CAPACITY; posting++) {
    PostingState claimed = POSTING_CLAIMED;
    if (posting->key)
      atomic_compare_exchange_strong(&posting->state, &claimed, POSTING_OPEN);
  }
}
