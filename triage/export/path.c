#include "triage/export/path.h"

#include "triage/export/operands.h"

#define FORMAT(...) program_format(program, __VA_ARGS__)

typedef struct KindRow {
  const char *kind, *class, *variable;
} KindRow;

static const KindRow kinds[] = {{"ARGUMENT", "Argument", "argument"},
                                {"BLOCK", "BasicBlock", "block"},
                                {"INSTRUCTION", "Instruction", "instruction"},
                                {"VARIABLE", "GlobalVariable", "variable"},
                                {"ALIAS", "GlobalAlias", "alias"},
                                {"IFUNC", "GlobalIFunc", "ifunc"},
                                {"FUNCTION", "Function", "function"},
                                {"AGGREGATE", "ConstantAggregate", "aggregate"},
                                {"EXPRESSION", "ConstantExpr", "expression"},
                                {"BLOCK_ADDRESS", "BlockAddress", "address"},
                                {"DSO_LOCAL", "DSOLocalEquivalent", "equivalent"},
                                {"NO_CFI", "NoCFIValue", "unchecked"},
                                {"PTRAUTH", "ConstantPtrAuth", "pointer"},
                                {"NUMBER", "ConstantData", "number"},
                                {"DATA", "ConstantDataSequential", "data"},
                                {"ZERO", "ConstantData", "constant"},
                                {"UNDEF", "UndefValue", "constant"},
                                {"POISON", "PoisonValue", "constant"},
                                {"INLINE_ASM", "InlineAsm", "assembly"},
                                {"STRING", "MDString", "string"},
                                {"ARGUMENT_LIST", "DIArgList", "list"},
                                {"NODE", NULL, "node"},
                                {"COMDAT", NULL, "comdat"},
                                {"NAMED", NULL, "named"},
                                {"RECORD", NULL, "record"},
                                {"TYPE", NULL, "type"},
                                {"STRUCT", NULL, "type"},
                                {"ATTRIBUTE_LIST", NULL, "attributes"},
                                {"ATTRIBUTE_SET", NULL, "set"},
                                {"ATTRIBUTE", NULL, "attribute"}};

static const KindRow *kind_row(const char *kind) {
  static const KindRow unknown = {"", NULL, "object"};
  for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
    if (strcmp(kinds[i].kind, kind) == 0)
      return &kinds[i];
  return &unknown;
}

const char *path_class(Program *program, Sort sort) {
  static const struct {
    const char *classes;
    unsigned since;
  } added[] = {{"NoCFIValue", 14},
               {"DIAssignID", 16},
               {"ConstantPtrAuth", 19},
               {"DISubrangeType DIFixedPointType", 21}};
  const char *class = is_among(sort.kind, "NODE") ? sort.label : kind_row(sort.kind)->class;
  for (size_t i = 0; class && i < G_N_ELEMENTS(added); i++)
    if (is_among(class, added[i].classes))
      program_require(program, added[i].since);
  return class;
}

static bool is_bitcast(Sort sort) {
  return is_among(sort.kind, "EXPRESSION") && is_among(sort.label, "bitcast");
}

Place path_reach(Program *program, Place place) {
  if (!place.code || !place.holder) // a root has its variable already
    return place;
  const char *variable = program_identifier(program, kind_row(place.sort.kind)->variable);
  const char *class = path_class(program, place.sort);
  if (place.form == FORM_ENTITY && !class)
    return (Place){0};
  if (place.form == FORM_ENTITY)
    program_write(program, "auto *%s = reachAs<%s>(%s);", variable, class, place.code);
  else if (place.form == FORM_POINTER)
    program_write(program, "auto *%s = reach(%s);", variable, place.code);
  else if (place.form == FORM_ATTRIBUTE)
    program_write(program, "Attribute %s = *reach(%s);", variable, place.code);
  else
    program_write(program, "auto %s = %s;", variable, place.code);
  if (is_among(place.sort.kind, "INSTRUCTION EXPRESSION"))
    program_write(program, "reach(hasOpcode(%s, \"%s\"));", variable, place.sort.label);
  place.code = variable;
  if (is_among(place.sort.kind, "FUNCTION"))
    place.function = variable;
  else if (is_among(place.sort.kind, "BLOCK_ADDRESS"))
    place.function = NULL;
  return place;
}

