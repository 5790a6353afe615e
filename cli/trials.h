// Running a subject on several targets, as `bisect` and `export` do.
#pragma once

#include "cli/known.h"
#include "triage/bisect.h"

// Runs the subject's case for trials[index], whose target is loaded, and identifies its finding.
// Call it for the newest target first. If a newer target has shown the subject's defect with the
// same symptom, the trial copies that identity and saves a reduction.
void trials_run(Known *known, const Subject *subject, Trial *trials, unsigned count,
                unsigned index);
