// Runs a pass pipeline. It is a unit of its own, linked only where a case needs it: with it come
// all of LLVM's passes, which make the adapter several times as large.
#include "targets/adapter/reading.hpp"

#include "llvm/Analysis/LazyCallGraph.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Passes/PassBuilder.h"
#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

namespace irshake {

using PluginEntry = PassPluginLibraryInfo();

static bool is_broken(const Any &unit) {
  if (const auto *const *module = any_cast<const Module *>(&unit))
    return verifyModule(**module);
  if (const auto *const *function = any_cast<const Function *>(&unit))
    return verifyFunction(**function);
  if (const auto *const *loop = any_cast<const Loop *>(&unit))
    return verifyFunction(*(*loop)->getHeader()->getParent());
  const auto *const *component = any_cast<const LazyCallGraph::SCC *>(&unit);
  return component && any_of(**component, [](const LazyCallGraph::Node &node) {
           return verifyFunction(node.getFunction());
         });
}

CallResult run_passes(Session &session, const Call &call) {
  // The pipeline stops after the first pass that leaves invalid IR, as the rest may not be fed it.
  bool stopped = false;
  bool always_verifies = false;
  PassInstrumentationCallbacks callbacks;
  callbacks.registerShouldRunOptionalPassCallback([&](StringRef, const Any &) { return !stopped; });
  callbacks.registerBeforeNonSkippedPassCallback([&](StringRef name, const Any &) {
    if (!stopped)
      always_verifies = call.before_pass(call.context, name.data(), name.size());
  });
  callbacks.registerAfterPassCallback(
      [&](StringRef, const Any &unit, const PreservedAnalyses &preserved) {
        stopped = stopped || ((always_verifies || !preserved.areAllPreserved()) && is_broken(unit));
      });

  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder(nullptr, PipelineTuningOptions(), {}, &callbacks);
  for (size_t i = 2; i < call.operand_count; i++) {
    PassPluginLibraryInfo plugin = object<PluginEntry>(call.operands[i].ref)();
    if (plugin.APIVersion != LLVM_PLUGIN_API_VERSION)
      return failure(session, "the plugin was built for another release of LLVM");
    if (plugin.RegisterPassBuilderCallbacks)
      plugin.RegisterPassBuilderCallbacks(builder);
  }
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  ModulePassManager pipeline;
  if (Error error = builder.parsePassPipeline(pipeline, call.operands[1].text))
    return failure(session, toString(std::move(error)));
  pipeline.run(*object<Module>(call.operands[0].ref), modules);
  return made();
}

} // namespace irshake
