#include "triage/export/claims.h"

#include "triage/export/fields.h"
#include "triage/export/path.h"

typedef struct CheckWriter {
  Program *program;
  const Witness *witness;
  unsigned release;
  Place place;
} CheckWriter;

// A NULL condition means that the claim cannot be stated.
typedef struct Check {
  const char *condition, *words;
} Check;

#define FORMAT(...) program_format(writer->program, __VA_ARGS__)
#define STRING(string) witness_string(writer->witness, string)

// A variable for the object, which must be of the sort that the path found. If C++ cannot name it,
// this returns "" and clears the place.
static const char *reached(CheckWriter *writer) {
  writer->place = path_reach(writer->program, writer->place);
  return writer->place.code ? writer->place.code : "";
}

// A variable for whatever is at a place.
static const char *hold(const CheckWriter *writer, Place place, const char *wish) {
  const char *variable = program_identifier(writer->program, wish);
  program_write(writer->program, "%s %s = %s;", place.form == FORM_ENTITY ? "Entity" : "auto",
                variable, place.code);
  return variable;
}

static const char *address_of(const CheckWriter *writer, Place place, const char *wish) {
  return FORMAT(place.form == FORM_ENTITY ? "%s.address()" : "%s", hold(writer, place, wish));
}

static Check claim_presence(CheckWriter *writer) {
  bool present = writer->witness->claim.kind == CLAIM_PRESENT;
  Form form = writer->place.form;
  bool is_list = form == FORM_ATTRIBUTE_LIST || form == FORM_ATTRIBUTE_SET;
  const char *there = FORMAT(form == FORM_ATTRIBUTE_LIST  ? "attributeSetCount(%s)"
                             : form == FORM_ATTRIBUTE_SET ? "%s.hasAttributes()"
                                                          : "%s",
                             address_of(writer, writer->place, "found"));
  return (Check){FORMAT("%s%s", present ? "" : "!", there),
                 present ? (is_list ? "is not empty" : "is there")
                         : (is_list ? "is empty" : "is not there")};
}

static Check claim_kind(CheckWriter *writer) {
  Sort wanted = writer->witness->expected;
  Sort found = writer->place.sort;
  const char *label = STRING(wanted.label);
  const char *class = path_class(writer->program, wanted.kind, label);
  if (!class || writer->place.form != FORM_ENTITY ||
      (wanted.kind == found.kind && wanted.label == found.label))
    return (Check){};
  if (wanted.code != CODE_BITCAST && found.code != CODE_BITCAST &&
      (is_global_kind(wanted.kind) || wanted.kind == KIND_EXPRESSION ||
       wanted.kind == KIND_DSO_LOCAL || wanted.kind == KIND_NO_CFI))
    writer->place.code = FORMAT("uncast(%s)", writer->place.code);
  const char *it = hold(writer, writer->place, "found");
  if (wanted.kind == KIND_ZERO)
    return (Check){FORMAT("isZero(%s)", it), "is zero"};
  if (wanted.kind == KIND_UNDEF)
    return (Check){FORMAT("%s.as<UndefValue>() && !%s.as<PoisonValue>()", it, it), "is undef"};
  if (wanted.kind == KIND_NUMBER)
    return (Check){
        FORMAT("(%s.as<ConstantInt>() || %s.as<ConstantFP>()) && !isZero(%s)", it, it, it),
        "is a number other than zero"};
  if (is_operation(wanted.kind))
    return (Check){FORMAT("%s.as<%s>() && hasOpcode(%s, \"%s\")", it, class, it, label),
                   FORMAT("is of the opcode %s", label)};
  return (Check){FORMAT("%s.as<%s>()", it, class), FORMAT("is of the class %s", class)};
}

static Check claim_field(CheckWriter *writer) {
  const Claim claim = writer->witness->claim;
  const Kind kind = writer->place.sort.kind;
  if (is_operation(kind) && claim.field == OPERATION_OPCODE)
    return claim_kind(writer);
  const char *condition =
      fields_condition(writer->program, reached(writer), kind, claim.field, (uint32_t)claim.value);
  return (Check){condition, condition ? FORMAT("has %s", condition) : nullptr};
}

