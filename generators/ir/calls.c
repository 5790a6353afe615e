#include "generators/ir/calls.h"

#include "generators/ir/attributes.h"
#include "generators/ir/emit.h"
#include "generators/ir/metadata.h"

typedef struct Call {
  const Symbol *callee; // NULL for an indirect call
  Type *signature;
  bool forwards;       // a musttail call, which passes on the variable arguments
  const Local *memory; // for an inalloca or preallocated parameter
  const Local *setup;  // the token for a preallocated parameter
} Call;

static bool accepts_any_callee(const Symbol *symbol, const void *) {
  return is_callable(symbol);
}

static bool can_be_inlined(const Symbol *symbol, const void *caller) {
  return symbol->kind == SYMBOL_FUNCTION && symbol->defined && symbol != caller &&
         (!symbol->strictfp || ((const Symbol *)caller)->strictfp);
}

static bool has_signature(const Symbol *symbol, const void *signature) {
  return symbol->type == signature;
}

static void prepare_memory(Generator *gen, Call *call) {
  TypeTable *types = gen->types;
  Type *passed = call->signature->passed;
  if (call->signature->passing == PASS_INALLOCA) {
    call->memory = emit_instruction(gen, gen_pointer(gen, passed), "alloca inalloca $t", passed);
  } else if (call->signature->passing == PASS_PREALLOCATED) {
    call->setup =
        emit_intrinsic(gen, types->token, "token @llvm.call.preallocated.setup(i32$[ 1$])");
    call->memory = emit_intrinsic(
        gen, types->bytes, "$P @llvm.call.preallocated.arg($V, i32$[ 0$])$[ preallocated($t)$]",
        call->setup, passed);
    if (gen_pointer(gen, passed) != types->bytes)
      call->memory =
          emit_instruction(gen, gen_pointer(gen, passed), "bitcast $V to $p", call->memory, passed);
  }
}

static Call prepare_call(Generator *gen) {
  Call call = {};
  if (!USE(gen, CALL_KINDS, 20)) {
    if (chance(gen, 65))
      call.callee = gen_find_symbol(gen, can_be_inlined, gen->body->function);
    if (!call.callee)
      call.callee = gen_find_symbol(gen, accepts_any_callee, nullptr);
  }
  call.signature = call.callee ? call.callee->type : gen_signature(gen);
  prepare_memory(gen, &call);
  return call;
}

static void emit_arguments(Generator *gen, const Call *call) {
  const Type *signature = call->signature;
  for (unsigned i = 0; i < signature->count; i++) {
    emit_separator(gen, i);
    emit_parameter_type(gen, signature, i);
    if (call->memory && i == signature->count - 1)
      emit(gen, " $v", call->memory);
    else
      emit(gen, " $o", signature->members[i]);
  }
  if (!signature->variadic || (!call->forwards && chance(gen, 30)))
    return;
  emit_separator(gen, signature->count);
  Type *extra = gen_data_type(gen);
  if (call->forwards)
    emit(gen, "...");
  else if (USE(gen, TYPED_ATTRIBUTES, 40))
    emit(gen, "$p byval($t) $o", extra, extra, gen_pointer(gen, extra));
  else
    emit(gen, "$O", extra);
}

static void emit_bundles(Generator *gen, const Call *call) {
  static const char *const free_form[] = {"\"deopt\"($O)", "\"deopt\"($O, $O)",
                                          "\"deopt\"()",   "\"own\"($O)",
                                          "\"other\"($O)", "\"gc-transition\"($O)"};
  const char *before = " [ ";
  if (gen->body->pad) {
    emit(gen, "$s\"funclet\"($V)", before, gen->body->pad);
    before = ", ";
  }
  if (call->setup) {
    emit(gen, "$s\"preallocated\"($V)", before, call->setup);
    before = ", ";
  }
  if (USE(gen, OPERAND_BUNDLES, 55)) {
    Type *type = gen_value_type(gen);
    emit(gen, before);
    if (chance(gen, 12))
      emit(gen, "\"kcfi\"(i32 7)");
    else
      emit(gen, RANDOM_ELEMENT(&gen->random, free_form), type, gen->types->bytes);
    before = ", ";
  }
  if (*before == ',')
    emit(gen, " ]");
}

