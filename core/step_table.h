// One row defines a step. The parser, the generator, the reducer, the model and the help read it.
//
//   STEP(ID, name, syntax, model, family, group, weight, effects, summary)
//
// syntax   A word in capitals is an operand (see OperandType in core/step.h); any other word is a
//          keyword. [...] is an optional clause that starts with a keyword, in any order. "..."
//          repeats the operand or clause before it. a|b|c is an operand that is one of those words;
//          a row may have one such.
// model    check_MODEL is the precondition and apply_MODEL the meaning (core/model/steps.h).
// family   The step under whose name faults are reported. Steps that run the same code in LLVM
//          share one, so that one defect has one symptom.
// group    A StepGroup (core/step.h). A generated case favours the steps of one group.
// weight   How often the generator tries it, against the others; 0 for never, or only on request.
// effects  A set of StepEffect (core/step.h), or 0.
#pragma once

// clang-format off
#define STEP_TABLE(STEP) \
  STEP(LOAD, "load", "PART [lazy]", \
       load, LOAD, MODULES, 10, \
       BRINGS_MODULE | KEEPS_LINKERS | KEEPS_STRUCTS_APART | ALLOWS_DETACHED, \
       "parse PART.ll; lazy: write it as bitcode and read that lazily") \
  STEP(MATERIALIZE, "materialize", "LAZY", \
       materialize, ROUND_TRIP, MODULES, 2, KEEPS_LINKERS, \
       "Module::materializeAll") \
  STEP(NEW, "new", "NEW-MODULE", \
       new, NEW, MODULES, 1, \
       BRINGS_MODULE | ONLY_ADDS | KEEPS_LINKERS | KEEPS_STRUCTS_APART | ALLOWS_DETACHED, \
       "make an empty module") \
  STEP(DROP, "drop", "ANY-MODULE", \
       drop, DROP, MODULES, 3, \
       REMOVES | CONSUMES_OPERAND | KEEPS_LINKERS | KEEPS_STRUCTS_APART | ALLOWS_DETACHED, \
       "destroy a module") \
  STEP(ODR_TYPES, "odr-types", "", \
       odr_types, ODR_TYPES, MODULES, 0, KEEPS_LINKERS, \
       "LLVMContext::enableDebugTypeODRUniquing") \
  STEP(LINK, "link", "MODULE SOURCE [only-needed] [override] [fresh] [internalize]", \
       link, LINK, MODULES, 26, MERGES | MIXES_TARGETS | KEEPS_LINKERS | KEEPS_STRUCTS_APART, \
       "Linker::linkInModule; one Linker serves MODULE until another step changes it, or fresh") \
  STEP(MOVE_GLOBALS, "move-globals", "MODULE SOURCE SYMBOL... [import]", \
       move_globals, LINK, MODULES, 5, MERGES | KEEPS_LINKERS | KEEPS_STRUCTS_APART, \
       "IRMover::move of the listed definitions; import: as ThinLTO does") \
  STEP(MOVE_MODULE, "move-module", "MODULE OTHER-MODULE", \
       move_module, MOVE_MODULE, MODULES, 1, MERGES, \
       "move-assign the first module to the second") \
  STEP(CLONE_MODULE, "clone-module", \
       "MODULE NEW-MODULE [without SYMBOL...] [keep-map NEW-SLOT]", \
       clone_module, CLONE_MODULE, CLONING, 9, \
       CLONES | COPIES_MODULE | ONLY_ADDS | KEEPS_LINKERS, \
       "CloneModule; without: the definitions that the filter refuses") \
  STEP(ROUND_TRIP, "round-trip", "MODULE NEW-MODULE [bitcode]", \
       round_trip, ROUND_TRIP, CLONING, 1, COPIES_MODULE | KEEPS_LINKERS, \
       "print a module, or write its bitcode, and read that back") \
  STEP(CLONE_FUNCTION, "clone-function", \
       "FUNCTION NEW-SYMBOL [map ARGUMENT REPLACEMENT]... [keep-map NEW-SLOT]", \
       clone_function, CLONE_FUNCTION, CLONING, 6, CLONES | ONLY_ADDS, \
       "CloneFunction") \
  STEP(CLONE_INTO, "clone-into", \
       "FUNCTION MODULE NEW-SYMBOL [map USED REPLACEMENT]... [retype GLOBAL GLOBAL] " \
       "[keep-map NEW-SLOT]", \
       clone_into, CLONE_FUNCTION, CLONING, 6, CLONES | MIXES_TARGETS | ONLY_ADDS, \
       "CloneFunctionInto; across modules globals map by name; retype maps one value type to another") \
  STEP(CLONE_BLOCK, "clone-block", "BLOCK [replace]", \
       clone_block, CLONE_BLOCK, CLONING, 3, CLONES, \
       "CloneBasicBlock and remapInstructionsInBlocks; replace: then RAUW and erase the original") \
  STEP(INLINE, "inline", "CALL", \
       inline, INLINE, CLONING, 14, CLONES | CONSUMES_OPERAND, \
       "InlineFunction") \
  STEP(RAUW, "rauw", "VALUE REPLACEMENT", \
       rauw, RAUW, EDITING, 30, REPLACES | ALLOWS_DETACHED, \
       "Value::replaceAllUsesWith") \
  STEP(REPLACE_IF, "replace-if", "VALUE REPLACEMENT [in FUNCTION]", \
       replace_if, RAUW, EDITING, 10, REPLACES, \
       "Value::replaceUsesWithIf: all uses but those in REPLACEMENT, or those in FUNCTION's code") \
  STEP(ERASE, "erase", "UNUSED", \
       erase, ERASE, EDITING, 16, REMOVES | CONSUMES_OPERAND | ALLOWS_DETACHED, \
       "eraseFromParent; a global is swept first") \
  STEP(DELETE_BODY, "delete-body", "FUNCTION", \
       delete_body, DELETE_BODY, EDITING, 2, REMOVES | ALLOWS_DETACHED, \
       "Function::deleteBody") \
  STEP(SWEEP, "sweep", "CONSTANT", \
       sweep, SWEEP, EDITING, 4, REMOVES, \
       "Constant::removeDeadConstantUsers") \
  STEP(HOLD, "hold", "NEW-SLOT VALUE [weak] [tracking] [asserting] [callback]", \
       hold, HOLD, HOLDING, 8, ONLY_ADDS | ONLY_HOLDS | KEEPS_LINKERS | ALLOWS_DETACHED, \
       "hold a value in a WeakTrackingVH, or a WeakVH, TrackingVH, AssertingVH or CallbackVH") \
  STEP(RELEASE, "release", "SLOT", \
       release, RELEASE, HOLDING, 1, ONLY_HOLDS | KEEPS_LINKERS | ALLOWS_DETACHED, \
       "destroy a handle, a map or a held node") \
  STEP(MAP_NEW, "map-new", "NEW-SLOT [no-follow] [function-keys] [raw]", \
       map_new, MAP_NEW, HOLDING, 2, ONLY_ADDS | ONLY_HOLDS | KEEPS_LINKERS | ALLOWS_DETACHED, \
       "make a ValueToValueMapTy, or a ValueMap without FollowRAUW, one keyed by Function, or a DenseMap") \
  STEP(MAP_SET, "map-set", "MAP VALUE REPLACEMENT", \
       map_set, MAP_SET, HOLDING, 8, ONLY_HOLDS | KEEPS_LINKERS | ALLOWS_DETACHED, \
       "map[VALUE] = REPLACEMENT") \
  STEP(MAP_VALUE, "map-value", \
       "NEW-SLOT CONSTANT [map USED REPLACEMENT]... [materialize USED REPLACEMENT]... [using MAP] " \
       "[no-module-changes] [ignore-missing-locals] [null-missing-globals]", \
       map_value, REMAP, MAPPING, 4, REPLACES | ONLY_ADDS | KEEPS_LINKERS, \
       "MapValue; the result is held in a WeakTrackingVH") \
  STEP(MAP_METADATA, "map-metadata", \
       "NEW-NODE NODE [map USED REPLACEMENT]... [materialize USED REPLACEMENT]... [using MAP] " \
       "[no-module-changes] [reuse-distinct] [null-missing-globals]", \
       map_metadata, REMAP, MAPPING, 4, REPLACES | ONLY_ADDS | SPOILS_ALL_LINKERS, \
       "MapMetadata; the result is held") \
  STEP(REMAP, "remap", \
       "FUNCTION [map USED REPLACEMENT]... [materialize USED REPLACEMENT]... [using MAP] " \
       "[no-module-changes] [reuse-distinct]", \
       remap, REMAP, MAPPING, 3, REPLACES | SPOILS_ALL_LINKERS, \
       "RemapFunction, with RF_IgnoreMissingLocals") \
  STEP(MD_NODE, "md-node", "NEW-NODE METADATA... [distinct]", \
       md_node, MD_NODE, METADATA, 6, MAKES_NODE | ONLY_ADDS | ONLY_HOLDS | SPOILS_ALL_LINKERS, \
       "MDTuple::get or getDistinct; the node is held in a TrackingMDRef") \
  STEP(MD_TEMP, "md-temp", "NEW-NODE METADATA...", \
       md_temp, MD_TEMP, METADATA, 3, MAKES_NODE | ONLY_HOLDS | SPOILS_ALL_LINKERS, \
       "MDTuple::getTemporary") \
  STEP(MD_CLONE, "md-clone", "NEW-NODE NODE", \
       md_clone, MD_CLONE, METADATA, 1, MAKES_NODE | ONLY_HOLDS | SPOILS_ALL_LINKERS, \
       "MDNode::clone, which makes a temporary") \
  STEP(MD_SET, "md-set", "TUPLE INDEX METADATA", \
       md_set, MD_SET, METADATA, 6, SPOILS_ALL_LINKERS, \
       "MDNode::replaceOperandWith") \
  STEP(MD_ATTACH, "md-attach", "OWNER WORD NODE", \
       md_attach, MD_ATTACH, METADATA, 3, SPOILS_ALL_LINKERS, \
       "setMetadata on an instruction or a global") \
  STEP(MD_NAME, "md-name", "MODULE WORD NODE", \
       md_name, MD_NAME, METADATA, 2, SPOILS_ALL_LINKERS, \
       "append to named metadata") \
  STEP(MD_REPLACE, "md-replace", "TEMPORARY NODE", \
       md_replace, MD_REPLACE, METADATA, 6, SPOILS_ALL_LINKERS, \
       "replaceAllUsesWith on a temporary, which is then deleted") \
  STEP(MD_FINISH, "md-finish", "TEMPORARY [uniqued] [distinct]", \
       md_finish, MD_FINISH, METADATA, 4, SPOILS_ALL_LINKERS, \
       "replaceWithPermanent, replaceWithUniqued or replaceWithDistinct") \
  STEP(MD_RESOLVE, "md-resolve", "UNRESOLVED", \
       md_resolve, MD_RESOLVE, METADATA, 6, SPOILS_ALL_LINKERS, \
       "MDNode::resolveCycles") \
  STEP(CLONE_INSTRUCTION, "clone-instruction", "NEW-SLOT VALUE", \
       clone_instruction, CLONE_INSTRUCTION, ON_REQUEST, 0, SPOILS_ALL_LINKERS | ALLOWS_DETACHED, \
       "Instruction::clone; the slot owns the copy, and release calls deleteValue") \
  STEP(INSERT, "insert", "SLOT VALUE", \
       insert, INSERT, ON_REQUEST, 0, SPOILS_ALL_LINKERS | ALLOWS_DETACHED, \
       "insert a cloned instruction before another; the slot becomes a WeakTrackingVH") \
  STEP(REPLACE_OPERAND, "replace-operand", "VALUE VALUE REPLACEMENT", \
       replace_operand, REPLACE_OPERAND, ON_REQUEST, 0, SPOILS_ALL_LINKERS | ALLOWS_DETACHED, \
       "User::replaceUsesOfWith on the first value") \
  STEP(PASSES, "passes", "MODULE PIPELINE [plugin FILE]...", \
       passes, PASSES, ON_REQUEST, 0, SPOILS_ALL_LINKERS, \
       "run a pipeline, as opt -passes does") \
  STEP(EXTRACT, "extract", "BLOCK [dominated] [aggregate]", \
       extract, EXTRACT, ON_REQUEST, 0, SPOILS_ALL_LINKERS, \
       "CodeExtractor on the block, or on all that it dominates, if that is eligible") \
  STEP(SPLIT, "split", "MODULE NEW-MODULE [second] [keep-locals]", \
       split, CLONE_MODULE, ON_REQUEST, 0, COPIES_MODULE | SPOILS_ALL_LINKERS, \
       "SplitModule in two; the first part is kept, or the second") \
  STEP(COPY_CONTEXT, "copy-context", "MODULE NEW-MODULE", \
       copy_context, ROUND_TRIP, CLONING, 1, COPIES_MODULE | KEEPS_LINKERS, \
       "copy a module into a new LLVMContext by bitcode, as ORC does, and from there back") \
  STEP(SET_NAME, "set-name", "VALUE [to TEXT] [like VALUE]", \
       set_name, SET_NAME, EDITING, 3, 0, \
       "Value::setName: to a text, to the name that another value has, or to none") \
  STEP(TAKE_NAME, "take-name", "VALUE VALUE", \
       take_name, SET_NAME, EDITING, 3, 0, \
       "Value::takeName: the first value takes the second's") \
  STEP(SET_LINKAGE, "set-linkage", \
       "GLOBAL external|available_externally|linkonce|linkonce_odr|weak|weak_odr|appending|" \
       "internal|private|extern_weak|common", \
       set_linkage, SET_LINKAGE, EDITING, 4, 0, \
       "GlobalValue::setLinkage") \
  STEP(SPLICE, "splice", "BLOCK FUNCTION", \
       splice, SPLICE, EDITING, 6, CONSUMES_OPERAND, \
       "Function::splice: the block and all that follow it move to the end of the function") \
  STEP(SPLICE_BODY, "splice-body", "FUNCTION", \
       splice_body, SPLICE, EDITING, 2, REPLACES, \
       "splice the body into a new function, which takes the old one's name and uses, as IPO passes do")
