// One row defines a step. The parser, the generator, the reducer, the model and the help read it.
//
//   STEP(ID, name, syntax, model, weight, summary)
//
// syntax   A word in capitals is an operand (see OperandType in core/step.h); any other word is a
//          keyword. [...] is an optional clause that starts with a keyword, in any order. "..."
//          repeats the operand or clause before it.
// model    check_MODEL is the precondition and apply_MODEL the meaning (core/model/steps.h).
// weight   How often the generator tries it, against the others; 0 for never, or only on request.
#pragma once

// clang-format off
#define STEP_TABLE(STEP) \
  STEP(LOAD, "load", "PART [lazy]", load, 10, \
       "parse PART.ll; lazy: write it as bitcode and read that lazily") \
  STEP(MATERIALIZE, "materialize", "LAZY", materialize, 2, "Module::materializeAll") \
  STEP(NEW, "new", "NEW-MODULE", new, 1, "make an empty module") \
  STEP(DROP, "drop", "ANY-MODULE", drop, 3, "destroy a module") \
  STEP(ODR_TYPES, "odr-types", "", odr_types, 0, "LLVMContext::enableDebugTypeODRUniquing") \
  STEP(LINK, "link", "MODULE SOURCE [only-needed] [override] [fresh] [internalize]", link, 26, \
       "Linker::linkInModule; one Linker serves MODULE until another step changes it, or fresh") \
  STEP(MOVE_GLOBALS, "move-globals", "MODULE SOURCE SYMBOL... [import]", move_globals, 5, \
       "IRMover::move of the listed definitions; import: as ThinLTO does") \
  STEP(MOVE_MODULE, "move-module", "MODULE OTHER-MODULE", move_module, 1, \
       "move-assign the first module to the second") \
  STEP(CLONE_MODULE, "clone-module", "MODULE NEW-MODULE [without SYMBOL...] [keep-map NEW-SLOT]", \
       clone_module, 9, "CloneModule; without: the definitions that the filter refuses") \
  STEP(ROUND_TRIP, "round-trip", "MODULE NEW-MODULE [bitcode]", round_trip, 1, \
       "print a module, or write its bitcode, and read that back") \
  STEP(CLONE_FUNCTION, "clone-function", \
       "FUNCTION NEW-SYMBOL [map ARGUMENT REPLACEMENT]... [keep-map NEW-SLOT]", clone_function, 6, \
       "CloneFunction") \
  STEP(CLONE_INTO, "clone-into", \
       "FUNCTION MODULE NEW-SYMBOL [map USED REPLACEMENT]... [retype GLOBAL GLOBAL] " \
       "[keep-map NEW-SLOT]", clone_into, 6, \
       "CloneFunctionInto; across modules globals map by name; retype maps one value type to another") \
  STEP(CLONE_BLOCK, "clone-block", "BLOCK [replace]", clone_block, 3, \
       "CloneBasicBlock and remapInstructionsInBlocks; replace: then RAUW and erase the original") \
  STEP(INLINE, "inline", "CALL", inline, 14, "InlineFunction") \
  STEP(RAUW, "rauw", "VALUE REPLACEMENT", rauw, 30, "Value::replaceAllUsesWith") \
  STEP(REPLACE_IF, "replace-if", "VALUE REPLACEMENT [in FUNCTION]", replace_if, 10, \
       "Value::replaceUsesWithIf: all uses but those in REPLACEMENT, or those in FUNCTION's code") \
  STEP(ERASE, "erase", "UNUSED", erase, 16, "eraseFromParent; a global is swept first") \
  STEP(DELETE_BODY, "delete-body", "FUNCTION", delete_body, 2, "Function::deleteBody") \
  STEP(SWEEP, "sweep", "CONSTANT", sweep, 4, "Constant::removeDeadConstantUsers") \
  STEP(HOLD, "hold", "NEW-SLOT VALUE [weak] [tracking] [asserting] [callback]", hold, 8, \
       "hold a value in a WeakTrackingVH, or a WeakVH, TrackingVH, AssertingVH or CallbackVH") \
  STEP(RELEASE, "release", "SLOT", release, 1, "destroy a handle, a map or a held node") \
  STEP(MAP_NEW, "map-new", "NEW-SLOT [no-follow] [function-keys] [raw]", map_new, 2, \
       "make a ValueToValueMapTy, or a ValueMap without FollowRAUW, one keyed by Function, or a DenseMap") \
  STEP(MAP_SET, "map-set", "MAP VALUE REPLACEMENT", map_set, 8, "map[VALUE] = REPLACEMENT") \
  STEP(MAP_VALUE, "map-value", \
       "NEW-SLOT CONSTANT [map USED REPLACEMENT]... [materialize USED REPLACEMENT]... [using MAP] " \
       "[no-module-changes] [ignore-missing-locals] [null-missing-globals]", map_value, 4, \
       "MapValue; the result is held in a WeakTrackingVH") \
  STEP(MAP_METADATA, "map-metadata", \
       "NEW-NODE NODE [map USED REPLACEMENT]... [materialize USED REPLACEMENT]... [using MAP] " \
       "[no-module-changes] [reuse-distinct] [null-missing-globals]", map_metadata, 4, \
       "MapMetadata; the result is held") \
  STEP(REMAP, "remap", \
       "FUNCTION [map USED REPLACEMENT]... [materialize USED REPLACEMENT]... [using MAP] " \
       "[no-module-changes] [reuse-distinct]", remap, 3, \
       "RemapFunction, with RF_IgnoreMissingLocals") \
  STEP(MD_NODE, "md-node", "NEW-NODE METADATA... [distinct]", md_node, 6, \
       "MDTuple::get or getDistinct; the node is held in a TrackingMDRef") \
  STEP(MD_TEMP, "md-temp", "NEW-NODE METADATA...", md_temp, 3, "MDTuple::getTemporary") \
  STEP(MD_CLONE, "md-clone", "NEW-NODE NODE", md_clone, 1, "MDNode::clone, which makes a temporary") \
  STEP(MD_SET, "md-set", "TUPLE INDEX METADATA", md_set, 6, "MDNode::replaceOperandWith") \
  STEP(MD_ATTACH, "md-attach", "OWNER WORD NODE", md_attach, 3, \
       "setMetadata on an instruction or a global") \
  STEP(MD_NAME, "md-name", "MODULE WORD NODE", md_name, 2, "append to named metadata") \
  STEP(MD_REPLACE, "md-replace", "TEMPORARY NODE", md_replace, 6, \
       "replaceAllUsesWith on a temporary, which is then deleted") \
  STEP(MD_FINISH, "md-finish", "TEMPORARY [uniqued] [distinct]", md_finish, 4, \
       "replaceWithPermanent, replaceWithUniqued or replaceWithDistinct") \
  STEP(MD_RESOLVE, "md-resolve", "UNRESOLVED", md_resolve, 6, "MDNode::resolveCycles") \
  STEP(CLONE_INSTRUCTION, "clone-instruction", "NEW-SLOT VALUE", clone_instruction, 0, \
       "Instruction::clone; the slot owns the copy, and release calls deleteValue") \
  STEP(INSERT, "insert", "SLOT VALUE", insert, 0, \
       "insert a cloned instruction before another; the slot becomes a WeakTrackingVH") \
  STEP(REPLACE_OPERAND, "replace-operand", "VALUE VALUE REPLACEMENT", replace_operand, 0, \
       "User::replaceUsesOfWith on the first value") \
  STEP(PASSES, "passes", "MODULE PIPELINE [plugin FILE]...", passes, 0, \
       "run a pipeline, as opt -passes does") \
  STEP(EXTRACT, "extract", "BLOCK [dominated] [aggregate]", extract, 0, \
       "CodeExtractor on the block, or on all that it dominates, if that is eligible") \
  STEP(SPLIT, "split", "MODULE NEW-MODULE [second] [keep-locals]", split, 0, \
       "SplitModule in two; the first part is kept, or the second")
