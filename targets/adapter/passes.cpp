// Runs a pass pipeline. It is a unit of its own, linked only where a case needs it: with it come
// all of LLVM's passes, which make the adapter several times as large.
#include "targets/adapter/reading.hpp"

#include "llvm/ADT/Any.h"
#include "llvm/Analysis/LazyCallGraph.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Passes/PassBuilder.h" // PassBuilder
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

namespace irshake {

// export: step_passes
using Plugin = std::function<void(PassBuilder &)>;
inline SkipReason step_passes(Module &module, StringRef text, ArrayRef<Plugin> plugins = {},
                              PassInstrumentationCallbacks *callbacks = nullptr) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder =
      first_way(callbacks, WAY(PassBuilder(module.getContext(), nullptr, {}, {}, it)),
                WAY(PassBuilder(nullptr, PipelineTuningOptions(), {}, it)));
  for (const Plugin &plugin : plugins)
    plugin(builder);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  ModulePassManager pipeline;
  if (Error error = builder.parsePassPipeline(pipeline, text))
    return error;
  pipeline.run(module, modules);
  return Error::success();
}

using PluginEntry = PassPluginLibraryInfo();

// What a pass has run on comes as an Any, or from 24 on as an IRUnitRef.
template <class Class, class Unit> static const Class *unit_as(const Unit &unit) {
  if constexpr (std::is_constructible_v<Unit, const Class *>) {
    const auto *const *held = any_cast<const Class *>(&unit);
    return held ? *held : nullptr;
  } else {
    return dyn_cast<Class>(unit);
  }
}

template <class Unit> static bool is_broken(const Unit &unit) {
  if (const auto *module = unit_as<Module>(unit))
    return verifyModule(*module);
  if (const auto *function = unit_as<Function>(unit))
    return verifyFunction(*function);
  if (const auto *loop = unit_as<Loop>(unit))
    return verifyFunction(*loop->getHeader()->getParent());
  const auto *component = unit_as<LazyCallGraph::SCC>(unit);
  return component && any_of(*component, [](const LazyCallGraph::Node &node) {
           return verifyFunction(node.getFunction());
         });
}

CallResult run_passes(Session &session, const Call &call) {
  // The pipeline stops after the first pass that leaves invalid IR, as the rest may not be fed it.
  bool stopped = false;
  bool always_verifies = false;
  PassInstrumentationCallbacks callbacks;
  callbacks.registerShouldRunOptionalPassCallback(
      [&](StringRef, const auto &) { return !stopped; });
  callbacks.registerBeforeNonSkippedPassCallback([&](StringRef name, const auto &) {
    if (!stopped)
      always_verifies = call.before_pass(call.context, name.data(), name.size());
  });
  callbacks.registerAfterPassCallback(
      [&](StringRef, const auto &unit, const PreservedAnalyses &preserved) {
        stopped = stopped || ((always_verifies || !preserved.areAllPreserved()) && is_broken(unit));
      });

  SmallVector<Plugin, 2> plugins;
  for (size_t i = 2; i < call.operand_count; i++) {
    PassPluginLibraryInfo plugin = object<PluginEntry>(call.operands[i].ref)();
    if (plugin.APIVersion != LLVM_PLUGIN_API_VERSION)
      return failure(session, "the plugin was built for another release of LLVM");
    if (plugin.RegisterPassBuilderCallbacks)
      plugins.emplace_back(plugin.RegisterPassBuilderCallbacks);
  }
  Error error = step_passes(*object<Module>(call.operands[0].ref), call.operands[1].text, plugins,
                            &callbacks);
  return error ? failure(session, toString(std::move(error))) : made();
}

} // namespace irshake
