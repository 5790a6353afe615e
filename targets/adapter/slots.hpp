// The handles, maps and nodes that a case holds from step to step.
#pragma once

#include "targets/adapter/session.hpp"
#include "targets/adapter/steps.hpp"

namespace irshake {

template <class Handle, Code code> struct HandleSlot : Slot {
  Handle handle;
  explicit HandleSlot(Value *value) : handle(value) {}
  void describe(Session &session) override {
    session.description.kind = KIND_HANDLE;
    session.description.code = code;
    if constexpr (code == CODE_CALLBACK)
      session.description.fields[HANDLE_REPLACEMENTS] = handle.replacements;
    session.add(ROLE_HELD, session.ref(static_cast<Value *>(handle)));
  }
};

using TrackingSlot = HandleSlot<WeakTrackingVH, CODE_WEAK_TRACKING>;

// It owns its instruction until that is inserted.
struct CloneSlot : TrackingSlot {
  unique_value owned;
  explicit CloneSlot(unique_value clone) : TrackingSlot(nullptr), owned(std::move(clone)) {}
  unique_value take_instruction() {
    handle = owned.get();
    return std::move(owned);
  }
  Instruction *detached() override { return cast_or_null<Instruction>(owned.get()); }
  void describe(Session &session) override {
    if (!owned)
      return TrackingSlot::describe(session);
    session.description.kind = KIND_HANDLE;
    session.description.code = CODE_OWNS_INSTRUCTION;
    session.add(ROLE_INSTRUCTION, session.ref(owned.get()));
  }
};

template <class Map, Code code> struct MapSlot : Slot {
  Map map;
  void set(Value *key, Value *value) override { step_map_set(map, key, value); }
  ValueToValueMapTy *value_map() override {
    if constexpr (code == CODE_VALUE_MAP)
      return &map;
    return nullptr;
  }
  // Entries come sorted by ref, since the table's own order means nothing.
  void describe(Session &session) override {
    session.description.kind = KIND_MAP;
    session.description.code = code;
    SmallVector<std::pair<Ref, Ref>, 32> entries;
    for (auto entry : map)
      if (!session.alive(entry.first) || !isa<MetadataAsValue>(entry.first))
        entries.push_back(
            {session.ref(entry.first), session.ref(static_cast<Value *>(entry.second))});
    llvm::sort(entries);
    for (auto [key, value] : entries) {
      session.add(ROLE_KEY, key);
      session.add(ROLE_MAPPED, value);
    }
    if constexpr (code == CODE_VALUE_MAP)
      if (map.hasMD()) // its keys are raw pointers, which are allowed to dangle
        for (auto &entry : map.MD())
          session.add(ROLE_METADATA, session.ref(entry.second.get()));
  }
};

using ValueMapSlot = MapSlot<ValueToValueMapTy, CODE_VALUE_MAP>;

struct NodeSlot : Slot {
  TrackingMDRef node;
  // A temporary belongs to the slot that made it, until a step finishes it.
  bool owns_temporary;
  explicit NodeSlot(Metadata *held, bool owns = false) : node(held), owns_temporary(owns) {}
  explicit NodeSlot(TempMDNode temporary) : NodeSlot(temporary.release(), true) {}
  NodeSlot(const NodeSlot &) = delete;
  NodeSlot &operator=(const NodeSlot &) = delete;
  ~NodeSlot() override {
    if (owns_temporary)
      MDNode::deleteTemporary(cast<MDNode>(node.get()));
  }
  TempMDNode take_temporary() {
    owns_temporary = false;
    return TempMDNode(cast<MDNode>(node.get()));
  }
  void describe(Session &session) override {
    session.description.kind = KIND_HELD_NODE;
    session.description.code = owns_temporary ? CODE_OWNS_TEMPORARY : CODE_OTHER;
    session.add(ROLE_METADATA, session.ref(node.get()));
  }
};

} // namespace irshake
