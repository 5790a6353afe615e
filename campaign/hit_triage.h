// Triages a lane's hits: confirms each alone in a fresh process, reduces it, and stores it under
// the name of its defect.
#pragma once

#include "campaign/lane.h"

typedef struct HitTriage HitTriage;

HitTriage *hit_triage_new(const Lane *lane, GError **error);
void hit_triage_free(HitTriage *triage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HitTriage, hit_triage_free)

// `suspicion` is the verdict that the worker's running case got on that target. The case is NULL if
// the worker died before its first step. Both calls are
// false only if the database cannot be written.
bool hit_triage_suspicion(HitTriage *triage, const Case *test_case, unsigned target,
                          const Verdict *suspicion, GError **error);

// Replays one of the user's cases on each target, and triages every hit.
bool hit_triage_case(HitTriage *triage, const Case *test_case, GError **error);
