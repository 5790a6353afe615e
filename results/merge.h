// Joining databases, such as those of a campaign's shards.
#pragma once

#include "results/store.h"

typedef struct MergeTotals {
  uint64_t findings; // in the destination afterwards
  uint64_t campaigns;
  uint64_t added_findings;
  uint64_t added_campaigns;
} MergeTotals;

// Adds one or more sources to the destination, which is created if it is missing. All of them go in
// or none does. Neither their order nor merging one again changes the result.
bool store_merge(const char *destination, const char *const *sources, size_t source_count,
                 MergeTotals *totals, GError **error);