// Writes a call or an invoke up to the end of its operand bundles.
static Local *emit_call_site(Generator *gen, const Call *call, const char *opcode) {
  Type *signature = call->signature;
  Local *result = gen_local(gen, signature->element);
  emit_instruction_start(gen, result);
  emit(gen, opcode);
  emit(gen, signature->convention);
  emit_result_attributes(gen, signature);
  if (call->callee && call->callee->pointer->count)
    emit(gen, "addrspace(1) ");
  emit_type(gen, signature->variadic ? signature : signature->element);
  if (call->callee)
    emit(gen, " $g(", call->callee);
  else
    emit(gen, " $o(", gen_pointer(gen, signature));
  emit_arguments(gen, call);
  emit(gen, gen->body->function->strictfp ? ") strictfp" : ")");
  emit_call_attributes(gen, signature);
  emit_bundles(gen, call);
  return result;
}

void emit_call(Generator *gen) {
  Call call = prepare_call(gen);
  const char *opcode =
      call.signature->element->kind == TYPE_FLOAT ? "call `?fast |nnan `" : "call ";
  if (!call.memory && USE(gen, CALL_KINDS, 40))
    opcode = "`tail|tail|notail` call ";
  Local *result = emit_call_site(gen, &call, opcode);
  emit_call_attachments(gen, call.callee != nullptr);
  emit_instruction_end(gen, result, true);
}

Local *emit_invoke(Generator *gen, const Local *normal, const Local *unwind) {
  Call call = prepare_call(gen);
  Local *result = emit_call_site(gen, &call, "invoke ");
  emit(gen, " to label $v unwind label $v", normal, unwind);
  emit_branch_weights(gen, 2);
  emit_instruction_end(gen, nullptr, true);
  return result;
}

static Local *emit_deoptimization(Generator *gen, Type *type) {
  gen_declare(gen, "$t @llvm.experimental.deoptimize.$m(...)", type, type);
  return emit_instruction(gen, type,
                          "call $t (...) @llvm.experimental.deoptimize.$m() [ \"deopt\"($O) ]",
                          type, type, gen->types->i32);
}

Local *emit_final_call(Generator *gen) {
  Type *signature = gen->body->function->type;
  if (HAS(gen, INTRINSICS) && USE(gen, OPERAND_BUNDLES, 20))
    return emit_deoptimization(gen, signature->element);
  if (signature->passing >= PASS_INALLOCA || !USE(gen, CALL_KINDS, 30))
    return nullptr;
  Call call = {.callee = gen_find_symbol(gen, has_signature, signature),
               .signature = signature,
               .forwards = true};
  Local *result = emit_call_site(gen, &call, "musttail call ");
  emit_instruction_end(gen, result, true);
  return result;
}

static void emit_variable_arguments(Generator *gen) {
  TypeTable *types = gen->types;
  const Local *list = emit_instruction(gen, types->bytes, "alloca i8, i32 32");
  emit_intrinsic(gen, types->none, "void @llvm.va_start($V)", list);
  Type *type = gen_data_type(gen);
  if ((type->kind == TYPE_STRUCT || type->kind == TYPE_ARRAY) && !ACCEPTS(gen, AGGREGATE_VA_ARG))
    type = types->bytes;
  emit_instruction(gen, type, "va_arg $V, $t", list, type);
}

// An overloaded intrinsic has a type's name in its own, so LLVM has to rename the intrinsic when it
// renames or merges a struct.
static void emit_overloaded_call(Generator *gen, Type *(*choose)(Generator *)) {
  if (chance(gen, 50)) { // for an unnamed struct, the suffix depends on the other overloads
    Type *other = choose(gen);
    gen_declare(gen, "i1 @llvm.is.constant.$m($t)", other, other);
  }
  Type *type = choose(gen);
  emit_intrinsic(gen, gen->types->i1, "i1 @llvm.is.constant.$m($O)", type, type);
}

static void emit_structured_memory(Generator *gen, Type *type) {
  Type *pointer = gen->types->bytes;
  const Local *slot =
      emit_instruction(gen, pointer, "call elementtype($t) ptr @llvm.structured.alloca.p0()", type);
  if (is_aggregate(type))
    emit_instruction(gen, pointer,
                     "call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype($t) $v, i32 0)",
                     type, slot);
}

