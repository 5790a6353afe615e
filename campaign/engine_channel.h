// The worker's side of harness/protocol.h: genomes come from an engine, and counters go back.
//
// A question stays in the socket until it is answered, and that happens when the next is wanted. So
// if a case kills its worker, the next worker answers, after the lane has taken in the finding.
#pragma once

#include "campaign/lane.h"

// False if there is no genome for a while. When the engine is gone, it also stops the campaign.
bool engine_channel_next(const Lane *lane, Genome *genome);

// Makes these FEEDBACK_COUNTERS counters the answer. Without this call the engine gets none.
void engine_channel_report(const Lane *lane, const uint8_t *counters);
