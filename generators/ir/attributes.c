#include "generators/ir/attributes.h"

#include "generators/ir/emit.h"

// For parameters and results alike.
static void emit_value_attribute(Generator *gen, const Type *type) {
  if (type->kind == TYPE_POINTER)
    emit(gen, "`nonnull|noundef|noalias|align 8|dereferenceable(4)|dereferenceable_or_null(8)`");
  else if (type == gen->types->i32)
    emit(gen, "`noundef|signext|zeroext|{RANGE_ATTRIBUTE}range(i32 0, "
              "9)|{RANGE_ATTRIBUTE}range(i32 4, 20)`");
  else if (type->kind == TYPE_FLOAT)
    emit(gen, "`noundef|{NOFPCLASS}nofpclass(nan)|{NOFPCLASS}nofpclass(inf zero)`");
  else
    emit(gen, "noundef");
}

void emit_parameter_type(Generator *gen, const Type *signature, unsigned index) {
  static const char *const passings[] = {[PASS_BYVAL] = "byval",
                                         [PASS_SRET] = "sret",
                                         [PASS_BYREF] = "byref",
                                         [PASS_INALLOCA] = "inalloca",
                                         [PASS_PREALLOCATED] = "preallocated"};
  static const char *const for_pointers[] = {" nocapture",
                                             " readonly",
                                             " writeonly",
                                             " readnone",
                                             " nofree",
                                             " nocapture readonly",
                                             "{DEAD_ON_UNWIND} dead_on_unwind",
                                             "{DEAD_ON_RETURN_SIZE} dead_on_return`|(4)|(8)`",
                                             "{NOFREEOBJ} nofreeobj",
                                             "{INITIALIZES} initializes((0, 4))",
                                             "{CAPTURES} captures(address)",
                                             " \"key\"=\"value\""};
  const Type *type = signature->members[index];
  emit_type(gen, type);
  if (signature->passing != PASS_PLAIN && index == signature->count - 1) {
    emit(gen, " $s($t)", passings[signature->passing], signature->passed);
    if (signature->passing == PASS_BYVAL)
      emit(gen, " align 8");
    return;
  }
  if (type->kind == TYPE_POINTER && USE(gen, ALIAS_SCOPES, 50)) {
    emit(gen, " noalias");
  } else if (USE(gen, ATTRIBUTES, 40)) {
    emit(gen, " ");
    emit_value_attribute(gen, type);
  }
  if (type->kind == TYPE_POINTER && USE(gen, ATTRIBUTES, 30))
    EMIT_ONE_OF(gen, for_pointers);
  if (index == 0 && type == signature->element && USE(gen, ATTRIBUTES, 35))
    emit(gen, " returned");
}

void emit_result_attributes(Generator *gen, const Type *signature) {
  if (signature->element->kind != TYPE_VOID && USE(gen, ATTRIBUTES, 35)) {
    emit_value_attribute(gen, signature->element);
    emit(gen, " ");
  }
}

// For functions and calls alike.
static void emit_behaviour(Generator *gen, const Type *signature) {
  static const char *const behaviours[] = {" nounwind",
                                           " nounwind willreturn",
                                           " nocallback",
                                           " nofree nosync",
                                           " cold",
                                           " noreturn",
                                           " nomerge",
                                           " noduplicate",
                                           " convergent",
                                           " returns_twice",
                                           " nobuiltin",
                                           " mustprogress",
                                           " readonly",
                                           " argmemonly",
                                           "{MEMORY_ATTRIBUTE} memory(none)",
                                           "{MEMORY_ATTRIBUTE} memory(argmem: read)",
                                           "{TARGET_MEMORY} memory(target_mem: write)",
                                           " \"key\"=\"`a|b`\"",
                                           " \"flag\""};
  if (chance(gen, 60))
    EMIT_ONE_OF(gen, behaviours);
  if (chance(gen, 12))
    emit(gen, " nocallback");
  for (unsigned i = 0; i < signature->count; i++) {
    if (signature->members[i]->kind == TYPE_INTEGER && chance(gen, 30)) {
      emit(gen, " allocsize($u)", i);
      break;
    }
  }
}

void emit_function_attributes(Generator *gen, const Symbol *function) {
  // Most of these the inliner has to merge into the caller or compare with it.
  static const char *const for_code[] = {
      " alwaysinline",
      " noinline",
      " noinline optnone",
      " optsize",
      "{FLATTEN} flatten",
      "{NOOUTLINE} nooutline",
      "{NOIPA} noipa",
      "{DENORMAL_FPENV} denormal_fpenv(`preservesign|dynamic|ieee, float: positivezero`)",
      " norecurse",
      " `ssp|sspstrong|sspreq`",
      " uwtable",
      " alignstack(16)",
      " null_pointer_is_valid",
      " speculative_load_hardening",
      " sanitize_address",
      " noimplicitfloat",
      " vscale_range(1,4)",
      " \"frame-pointer\"=\"`all|none`\"",
      " \"min-legal-vector-width\"=\"`64|128`\"",
      " \"probe-stack\"=\"probe\"",
      " \"sign-return-address\"=\"all\"`| \"sign-return-address-harden\"=\"load-return-address\"`",
      " \"no-jump-tables\"=\"true\"",
      " \"no-nans-fp-math\"=\"true\""};
  if (function->strictfp)
    emit(gen, " strictfp");
  if (!HAS(gen, ATTRIBUTES))
    return;
  emit_behaviour(gen, function->type);
  if (chance(gen, 45))
    EMIT_ONE_OF(gen, for_code);
}

void emit_call_attributes(Generator *gen, const Type *signature) {
  if (USE(gen, ATTRIBUTES, 50))
    emit_behaviour(gen, signature);
}
