// The intended differences between LLVM's releases. Defects do not belong here.
#pragma once

#include <stdbool.h>

// TRAIT(ID, first release, last release, what those releases do, and why it is no defect)
// clang-format off
#define TRAIT_TABLE(TRAIT) \
  TRAIT(MODULE_MOVES, 20, 99, "Module has a move assignment.") \
  TRAIT(BLOCK_ADDRESS_USES_FUNCTION, 0, 20, \
        "A blockaddress is a user of its function; later it refers to the block alone.") \
  TRAIT(SWEEP_REPLACES_BY_UNDEF, 0, 13, \
        "A dead constant that metadata uses is replaced by undef before it is swept.") \
  TRAIT(SWEEP_SALVAGES_DEBUG_NODES, 15, 99, \
        "A uniqued debug node whose dead constant is swept gets a placeholder, not null.") \
  TRAIT(SWEEP_SALVAGES_ARGUMENTS, 20, 99, \
        "So does a call's metadata operand.") \
  TRAIT(SWEEP_LEAVES_POISON, 21, 99, "That placeholder is poison; it was undef.") \
  TRAIT(ERASED_INSTRUCTION_LEAVES_POISON, 21, 99, \
        "Metadata that names an erased instruction gets poison; it got undef.") \
  TRAIT(ARGUMENT_LIST_LEAVES_POISON, 17, 99, \
        "A DIArgList gets poison for a deleted value; it got undef.") \
  TRAIT(LOCAL_CLONE_SHARES_METADATA, 0, 19, \
        "A LocalChangesOnly clone of a function without debug info shares all its metadata.") \
  TRAIT(MAPPING_DROPS_CALLEE_TYPE, 22, 99, \
        "A call that mapping makes direct loses !callee_type, which only indirect calls may have.") \
  TRAIT(LINK_FILLS_OPAQUE_STRUCTS, 0, 20, \
        "An opaque struct takes the body of its namesake; later both remain.") \
  TRAIT(LINK_FREES_DEAD_ARRAYS, 0, 21, \
        "Each link frees the context's unused arrays, and metadata keeps none of them alive.") \
  TRAIT(ALIAS_COMDAT_STOPS_AT_ADDRESS_SPACE, 0, 21, \
        "An alias of an addrspacecast is not taken for a member of its object's comdat.") \
  TRAIT(NODEDUPLICATE_NEEDS_KEYS, 0, 13, \
        "Two nodeduplicate comdats link only by their key variables, and no loser is kept.") \
  TRAIT(APPENDS_ACROSS_ADDRESS_SPACES, 0, 15, \
        "Appending arrays in two address spaces are joined; later that is an error.") \
  TRAIT(LINK_DROPS_NOCALLBACK, 16, 99, \
        "Linking removes nocallback, which speaks of the module that it stood in.") \
  TRAIT(LINK_PREFERS_EXACT_SIGNATURE, 22, 99, \
        "A declaration takes the signature of an exact definition that is left behind.") \
  TRAIT(LINK_SPREADS_FLAGS, 22, 99, \
        "On ARM, branch protection flags become attributes, since modules may differ in them.") \
  TRAIT(LINK_MERGES_NAMED_OPERANDS, 22, 99, \
        "Named metadata does not take an operand that it already has.") \
  TRAIT(LINK_APPENDS_FLAGS_IN_PLACE, 15, 99, \
        "An Append flag grows its distinct tuple; before, each link built a new one.")
// clang-format on

typedef enum Trait {
#define TRAIT(ID, first, last, reason) TRAIT_##ID,
  TRAIT_TABLE(TRAIT)
#undef TRAIT
} Trait;

static inline bool release_has(unsigned release, Trait trait) {
  static const struct {
    unsigned first, last;
  } ranges[] = {
#define TRAIT(ID, first, last, reason) {first, last},
      TRAIT_TABLE(TRAIT)
#undef TRAIT
  };
  return release >= ranges[trait].first && release <= ranges[trait].last;
}
