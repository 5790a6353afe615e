// Describes modules and the values in them.
#pragma once

#include "targets/adapter/describe_metadata.hpp"
#include "targets/adapter/describe_types.hpp"

namespace irshake {

static_assert(int{GlobalValue::WeakAnyLinkage} == LINKAGE_WEAK &&
              int{GlobalValue::CommonLinkage} == LINKAGE_COMMON &&
              int{GlobalValue::HiddenVisibility} == VISIBILITY_HIDDEN &&
              int{GlobalValue::DLLImportStorageClass} == DLL_IMPORT &&
              static_cast<int>(GlobalValue::UnnamedAddr::Global) == UNNAMED_ADDR_GLOBAL &&
              int{Comdat::NoDeduplicate} == SELECTION_NO_DEDUPLICATE &&
              int{LLVMContext::MD_dbg} == ATTACHMENT_DBG);

inline bool has_stale_use(const Session &session, GlobalValue &global) {
  return any_of(global.materialized_uses(), [&](const Use &use) {
    return !session.alive(&use) || !session.alive(use.getUser()) || use.get() != &global ||
           use.getOperandNo() >= use.getUser()->getNumOperands();
  });
}

inline void describe_module(Session &session, Module *module) {
  Description &out = session.description;
  out.kind = KIND_MODULE;
  set_text(out, assembly_text(module->getModuleInlineAsm(), session.message));
  out.fields[MODULE_SOURCE] = hash_text(module->getSourceFileName());
  out.fields[MODULE_LAYOUT] = hash_text(module->getDataLayoutStr());
  out.fields[MODULE_TRIPLE] = hash_text(triple_text(*module));
  auto add_globals = [&](auto &&globals) {
    for (GlobalValue &global : globals) {
      session.add(ROLE_GLOBAL, session.ref(&global));
      out.fields[MODULE_UNFINDABLE] +=
          global.hasName() && module->getNamedValue(global.getName()) != &global;
      out.fields[MODULE_UNFINDABLE] += has_stale_use(session, global);
      const auto *member = dyn_cast<GlobalObject>(&global);
      if (member && session.alive(member->getComdat()))
        out.fields[MODULE_UNFINDABLE] +=
            OR_ZERO(*member->getComdat(), !it.getUsers().count(member));
    }
  };
  add_globals(module->globals());
  add_globals(module->aliases());
  add_globals(module->ifuncs());
  add_globals(module->functions());
  SmallVector<const Comdat *, 8> comdats;
  for (auto &entry : module->getComdatSymbolTable())
    comdats.push_back(&entry.second);
  llvm::sort(comdats, [](auto *left, auto *right) { return left->getName() < right->getName(); });
  for (const Comdat *comdat : comdats) {
    session.add(ROLE_OWN_COMDAT, session.ref(comdat, SPACE_COMDAT));
    if_present(*comdat, WAY(it.getUsers()), [&](const auto &members) {
      for (const GlobalObject *member : members)
        out.fields[MODULE_UNFINDABLE] += !session.alive(member) || member->getComdat() != comdat;
    });
  }
  for (NamedMDNode &named : module->named_metadata()) {
    session.add(ROLE_NAMED, session.ref(&named, SPACE_NAMED));
    out.fields[MODULE_UNFINDABLE] += module->getNamedMetadata(named.getName()) != &named;
  }
  for (const std::string &name : session.retired_names)
    if (const NamedMDNode *named = module->getNamedMetadata(name))
      out.fields[MODULE_UNFINDABLE] += !session.alive(named);
}

inline void describe_comdat(Session &session, const Comdat *comdat) {
  session.description.kind = KIND_COMDAT;
  session.description.fields[COMDAT_SELECTION] = comdat->getSelectionKind();
  set_text(session.description, comdat->getName());
}

inline void describe_named(Session &session, NamedMDNode *named) {
  session.description.kind = KIND_NAMED;
  session.description.parent = session.ref(named->getParent());
  set_text(session.description, named->getName());
  for (MDNode *operand : named->operands())
    session.add(ROLE_METADATA, session.ref(operand));
}

inline void add_operands(Session &session, const User *user) {
  for (const Value *operand : user->operand_values()) {
    if (session.alive(operand) && isa<MetadataAsValue>(operand))
      session.add(ROLE_METADATA_ARGUMENT,
                  session.ref(cast<MetadataAsValue>(operand)->getMetadata()));
    else
      session.add(ROLE_OPERAND, session.ref(operand));
  }
}

template <class Object> void describe_object(Session &session, Object *global) {
  uint32_t *fields = session.description.fields;
  fields[GLOBAL_ALIGNMENT] = alignment_field(global->getAlign());
  fields[GLOBAL_SECTION] = hash_text(global->getSection());
  add_attachments(session, global);
  session.add(ROLE_COMDAT, session.ref(global->getComdat(), SPACE_COMDAT));
  session.add(ROLE_TYPE, session.ref(global->getValueType()));
  add_attributes(session, global->getAttributes());
}

inline void describe_function(Session &session, Function *function) {
  Description &out = session.description;
  out.kind = KIND_FUNCTION;
  out.fields[GLOBAL_CALLING_CONVENTION] = function->getCallingConv();
  out.fields[GLOBAL_COLLECTOR] = function->hasGC() ? hash_text(function->getGC()) : 0;
  out.fields[GLOBAL_PREFERRED_ALIGNMENT] =
      OR_ZERO(*function, alignment_field(it.getPreferredAlignment()));
  auto add_data = [&](Role role, bool present, unsigned index) {
    session.add(role, present ? session.ref(function->User::getOperand(index)) : 0);
  };
  add_data(ROLE_PERSONALITY, function->hasPersonalityFn(), 0);
  add_data(ROLE_PREFIX, function->hasPrefixData(), 1);
  add_data(ROLE_PROLOGUE, function->hasPrologueData(), 2);
  describe_object(session, function);
  for (Argument &argument : function->args())
    session.add(ROLE_ARGUMENT, session.ref(&argument));
  for (BasicBlock &block : *function)
    session.add(ROLE_BLOCK, session.ref(&block));
}

inline void describe_global(Session &session, GlobalValue *global) {
  Description &out = session.description;
  out.parent = session.ref(global->getParent());
  out.fields[GLOBAL_LINKAGE] = global->getLinkage();
  out.fields[GLOBAL_VISIBILITY] = global->getVisibility();
  out.fields[GLOBAL_DLL_STORAGE] = global->getDLLStorageClass();
  out.fields[GLOBAL_THREAD_LOCAL] = global->getThreadLocalMode();
  out.fields[GLOBAL_UNNAMED_ADDR] = static_cast<uint32_t>(global->getUnnamedAddr());
  out.fields[GLOBAL_DSO_LOCAL] = global->isDSOLocal();
  out.fields[GLOBAL_PARTITION] = hash_text(global->getPartition());
  out.fields[GLOBAL_SANITIZER] = sanitizer_bits(global);
  if (auto *function = dyn_cast<Function>(global))
    return describe_function(session, function);
  if (auto *variable = dyn_cast<GlobalVariable>(global)) {
    out.kind = KIND_VARIABLE;
    out.fields[GLOBAL_CONSTANT] = variable->isConstant();
    out.fields[GLOBAL_EXTERNALLY_INITIALIZED] = variable->isExternallyInitialized();
    out.fields[GLOBAL_CODE_MODEL] = OR_ZERO(*variable, it.getCodeModelRaw());
    session.add(ROLE_OPERAND,
                variable->hasInitializer() ? session.ref(variable->getOperand(0)) : 0);
    return describe_object(session, variable);
  }
  out.kind = isa<GlobalAlias>(global) ? KIND_ALIAS : KIND_IFUNC;
  add_operands(session, global);
  if (auto *ifunc = dyn_cast<GlobalObject>(global))
    add_attachments(session, ifunc);
  session.add(ROLE_TYPE, session.ref(global->getValueType()));
}

inline Code classify(unsigned opcode) {
  switch (opcode) {
  case Instruction::Invoke:
    return CODE_INVOKE;
  case Instruction::CallBr:
    return CODE_CALLBR;
  case Instruction::CatchSwitch:
    return CODE_CATCHSWITCH;
  case Instruction::LandingPad:
  case Instruction::CatchPad:
  case Instruction::CleanupPad:
    return CODE_PAD;
  case Instruction::Call:
    return CODE_CALL;
  case Instruction::PHI:
    return CODE_PHI;
  case Instruction::Alloca:
    return CODE_ALLOCA;
  case Instruction::GetElementPtr:
    return CODE_GEP;
  case Instruction::BitCast:
    return CODE_BITCAST;
  case Instruction::AddrSpaceCast:
    return CODE_ADDRSPACECAST;
  case Instruction::IntToPtr:
    return CODE_INTTOPTR;
  case Instruction::PtrToInt:
  case Instruction::Trunc:
  case Instruction::ZExt:
    return CODE_RESIZE;
  case Instruction::Add:
    return CODE_ADD;
  case Instruction::Sub:
    return CODE_SUB;
  case Instruction::Xor:
    return CODE_XOR;
  default:
    return Instruction::isTerminator(opcode) ? CODE_TERMINATOR : CODE_OTHER;
  }
}

inline void describe_operation(Session &session, const User *user, unsigned opcode) {
  Description &out = session.description;
  out.code = classify(opcode);
  out.label = Instruction::getOpcodeName(opcode);
  // The casts that the model makes itself are told apart by their code alone.
  bool code_suffices = out.code >= CODE_BITCAST && out.code <= CODE_INTTOPTR;
  out.fields[OPERATION_OPCODE] = code_suffices ? 0 : opcode;
  out.fields[OPERATION_FLAGS] = optional_flags(user);
  add_operands(session, user);
}

inline uint32_t digest_instruction(Instruction *instruction) {
  Digest detail;
  auto add_all = [&](auto numbers) {
    for (auto number : numbers)
      detail.add(number);
  };
  if (auto *call = dyn_cast<CallBase>(instruction)) {
    for (const auto &bundle : call->bundle_op_infos())
      detail.add(hash_text(bundle.Tag->getKey()), bundle.Begin, bundle.End);
    if (auto *branch = dyn_cast<CallBrInst>(call))
      detail.add(branch->getNumIndirectDests());
  } else if (auto *load = dyn_cast<LoadInst>(instruction)) {
    detail.add(load->getSyncScopeID());
  } else if (auto *store = dyn_cast<StoreInst>(instruction)) {
    detail.add(store->getSyncScopeID());
  } else if (auto *fence = dyn_cast<FenceInst>(instruction)) {
    detail.add(fence->getSyncScopeID());
  } else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(instruction)) {
    detail.add(exchange->getSyncScopeID());
  } else if (auto *modify = dyn_cast<AtomicRMWInst>(instruction)) {
    detail.add(modify->getSyncScopeID());
  } else if (auto *extract = dyn_cast<ExtractValueInst>(instruction)) {
    add_all(extract->getIndices());
  } else if (auto *insert = dyn_cast<InsertValueInst>(instruction)) {
    add_all(insert->getIndices());
  } else if (auto *shuffle = dyn_cast<ShuffleVectorInst>(instruction)) {
    add_all(shuffle->getShuffleMask());
  }
  return detail.value;
}

