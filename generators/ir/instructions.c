#include "generators/ir/instructions.h"

#include "generators/ir/debug_info.h"
#include "generators/ir/emit.h"
#include "generators/ir/metadata.h"

#define FAST_MATH "`?fast |nnan |ninf nsz |arcp contract |reassoc afn `"
#define SYNC_SCOPE "`|| syncscope(\"singlethread\")| syncscope(\"agent\")| syncscope(\"group\")`"

static Type *choose_pointer_to(Generator *gen, Type *type) {
  return gen_pointer_in(gen, type, USE(gen, ADDRESS_SPACES, 25));
}

static Local *emit_load(Generator *gen, Type *type) {
  Local *result = gen_local(gen, type);
  emit_instruction_start(gen, result);
  emit(gen, "load `?|volatile `$t, $O`?, align 1|, align 16`", type, choose_pointer_to(gen, type));
  emit_access_attachments(gen, type);
  emit_instruction_end(gen, result, false);
  return result;
}

Local *gen_need_value(Generator *gen, Type *type) {
  Local *value = gen_find_value(gen, type);
  return value ? value : emit_load(gen, type);
}

Local *emit_condition(Generator *gen) {
  Type *type = gen_value_type(gen);
  if (type->kind != TYPE_INTEGER && type->kind != TYPE_POINTER)
    type = gen->types->bytes;
  return emit_instruction(
      gen, gen->types->i1,
      "icmp `?|{SAMESIGN}samesign ``eq|ne|ult|ule|ugt|uge|slt|sle|sgt|sge` $O, $o", type, type);
}

void emit_arithmetic(Generator *gen) {
  static const char *const operations[] = {
      "`add|sub|mul|shl` `?nsw |nuw |nuw nsw `$O, $o", "`add|sub|mul|shl` `?nsw |nuw `$O, $o",
      "`udiv|sdiv|lshr|ashr` `?exact `$O, $o", "`and|xor|urem|srem` $O, $o",
      "or `?{DISJOINT}disjoint `$O, $o"};
  TypeTable *types = gen->types;
  Type *type = gen_find_value(gen, types->i64) ? types->i64 : types->i32;
  if (chance(gen, 75))
    emit_instruction(gen, type, RANDOM_ELEMENT(&gen->random, operations), type, type);
  else if (type == types->i64)
    emit_instruction(gen, types->i32, "trunc `?{TRUNC_FLAGS}nuw |{TRUNC_FLAGS}nsw `$O to i32",
                     type);
  else
    emit_instruction(gen, types->i64,
                     chance(gen, 50) ? "sext $O to i64" : "zext `?{ZEXT_NNEG}nneg `$O to i64",
                     type);
}

void emit_memory_access(Generator *gen) {
  if (chance(gen, 50)) {
    emit_load(gen, gen_data_type(gen));
    return;
  }
  Type *type = gen_value_type(gen);
  emit(gen, "  store `?|volatile `$O, $O`?, align 2|, align 8`", type,
       choose_pointer_to(gen, type));
  emit_access_attachments(gen, nullptr);
  emit_instruction_end(gen, nullptr, false);
}

void emit_address_computation(Generator *gen) {
  TypeTable *types = gen->types;
  Type *type = gen_data_type(gen);
  Type *pointer = gen_pointer(gen, type);
  if (USE(gen, ADDRESS_SPACES, 30)) {
    Type *far = gen_pointer_in(gen, type, 1);
    emit_instruction(gen, far, "addrspacecast `?{NONNULL_CAST}nonnull |`$O to $t", pointer, far);
  } else if (chance(gen, 70)) {
    bool inner = is_aggregate(type) && chance(gen, 80);
    unsigned index = inner ? below(gen, type->count) : 0;
    emit_instruction(
        gen, inner ? gen_pointer(gen, member_type(type, index)) : pointer,
        inner ? "getelementptr `?inbounds |{GEP_FLAGS}nuw `$t, $O, $O, i32 $u"
              : "getelementptr `?inbounds |{GEP_FLAGS}nusw |{GEP_FLAGS}inbounds nuw `$t, $O, $O",
        type, pointer, types->i64, index);
  } else if (chance(gen, 40)) {
    emit_instruction(gen, types->i64, "ptrtoint $O to i64", pointer);
  } else if (chance(gen, 50)) {
    emit_instruction(gen, pointer,
                     USE(gen, KNOWN_ATTACHMENTS, 40) ? "inttoptr $O to $t, !nofreeobj $<!{}$>"
                                                     : "inttoptr $O to $t",
                     types->i64, pointer);
  } else {
    emit_instruction(gen, types->bytes, "bitcast $O to $P", pointer);
  }
}

