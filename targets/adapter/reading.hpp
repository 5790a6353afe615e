// Reads and writes modules as assembly and as bitcode.
#pragma once

#include "targets/adapter/session.hpp"

#include "llvm/IR/Verifier.h"

namespace irshake {

inline CallResult failure(Session &session, std::string message, unsigned line = 0) {
  session.message = std::move(message);
  return {true, session.message.c_str(), line, 0, 0, 0};
}

inline CallResult made(Ref ref = 0) {
  return {false, "", 0, ref, 0, 0};
}

inline CallResult keep_read(Session &session, Expected<std::unique_ptr<Module>> module) {
  return module ? made(session.keep(std::move(*module)))
                : failure(session, toString(module.takeError()));
}

inline const char *print_module(Session *session, Ref module) {
  Serving serving(session->heap);
  session->message = textOf(*object<Module>(module));
  return session->message.c_str();
}

inline CallResult reload_lazily(Session *session, Ref module) {
  Serving serving(session->heap);
  return keep_read(*session, reloadLazily(session->take(object<Module>(module))));
}

template <class Unit> const char *verify_unit(Session &session, const Unit &unit) {
  auto is_broken = [&](raw_ostream *report) {
    if constexpr (std::is_same_v<Unit, Module>)
      return verifyModule(unit, report);
    else
      return verifyFunction(unit, report);
  };
  if (!is_broken(nullptr))
    return nullptr;
  session.message.clear();
  raw_string_ostream report(session.message);
  is_broken(&report);
  return report.str().c_str();
}

inline const char *verify(Session *session, Ref unit) {
  Serving serving(session->heap);
  return space_of(unit) == SPACE_MODULE ? verify_unit(*session, *object<Module>(unit))
                                        : verify_unit(*session, *object<Function>(unit));
}

inline CallResult print_alone(Session *session, const char *bytes, size_t length) {
  Serving serving(session->heap);
  LLVMContext context;
  std::unique_ptr<Module> module;
  const auto *start = reinterpret_cast<const unsigned char *>(bytes);
  if (length >= 4 && isBitcode(start, start + length)) {
    auto read = parseBitcodeFile(MemoryBufferRef({bytes, length}, ""), context);
    if (!read)
      return failure(*session, toString(read.takeError()));
    module = std::move(*read);
  } else {
    SMDiagnostic error;
    module = parseText({bytes, length}, context, error);
    if (!module)
      return failure(*session, error.getMessage().str(), error.getLineNo());
  }
  if (const char *report = verify_unit(*session, *module))
    return {true, report, 0, 0, 0, 0};
  session->message = textOf(*module);
  return {false, session->message.c_str(), 0, 0, 0, 0};
}

inline Ref parse_constant(Session *session, Ref module, const char *text) {
  Serving serving(session->heap);
  SMDiagnostic error;
  return session->ref(tryParseConstant(*object<Module>(module), text, error));
}

} // namespace irshake
