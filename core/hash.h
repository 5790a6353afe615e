// Hashing a few words, where a call to xxHash would cost more than the look-up that it serves.
#pragma once

#include <stdint.h>

// Multiplies by 2^64 over the golden ratio. The high bits of the result are the well-mixed ones.
static inline uint64_t hash_word(uint64_t word) {
  return word * 0x9e3779b97f4a7c15U;
}

static inline uint64_t hash_add(uint64_t hash, uint64_t word) {
  return hash_word((hash >> 29) + hash + word);
}
