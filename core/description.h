// How LLVM's objects are described to the reference core: each as a kind, a few numbers, a text and
// labelled edges to other objects. The adapter fills this in; it is the same for every release.
//
// The wrappers ValueAsMetadata and MetadataAsValue are not objects here: an edge's role says that
// it passes through one.
#pragma once

#include <stddef.h>
#include <stdint.h>

// An object's identity: its address, the generation of the memory there, and its Space. Two
// objects that had the same address have different refs. 0 is no object.
typedef uint64_t Ref;

enum { REF_GENERATION_SHIFT = 48, REF_SPACE_SHIFT = 56, HEAP_GRANULE_SHIFT = 4 };

// The C++ class that an address belongs to.
typedef enum Space {
  SPACE_VALUE,
  SPACE_TYPE,
  SPACE_METADATA,
  SPACE_MODULE,
  SPACE_COMDAT,
  SPACE_NAMED,
  SPACE_RECORD,
  SPACE_ATTRIBUTE_LIST,
  SPACE_ATTRIBUTE_SET,
  SPACE_ATTRIBUTE,
  SPACE_SLOT
} Space;

// The memory that LLVM is given (targets/guard.h).
typedef struct Heap {
  uintptr_t base;
  size_t size;
  const uint8_t *generations; // one for each granule; 0 where nothing lives
  bool serving;               // set while LLVM's code runs
} Heap;

static inline uint8_t heap_generation(const Heap *heap, uintptr_t address) {
  uintptr_t offset = address - heap->base;
  // Outside the heap nothing is known, unless this is no address at all.
  return offset < heap->size ? heap->generations[offset >> HEAP_GRANULE_SHIFT]
                             : address >= 4096 && !(address >> 47);
}

static inline uintptr_t ref_address(Ref ref) {
  return ref & ((UINT64_C(1) << REF_GENERATION_SHIFT) - 1);
}

static inline bool ref_is_alive(const Heap *heap, Ref ref) {
  uint8_t generation = (uint8_t)(ref >> REF_GENERATION_SHIFT);
  return generation && generation == heap_generation(heap, ref_address(ref));
}

// KIND(ID, name, number of fields). The order matters: see the predicates in core/graph.h.
#define KIND_TABLE(KIND)                                                                           \
  KIND(UNREAD, "unread object", 0)                                                                 \
  KIND(DEAD, "freed object", 0)                                                                    \
  KIND(HANDLE, "handle", 1)                                                                        \
  KIND(MAP, "map", 0)                                                                              \
  KIND(HELD_NODE, "held node", 0)                                                                  \
  KIND(MODULE, "module", 4)                                                                        \
  KIND(COMDAT, "comdat", 1)                                                                        \
  KIND(NAMED, "named metadata", 0)                                                                 \
  KIND(RECORD, "debug record", 1)                                                                  \
  KIND(ARGUMENT, "argument", 0)                                                                    \
  KIND(BLOCK, "block", 0)                                                                          \
  KIND(INSTRUCTION, "instruction", 4)                                                              \
  KIND(VARIABLE, "variable", GLOBAL_FIELD_COUNT)                                                   \
  KIND(ALIAS, "alias", GLOBAL_FIELD_COUNT)                                                         \
  KIND(IFUNC, "ifunc", GLOBAL_FIELD_COUNT)                                                         \
  KIND(FUNCTION, "function", GLOBAL_FIELD_COUNT)                                                   \
  KIND(AGGREGATE, "aggregate", 0)                                                                  \
  KIND(EXPRESSION, "expression", 4)                                                                \
  KIND(BLOCK_ADDRESS, "blockaddress", 0)                                                           \
  KIND(DSO_LOCAL, "dso_local_equivalent", 0)                                                       \
  KIND(NO_CFI, "no_cfi", 0)                                                                        \
  KIND(PTRAUTH, "ptrauth", 0)                                                                      \
  KIND(NUMBER, "number", 0)                                                                        \
  KIND(DATA, "data", 0)                                                                            \
  KIND(ZERO, "zero", 0)                                                                            \
  KIND(UNDEF, "undef", 0)                                                                          \
  KIND(POISON, "poison", 0)                                                                        \
  KIND(INLINE_ASM, "inline assembly", 1)                                                           \
  KIND(TYPE, "type", 2)                                                                            \
  KIND(STRUCT, "struct", 2)                                                                        \
  KIND(ATTRIBUTE_LIST, "attributes", 0)                                                            \
  KIND(ATTRIBUTE_SET, "attributes", 0)                                                             \
  KIND(ATTRIBUTE, "attribute", 2)                                                                  \
  KIND(STRING, "string", 0)                                                                        \
  KIND(ARGUMENT_LIST, "DIArgList", 0)                                                              \
  KIND(NODE, "node", 4)

typedef enum Kind {
#define KIND(ID, name, fields) KIND_##ID,
  KIND_TABLE(KIND)
#undef KIND
      KIND_COUNT
} Kind;

