#include "triage/export/claims.h"

#include "core/description.h"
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
  bool present = is_among(writer->witness->claim, "present");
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
  const char *class = path_class(writer->program, wanted);
  if (!class || writer->place.form != FORM_ENTITY ||
      (strcmp(wanted.kind, found.kind) == 0 && strcmp(wanted.label, found.label) == 0))
    return (Check){0};
  if (!is_among(wanted.label, "bitcast") && !is_among(found.label, "bitcast") &&
      is_among(wanted.kind, "VARIABLE ALIAS IFUNC FUNCTION EXPRESSION DSO_LOCAL NO_CFI"))
    writer->place.code = FORMAT("uncast(%s)", writer->place.code);
  const char *it = hold(writer, writer->place, "found");
  if (is_among(wanted.kind, "ZERO"))
    return (Check){FORMAT("isZero(%s)", it), "is zero"};
  if (is_among(wanted.kind, "UNDEF"))
    return (Check){FORMAT("%s.as<UndefValue>() && !%s.as<PoisonValue>()", it, it), "is undef"};
  if (is_among(wanted.kind, "NUMBER"))
    return (Check){
        FORMAT("(%s.as<ConstantInt>() || %s.as<ConstantFP>()) && !isZero(%s)", it, it, it),
        "is a number other than zero"};
  if (is_among(wanted.kind, "INSTRUCTION EXPRESSION"))
    return (Check){FORMAT("%s.as<%s>() && hasOpcode(%s, \"%s\")", it, class, it, wanted.label),
                   FORMAT("is of the opcode %s", wanted.label)};
  return (Check){FORMAT("%s.as<%s>()", it, class), FORMAT("is of the class %s", class)};
}

static Check claim_field(CheckWriter *writer) {
  const Witness *witness = writer->witness;
  const char *kind = writer->place.sort.kind;
  unsigned field = (unsigned)witness_number(witness, 1);
  if (is_among(kind, "INSTRUCTION EXPRESSION") && field == OPERATION_OPCODE)
    return claim_kind(writer);
  const char *condition = fields_condition(writer->program, reached(writer), kind, field,
                                           (uint32_t)witness_number(witness, 2));
  return (Check){condition, condition ? FORMAT("has %s", condition) : NULL};
}

static Check claim_number(CheckWriter *writer) {
  const char *number = writer->witness->argument;
  return (Check){FORMAT("bitsOf(%s) == %su", writer->place.code, number), FORMAT("is %s", number)};
}

static Check claim_storage(CheckWriter *writer) {
  static const Check checks[] = {
      [STORAGE_UNIQUED] = {"%1$s->isUniqued() && %1$s->isResolved()", "is uniqued and resolved"},
      [STORAGE_UNRESOLVED] = {"%1$s->isUniqued() && !%1$s->isResolved()", "is unresolved"},
      [STORAGE_DISTINCT] = {"%s->isDistinct()", "is distinct"},
      [STORAGE_TEMPORARY] = {"%s->isTemporary()", "is temporary"}};
  Check check = checks[witness_number(writer->witness, 0) % G_N_ELEMENTS(checks)];
  return (Check){FORMAT(check.condition, reached(writer)), check.words};
}

static Check claim_text(CheckWriter *writer) {
  const char *kind = writer->place.sort.kind;
  const char *text = writer->witness->argument;
  const char *getter = is_among(kind, "MODULE")       ? "assemblyOf(*%s)"
                       : is_among(kind, "STRING")     ? "%s->getString()"
                       : is_among(kind, "INLINE_ASM") ? "%s->getAsmString()"
                       : is_among(kind, "ATTRIBUTE")  ? "attributeName(%s)"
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
    const char *roles, *holder, *counter, *noun;
  } rows[] = {{"METADATA", "ARGUMENT_LIST", "%s->getArgs().size()", "argument"},
              {"METADATA OPERAND", NULL, "%s->getNumOperands()", "operand"},
              {"INCOMING", NULL, "cast<PHINode>(%s)->getNumIncomingValues()", "incoming block"},
              {"ATTACHMENT", NULL, "attachmentCount(%s)", "attachment"},
              {"ATTRIBUTES", "ATTRIBUTE_LIST", "attributeSetCount(%s)", "set"},
              {"ATTRIBUTES", "ATTRIBUTE_SET", "%s.getNumAttributes()", "attribute"},
              {"KEY", NULL, "entryCount(%s)", "key"},
              {"ARGUMENT", NULL, "%s->arg_size()", "argument"},
              {"BLOCK", NULL, "%s->size()", "block"},
              {"INSTRUCTION", NULL, NULL, "instruction"},
              {"RECORD", NULL, "countOf(%s->getDbgRecordRange())", "debug record"}};
  const char *argument = writer->witness->argument;
  const char *role = FORMAT("%.*s", (int)strcspn(argument, " "), argument);
  unsigned count = (unsigned)witness_number(writer->witness, 1);
  if (is_among(role, "RECORD"))
    program_require(writer->program, FIRST_RELEASE_WITH_RECORDS);
  for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
    if (!is_among(role, rows[i].roles) ||
        (rows[i].holder && !is_among(writer->place.sort.kind, rows[i].holder)))
      continue;
    const char *counter = rows[i].counter ? rows[i].counter : instruction_counter(writer);
    return (Check){FORMAT("%s == %u", FORMAT(counter, reached(writer)), count),
                   FORMAT("has %u %s%s", count, rows[i].noun, count == 1 ? "" : "s")};
  }
  return (Check){0};
}

