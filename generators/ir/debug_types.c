#include "generators/ir/debug_types.h"

#include "generators/ir/debug_info.h"
#include "generators/ir/emit.h"
#include "generators/ir/metadata.h"

void emit_template_value(Generator *gen) {
  emit(gen, "!DITemplateValueParameter(name: \"t\", value: ");
  emit_metadata_constant(gen);
  emit(gen, ")");
}

void emit_template_parameters(Generator *gen) {
  if (!USE(gen, DEBUG_TEMPLATE_VALUES, 50))
    return;
  size_t start = gen->out->len;
  emit_template_value(gen);
  emit(gen, ", templateParams: $<!{!$u}$>", gen_move_to_new_node(gen, start));
}

static void emit_odr_members(Generator *gen, OdrType *type, unsigned index) {
  const DebugInfo *debug = gen->debug;
  if (type->is_enum) {
    emit(gen, "$<!DIEnumerator(name: \"e\", value: `0|1`)$>");
    return;
  }
  unsigned member = gen_node(
      gen, "!DIDerivedType(tag: DW_TAG_member, name: \"m\", scope: !$u, baseType: !$u)", type->node,
      chance(gen, 50) ? debug->integer
                      : gen_node(gen, "!DIDerivedType(tag: DW_TAG_pointer_type, baseType: !$u)",
                                 gen_odr_type(gen, below(gen, ODR_TYPES))));
  emit(gen, "!$u", member);
  if (ACCEPTS(gen, DEBUG_PROPERTIES) && chance(gen, 25))
    emit(gen,
         ", $<!DIProperty(name: \"p\", file: !$u, line: `1|2`, type: !$u, backing_storage: !$u)$>",
         debug->file, debug->integer, member);
  if (chance(gen, 50)) {
    type->method = gen_node(
        gen,
        "!DISubprogram(name: \"get\", linkageName: \"get$u\", scope: !$u, type: !$u, spFlags: 0)",
        index, type->node, debug->signature);
    type->has_method = true;
    emit(gen, ", !$u", type->method);
  }
}

unsigned gen_odr_type(Generator *gen, unsigned index) {
  OdrType *type = &gen->debug->odr_types[index];
  if (type->defined)
    return type->node;
  type->defined = true;
  type->node = gen_reserve_node(gen);
  Random outer = enter_family(gen, TOPIC_DEBUG_TYPE, departs(gen, 20) ? index + ODR_TYPES : index);
  type->is_enum = chance(gen, 30);
  size_t start = gen->out->len;
  emit(gen, "`|distinct `!DICompositeType(tag: DW_TAG_$s_type, name: \"T$u\", ",
       type->is_enum ? "enumeration" : "structure", index);
  if (departs(gen, 25)) {
    emit(gen, "flags: DIFlagFwdDecl");
  } else {
    emit(gen, "size: 64, elements: !{");
    emit_odr_members(gen, type, index);
    emit(gen, "}");
  }
  emit(gen, ", identifier: \"id.T$u\")", index);
  gen_move_to_node(gen, type->node, start);
  gen->random = outer;
  return type->node;
}

// A struct without an identifier. It lies on a cycle of uniqued nodes unless it is distinct.
static unsigned new_struct(Generator *gen) {
  unsigned type = gen_reserve_node(gen);
  size_t start = gen->out->len;
  emit(gen,
       "`||distinct `!DICompositeType(tag: DW_TAG_structure_type, name: \"S\", size: 64, elements: "
       "!{$<!DIDerivedType(tag: DW_TAG_member, name: \"m\", scope: !$u, baseType: !$u)$>}",
       type, gen->debug->integer);
  emit_template_parameters(gen);
  emit(gen, ")");
  gen_move_to_node(gen, type, start);
  return type;
}

void emit_debug_type(Generator *gen) {
  if (USE(gen, DEBUG_ODR_TYPES, 55))
    emit(gen, "!$u", gen_odr_type(gen, below(gen, ODR_TYPES)));
  else if (chance(gen, 70))
    emit(gen, "!$u", gen->debug->integer);
  else if (chance(gen, 45))
    emit(gen, "!$u", new_struct(gen));
  else if (chance(gen, 15))
    emit(gen, ACCEPTS(gen, CHARACTER_TYPES) ? "$<!DIStringType(name: \"s\", charType: $d)$>"
                                            : "$<!DIStringType(name: \"s\")$>");
  else if (chance(gen, 75))
    emit(gen, "$<!DIDerivedType(tag: DW_TAG_`typedef|const_type|pointer_type`, baseType: $d)$>");
  else
    emit(gen, "$<!DICompositeType(tag: DW_TAG_array_type, baseType: $d, elements: "
              "!{$<!DISubrange(count: `2|4`)$>})$>");
}
