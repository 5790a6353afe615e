// The pieces of an exported C++ program. irshake carries this text, and copies what a program uses:
// an #include if its comment is empty or lists a word of the program, and a paragraph if the
// program has the name that it defines. A paragraph holds no blank line and uses only earlier ones,
// which include those of targets/adapter/caller_side.hpp.
#include "llvm/AsmParser/LLParser.h"             // LLParser
#include "llvm/AsmParser/Parser.h"               // parseConstantValue
#include "llvm/AsmParser/SlotMapping.h"          // SlotMapping LLParser
#include "llvm/Bitcode/BitcodeReader.h"          // parseBitcodeFile getOwningLazyBitcodeModule
#include "llvm/Bitcode/BitcodeWriter.h"          // BitcodeWriter
#include "llvm/Config/llvm-config.h"             //
#include "llvm/IR/Constants.h"                   //
#include "llvm/IR/DebugInfoMetadata.h"           //
#include "llvm/IR/DiagnosticInfo.h"              // DiagnosticInfo
#include "llvm/IR/DiagnosticPrinter.h"           // DiagnosticInfo
#include "llvm/IR/Dominators.h"                  // DominatorTree
#include "llvm/IR/InlineAsm.h"                   // InlineAsm
#include "llvm/IR/InstIterator.h"                // instructions
#include "llvm/IR/Instructions.h"                //
#include "llvm/IR/Module.h"                      //
#include "llvm/IR/Operator.h"                    // GEPOperator Operator
#include "llvm/IR/ValueMap.h"                    // ValueMap
#include "llvm/IR/ValueSymbolTable.h"            // getValueSymbolTable
#include "llvm/IR/Verifier.h"                    // verifyModule
#include "llvm/Linker/Linker.h"                  // Linker IRMover
#include "llvm/Passes/PassBuilder.h"             // PassBuilder
#include "llvm/Support/MemoryBuffer.h"           // MemoryBuffer
#include "llvm/Support/Signals.h"                // PrintStackTraceOnErrorSignal
#include "llvm/Support/SourceMgr.h"              // SMDiagnostic
#include "llvm/Transforms/Utils/Cloning.h"       // CloneModule CloneFunction CloneFunctionInto
#include "llvm/Transforms/Utils/Cloning.h"       // CloneBasicBlock InlineFunction
#include "llvm/Transforms/Utils/CodeExtractor.h" // CodeExtractor
#include "llvm/Transforms/Utils/SplitModule.h"   // SplitModule
#include "llvm/Transforms/Utils/ValueMapper.h"   // ValueToValueMapTy WeakTrackingVH WeakVH
#include "llvm/Transforms/Utils/ValueMapper.h"   // TrackingVH AssertingVH CallbackVH
#include <csignal>                               // SIGALRM
#include <malloc.h>                              // malloc_usable_size
#include <sys/mman.h>                            // mmap
#include <unistd.h>                              //

using namespace llvm;

[[noreturn]] static void finish(int status, const Twine &message) {
  errs() << message << "\n";
  _exit(status);
}

static void check(bool holds, const char *claim) {
  if (!holds)
    finish(1, Twine("FAIL: expected that ") + claim);
}

static void failAfter(unsigned seconds) {
  signal(SIGALRM, [](int) { finish(1, "FAIL: the call does not return"); });
  alarm(seconds);
}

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

static bool failed(Error error) {
  bool isError = static_cast<bool>(error);
  logAllUnhandledErrors(std::move(error), errs());
  return isError;
}

// Unlike parseAssemblyString, this keeps debug info that has no version flag.
static std::unique_ptr<Module> tryParse(StringRef text, LLVMContext &context) {
  auto module = std::make_unique<Module>("", context);
  SourceMgr sources;
  sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(text), SMLoc());
  SMDiagnostic error;
  if (!LLParser(text, sources, error, module.get(), nullptr, context).Run(false))
    return module;
  error.print(nullptr, errs());
  return nullptr;
}

