// Every reason for which the model gives up on a step or on a part of it. Campaigns count them.
#pragma once

// How much is given up. The invariants of the oracles are checked in any step that runs.
typedef enum Extent {
  EXTENT_SKIPPED, // the step does not run, and the case ends
  EXTENT_ALL,     // neither the result nor whether the call fails is predicted
  EXTENT_RESULT,  // the result is not predicted
  EXTENT_PART,    // some objects of the result are not predicted
  EXTENT_FAILURE, // the call may fail; if it does not, its result is predicted
  EXTENT_VALIDITY // if LLVM does just as asked and the IR is invalid, that is misuse
} Extent;

// GAP(ID, extent, name, reason), in the order of their extents.
// clang-format off
#define GAP_TABLE(GAP) \
  GAP(MISSING_CALL, SKIPPED, "missing-call", "This release does not have the call.") \
  GAP(UNPARSED, SKIPPED, "unparsed", "This release cannot parse the module.") \
  GAP(INVALID_INPUT, SKIPPED, "invalid-input", "The module is not valid on this release.") \
  GAP(FATAL_INPUT, SKIPPED, "fatal-input", "This release dies reading or verifying the module.") \
  GAP(UNKNOWN_PIPELINE, SKIPPED, "unknown-pipeline", "This release cannot build the pipeline.") \
  GAP(SHARED_ODR_TYPE, SKIPPED, "shared-odr-type", \
      "The model cannot follow this: an ODR type that modules share names a global.") \
  GAP(DETACHED, SKIPPED, "detached-instruction", \
      "The model cannot follow this step while an instruction is not yet inserted.") \
  GAP(UNMODELLED, SKIPPED, "unmodelled", "The model cannot follow this use of the step.") \
  GAP(DOUBTED, SKIPPED, "doubted", \
      "The step would probably leave invalid IR, so it is not generated.") \
  \
  GAP(COMDAT_SELECTION, ALL, "comdat-selection", \
      "Nothing says how a comdat is chosen that has no members, a local key, or no key variable.") \
  GAP(COMDAT_MEMBER, ALL, "comdat-member", \
      "Nothing says what becomes of this member of a comdat.") \
  GAP(APPENDING_CLASH, ALL, "appending-clash", \
      "Nothing says how an appending array links with a symbol of another sort.") \
  GAP(APPENDING_USE, ALL, "appending-use", \
      "Nothing says what an alias of an appending array, or metadata that names one, comes to.") \
  GAP(LINK_ORDER, ALL, "link-order", \
      "The result turns on the order in which the linker meets the references.") \
  GAP(INEXACT_DEFINITION, ALL, "inexact-definition", \
      "Whether the definition that is left behind counts as exact is not known.") \
  GAP(LAZY_CONSTANTS, ALL, "lazy-constants", \
      "The linker compares constants of a module that it has not read yet.") \
  GAP(FLAG_ORDER, ALL, "flag-order", \
      "Nothing says which of two flags is the larger, if one is negative or no integer.") \
  GAP(TARGET_FLAGS, ALL, "target-flags", \
      "The linker turns a target's module flags into attributes, in ways that no document lists.") \
  \
  GAP(TRANSFORM, RESULT, "transform", \
      "A pass, an extraction or a split promises only a valid result.") \
  GAP(FAILED_LINK, RESULT, "failed-link", "Nothing is promised of what a failed link leaves.") \
  GAP(IMPORT, RESULT, "import", \
      "The headers say neither which names are internalized, nor what an import leaves out.") \
  GAP(AUTO_UPGRADE, RESULT, "auto-upgrade", \
      "A reader brings this IR up to date, in ways that no document lists.") \
  GAP(ODR_COMPLETION, RESULT, "odr-completion", \
      "The definition of an ODR type may complete a declaration in an earlier module.") \
  GAP(DEAD_CONSTANTS, RESULT, "dead-constants", \
      "The result turns on how long unused constants live.") \
  GAP(USE_ORDER, RESULT, "use-order", "The result turns on the order of a use list.") \
  GAP(PARTIAL_MAP, RESULT, "partial-map", \
      "The map may hold more than the clone that filled it had to note.") \
  \
  GAP(INLINED_BODY, PART, "inlined-body", \
      "Inlining folds and prunes, so only sample paths through the caller are compared.") \
  GAP(HELD_CONSTANT, PART, "held-constant", \
      "LLVM may keep, rebuild or free a constant that a handle or a map holds.") \
  GAP(KEY_COLLISION, PART, "key-collision", \
      "ValueMap's header and its code disagree on which value stays when two keys become one.") \
  GAP(SALVAGED_NODE, PART, "salvaged-node", \
      "A distinct debug node gets a placeholder only if it once was uniqued.") \
  GAP(CLONED_DECLARATION, PART, "cloned-declaration", \
      "Nothing says whether the clone of a declaration has its attachments.") \
  GAP(NOCALLBACK, PART, "nocallback", \
      "A declaration that has met its namesake may or may not lose nocallback.") \
  GAP(NAMED_OPERANDS, PART, "named-operands", \
      "Merged types and folded constants decide which operands of named metadata are equal.") \
  GAP(GUESSED_PAIR, PART, "guessed-pair", \
      "Renamed globals cannot be told apart, so a difference between them proves nothing.") \
  \
  GAP(INLINE_REFUSAL, FAILURE, "inline-refusal", "InlineFunction may refuse a call.") \
  GAP(UNCLEAR_EQUALITY, FAILURE, "unclear-equality", \
      "Two types or values must be equal, and nothing says whether these count as equal.") \
  \
  GAP(EDIT, VALIDITY, "edit", "The caller of an edit answers for the validity of its result.") \
  GAP(CHOSEN_IMAGES, VALIDITY, "chosen-images", \
      "The caller has chosen what values and types map to, or which definitions are left out.") \
  GAP(CHOSEN_SYMBOLS, VALIDITY, "chosen-symbols", \
      "The caller has set aside the rules of symbol resolution.") \
  GAP(NOT_ONE_PROGRAM, VALIDITY, "not-one-program", \
      "The modules disagree on what a symbol is, or on how it is called.") \
  GAP(MIXED_TARGETS, VALIDITY, "mixed-targets", \
      "Code for one data layout or triple need not be valid under another.") \
  GAP(PRIVATE_KEY, VALIDITY, "private-key", \
      "Some object formats take no private symbol with the name of a comdat.") \
  GAP(ODR_MISFIT, VALIDITY, "odr-misfit", \
      "An ODR type that one module completes may not suit another.") \
  GAP(AGGREGATE_MISFIT, VALIDITY, "aggregate-misfit", \
      "A value that no struct can carry may have to go into that of an extraction.")
// clang-format on

typedef enum Gap {
  GAP_NONE,
#define GAP(ID, extent, name, reason) GAP_##ID,
  GAP_TABLE(GAP)
#undef GAP
      GAP_COUNT
} Gap;

typedef struct GapRow {
  Extent extent;
  const char *name, *reason;
} GapRow;

// Not for GAP_NONE.
const GapRow *gap_row(Gap gap);