static Check claim_number(CheckWriter *writer) {
  const char *number = FORMAT("%" G_GUINT64_FORMAT, writer->witness->claim.value);
  return (Check){FORMAT("bitsOf(%s) == %su", writer->place.code, number), FORMAT("is %s", number)};
}

static Check claim_storage(CheckWriter *writer) {
  static const Check checks[] = {
      [STORAGE_UNIQUED] = {"%1$s->isUniqued() && %1$s->isResolved()", "is uniqued and resolved"},
      [STORAGE_UNRESOLVED] = {"%1$s->isUniqued() && !%1$s->isResolved()", "is unresolved"},
      [STORAGE_DISTINCT] = {"%s->isDistinct()", "is distinct"},
      [STORAGE_TEMPORARY] = {"%s->isTemporary()", "is temporary"}};
  Check check = checks[writer->witness->claim.value];
  return (Check){FORMAT(check.condition, reached(writer)), check.words};
}

static Check claim_text(CheckWriter *writer) {
  const Kind kind = writer->place.sort.kind;
  const char *text = STRING(writer->witness->text);
  const char *getter = kind == KIND_MODULE       ? "assemblyOf(*%s)"
                       : kind == KIND_STRING     ? "%s->getString()"
                       : kind == KIND_INLINE_ASM ? "%s->getAsmString()"
                       : kind == KIND_ATTRIBUTE  ? "attributeName(%s)"
                                                 : "%s->getName()";
  return (Check){
      FORMAT("%s == %s", FORMAT(getter, reached(writer)), program_quote(writer->program, text)),
      FORMAT("reads '%s'", text)};
}

// Debug records count as instructions before FIRST_RELEASE_WITH_RECORDS, and not from then on.
static const char *instruction_counter(CheckWriter *writer) {
  if (writer->release >= FIRST_RELEASE_WITH_RECORDS)
    return "countWithoutDebug(*%s)";
  if (strstr(writer->program->modules->str, "@llvm.dbg."))
    writer->program->before = FIRST_RELEASE_WITH_RECORDS;
  return "%s->size()";
}

static Check claim_count(CheckWriter *writer) {
  static const struct {
    Role role;
    Kind holder; // 0 for any
    const char *counter, *noun;
  } rows[] = {{ROLE_METADATA, KIND_ARGUMENT_LIST, "%s->getArgs().size()", "argument"},
              {ROLE_METADATA, 0, "%s->getNumOperands()", "operand"},
              {ROLE_OPERAND, 0, "%s->getNumOperands()", "operand"},
              {ROLE_INCOMING, 0, "cast<PHINode>(%s)->getNumIncomingValues()", "incoming block"},
              {ROLE_ATTACHMENT, 0, "attachmentCount(%s)", "attachment"},
              {ROLE_ATTRIBUTES, KIND_ATTRIBUTE_LIST, "attributeSetCount(%s)", "set"},
              {ROLE_ATTRIBUTES, KIND_ATTRIBUTE_SET, "%s.getNumAttributes()", "attribute"},
              {ROLE_KEY, 0, "entryCount(%s)", "key"},
              {ROLE_ARGUMENT, 0, "%s->arg_size()", "argument"},
              {ROLE_BLOCK, 0, "%s->size()", "block"},
              {ROLE_INSTRUCTION, 0, nullptr, "instruction"},
              {ROLE_RECORD, 0, "countOf(%s->getDbgRecordRange())", "debug record"}};
  const Role role = writer->witness->claim.role;
  const unsigned count = (unsigned)writer->witness->claim.value;
  if (role == ROLE_RECORD)
    program_require(writer->program, FIRST_RELEASE_WITH_RECORDS);
  for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
    if (role != rows[i].role || (rows[i].holder && writer->place.sort.kind != rows[i].holder))
      continue;
    const char *counter = rows[i].counter ? rows[i].counter : instruction_counter(writer);
    return (Check){FORMAT("%s == %u", FORMAT(counter, reached(writer)), count),
                   FORMAT("has %u %s%s", count, rows[i].noun, count == 1 ? "" : "s")};
  }
  return (Check){};
}

