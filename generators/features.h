// The parts of the IR that a generated module may use. Each case turns on a random subset, so that
// rare constructs meet each other, and so that a frequent crash can be avoided by turning one off.
// A feature that a release lacks is ignored there. Some only add to another: comdat-kinds and
// comdat-locals to comdats, struct-clashes to named-structs, the debug ones to debug-info (but
// template values also stand alone), and the metadata ones to whatever makes nodes.
#pragma once

#include <stdint.h>

// X(constant, name, percent of cases that should enable it)
#define FEATURE_TABLE(X)                                                                           \
  /* Symbols */                                                                                    \
  X(LINKAGES, "linkages", 75)                                                                      \
  X(SYMBOL_PROPERTIES, "symbol-properties", 40)                                                    \
  X(THREAD_LOCALS, "thread-locals", 20)                                                            \
  X(ADDRESS_SPACES, "address-spaces", 25)                                                          \
  X(UNNAMED_GLOBALS, "unnamed-globals", 20)                                                        \
  X(ODD_NAMES, "odd-names", 10)                                                                    \
  X(ALIASES, "aliases", 35)                                                                        \
  X(IFUNCS, "ifuncs", 20)                                                                          \
  X(FUNCTION_DATA, "function-data", 25)                                                            \
  X(DECLARATION_DATA, "declaration-data", 15)                                                      \
  X(ATTRIBUTES, "attributes", 35)                                                                  \
  X(TYPED_ATTRIBUTES, "typed-attributes", 30)                                                      \
  X(COMDATS, "comdats", 42)                                                                        \
  X(COMDAT_KINDS, "comdat-kinds", 65)                                                              \
  X(COMDAT_LOCALS, "comdat-locals", 50)                                                            \
  X(APPENDING, "appending", 25)                                                                    \
  X(CONSTRUCTORS, "constructors", 20)                                                              \
  X(TYPE_CLASHES, "type-clashes", 25)                                                              \
  X(KIND_CLASHES, "kind-clashes", 12)                                                              \
  X(ADDRESS_SPACE_CLASHES, "address-space-clashes", 10)                                            \
  X(TARGET_INFO, "target-info", 15)                                                                \
  /* Constants */                                                                                  \
  X(CONSTANT_EXPRESSIONS, "constant-expressions", 55)                                              \
  X(AGGREGATES, "aggregates", 60)                                                                  \
  X(UNDEF, "undef", 45)                                                                            \
  X(BLOCKADDRESS_IN_CODE, "blockaddress-in-code", 15)                                              \
  X(BLOCKADDRESS_IN_DATA, "blockaddress-in-data", 15)                                              \
  X(BLOCKADDRESS_IN_METADATA, "blockaddress-in-metadata", 10)                                      \
  X(DSO_LOCAL_EQUIVALENT, "dso-local-equivalent", 18)                                              \
  X(NO_CFI, "no-cfi", 15)                                                                          \
  X(PTRAUTH, "ptrauth", 10)                                                                        \
  /* Types */                                                                                      \
  X(NAMED_STRUCTS, "named-structs", 45)                                                            \
  X(STRUCT_CLASHES, "struct-clashes", 50)                                                          \
  X(TARGET_TYPES, "target-types", 15)                                                              \
  X(VECTORS, "vectors", 25)                                                                        \
  /* Code */                                                                                       \
  X(CONTROL_FLOW, "control-flow", 55)                                                              \
  X(LANDING_PADS, "landing-pads", 25)                                                              \
  X(FUNCLETS, "funclets", 15)                                                                      \
  X(INLINE_ASM, "inline-asm", 15)                                                                  \
  X(OPERAND_BUNDLES, "operand-bundles", 18)                                                        \
  X(CALL_KINDS, "call-kinds", 25)                                                                  \
  X(ALLOCAS, "allocas", 35)                                                                        \
  X(ATOMICS, "atomics", 15)                                                                        \
  X(FLOATING_POINT, "floating-point", 30)                                                          \
  X(STRICTFP, "strictfp", 15)                                                                      \
  X(INTRINSICS, "intrinsics", 25)                                                                  \
  X(INSTRUCTION_FLAGS, "instruction-flags", 35)                                                    \
  /* Metadata */                                                                                   \
  X(NAMED_METADATA, "named-metadata", 45)                                                          \
  X(ATTACHMENTS, "attachments", 45)                                                                \
  X(DECLARATION_ATTACHMENTS, "declaration-attachments", 18)                                        \
  X(KNOWN_ATTACHMENTS, "known-attachments", 25)                                                    \
  X(ALIAS_SCOPES, "alias-scopes", 15)                                                              \
  X(METADATA_CYCLES, "metadata-cycles", 45)                                                        \
  X(METADATA_GLOBALS, "metadata-globals", 70)                                                      \
  X(METADATA_OPERANDS, "metadata-operands", 15)                                                    \
  X(MODULE_FLAGS, "module-flags", 25)                                                              \
  X(FLAG_GLOBALS, "flag-globals", 12)                                                              \
  X(MIN_FLAGS, "min-flags", 12)                                                                    \
  /* Debug info */                                                                                 \
  X(DEBUG_INFO, "debug-info", 35)                                                                  \
  X(DEBUG_UNITS, "debug-units", 40)                                                                \
  X(DEBUG_INLINED_SCOPES, "debug-inlined-scopes", 45)                                              \
  X(DEBUG_ODR_TYPES, "debug-odr-types", 40)                                                        \
  X(DEBUG_TEMPLATE_VALUES, "debug-template-values", 30)                                            \
  X(DEBUG_VARIABLES, "debug-variables", 55)                                                        \
  X(DEBUG_ASSIGNMENTS, "debug-assignments", 30)                                                    \
  /* New in LLVM 23 and 24 */                                                                      \
  X(BYTES, "bytes", 20)                                                                            \
  X(DEBUG_LAYERS, "debug-layers", 25)

typedef enum Feature {
#define FEATURE_CONSTANT(constant, name, percent) FEATURE_##constant,
  FEATURE_TABLE(FEATURE_CONSTANT)
#undef FEATURE_CONSTANT
      FEATURE_COUNT
} Feature;

// A set of features: bit N stands for feature N.
typedef unsigned __int128 Features;

#define FEATURE_BIT(feature) ((Features)1 << (feature))
#define FEATURES_ALL (FEATURE_BIT(FEATURE_COUNT) - 1)

// The lowest feature of a set that is not empty.
static inline Feature features_first(Features features) {
  return (uint64_t)features ? __builtin_ctzll((uint64_t)features)
                            : 64 + __builtin_ctzll((uint64_t)(features >> 64));
}

const char *feature_name(Feature feature);

// How often a case should enable the feature, from 1 to 100.
unsigned feature_percent(Feature feature);
