#include "triage/export/path.h"

#include "core/graph.h"
#include "triage/export/operands.h"

#define FORMAT(...) program_format(program, __VA_ARGS__)

static const struct {
  const char *class, *variable;
} kinds[KIND_COUNT] = {[KIND_ARGUMENT] = {"Argument", "argument"},
                       [KIND_BLOCK] = {"BasicBlock", "block"},
                       [KIND_INSTRUCTION] = {"Instruction", "instruction"},
                       [KIND_VARIABLE] = {"GlobalVariable", "variable"},
                       [KIND_ALIAS] = {"GlobalAlias", "alias"},
                       [KIND_IFUNC] = {"GlobalIFunc", "ifunc"},
                       [KIND_FUNCTION] = {"Function", "function"},
                       [KIND_AGGREGATE] = {"ConstantAggregate", "aggregate"},
                       [KIND_EXPRESSION] = {"ConstantExpr", "expression"},
                       [KIND_BLOCK_ADDRESS] = {"BlockAddress", "address"},
                       [KIND_DSO_LOCAL] = {"DSOLocalEquivalent", "equivalent"},
                       [KIND_NO_CFI] = {"NoCFIValue", "unchecked"},
                       [KIND_PTRAUTH] = {"ConstantPtrAuth", "pointer"},
                       [KIND_NUMBER] = {"ConstantData", "number"},
                       [KIND_DATA] = {"ConstantDataSequential", "data"},
                       [KIND_ZERO] = {"ConstantData", "constant"},
                       [KIND_UNDEF] = {"UndefValue", "constant"},
                       [KIND_POISON] = {"PoisonValue", "constant"},
                       [KIND_INLINE_ASM] = {"InlineAsm", "assembly"},
                       [KIND_STRING] = {"MDString", "string"},
                       [KIND_ARGUMENT_LIST] = {"DIArgList", "list"},
                       [KIND_NODE] = {nullptr, "node"},
                       [KIND_COMDAT] = {nullptr, "comdat"},
                       [KIND_NAMED] = {nullptr, "named"},
                       [KIND_RECORD] = {nullptr, "record"},
                       [KIND_TYPE] = {nullptr, "type"},
                       [KIND_STRUCT] = {nullptr, "type"},
                       [KIND_ATTRIBUTE_LIST] = {nullptr, "attributes"},
                       [KIND_ATTRIBUTE_SET] = {nullptr, "set"},
                       [KIND_ATTRIBUTE] = {nullptr, "attribute"}};

const char *path_class(Program *program, Kind kind, const char *label) {
  static const struct {
    const char *class;
    unsigned since;
  } added[] = {{"NoCFIValue", 14},
               {"DIAssignID", 16},
               {"ConstantPtrAuth", 19},
               {"DISubrangeType", 21},
               {"DIFixedPointType", 21}};
  const char *class = kind == KIND_NODE ? label : kinds[kind].class;
  for (size_t i = 0; i < G_N_ELEMENTS(added); i++)
    if (g_strcmp0(class, added[i].class) == 0)
      program_require(program, added[i].since);
  return class;
}

Place path_reach(Program *program, Place place) {
  if (!place.code || !place.holder) // a root has its variable already
    return place;
  const char *wish = kinds[place.sort.kind].variable;
  const char *variable = program_identifier(program, wish ? wish : "object");
  const char *class = path_class(program, place.sort.kind, place.label);
  if (place.form == FORM_ENTITY && !class)
    return (Place){};
  if (place.form == FORM_ENTITY)
    program_write(program, "auto *%s = reachAs<%s>(%s);", variable, class, place.code);
  else if (place.form == FORM_POINTER)
    program_write(program, "auto *%s = reach(%s);", variable, place.code);
  else if (place.form == FORM_ATTRIBUTE)
    program_write(program, "Attribute %s = *reach(%s);", variable, place.code);
  else
    program_write(program, "auto %s = %s;", variable, place.code);
  if (is_operation(place.sort.kind))
    program_write(program, "reach(hasOpcode(%s, \"%s\"));", variable, place.label);
  place.code = variable;
  if (place.sort.kind == KIND_FUNCTION)
    place.function = variable;
  else if (place.sort.kind == KIND_BLOCK_ADDRESS)
    place.function = nullptr;
  return place;
}

static Place entity(const char *code) {
  return (Place){.code = code, .form = FORM_ENTITY};
}

static Place pointer(const char *code) {
  return (Place){.code = code, .form = FORM_POINTER};
}

