// Reads and writes modules as assembly and as bitcode.
#pragma once

#include "targets/adapter/caller_side.hpp"

#include "llvm/AsmParser/LLParser.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/AsmParser/SlotMapping.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/SourceMgr.h"

namespace irshake {

inline CallResult failure(Session &session, std::string message, unsigned line = 0) {
  session.message = std::move(message);
  return {true, session.message.c_str(), line, 0, 0, 0};
}

inline CallResult made(Ref ref = 0) {
  return {false, "", 0, ref, 0, 0};
}

// The text is terminated. LLVM's usual entry points would drop invalid debug info or exit.
inline std::unique_ptr<Module> parse(StringRef text, LLVMContext &context, SMDiagnostic &error) {
  auto module = std::make_unique<Module>("", context);
  SourceMgr sources;
  sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(text), SMLoc());
  bool failed = LLParser(text, sources, error, module.get(), nullptr, context)
                    .Run(/*UpgradeDebugInfo=*/false);
  return failed ? nullptr : std::move(module);
}

inline CallResult load_text(Session &session, StringRef text) {
  SMDiagnostic error;
  if (auto module = parse(text, session.context, error))
    return made(session.keep(std::move(module)));
  return failure(session, error.getMessage().str(), error.getLineNo());
}

inline CallResult keep_read(Session &session, Expected<std::unique_ptr<Module>> module) {
  return module ? made(session.keep(std::move(*module)))
                : failure(session, toString(module.takeError()));
}

inline std::string as_text(const Module &module) {
  std::string text;
  raw_string_ostream(text) << module;
  return text;
}

inline const char *print_module(Session *session, Ref module) {
  Serving serving(session->heap);
  session->message = as_text(*object<Module>(module));
  return session->message.c_str();
}

inline CallResult reload_lazily(Session *session, Ref module) {
  Serving serving(session->heap);
  auto bitcode = bitcodeOf(*session->take(object<Module>(module)));
  return keep_read(*session, getOwningLazyBitcodeModule(std::move(bitcode), session->context));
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
    module = parse({bytes, length}, context, error);
    if (!module)
      return failure(*session, error.getMessage().str(), error.getLineNo());
  }
  if (const char *report = verify_unit(*session, *module))
    return {true, report, 0, 0, 0, 0};
  session->message = as_text(*module);
  return {false, session->message.c_str(), 0, 0, 0, 0};
}

inline Ref parse_constant(Session *session, Ref module_ref, const char *text) {
  Serving serving(session->heap);
  auto *module = object<Module>(module_ref);
  SlotMapping names;
  if (strchr(text, '%'))
    for (StructType *type : module->getIdentifiedStructTypes())
      if (type->hasName())
        names.NamedTypes[type->getName()] = type;
  SMDiagnostic error;
  return session->ref(parseConstantValue(text, error, *module, &names));
}

} // namespace irshake