inline void describe_instruction(Session &session, Instruction *instruction) {
  Description &out = session.description;
  out.kind = KIND_INSTRUCTION;
  out.parent = session.ref(instruction->getParent());
  for (size_t i = 0; !out.parent && i < session.slots.size(); i++)
    if (session.slots[i]->detached() == instruction)
      out.parent = session.ref(session.slots[i].get(), SPACE_SLOT);
  describe_operation(session, instruction, instruction->getOpcode());
  out.fields[OPERATION_OPTIONS] = subclass_data(instruction);
  out.fields[OPERATION_DETAIL] = digest_instruction(instruction);
  if (lists_true_block_first(instruction))
    std::swap(session.edges[1], session.edges[2]);
  if (auto *phi = dyn_cast<PHINode>(instruction))
    for (BasicBlock *block : phi->blocks())
      session.add(ROLE_INCOMING, session.ref(block));
  if (auto *choice = dyn_cast<SwitchInst>(instruction); choice && keeps_case_values_apart(choice))
    for (auto &entry : choice->cases())
      session.add(ROLE_OPERAND, session.ref(entry.getCaseValue()));
  add_attachments(session, instruction);
  if (auto *call = dyn_cast<CallBase>(instruction)) {
    if (call->isMustTailCall())
      out.code = CODE_MUSTTAIL_CALL;
    session.add(ROLE_TYPE, session.ref(call->getFunctionType()));
    add_attributes(session, call->getAttributes());
  } else if (auto *address = dyn_cast<GetElementPtrInst>(instruction)) {
    session.add(ROLE_TYPE, session.ref(address->getSourceElementType()));
    session.add(ROLE_TYPE, session.ref(address->getResultElementType()));
  } else if (auto *allocation = dyn_cast<AllocaInst>(instruction)) {
    session.add(ROLE_TYPE, session.ref(allocation->getAllocatedType()));
  }
  if_present(*instruction, WAY(it.getDbgRecordRange()), [&](auto records) {
    for (auto &record : records)
      session.add(ROLE_RECORD, session.ref(&record, SPACE_RECORD));
  });
}