// A string that the model only compares is held as this hash (FNV-1a), 0 if it is empty.
static inline uint32_t text_field(const char *text, size_t length) {
  uint32_t hash = 2166136261U;
  for (size_t i = 0; i < length; i++)
    hash = (hash ^ (uint8_t)text[i]) * 16777619U;
  return length ? hash | 1U << 31 : 0;
}

// The fields of each kind.
enum {
  GLOBAL_LINKAGE,
  GLOBAL_VISIBILITY,
  GLOBAL_DLL_STORAGE,
  GLOBAL_THREAD_LOCAL,
  GLOBAL_UNNAMED_ADDR,
  GLOBAL_DSO_LOCAL,
  GLOBAL_PARTITION,
  GLOBAL_SANITIZER,
  GLOBAL_ALIGNMENT, // in bytes; 0 if none is given
  GLOBAL_SECTION,
  GLOBAL_CONSTANT,
  GLOBAL_EXTERNALLY_INITIALIZED,
  GLOBAL_CODE_MODEL,
  GLOBAL_CALLING_CONVENTION,
  GLOBAL_COLLECTOR,
  GLOBAL_PREFERRED_ALIGNMENT,
  GLOBAL_FIELD_COUNT,
  MAX_FIELDS = GLOBAL_FIELD_COUNT
};
enum {
  MODULE_LAYOUT,
  MODULE_TRIPLE,
  MODULE_SOURCE,
  MODULE_UNFINDABLE
}; // the last: names, uses and comdats' members that LLVM's tables get wrong
enum { COMDAT_SELECTION };
enum { OPERATION_OPCODE, OPERATION_FLAGS, OPERATION_OPTIONS, OPERATION_DETAIL };
enum { NODE_CLASS, NODE_LINE, NODE_DETAIL, NODE_ATOM_GROUP };
enum { TYPE_SIZE, TYPE_VARIANT }; // width, count or address space; packed or variadic
enum { STRUCT_OPAQUE };           // and TYPE_VARIANT
enum { HANDLE_REPLACEMENTS };     // how often a CallbackVH was told of one

// These follow LLVM's own numbering, which the adapter asserts.
typedef enum Linkage {
  LINKAGE_EXTERNAL,
  LINKAGE_AVAILABLE_EXTERNALLY,
  LINKAGE_LINKONCE,
  LINKAGE_LINKONCE_ODR,
  LINKAGE_WEAK,
  LINKAGE_WEAK_ODR,
  LINKAGE_APPENDING,
  LINKAGE_INTERNAL,
  LINKAGE_PRIVATE,
  LINKAGE_EXTERN_WEAK,
  LINKAGE_COMMON
} Linkage;
enum { VISIBILITY_DEFAULT, VISIBILITY_HIDDEN, VISIBILITY_PROTECTED };
enum { DLL_DEFAULT, DLL_IMPORT, DLL_EXPORT };
enum { UNNAMED_ADDR_NONE, UNNAMED_ADDR_LOCAL, UNNAMED_ADDR_GLOBAL };
typedef enum Selection {
  SELECTION_ANY,
  SELECTION_EXACT_MATCH,
  SELECTION_LARGEST,
  SELECTION_NO_DEDUPLICATE,
  SELECTION_SAME_SIZE
} Selection;

// The distinctions within a kind that the model reasons about.
typedef enum Code {
  CODE_OTHER,
  // Instructions and expressions. The terminators come first.
  CODE_TERMINATOR,
  CODE_INVOKE,
  CODE_CALLBR,
  CODE_CATCHSWITCH,
  CODE_PAD,
  CODE_CALL,
  CODE_MUSTTAIL_CALL,
  CODE_PHI,
  CODE_ALLOCA,
  CODE_GEP,
  CODE_BITCAST,
  CODE_ADDRSPACECAST,
  CODE_INTTOPTR,
  CODE_RESIZE, // ptrtoint, trunc, zext
  CODE_ADD,
  CODE_SUB,
  CODE_XOR,
  // Types
  CODE_VOID,
  CODE_LABEL,
  CODE_TOKEN,
  CODE_METADATA,
  CODE_INTEGER,
  CODE_FLOATING,
  CODE_POINTER, // with an edge to the pointee where pointers are typed
  CODE_ARRAY,
  CODE_VECTOR,
  CODE_STRUCT,
  CODE_FUNCTION,
  // Metadata nodes. Those from CODE_DI_ENTITY on are DINodes.
  CODE_TUPLE,
  CODE_DI_LOCATION,
  CODE_DI_ASSIGN_ID,
  CODE_DI_ENTITY,
  CODE_DI_UNIT,
  CODE_DI_TYPE,
  CODE_DI_IDENTIFIED_TYPE, // a composite with an ODR identifier
  CODE_DI_SUBPROGRAM,
  CODE_DI_BLOCK,
  CODE_DI_VARIABLE, // a local one
  CODE_DI_LABEL,
  // Handles
  CODE_WEAK_TRACKING,
  CODE_WEAK,
  CODE_TRACKING,
  CODE_ASSERTING,
  CODE_CALLBACK,
  // Maps
  CODE_VALUE_MAP,
  CODE_NO_FOLLOW_MAP,
  CODE_FUNCTION_MAP,
  CODE_RAW_MAP,
  // Held nodes
  CODE_OWNS_TEMPORARY,
  // A handle that is the parent of an instruction which is in no block
  CODE_OWNS_INSTRUCTION
} Code;

