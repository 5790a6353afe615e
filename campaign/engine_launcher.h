// The process that runs libFuzzer or AFL++ for one lane. However the lane ends, it stops the
// engine, waits for all that the engine has started, and removes the engine's files.
#pragma once

#include "campaign/lane.h"

// Sets lane->channel, and starts libFuzzer or AFL++ unless the user has started it. An engine that
// fails later closes the channel, and leaves the reason in the lane's state.
bool launcher_start(Lane *lane, GError **error);
void launcher_stop(const Lane *lane);
