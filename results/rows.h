// Findings inside a transaction that the caller holds, for use within results/.
#pragma once

#include "results/query.h"
#include "results/sql.h"

// Follows a duplicate to its original. Fails the transaction if there is no such finding.
int64_t require_finding(Store *store, int64_t id);

// As store_fetch_case, store_list and store_verdicts. read_finding gives NULL on failure.
Finding *read_finding(Store *store, int64_t id, int64_t case_id, const char *target);
FindingList *read_finding_list(Store *store, bool with_duplicates);
GArray *read_verdicts(Store *store, int64_t id);

// The part of store_rename that sets the signature and joins. Returns the id that is kept.
int64_t rename_finding(Store *store, int64_t id, const char *signature);
