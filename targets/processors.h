// How many processes are worth running at once.
#pragma once

// The processors that this process may use: those in its affinity mask, or fewer if its control
// group or one above it has a CPU quota. At least 1.
unsigned processors_available();

// The tightest quota, rounded up to whole processors, or UINT_MAX. `self` stands for /proc/self.
unsigned processors_in_quota(const char *self);
