// What the header of an exported case says.
#pragma once

#include "triage/export.h"

// "LLVM 22.1.8" for a stock release; else such as "a patched LLVM 22.1.8 (my-fix)".
char *header_build(const Target *target);

// "Fails on LLVM 13-16; passes on 17-22." A failing build that is not stock is named first.
char *header_releases(const Evidence *evidence);
