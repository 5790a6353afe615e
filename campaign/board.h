// What all processes of a campaign share in memory: the signatures met so far, with their counts.
#pragma once

#include "core/verdict.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

enum { BOARD_CAPACITY = 1 << 14 };

typedef enum PostingState {
  POSTING_CLAIMED, // a lane is confirming it
  POSTING_OPEN,    // the case at hand did not confirm it; the next may
  POSTING_STORED   // it is in the database
} PostingState;

// A signature on one target.
typedef struct Posting {
  _Atomic uint64_t key; // 0 for a free place
  _Atomic PostingState state;
  _Atomic uint64_t count;      // of occurrences that the database has not been told of
  _Atomic size_t wanted_below; // a case of fewer bytes is worth confirming and storing too
  pid_t claimant;
  unsigned attempts; // to store a case of it
  unsigned target;
  double first_seen_s;
  int64_t id;
  bool is_new;                  // to the database
  uint64_t fails_on, passes_on; // a bit for each of the campaign's other targets
  char signature[sizeof(((Verdict *)0)->signature)];
} Posting;

typedef struct Board {
  atomic_bool stopping;
  atomic_bool lacks_memory; // and the user has been told
  _Atomic uint32_t stored_count;
  _Atomic uint32_t stored[BOARD_CAPACITY]; // places in the order stored, plus 1
  Posting postings[BOARD_CAPACITY];
} Board;

// Counts an occurrence, if the signature is being confirmed, or is stored and this case is no
// better.
bool board_count(Board *board, const char *signature, unsigned target, size_t case_bytes);

// Takes on a signature for confirmation; NULL if that is not needed, or the board is full.
Posting *board_claim(Board *board, const char *signature, unsigned target);
Posting *board_find(Board *board, const char *signature, unsigned target);

// These end a claim: its case has been stored, or has not borne it out.
void board_publish(Board *board, Posting *posting);
void board_release(Posting *posting);

// After a lane has died: lets others take on whatever it was confirming.
void board_release_claims(Board *board, pid_t lane);
