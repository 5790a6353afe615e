// The LLVM calls of each step. The adapter calls these functions (calls.hpp), and an exported
// program holds a copy of those that it uses (triage/export/calls.c).
//
// The parameters of step_MODEL follow its row in core/step_table.h: one for each operand, and then
// one with a default for each [clause]. A name for what the step makes has none, and stands first
// or last among the operands. No parameter's type may hold a comma.
//
//   Parameter                      Stands for
//   LLVMContext &, Linkers &       nothing in the row; the linkers serve the first operand
//   Module &                       a module
//   std::unique_ptr<Module> &&     a module that the step consumes
//   Function *, MDNode *, ...      an object of that class
//   TempMDNode, unique_value       a temporary or a detached instruction, which its slot gives up
//   ValueToValueMapTy *            a map that the case has, or a new one that it keeps
//   StringRef, unsigned            a name, a number
//   an enumeration                 one of the words a|b|c, which are in its order
//   ArrayRef<...>, ValuePairs      an operand or a clause that repeats
//   bool                           a keyword alone
//
//   Result                         Becomes
//   std::unique_ptr<Module>        a module; it may be Expected
//   Value *, unique_value          a handle
//   Metadata *, TempMDNode         a held node
//   Error, bool                    LLVM's refusal; true if it went to the diagnostic handler
//   SkipReason                     what this release cannot do
#pragma once

#include "targets/adapter/caller_side.hpp"

// clang-format off
#include "llvm/IR/Dominators.h" // DominatorTree
#include "llvm/Transforms/Utils/Cloning.h" // CloneModule CloneFunction CloneFunctionInto CloneBasicBlock InlineFunction
#include "llvm/Transforms/Utils/CodeExtractor.h" // CodeExtractor
#include "llvm/Transforms/Utils/SplitModule.h" // SplitModule
// clang-format on

