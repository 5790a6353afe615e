// The LLVM calls behind each step.
#pragma once

#include "targets/adapter/reading.hpp"
#include "targets/adapter/slots.hpp"

#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"
#include "llvm/Transforms/Utils/SplitModule.h"

namespace irshake {

// Null in an adapter that was linked without passes.cpp.
__attribute__((weak)) CallResult run_passes(Session &session, const Call &call);

class Caller {
  Session &session;
  const Call &call;
  ArrayRef<CallOperand> operands;

  bool has(Keyword keyword) const { return call.keywords >> keyword & 1; }
  template <class Class> Class *at(size_t index) const {
    return object<Class>(operands[index].ref);
  }
  StringRef name(size_t index) const { return {operands[index].text, operands[index].length}; }
  SmallVector<Ref, 8> clause(Keyword keyword, size_t first = 0) const {
    SmallVector<Ref, 8> refs;
    for (const CallOperand &operand : operands.drop_front(first))
      if (operand.clause == keyword)
        refs.push_back(operand.ref);
    return refs;
  }
  template <class Map> void fill(Map &map, Keyword keyword) const {
    auto refs = clause(keyword);
    for (size_t i = 0; i < refs.size(); i += 2)
      map[object<Value>(refs[i])] = object<Value>(refs[i + 1]);
  }
  template <class Made, class... Arguments> CallResult make(Arguments &&...arguments) {
    return made(session.keep(std::make_unique<Made>(std::forward<Arguments>(arguments)...)));
  }
  CallResult keep_if_asked(std::unique_ptr<ValueMapSlot> map, Ref module = 0) {
    if (has(KEYWORD_KEEP_MAP))
      return {false, "", 0, module, session.keep(std::move(map)), 0};
    return made(module);
  }

  CallResult finish_link(bool failed) {
    if (!failed && !session.diagnosed_error)
      return made();
    session.take(at<Module>(0));
    return failure(session, session.message);
  }

  // Runs `action` with the map, the flags and the materializer that the step asks for.
  template <class Action> auto with_mapper(unsigned flags, Action action) {
    ValueToValueMapTy own_map;
    ValueToValueMapTy &map =
        has(KEYWORD_USING) ? *object<Slot>(clause(KEYWORD_USING)[0])->value_map() : own_map;
    fill(map, KEYWORD_MAP);
    ListMaterializer materializer;
    fill(materializer.values, KEYWORD_MATERIALIZE);
    flags |= (has(KEYWORD_NO_MODULE_CHANGES) ? RF_NoModuleLevelChanges : RF_None) |
             (has(KEYWORD_IGNORE_MISSING_LOCALS) ? RF_IgnoreMissingLocals : RF_None) |
             (has(KEYWORD_REUSE_DISTINCT) ? RF_ReuseAndMutateDistinctMDs : RF_None) |
             (has(KEYWORD_NULL_MISSING_GLOBALS) ? RF_NullMapMissingGlobalValues : RF_None);
    ValueMapper mapper(map, static_cast<RemapFlags>(flags), nullptr, &materializer);
    return action(mapper);
  }

  SmallVector<Metadata *, 8> node_operands() const {
    SmallVector<Metadata *, 8> elements;
    for (Ref ref : clause(KEYWORD_NONE, 1))
      elements.push_back(as_metadata(ref));
    return elements;
  }

public:
  Caller(Session &current, const Call &made_call)
      : session(current), call(made_call), operands(call.operands, call.operand_count) {}

  CallResult call_load() { return load_text(session, name(0)); }

  CallResult call_materialize() {
    Error error = at<Module>(0)->materializeAll();
    return error ? failure(session, toString(std::move(error))) : made();
  }

  CallResult call_new() { return make<Module>("", session.context); }

  CallResult call_drop() {
    session.take(at<Module>(0));
    return made();
  }

  CallResult call_odr_types() {
    session.context.enableDebugTypeODRUniquing();
    return made();
  }

