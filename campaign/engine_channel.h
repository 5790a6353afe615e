// The worker's side of harness/protocol.h: genomes come from an engine, and counters go back.
//
// An input stays in the socket until it is answered, just before the next one is read. So if a case
// kills its worker, the next worker answers, after the lane has triaged the crash.
#pragma once

#include "campaign/lane.h"

// False if there is no genome for a while. When the engine is gone, it also stops the campaign.
bool engine_channel_next(const Lane *lane, Genome *genome);

// Puts the FEEDBACK_COUNTERS counters into the answer. Without this call the engine gets no
// coverage.
void engine_channel_report(const Lane *lane, const uint8_t *counters);