static Place entity(const char *code) {
  return (Place){.code = code, .form = FORM_ENTITY};
}

static Place pointer(const char *code) {
  return (Place){.code = code, .form = FORM_POINTER};
}

static Place hop_in_module(Program *program, const char *module, const Hop *hop, bool by_lists) {
  const char *name = program_quote(program, hop->name);
  if (is_among(hop->role, "OWN_COMDAT"))
    return pointer(FORMAT("findComdat(*%s, %s)", module, name));
  if (is_among(hop->role, "NAMED"))
    return pointer(FORMAT(
        by_lists ? "byName(%s->named_metadata(), %s)" : "%s->getNamedMetadata(%s)", module, name));
  if (!*hop->name)
    return entity(FORMAT("unnamedGlobal(*%s, %u)", module, hop->index));
  return entity(FORMAT("%s->getNamedValue(%s)", module, name));
}

static Place hop_in_slot(Program *program, const char *slot, const Hop *hop) {
  const StepOperand key = {hop->name, (uint32_t)strlen(hop->name), OPERAND_VALUE, KEYWORD_NONE};
  if (is_among(hop->role, "HELD"))
    return entity(FORMAT("static_cast<Value *>(%s)", slot));
  if (is_among(hop->role, "MAPPED") && key.length)
    return entity(FORMAT("mappedValue(%s, %s)", slot, operand_as(program, &key, "Value")));
  return (Place){0};
}

static const char *type_in(Program *program, Place from, unsigned index) {
  const char *kind = from.sort.kind;
  const char *label = from.sort.label;
  if (is_among(kind, "TYPE STRUCT"))
    return FORMAT("%u < %s->getNumContainedTypes() ? %s->getContainedType(%u) : nullptr", index,
                  from.code, from.code, index);
  return FORMAT(is_among(kind, "ATTRIBUTE")                 ? "%s.getValueAsType()"
                : is_among(kind, "INLINE_ASM")              ? "%s->getFunctionType()"
                : !is_among(kind, "INSTRUCTION EXPRESSION") ? "%s->getValueType()"
                : is_among(label, "alloca")         ? "cast<AllocaInst>(%s)->getAllocatedType()"
                : !is_among(label, "getelementptr") ? "cast<CallBase>(%s)->getFunctionType()"
                : index ? "cast<GEPOperator>(%s)->getResultElementType()"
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
      .code = FORMAT(is_among(from.sort.kind, "INSTRUCTION") ? "cast<CallBase>(%s)->getAttributes()"
                                                             : "%s->getAttributes()",
                     from.code),
      .form = is_among(from.sort.kind, "VARIABLE") ? FORM_ATTRIBUTE_SET : FORM_ATTRIBUTE_LIST};
}

static Place take_hop(Program *program, Place from, const Hop *hop, bool by_lists) {
  // The formats take the holder, then the index.
  static const struct {
    const char *roles, *holder, *format;
    Form form;
  } rows[] = {
      {"METADATA", "NAMED", "namedOperand(%s, %u)", FORM_ENTITY},
      {"METADATA", "RECORD", "recordOperand(%s, %u)", FORM_ENTITY},
      {"METADATA", "HELD_NODE", "%s.get()", FORM_ENTITY},
      {"OPERAND METADATA METADATA_ARGUMENT", NULL, "operandOf(%s, %u)", FORM_ENTITY},
      {"PERSONALITY", NULL, "%1$s->hasPersonalityFn() ? %1$s->getPersonalityFn() : nullptr", 0},
      {"PREFIX", NULL, "%1$s->hasPrefixData() ? %1$s->getPrefixData() : nullptr", 0},
      {"PROLOGUE", NULL, "%1$s->hasPrologueData() ? %1$s->getPrologueData() : nullptr", 0},
      {"INCOMING", NULL, "cast<PHINode>(%s)->getIncomingBlock(%u)", FORM_ENTITY},
      {"COMDAT", NULL, "%s->getComdat()", FORM_POINTER},
      {"TYPE_OF", NULL, "%s->getType()", FORM_POINTER},
      {"ARGUMENT", NULL, "nth(%s->args(), %u)", FORM_ENTITY},
      {"BLOCK INSTRUCTION", NULL, "nth(*%s, %u)", FORM_ENTITY},
      {"RECORD", NULL, "nth(%s->getDbgRecordRange(), %u)", FORM_POINTER}};
  if (is_among(from.sort.kind, "MODULE"))
    return hop_in_module(program, from.code, hop, by_lists);
  if (is_among(from.sort.kind, "HANDLE MAP"))
    return hop_in_slot(program, from.code, hop);
  if (is_among(hop->role, "TYPE"))
    return pointer(type_in(program, from, hop->index));
  if (is_among(hop->role, "ATTRIBUTES"))
    return attributes_in(program, from, hop->index);
  if (is_among(hop->role, "ATTACHMENT"))
    return entity(FORMAT(hop->index ? "attachmentOf(%s, %s, %u)" : "attachmentOf(%s, %s)",
                         from.code, program_quote(program, hop->name), hop->index));
  if (is_among(hop->role, "RECORD"))
    program_require(program, FIRST_RELEASE_WITH_RECORDS);
  for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
    if (is_among(hop->role, rows[i].roles) &&
        (!rows[i].holder || is_among(from.sort.kind, rows[i].holder)))
      return (Place){.code = FORMAT(rows[i].format, from.code, hop->index), .form = rows[i].form};
  return (Place){0};
}

