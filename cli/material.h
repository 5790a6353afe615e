// Reads the options that say what generated cases are made of: --modules and --passes.
#pragma once

#include "campaign/case_generator.h"
#include "cli/passes.h"

// clang-format off
#define OPTIONS_MATERIAL \
  {"modules", "PATH", "Use this .ll or .bc file, or those in this folder, beside generated modules", 0}, \
  {"passes", "PIPELINE", "Run this pipeline, in opt's syntax, among the steps; repeat it for several. " \
   "'ready-made' stands for LLVM's own heavy users of cloning and RAUW", 0}, \
  {"load-pass-plugin", "FILE", "Load this plugin, whose passes --passes can then name", 0}
#define OPTIONS_ENGINE_MATERIAL \
  {"modules", "PATH", "For an engine's crash file: the --modules that the engine ran with", 0}, \
  {"passes", "PIPELINE", "Likewise, its --passes", 0}, OPTION_PLUGIN
// clang-format on

// Fills in a recipe for the loaded targets. Each unusable module is named on stderr and skipped.
bool material_read(const Invocation *invocation, const GPtrArray *targets, Recipe *recipe,
                   GError **error);
void material_free(Recipe *recipe);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recipe, material_free)