// The path ends at the first part of the type that differs, so nested types need no check.
static const char *type_condition(const CheckWriter *writer, const char *it) {
  const ExpectedType *type = &writer->witness->type;
  switch (writer->witness->expected.code) {
  case CODE_POINTER:
    return FORMAT("%s->isPointerTy() && %s->getPointerAddressSpace() == %u", it, it, type->size);
  case CODE_ARRAY:
    return FORMAT("%s->isArrayTy() && %s->getArrayNumElements() == %u", it, it, type->size);
  case CODE_FUNCTION:
    return FORMAT(
        "%s->isFunctionTy() && %s->getFunctionNumParams() == %u && %s%s->isFunctionVarArg()", it,
        it, type->parts - 1, type->variant ? "" : "!", it);
  case CODE_STRUCT:
    return FORMAT("isStruct(%s, /*members=*/%u, /*packed=*/%s, /*literal=*/%s)%s", it, type->parts,
                  type->variant ? "true" : "false",
                  writer->witness->expected.kind == KIND_TYPE ? "true" : "false",
                  type->name ? FORMAT(" && %s->getStructName() == %s", it,
                                      program_quote(writer->program, STRING(type->name)))
                             : "");
  default:
    if (type->name) {
      program_require(writer->program, 16);
      return FORMAT("%s->isTargetExtTy() && %s->getTargetExtName() == %s", it, it,
                    program_quote(writer->program, STRING(type->name)));
    }
    if (writer->witness->expected.code == CODE_OTHER)
      return nullptr;
    return FORMAT("textOf(*%s) == %s", it,
                  program_quote(writer->program, STRING(writer->witness->text)));
  }
}

static Check claim_type(CheckWriter *writer) {
  return (Check){type_condition(writer, reached(writer)),
                 FORMAT("is %s", STRING(writer->witness->text))};
}

static Check claim_identity(CheckWriter *writer) {
  bool same = writer->witness->claim.kind == CLAIM_SAME;
  const Path *way = &writer->witness->other;
  if (!way->root)
    return (Check){};
  if (writer->place.form == FORM_ENTITY && is_global_kind(writer->place.sort.kind))
    writer->place.code = FORMAT("uncast(%s)", writer->place.code);
  const char *found = address_of(writer, writer->place, "found");
  Place other =
      path_reach(writer->program, path_walk(writer->program, writer->witness, way, false));
  if (!other.code)
    return (Check){};
  const char *owner = way->length > 1 ? STRING(writer->witness->hops[way->first].name) : "";
  return (Check){FORMAT("%s %s %s", found, same ? "==" : "!=", other.code),
                 FORMAT("is %s %s%s", same ? "the same object as" : "another object than",
                        other.words, *owner ? FORMAT(", reached from %s", owner) : "")};
}

static Check claim_owned(CheckWriter *writer) {
  const char *module =
      program_module(writer->program, STRING(writer->witness->path.root))->identifier;
  const char *words = FORMAT("belongs to module %s", module);
  Place place = writer->place;
  const char *it = reached(writer);
  if (place.sort.kind == KIND_COMDAT)
    return (Check){FORMAT("findComdat(*%s, %s->getName()) == %s", module, it, it), words};
  if (place.sort.kind == KIND_RECORD)
    return (Check){FORMAT("%s->getInstruction() == %s", it, place.holder), "is in its instruction"};
  if (place.sort.kind < KIND_ARGUMENT || place.sort.kind > KIND_INSTRUCTION)
    return (Check){FORMAT("%s->getParent() == %s.get()", it, module), words};
  if (place.function)
    return (Check){FORMAT("functionOf(%s) == %s", it, place.function), "belongs to its function"};
  return (Check){FORMAT("moduleOf(%s) == %s.get()", it, module), words};
}

static Check claim_alive(CheckWriter *writer) {
  return (Check){FORMAT("!quarantine.holds(%s)", address_of(writer, writer->place, "found")),
                 "is not freed"};
}