static void emit_byte_operation(Generator *gen, Type *type) {
  TypeTable *types = gen->types;
  Type *other = chance(gen, 50) ? types->bytes : types->i64;
  Type *field = chance(gen, 30) ? other : types->i32;
  switch (below(gen, ACCEPTS(gen, BIT_FIELDS) ? 4 : 2)) {
  case 0:
    emit_instruction(gen, other, "bitcast $O to $t", type, other);
    break;
  case 1:
    emit_instruction(gen, type, "bitcast $O to $t", other, type);
    break;
  case 2:
    emit_instruction(gen, field, "bitextract $t, $O, i32 `0|8|32`", field, type);
    break;
  default:
    emit_instruction(gen, type, "bitinsert $O, $O, i32 `0|8|32`", type, field);
  }
}

void emit_data_movement(Generator *gen) {
  Type *type = gen_value_type(gen);
  if (type->kind == TYPE_BYTE && chance(gen, 80)) {
    emit_byte_operation(gen, type);
  } else if (is_aggregate(type) && chance(gen, 80)) {
    unsigned index = below(gen, type->count);
    Type *member = member_type(type, index);
    if (chance(gen, 50))
      emit_instruction(gen, member, "extractvalue $O, $u", type, index);
    else
      emit_instruction(gen, type, "insertvalue $O, $O, $u", type, member, index);
  } else if (chance(gen, 25)) {
    emit_instruction(gen, type, "freeze $O", type);
  } else {
    const Local *condition = emit_condition(gen);
    Local *result = gen_local(gen, type);
    emit_instruction_start(gen, result);
    emit(gen, type->kind == TYPE_FLOAT ? "select " FAST_MATH : "select ");
    emit(gen, "$V, $O, $O", condition, type, type);
    emit_branch_weights(gen, 2);
    emit_instruction_end(gen, result, false);
  }
}

static void emit_lifetime(Generator *gen, const char *event, const Local *slot) {
  emit_intrinsic(gen, gen->types->none,
                 ACCEPTS(gen, LIFETIME_WITHOUT_SIZE) ? "void @llvm.lifetime.$s.$m($V)"
                                                     : "void @llvm.lifetime.$s.$m(i64$[ -1$], $V)",
                 event, slot->type, slot);
}

void emit_stack_slot(Generator *gen) {
  TypeTable *types = gen->types;
  Type *type = gen_data_type(gen);
  bool dynamic = chance(gen, 25), lives = !dynamic && USE(gen, INTRINSICS, 60);
  const Local *stack = dynamic && USE(gen, INTRINSICS, 60)
                           ? emit_intrinsic(gen, types->bytes, "$P @llvm.stacksave()")
                           : nullptr;
  unsigned usable = gen->body->usable_count;
  Local *slot = gen_local(gen, gen_pointer(gen, type));
  emit_instruction_start(gen, slot);
  emit(gen, dynamic ? "alloca $t, $O" : "alloca $t`|, align 32`", type, types->i32);
  emit_assignment_end(gen, slot, slot);
  if (lives)
    emit_lifetime(gen, "start", slot);
  emit_variable_address(gen, slot);
  if (chance(gen, 70)) {
    emit(gen, "  store $O, $V", type, slot);
    emit_assignment_end(gen, nullptr, slot);
  }
  if (lives && chance(gen, 60))
    emit_lifetime(gen, "end", slot);
  if (stack) {
    emit_intrinsic(gen, types->none, "void @llvm.stackrestore($V)", stack);
    gen->body->usable_count = usable;
  }
}

