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

// Whether the options or the case, which may be NULL, need the adapter that runs passes.
bool passes_are_needed(const Invocation *invocation, const Case *test_case);

// Sets `passes` and the plugins of a target that is not yet loaded. The plugins are those of the
// command line: a case or a database never chooses one.
void passes_prepare(const Invocation *invocation, const Case *test_case, Target *target);

// Fails if a plugin of the command line cannot be read.
bool passes_check_plugins(const Invocation *invocation, GError **error);

// Ends the case before the first step that a runner refuses because of its plugin or its pipeline.
// What is left may be handed to opt or written as a program.
void passes_cut_at_refused(const Invocation *invocation, Case *test_case);

// Adds those of the pipelines, given as text, that all the loaded targets can build.
void passes_add_usable(const Invocation *invocation, const GPtrArray *targets,
                       const GPtrArray *pipelines, Transforms *transforms);

// Reads --passes. A pipeline that one of the loaded targets cannot build is an error, except in the
// ready-made set, which leaves it out.
bool passes_read(const Invocation *invocation, const GPtrArray *targets, Transforms *transforms,
                 GError **error);
