// Reading findings inside a transaction that the caller holds, for use within results/.
#pragma once

#include "results/query.h"
#include "results/sql.h"

// Fails the transaction if there is no such finding.
void require_finding(Store *store, int64_t id);

// As store_fetch, store_list and store_release_verdicts. read_finding gives NULL on failure.
Finding *read_finding(Store *store, int64_t id);
FindingList *read_finding_list(Store *store);
GArray *read_release_verdicts(Store *store, int64_t id);
