// What the adapter of a coverage target exports as `irshake_edges`.
#pragma once

#include <stdint.h>

typedef struct EdgeCounters {
  uint8_t *begin, *end;
  const uintptr_t *table;
} EdgeCounters;
