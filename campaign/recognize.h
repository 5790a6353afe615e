// Brings the findings of a database up to date with the corpus and with today's signatures.
#pragma once

#include "results/store.h"
#include "triage/catalog.h"

// Renames a finding if the corpus has come to know it. With `reduces`, a finding that was never
// identified is run on the target, and is identified if it fails there as it did.
bool recognize_finding(Store *store, const IndexedFinding *finding, const Target *target,
                       Catalog *catalog, bool reduces, GError **error);

// Whether the verdict, which the finding's stored case has just got, repeats the stored one.
bool fails_as_stored(const Verdict *verdict, const Finding *finding);

// False for a finding that a patch has brought in, unless the target is stock: such a finding may
// look like a known defect and be another.
bool corpus_may_name(ChangeKind change, const Target *target);