  CallResult call_link() {
    OwnedModule &destination = *session.owner(at<Module>(0));
    destination.mover.reset();
    unsigned flags = (has(KEYWORD_ONLY_NEEDED) ? Linker::LinkOnlyNeeded : Linker::None) |
                     (has(KEYWORD_OVERRIDE) ? Linker::OverrideFromSrc : Linker::None);
    std::function<void(Module &, const StringSet<> &)> callback;
    if (has(KEYWORD_INTERNALIZE))
      callback = internalize;
    if (has(KEYWORD_FRESH)) {
      destination.linker.reset();
      return finish_link(
          Linker::linkModules(*destination.module, session.take(at<Module>(1)), flags, callback));
    }
    if (!destination.linker)
      destination.linker = std::make_unique<Linker>(*destination.module);
    return finish_link(
        destination.linker->linkInModule(session.take(at<Module>(1)), flags, callback));
  }

  CallResult call_move_globals() {
    OwnedModule &destination = *session.owner(at<Module>(0));
    destination.linker.reset();
    if (!destination.mover)
      destination.mover = std::make_unique<IRMover>(*destination.module);
    SmallVector<GlobalValue *, 8> globals;
    for (size_t i = 2; i < operands.size(); i++) // a lazy module's globals are known by name only
      globals.push_back(operands[i].ref ? at<GlobalValue>(i)
                                        : at<Module>(1)->getNamedValue(name(i)));
    Error error = destination.mover->move(
        session.take(at<Module>(1)), globals, [](GlobalValue &, const IRMover::ValueAdder &) {},
        has(KEYWORD_IMPORT));
    bool failed = static_cast<bool>(error);
    if (failed)
      session.message = toString(std::move(error));
    return finish_link(failed);
  }

  CallResult call_move_module() {
    for (const NamedMDNode &named : at<Module>(1)->named_metadata())
      session.retired_names.push_back(named.getName().str());
    // The model asks for this step only where Module has a move assignment.
    OR_ZERO(*at<Module>(1), it = std::move(*at<Module>(0)));
    return made();
  }

  CallResult call_clone_module() {
    if (!call.keywords)
      return made(session.keep(CloneModule(*at<Module>(0))));
    auto slot = std::make_unique<ValueMapSlot>();
    auto refused = clause(KEYWORD_WITHOUT);
    auto filter = [&](const GlobalValue *global) {
      return !is_contained(refused, session.ref(global));
    };
    Ref clone = session.keep(has(KEYWORD_WITHOUT) ? CloneModule(*at<Module>(0), slot->map, filter)
                                                  : CloneModule(*at<Module>(0), slot->map));
    return keep_if_asked(std::move(slot), clone);
  }

  CallResult call_round_trip() {
    if (!has(KEYWORD_BITCODE))
      return load_text(session, as_text(*at<Module>(0)));
    return keep_read(session, parseBitcodeFile(*bitcodeOf(*at<Module>(0)), session.context));
  }

  CallResult call_clone_function() {
    auto slot = std::make_unique<ValueMapSlot>();
    fill(slot->map, KEYWORD_MAP);
    CloneFunction(at<Function>(0), slot->map)->setName(name(1));
    return keep_if_asked(std::move(slot));
  }

  CallResult call_clone_into() {
    auto *original = at<Function>(0);
    auto *destination = at<Module>(1);
    auto slot = std::make_unique<ValueMapSlot>();
    ValueToValueMapTy &map = slot->map;
    fill(map, KEYWORD_MAP);
    std::unique_ptr<Retyper> retyper;
    if (has(KEYWORD_RETYPE))
      retyper =
          std::make_unique<Retyper>(object<GlobalValue>(clause(KEYWORD_RETYPE)[0])->getValueType(),
                                    object<GlobalValue>(clause(KEYWORD_RETYPE)[1])->getValueType());
    Function *clone = declareClone(original, *destination, name(2), map, retyper.get());
    auto changes = has(KEYWORD_MAP) || has(KEYWORD_RETYPE)
                       ? CloneFunctionChangeType::GlobalChanges
                       : CloneFunctionChangeType::LocalChangesOnly;
    if (destination != original->getParent()) {
      changes = CloneFunctionChangeType::DifferentModule;
      mapGlobalsByName(*original->getParent(), *destination, map);
    }
    SmallVector<ReturnInst *, 8> returns;
    CloneFunctionInto(clone, original, map, changes, returns, "", nullptr, retyper.get());
    CallResult result = keep_if_asked(std::move(slot));
    result.listed_returns = returns.size();
    return result;
  }

