// `fuzz --around`: whether variants of one case still show that case's defect.
#pragma once

#include "campaign/scoreboard.h"
#include "cli/inputs.h"

// All zeros until around_begin.
typedef struct Around {
  const Subject *subject;
  bool passes;
  char *defect;
  char *symptoms; // with spaces between them
} Around;

// Runs the case on the loaded target. A case that cannot run is an error, since its variants would
// test nothing.
bool around_begin(Around *around, const Subject *subject, const Target *target, GError **error);
void around_clear(Around *around);

// Whether the finding is the case's defect or has its symptom, on the target under test.
bool around_has_defect(const Around *around, const StoredFinding *finding);

// `findings` holds StoredFinding.
void around_print(const Around *around, const GPtrArray *findings);