inline void describe_expression(Session &session, ConstantExpr *expression) {
  Description &out = session.description;
  out.kind = KIND_EXPRESSION;
  describe_operation(session, expression, expression->getOpcode());
  Digest detail;
  if (auto *address = dyn_cast<GEPOperator>(expression)) {
    session.add(ROLE_TYPE, session.ref(address->getSourceElementType()));
    if_present(*address, WAY(it.getInRange()), [&](const auto &range) {
      if (range) { // the range's bit width is not printed, and depends on the data layout
        detail.add_wide(range->getLower().sextOrTrunc(64));
        detail.add_wide(range->getUpper().sextOrTrunc(64));
      }
    });
  }
  if (expression->getOpcode() == Instruction::ShuffleVector)
    for (int element : expression->getShuffleMask())
      detail.add(element);
  out.fields[OPERATION_OPTIONS] = OR_ZERO(*expression, it.isCompare() ? it.getPredicate() : 0);
  if_present(*expression, WAY(it.hasIndices() ? it.getIndices() : ArrayRef<unsigned>()),
             [&](auto indices) {
               for (unsigned index : indices)
                 detail.add(index);
             });
  out.fields[OPERATION_DETAIL] = detail.value;
}

inline void describe_number(Session &session, const APInt &bits) {
  session.description.kind = KIND_NUMBER;
  session.message.assign(reinterpret_cast<const char *>(bits.getRawData()),
                         (bits.getBitWidth() + 7) / 8);
  set_text(session.description, session.message);
}

