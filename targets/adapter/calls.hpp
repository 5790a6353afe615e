// Calls a step's function in steps.hpp. Its row and its signature say how the operands are passed.
#pragma once

#include "targets/adapter/holders.h"
#include "targets/adapter/reading.hpp"
#include "targets/adapter/slots.hpp"

#include <string_view>

namespace irshake {

// Null in an adapter that was linked without passes.cpp.
__attribute__((weak)) CallResult run_passes(Session &session, const Call &call);

// What a row's syntax says of the parameters.
struct Shape {
  bool names_result_first;
  Keyword clauses[KEYWORD_COUNT];
  size_t clause_count;
};

constexpr Shape shape_of(std::string_view syntax) {
#define KEYWORD(ID, name, chance) name,
  constexpr std::string_view names[] = {"", KEYWORD_TABLE(KEYWORD)};
#undef KEYWORD
  Shape shape{syntax.substr(0, 4) == "NEW-", {}, 0};
  for (size_t at = syntax.find('['); at != std::string_view::npos; at = syntax.find('[', at + 1)) {
    unsigned keyword = 0;
    while (names[keyword] != syntax.substr(at + 1, syntax.find_first_of(" ]", at) - at - 1))
      keyword++;
    shape.clauses[shape.clause_count++] = static_cast<Keyword>(keyword);
  }
  return shape;
}

template <class Made, class... Arguments>
CallResult make_slot(Session &session, Arguments &&...arguments) {
  return made(session.keep(std::make_unique<Made>(std::forward<Arguments>(arguments)...)));
}

class Caller {
  template <class Parameter> struct As {};

  Session &session;
  const Call &call;
  Keyword clause = KEYWORD_NONE; // of the parameter whose turn it is
  size_t next = 0;               // where the search for its operands goes on
  Module *link_destination = nullptr, *consumed = nullptr;
  Ref kept_map = 0;

  bool has_more() {
    while (next < call.operand_count && call.operands[next].clause != clause)
      next++;
    return next < call.operand_count;
  }
  const CallOperand &take() { return call.operands[next++]; }
  Ref take_ref() { return has_more() ? take().ref : 0; }

  LLVMContext &unpack(As<LLVMContext &> /*type*/) { return session.context; }
  Linkers &unpack(As<Linkers &> /*type*/) {
    link_destination = object<Module>(call.operands[0].ref);
    return session.owner(link_destination)->linkers;
  }
  template <class Class> Class &unpack(As<Class &> /*type*/) { return *object<Class>(take_ref()); }
  template <class Class> Class *unpack(As<Class *> /*type*/) { return object<Class>(take_ref()); }
  Metadata *unpack(As<Metadata *> /*type*/) { return as_metadata(take_ref()); }
  GlobalValue *unpack(As<GlobalValue *> /*type*/) {
    if (consumed && has_more() &&
        !call.operands[next].ref) // a lazy module's are known by name only
      return consumed->getNamedValue(unpack(As<StringRef>()));
    return object<GlobalValue>(take_ref());
  }
  std::unique_ptr<Module> unpack(As<std::unique_ptr<Module> &&> /*type*/) {
    consumed = object<Module>(take_ref());
    return session.take(consumed);
  }
  TempMDNode unpack(As<TempMDNode> /*type*/) {
    return object<NodeSlot>(take_ref())->take_temporary();
  }
  unique_value unpack(As<unique_value> /*type*/) {
    return object<CloneSlot>(take_ref())->take_instruction();
  }
  ValueToValueMapTy *unpack(As<ValueToValueMapTy *> /*type*/) {
    if (!has_more())
      return nullptr;
    Ref slot = take().ref;
    if (!slot)
      slot = kept_map = make_slot<ValueMapSlot>(session).made;
    return object<Slot>(slot)->value_map();
  }
  TypeMapper unpack(As<TypeMapper> /*type*/) {
    auto globals = unpack(As<ArrayRef<GlobalValue *>>());
    return globals.empty() ? nullptr : retyper(globals[0], globals[1]);
  }
  StringRef unpack(As<StringRef> /*type*/) {
    if (!has_more())
      return {};
    const CallOperand &operand = take();
    return {operand.text, operand.length};
  }
  unsigned unpack(As<unsigned> /*type*/) { return has_more() ? take().number : 0; }
  template <class Enum, class = std::enable_if_t<std::is_enum_v<Enum>>>
  Enum unpack(As<Enum> /*type*/) {
    return static_cast<Enum>(unpack(As<unsigned>()));
  }
  bool unpack(As<bool> /*type*/) const { return call.keywords >> clause & 1; }
  std::pair<Value *, Value *> unpack(As<std::pair<Value *, Value *>> /*type*/) {
    return {unpack(As<Value *>()), unpack(As<Value *>())};
  }
  template <class Element> SmallVector<Element, 8> unpack(As<ArrayRef<Element>> /*type*/) {
    SmallVector<Element, 8> elements;
    while (has_more())
      elements.push_back(unpack(As<Element>()));
    return elements;
  }

  // The last parameters are those of the clauses.
  template <class Parameter> decltype(auto) argument(const Shape &shape, size_t from_end) {
    if (from_end <= shape.clause_count) {
      clause = shape.clauses[shape.clause_count - from_end];
      next = 0;
    }
    return unpack(As<Parameter>());
  }

