// What the commands that generate cases make them from.
#pragma once

#include "campaign/trial.h"
#include "cli/command.h"

// clang-format off
#define OPTION_MODULES \
  {"modules", "PATH", "Use this .ll or .bc file, or those in this folder, beside generated modules", 0}
#define OPTION_ENGINE_MODULES \
  {"modules", "PATH", "For an engine's crash file: the --modules that the engine ran with", 0}
// clang-format on

// Fills in a recipe for the loaded targets. Each unusable module is named on stderr and skipped.
bool material_read(const Invocation *invocation, const GPtrArray *targets, Recipe *recipe,
                   GError **error);
void material_free(Recipe *recipe);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recipe, material_free)
