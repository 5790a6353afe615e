// The intended differences between LLVM's releases. Defects do not belong here.
//
//   TRAIT(ID, the releases that have it, what they do and why it is no defect, probe)
//
// Where a build's version leaves doubt, the probe tells whether it has the trait
// (runner/traits.h).
#pragma once

// clang-format off

// What a probe needs to have debug info: a subprogram !9, its variable !10 and a location !11.
#define PROBE_UNIT \
  "!llvm.module.flags = !{!7}\n!llvm.dbg.cu = !{!8}\n" \
  "!7 = !{i32 2, !\"Debug Info Version\", i32 3}\n" \
  "!8 = distinct !DICompileUnit(language: DW_LANG_C, file: !DIFile(filename: " \
  "\"a\", directory: \"\"))\n" \
  "!9 = distinct !DISubprogram(unit: !8, type: !DISubroutineType(types: null))\n" \
  "!10 = !DILocalVariable(scope: !9)\n!11 = !DILocation(scope: !9)\n"

// What a release's parser and verifier accept. The probe is a module that is valid only in the
// releases that have the trait.
#define SYNTAX_TABLE(TRAIT) \
  TRAIT(OPAQUE_POINTERS, FROM(16), "Every pointer is a ptr, however it is spelled.", \
      "@a = global i8* null\n@b = global ptr @a") \
  TRAIT(BYTES, FROM(23), "Byte types hold raw memory.", \
      "@a = global b8 1") \
  TRAIT(TARGET_TYPES, FROM(16), "Targets have types of their own.", \
      "declare void @f(target(\"spirv.A\"))") \
  TRAIT(FAKE_USE, FROM(20), "llvm.fake.use is an intrinsic, so it needs no declaration.", \
      "define void @f() {\ncall void (...) @llvm.fake.use()\nret void\n}") \
  TRAIT(NO_CFI, FROM(14), "A function can be named past its jump table.", \
      "declare void @f()\n@a = global void ()* no_cfi @f") \
  TRAIT(EARLY_DSO_LOCAL_EQUIVALENT, FROM(16), \
      "dso_local_equivalent may come before its function.", \
      "@a = global void ()* dso_local_equivalent @f\ndeclare void @f()") \
  TRAIT(EARLY_NUMBERED_BLOCK_ADDRESS, FROM(20), \
      "A blockaddress may come before its numbered function.", \
      "@a = global i8* blockaddress(@f, %b)\ndefine void @4294967290() { ret void }\n" \
      "define void @f() { br label %b\nb: ret void }") \
  TRAIT(PTRAUTH, FROM(19), "A constant can be a signed pointer.", \
      "@a = global i8 0\n@b = global ptr ptrauth (ptr @a, i32 0)") \
  TRAIT(DEACTIVATION_SYMBOLS, FROM(22), "A signed pointer has a fifth operand.", \
      "@a = global i8 0\n@b = global ptr ptrauth (ptr @a, i32 0, i64 0, ptr null, ptr @a)") \
  TRAIT(SPLAT, FROM(18), "A vector of equal elements has a short form.", \
      "@a = global <2 x i8> splat (i8 1)") \
  TRAIT(INRANGE_INDEX, UNTIL(18), "inrange marks an index.", \
      "@a = global i8 0\n@b = global i8* getelementptr (i8, i8* @a, inrange i32 1)") \
  TRAIT(INRANGE_OFFSETS, FROM(19), "inrange gives two offsets.", \
      "@a = global i8 0\n@b = global ptr getelementptr inrange(0, 1) (i8, ptr @a, i32 1)") \
  TRAIT(CONSTANT_SELECT, UNTIL(16), "select is a constant expression.", \
      "@a = global i8 select (i1 true, i8 1, i8 2)") \
  TRAIT(CONSTANT_BITWISE, UNTIL(17), "and, or and the shifts are constant expressions.", \
      "@a = global i8 and (i8 or (i8 1, i8 2), i8 lshr (i8 shl (i8 1, i8 1), i8 1))") \
  TRAIT(CONSTANT_EXTENSION, UNTIL(17), "zext and sext are constant expressions.", \
      "@a = global i32 zext (i8 sext (i1 true to i8) to i32)") \
  TRAIT(CONSTANT_COMPARISON, UNTIL(18), "icmp is a constant expression.", \
      "@a = global i1 icmp eq (i8 1, i8 2)") \
  TRAIT(CONSTANT_MUL, UNTIL(20), "mul is a constant expression.", \
      "@a = global i8 mul (i8 1, i8 2)") \
  TRAIT(PTRTOADDR, FROM(22), "An address can be taken without its provenance.", \
      "@a = global i8 0\n@b = global i64 ptrtoaddr (ptr @a to i64)") \
  TRAIT(SANITIZER_FLAGS, FROM(15), "A variable says how sanitizers treat it.", \
      "@a = global i8 0, sanitize_memtag, no_sanitize_address") \
  TRAIT(CODE_MODEL, FROM(18), "A variable has a code model.", \
      "@a = global i8 0, code_model \"small\"") \
  TRAIT(PREFERRED_ALIGNMENT, FROM(23), "A function has a preferred alignment.", \
      "declare void @f() prefalign(16)") \
  TRAIT(IFUNC_ADDRESS_SPACES, FROM(16), "An ifunc can be in an address space that is not 0.", \
      "define ptr addrspace(1) @f() addrspace(1) { ret ptr addrspace(1) null }\n" \
      "@a = ifunc void (), ptr addrspace(1) @f") \
  TRAIT(IFUNC_ATTACHMENTS, FROM(22), "An ifunc has attachments.", \
      "define ptr @f() { ret ptr null }\n@a = ifunc void (), ptr @f, !note !{}") \
  TRAIT(ASSEMBLY_PROPERTIES, FROM(23), "A module's assembly says which CPU it is for.", \
      "module asm(target_cpu: \"a\") \"nop\"") \
  TRAIT(MEMORY_ATTRIBUTE, FROM(16), "One attribute says what memory a function uses.", \
      "declare void @f() memory(none)") \
  TRAIT(TARGET_MEMORY, FROM(23), "target_mem stands for all of a target's own memory.", \
      "declare void @f() memory(target_mem: read)") \
  TRAIT(NOFPCLASS, FROM(17), "An attribute rules out classes of floats.", \
      "declare void @f(float nofpclass(nan))") \
  TRAIT(DEAD_ON_UNWIND, FROM(18), "A parameter can be dead on unwinding.", \
      "declare void @f(ptr dead_on_unwind)") \
  TRAIT(DEAD_ON_RETURN_SIZE, FROM(23), "dead_on_return has a size.", \
      "declare void @f(ptr dead_on_return(4))") \
  TRAIT(RANGE_ATTRIBUTE, FROM(19), "An attribute gives a range.", \
      "declare void @f(i8 range(i8 0, 2))") \
  TRAIT(INITIALIZES, FROM(19), "An attribute lists the bytes that are written first.", \
      "declare void @f(ptr initializes((0, 4)))") \
  TRAIT(CAPTURES, FROM(20), "An attribute says how a pointer is captured.", \
      "declare void @f(ptr captures(address))") \
  TRAIT(NOFREEOBJ, FROM(24), "An attribute says that an object is never freed.", \
      "declare void @f(ptr nofreeobj)") \
  TRAIT(FLATTEN, FROM(23), "A function can ask for its calls to be inlined.", \
      "declare void @f() flatten") \
  TRAIT(NOOUTLINE, FROM(23), "A function can refuse outlining.", \
      "declare void @f() nooutline") \
  TRAIT(NOIPA, FROM(23), "A function can refuse interprocedural analysis.", \
      "declare void @f() noipa") \
  TRAIT(DENORMAL_FPENV, FROM(23), "An attribute says how denormals are treated.", \
      "declare void @f() denormal_fpenv(ieee)") \
  TRAIT(DISJOINT, FROM(18), "or has a flag.", \
      "define void @f(i8* %p) {\nor disjoint i8 1, 2\nret void }") \
  TRAIT(ZEXT_NNEG, FROM(18), "zext has a flag.", \
      "define void @f(i8* %p) {\nzext nneg i8 1 to i32\nret void }") \
  TRAIT(UITOFP_NNEG, FROM(19), "uitofp has a flag.", \
      "define void @f(i8* %p) {\nuitofp nneg i8 1 to float\nret void }") \
  TRAIT(TRUNC_FLAGS, FROM(19), "trunc has flags.", \
      "define void @f(i8* %p) {\ntrunc nuw i32 1 to i8\nret void }") \
  TRAIT(GEP_FLAGS, FROM(19), "getelementptr has more flags than inbounds.", \
      "define void @f(ptr %p) {\ngetelementptr nuw i8, ptr %p, i8 1\nret void }") \
  TRAIT(SAMESIGN, FROM(20), "icmp has a flag.", \
      "define void @f(i8* %p) {\nicmp samesign eq i8 1, 2\nret void }") \
  TRAIT(FAST_RESIZE, FROM(20), "fpext and fptrunc have fast-math flags.", \
      "define void @f(i8* %p) {\nfpext nnan float 1.0 to double\nret void }") \
  TRAIT(FAST_CONVERSION, FROM(23), "sitofp and uitofp have fast-math flags.", \
      "define void @f(i8* %p) {\nsitofp nsz i8 1 to float\nret void }") \
  TRAIT(NONNULL_CAST, FROM(24), "addrspacecast has a flag.", \
      "define void @f(ptr %p) {\naddrspacecast nonnull ptr %p to ptr addrspace(1)\nret void }") \
  TRAIT(BIT_FIELDS, FROM(24), "Instructions extract and insert bits of a byte type.", \
      "define void @f(ptr %p) {\nbitextract i8, b32 1, i32 0\nret void }") \
  TRAIT(ELEMENTWISE_UPDATE, FROM(23), "atomicrmw can work on each element of a vector.", \
      "define void @f(ptr %p) {\n" \
      "atomicrmw elementwise add ptr %p, <2 x i32> zeroinitializer monotonic\nret void }") \
  TRAIT(ELEMENTWISE_ACCESS, FROM(24), "An atomic load or store can be elementwise.", \
      "define void @f(ptr %p) {\nload atomic elementwise <2 x i32>, ptr %p monotonic, align 8\n" \
      "ret void }") \
  TRAIT(ATOMIC_MAXIMUMNUM, FROM(23), "atomicrmw has fmaximumnum and fminimumnum.", \
      "define void @f(ptr %p) {\natomicrmw fmaximumnum ptr %p, float 1.0 monotonic\nret void }") \
  TRAIT(STRUCTURED_MEMORY, FROM(23), \
      "Intrinsics allocate and index an elementtype, which a result may have too.", \
      "define void @f() {\ncall elementtype(i8) ptr @llvm.structured.alloca.p0()\nret void }") \
  TRAIT(SPECULATIVE_LOAD, FROM(24), "An intrinsic loads memory that may be inaccessible.", \
      "define void @f(ptr %p) {\n" \
      "call b64 (ptr, i1, ...) @llvm.speculative.load.b64.p0(ptr %p, i1 false, i64 8)\n" \
      "ret void }") \
  TRAIT(ASSEMBLY_ELEMENT_TYPES, FROM(14), \
      "An indirect operand of inline assembly has an elementtype.", \
      "define void @f(i8* %p) {\ncall void asm \"\", \"=*m\"(i8* elementtype(i8) %p)\n" \
      "ret void }") \
  TRAIT(CALLBR_ADDRESSES, UNTIL(14), "callbr takes the addresses of its targets.", \
      "define void @f(i8* %p) {\n" \
      "callbr void asm \"\", \"X\"(i8* blockaddress(@f, %b)) to label %a [label %b]\n" \
      "a: ret void\nb:\nret void }") \
  TRAIT(CALLBR_LABELS, FROM(15), "callbr has a label constraint for each target.", \
      "define void @f(i8* %p) {\ncallbr void asm \"\", \"!i\"() to label %a [label %b]\n" \
      "a: ret void\nb:\nret void }") \
  TRAIT(LIFETIME_WITHOUT_SIZE, FROM(22), "A lifetime marker takes only the alloca.", \
      "declare void @llvm.lifetime.end.p0(ptr)\ndefine void @f(ptr %p) {\n%a = alloca i8\n" \
      "call void @llvm.lifetime.end.p0(ptr %a)\nret void }") \
  TRAIT(AGGREGATE_VA_ARG, UNTIL(23), "va_arg can read an aggregate.", \
      "define void @f(i8* %p) {\nva_arg i8* %p, { i8 }\nret void }") \
  TRAIT(MIN_FLAGS, FROM(15), "A module flag can ask for the least value.", \
      "!llvm.module.flags = !{!0}\n!0 = !{i32 8, !\"a\", i32 1}") \
  TRAIT(CALLEE_TYPE_WITH_OFFSET, UNTIL(22), "An entry of !callee_type is an offset and a name.", \
      "define void @f(i8* %p) {\n" \
      "call void null(), !callee_type !{!{i64 0, !\"f.generalized\"}}\nret void }") \
  TRAIT(CALLEE_TYPE_ALONE, UNTIL(21) | FROM(23), \
      "An entry of !callee_type is a name alone. Before 22, nothing checks the entries.", \
      "define void @f(i8* %p) {\ncall void null(), !callee_type !{!{!\"f.generalized\"}}\n" \
      "ret void }") \
  TRAIT(PLAIN_SCOPE_DOMAINS, UNTIL(23), "A domain of alias scopes needs only a name.", \
      "define void @f(i8* %p) {\nload i8, i8* %p, !noalias !{!{!\"scope\", !{!\"domain\"}}}\n" \
      "ret void }") \
  TRAIT(DISJOINT_SCOPE_DOMAINS, UNTIL(13) | FROM(24), \
      "A domain says whether its scopes are disjoint. Before 14, nothing checks domains.", \
      "define void @f(i8* %p) {\n" \
      "load i8, i8* %p, !noalias !{!{!\"scope\", !{!\"domain\", i1 true}}}\nret void }") \
  TRAIT(LOCAL_IMPORTS, FROM(17), "A subprogram retains its imported entities.", \
      "!n = !{!0}\n" \
      "!0 = distinct !DISubprogram(spFlags: 0, type: !DISubroutineType(types: null), " \
      "retainedNodes: !{!DIImportedEntity(tag: DW_TAG_imported_module, scope: !0)})") \
  TRAIT(RETAINED_LOCAL_TYPES, FROM(23), "A subprogram retains its types and static variables.", \
      "!n = !{!0}\n" \
      "!0 = distinct !DISubprogram(spFlags: 0, type: !DISubroutineType(types: null), " \
      "retainedNodes: !{!DICompositeType(tag: DW_TAG_class_type, scope: !0)})") \
  TRAIT(LISTED_STATIC_LOCALS, UNTIL(22), "A unit lists its functions' static variables.", \
      "!llvm.dbg.cu = !{!0}\n" \
      "!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !DIFile(filename: " \
      "\"a\", directory: \"\"), globals: !{!1})\n" \
      "!1 = !DIGlobalVariableExpression(var: !2, expr: !DIExpression())\n" \
      "!2 = distinct !DIGlobalVariable(name: \"a\", scope: !3, type: !DIBasicType())\n" \
      "!3 = distinct !DISubprogram(unit: !0, type: !DISubroutineType(types: null))") \
  TRAIT(ASSIGNMENTS, FROM(16), "Debug info tracks assignments.", \
      "!0 = distinct !DIAssignID()") \
  TRAIT(DEBUG_RECORDS, FROM(19), "Debug records stand between instructions.", \
      "define void @f() !dbg !9 {\n#dbg_value(i8 0, !10, !DIExpression(), !11)\nret void }\n" \
      PROBE_UNIT) \
  TRAIT(DECLARED_VALUES, FROM(22), "A debug record can declare a variable by its value.", \
      "define void @f() !dbg !9 {\n#dbg_declare_value(ptr null, !10, !DIExpression(), !11)\n" \
      "ret void }\n" \
      PROBE_UNIT) \
  TRAIT(KEY_INSTRUCTIONS, FROM(21), "A location belongs to an atom group.", \
      "!0 = distinct !DISubprogram(keyInstructions: true, type: !DISubroutineType(types: null))") \
  TRAIT(LANGUAGE_DIALECTS, FROM(23), "A unit's language has a dialect.", \
      "!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !DIFile(filename: " \
      "\"a\", directory: \"\"), dialect: DW_LLVM_LANG_DIALECT_simt)") \
  TRAIT(SCOPED_BASIC_TYPES, FROM(23), "A basic type has a scope, a file and a line.", \
      "!0 = !DIBasicType(line: 1)") \
  TRAIT(CHARACTER_TYPES, FROM(24), "A string type names the type of its characters.", \
      "!0 = !DIStringType(charType: null)") \
  TRAIT(DEBUG_PROPERTIES, FROM(24), "A debug type has properties.", \
      "!0 = !DIProperty(name: \"a\")") \
  TRAIT(LOCATION_LAYERS, FROM(24), "A location lists positions in intermediate languages.", \
      "!0 = !DILayerLocList()")

