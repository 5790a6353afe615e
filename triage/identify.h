// Says which defect a finding is: a known one if a corpus case has its symptom and its
// ingredients, and otherwise one of its own, named by its symptom and its ingredients.
#pragma once

#include "triage/catalog.h"
#include "triage/reduce/finding.h"

// Fills in the verdict's signature, ingredients, known and report. `reduced` is the case that got
// the verdict. With a NULL catalog, no defect is known.
void identify(Catalog *catalog, const Case *reduced, Verdict *verdict);

// False while the signature is only the symptom, and for a stored case that has no symptom.
bool signature_is_identified(const char *signature, const char *symptom);
static inline bool is_identified(const Verdict *verdict) {
  return signature_is_identified(verdict->signature, verdict->symptom);
}

// reduce_symptom, then identify. A case whose reduction was cut short holds more than its defect
// needs, so it stays unidentified, with its symptom as its signature.
Reduction identify_by_reduction(const Witnesses *witnesses, Catalog *catalog, const Case *original,
                                const ReduceOptions *options, Verdict *verdict);

// The most IR that identify_verdict sends to LLVM, over all trials.
enum { IDENTIFY_MAX_BYTES = 64 << 20 };

// Identifies the verdict that the runner has given for a case, which is reduced on the side. Any
// other outcome than a finding is left as it is.
void identify_verdict(Runner *runner, Catalog *catalog, const Case *test_case, Verdict *verdict);

// Writes the identity into the case's header, and moves the verdict's line to match.
void identify_in_header(Case *test_case, Verdict *verdict);

// Whether a signature that was recorded for the case still names what the identified verdict shows.
// One from before the defect joined the corpus does too.
bool identify_confirms(const char *signature, const Case *test_case, const Verdict *verdict);
