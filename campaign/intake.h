// Takes in a lane's suspicions: confirms each alone in a fresh process, stores it, and reduces it.
#pragma once

#include "campaign/lane.h"

typedef struct Intake Intake;

Intake *intake_new(const Lane *lane, GError **error);
void intake_free(Intake *intake);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Intake, intake_free)

// `suspicion` is the verdict that `test_case` got on that target. `history` is what ran before it
// in its process, oldest first, or NULL. False only if the database cannot be written.
bool intake_suspicion(Intake *intake, const Case *test_case, unsigned target,
                      const Verdict *suspicion, const GPtrArray *history, GError **error);

// The verdict lasts until the next call.
const Verdict *intake_replay(Intake *intake, const Case *test_case, unsigned target);

// Replays a stored case on each target, and takes in what it finds.
bool intake_case(Intake *intake, const Case *test_case, GError **error);

// Reduces the findings that are waiting, as far as the lane's share of time for that allows.
bool intake_reduce(Intake *intake, GError **error);
