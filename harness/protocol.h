// What a harness and irshake say to each other: one packet each way for an input, on a
// SOCK_SEQPACKET socket.
#pragma once

#include "generators/genome.h"

// Set by an irshake that has started the engine: the descriptor of the harness's end.
#define PROTOCOL_VARIABLE "IRSHAKE_CHANNEL"

enum { PROTOCOL_COUNTERS = 1 << 17, PROTOCOL_MAX_HITS = 1 << 15 };

typedef struct Question {
  uint64_t serial; // never 0. An engine may kill a harness that waits, so answers can be stale
  Genome genome;
} Question;

typedef struct Counter {
  uint32_t counter : 24, count : 8;
} Counter;

// Only the first `hit_count` hits are sent.
typedef struct Answer {
  uint64_t serial;
  uint32_t is_new_finding;
  uint32_t hit_count;
  Counter hits[PROTOCOL_MAX_HITS];
} Answer;