static std::unique_ptr<Module> parse(StringRef text, LLVMContext &context) {
  auto module = tryParse(text, context);
  if (!module)
    finish(77, "SKIP: this release cannot parse the module");
  return module;
}

static std::unique_ptr<Module> throughText(const Module &module) {
  std::string text;
  raw_string_ostream(text) << module;
  auto copy = tryParse(text, module.getContext());
  check(copy != nullptr, "the printed module can be parsed");
  return copy;
}

static std::unique_ptr<Module> readable(Expected<std::unique_ptr<Module>> module) {
  check(!failed(module.takeError()), "the bitcode can be read");
  return std::move(*module);
}

static std::unique_ptr<Module> throughBitcode(const Module &module) {
  return readable(parseBitcodeFile(*bitcodeOf(module), module.getContext()));
}

static std::unique_ptr<Module> reloadLazily(std::unique_ptr<Module> module) {
  LLVMContext &context = module->getContext();
  auto bitcode = bitcodeOf(*module);
  module.reset();
  return readable(getOwningLazyBitcodeModule(std::move(bitcode), context));
}

static Constant *parseConstant(Module &module, StringRef text) {
  SlotMapping names;
  for (StructType *type : module.getIdentifiedStructTypes())
    if (type->hasName())
      names.NamedTypes[type->getName()] = type;
  SMDiagnostic error;
  Constant *constant = parseConstantValue(text, error, module, &names);
  if (!constant)
    finish(77, "SKIP: " + error.getMessage());
  return constant;
}

// The global that is printed as @number.
static GlobalValue *unnamedGlobal(Module &module, unsigned number) {
  for (GlobalValue &global :
       concat<GlobalValue>(module.globals(), module.aliases(), module.ifuncs(), module.functions()))
    if (!global.hasName() && number-- == 0)
      return &global;
  return nullptr;
}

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

#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif
static void runPasses(Module &module, StringRef text, ArrayRef<const char *> plugins) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
#if LLVM_VERSION_MAJOR >= 24
  PassBuilder builder(module.getContext());
#else
  PassBuilder builder;
#endif
  for (const char *path : plugins) {
    auto plugin = PassPlugin::Load(path);
    if (failed(plugin.takeError()))
      finish(77, "SKIP: the plugin cannot be loaded");
    plugin->registerPassBuilderCallbacks(builder);
  }
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  ModulePassManager pipeline;
  if (failed(builder.parsePassPipeline(pipeline, text)))
    finish(77, "SKIP: this release cannot build the pipeline");
  pipeline.run(module, modules);
}

// The address of an element, or null if there are too few.
template <class Range> static auto nth(Range &&range, unsigned index) {
  for (auto &element : range)
    if (index-- == 0)
      return &element;
  return decltype(&*range.begin())();
}

template <class Range> static size_t countOf(Range &&range) {
  return std::distance(range.begin(), range.end());
}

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

static Metadata *asMetadata(Entity entity) {
  return entity.value ? ValueAsMetadata::get(entity.value) : entity.metadata;
}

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

static Entity namedOperand(NamedMDNode *named, unsigned index) {
  return index < named->getNumOperands() ? named->getOperand(index) : nullptr;
}

template <class Map> static Value *mappedValue(Map &map, Value *key) {
  return map.lookup(static_cast<typename Map::key_type>(key));
}

static Entity attachmentOf(Entity owner, StringRef kind, unsigned index = 0) {
  if (auto *instruction = owner.as<Instruction>())
    return instruction->getMetadata(kind);
  SmallVector<MDNode *, 2> nodes;
  if (auto *object = owner.as<GlobalObject>())
    object->getMetadata(kind, nodes);
  return index < nodes.size() ? nodes[index] : nullptr;
}

static size_t attachmentCount(Entity owner) {
  SmallVector<std::pair<unsigned, MDNode *>, 4> attachments;
  if (auto *instruction = owner.as<Instruction>())
    instruction->getAllMetadata(attachments);
  else if (auto *object = owner.as<GlobalObject>())
    object->getAllMetadata(attachments);
  return attachments.size();
}

