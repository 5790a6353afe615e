// Folds steps that only build the input into the modules' text.
#pragma once

#include "triage/reduce/search.h"

// Replaces a step, and those that lead to it, with loads of the modules that LLVM then holds.
void fold_steps(Search *search);