typedef enum Storage {
  STORAGE_UNIQUED,    // also everything that is not a metadata node
  STORAGE_UNRESOLVED, // uniqued, and waiting for a temporary or in a cycle
  STORAGE_DISTINCT,
  STORAGE_TEMPORARY
} Storage;

// ROLE(ID, name). An object's edges come in this order, but that an instruction's operands and
// metadata arguments, and a map's keys and values, alternate.
#define ROLE_TABLE(ROLE)                                                                           \
  /* LLVM's Uses */                                                                                \
  ROLE(OPERAND, "operand")                                                                         \
  ROLE(PERSONALITY, "personality")                                                                 \
  ROLE(PREFIX, "prefix")                                                                           \
  ROLE(PROLOGUE, "prologue")                                                                       \
  /* Other references */                                                                           \
  ROLE(METADATA_ARGUMENT, "metadata operand")                                                      \
  ROLE(INCOMING, "incoming block")                                                                 \
  ROLE(HELD, "value")                                                                              \
  ROLE(KEY, "key")                                                                                 \
  ROLE(MAPPED, "mapped value")                                                                     \
  ROLE(METADATA, "operand")                                                                        \
  ROLE(ATTACHMENT, "attachment") /* the tag is its kind */                                         \
  ROLE(COMDAT, "comdat")                                                                           \
  /* References to what never changes */                                                           \
  ROLE(TYPE, "type")                                                                               \
  ROLE(ATTRIBUTES, "attributes") /* a list has the function's, the result's, each parameter's */   \
  /* Ownership */                                                                                  \
  ROLE(GLOBAL, "global") /* variables, aliases, ifuncs, functions */                               \
  ROLE(OWN_COMDAT, "comdat")                                                                       \
  ROLE(NAMED, "named metadata")                                                                    \
  ROLE(ARGUMENT, "argument")                                                                       \
  ROLE(BLOCK, "block")                                                                             \
  ROLE(INSTRUCTION, "instruction")                                                                 \
  ROLE(RECORD, "debug record")

typedef enum Role {
#define ROLE(ID, name) ROLE_##ID,
  ROLE_TABLE(ROLE)
#undef ROLE
      ROLE_COUNT
} Role;

enum { ATTACHMENT_DBG = 0 };

typedef struct DescribedEdge {
  Ref ref;
  uint32_t role, tag;
} DescribedEdge;

typedef struct Description {
  Kind kind;
  Code code;
  Storage storage;
  const char *label; // the opcode or class, for people; lasts as long as the process
  // A name; the bytes of a number, of data or of a string; a module's inline assembly.
  const char *text;
  size_t text_length;
  Ref type, parent;
  uint32_t fields[MAX_FIELDS];
  const DescribedEdge *edges;
  size_t edge_count;
} Description;

// One LLVMContext and what a case has made in it.
typedef struct Session Session;

// The questions that the model and the oracles may ask of LLVM. A returned pointer lasts until the
// next call. Refs that are passed in are alive.
typedef struct Inspector {
  const Description *(*describe)(Session *, Ref object);
  // What the factory returns for the present operands of a constant or node; 0 if it has none.
  Ref (*canonical)(Session *, Ref object);
  // NULL if the module or the function is valid, else the verifier's report.
  const char *(*verify)(Session *, Ref object);
  // Whether a module would be valid with the data layout and the triple of another.
  bool (*suits_target)(Session *, Ref module, Ref other);
  // The no_cfi, or else the dso_local_equivalent, of a global, dead or not; 0 if there is none.
  Ref (*wrapper)(Session *, Ref global, bool no_cfi);
  // Whether a constant that nothing uses is built on the global. Folding leaves such ones behind.
  bool (*has_dead_user)(Session *, Ref global);
  uint64_t (*allocation_size)(Session *, Ref module, Ref type);
  // The least alignment that code may assume of a sized type.
  uint64_t (*abi_alignment)(Session *, Ref module, Ref type);
  // The alignment that a variable is emitted with.
  uint64_t (*emitted_alignment)(Session *, Ref variable);
  const char *(*attachment_name)(Session *, uint32_t tag);
  uint32_t (*attachment_tag)(Session *, const char *name);
  // The next three make operands for a step. This one returns 0 if the text does not parse.
  Ref (*parse_constant)(Session *, Ref module, const char *text);
  Ref (*plain_constant)(Session *, Kind zero_undef_or_poison, Ref type);
  Ref (*string)(Session *, const char *text, size_t length);
} Inspector;