// clang-format on

typedef enum StepKind {
#define STEP(ID, name, syntax, model, weight, summary) STEP_##ID,
  STEP_TABLE(STEP)
#undef STEP
      STEP_KIND_COUNT
} StepKind;

// Every keyword of every row.
#define KEYWORD_TABLE(KEYWORD)                                                                     \
  KEYWORD(LAZY, "lazy")                                                                            \
  KEYWORD(ONLY_NEEDED, "only-needed")                                                              \
  KEYWORD(OVERRIDE, "override")                                                                    \
  KEYWORD(FRESH, "fresh")                                                                          \
  KEYWORD(WITHOUT, "without")                                                                      \
  KEYWORD(KEEP_MAP, "keep-map")                                                                    \
  KEYWORD(BITCODE, "bitcode")                                                                      \
  KEYWORD(MAP, "map")                                                                              \
  KEYWORD(RETYPE, "retype")                                                                        \
  KEYWORD(REPLACE, "replace")                                                                      \
  KEYWORD(IN, "in")                                                                                \
  KEYWORD(WEAK, "weak")                                                                            \
  KEYWORD(TRACKING, "tracking")                                                                    \
  KEYWORD(ASSERTING, "asserting")                                                                  \
  KEYWORD(CALLBACK, "callback")                                                                    \
  KEYWORD(NO_FOLLOW, "no-follow")                                                                  \
  KEYWORD(FUNCTION_KEYS, "function-keys")                                                          \
  KEYWORD(RAW, "raw")                                                                              \
  KEYWORD(MATERIALIZE, "materialize")                                                              \
  KEYWORD(USING, "using")                                                                          \
  KEYWORD(NO_MODULE_CHANGES, "no-module-changes")                                                  \
  KEYWORD(IGNORE_MISSING_LOCALS, "ignore-missing-locals")                                          \
  KEYWORD(NULL_MISSING_GLOBALS, "null-missing-globals")                                            \
  KEYWORD(REUSE_DISTINCT, "reuse-distinct")                                                        \
  KEYWORD(DISTINCT, "distinct")                                                                    \
  KEYWORD(UNIQUED, "uniqued")                                                                      \
  KEYWORD(PLUGIN, "plugin")                                                                        \
  KEYWORD(DOMINATED, "dominated")                                                                  \
  KEYWORD(AGGREGATE, "aggregate")                                                                  \
  KEYWORD(SECOND, "second")                                                                        \
  KEYWORD(KEEP_LOCALS, "keep-locals")                                                              \
  KEYWORD(INTERNALIZE, "internalize")                                                              \
  KEYWORD(IMPORT, "import")

typedef enum Keyword {
  KEYWORD_NONE, // the clause of the operands that follow the step's name
#define KEYWORD(ID, name) KEYWORD_##ID,
  KEYWORD_TABLE(KEYWORD)
#undef KEYWORD
      KEYWORD_COUNT
} Keyword;
