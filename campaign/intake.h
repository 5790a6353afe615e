// Takes in a lane's hits: confirms each alone in a fresh process, reduces it, and stores it under
// the name of its defect.
#pragma once

#include "campaign/lane.h"

typedef struct Intake Intake;

Intake *intake_new(const Lane *lane, GError **error);
void intake_free(Intake *intake);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Intake, intake_free)

// `suspicion` is the verdict that the worker's case in flight got on that target. Both calls are
// false only if the database cannot be written.
bool intake_suspicion(Intake *intake, const Case *test_case, unsigned target,
                      const Verdict *suspicion, GError **error);

// Replays one of the user's cases on each target, and takes in all that it finds.
bool intake_case(Intake *intake, const Case *test_case, GError **error);
