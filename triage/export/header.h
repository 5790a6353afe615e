// What the header of an exported case says.
#pragma once

#include "triage/export.h"

// "Fails on LLVM 13-16; passes on 17-22."
char *header_releases(const Evidence *evidence);

// A copy of the case with its header filled in. What the old header says of releases that were not
// tried stays, and so do its own words for `expected` and `observed`.
Case *header_fill(const Evidence *evidence);
