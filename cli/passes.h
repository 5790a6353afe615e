// The options --passes and --load-pass-plugin, and what a case with passes asks of a target.
#pragma once

#include "cli/command.h"
#include "core/case.h"
#include "generators/steps.h"
#include "targets/target.h"

// clang-format off
#define OPTION_PLUGIN \
  {"load-pass-plugin", "FILE", "Load this pass plugin, in place of any that a case names", 0}
// clang-format on

// Makes the case's `passes` steps name the plugins of the command line, if there are any.
void passes_name_plugins(const Invocation *invocation, Case *test_case);

// Sets what a target that is not yet loaded needs for the options, and for a case, which may be
// NULL. Only a case that is `trusted`, as one from the user's database is, gets its own plugins.
void passes_equip(const Invocation *invocation, const Case *test_case, bool trusted,
                  Target *target);

// Reads --passes. It is an error if one of the loaded targets cannot build a pipeline, but that
// such a pipeline is left out of the ready-made set.
bool passes_read(const Invocation *invocation, const GPtrArray *targets, Transforms *transforms,
                 GError **error);