static Place hop_in_module(Program *program, const char *module, const Hop *hop, const char *name,
                           bool by_lists) {
  name = program_quote(program, name);
  if (hop->role == ROLE_OWN_COMDAT)
    return pointer(FORMAT("findComdat(*%s, %s)", module, name));
  if (hop->role == ROLE_NAMED)
    return pointer(FORMAT(
        by_lists ? "byName(%s->named_metadata(), %s)" : "%s->getNamedMetadata(%s)", module, name));
  if (!hop->name)
    return entity(FORMAT("unnamedGlobal(*%s, %u)", module, hop->index));
  return entity(FORMAT("%s->getNamedValue(%s)", module, name));
}

static Place hop_in_slot(Program *program, const char *slot, const Hop *hop, const char *name) {
  const StepOperand key = {name, (uint32_t)strlen(name), OPERAND_VALUE, KEYWORD_NONE};
  if (hop->role == ROLE_HELD)
    return entity(FORMAT("static_cast<Value *>(%s)", slot));
  if (hop->role == ROLE_MAPPED && key.length)
    return entity(FORMAT("mappedValue(%s, %s)", slot, operand_as(program, &key, "Value")));
  return (Place){};
}

static const char *type_in(Program *program, Place from, unsigned index) {
  const Kind kind = from.sort.kind;
  if (kind == KIND_TYPE || kind == KIND_STRUCT)
    return FORMAT("%u < %s->getNumContainedTypes() ? %s->getContainedType(%u) : nullptr", index,
                  from.code, from.code, index);
  return FORMAT(kind == KIND_ATTRIBUTE          ? "%s.getValueAsType()"
                : kind == KIND_INLINE_ASM       ? "%s->getFunctionType()"
                : !is_operation(kind)           ? "%s->getValueType()"
                : from.sort.code == CODE_ALLOCA ? "cast<AllocaInst>(%s)->getAllocatedType()"
                : from.sort.code != CODE_GEP    ? "cast<CallBase>(%s)->getFunctionType()"
                : index                         ? "cast<GEPOperator>(%s)->getResultElementType()"
                                                : "cast<GEPOperator>(%s)->getSourceElementType()",
                from.code);
}

static Place attributes_in(Program *program, Place from, unsigned index) {
  if (from.form == FORM_ATTRIBUTE_LIST)
    return (Place){.code = FORMAT("attributeSet(%s, %u)", from.code, index),
                   .form = FORM_ATTRIBUTE_SET};
  if (from.form == FORM_ATTRIBUTE_SET)
    return (Place){.code = FORMAT("nth(%s, %u)", from.code, index), .form = FORM_ATTRIBUTE};
  return (Place){
      .code = FORMAT(from.sort.kind == KIND_INSTRUCTION ? "cast<CallBase>(%s)->getAttributes()"
                                                        : "%s->getAttributes()",
                     from.code),
      .form = from.sort.kind == KIND_VARIABLE ? FORM_ATTRIBUTE_SET : FORM_ATTRIBUTE_LIST};
}

static Place take_hop(Program *program, Place from, const Hop *hop, const char *name,
                      bool by_lists) {
  // The formats take the holder, then the index.
  static const struct {
    Role role;
    Kind holder; // 0 for any
    const char *format;
    Form form;
  } rows[] = {
      {ROLE_METADATA, KIND_NAMED, "namedOperand(%s, %u)", FORM_ENTITY},
      {ROLE_METADATA, KIND_RECORD, "recordOperand(%s, %u)", FORM_ENTITY},
      {ROLE_METADATA, KIND_HELD_NODE, "%s.get()", FORM_ENTITY},
      {ROLE_OPERAND, 0, "operandOf(%s, %u)", FORM_ENTITY},
      {ROLE_METADATA, 0, "operandOf(%s, %u)", FORM_ENTITY},
      {ROLE_METADATA_ARGUMENT, 0, "operandOf(%s, %u)", FORM_ENTITY},
      {ROLE_PERSONALITY, 0, "%1$s->hasPersonalityFn() ? %1$s->getPersonalityFn() : nullptr", 0},
      {ROLE_PREFIX, 0, "%1$s->hasPrefixData() ? %1$s->getPrefixData() : nullptr", 0},
      {ROLE_PROLOGUE, 0, "%1$s->hasPrologueData() ? %1$s->getPrologueData() : nullptr", 0},
      {ROLE_INCOMING, 0, "cast<PHINode>(%s)->getIncomingBlock(%u)", FORM_ENTITY},
      {ROLE_COMDAT, 0, "%s->getComdat()", FORM_POINTER},
      {ROLE_COUNT, 0, "%s->getType()", FORM_POINTER},
      {ROLE_ARGUMENT, 0, "nth(%s->args(), %u)", FORM_ENTITY},
      {ROLE_BLOCK, 0, "nth(*%s, %u)", FORM_ENTITY},
      {ROLE_INSTRUCTION, 0, "nth(*%s, %u)", FORM_ENTITY},
      {ROLE_RECORD, 0, "nth(%s->getDbgRecordRange(), %u)", FORM_POINTER}};
  if (from.sort.kind == KIND_MODULE)
    return hop_in_module(program, from.code, hop, name, by_lists);
  if (from.sort.kind == KIND_HANDLE || from.sort.kind == KIND_MAP)
    return hop_in_slot(program, from.code, hop, name);
  if (hop->role == ROLE_TYPE)
    return pointer(type_in(program, from, hop->index));
  if (hop->role == ROLE_ATTRIBUTES)
    return attributes_in(program, from, hop->index);
  if (hop->role == ROLE_ATTACHMENT)
    return entity(FORMAT(hop->index ? "attachmentOf(%s, %s, %u)" : "attachmentOf(%s, %s)",
                         from.code, program_quote(program, name), hop->index));
  if (hop->role == ROLE_RECORD)
    program_require(program, FIRST_RELEASE_WITH_RECORDS);
  for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
    if (hop->role == rows[i].role && (!rows[i].holder || from.sort.kind == rows[i].holder))
      return (Place){.code = FORMAT(rows[i].format, from.code, hop->index), .form = rows[i].form};
  return (Place){};
}