namespace irshake {

// export: step_materialize
inline Error step_materialize(Module &module) {
  return module.materializeAll();
}

// export: step_new
inline std::unique_ptr<Module> step_new(LLVMContext &context) {
  return std::make_unique<Module>("", context);
}

// export: step_odr_types
inline void step_odr_types(LLVMContext &context) {
  context.enableDebugTypeODRUniquing();
}

// export: step_link
inline bool step_link(Linkers &linkers, Module &destination, std::unique_ptr<Module> &&source,
                      bool only_needed = false, bool overrides = false, bool fresh = false,
                      bool internalize = false) {
  unsigned flags = (only_needed ? Linker::LinkOnlyNeeded : Linker::None) |
                   (overrides ? Linker::OverrideFromSrc : Linker::None);
  auto *callback = internalize ? internalizeLinked : nullptr;
  linkers.mover.reset();
  if (fresh) {
    linkers.linker.reset();
    return Linker::linkModules(destination, std::move(source), flags, callback);
  }
  if (!linkers.linker)
    linkers.linker = std::make_unique<Linker>(destination);
  return linkers.linker->linkInModule(std::move(source), flags, callback);
}

// export: step_move_globals
inline Error step_move_globals(Linkers &linkers, Module &destination,
                               std::unique_ptr<Module> &&source, ArrayRef<GlobalValue *> globals,
                               bool is_import = false) {
  linkers.linker.reset();
  if (!linkers.mover)
    linkers.mover = std::make_unique<IRMover>(destination);
  return linkers.mover->move(
      std::move(source), globals, [](GlobalValue &, const IRMover::ValueAdder &) {}, is_import);
}

// export: step_move_module
inline SkipReason step_move_module(Module &source, Module &destination) {
  return first_way(destination, WAY(it.operator=(std::move(source)), Error::success()),
                   WAY(errorWith("this release cannot move-assign a module")));
}

// export: step_clone_module
inline std::unique_ptr<Module> step_clone_module(Module &module,
                                                 ArrayRef<GlobalValue *> without = {},
                                                 ValueToValueMapTy *kept_map = nullptr) {
  if (without.empty())
    return kept_map ? CloneModule(module, *kept_map) : CloneModule(module);
  ValueToValueMapTy own_map;
  return CloneModule(module, kept_map ? *kept_map : own_map,
                     [&](const GlobalValue *global) { return !is_contained(without, global); });
}

// export: step_round_trip
inline Expected<std::unique_ptr<Module>> step_round_trip(Module &module, bool bitcode = false) {
  if (bitcode)
    return parseBitcodeFile(*bitcodeOf(module), module.getContext());
  SMDiagnostic error;
  if (auto copy = parseText(textOf(module), module.getContext(), error))
    return copy;
  return errorWith(error.getMessage());
}

// export: step_clone_function
inline void step_clone_function(Function *original, StringRef name, ValuePairs mapped = {},
                                ValueToValueMapTy *kept_map = nullptr) {
  ValueToValueMapTy own_map;
  CloneFunction(original, filled(kept_map ? *kept_map : own_map, mapped))->setName(name);
}

// export: step_clone_into
// Returns how many returns CloneFunctionInto has listed.
inline size_t step_clone_into(Function *original, Module &destination, StringRef name,
                              ValuePairs mapped = {}, TypeMapper types = {},
                              ValueToValueMapTy *kept_map = nullptr) {
  ValueToValueMapTy own_map;
  ValueToValueMapTy &map = filled(kept_map ? *kept_map : own_map, mapped);
  Function *clone = declareClone(original, destination, name, map, types.get());
  auto changes = !mapped.empty() || types ? CloneFunctionChangeType::GlobalChanges
                                          : CloneFunctionChangeType::LocalChangesOnly;
  if (&destination != original->getParent()) {
    changes = CloneFunctionChangeType::DifferentModule;
    for (GlobalValue &global : original->getParent()->global_values())
      if (GlobalValue *namesake = destination.getNamedValue(global.getName()))
        map.insert({&global, namesake});
  }
  SmallVector<ReturnInst *, 8> returns;
  CloneFunctionInto(clone, original, map, changes, returns, "", nullptr, types.get());
  return returns.size();
}

// export: step_clone_block
inline void step_clone_block(BasicBlock *original, bool replace = false) {
  ValueToValueMapTy map;
  BasicBlock *clone = CloneBasicBlock(original, map, "", original->getParent());
  remapInstructionsInBlocks(SmallVector<BasicBlock *, 1>{clone}, map);
  if (replace) {
    for (auto [old_instruction, new_instruction] : zip(*original, *clone))
      old_instruction.replaceAllUsesWith(&new_instruction);
    original->replaceAllUsesWith(clone);
    original->eraseFromParent();
  }
}

// export: step_inline
inline Error step_inline(CallBase *call) {
  InlineFunctionInfo info;
  InlineResult result = InlineFunction(*call, info);
  return result.isSuccess() ? Error::success() : errorWith(result.getFailureReason());
}

// export: step_rauw
inline void step_rauw(Value *value, Value *replacement) {
  value->replaceAllUsesWith(replacement);
}

// export: step_replace_if
inline void step_replace_if(Value *value, Value *replacement, Function *scope = nullptr) {
  value->replaceUsesWithIf(replacement, [&](Use &use) {
    auto *instruction = dyn_cast<Instruction>(use.getUser());
    return use.getUser() != replacement &&
           (!scope || (instruction && instruction->getFunction() == scope));
  });
}

// export: step_erase
inline void step_erase(Value *value) {
  if (auto *global = dyn_cast<GlobalValue>(value)) {
    global->removeDeadConstantUsers();
    global->eraseFromParent();
  } else if (auto *block = dyn_cast<BasicBlock>(value)) {
    block->eraseFromParent();
  } else {
    cast<Instruction>(value)->eraseFromParent();
  }
}

// export: step_delete_body
inline void step_delete_body(Function *function) {
  function->deleteBody();
}

// export: step_sweep
inline void step_sweep(Constant *constant) {
  constant->removeDeadConstantUsers();
}

// export: step_map_set
template <class Map> // a ValueMap or a DenseMap
inline void step_map_set(Map &map, Value *key, Value *value) {
  map[static_cast<typename Map::key_type>(key)] = value;
}

// export: step_map_value
inline Value *step_map_value(Value *value, ValuePairs mapped = {}, ValuePairs materialized = {},
                             ValueToValueMapTy *map = nullptr, bool no_module_changes = false,
                             bool ignore_missing_locals = false,
                             bool null_missing_globals = false) {
  RemapFlags flags = (no_module_changes ? RF_NoModuleLevelChanges : RF_None) |
                     (ignore_missing_locals ? RF_IgnoreMissingLocals : RF_None) |
                     (null_missing_globals ? RF_NullMapMissingGlobalValues : RF_None);
  return ListMapper(map, mapped, materialized, flags).mapper.mapValue(*value);
}

// export: step_map_metadata
inline Metadata *step_map_metadata(Metadata *node, ValuePairs mapped = {},
                                   ValuePairs materialized = {}, ValueToValueMapTy *map = nullptr,
                                   bool no_module_changes = false, bool reuse_distinct = false,
                                   bool null_missing_globals = false) {
  RemapFlags flags = (no_module_changes ? RF_NoModuleLevelChanges : RF_None) |
                     (reuse_distinct ? RF_ReuseAndMutateDistinctMDs : RF_None) |
                     (null_missing_globals ? RF_NullMapMissingGlobalValues : RF_None);
  return ListMapper(map, mapped, materialized, flags).mapper.mapMetadata(*node);
}

// export: step_remap
inline void step_remap(Function *function, ValuePairs mapped = {}, ValuePairs materialized = {},
                       ValueToValueMapTy *map = nullptr, bool no_module_changes = false,
                       bool reuse_distinct = false) {
  RemapFlags flags = RF_IgnoreMissingLocals |
                     (no_module_changes ? RF_NoModuleLevelChanges : RF_None) |
                     (reuse_distinct ? RF_ReuseAndMutateDistinctMDs : RF_None);
  ListMapper(map, mapped, materialized, flags).mapper.remapFunction(*function);
}

// export: step_md_node
inline Metadata *step_md_node(LLVMContext &context, ArrayRef<Metadata *> operands,
                              bool distinct = false) {
  return distinct ? MDTuple::getDistinct(context, operands) : MDTuple::get(context, operands);
}

// export: step_md_temp
inline TempMDNode step_md_temp(LLVMContext &context, ArrayRef<Metadata *> operands) {
  return MDTuple::getTemporary(context, operands);
}

// export: step_md_clone
inline TempMDNode step_md_clone(MDNode *node) {
  return node->clone();
}

// export: step_md_set
inline void step_md_set(MDNode *node, unsigned index, Metadata *operand) {
  node->replaceOperandWith(index, operand);
}

// export: step_md_attach
inline void step_md_attach(Value *owner, StringRef kind, MDNode *node) {
  if (auto *instruction = dyn_cast<Instruction>(owner))
    instruction->setMetadata(kind, node);
  else
    cast<GlobalObject>(owner)->setMetadata(kind, node);
}

// export: step_md_name
inline void step_md_name(Module &module, StringRef name, MDNode *node) {
  module.getOrInsertNamedMetadata(name)->addOperand(node);
}

// export: step_md_replace
inline void step_md_replace(TempMDNode temporary, MDNode *node) {
  temporary->replaceAllUsesWith(node);
}

// export: step_md_finish
inline void step_md_finish(TempMDNode temporary, bool uniqued = false, bool distinct = false) {
  if (uniqued)
    MDNode::replaceWithUniqued(std::move(temporary));
  else if (distinct)
    MDNode::replaceWithDistinct(std::move(temporary));
  else
    MDNode::replaceWithPermanent(std::move(temporary));
}

// export: step_md_resolve
inline void step_md_resolve(MDNode *node) {
  node->resolveCycles();
}

// export: step_clone_instruction
inline unique_value step_clone_instruction(Instruction *original) {
  return unique_value(original->clone());
}

// export: step_insert
inline void step_insert(unique_value clone, Instruction *place) {
  auto *instruction = cast<Instruction>(clone.release());
#if LLVM_VERSION_MAJOR >= 19 // both branches compile in the releases around it
  instruction->insertBefore(*place->getParent(), place->getIterator());
#else
  instruction->insertBefore(place);
#endif
}

// export: step_replace_operand
inline void step_replace_operand(User *user, Value *operand, Value *replacement) {
  user->replaceUsesOfWith(operand, replacement);
}

// export: step_extract
inline void step_extract(BasicBlock *block, bool dominated = false, bool aggregate = false) {
  Function &function = *block->getParent();
  DominatorTree dominators(function);
  SmallVector<BasicBlock *, 8> region = {block};
  if (dominated)
    dominators.getDescendants(block, region);
  CodeExtractor(region, &dominators, aggregate)
      .extractCodeRegion(CodeExtractorAnalysisCache(function));
}

// export: step_split
inline std::unique_ptr<Module> step_split(Module &module, bool second = false,
                                          bool keep_locals = false) {
  SmallVector<std::unique_ptr<Module>, 2> parts;
  SplitModule(
      module, 2, [&](std::unique_ptr<Module> part) { parts.push_back(std::move(part)); },
      keep_locals);
  return std::move(parts[second]);
}

// export: step_copy_context
// The copy comes back, since values of two contexts can neither be compared nor used together.
inline Expected<std::unique_ptr<Module>> step_copy_context(Module &module) {
  LLVMContext second_context;
  if (module.getContext().isODRUniquingDebugTypes()) // it changes what a reader's verifier accepts
    second_context.enableDebugTypeODRUniquing();
  auto copy = parseBitcodeFile(*bitcodeOf(module), second_context);
  if (!copy)
    return copy.takeError();
  return parseBitcodeFile(*bitcodeOf(**copy), module.getContext());
}

// export: step_set_name
inline void step_set_name(Value *value, StringRef name = {}, Value *namesake = nullptr) {
  value->setName(namesake ? namesake->getName() : name);
}

// export: step_take_name
inline void step_take_name(Value *taker, Value *giver) {
  taker->takeName(giver);
}

// export: step_set_linkage
inline void step_set_linkage(GlobalValue *global, GlobalValue::LinkageTypes linkage) {
  global->setLinkage(linkage);
}

// export: step_splice
inline void step_splice(BasicBlock *first, Function *destination) {
  Function *source = first->getParent();
  auto begin = first->getIterator();
  first_way(*destination, WAY(it.splice(it.end(), source, begin, source->end())),
            WAY(it.getBasicBlockList().splice(
                it.end(), static_cast<decltype(&it)>(source)->getBasicBlockList(), begin,
                source->end())));
}

// export: step_splice_body
inline void step_splice_body(Function *old) {
  Function *fresh = Function::Create(old->getFunctionType(), old->getLinkage(),
                                     old->getAddressSpace(), "", old->getParent());
  fresh->copyAttributesFrom(old);
  fresh->copyMetadata(old, 0);
  fresh->setComdat(old->getComdat());
  fresh->takeName(old);
  step_splice(&old->front(), fresh);
  for (auto [old_argument, argument] : zip(old->args(), fresh->args())) {
    old_argument.replaceAllUsesWith(&argument);
    argument.takeName(&old_argument);
  }
  old->replaceAllUsesWith(fresh);
  old->eraseFromParent();
}

} // namespace irshake
