// Inside a worker: records where it crashed or hung, and ends it.
#pragma once

#include "runner/flight.h"

// Loads the unwinder, which a signal handler could not do. Call it before forking.
void watchdog_prepare(void);

void watchdog_start(Flight *flight);