  CallResult finish(std::unique_ptr<Module> module) {
    return made(session.keep(std::move(module)));
  }
  CallResult finish(Expected<std::unique_ptr<Module>> module) {
    return keep_read(session, std::move(module));
  }
  CallResult finish(Value *value) { return make_slot<TrackingSlot>(session, value); }
  CallResult finish(unique_value clone) { return make_slot<CloneSlot>(session, std::move(clone)); }
  CallResult finish(Metadata *node) { return make_slot<NodeSlot>(session, node); }
  CallResult finish(TempMDNode node) { return make_slot<NodeSlot>(session, std::move(node)); }
  static CallResult finish(size_t returns) {
    return {false, "", 0, 0, 0, static_cast<unsigned>(returns)};
  }
  CallResult finish(Error error) {
    bool failed = static_cast<bool>(error);
    if (failed)
      session.message = toString(std::move(error));
    return finish(failed);
  }
  // Nothing is promised of a module after a failed link, so it is destroyed.
  CallResult finish(bool failed) {
    if (!failed && !(link_destination && session.diagnosed_error))
      return made();
    if (link_destination)
      session.take(link_destination);
    return failure(session, session.message);
  }

  template <class Result, class... Parameters, size_t... indices>
  CallResult run(Result (*step)(Parameters...), const Shape &shape,
                 std::index_sequence<indices...> /*indices*/) {
    // Braces evaluate from left to right, which the arguments of a call do not.
    std::tuple<decltype(unpack(As<Parameters>()))...> arguments{
        argument<Parameters>(shape, sizeof...(indices) - indices)...};
    // NOLINTBEGIN(bugprone-use-after-move): each std::get moves an element of its own
    if constexpr (std::is_void_v<Result>) {
      step(std::get<indices>(std::move(arguments))...);
      return made();
    } else {
      return finish(step(std::get<indices>(std::move(arguments))...));
    }
    // NOLINTEND(bugprone-use-after-move)
  }

public:
  Caller(Session &current, const Call &made_call) : session(current), call(made_call) {}

  template <class Result, class... Parameters>
  CallResult run(Result (*step)(Parameters...), const Shape &shape) {
    next = shape.names_result_first;
    CallResult result = run(step, shape, std::index_sequence_for<Parameters...>());
    result.kept_map = kept_map;
    return result;
  }
  CallResult run(CallResult (*step)(Session &, const Call &), const Shape & /*shape*/) {
    return step(session, call);
  }
};

// The steps that work on the session itself. They hide any namesake in steps.hpp.
namespace dispatch {

inline CallResult step_load(Session &session, const Call &call) {
  SMDiagnostic error;
  if (auto module = parseText({call.operands->text, call.operands->length}, session.context, error))
    return made(session.keep(std::move(module)));
  return failure(session, error.getMessage().str(), error.getLineNo());
}

inline CallResult step_drop(Session &session, const Call &call) {
  session.take(object<Module>(call.operands->ref));
  return made();
}

inline CallResult step_release(Session &session, const Call &call) {
  erase_if(session.slots,
           [&](auto &slot) { return slot.get() == object<Slot>(call.operands->ref); });
  return made();
}

inline bool selects(const Call &call, Keyword keyword) {
  return keyword == KEYWORD_NONE || call.keywords >> keyword & 1;
}

inline CallResult step_hold(Session &session, const Call &call) {
  auto *value = object<Value>(call.operands[1].ref);
#define ROW(KEYWORD, CODE, ...)                                                                    \
  if (selects(call, KEYWORD_##KEYWORD))                                                            \
    return make_slot<HandleSlot<__VA_ARGS__, CODE_##CODE>>(session, value);
  HANDLE_TABLE(ROW)
#undef ROW
  llvm_unreachable("the last row has no keyword");
}

inline CallResult step_map_new(Session &session, const Call &call) {
#define ROW(KEYWORD, CODE, ...)                                                                    \
  if (selects(call, KEYWORD_##KEYWORD))                                                            \
    return make_slot<MapSlot<__VA_ARGS__, CODE_##CODE>>(session);
  MAP_TABLE(ROW)
#undef ROW
  llvm_unreachable("the last row has no keyword");
}

inline void step_map_set(Slot &map, Value *key, Value *value) {
  map.set(key, value);
}

inline CallResult step_move_module(Session &session, const Call &call) {
  for (const NamedMDNode &named : object<Module>(call.operands[1].ref)->named_metadata())
    session.retired_names.push_back(named.getName().str());
  return Caller(session, call).run(irshake::step_move_module, {});
}

inline CallResult step_passes(Session &session, const Call &call) {
  return run_passes ? run_passes(session, call) : failure(session, "the adapter has no passes");
}

inline CallResult apply(Session *session, const Call *call) {
  Serving serving(session->heap);
  session->diagnosed_error = false;
  switch (call->kind) {
#define STEP(ID, name, syntax, model, ...)                                                         \
  case STEP_##ID: {                                                                                \
    static constexpr Shape shape = shape_of(syntax);                                               \
    return Caller(*session, *call).run(step_##model, shape);                                       \
  }
    STEP_TABLE(STEP)
#undef STEP
  default:
    return made();
  }
}

} // namespace dispatch
} // namespace irshake