static void emit_elementwise_atomic(Generator *gen) {
  Type *type = gen->types->ints, *pointer = choose_pointer_to(gen, type);
  if (!ACCEPTS(gen, ELEMENTWISE_ACCESS) || chance(gen, 35))
    emit_instruction(gen, type, "atomicrmw elementwise `add|max` $O, $O monotonic", pointer, type);
  else if (chance(gen, 50))
    emit_instruction(gen, type, "load atomic elementwise $t, $O monotonic, align 8", type, pointer);
  else
    emit_instruction(gen, gen->types->none, "store atomic elementwise $O, $O monotonic, align 8",
                     type, pointer);
}

void emit_atomic(Generator *gen) {
  TypeTable *types = gen->types;
  if (ACCEPTS(gen, ELEMENTWISE_UPDATE) && USE(gen, VECTORS, 35)) {
    emit_elementwise_atomic(gen);
    return;
  }
  if (ACCEPTS(gen, ATOMIC_MAXIMUMNUM) && USE(gen, FLOATING_POINT, 20)) {
    emit_instruction(gen, types->f32,
                     "atomicrmw `fadd|fmaximumnum|fminimumnum` $O, $O monotonic`|, "
                     "!atomic.ignore.denormal.mode !{}`",
                     choose_pointer_to(gen, types->f32), types->f32);
    return;
  }
  Type *word = types->i32, *pointer = choose_pointer_to(gen, word);
  switch (below(gen, 5)) {
  case 0:
    emit_instruction(gen, word,
                     "load atomic i32, $O" SYNC_SCOPE " `unordered|acquire|seq_cst`, align 4",
                     pointer);
    break;
  case 1:
    emit_instruction(gen, types->none,
                     "store atomic $O, $O" SYNC_SCOPE " `monotonic|release|seq_cst`, align 4", word,
                     pointer);
    break;
  case 2:
    emit_instruction(gen, word,
                     "atomicrmw `|volatile ``xchg|add|nand|max|umin` $O, $O" SYNC_SCOPE
                     " `monotonic|acq_rel``|, align 8`",
                     pointer, word);
    break;
  case 3:
    emit_instruction(gen, types->exchanged,
                     "cmpxchg `|weak ``|volatile `$O, $O, $O" SYNC_SCOPE
                     " `acq_rel|seq_cst` `monotonic|acquire``|, align 8`",
                     pointer, word, word);
    break;
  default:
    emit_instruction(gen, types->none, "fence" SYNC_SCOPE " `acquire|release|seq_cst`");
  }
}

void emit_vector_operation(Generator *gen) {
  TypeTable *types = gen->types;
  Type *type = chance(gen, 35) ? types->scalable : types->ints;
  switch (below(gen, 6)) {
  case 0:
    emit_instruction(gen, types->i32, "extractelement $O, $O", type, types->i32);
    break;
  case 1:
    emit_instruction(gen, type, "insertelement $O, $O, i32 `0|1`", type, types->i32);
    break;
  case 2:
    emit_instruction(gen, type,
                     type == types->ints ? "shufflevector $O, $O, $t <i32 `0|3`, i32 `1|2`>"
                                         : "shufflevector $O, $O, $t zeroinitializer",
                     type, type, type);
    break;
  case 3:
    emit_instruction(gen, types->addresses, "getelementptr i8, $O, $O",
                     chance(gen, 50) ? types->addresses : types->bytes, types->ints);
    break;
  case 4: {
    Type *element = gen_data_type(gen);
    // The type table lacks this vector of pointers. Calling it a token keeps it from being used.
    emit_instruction(gen, types->token, "getelementptr $t, $O, $O", element,
                     gen_pointer(gen, element), types->ints);
    break;
  }
  default:
    emit_instruction(gen, type, "`add|mul|xor` $O, $o", type, type);
  }
}

#define ROUNDING ", metadata$[ !\"round.`dynamic|tonearest`\"$]"
#define EXCEPTIONS ", metadata$[ !\"fpexcept.`strict|ignore`\"$])"
#define CONSTRAINED " @llvm.experimental.constrained."

