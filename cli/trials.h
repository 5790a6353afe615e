// Running a subject on several targets, as `bisect` and `export` do.
#pragma once

#include "cli/known.h"
#include "triage/bisect.h"

// Runs the subject's case for trials[index], whose target is loaded, and says which defect it
// shows. Call it for the newest target first: an older one with the symptom of a newer one that is
// the subject's defect takes its identity, and is not reduced again.
void trials_run(Known *known, const Subject *subject, Trial *trials, unsigned count,
                unsigned index);
