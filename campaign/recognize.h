// Brings the findings of a database up to date with the corpus and with today's signatures.
#pragma once

#include "results/store.h"
#include "triage/catalog.h"

// Renames a finding if the corpus has come to know it. With `reduces`, a finding that was never
// identified is run on the target, and is identified if it fails there as it did.
bool recognize_finding(Store *store, const IndexedFinding *finding, const Target *target,
                       Catalog *catalog, bool reduces, GError **error);

// Whether the stored case has a symptom and ingredients.
bool recognize_is_identified(const IndexedFinding *finding, const IndexedCase *stored);
