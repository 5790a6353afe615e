// A pass that erases unused instructions, and then those that only they used. It has a common
// mistake, which -DFIXED mends. docs/passes.md shows how irshake finds it.
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/Local.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

using namespace llvm;

#ifdef FIXED
using Candidate = WeakVH; // turns null when its instruction is erased
#else
// The mistake: an instruction can be on the list twice, and is read again after it is erased.
// Without a guard on freed memory that mostly goes unnoticed.
using Candidate = Value *;
#endif

#if LLVM_VERSION_MAJOR >= 23
struct Prune : OptionalPassInfoMixin<Prune> {
#else
struct Prune : PassInfoMixin<Prune> {
#endif
  static PreservedAnalyses run(Function &function, FunctionAnalysisManager & /*analyses*/) {
    SmallVector<Candidate, 16> candidates;
    for (Instruction &instruction : instructions(function))
      if (instruction.use_empty())
        candidates.emplace_back(&instruction);

    bool changed = false;
    while (!candidates.empty()) {
      Value *candidate = candidates.pop_back_val();
      auto *instruction = cast_or_null<Instruction>(candidate);
      if (!instruction || !isInstructionTriviallyDead(instruction))
        continue;
      for (Value *operand : instruction->operands())
        if (isa<Instruction>(operand))
          candidates.emplace_back(operand);
      instruction->eraseFromParent();
      changed = true;
    }
    return changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
};

// NOLINTNEXTLINE(readability-identifier-naming): LLVM's name
extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "prune", "1", [](PassBuilder &builder) {
            builder.registerPipelineParsingCallback(
                [](StringRef name, FunctionPassManager &passes, auto /*elements*/) {
                  if (name == "prune")
                    passes.addPass(Prune());
                  return name == "prune";
                });
          }};
}
