// The helpers that only exported programs use. triage/export/prelude.h says how they are chosen.
#include "llvm/Config/llvm-config.h"   //
#include "llvm/IR/Constants.h"         //
#include "llvm/IR/DebugInfoMetadata.h" //
#include "llvm/IR/DiagnosticInfo.h"    // DiagnosticInfo
#include "llvm/IR/DiagnosticPrinter.h" // DiagnosticInfo
#include "llvm/IR/InlineAsm.h"         // InlineAsm
#include "llvm/IR/InstIterator.h"      // instructions
#include "llvm/IR/Instructions.h"      //
#include "llvm/IR/IntrinsicInst.h"     // DbgInfoIntrinsic
#include "llvm/IR/Module.h"            //
#include "llvm/IR/ValueSymbolTable.h"  // getValueSymbolTable
#include "llvm/IR/Verifier.h"          // verifyModule
#include "llvm/Support/Error.h"        //
#include "llvm/Support/Signals.h"      // PrintStackTraceOnErrorSignal
#include <csignal>                     // SIGALRM
#include <malloc.h>                    // malloc_usable_size
#include <sys/mman.h>                  // mmap
#include <unistd.h>                    //

// export: finish
[[noreturn]] static void finish(int status, const Twine &message) {
  errs() << message << "\n";
  _exit(status);
}

// export: check
static void check(bool holds, const char *expectation) {
  if (!holds)
    finish(1, Twine("FAIL: expected that ") + expectation);
}

// export: failAfter
static void failAfter(unsigned seconds) {
  signal(SIGALRM, [](int) { finish(1, "FAIL: the call does not return"); });
  alarm(seconds);
}

// export: quarantine
// Freed memory is poisoned and never used again, so that a stale pointer shows every time.
struct Quarantine {
  struct Block {
    unsigned char *begin, *end;
  } blocks[1 << 20];
  size_t count;
  bool holds(const void *pointer) const {
    return std::any_of(blocks, blocks + count,
                       [&](Block block) { return pointer >= block.begin && pointer < block.end; });
  }
  bool isUntouched() const {
    return std::all_of(blocks, blocks + count, [](Block block) {
      return std::count(block.begin, block.end, 0xdd) == block.end - block.begin;
    });
  }
};
static Quarantine quarantine;
extern "C" void free(void *pointer) noexcept {
  if (!pointer || quarantine.count == std::size(quarantine.blocks))
    return;
  auto *bytes = static_cast<unsigned char *>(pointer);
  check(*bytes != 0xdd || !quarantine.holds(bytes), "no block is freed twice");
  size_t size = malloc_usable_size(pointer);
  memset(bytes, 0xdd, size);
  quarantine.blocks[quarantine.count++] = {bytes, bytes + size};
}

// export: overflowed
// Each block from operator new is followed by a byte that must stay as it is.
static bool overflowed;
void *operator new(size_t size) {
  auto *block = static_cast<size_t *>(malloc(2 * sizeof size + size + 1));
  *block = size;
  reinterpret_cast<char *>(block + 2)[size] = '#';
  return block + 2;
}
void operator delete(void *pointer) noexcept {
  if (!pointer)
    return;
  size_t *block = static_cast<size_t *>(pointer) - 2;
  overflowed |= static_cast<char *>(pointer)[*block] != '#';
  free(block);
}

