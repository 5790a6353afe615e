// Finds out which intended changes an LLVM has, where its version does not say.
#pragma once

#include "targets/target.h"

// Corrects the traits of a loaded target by probing, if it is a development version, or newer
// than irshake knows. A release is taken at its word, and an overlay has the traits of its base: a
// patch that undoes an intended change is a finding.
bool traits_settle(Target *target, GError **error);
// target_load and then traits_settle, unless the target is loaded already.
bool traits_load_target(Target *target, GError **error);

// Runs the probes of the doubtful traits on a loaded target, in a worker, and returns all its
// traits. A behaviour keeps the value in target->traits, unless the model objects to what LLVM does
// and the other value removes the objection. So a new kind of fault is never taken for a trait.
Traits traits_probe(const Target *target, const Traits *doubtful);