void emit_intrinsic_call(Generator *gen) {
  TypeTable *types = gen->types;
  Type *type = gen_data_type(gen), *pointer = gen_pointer(gen, type), *none = types->none;
  if (gen->body->function->type->variadic && chance(gen, 40)) {
    emit_variable_arguments(gen);
  } else if (USE(gen, NAMED_STRUCTS, 35)) {
    emit_overloaded_call(gen, gen_named_struct);
  } else if (USE(gen, TYPED_ATTRIBUTES, 25)) {
    emit_intrinsic(gen, pointer,
                   "$t @llvm.preserve.array.access.index.$m.$m($t$[ elementtype($t) $o$], i32$[ "
                   "0$], i32$[ 1$])",
                   pointer, pointer, pointer, pointer, type, pointer);
  } else if (ACCEPTS(gen, STRUCTURED_MEMORY) && USE(gen, TYPED_ATTRIBUTES, 25)) {
    emit_structured_memory(gen, type);
  } else if (ACCEPTS(gen, SPECULATIVE_LOAD) && USE(gen, VECTORS, 20)) {
    emit_instruction(
        gen, types->ints,
        "call $t (ptr, i1, ...) @llvm.speculative.load.v2i32.p0($O, i1 `false|true`, $O)",
        types->ints, pointer, types->i64);
  } else if (USE(gen, OPERAND_BUNDLES, 30)) {
    gen_declare(gen, "void @llvm.experimental.guard(i1, ...)");
    emit_instruction(gen, none, "call void (i1, ...) @llvm.experimental.guard($O) [ \"deopt\"() ]",
                     types->i1);
  } else if (USE(gen, OPERAND_BUNDLES, 30)) {
    gen_declare(gen, "void @llvm.assume(i1)");
    emit_instruction(gen, none, "call void @llvm.assume(i1 true) [ \"nonnull\"($O) ]", pointer);
  } else if (chance(gen, 6) && ACCEPTS(gen, FAKE_USE)) {
    gen_declare(gen, "void @llvm.fake.use(...)");
    emit_instruction(gen, none, "call void (...) @llvm.fake.use($O)", gen_value_type(gen));
  } else if (chance(gen, 45)) {
    emit_overloaded_call(gen, gen_data_type);
  } else if (chance(gen, 35)) {
    emit_intrinsic(gen, none, "void @llvm.`memcpy|memmove`.$m.$m.i64($O, $O, $O, i1$[ false$])",
                   pointer, types->bytes, pointer, types->bytes, types->i64);
  } else if (chance(gen, 40)) {
    emit_intrinsic(gen, pointer, "$t @llvm.launder.invariant.group.$m($O)", pointer, pointer,
                   pointer);
  } else if (chance(gen, 50)) {
    emit_intrinsic(gen, types->i32, "i32 @llvm.`smax|umin|expect`.i32($O, $O)", types->i32,
                   types->i32);
  } else {
    emit_intrinsic(gen, none, "void @llvm.assume($O)", types->i1);
  }
}

void emit_inline_assembly(Generator *gen) {
  Type *type = gen_data_type(gen);
  if (ACCEPTS(gen, ASSEMBLY_ELEMENT_TYPES) && USE(gen, TYPED_ATTRIBUTES, 60))
    emit_instruction(gen, gen->types->none, "call void asm \"\", \"=*m\"($p elementtype($t) $o)",
                     type, type, gen_pointer(gen, type));
  else if (type->kind == TYPE_STRUCT && type->count == 2 && chance(gen, 40))
    emit_instruction(gen, type, "call $t asm \"\", \"=r,=r\"()", type);
  else if (type->kind == TYPE_STRUCT || chance(gen, 50))
    emit_instruction(
        gen, gen->types->none,
        "call void asm `|sideeffect ``|alignstack ``|inteldialect ``|unwind `\"`|nop`\", "
        "\"r\"($O)",
        type);
  else
    emit_instruction(gen, type, "call $t asm \"\", \"=r,r\"($O)", type, gen->types->bytes);
}

void emit_metadata_call(Generator *gen) {
  gen_declare(gen, "i1 @llvm.type.test($P, metadata)");
  Local *result = gen_local(gen, gen->types->i1);
  const Local *value = chance(gen, 35) ? gen_find_value(gen, gen_value_type(gen)) : nullptr;
  emit_instruction_start(gen, result);
  emit(gen, "call i1 @llvm.type.test($O, metadata ", gen->types->bytes);
  if (value && chance(gen, 40))
    emit(gen, "!DIArgList($V, $O)", value, gen->types->bytes);
  else if (value)
    emit(gen, "$V", value);
  else if (chance(gen, 35))
    emit_metadata_constant(gen);
  else
    emit(gen, chance(gen, 80) ? "$n" : "!\"A\"");
  emit(gen, ")");
  emit_instruction_end(gen, result, true);
}

void emit_scope_declaration(Generator *gen) {
  emit_intrinsic(gen, gen->types->none,
                 "void @llvm.experimental.noalias.scope.decl(metadata$[ !$u$])",
                 gen_alias_scope_list(gen));
}