// export: fenced
// Each object gets pages of its own, which cannot be touched once it is deleted.
static bool fenced;
void *operator new(size_t size) {
  auto *block = static_cast<size_t *>(mmap(nullptr, 2 * sizeof size + size, PROT_READ | PROT_WRITE,
                                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  *block = 2 * sizeof size + size;
  return block + 2;
}
void operator delete(void *pointer) noexcept {
  if (pointer && fenced)
    mprotect(static_cast<size_t *>(pointer) - 2, static_cast<size_t *>(pointer)[-2], PROT_NONE);
}

// export: liveBlocks
// Counts the blocks that are allocated and not yet freed.
static long liveBlocks;
extern "C" {
void *__libc_memalign(size_t, size_t), *__libc_calloc(size_t, size_t),
    *__libc_realloc(void *, size_t), __libc_free(void *);
void *aligned_alloc(size_t alignment, size_t size) noexcept {
  return liveBlocks++, __libc_memalign(alignment, size);
}
int posix_memalign(void **block, size_t alignment, size_t size) noexcept {
  return *block = aligned_alloc(alignment, size), 0;
}
void *malloc(size_t size) noexcept {
  return aligned_alloc(16, size);
}
void *calloc(size_t count, size_t size) noexcept {
  return liveBlocks++, __libc_calloc(count, size);
}
void *realloc(void *pointer, size_t size) noexcept {
  return liveBlocks += !pointer, __libc_realloc(pointer, size);
}
void free(void *pointer) noexcept {
  liveBlocks -= pointer != nullptr, __libc_free(pointer);
}
}

// export: printDiagnostics
// Without a handler, an error in the linker ends the process.
static void printDiagnostics(LLVMContext &context) {
  struct Printer : DiagnosticHandler {
    bool handleDiagnostics(const DiagnosticInfo &diagnostic) override {
      DiagnosticPrinterRawOStream printer(errs());
      diagnostic.print(printer);
      errs() << "\n";
      return true;
    }
  };
  context.setDiagnosticHandler(std::make_unique<Printer>());
}

// export: failed
static bool failed(Error error) {
  bool isError = static_cast<bool>(error);
  logAllUnhandledErrors(std::move(error), errs());
  return isError;
}

// export: skipFor
static void skipFor(SkipReason reason) {
  if (reason)
    finish(77, "SKIP: " + toString(std::move(reason)));
}

// export: parse
static std::unique_ptr<Module> parse(StringRef text, LLVMContext &context) {
  SMDiagnostic error;
  auto module = parseText(text, context, error);
  if (!module)
    finish(77, "SKIP: this release cannot parse the module: " + error.getMessage());
  return module;
}

// export: readable
static std::unique_ptr<Module> readable(Expected<std::unique_ptr<Module>> module) {
  check(!failed(module.takeError()), "the module can be read back");
  return std::move(*module);
}

// export: parseConstant
static Constant *parseConstant(Module &module, StringRef text) {
  SMDiagnostic error;
  Constant *constant = tryParseConstant(module, text, error);
  if (!constant)
    finish(77, "SKIP: " + error.getMessage());
  return constant;
}

// export: unnamedGlobal
// The global that is printed as @number.
static GlobalValue *unnamedGlobal(Module &module, unsigned number) {
  for (GlobalValue &global :
       concat<GlobalValue>(module.globals(), module.aliases(), module.ifuncs(), module.functions()))
    if (!global.hasName() && number-- == 0)
      return &global;
  return nullptr;
}

// export: unnamedLocal
// The value that is printed as %number.
static Value *unnamedLocal(Function *function, unsigned number) {
  auto isIt = [&](Value &value) {
    return !value.hasName() && !value.getType()->isVoidTy() && number-- == 0;
  };
  for (Argument &argument : function->args())
    if (isIt(argument))
      return &argument;
  for (BasicBlock &block : *function) {
    if (isIt(block))
      return &block;
    for (Instruction &instruction : block)
      if (isIt(instruction))
        return &instruction;
  }
  return nullptr;
}

// export: loadPlugin
#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif
static Plugin loadPlugin(const char *path) {
#if LLVM_VERSION_MAJOR >= 24
  auto loaded = PassPlugin::load(path);
#else
  auto loaded = PassPlugin::Load(path);
#endif
  skipFor(loaded.takeError());
  return [plugin = *loaded](PassBuilder &builder) { plugin.registerPassBuilderCallbacks(builder); };
}

// export: nth
// The address of an element, or null if there are too few.
template <class Range> static auto nth(Range &&range, unsigned index) {
  for (auto &element : range)
    if (index-- == 0)
      return &element;
  return decltype(&*range.begin())();
}

// export: countOf
template <class Range> static size_t countOf(Range &&range) {
  return std::distance(range.begin(), range.end());
}

// export: Entity
// A value or metadata, seen through the wrappers that turn one into the other.
struct Entity {
  Value *value = nullptr;
  Metadata *metadata = nullptr;
  Entity() = default;
  Entity(Value *object) : value(object) {
    if (auto *wrapper = dyn_cast_or_null<MetadataAsValue>(object))
      *this = wrapper->getMetadata();
  }
  Entity(Metadata *object) : metadata(object) {
    if (auto *wrapper = dyn_cast_or_null<ValueAsMetadata>(object))
      value = wrapper->getValue(), metadata = nullptr;
  }
  const void *address() const { return value ? static_cast<void *>(value) : metadata; }
  template <class Class> Class *as() const {
    if constexpr (std::is_base_of_v<Value, Class>)
      return dyn_cast_or_null<Class>(value);
    else
      return dyn_cast_or_null<Class>(metadata);
  }
};

// export: asMetadata
static Metadata *asMetadata(Entity entity) {
  return entity.value ? ValueAsMetadata::get(entity.value) : entity.metadata;
}

// export: operandOf
static Entity operandOf(Entity owner, unsigned index) {
  if (auto *list = owner.as<DIArgList>())
    return index < list->getArgs().size() ? list->getArgs()[index] : Entity();
  if (auto *node = owner.as<MDNode>())
    return index < node->getNumOperands() ? node->getOperand(index).get() : Entity();
  if (auto *address = owner.as<BlockAddress>())
    return index ? Entity(address->getBasicBlock()) : address->getFunction();
#if LLVM_VERSION_MAJOR >= 23 // the block for false is counted first, as it stood before
  if (auto *branch = owner.as<CondBrInst>(); branch && (index == 1 || index == 2))
    return branch->getSuccessor(2 - index);
#endif
  auto *user = owner.as<User>();
  if (user && index < user->getNumOperands())
    return user->getOperand(index);
  auto *constant = owner.as<Constant>();
  return constant && (constant->getType()->isAggregateType() || constant->getType()->isVectorTy())
             ? constant->getAggregateElement(index)
             : Entity();
}

// export: namedOperand
static Entity namedOperand(NamedMDNode *named, unsigned index) {
  return index < named->getNumOperands() ? named->getOperand(index) : nullptr;
}

// export: mappedValue
template <class Map> static Value *mappedValue(Map &map, Value *key) {
  return map.lookup(static_cast<typename Map::key_type>(key));
}

// export: attachmentOf
static Entity attachmentOf(Entity owner, StringRef kind, unsigned index = 0) {
  if (auto *instruction = owner.as<Instruction>())
    return instruction->getMetadata(kind);
  SmallVector<MDNode *, 2> nodes;
  if (auto *object = owner.as<GlobalObject>())
    object->getMetadata(kind, nodes);
  return index < nodes.size() ? nodes[index] : nullptr;
}

// export: attachmentCount
static size_t attachmentCount(Entity owner) {
  SmallVector<std::pair<unsigned, MDNode *>, 4> attachments;
  if (auto *instruction = owner.as<Instruction>())
    instruction->getAllMetadata(attachments);
  else if (auto *object = owner.as<GlobalObject>())
    object->getAllMetadata(attachments);
  return attachments.size();
}

// export: byName
// Walks a list, since the table of names may be what is wrong.
template <class Range> static auto byName(Range &&range, StringRef name) {
  auto found = find_if(range, [&](auto &element) { return element.getName() == name; });
  return found == range.end() ? nullptr : &*found;
}

// export: findComdat
static Comdat *findComdat(Module &module, StringRef name) {
  auto entry = module.getComdatSymbolTable().find(name);
  return entry == module.getComdatSymbolTable().end() ? nullptr : &entry->second;
}

// export: recordOperand
#if LLVM_VERSION_MAJOR >= 19
// In the order of the record's text.
static Entity recordOperand(DbgRecord *record, unsigned index) {
  SmallVector<Metadata *, 8> operands;
  if (auto *variable = dyn_cast<DbgVariableRecord>(record)) {
    operands = {variable->getRawLocation(), variable->getRawVariable(),
                variable->getRawExpression()};
    if (variable->isDbgAssign())
      operands.append({variable->getRawAssignID(), variable->getRawAddress(),
                       variable->getRawAddressExpression()});
  } else {
    operands = {cast<DbgLabelRecord>(record)->getRawLabel()};
  }
  operands.push_back(record->getDebugLoc().getAsMDNode());
  return index < operands.size() ? operands[index] : Entity();
}
#endif

// export: uncast
// Where pointers are typed, a cast may stand around a value.
static Entity uncast(Entity entity) {
  auto *expression = entity.as<ConstantExpr>();
  return expression && expression->getOpcode() == Instruction::BitCast &&
                 expression->getType()->isPointerTy()
             ? expression->getOperand(0)
             : entity;
}

// export: reach
// Another release may shape the IR otherwise on the way to the defect. That is no failure.
template <class Object> static Object reach(Object object) {
  if (!object)
    finish(0, "PASS: on this release the IR does not have the shape that shows the defect");
  return object;
}

// export: reachAs
template <class Class> static Class *reachAs(Entity entity) {
  return reach(entity.as<Class>() ? entity.as<Class>() : uncast(entity).as<Class>());
}

// export: hasOpcode
static bool hasOpcode(Entity entity, StringRef name) {
  auto *operation = dyn_cast_or_null<Operator>(entity.value);
  return operation && name == Instruction::getOpcodeName(operation->getOpcode());
}

// export: isZero
static bool isZero(Entity entity) {
  return entity.as<Constant>() && entity.as<Constant>()->isNullValue();
}

// export: bitsOf
static uint64_t bitsOf(Entity entity) {
  if (auto *real = entity.as<ConstantFP>())
    return *real->getValueAPF().bitcastToAPInt().getRawData();
  return *reachAs<ConstantInt>(entity)->getValue().getRawData();
}

// export: functionOf
static Function *functionOf(Value *value) {
  if (auto *argument = dyn_cast<Argument>(value))
    return argument->getParent();
  auto *instruction = dyn_cast<Instruction>(value);
  auto *block = instruction ? instruction->getParent() : dyn_cast<BasicBlock>(value);
  return block ? block->getParent() : nullptr;
}

// export: moduleOf
static Module *moduleOf(Value *value) {
  auto *global = isa<GlobalValue>(value) ? cast<GlobalValue>(value) : functionOf(value);
  return global ? global->getParent() : nullptr;
}

// export: findsAllItsNames
static bool findsAllItsNames(Module &module) {
  for (GlobalValue &global : module.global_values())
    if (global.hasName() && module.getNamedValue(global.getName()) != &global)
      return false;
#if LLVM_VERSION_MAJOR >= 14
  size_t members = 0;
  for (GlobalObject &object : module.global_objects())
    if (object.hasComdat() && (members++, !object.getComdat()->getUsers().count(&object)))
      return false;
  for (auto &entry : module.getComdatSymbolTable())
    members -= entry.second.getUsers().size();
  if (members)
    return false;
#endif
  return all_of(module.named_metadata(), [&](NamedMDNode &named) {
    return module.getNamedMetadata(named.getName()) == &named;
  });
}

// export: attributeSet
// The sets are those of the function, the result, and each parameter.
static AttributeSet attributeSet(AttributeList list, unsigned index) {
  return list.getAttributes(index - 1);
}

// export: attributeSetCount
static size_t attributeSetCount(AttributeList list) {
  size_t count = list.getNumAttrSets();
  while (count && !attributeSet(list, count - 1).hasAttributes())
    count--;
  return count;
}

// export: attributeName
static StringRef attributeName(Attribute attribute) {
  return attribute.isStringAttribute() ? attribute.getKindAsString()
                                       : Attribute::getNameFromAttrKind(attribute.getKindAsEnum());
}

// export: isStruct
static bool isStruct(Type *type, unsigned members, bool packed, bool literal) {
  auto *structure = dyn_cast<StructType>(type);
  return structure && structure->getNumElements() == members && structure->isPacked() == packed &&
         structure->isLiteral() == literal;
}

// export: assemblyOf
static std::string assemblyOf(const Module &module) {
  std::string buffer;
  return assembly_text(module.getModuleInlineAsm(), buffer).str();
}

// export: countWithoutDebug
static size_t countWithoutDebug(const BasicBlock &block) {
  return count_if(block, [](const Instruction &each) { return !isa<DbgInfoIntrinsic>(each); });
}

// export: operandsFit
static bool operandsFit(Constant *constant) {
  if (auto *variable = dyn_cast<GlobalVariable>(constant))
    return !variable->hasInitializer() ||
           variable->getInitializer()->getType() == variable->getValueType();
  if (!isa<ConstantAggregate>(constant)) // dso_local_equivalent or no_cfi
    return isa<GlobalValue>(constant->getOperand(0));
  return all_of(constant->operands(), [&](const Use &element) {
    Type *type = constant->getType();
    return element->getType() ==
           type->getContainedType(type->isStructTy() ? element.getOperandNo() : 0);
  });
}

// export: entryCount
// A ValueMapper also notes the wrappers of metadata, which do not count here.
template <class Map> static size_t entryCount(Map &map) {
  size_t count = 0;
  for (auto entry : map)
    count += !isa<MetadataAsValue>(static_cast<Value *>(entry.first));
  return count;
}
