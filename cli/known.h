// The known defects that a command matches findings with: the bundled corpus, and the user's own.
#pragma once

#include "cli/inputs.h"
#include "triage/identify.h"

#define KNOWN_VARIABLE "IRSHAKE_KNOWN"

// clang-format off
#define OPTIONS_KNOWN \
  {"known", "PATH", "Count the defects of this case, or of those in this folder, as known; $" \
   KNOWN_VARIABLE " may list more, with colons between them", 0}, \
  {"no-bundled", nullptr, "Do not count the defects of the bundled corpus as known", 0}
// clang-format on

typedef struct Known {
  GPtrArray *cases;     // of Case; see known_cases
  GHashTable *defects;  // the names of their defects; NULL until known_cases
  GHashTable *catalogs; // by target
  GPtrArray *stock;     // of Target: the builds beneath overlays, to tell an overlay's own faults
  bool has_baseline;    // the baseline tells those faults, so no such build is loaded
  bool wants_bundled;
} Known;

// Reads the user's own cases, so that a wrong path is an error at once. `known` is all zeros.
bool known_read(const Invocation *invocation, Known *known, GError **error);
void known_clear(Known *known);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Known, known_clear)

// The bundled cases, then the user's. The bundled ones are read at the first call.
const GPtrArray *known_cases(Known *known);

// The target is loaded, and outlives `known`, which owns the result.
Catalog *known_catalog(Known *known, const Target *target);

bool known_has_defect(Known *known, const char *name);

// identify_verdict, for a verdict that the case has got on the target.
void known_identify(Known *known, const Target *target, const Case *test_case, Verdict *verdict);

// Whether the identified verdict of the subject's case shows the defect that has this signature.
bool known_is_same_defect(const Subject *subject, const char *signature, const Verdict *verdict);