inline void describe_constant(Session &session, Constant *constant) {
  Description &out = session.description;
  if (auto *expression = dyn_cast<ConstantExpr>(constant))
    return describe_expression(session, expression);
  if (auto *address = dyn_cast<BlockAddress>(constant)) {
    out.kind = KIND_BLOCK_ADDRESS;
    Value *block = block_of(address);
    session.add(ROLE_OPERAND, session.alive(block) ? session.ref(address->getFunction()) : 0);
    session.add(ROLE_OPERAND, session.ref(block));
  } else if (!isa<ConstantData>(constant)) {
    out.kind = isa<ConstantAggregate>(constant)    ? KIND_AGGREGATE
               : isa<DSOLocalEquivalent>(constant) ? KIND_DSO_LOCAL
               : is_a<NoCFIValue>(constant)        ? KIND_NO_CFI
                                                   : KIND_PTRAUTH;
    add_operands(session, constant);
  } else if (isa<UndefValue>(constant)) {
    out.kind = isa<PoisonValue>(constant) ? KIND_POISON : KIND_UNDEF;
  } else if (constant->isNullValue()) {
    out.kind = KIND_ZERO;
  } else if (auto *integer = dyn_cast<ConstantInt>(constant)) {
    describe_number(session, integer->getValue());
  } else if (auto *real = dyn_cast<ConstantFP>(constant)) {
    describe_number(session, real->getValueAPF().bitcastToAPInt());
  } else if (auto *data = dyn_cast<ConstantDataSequential>(constant)) {
    out.kind = KIND_DATA;
    set_text(out, data->getRawDataValues());
  } else if (!if_a<ConstantByte>(constant,
                                 [&](auto *byte) { describe_number(session, byte->getValue()); })) {
    out.kind = KIND_DATA; // a kind of constant that this file does not know is compared as text
    session.message.clear();
    raw_string_ostream(session.message) << *constant;
    set_text(out, session.message);
  }
}

inline void describe_value(Session &session, Value *value) {
  Description &out = session.description;
  out.type = session.ref(value->getType());
  if (value->hasName())
    set_text(out, value->getName());
  if (auto *instruction = dyn_cast<Instruction>(value))
    return describe_instruction(session, instruction);
  if (auto *global = dyn_cast<GlobalValue>(value))
    return describe_global(session, global);
  if (auto *constant = dyn_cast<Constant>(value))
    return describe_constant(session, constant);
  if (auto *block = dyn_cast<BasicBlock>(value)) {
    out.kind = KIND_BLOCK;
    out.parent = session.ref(block->getParent());
    for (Instruction &instruction : *block)
      session.add(ROLE_INSTRUCTION, session.ref(&instruction));
  } else if (auto *argument = dyn_cast<Argument>(value)) {
    out.kind = KIND_ARGUMENT;
    out.parent = session.ref(argument->getParent());
    if (session.alive(argument->getParent()) && argument->getParent()->empty())
      set_text(out, ""); // a declaration does not show its arguments' names
  } else if (auto *assembly = dyn_cast<InlineAsm>(value)) {
    out.kind = KIND_INLINE_ASM;
    set_text(out, assembly->getAsmString());
    Digest detail;
    detail.add(hash_text(assembly->getConstraintString()), assembly->hasSideEffects(),
               assembly->isAlignStack(), assembly->getDialect(), assembly->canThrow());
    out.fields[0] = detail.value;
    session.add(ROLE_TYPE, session.ref(assembly->getFunctionType()));
  }
}

} // namespace irshake