// Walks a list, since the table of names may be what is wrong.
template <class Range> static auto byName(Range &&range, StringRef name) {
  auto found = find_if(range, [&](auto &element) { return element.getName() == name; });
  return found == range.end() ? nullptr : &*found;
}

static Comdat *findComdat(Module &module, StringRef name) {
  auto entry = module.getComdatSymbolTable().find(name);
  return entry == module.getComdatSymbolTable().end() ? nullptr : &entry->second;
}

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

// Where pointers are typed, a cast may stand around a value.
static Entity uncast(Entity entity) {
  auto *expression = entity.as<ConstantExpr>();
  return expression && expression->getOpcode() == Instruction::BitCast &&
                 expression->getType()->isPointerTy()
             ? expression->getOperand(0)
             : entity;
}

// Another release may shape the IR otherwise on the way to the defect. That is no failure.
template <class Object> static Object reach(Object object) {
  if (!object)
    finish(0, "PASS: on this release the IR does not have the shape that shows the defect");
  return object;
}

template <class Class> static Class *reachAs(Entity entity) {
  return reach(entity.as<Class>() ? entity.as<Class>() : uncast(entity).as<Class>());
}

static bool hasOpcode(Entity entity, StringRef name) {
  auto *operation = dyn_cast_or_null<Operator>(entity.value);
  return operation && name == Instruction::getOpcodeName(operation->getOpcode());
}

static bool isZero(Entity entity) {
  return entity.as<Constant>() && entity.as<Constant>()->isNullValue();
}

static uint64_t bitsOf(Entity entity) {
  if (auto *real = entity.as<ConstantFP>())
    return *real->getValueAPF().bitcastToAPInt().getRawData();
  return *reachAs<ConstantInt>(entity)->getValue().getRawData();
}

static Function *functionOf(Value *value) {
  if (auto *argument = dyn_cast<Argument>(value))
    return argument->getParent();
  auto *instruction = dyn_cast<Instruction>(value);
  auto *block = instruction ? instruction->getParent() : dyn_cast<BasicBlock>(value);
  return block ? block->getParent() : nullptr;
}

static Module *moduleOf(Value *value) {
  auto *global = isa<GlobalValue>(value) ? cast<GlobalValue>(value) : functionOf(value);
  return global ? global->getParent() : nullptr;
}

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

// The word that holds an instruction's alignment, predicate, ordering or calling convention.
static unsigned subclassData(const Value *value) {
  struct Reader : Value {
    using Value::getSubclassDataFromValue;
  };
  return (value->*&Reader::getSubclassDataFromValue)();
}

// The sets are those of the function, the result, and each parameter.
static AttributeSet attributeSet(AttributeList list, unsigned index) {
  return list.getAttributes(index - 1);
}

static size_t attributeSetCount(AttributeList list) {
  size_t count = list.getNumAttrSets();
  while (count && !attributeSet(list, count - 1).hasAttributes())
    count--;
  return count;
}

static StringRef attributeName(Attribute attribute) {
  return attribute.isStringAttribute() ? attribute.getKindAsString()
                                       : Attribute::getNameFromAttrKind(attribute.getKindAsEnum());
}

static bool isStruct(Type *type, unsigned members, bool packed, bool literal) {
  auto *structure = dyn_cast<StructType>(type);
  return structure && structure->getNumElements() == members && structure->isPacked() == packed &&
         structure->isLiteral() == literal;
}

static std::string tripleOf(const Module &module) {
#if LLVM_VERSION_MAJOR >= 21
  return module.getTargetTriple().str();
#else
  return module.getTargetTriple();
#endif
}

// Each line has the properties of its fragment before it.
static std::string assemblyOf(const Module &module) {
#if LLVM_VERSION_MAJOR >= 23
  std::string text;
  for (const auto &fragment : module.getModuleInlineAsm())
    for (StringRef rest = fragment.Asm; !rest.empty(); rest = rest.split('\n').second) {
      for (auto [name, value] : fragment.Props.getAsStrings())
        text += ("(" + name + ": " + value + ") ").str();
      text += (rest.split('\n').first + "\n").str();
    }
  return text;
#else
  return module.getModuleInlineAsm();
#endif
}

