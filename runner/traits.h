// Probes which intended changes (core/trait_table.h) an LLVM has, where its version does not tell.
#pragma once

#include "targets/target.h"

// Corrects the traits of a loaded target by probing, if it is a development version or newer than
// irshake knows. A release is not probed. An overlay has the traits of its base, so a patch that
// undoes an intended change is a finding.
bool traits_settle(Target *target, GError **error);
// target_load and then traits_settle, unless the target is loaded already.
bool traits_load_target(Target *target, GError **error);

// Runs the probes of the doubtful traits on a loaded target, in a worker, and returns all its
// traits. A trait of behaviour is flipped only if its probe has a finding and passes with the other
// value. So a new kind of fault is never taken for a trait.
Traits traits_probe(const Target *target, const Traits *doubtful);