// In a strictfp function, every operation that may trap or round is an intrinsic.
static void emit_constrained(Generator *gen, const Local *value) {
  TypeTable *types = gen->types;
  switch (below(gen, 4)) {
  case 0:
    emit_intrinsic(gen, types->i1,
                   "i1" CONSTRAINED
                   "`fcmp|fcmps`.f32($V, $O, metadata$[ !\"`oeq|ult`\"$]" EXCEPTIONS,
                   value, value->type);
    break;
  case 1:
    emit_intrinsic(gen, types->f64, "double" CONSTRAINED "fpext.f64.f32($V" EXCEPTIONS, value);
    break;
  default:
    emit_intrinsic(gen, value->type,
                   "float" CONSTRAINED "`fadd|fmul|fdiv`.f32($V, $O" ROUNDING EXCEPTIONS, value,
                   value->type);
  }
}

static void emit_float_conversion(Generator *gen, const Local *value) {
  TypeTable *types = gen->types;
  if (chance(gen, 35))
    emit_instruction(gen, types->i32, "`fptosi|fptoui` $V to i32", value);
  else if (chance(gen, 45))
    emit_instruction(gen, types->f32,
                     chance(gen, 50)
                         ? "sitofp `?{FAST_CONVERSION}afn |`$V to float"
                         : "uitofp `?{FAST_CONVERSION}nsz |``?{UITOFP_NNEG}nneg `$V to float",
                     gen_need_value(gen, types->i32));
  else if (value->type == types->f32)
    emit_instruction(gen, types->f64, "fpext `?{FAST_RESIZE}nnan `$V to double", value);
  else
    emit_instruction(gen, types->f32, "fptrunc `?{FAST_RESIZE}fast `$V to float", value);
}

static void emit_float_intrinsic(Generator *gen, const Local *value) {
  Type *type = value->type;
  switch (below(gen, 5)) {
  case 0:
    emit_intrinsic(gen, type, "$t @llvm.`pow|maxnum|minimum|copysign`.$m($V, $O)", type, type,
                   value, type);
    break;
  case 1:
    emit_intrinsic(gen, type, "$t @llvm.`fma|fmuladd`.$m($V, $O, $O)", type, type, value, type,
                   type);
    break;
  case 2:
    emit_intrinsic(gen, gen->types->i64, "i64 @llvm.`lrint|llround`.i64.$m($V)", type, value);
    break;
  case 3:
    emit_intrinsic(gen, type, "$t @llvm.powi.$m.i32($V, $O)", type, type, value, gen->types->i32);
    break;
  default:
    emit_intrinsic(gen, type, "$t @llvm.`sqrt|sin|exp2|log|floor|rint|round|fabs`.$m($V)", type,
                   type, value);
  }
}

void emit_floating_point(Generator *gen) {
  TypeTable *types = gen->types;
  if (gen->body->function->strictfp) {
    emit_constrained(gen, gen_need_value(gen, types->f32));
    return;
  }
  const Local *value = chance(gen, 60) ? gen_find_value(gen, types->f64) : nullptr;
  if (!value)
    value = gen_need_value(gen, types->f32);
  Type *type = value->type;
  unsigned kind = below(gen, 100);
  if (kind < 35)
    emit_instruction(gen, types->i1,
                     "fcmp " FAST_MATH "`false|oeq|ogt|oge|olt|ole|one|ord|uno|ueq|ugt|uge|ult|ule|"
                     "une|true` $V, $o",
                     value, type);
  else if (kind < 52)
    emit_float_conversion(gen, value);
  else if (kind < 70)
    emit_float_intrinsic(gen, value);
  else if (kind < 76)
    emit_instruction(gen, type, "fneg " FAST_MATH "$V", value);
  else if (USE(gen, VECTORS, 35))
    emit_instruction(gen, types->floats, "`fadd|fdiv` $O, $o", types->floats, types->floats);
  else
    emit_instruction(gen, type,
                     USE(gen, KNOWN_ATTACHMENTS, 40) ? "fdiv $V, $o, !fpmath $<!{float 2.5}$>"
                                                     : "`fadd|fsub|fmul|fdiv|frem` " FAST_MATH
                                                       "$V, $o",
                     value, type);
}
