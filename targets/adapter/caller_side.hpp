// What a caller has to bring to LLVM's calls. Exported programs get the paragraphs that they use,
// as from triage/export/helpers.hpp, so the names are in LLVM's style. A program cannot use
// compatibility.hpp; where a version is tested, both branches compile in the releases around it.
#pragma once

#include "targets/adapter/session.hpp"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Support/MemoryBuffer.h"

// NOLINTBEGIN(readability-identifier-naming)
namespace irshake {

static inline std::unique_ptr<MemoryBuffer> bitcodeOf(const Module &module) {
  SmallVector<char, 0> bytes;
  BitcodeWriter writer(bytes);
  writer.writeModule(module);
  writer.writeStrtab();
  return MemoryBuffer::getMemBufferCopy({bytes.data(), bytes.size()});
}

// Replaces one type by another, wherever it stands outside a named struct.
struct Retyper : ValueMapTypeRemapper {
  Type *from, *to;
  Retyper(Type *before, Type *after) : from(before), to(after) {}
  Type *remapType(Type *type) override {
    auto *structure = dyn_cast<StructType>(type);
    if (type == from || (structure && !structure->isLiteral()))
      return type == from ? to : type;
    SmallVector<Type *, 4> parts;
    for (Type *part : type->subtypes())
      parts.push_back(remapType(part));
    if (ArrayRef<Type *>(parts) == type->subtypes())
      return type;
    if (structure)
      return StructType::get(type->getContext(), parts, structure->isPacked());
    if (type->isArrayTy())
      return ArrayType::get(parts[0], type->getArrayNumElements());
    if (auto *vector = dyn_cast<VectorType>(type))
      return VectorType::get(parts[0], vector->getElementCount());
    if (type->isFunctionTy())
      return FunctionType::get(parts[0], ArrayRef<Type *>(parts).drop_front(),
                               type->isFunctionVarArg());
#if LLVM_VERSION_MAJOR < 17
    if (type->isPointerTy())
      return PointerType::get(parts[0], type->getPointerAddressSpace());
#endif
    return type;
  }
};

// Makes the function that CloneFunctionInto fills, without the arguments that are mapped already.
static inline Function *declareClone(Function *original, Module &module, StringRef name,
                                     ValueToValueMapTy &map,
                                     ValueMapTypeRemapper *types = nullptr) {
  SmallVector<Type *, 8> parameters;
  for (Argument &argument : original->args())
    if (!map.count(&argument))
      parameters.push_back(argument.getType());
  Type *type = FunctionType::get(original->getReturnType(), parameters, original->isVarArg());
  Function *clone =
      Function::Create(cast<FunctionType>(types ? types->remapType(type) : type),
                       original->getLinkage(), original->getAddressSpace(), name, &module);
  Argument *next = clone->arg_begin();
  for (Argument &argument : original->args())
    if (!map.count(&argument)) {
      next->setName(argument.getName());
      map[&argument] = next++;
    }
  return clone;
}

static inline void mapGlobalsByName(Module &from, Module &to, ValueToValueMapTy &map) {
  for (GlobalValue &global : from.global_values())
    if (GlobalValue *namesake = to.getNamedValue(global.getName()))
      map.insert({&global, namesake});
}

struct ListMaterializer : ValueMaterializer {
  DenseMap<Value *, Value *> values;
  Value *materialize(Value *value) override { return values.lookup(value); }
};

struct CountingHandle final : CallbackVH {
  unsigned replacements = 0;
  explicit CountingHandle(Value *value) : CallbackVH(value) {}
  CountingHandle &operator=(Value *value) {
    setValPtr(value);
    return *this;
  }
  void allUsesReplacedWith(Value * /*replacement*/) override { replacements++; }
};

struct NoFollow : ValueMapConfig<Value *> {
  enum { FollowRAUW = false };
};

static inline void internalize(Module &module, const StringSet<> &names) {
  for (GlobalValue &global : module.global_values())
    if (names.count(global.getName()) && !global.isDeclarationForLinker() &&
        !global.hasAppendingLinkage()) {
      global.setDLLStorageClass(GlobalValue::DefaultStorageClass);
      global.setLinkage(GlobalValue::InternalLinkage);
    }
}

static inline void insertBefore(Instruction *instruction, Instruction *place) {
#if LLVM_VERSION_MAJOR >= 19
  instruction->insertBefore(*place->getParent(), place->getIterator());
#else
  instruction->insertBefore(place);
#endif
}

static inline void eraseValue(Value *value) {
  if (auto *global = dyn_cast<GlobalValue>(value)) {
    global->removeDeadConstantUsers();
    global->eraseFromParent();
  } else if (auto *block = dyn_cast<BasicBlock>(value)) {
    block->eraseFromParent();
  } else {
    cast<Instruction>(value)->eraseFromParent();
  }
}

static inline void attach(Value *owner, StringRef kind, MDNode *node) {
  if (auto *instruction = dyn_cast<Instruction>(owner))
    instruction->setMetadata(kind, node);
  else
    cast<GlobalObject>(owner)->setMetadata(kind, node);
}

} // namespace irshake
// NOLINTEND(readability-identifier-naming)