  CallResult call_clone_block() {
    auto *original = at<BasicBlock>(0);
    ValueToValueMapTy map;
    BasicBlock *clone = CloneBasicBlock(original, map, "", original->getParent());
    remapInstructionsInBlocks(SmallVector<BasicBlock *, 1>{clone}, map);
    if (has(KEYWORD_REPLACE)) {
      for (auto [old_instruction, new_instruction] : zip(*original, *clone))
        old_instruction.replaceAllUsesWith(&new_instruction);
      original->replaceAllUsesWith(clone);
      original->eraseFromParent();
    }
    return made();
  }

  CallResult call_inline() {
    InlineFunctionInfo info;
    InlineResult result = InlineFunction(*at<CallBase>(0), info);
    return result.isSuccess() ? made() : failure(session, result.getFailureReason());
  }

  CallResult call_rauw() {
    at<Value>(0)->replaceAllUsesWith(at<Value>(1));
    return made();
  }

  CallResult call_replace_if() {
    at<Value>(0)->replaceUsesWithIf(at<Value>(1), [&](Use &use) {
      auto *instruction = dyn_cast<Instruction>(use.getUser());
      return use.getUser() != at<Value>(1) &&
             (!has(KEYWORD_IN) || (instruction && instruction->getFunction() == at<Value>(2)));
    });
    return made();
  }

  CallResult call_erase() {
    eraseValue(at<Value>(0));
    return made();
  }

  CallResult call_delete_body() {
    at<Function>(0)->deleteBody();
    return made();
  }

  CallResult call_sweep() {
    at<Constant>(0)->removeDeadConstantUsers();
    return made();
  }

  CallResult call_hold() {
    auto *value = at<Value>(1);
    return has(KEYWORD_WEAK)        ? make<HandleSlot<WeakVH, CODE_WEAK>>(value)
           : has(KEYWORD_TRACKING)  ? make<HandleSlot<TrackingVH<Value>, CODE_TRACKING>>(value)
           : has(KEYWORD_ASSERTING) ? make<HandleSlot<AssertingVH<Value>, CODE_ASSERTING>>(value)
           : has(KEYWORD_CALLBACK)  ? make<HandleSlot<CountingHandle, CODE_CALLBACK>>(value)
                                    : make<TrackingSlot>(value);
  }

  CallResult call_release() {
    erase_if(session.slots, [&](auto &slot) { return slot.get() == at<Slot>(0); });
    return made();
  }

  CallResult call_map_new() {
    if (has(KEYWORD_NO_FOLLOW))
      return make<MapSlot<ValueMap<Value *, WeakTrackingVH, NoFollow>, CODE_NO_FOLLOW_MAP>>();
    if (has(KEYWORD_FUNCTION_KEYS))
      return make<MapSlot<ValueMap<Function *, WeakTrackingVH>, CODE_FUNCTION_MAP>>();
    return has(KEYWORD_RAW) ? make<MapSlot<DenseMap<Value *, Value *>, CODE_RAW_MAP>>()
                            : make<ValueMapSlot>();
  }

  CallResult call_map_set() {
    at<Slot>(0)->set(at<Value>(1), at<Value>(2));
    return made();
  }

  CallResult call_map_value() {
    return make<TrackingSlot>(
        with_mapper(RF_None, [&](ValueMapper &mapper) { return mapper.mapValue(*at<Value>(1)); }));
  }