static const char *describe_hop(Program *program, Place from, const Hop *hop) {
  if (is_among(from.sort.kind, "MODULE") && *hop->name)
    return FORMAT("%s%s", *hop->role == 'G' ? "@" : *hop->role == 'N' ? "!" : "$", hop->name);
  const char *holder = is_among(from.sort.kind, "NODE INSTRUCTION EXPRESSION")
                           ? FORMAT("the %s", from.sort.label)
                           : from.words;
  g_autofree char *role = g_strdelimit(g_ascii_strdown(hop->role, -1), "_", ' ');
  if (is_among(hop->role, "ATTACHMENT"))
    return FORMAT("the !%s of %s", hop->name, holder);
  if (from.form == FORM_SLOT)
    return FORMAT("what %s holds", holder);
  if (is_among(hop->role, "TYPE_OF"))
    return FORMAT("the type of %s", holder);
  if (is_among(hop->role, "ATTRIBUTES"))
    return from.form == FORM_ENTITY ? FORMAT("the attribute list of %s", holder)
                                    : FORMAT("entry %u of %s", hop->index, holder);
  if (is_among(hop->role, "PERSONALITY PREFIX PROLOGUE COMDAT"))
    return FORMAT("the %s of %s", role, holder);
  return FORMAT("%s %u of %s", is_among(role, "metadata") ? "operand" : role, hop->index, holder);
}

static Place start(Program *program, const Path *path) {
  static const char *const kinds_held[] = {[HOLDS_MODULE] = "MODULE",
                                           [HOLDS_HANDLE] = "HANDLE",
                                           [HOLDS_MAP] = "MAP",
                                           [HOLDS_NODE] = "HELD_NODE"};
  const Variable *root = (path->from_slot ? program_slot : program_module)(program, path->root);
  if (root->may_be_lost)
    program_write(program, "reach(%s.get());", root->identifier);
  return (Place){.code = root->identifier,
                 .form = path->from_slot ? FORM_SLOT : FORM_POINTER,
                 .sort = {kinds_held[root->holding], ""},
                 .words = FORMAT(path->from_slot ? "%s" : "module %s", root->identifier)};
}

Place path_walk(Program *program, const Path *path, bool by_lists) {
  Place place = start(program, path);
  for (const Hop *hop = path->hops; hop < path->hops + path->length && place.code; hop++) {
    // Opaque pointers need no cast, so the hop through one may be no hop at all.
    bool through_cast = is_bitcast(place.sort) && is_among(hop->role, "OPERAND");
    Place from = through_cast ? place : path_reach(program, place);
    if (!from.code)
      return from;
    place = through_cast ? entity(FORMAT("uncast(%s)", from.code))
                         : take_hop(program, from, hop, by_lists);
    place.sort = hop->found;
    place.words = through_cast ? from.words : describe_hop(program, from, hop);
    place.holder = through_cast ? from.holder : from.code;
    place.function = from.function;
  }
  return place;
}
