#include "triage/export/claims.h"

#include "core/description.h"
#include "triage/export/fields.h"
#include "triage/export/path.h"

typedef struct Claimer {
  Program *program;
  const Witness *witness;
  unsigned release;
  Place place;
} Claimer;

// A NULL condition means that the claim cannot be stated.
typedef struct Check {
  const char *condition, *words;
} Check;

#define FORMAT(...) program_format(claimer->program, __VA_ARGS__)

// The object, which must be of the sort that was found; else "" and the place is lost.
static const char *reached(Claimer *claimer) {
  claimer->place = path_reach(claimer->program, claimer->place);
  return claimer->place.code ? claimer->place.code : "";
}

// A variable for whatever is at a place.
static const char *hold(const Claimer *claimer, Place place, const char *wish) {
  const char *variable = program_identifier(claimer->program, wish);
  program_write(claimer->program, "%s %s = %s;", place.form == FORM_ENTITY ? "Entity" : "auto",
                variable, place.code);
  return variable;
}

static const char *address_of(const Claimer *claimer, Place place, const char *wish) {
  return FORMAT(place.form == FORM_ENTITY ? "%s.address()" : "%s", hold(claimer, place, wish));
}

static Check claim_presence(Claimer *claimer) {
  bool present = is_among(claimer->witness->claim, "present");
  Form form = claimer->place.form;
  bool is_list = form == FORM_ATTRIBUTE_LIST || form == FORM_ATTRIBUTE_SET;
  const char *there = FORMAT(form == FORM_ATTRIBUTE_LIST  ? "attributeSetCount(%s)"
                             : form == FORM_ATTRIBUTE_SET ? "%s.hasAttributes()"
                                                          : "%s",
                             address_of(claimer, claimer->place, "found"));
  return (Check){FORMAT("%s%s", present ? "" : "!", there),
                 present ? (is_list ? "is not empty" : "is there")
                         : (is_list ? "is empty" : "is not there")};
}

static Check claim_kind(Claimer *claimer) {
  Sort wanted = claimer->witness->expected;
  Sort found = claimer->place.sort;
  const char *class = path_class(claimer->program, wanted);
  if (!class || claimer->place.form != FORM_ENTITY ||
      (strcmp(wanted.kind, found.kind) == 0 && strcmp(wanted.label, found.label) == 0))
    return (Check){0};
  if (!is_among(wanted.label, "bitcast") && !is_among(found.label, "bitcast") &&
      is_among(wanted.kind, "VARIABLE ALIAS IFUNC FUNCTION EXPRESSION DSO_LOCAL NO_CFI"))
    claimer->place.code = FORMAT("uncast(%s)", claimer->place.code);
  const char *it = hold(claimer, claimer->place, "found");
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

static Check claim_field(Claimer *claimer) {
  const Witness *witness = claimer->witness;
  const char *kind = claimer->place.sort.kind;
  unsigned field = (unsigned)witness_number(witness, 1);
  if (is_among(kind, "INSTRUCTION EXPRESSION") && field == OPERATION_OPCODE)
    return claim_kind(claimer);
  const char *condition = fields_condition(claimer->program, reached(claimer), kind, field,
                                           (uint32_t)witness_number(witness, 2));
  return (Check){condition, condition ? FORMAT("has %s", condition) : NULL};
}

static Check claim_number(Claimer *claimer) {
  const char *number = claimer->witness->argument;
  return (Check){FORMAT("bitsOf(%s) == %su", claimer->place.code, number), FORMAT("is %s", number)};
}

static Check claim_storage(Claimer *claimer) {
  static const Check checks[] = {
      [STORAGE_UNIQUED] = {"%1$s->isUniqued() && %1$s->isResolved()", "is uniqued and resolved"},
      [STORAGE_UNRESOLVED] = {"%1$s->isUniqued() && !%1$s->isResolved()", "is unresolved"},
      [STORAGE_DISTINCT] = {"%s->isDistinct()", "is distinct"},
      [STORAGE_TEMPORARY] = {"%s->isTemporary()", "is temporary"}};
  Check check = checks[witness_number(claimer->witness, 0) % G_N_ELEMENTS(checks)];
  return (Check){FORMAT(check.condition, reached(claimer)), check.words};
}

static Check claim_text(Claimer *claimer) {
  const char *kind = claimer->place.sort.kind;
  const char *text = claimer->witness->argument;
  const char *getter = is_among(kind, "MODULE")       ? "assemblyOf(*%s)"
                       : is_among(kind, "STRING")     ? "%s->getString()"
                       : is_among(kind, "INLINE_ASM") ? "%s->getAsmString()"
                       : is_among(kind, "ATTRIBUTE")  ? "attributeName(%s)"
                                                      : "%s->getName()";
  return (Check){
      FORMAT("%s == %s", FORMAT(getter, reached(claimer)), program_quote(claimer->program, text)),
      FORMAT("reads '%s'", text)};
}

// Calls of debug intrinsics are instructions on one side of this release, and not on the other.
static const char *instruction_counter(Claimer *claimer) {
  if (claimer->release >= FIRST_RELEASE_WITH_RECORDS)
    return "countWithoutDebug(*%s)";
  if (strstr(claimer->program->modules->str, "@llvm.dbg."))
    claimer->program->before = FIRST_RELEASE_WITH_RECORDS;
  return "%s->size()";
}

static Check claim_count(Claimer *claimer) {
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
  const char *argument = claimer->witness->argument;
  const char *role = FORMAT("%.*s", (int)strcspn(argument, " "), argument);
  unsigned count = (unsigned)witness_number(claimer->witness, 1);
  if (is_among(role, "RECORD"))
    program_require(claimer->program, FIRST_RELEASE_WITH_RECORDS);
  for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
    if (!is_among(role, rows[i].roles) ||
        (rows[i].holder && !is_among(claimer->place.sort.kind, rows[i].holder)))
      continue;
    const char *counter = rows[i].counter ? rows[i].counter : instruction_counter(claimer);
    return (Check){FORMAT("%s == %u", FORMAT(counter, reached(claimer)), count),
                   FORMAT("has %u %s%s", count, rows[i].noun, count == 1 ? "" : "s")};
  }
  return (Check){0};
}

