// Bridges the differences between LLVM's APIs. Nothing here asks for the version: between two
// releases, it does not say which changes a tree has. The compiler is asked what exists instead.
#pragma once

#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h" // GEPOperator FPMathOperator Operator
#if __has_include("llvm/IR/DebugProgramInstruction.h")
#include "llvm/IR/DebugProgramInstruction.h"
#endif

// A call that is deprecated is still the right one for as long as it exists.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

// The classes that some releases lack, with the first release that has each. There they stay
// incomplete.
namespace llvm {
class NoCFIValue;        // 14
class DIAssignID;        // 16
class TargetExtType;     // 16
class ConstantPtrAuth;   // 19
class DbgLabelRecord;    // 19
class DbgRecord;         // 19
class DbgVariableRecord; // 19
class DIFixedPointType;  // 21
class ByteType;          // 23
class CondBrInst;        // 23
class ConstantByte;      // 23
class DILayerLoc;        // 24
class DIProperty;        // 24
} // namespace llvm

// export: FastMathFlagsStorage
namespace llvm {
class FastMathFlagsStorage; // 23
} // namespace llvm

using namespace llvm;

namespace irshake {

// export: exists
template <class Class, class = void> constexpr bool exists = false;
template <class Class> constexpr bool exists<Class, std::void_t<decltype(sizeof(Class))>> = true;

// export: WAY
// One way to do something with an object, which the expression calls `it`. It need not compile.
#define WAY(...) [&]([[maybe_unused]] auto &&it) -> decltype(__VA_ARGS__) { return __VA_ARGS__; }

// export: first_way
// Takes the first of the ways that compiles. One must.
template <class Object, class Way, class... Others>
decltype(auto) first_way(Object &&object, Way way, [[maybe_unused]] Others... others) {
  if constexpr (std::is_invocable_v<Way, Object &>)
    return way(object);
  else
    return first_way(object, others...);
}

// export: OR_ZERO
// What the expression makes of the object `it`, or 0 in an LLVM where it does not compile.
#define OR_ZERO(object, ...) first_way(object, WAY(__VA_ARGS__), WAY(0))

// export: if_present
// Passes the expression's value to `use`, a generic lambda, in an LLVM where it compiles.
template <class Object, class Way, class Use>
void if_present(Object &&object, Way way, [[maybe_unused]] Use use) {
  if constexpr (std::is_invocable_v<Way, Object &>)
    use(way(object));
}

// Calls `use`, a generic lambda, if the class exists and the object is of it. Returns whether so.
template <class Class, class Object, class Use>
bool if_a([[maybe_unused]] Object *object, [[maybe_unused]] Use use) {
  if constexpr (exists<Class>)
    if (auto *found = dyn_cast<Class>(object)) {
      use(found);
      return true;
    }
  return false;
}

template <class Class, class Object> bool is_a(const Object *object) {
  return if_a<Class>(object, [](auto * /*found*/) {});
}

// export: triple_text
inline const std::string &triple_text(const Module &module) {
  return first_way(module, WAY(it.getTargetTriple().str()), WAY(it.getTargetTriple()));
}

// export: assembly_text
inline StringRef assembly_text(const std::string &assembly, std::string & /*buffer*/) {
  return assembly;
}

// export: assembly_text
// From 23 on, a module's assembly is a list of fragments with properties. Each line gets those of
// its fragment, so that the text is the same whether or not a link joins two fragments.
template <class Fragments>
StringRef assembly_text(const Fragments &fragments, std::string &buffer) {
  buffer.clear();
  for (const auto &fragment : fragments)
    for (StringRef rest = fragment.Asm; !rest.empty(); rest = rest.split('\n').second) {
      for (auto [name, value] : fragment.Props.getAsStrings())
        buffer += ("(" + name + ": " + value + ") ").str();
      buffer += (rest.split('\n').first + "\n").str();
    }
  return buffer;
}

// The block may have been freed. It was the last operand until 23, and is none since.
inline Value *block_of(const BlockAddress *address) {
  unsigned count = address->getNumOperands();
  return count ? address->User::getOperand(count - 1) : address->getBasicBlock();
}

// Until 23, a conditional branch listed its block for false first. Descriptions keep that order.
inline bool lists_true_block_first(const Instruction *instruction) {
  return is_a<CondBrInst>(instruction);
}

// The values of the cases were operands until 22.
inline bool keeps_case_values_apart(const SwitchInst *choice) {
  return choice->getNumOperands() == 2 + choice->getNumCases();
}

// export: optional_flags
// Fast-math flags have a byte of their own from 23 on.
inline uint32_t optional_flags(const User *user) {
  uint32_t flags = user->getRawSubclassOptionalData();
  if (const auto *real = exists<FastMathFlagsStorage> ? dyn_cast<FPMathOperator>(user) : nullptr)
    for (auto [bit, is_set] : {std::pair{8, real->hasAllowReassoc()},
                               {9, real->hasNoNaNs()},
                               {10, real->hasNoInfs()},
                               {11, real->hasNoSignedZeros()},
                               {12, real->hasAllowReciprocal()},
                               {13, real->hasAllowContract()},
                               {14, real->hasApproxFunc()}})
      flags |= static_cast<uint32_t>(is_set) << bit;
  return flags;
}

// export: alignment_field
inline uint32_t alignment_field(MaybeAlign alignment) {
  return alignment ? static_cast<uint32_t>(std::min<uint64_t>(alignment->value(), ~0U)) : 0;
}

// export: sanitizer_bits
inline uint32_t sanitizer_bits(const GlobalValue *global) {
  uint32_t bits = 0;
  if_present(*global, WAY(it.hasSanitizerMetadata() ? &it.getSanitizerMetadata() : nullptr),
             [&](const auto *flags) {
               if (flags)
                 bits = flags->NoAddress | flags->NoHWAddress << 1 |
                        OR_ZERO(*flags, it.Memtag << 2) | flags->IsDynInit << 3;
             });
  return bits;
}

// export: subclass_data
// Alignment, predicate, ordering, calling convention and the like share one protected word.
inline unsigned subclass_data(const Value *value) {
  struct Reader : Value {
    using Value::getSubclassDataFromValue;
  };
  return (value->*&Reader::getSubclassDataFromValue)();
}

} // namespace irshake
