// The known defects, as they show on one target. A corpus case stands for its defect there only
// while it still fails there, so a fixed defect lends its name to nothing.
//
// These header fields of a case count:
//   defect       its defect's name; by default the file's, without ".case"
//   source       the first URL in it is the public report
//   symptom      those that it has shown, with spaces between them
//   ingredients  of its reduced form; alternatives have " | " between them
// A case without `ingredients` is reduced on first use.
#pragma once

#include "core/case.h"
#include "targets/target.h"

typedef struct KnownCase {
  const Case *test_case;
  char *defect, *report; // the report may be empty
  GStrv ingredients;     // the alternatives
  char *symptom;         // on the target; empty if the case does not stand for its defect there
} KnownCase;

typedef struct Catalog Catalog;

// `corpus` holds Case. If the target is an overlay, `stock` may be the build beneath it; else it is
// NULL. All three outlive the catalog, and the targets are loaded. No case is run yet.
Catalog *catalog_new(const GPtrArray *corpus, const Target *target, const Target *stock);
void catalog_free(Catalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalog, catalog_free)

// The case whose ingredients match these, and whose defect has this symptom in one of its cases; or
// NULL. Of several, it is the one with the most ingredients. Only cases of defects that fit are
// run.
const KnownCase *catalog_match(Catalog *catalog, const char *symptom, const char *ingredients);

// Whether the finding is the overlay's own, and so no known defect, whatever it looks like: the
// stock build passes its step.
bool catalog_is_overlays_own(const Catalog *catalog, const Case *test_case, const Verdict *verdict);

// The corpus case that has the very modules and steps of this one, if the verdict is how it is
// recorded to fail; or NULL.
const KnownCase *catalog_find(const Catalog *catalog, const Case *test_case,
                              const Verdict *verdict);

// Runs every case, and lists the KnownCase of those that stand for their defect. The caller frees
// the array. The catalog then needs no process any more, so a forked child can use it.
GPtrArray *catalog_live_cases(Catalog *catalog);

// Whether some case of the defect stands for it on the target.
bool catalog_is_live(Catalog *catalog, const char *defect);

// The name of the defect that a corpus case shows. The caller frees it.
char *catalog_defect_name(const Case *test_case);