// The path ends at the first part of the type that differs, so its own traits are all that counts.
static const char *type_condition(const Claimer *claimer, const char *it) {
  const ExpectedType *type = &claimer->witness->type;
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
                  is_among(claimer->witness->expected.kind, "TYPE") ? "true" : "false",
                  *type->name ? FORMAT(" && %s->getStructName() == %s", it,
                                       program_quote(claimer->program, type->name))
                              : "");
  default:
    if (*type->name) {
      program_require(claimer->program, 16);
      return FORMAT("%s->isTargetExtTy() && %s->getTargetExtName() == %s", it, it,
                    program_quote(claimer->program, type->name));
    }
    if (type->code == CODE_OTHER)
      return NULL;
    return FORMAT("textOf(*%s) == %s", it,
                  program_quote(claimer->program, claimer->witness->argument));
  }
}

static Check claim_type(Claimer *claimer) {
  return (Check){type_condition(claimer, reached(claimer)),
                 FORMAT("is %s", claimer->witness->argument)};
}

static Check claim_identity(Claimer *claimer) {
  bool same = is_among(claimer->witness->claim, "same");
  const Path *way = &claimer->witness->other;
  if (!way->root)
    return (Check){0};
  if (claimer->place.form == FORM_ENTITY && is_among(claimer->place.sort.kind, "VARIABLE ALIAS "
                                                                               "IFUNC FUNCTION"))
    claimer->place.code = FORMAT("uncast(%s)", claimer->place.code);
  const char *found = address_of(claimer, claimer->place, "found");
  Place other = path_reach(claimer->program, path_walk(claimer->program, way, false));
  if (!other.code)
    return (Check){0};
  return (Check){
      FORMAT("%s %s %s", found, same ? "==" : "!=", other.code),
      FORMAT("is %s %s%s", same ? "the same object as" : "another object than", other.words,
             way->length > 1 && *way->hops->name ? FORMAT(", reached from %s", way->hops->name)
                                                 : "")};
}

static Check claim_owned(Claimer *claimer) {
  const Path *path = &claimer->witness->path;
  const char *module = program_module(claimer->program, path->root)->identifier;
  const char *words = FORMAT("belongs to module %s", module);
  Place place = claimer->place;
  const char *it = reached(claimer);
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

static Check claim_alive(Claimer *claimer) {
  return (Check){FORMAT("!quarantine.holds(%s)", address_of(claimer, claimer->place, "found")),
                 "is not freed"};
}

static Check claim_canonical(Claimer *claimer) {
  static const struct {
    const char *kind, *condition;
  } rows[] = {{"NODE", "rebuild_node(%1$s) == %1$s"},
              {"AGGREGATE", "rebuild_aggregate(%1$s) == %1$s"},
              {"EXPRESSION", "rebuild_expression(%1$s) == %1$s"},
              {"BLOCK_ADDRESS", "BlockAddress::lookup(%1$s->getBasicBlock()) == %1$s"},
              {"DSO_LOCAL", "DSOLocalEquivalent::get(%1$s->getGlobalValue()) == %1$s"},
              {"NO_CFI", "NoCFIValue::get(%1$s->getGlobalValue()) == %1$s"},
              {"PTRAUTH", "%1$s->getWithSameSchema(%1$s->getPointer()) == %1$s"}};
  Sort sort = claimer->place.sort;
  for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
    if (is_among(sort.kind, rows[i].kind))
      return (Check){FORMAT(rows[i].condition, reached(claimer)),
                     "is what its factory returns for its operands"};
  return (Check){0};
}

static Check claim_fits(Claimer *claimer) {
  return (Check){FORMAT("operandsFit(%s)", reached(claimer)),
                 "has operands of the kind and type that it takes"};
}

static Check claim_strict(Claimer *claimer) {
  return (Check){
      FORMAT("isa<CallBase>(%1$s) && cast<CallBase>(%1$s)->hasFnAttr(Attribute::StrictFP)",
             reached(claimer)),
      "is a strictfp call"};
}

static Check claim_verifies(Claimer *claimer) {
  return (Check){FORMAT("!verifyModule(*%s, &errs())", claimer->place.code), "is valid"};
}

void claims_prepare(Program *program, const Witness *witness) {
  if (is_among(witness->claim, "kept"))
    program_write(program, "WeakVH kept = reach(%s);",
                  path_walk(program, &witness->path, false).code);
}

static Check claim_kept(Claimer *claimer G_GNUC_UNUSED) {
  return (Check){"kept", "is not replaced by another global"};
}

static Check choose_check(Claimer *claimer) {
  static const struct {
    const char *claims;
    Check (*write)(Claimer *);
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
    if (is_among(claimer->witness->claim, rows[i].claims))
      return rows[i].write(claimer);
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
  Claimer claimer = {program, witness, release,
                     path_walk(program, &witness->path, is_among(witness->claim, "owned"))};
  Check check = claimer.place.code ? choose_check(&claimer) : (Check){0};
  if (!check.condition || !claimer.place.code)
    return false;
  const char *words = program_format(program, "%s %s", claimer.place.words, check.words);
  program_write(program, "check(%s, %s);", check.condition, program_quote(program, words));
  return true;
}