// What a release does. The probe is a case in which the model's prediction turns on the trait, or
// NULL if the trait only decides what the model refuses or leaves open.
#define BEHAVIOUR_TABLE(TRAIT) \
  TRAIT(MODULE_MOVES, FROM(20), "Module has a move assignment.", \
      ";--- a.ll\nsource_filename = \"a\"\n;--- steps\nload a\nnew b\nmove-module a b") \
  TRAIT(BLOCK_ADDRESS_USES_FUNCTION, UNTIL(20), \
      "A blockaddress is a user of its function; later it refers to the block alone.", \
      nullptr) \
  TRAIT(BLOCK_ADDRESS_USES_BLOCK, UNTIL(22), \
      "A blockaddress is a user of its block; later it has no operand, and only RAUW updates it.", \
      ";--- a.ll\ndefine void @f() {\nret void\nb:\nret void\nc:\nret void\n}\n" \
      "@g = global i8* blockaddress(@f, %b)\n;--- steps\nload a\nreplace-if a:@f:%b a:@f:%c") \
  TRAIT(SWEEP_REPLACES_BY_UNDEF, UNTIL(13), \
      "A dead constant that metadata uses is replaced by undef before it is swept.", \
      ";--- a.ll\n@g = global i8 0\n!n = !{!0}\n!0 = !{i8* getelementptr (i8, i8* @g, i8 1)}\n" \
      ";--- steps\nload a\nsweep a:@g") \
  TRAIT(SWEEP_SALVAGES_DEBUG_NODES, FROM(15), \
      "A uniqued debug node whose dead constant is swept gets a placeholder, not null.", \
      ";--- a.ll\n@g = global i8 0\n!n = !{!0}\n" \
      "!0 = !DITemplateValueParameter(value: i8* getelementptr (i8, i8* @g, i8 1))\n" \
      ";--- steps\nload a\nsweep a:@g") \
  TRAIT(SWEEP_SALVAGES_ARGUMENTS, FROM(20), \
      "A call's metadata operand whose dead constant is swept gets a placeholder.", \
      ";--- a.ll\n@g = global i8 0\ndeclare void @llvm.a(metadata)\ndefine void @f() {\n" \
      "call void @llvm.a(metadata i8* getelementptr (i8, i8* @g, i8 1))\nret void }\n" \
      ";--- steps\nload a\nsweep a:@g") \
  TRAIT(SWEEP_LEAVES_POISON, FROM(21), "A swept constant's placeholder is poison; it was undef.", \
      ";--- a.ll\n@g = global i8 0\n!n = !{!0}\n" \
      "!0 = !DITemplateValueParameter(value: i8* getelementptr (i8, i8* @g, i8 1))\n" \
      ";--- steps\nload a\nsweep a:@g") \
  TRAIT(ERASED_INSTRUCTION_LEAVES_POISON, FROM(21), \
      "Metadata that names an erased instruction gets poison; it got undef.", \
      ";--- a.ll\ndeclare void @llvm.dbg.value(metadata, metadata, metadata)\n" \
      "define void @f() !dbg !9 {\n%x = alloca i8\n" \
      "call void @llvm.dbg.value(metadata i8* %x, metadata !10, metadata " \
      "!DIExpression()), !dbg !11\nret void }\n" \
      PROBE_UNIT \
      ";--- steps\nload a\nerase a:@f:%x") \
  TRAIT(ARGUMENT_LIST_LEAVES_POISON, FROM(17), \
      "A DIArgList gets poison for a deleted value; it got undef.", \
      ";--- a.ll\n@g = global i8 0\n" \
      "declare void @llvm.dbg.value(metadata, metadata, metadata)\ndefine void @f() !dbg !9 {\n" \
      "%x = alloca i8\n" \
      "call void @llvm.dbg.value(metadata !DIArgList(i8* @g), metadata !10, metadata " \
      "!DIExpression()), !dbg !11\nret void }\n" \
      PROBE_UNIT \
      ";--- steps\nload a\nerase a:@g") \
  TRAIT(LOCAL_CLONE_SHARES_METADATA, UNTIL(19), \
      "A LocalChangesOnly clone of a function without debug info shares all its metadata.", \
      ";--- a.ll\ndefine void @f() { ret void, !note !0 }\n!0 = distinct !{}\n;--- steps\n" \
      "load a\nclone-function a:@f @g") \
  TRAIT(MAPPING_DROPS_CALLEE_TYPE, FROM(22), \
      "A call that mapping makes direct loses !callee_type, which only indirect calls may have.", \
      ";--- a.ll\ndeclare void @g()\ndefine void @f(void ()* %p) {\n" \
      "call void %p(), !callee_type !{}\nret void }\n;--- steps\nload a\n" \
      "remap a:@f map a:@f:%p a:@g") \
  TRAIT(LINK_FILLS_OPAQUE_STRUCTS, UNTIL(20), \
      "An opaque struct takes the body of its namesake; later both remain.", \
      ";--- a.ll\n%T = type { i8 }\n@a = global %T zeroinitializer\n;--- b.ll\n" \
      "%T = type opaque\n@b = external global %T\n@c = global %T* @b\n;--- steps\nload a\n" \
      "load b\nlink a b") \
  TRAIT(LINK_FREES_DEAD_ARRAYS, UNTIL(20), \
      "Each link frees the context's unused arrays, and metadata keeps none of them alive.", \
      ";--- a.ll\n@g = global i8 0\n!n = !{!0}\n!0 = !{[1 x i8*] [i8* @g]}\n;--- b.ll\n\n" \
      ";--- steps\nload a\nload b\nlink a b") \
  TRAIT(ALIAS_COMDAT_STOPS_AT_ADDRESS_SPACE, UNTIL(21), \
      "An alias of an addrspacecast is not taken for a member of its object's comdat.", \
      ";--- a.ll\n$g = comdat any\n@g = global i8 0, comdat\n;--- b.ll\n$g = comdat any\n" \
      "@g = global i8 0, comdat\n" \
      "@a = alias i8, i8 addrspace(1)* addrspacecast (i8* @g to i8 addrspace(1)*)\n;--- steps\n" \
      "load a\nload b\nlink a b") \
  TRAIT(NODEDUPLICATE_NEEDS_KEYS, UNTIL(13), \
      "Two nodeduplicate comdats link only by their key variables, and no loser is kept.", \
      ";--- a.ll\n$g = comdat nodeduplicate\n@g = weak global i8 0, comdat\n;--- b.ll\n" \
      "$g = comdat nodeduplicate\n@g = weak global i8 1, comdat\n;--- steps\nload a\nload b\n" \
      "link a b") \
  TRAIT(APPENDS_ACROSS_ADDRESS_SPACES, UNTIL(15), \
      "Appending arrays in two address spaces are joined; later that is an error.", \
      ";--- a.ll\n@g = appending global [1 x i8] [i8 1]\n;--- b.ll\n" \
      "@g = appending addrspace(1) global [1 x i8] [i8 2]\n;--- steps\nload a\nload b\nlink a b") \
  TRAIT(LINK_DROPS_NOCALLBACK, FROM(16), \
      "Linking removes nocallback, which speaks of the module that it stood in.", \
      ";--- a.ll\n\n;--- b.ll\ndefine void @f() nocallback { ret void }\n;--- steps\nload a\n" \
      "load b\nlink a b") \
  TRAIT(LINK_PREFERS_EXACT_SIGNATURE, FROM(22), \
      "A declaration takes the signature of an exact definition that is left behind.", \
      ";--- a.ll\ndeclare void @f()\n;--- b.ll\ndefine void @f(i8) { ret void }\n" \
      "@g = global void (i8)* @f\n;--- steps\nload a\nload b\nmove-globals a b @g") \
  TRAIT(LINK_SPREADS_FLAGS, FROM(22), \
      "On ARM, branch protection flags become attributes, since modules may differ in them.", \
      ";--- a.ll\ndefine void @f() { ret void }\n!llvm.module.flags = !{!0}\n" \
      "!0 = !{i32 2, !\"branch-target-enforcement\", i32 1}\n;--- b.ll\n" \
      "target triple = \"aarch64\"\n;--- steps\nload a\nload b\nlink a b\nnew c\nlink a c fresh") \
  TRAIT(LINK_MERGES_NAMED_OPERANDS, FROM(22), \
      "Named metadata does not take an operand that it already has.", \
      ";--- a.ll\n!n = !{!0}\n!0 = !{}\n;--- b.ll\n!n = !{!0}\n!0 = !{}\n;--- steps\nload a\n" \
      "load b\nlink a b") \
  TRAIT(LINK_APPENDS_FLAGS_IN_PLACE, FROM(15), \
      "An Append flag grows its distinct tuple; before, each link built a new one.", \
      ";--- a.ll\n!llvm.module.flags = !{!0}\n!0 = !{i32 6, !\"a\", !{i8 1, i8 1}}\n;--- b.ll\n" \
      "!llvm.module.flags = !{!0}\n!0 = !{i32 6, !\"a\", !{i8 2}}\n;--- steps\nload a\nload b\n" \
      "link a b") \
  TRAIT(CLONE_COPIES_LOCAL_TYPES, FROM(23), \
      "A function's clone has its own copies of the debug types that are local to it.", \
      ";--- a.ll\ndeclare void @llvm.dbg.value(metadata, metadata, metadata)\n" \
      "define void @f() !dbg !9 {\n" \
      "call void @llvm.dbg.value(metadata i8 0, metadata !0, metadata " \
      "!DIExpression()), !dbg !11\nret void }\n" \
      "!0 = !DILocalVariable(scope: !9, type: !DICompositeType(tag: " \
      "DW_TAG_class_type, scope: !9))\n" \
      PROBE_UNIT \
      ";--- steps\nload a\nclone-function a:@f @g") \
  TRAIT(FILTERED_CLONE_KEEPS_GUID, FROM(23), \
      "A definition that a clone's filter refuses keeps !guid, which names the symbol.", \
      ";--- a.ll\ndefine void @f() !guid !{i64 1} { ret void }\n;--- steps\nload a\n" \
      "clone-module a b without @f")
// clang-format on
