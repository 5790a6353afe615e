// What a case has made in one context, and the conversion between pointers and refs.
#pragma once

extern "C" {
#include "targets/adapter.h"
}

#include "targets/adapter/caller_side.hpp"

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/InlineAsm.h"

#include <list>

// Stack traces tell the adapter from LLVM by this name.
namespace irshake {

// A handle, a map or a held node.
struct Slot {
  virtual ~Slot() = default;
  virtual void describe(Session &session) = 0;
  virtual void set(Value * /*key*/, Value * /*value*/) {}
  virtual ValueToValueMapTy *value_map() { return nullptr; }
  virtual Instruction *detached() { return nullptr; }
};

struct OwnedModule {
  std::unique_ptr<Module> module;
  Linkers linkers;
};

} // namespace irshake

using namespace irshake;

struct Session {
  Heap *heap;
  LLVMContext context;
  std::list<OwnedModule> modules;
  std::vector<std::unique_ptr<Slot>> slots;
  std::vector<std::string> retired_names; // of named metadata that a step has destroyed
  std::string message;
  bool diagnosed_error = false;
  Description description{};
  SmallVector<DescribedEdge, 64> edges;
  SmallVector<std::pair<unsigned, MDNode *>, 8> attachments;

  __attribute__((always_inline)) Ref ref(const void *pointer, Space space) const {
    auto address = reinterpret_cast<uintptr_t>(pointer);
    if (!address)
      return 0;
    return ref_address(address) | Ref{heap_generation(heap, address)} << REF_GENERATION_SHIFT |
           Ref{space} << REF_SPACE_SHIFT;
  }
  bool alive(const void *pointer) const {
    return pointer && heap_generation(heap, reinterpret_cast<uintptr_t>(pointer));
  }
  Ref ref(const Value *value) const { return ref(value, SPACE_VALUE); }
  Ref ref(const Type *type) const { return ref(type, SPACE_TYPE); }
  Ref ref(const Module *module) const { return ref(module, SPACE_MODULE); }
  Ref ref(const Metadata *metadata) const {
    if (alive(metadata))
      if (const auto *wrapper = dyn_cast<ValueAsMetadata>(metadata))
        return ref(wrapper->getValue());
    return ref(metadata, SPACE_METADATA);
  }
  __attribute__((always_inline)) void add(Role role, Ref target, uint32_t tag = 0) {
    edges.emplace_back() = {target, role, tag};
  }

  std::list<OwnedModule>::iterator owner(const Module *module) {
    return find_if(modules, [&](OwnedModule &owned) { return owned.module.get() == module; });
  }
  Ref keep(std::unique_ptr<Module> module) {
    modules.push_back({std::move(module), {}});
    return ref(modules.back().module.get());
  }
  Ref keep(std::unique_ptr<Slot> slot) {
    slots.push_back(std::move(slot));
    return ref(slots.back().get(), SPACE_SLOT);
  }
  std::unique_ptr<Module> take(const Module *module) {
    auto owned = owner(module);
    auto taken = std::move(owned->module);
    modules.erase(owned);
    return taken;
  }
};

namespace irshake {

// Hands LLVM's allocations to the guard for as long as it lives.
class Serving {
  Heap *heap;

public:
  explicit Serving(Heap *served) : heap(served) { heap->serving = true; }
  Serving(const Serving &) = delete;
  Serving &operator=(const Serving &) = delete;
  ~Serving() { heap->serving = false; }
};

inline Space space_of(Ref ref) {
  return static_cast<Space>(ref >> REF_SPACE_SHIFT);
}

template <class Class> Class *object(Ref ref) {
  return reinterpret_cast<Class *>(ref_address(ref)); // NOLINT(performance-no-int-to-ptr)
}

inline Metadata *as_metadata(Ref ref) {
  return ref && space_of(ref) == SPACE_VALUE ? ValueAsMetadata::get(object<Value>(ref))
                                             : object<Metadata>(ref);
}

inline uint32_t hash_text(StringRef text) {
  return text_field(text.data(), text.size());
}

// Folds numbers into one field, the same way in every process.
struct Digest {
  uint32_t value = 0;
  template <class... Numbers> void add(Numbers... numbers) {
    ((value = static_cast<uint32_t>(
          ((value + static_cast<uint64_t>(numbers) + 1) * 0x9e3779b97f4a7c15U) >> 32)),
     ...);
  }
  void add_wide(const APInt &number) {
    add(number.getBitWidth());
    for (unsigned i = 0; i < number.getNumWords(); i++)
      add(number.getRawData()[i]);
  }
};

inline void set_text(Description &description, StringRef text) {
  description.text = text.data();
  description.text_length = text.size();
}

} // namespace irshake