static const char *describe_hop(Program *program, Place from, const Hop *hop, const char *name) {
  if (from.sort.kind == KIND_MODULE && hop->name)
    return FORMAT("%s%s",
                  hop->role == ROLE_GLOBAL  ? "@"
                  : hop->role == ROLE_NAMED ? "!"
                                            : "$",
                  name);
  const char *holder = from.sort.kind == KIND_NODE || is_operation(from.sort.kind)
                           ? FORMAT("the %s", from.label)
                           : from.words;
  g_autofree char *role = g_strdelimit(g_ascii_strdown(role_id(hop->role), -1), "_", ' ');
  if (hop->role == ROLE_ATTACHMENT)
    return FORMAT("the !%s of %s", name, holder);
  if (from.form == FORM_SLOT)
    return FORMAT("what %s holds", holder);
  if (hop->role == ROLE_COUNT)
    return FORMAT("the type of %s", holder);
  if (hop->role == ROLE_ATTRIBUTES)
    return from.form == FORM_ENTITY ? FORMAT("the attribute list of %s", holder)
                                    : FORMAT("entry %u of %s", hop->index, holder);
  if (hop->role == ROLE_PERSONALITY || hop->role == ROLE_PREFIX || hop->role == ROLE_PROLOGUE ||
      hop->role == ROLE_COMDAT)
    return FORMAT("the %s of %s", role, holder);
  return FORMAT("%s %u of %s", hop->role == ROLE_METADATA ? "operand" : role, hop->index, holder);
}

static Place start(Program *program, const Path *path, const char *name) {
  static const uint8_t kinds_held[] = {[HOLDS_MODULE] = KIND_MODULE,
                                       [HOLDS_HANDLE] = KIND_HANDLE,
                                       [HOLDS_MAP] = KIND_MAP,
                                       [HOLDS_NODE] = KIND_HELD_NODE};
  const Variable *root = (path->from_slot ? program_slot : program_module)(program, name);
  if (root->may_be_lost)
    program_write(program, "reach(%s.get());", root->identifier);
  return (Place){.code = root->identifier,
                 .form = path->from_slot ? FORM_SLOT : FORM_POINTER,
                 .sort.kind = kinds_held[root->holding],
                 .words = FORMAT(path->from_slot ? "%s" : "module %s", root->identifier)};
}

Place path_walk(Program *program, const Witness *witness, const Path *path, bool by_lists) {
  Place place = start(program, path, witness_string(witness, path->root));
  for (unsigned i = 0; i < path->length && place.code; i++) {
    const Hop *hop = &witness->hops[path->first + i];
    const char *name = witness_string(witness, hop->name);
    // Opaque pointers need no cast, so the hop through one may be no hop at all.
    bool through_cast = place.sort.kind == KIND_EXPRESSION && place.sort.code == CODE_BITCAST &&
                        hop->role == ROLE_OPERAND;
    Place from = through_cast ? place : path_reach(program, place);
    if (!from.code)
      return from;
    place = through_cast ? entity(FORMAT("uncast(%s)", from.code))
                         : take_hop(program, from, hop, name, by_lists);
    place.sort = hop->found;
    place.label = witness_string(witness, hop->found.label);
    place.words = through_cast ? from.words : describe_hop(program, from, hop, name);
    place.holder = through_cast ? from.holder : from.code;
    place.function = from.function;
  }
  return place;
}