static Check claim_canonical(CheckWriter *writer) {
  static const char *const conditions[KIND_COUNT] = {
      [KIND_NODE] = "rebuild_node(%1$s) == %1$s",
      [KIND_AGGREGATE] = "rebuild_aggregate(%1$s) == %1$s",
      [KIND_EXPRESSION] = "rebuild_expression(%1$s) == %1$s",
      [KIND_BLOCK_ADDRESS] = "BlockAddress::lookup(%1$s->getBasicBlock()) == %1$s",
      [KIND_DSO_LOCAL] = "DSOLocalEquivalent::get(%1$s->getGlobalValue()) == %1$s",
      [KIND_NO_CFI] = "NoCFIValue::get(%1$s->getGlobalValue()) == %1$s",
      [KIND_PTRAUTH] = "%1$s->getWithSameSchema(%1$s->getPointer()) == %1$s"};
  const char *condition = conditions[writer->place.sort.kind];
  return (Check){condition ? FORMAT(condition, reached(writer)) : nullptr,
                 "is what its factory returns for its operands"};
}

static Check claim_fits(CheckWriter *writer) {
  return (Check){FORMAT("operandsFit(%s)", reached(writer)),
                 "has operands of the kind and type that it takes"};
}

static Check claim_strict(CheckWriter *writer) {
  return (Check){
      FORMAT("isa<CallBase>(%1$s) && cast<CallBase>(%1$s)->hasFnAttr(Attribute::StrictFP)",
             reached(writer)),
      "is a strictfp call"};
}

static Check claim_verifies(CheckWriter *writer) {
  return (Check){FORMAT("!verifyModule(*%s, &errs())", writer->place.code), "is valid"};
}

void claims_prepare(Program *program, const Witness *witness) {
  if (witness->claim.kind == CLAIM_KEPT)
    program_write(program, "WeakVH kept = reach(%s);",
                  path_walk(program, witness, &witness->path, false).code);
}

static Check claim_kept(CheckWriter *) {
  return (Check){"kept", "is not replaced by another global"};
}

static Check (*const check_writers[CLAIM_KIND_COUNT])(CheckWriter *) = {
    [CLAIM_NULL] = claim_presence,     [CLAIM_PRESENT] = claim_presence,
    [CLAIM_KIND] = claim_kind,         [CLAIM_FIELD] = claim_field,
    [CLAIM_NUMBER] = claim_number,     [CLAIM_STORAGE] = claim_storage,
    [CLAIM_TEXT] = claim_text,         [CLAIM_COUNT] = claim_count,
    [CLAIM_TYPE] = claim_type,         [CLAIM_SAME] = claim_identity,
    [CLAIM_DIFFERS] = claim_identity,  [CLAIM_OWNED] = claim_owned,
    [CLAIM_ALIVE] = claim_alive,       [CLAIM_CANONICAL] = claim_canonical,
    [CLAIM_VERIFIES] = claim_verifies, [CLAIM_KEPT] = claim_kept,
    [CLAIM_FITS] = claim_fits,         [CLAIM_STRICT] = claim_strict};

// A map's entries have no order that lasts, so all are checked.
static bool write_map_check(Program *program, const Witness *witness) {
  if (witness->claim.kind != CLAIM_ALIVE || witness->path.length != 1 ||
      (witness->hops->role != ROLE_KEY && witness->hops->role != ROLE_MAPPED))
    return false;
  program_write(
      program,
      "for (auto entry : %s)\n"
      "  check(!quarantine.holds(static_cast<Value *>(entry.%s)), \"no entry is freed\");",
      program_slot(program, witness_string(witness, witness->path.root))->identifier,
      witness->hops->role == ROLE_KEY ? "first" : "second");
  return true;
}

bool claims_write(Program *program, const Witness *witness, unsigned release) {
  if (!witness->path.root || !check_writers[witness->claim.kind])
    return false;
  if (write_map_check(program, witness))
    return true;
  CheckWriter writer = {
      program, witness, release,
      path_walk(program, witness, &witness->path, witness->claim.kind == CLAIM_OWNED)};
  Check check = writer.place.code ? check_writers[witness->claim.kind](&writer) : (Check){};
  if (!check.condition || !writer.place.code)
    return false;
  const char *words = program_format(program, "%s %s", writer.place.words, check.words);
  program_write(program, "check(%s, %s);", check.condition, program_quote(program, words));
  return true;
}