// clang-format on

typedef enum StepKind {
#define STEP(ID, name, syntax, model, ...) STEP_##ID,
  STEP_TABLE(STEP)
#undef STEP
      STEP_KIND_COUNT
} StepKind;

// KEYWORD(ID, name, chance): every keyword of every row, and how often the generator adds its
// clause, in percent.
#define KEYWORD_TABLE(KEYWORD)                                                                     \
  KEYWORD(LAZY, "lazy", 8)                                                                         \
  KEYWORD(ONLY_NEEDED, "only-needed", 12)                                                          \
  KEYWORD(OVERRIDE, "override", 12)                                                                \
  KEYWORD(FRESH, "fresh", 8)                                                                       \
  KEYWORD(WITHOUT, "without", 40)                                                                  \
  KEYWORD(KEEP_MAP, "keep-map", 15)                                                                \
  KEYWORD(BITCODE, "bitcode", 50)                                                                  \
  KEYWORD(MAP, "map", 35)                                                                          \
  KEYWORD(RETYPE, "retype", 35)                                                                    \
  KEYWORD(REPLACE, "replace", 60)                                                                  \
  KEYWORD(IN, "in", 20)                                                                            \
  KEYWORD(WEAK, "weak", 25)                                                                        \
  KEYWORD(TRACKING, "tracking", 2)                                                                 \
  KEYWORD(ASSERTING, "asserting", 2)                                                               \
  KEYWORD(CALLBACK, "callback", 25)                                                                \
  KEYWORD(NO_FOLLOW, "no-follow", 20)                                                              \
  KEYWORD(FUNCTION_KEYS, "function-keys", 6)                                                       \
  KEYWORD(RAW, "raw", 2)                                                                           \
  KEYWORD(MATERIALIZE, "materialize", 25)                                                          \
  KEYWORD(USING, "using", 25)                                                                      \
  KEYWORD(NO_MODULE_CHANGES, "no-module-changes", 15)                                              \
  KEYWORD(IGNORE_MISSING_LOCALS, "ignore-missing-locals", 20)                                      \
  KEYWORD(NULL_MISSING_GLOBALS, "null-missing-globals", 25)                                        \
  KEYWORD(REUSE_DISTINCT, "reuse-distinct", 40)                                                    \
  KEYWORD(DISTINCT, "distinct", 25)                                                                \
  KEYWORD(UNIQUED, "uniqued", 35)                                                                  \
  KEYWORD(PLUGIN, "plugin", 0)                                                                     \
  KEYWORD(DOMINATED, "dominated", 50)                                                              \
  KEYWORD(AGGREGATE, "aggregate", 20)                                                              \
  KEYWORD(SECOND, "second", 50)                                                                    \
  KEYWORD(KEEP_LOCALS, "keep-locals", 40)                                                          \
  KEYWORD(INTERNALIZE, "internalize", 2)                                                           \
  KEYWORD(IMPORT, "import", 10)                                                                    \
  KEYWORD(TO, "to", 40)                                                                            \
  KEYWORD(LIKE, "like", 60)

typedef enum Keyword {
  KEYWORD_NONE, // the clause of the operands that follow the step's name
#define KEYWORD(ID, name, chance) KEYWORD_##ID,
  KEYWORD_TABLE(KEYWORD)
#undef KEYWORD
      KEYWORD_COUNT
} Keyword;