  CallResult call_map_metadata() {
    return make<NodeSlot>(with_mapper(
        RF_None, [&](ValueMapper &mapper) { return mapper.mapMetadata(*at<Metadata>(1)); }));
  }

  CallResult call_remap() {
    with_mapper(RF_IgnoreMissingLocals,
                [&](ValueMapper &mapper) { mapper.remapFunction(*at<Function>(0)); });
    return made();
  }

  CallResult call_md_node() {
    return make<NodeSlot>(has(KEYWORD_DISTINCT)
                              ? MDTuple::getDistinct(session.context, node_operands())
                              : MDTuple::get(session.context, node_operands()));
  }

  CallResult call_md_temp() {
    return make<NodeSlot>(MDTuple::getTemporary(session.context, node_operands()));
  }

  CallResult call_md_clone() { return make<NodeSlot>(at<MDNode>(1)->clone()); }

  CallResult call_md_set() {
    at<MDNode>(0)->replaceOperandWith(operands[1].number, as_metadata(operands[2].ref));
    return made();
  }

  CallResult call_md_attach() {
    attach(at<Value>(0), name(1), at<MDNode>(2));
    return made();
  }

  CallResult call_md_name() {
    at<Module>(0)->getOrInsertNamedMetadata(name(1))->addOperand(at<MDNode>(2));
    return made();
  }

  CallResult call_md_replace() {
    at<NodeSlot>(0)->take_temporary()->replaceAllUsesWith(at<MDNode>(1));
    return made();
  }

  CallResult call_md_finish() {
    TempMDNode temporary = at<NodeSlot>(0)->take_temporary();
    if (has(KEYWORD_UNIQUED))
      MDNode::replaceWithUniqued(std::move(temporary));
    else if (has(KEYWORD_DISTINCT))
      MDNode::replaceWithDistinct(std::move(temporary));
    else
      MDNode::replaceWithPermanent(std::move(temporary));
    return made();
  }

  CallResult call_md_resolve() {
    at<MDNode>(0)->resolveCycles();
    return made();
  }

  CallResult call_clone_instruction() { return make<CloneSlot>(at<Instruction>(1)->clone()); }

  CallResult call_insert() {
    auto *slot = at<CloneSlot>(0);
    insertBefore(slot->detached(), at<Instruction>(1));
    slot->handle = slot->owned.release();
    return made();
  }

  CallResult call_replace_operand() {
    at<User>(0)->replaceUsesOfWith(at<Value>(1), at<Value>(2));
    return made();
  }

  CallResult call_passes() {
    return run_passes ? run_passes(session, call) : failure(session, "the adapter has no passes");
  }

  CallResult call_extract() {
    Function &function = *at<BasicBlock>(0)->getParent();
    DominatorTree dominators(function);
    SmallVector<BasicBlock *, 8> region = {at<BasicBlock>(0)};
    if (has(KEYWORD_DOMINATED))
      dominators.getDescendants(at<BasicBlock>(0), region);
    CodeExtractor(region, &dominators, has(KEYWORD_AGGREGATE))
        .extractCodeRegion(CodeExtractorAnalysisCache(function));
    return made();
  }

  CallResult call_split() {
    SmallVector<std::unique_ptr<Module>, 2> parts;
    SplitModule(
        *at<Module>(0), 2, [&](std::unique_ptr<Module> part) { parts.push_back(std::move(part)); },
        has(KEYWORD_KEEP_LOCALS));
    return made(session.keep(std::move(parts[has(KEYWORD_SECOND)])));
  }
};

inline CallResult apply(Session *session, const Call *call) {
  Serving serving(session->heap);
  session->diagnosed_error = false;
  Caller caller(*session, *call);
  switch (call->kind) {
#define STEP(ID, name, syntax, model, ...)                                                         \
  case STEP_##ID:                                                                                  \
    return caller.call_##model();
    STEP_TABLE(STEP)
#undef STEP
  default:
    return made();
  }
}

} // namespace irshake