// The path ends at the first part of the type that differs, so nested types need no check.
static const char *type_condition(const CheckWriter *writer, const char *it) {
  const ExpectedType *type = &writer->witness->type;
  switch (type->code) {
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
                  is_among(writer->witness->expected.kind, "TYPE") ? "true" : "false",
                  *type->name ? FORMAT(" && %s->getStructName() == %s", it,
                                       program_quote(writer->program, type->name))
                              : "");
  default:
    if (*type->name) {
      program_require(writer->program, 16);
      return FORMAT("%s->isTargetExtTy() && %s->getTargetExtName() == %s", it, it,
                    program_quote(writer->program, type->name));
    }
    if (type->code == CODE_OTHER)
      return NULL;
    return FORMAT("textOf(*%s) == %s", it,
                  program_quote(writer->program, writer->witness->argument));
  }
}

static Check claim_type(CheckWriter *writer) {
  return (Check){type_condition(writer, reached(writer)),
                 FORMAT("is %s", writer->witness->argument)};
}

static Check claim_identity(CheckWriter *writer) {
  bool same = is_among(writer->witness->claim, "same");
  const Path *way = &writer->witness->other;
  if (!way->root)
    return (Check){0};
  if (writer->place.form == FORM_ENTITY && is_among(writer->place.sort.kind, "VARIABLE ALIAS "
                                                                             "IFUNC FUNCTION"))
    writer->place.code = FORMAT("uncast(%s)", writer->place.code);
  const char *found = address_of(writer, writer->place, "found");
  Place other = path_reach(writer->program, path_walk(writer->program, way, false));
  if (!other.code)
    return (Check){0};
  return (Check){
      FORMAT("%s %s %s", found, same ? "==" : "!=", other.code),
      FORMAT("is %s %s%s", same ? "the same object as" : "another object than", other.words,
             way->length > 1 && *way->hops->name ? FORMAT(", reached from %s", way->hops->name)
                                                 : "")};
}

static Check claim_owned(CheckWriter *writer) {
  const Path *path = &writer->witness->path;
  const char *module = program_module(writer->program, path->root)->identifier;
  const char *words = FORMAT("belongs to module %s", module);
  Place place = writer->place;
  const char *it = reached(writer);
  if (is_among(place.sort.kind, "COMDAT"))
    return (Check){FORMAT("findComdat(*%s, %s->getName()) == %s", module, it, it), words};
  if (is_among(place.sort.kind, "RECORD"))
    return (Check){FORMAT("%s->getInstruction() == %s", it, place.holder), "is in its instruction"};
  if (!is_among(place.sort.kind, "ARGUMENT BLOCK INSTRUCTION"))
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
  static const struct {
    const char *kind, *condition;
  } rows[] = {{"NODE", "rebuild_node(%1$s) == %1$s"},
              {"AGGREGATE", "rebuild_aggregate(%1$s) == %1$s"},
              {"EXPRESSION", "rebuild_expression(%1$s) == %1$s"},
              {"BLOCK_ADDRESS", "BlockAddress::lookup(%1$s->getBasicBlock()) == %1$s"},
              {"DSO_LOCAL", "DSOLocalEquivalent::get(%1$s->getGlobalValue()) == %1$s"},
              {"NO_CFI", "NoCFIValue::get(%1$s->getGlobalValue()) == %1$s"},
              {"PTRAUTH", "%1$s->getWithSameSchema(%1$s->getPointer()) == %1$s"}};
  Sort sort = writer->place.sort;
  for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
    if (is_among(sort.kind, rows[i].kind))
      return (Check){FORMAT(rows[i].condition, reached(writer)),
                     "is what its factory returns for its operands"};
  return (Check){0};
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
  if (is_among(witness->claim, "kept"))
    program_write(program, "WeakVH kept = reach(%s);",
                  path_walk(program, &witness->path, false).code);
}

static Check claim_kept(CheckWriter *writer G_GNUC_UNUSED) {
  return (Check){"kept", "is not replaced by another global"};
}

static Check choose_check(CheckWriter *writer) {
  static const struct {
    const char *claims;
    Check (*write)(CheckWriter *);
  } rows[] = {{"null present", claim_presence},
              {"kind", claim_kind},
              {"field", claim_field},
              {"number", claim_number},
              {"storage", claim_storage},
              {"text", claim_text},
              {"count", claim_count},
              {"type", claim_type},
              {"same differs", claim_identity},
              {"owned", claim_owned},
              {"alive", claim_alive},
              {"canonical", claim_canonical},
              {"verifies", claim_verifies},
              {"kept", claim_kept},
              {"fits", claim_fits},
              {"strict", claim_strict}};
  for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
    if (is_among(writer->witness->claim, rows[i].claims))
      return rows[i].write(writer);
  return (Check){0};
}

// A map's entries have no order that lasts, so all are checked.
static bool write_map_check(Program *program, const Witness *witness) {
  const Path *path = &witness->path;
  if (!is_among(witness->claim, "alive") || path->length != 1 ||
      !is_among(path->hops->role, "KEY MAPPED"))
    return false;
  program_write(
      program,
      "for (auto entry : %s)\n"
      "  check(!quarantine.holds(static_cast<Value *>(entry.%s)), \"no entry is freed\");",
      program_slot(program, path->root)->identifier,
      is_among(path->hops->role, "KEY") ? "first" : "second");
  return true;
}

bool claims_write(Program *program, const Witness *witness, unsigned release) {
  if (!witness->path.root)
    return false;
  if (write_map_check(program, witness))
    return true;
  CheckWriter writer = {program, witness, release,
                        path_walk(program, &witness->path, is_among(witness->claim, "owned"))};
  Check check = writer.place.code ? choose_check(&writer) : (Check){0};
  if (!check.condition || !writer.place.code)
    return false;
  const char *words = program_format(program, "%s %s", writer.place.words, check.words);
  program_write(program, "check(%s, %s);", check.condition, program_quote(program, words));
  return true;
}
