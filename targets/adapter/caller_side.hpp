// What a caller has to bring to LLVM's calls. Exported programs copy from here, so the names are in
// LLVM's style.
#pragma once

#include "targets/adapter/compatibility.hpp"

#include "llvm/AsmParser/LLParser.h"    // LLParser
#include "llvm/AsmParser/Parser.h"      // parseConstantValue
#include "llvm/AsmParser/SlotMapping.h" // SlotMapping LLParser
#include "llvm/Bitcode/BitcodeReader.h" // parseBitcodeFile getOwningLazyBitcodeModule
#include "llvm/Bitcode/BitcodeWriter.h" // BitcodeWriter
#include "llvm/IR/ValueHandle.h"        // WeakTrackingVH WeakVH TrackingVH AssertingVH CallbackVH
#include "llvm/Linker/Linker.h"         // Linker IRMover
#include "llvm/Support/MemoryBuffer.h"  // MemoryBuffer
#include "llvm/Support/SourceMgr.h"     // SMDiagnostic
#include "llvm/Transforms/Utils/ValueMapper.h" // ValueToValueMapTy ValueMap

// NOLINTBEGIN(readability-identifier-naming)
namespace irshake {

// export: SkipReason
using SkipReason = Error;

// export: errorWith
inline Error errorWith(const Twine &message) {
  return make_error<StringError>(message, inconvertibleErrorCode());
}

// export: parseText
// The text is terminated. LLVM's usual entry points would drop invalid debug info or exit.
inline std::unique_ptr<Module> parseText(StringRef text, LLVMContext &context,
                                         SMDiagnostic &error) {
  auto module = std::make_unique<Module>("", context);
  SourceMgr sources;
  sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(text), SMLoc());
  bool hasError = LLParser(text, sources, error, module.get(), nullptr, context)
                      .Run(/*UpgradeDebugInfo=*/false);
  return hasError ? nullptr : std::move(module);
}

// export: tryParseConstant
inline Constant *tryParseConstant(Module &module, StringRef text, SMDiagnostic &error) {
  SlotMapping names;
  if (text.contains('%'))
    for (StructType *type : module.getIdentifiedStructTypes())
      if (type->hasName())
        names.NamedTypes[type->getName()] = type;
  return parseConstantValue(text, error, module, &names);
}

// export: textOf
template <class Object> std::string textOf(const Object &object) {
  std::string text;
  raw_string_ostream(text) << object;
  return text;
}

// export: bitcodeOf
inline std::unique_ptr<MemoryBuffer> bitcodeOf(const Module &module) {
  SmallVector<char, 0> bytes;
  BitcodeWriter writer(bytes);
  writer.writeModule(module);
  writer.writeStrtab();
  return MemoryBuffer::getMemBufferCopy({bytes.data(), bytes.size()});
}

// export: reloadLazily
inline Expected<std::unique_ptr<Module>> reloadLazily(std::unique_ptr<Module> module) {
  LLVMContext &context = module->getContext();
  auto bitcode = bitcodeOf(*module);
  module.reset();
  return getOwningLazyBitcodeModule(std::move(bitcode), context);
}

// export: Linkers
// What serves one module from link to link.
struct Linkers {
  std::unique_ptr<Linker> linker;
  std::unique_ptr<IRMover> mover;
};

// export: TypeMapper
using TypeMapper = std::unique_ptr<ValueMapTypeRemapper>;

// export: retyper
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
inline TypeMapper retyper(GlobalValue *from, GlobalValue *to) {
  return std::make_unique<Retyper>(from->getValueType(), to->getValueType());
}

// export: declareClone
// Makes the function that CloneFunctionInto fills, without the arguments that are mapped already.
inline Function *declareClone(Function *original, Module &module, StringRef name,
                              ValueToValueMapTy &map, ValueMapTypeRemapper *types) {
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

// export: ValuePairs filled
using ValuePairs = ArrayRef<std::pair<Value *, Value *>>;
template <class Map> Map &filled(Map &map, ValuePairs pairs) {
  for (auto [key, value] : pairs)
    map[key] = value;
  return map;
}

// export: ListMapper
// A ValueMapper whose map and whose materializer are filled from lists.
struct ListMapper final : ValueMaterializer {
  ValueToValueMapTy ownMap;
  DenseMap<Value *, Value *> values;
  ValueMapper mapper;
  ListMapper(ValueToValueMapTy *map, ValuePairs mapped, ValuePairs materialized, RemapFlags flags)
      : mapper(filled(map ? *map : ownMap, mapped), flags, nullptr, this) {
    filled(values, materialized);
  }
  Value *materialize(Value *value) override { return values.lookup(value); }
};

// export: CountingHandle
struct CountingHandle final : CallbackVH {
  unsigned replacements = 0;
  explicit CountingHandle(Value *value) : CallbackVH(value) {}
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): CallbackVH hides it
  CountingHandle &operator=(Value *value) {
    setValPtr(value);
    return *this;
  }
  void allUsesReplacedWith(Value * /*replacement*/) override { replacements++; }
};

// export: NoFollow
struct NoFollow : ValueMapConfig<Value *> {
  enum { FollowRAUW = false };
};

// export: internalizeLinked
inline void internalizeLinked(Module &module, const StringSet<> &names) {
  for (GlobalValue &global : module.global_values())
    if (names.count(global.getName()) && !global.isDeclarationForLinker() &&
        !global.hasAppendingLinkage()) {
      global.setDLLStorageClass(GlobalValue::DefaultStorageClass);
      global.setLinkage(GlobalValue::InternalLinkage);
    }
}

} // namespace irshake
// NOLINTEND(readability-identifier-naming)
