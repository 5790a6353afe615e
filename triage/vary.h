// Makes the siblings of a case: the cases that a fix for it may have missed.
#pragma once

#include "core/case.h"
#include "core/random.h"

// A variant is no larger than these, or than its original if that is larger.
enum { VARY_MAX_BYTES = 32 << 10, VARY_MAX_STEPS = 40 };

// Returns a new case without a header, which differs from `original` by a few mutations of its
// modules or steps. Some take an entity from `donor`, which may be NULL. Most variants are valid
// wherever the original is; the runner tells which. Any text is accepted, and comes back unchanged
// if no mutation fits it. The result depends only on the arguments.
Case *case_vary(const Case *original, const Case *donor, Random *random);