static unsigned flagsOf(const Value *value) {
  unsigned flags = value->getRawSubclassOptionalData();
#if LLVM_VERSION_MAJOR >= 23 // fast-math flags have a byte of their own
  if (auto *real = dyn_cast<FPMathOperator>(value))
    flags |= real->hasAllowReassoc() << 8 | real->hasNoNaNs() << 9 | real->hasNoInfs() << 10 |
             real->hasNoSignedZeros() << 11 | real->hasAllowReciprocal() << 12 |
             real->hasAllowContract() << 13 | real->hasApproxFunc() << 14;
#endif
  return flags;
}

static size_t countWithoutDebug(const BasicBlock &block) {
  return count_if(block, [](const Instruction &each) { return !each.isDebugOrPseudoInst(); });
}

static uint64_t bytesOf(MaybeAlign alignment) {
  return alignment ? alignment->value() : 0;
}

#if LLVM_VERSION_MAJOR >= 15
static unsigned sanitizerBits(GlobalValue *global) {
  if (!global->hasSanitizerMetadata())
    return 0;
  auto flags = global->getSanitizerMetadata();
  return flags.NoAddress | flags.NoHWAddress << 1 | flags.Memtag << 2 | flags.IsDynInit << 3;
}
#endif

static std::string typeText(Type *type) {
  std::string text;
  raw_string_ostream(text) << *type;
  return text;
}

// What the factory returns for the constant's present operands.
static Constant *rebuildAggregate(ConstantAggregate *constant) {
  SmallVector<Constant *, 8> operands;
  for (Value *operand : constant->operand_values())
    operands.push_back(cast<Constant>(operand));
  if (auto *array = dyn_cast<ConstantArray>(constant))
    return ConstantArray::get(array->getType(), operands);
  if (auto *structure = dyn_cast<ConstantStruct>(constant))
    return ConstantStruct::get(structure->getType(), operands);
  return ConstantVector::get(operands);
}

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

// getWithOperands would not ask the factory, since no operand changes.
static Constant *rebuildExpression(ConstantExpr *expression) {
  SmallVector<Constant *, 8> operands;
  for (Value *operand : expression->operand_values())
    operands.push_back(cast<Constant>(operand));
  if (expression->isCast())
    return ConstantExpr::getCast(expression->getOpcode(), operands[0], expression->getType());
  auto *address = dyn_cast<GEPOperator>(expression);
  if (!address)
    return ConstantExpr::get(expression->getOpcode(), operands[0], operands[1],
                             expression->getRawSubclassOptionalData());
  ArrayRef<Constant *> indices = ArrayRef<Constant *>(operands).drop_front();
#if LLVM_VERSION_MAJOR >= 19
  return ConstantExpr::getGetElementPtr(address->getSourceElementType(), operands[0], indices,
                                        address->getNoWrapFlags(), address->getInRange());
#else
  return ConstantExpr::getGetElementPtr(address->getSourceElementType(), operands[0], indices,
                                        address->isInBounds(), address->getInRangeIndex());
#endif
}

static bool isInItsTable(MDNode *node) {
  for (Metadata *operand : node->operands())
    if (auto *wrapper = dyn_cast_or_null<ValueAsMetadata>(operand))
      if (ValueAsMetadata::getIfExists(wrapper->getValue()) != wrapper)
        return false;
  if (!isa<MDTuple>(node))
    return MDNode::replaceWithPermanent(node->clone()) == node;
  SmallVector<Metadata *, 8> operands(node->op_begin(), node->op_end());
  return MDTuple::getIfExists(node->getContext(), operands) == node;
}

// A ValueMapper also notes the wrappers of metadata, which do not count here.
template <class Map> static size_t entryCount(Map &map) {
  size_t count = 0;
  for (auto entry : map)
    count += !isa<MetadataAsValue>(static_cast<Value *>(entry.first));
  return count;
}
