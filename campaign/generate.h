// One case from one genome, for `irshake generate` and for the engines' inputs.
#pragma once

#include "campaign/case_generator.h"

// Runs the genome in a worker, since its steps are chosen on the live graph. The case ends early if
// it meets a defect. NULL only if the worker dies before its first step.
Case *generate_case(const Target *target, const Recipe *recipe, const Genome *genome);
