// The adapter's entry points. It is one translation unit, so that LLVM's headers are read once.
#include "targets/adapter/calls.hpp"
#include "targets/adapter/describe_values.hpp"
#include "targets/adapter/factories.hpp"

#include "llvm-c/ErrorHandling.h"
#include "llvm/Demangle/Demangle.h"

namespace irshake {

// Without a handler, an error in the linker ends the process.
struct ErrorRecorder final : DiagnosticHandler {
  Session &session;
  explicit ErrorRecorder(Session &owner) : session(owner) {}
  bool handleDiagnostics(const DiagnosticInfo &diagnostic) override {
    if (diagnostic.getSeverity() == DS_Error && !session.diagnosed_error) {
      session.diagnosed_error = true;
      session.message.clear();
      raw_string_ostream stream(session.message);
      DiagnosticPrinterRawOStream printer(stream);
      diagnostic.print(printer);
    }
    return true;
  }
};

Session *open_session(Heap *heap) {
  LLVMResetFatalErrorHandler();
  LLVMInstallFatalErrorHandler([](const char *reason) {
    fprintf(stderr, "LLVM ERROR: %s\n", reason);
    abort();
  });
  Serving serving(heap);
  auto *session = new Session;
  session->heap = heap;
  session->context.setDiagnosticHandler(std::make_unique<ErrorRecorder>(*session));
  return session;
}

void discard_linker(Session *session, Ref module) {
  Serving serving(session->heap);
  session->owner(object<Module>(module))->linkers = {};
}

void close_session(Session *session) {
  for (OwnedModule &owned : session->modules)
    discard_linker(session, session->ref(owned.module.get()));
  Serving serving(session->heap);
  for (auto &slot : session->slots) // they may use each other
    if (slot->detached())
      slot->detached()->dropAllReferences();
  session->slots.clear();
  delete session;
}

// Most of a campaign's own time passes here, in many small functions.
__attribute__((flatten)) const Description *describe(Session *session, Ref ref) {
  Serving serving(session->heap);
  session->description = {};
  session->edges.clear();
  switch (space_of(ref)) {
  case SPACE_VALUE:
    describe_value(*session, object<Value>(ref));
    break;
  case SPACE_TYPE:
    describe_type(*session, object<Type>(ref));
    break;
  case SPACE_METADATA:
    describe_metadata(*session, object<Metadata>(ref));
    break;
  case SPACE_MODULE:
    describe_module(*session, object<Module>(ref));
    break;
  case SPACE_COMDAT:
    describe_comdat(*session, object<Comdat>(ref));
    break;
  case SPACE_NAMED:
    describe_named(*session, object<NamedMDNode>(ref));
    break;
  case SPACE_RECORD:
    describe_record(*session, object<DbgRecord>(ref));
    break;
  case SPACE_ATTRIBUTE_LIST:
    describe_attribute_list(*session, attribute_object<AttributeList>(ref));
    break;
  case SPACE_ATTRIBUTE_SET:
    describe_attribute_set(*session, attribute_object<AttributeSet>(ref));
    break;
  case SPACE_ATTRIBUTE:
    describe_attribute(*session, attribute_object<Attribute>(ref));
    break;
  case SPACE_SLOT:
    object<Slot>(ref)->describe(*session);
    break;
  }
  session->description.edges = session->edges.data();
  session->description.edge_count = session->edges.size();
  return &session->description;
}

bool suits_target(Session *session, Ref module_ref, Ref other_ref) {
  Serving serving(session->heap);
  Module &module = *object<Module>(module_ref);
  const auto layout = module.getDataLayout();
  const auto triple = module.getTargetTriple();
  module.setDataLayout(object<Module>(other_ref)->getDataLayout());
  module.setTargetTriple(object<Module>(other_ref)->getTargetTriple());
  bool is_valid = !verifyModule(module);
  module.setDataLayout(layout);
  module.setTargetTriple(triple);
  return is_valid;
}

Ref wrapper(Session *session, Ref global, bool no_cfi) {
  for (const User *user : object<Value>(global)->users())
    if (no_cfi ? is_a<NoCFIValue>(user) : isa<DSOLocalEquivalent>(user))
      return session->ref(user);
  return 0;
}

bool has_dead_user(Session * /*session*/, Ref global) {
  return any_of(object<Value>(global)->users(), [](const User *user) {
    return isa<Constant>(user) && !isa<GlobalValue>(user) &&
           !cast<Constant>(user)->isConstantUsed();
  });
}

uint64_t allocation_size(Session *session, Ref module, Ref type) {
  Serving serving(session->heap);
  if (!object<Type>(type)->isSized())
    return 0;
  const DataLayout &layout = object<Module>(module)->getDataLayout();
  return layout.getTypeAllocSize(object<Type>(type)).getKnownMinValue();
}

uint64_t abi_alignment(Session *session, Ref module, Ref type) {
  Serving serving(session->heap);
  return object<Module>(module)->getDataLayout().getABITypeAlign(object<Type>(type)).value();
}

uint64_t emitted_alignment(Session *session, Ref variable_ref) {
  Serving serving(session->heap);
  const auto *variable = object<GlobalVariable>(variable_ref);
  return variable->getParent()->getDataLayout().getPreferredAlign(variable).value();
}

const char *attachment_name(Session *session, uint32_t tag) {
  Serving serving(session->heap);
  SmallVector<StringRef, 64> names;
  session->context.getMDKindNames(names);
  return tag < names.size() ? names[tag].data() : "";
}

uint32_t attachment_tag(Session *session, const char *name) {
  Serving serving(session->heap);
  return session->context.getMDKindID(name);
}

Ref plain_constant(Session *session, Kind kind, Ref type) {
  Serving serving(session->heap);
  if (kind == KIND_ZERO)
    return session->ref(Constant::getNullValue(object<Type>(type)));
  return session->ref(kind == KIND_UNDEF ? UndefValue::get(object<Type>(type))
                                         : PoisonValue::get(object<Type>(type)));
}

Ref string(Session *session, const char *text, size_t length) {
  Serving serving(session->heap);
  return session->ref(MDString::get(session->context, {text, length}));
}

void demangle_name(const char *symbol, char *name, size_t size) {
  ItaniumPartialDemangler demangler;
  size_t length = 0;
  char *demangled =
      demangler.partialDemangle(symbol) ? nullptr : demangler.getFunctionName(nullptr, &length);
  snprintf(name, size, "%s", demangled ? demangled : symbol);
  free(demangled);
}

} // namespace irshake

extern "C" __attribute__((visibility("default"))) const Adapter irshake_adapter = {
    open_session,
    close_session,
    dispatch::apply,
    reload_lazily,
    discard_linker,
    print_module,
    print_alone,
    demangle_name,
    {describe, canonical, verify, suits_target, wrapper, has_dead_user, allocation_size,
     abi_alignment, emitted_alignment, attachment_name, attachment_tag, parse_constant,
     plain_constant, string}};
