#include "generators/ir/types.h"

#include "generators/ir/emit.h"

#include <string.h>

enum { MAX_MEMBER_LEAVES = 3 };

static Type *new_type(Generator *gen, TypeKind kind, const char *name) {
  TypeTable *types = gen->types;
  g_assert(types->count < MAX_TYPES);
  Type *type = &types->all[types->count++];
  *type = (Type){.kind = kind, .name = name, .leaves = 1, .convention = ""};
  return type;
}

static Type *new_sequence(Generator *gen, TypeKind kind, unsigned count, Type *element) {
  Type *type = new_type(gen, kind, nullptr);
  type->count = count;
  type->element = element;
  type->leaves = count * element->leaves;
  return type;
}

static void add_member(Type *type, Type *member) {
  type->leaves = (type->count ? type->leaves : 0) + member->leaves;
  type->members[type->count++] = member;
}

static Type *new_pair(Generator *gen, Type *first, Type *second) {
  Type *type = new_type(gen, TYPE_STRUCT, nullptr);
  add_member(type, first);
  add_member(type, second);
  return type;
}

Type *gen_pointer_in(Generator *gen, Type *pointee, unsigned address_space) {
  static const char *const opaque_names[ADDRESS_SPACES] = {"ptr", "ptr addrspace(1)"};
  bool opaque = ACCEPTS(gen, OPAQUE_POINTERS);
  if (opaque)
    pointee = gen->types->i8;
  Type **pointer = &pointee->pointers[address_space];
  if (!*pointer) {
    *pointer = new_type(gen, TYPE_POINTER, opaque ? opaque_names[address_space] : nullptr);
    (*pointer)->element = pointee;
    (*pointer)->count = address_space;
  }
  return *pointer;
}

static void emit_members(Generator *gen, const Type *type) {
  for (unsigned i = 0; i < type->count; i++) {
    emit_separator(gen, i);
    emit_type(gen, type->members[i]);
  }
}

static void emit_struct_body(Generator *gen, const Type *type) {
  emit(gen, type->packed ? "<{ " : "{ ");
  emit_members(gen, type);
  emit(gen, type->packed ? " }>" : " }");
}

void emit_type(Generator *gen, const Type *type) {
  if (type->name) {
    emit(gen, type->name);
    return;
  }
  switch (type->kind) {
  case TYPE_POINTER:
    emit(gen, type->count ? "$t addrspace(1)*" : "$t*", type->element);
    break;
  case TYPE_ARRAY:
    emit(gen, "[$u x $t]", type->count, type->element);
    break;
  case TYPE_VECTOR:
    emit(gen, "<$u x $t>", type->count, type->element);
    break;
  case TYPE_TARGET:
    emit(gen, "target(\"spirv.Of\", $t, $u)", type->element, type->count);
    break;
  case TYPE_FUNCTION:
    emit(gen, "$t (", type->element);
    emit_members(gen, type);
    if (type->variadic)
      emit(gen, type->count ? ", ..." : "...");
    emit(gen, ")");
    break;
  default:
    emit_struct_body(gen, type);
  }
}

Type *gen_data_type(Generator *gen) {
  // The later types are the richer ones, so they get the better of two draws.
  unsigned first = below(gen, gen->types->palette_count);
  unsigned second = below(gen, gen->types->palette_count);
  return gen->types->palette[MAX(first, second)];
}

Type *gen_named_struct(Generator *gen) {
  TypeTable *types = gen->types;
  Type *found = nullptr;
  for (unsigned i = 0; i < types->palette_count; i++) {
    Type *type = types->palette[i];
    if (type->kind == TYPE_STRUCT && type->name && (!found || chance(gen, 50)))
      found = type;
  }
  return found;
}

Type *gen_signature(Generator *gen) {
  return gen->types->signatures[chance(gen, 35) ? 0 : below(gen, SIGNATURES)];
}

Type *gen_resolver_type(Generator *gen, Type *signature) {
  if (!signature->resolver) {
    signature->resolver = new_type(gen, TYPE_FUNCTION, nullptr);
    signature->resolver->element = gen_pointer(gen, signature);
  }
  return signature->resolver;
}

static void add_to_palette(Generator *gen, Type *type) {
  gen->types->palette[gen->types->palette_count++] = type;
}

static Type *choose_pointer(Generator *gen) {
  Type *pointee = chance(gen, 60) ? gen->types->i8 : gen_data_type(gen);
  return gen_pointer_in(gen, pointee, USE(gen, ADDRESS_SPACES, 20));
}

// Mostly pointers, since only they lead to globals. The numbers drawn do not depend on the types
// met, which may differ from module to module.
static Type *choose_member(Generator *gen) {
  Type *pointer = choose_pointer(gen);
  Type *data = gen_data_type(gen);
  return chance(gen, 45) || data->leaves > MAX_MEMBER_LEAVES ? pointer : data;
}

static Type *new_struct(Generator *gen) {
  Type *type = new_type(gen, TYPE_STRUCT, nullptr);
  type->packed = chance(gen, 12);
  for (unsigned left = chance(gen, 55) ? 2 : 1 + below(gen, 3); left > 0; left--)
    add_member(type, choose_member(gen));
  return type;
}

static Type *new_array(Generator *gen) {
  unsigned count = chance(gen, 4) ? 0 : 2 + chance(gen, 25);
  return new_sequence(gen, TYPE_ARRAY, count,
                      chance(gen, 12) ? gen->types->i8 : choose_member(gen));
}

// Types of the "spirv." family may be stored and have a zero value on every release.
static Type *new_target_type(Generator *gen) {
  static const char *const names[] = {"target(\"spirv.A\")", "target(\"spirv.B\")",
                                      "target(\"spirv.A\", 1)", "target(\"spirv.A\", i32)"};
  const char *name = RANDOM_ELEMENT(&gen->random, names);
  return new_type(gen, TYPE_TARGET, departs(gen, 40) ? RANDOM_ELEMENT(&gen->own, names) : name);
}

static Type *new_byte_type(Generator *gen) {
  Type *byte = new_type(gen, TYPE_BYTE, "b64");
  return USE(gen, VECTORS, 40) ? new_sequence(gen, TYPE_VECTOR, 2, byte) : byte;
}

// Returns a type that differs from `type` in a single respect, at any depth.
static Type *near_miss(Generator *gen, const Type *type) {
  TypeTable *types = gen->types;
  if (type->kind == TYPE_POINTER && USE(gen, ADDRESS_SPACES, 80))
    return gen_pointer_in(gen, type->element, !type->count);
  if (type->kind == TYPE_ARRAY && type->count && chance(gen, 30))
    return new_sequence(gen, TYPE_ARRAY, type->count, near_miss(gen, type->element));
  if (type->kind == TYPE_ARRAY || type->kind == TYPE_VECTOR)
    return new_sequence(gen, type->kind, type->count == 2 ? 3 : 2, type->element);
  if (type->kind == TYPE_STRUCT && !type->name) {
    Type *other = new_type(gen, TYPE_STRUCT, nullptr);
    other->packed = !type->packed;
    for (unsigned i = 0; i < type->count; i++)
      add_member(other, type->members[i]);
    return other;
  }
  return type == types->i64                        ? types->i32
         : type == types->bytes || chance(gen, 60) ? types->i64
                                                   : types->bytes;
}

// Lets the module disagree with its family on a struct's name or body.
static void name_struct(Generator *gen, Type *type, unsigned index) {
  static const char *const names[][4] = {
      {"%A", "%A.1", "%X", "%0"}, {"%B", "%A.0", "%Y", "%1"}, {"%H", "%H.1", "%Z", "%2"}};
  bool clashes = HAS(gen, STRUCT_CLASHES);
  type->name = names[index][clashes && departs(gen, 30) ? 1 + random_below(&gen->own, 3) : 0];
  if (HAS(gen, UNNAMED_GLOBALS) && departs(gen, 60))
    type->name = names[index][3];
  if (clashes && departs(gen, 25)) {
    Random outer = enter_stream(gen, random_next(&gen->own));
    Type **member = &type->members[below(gen, type->count)];
    if (chance(gen, 25))
      type->packed = !type->packed;
    else
      *member = near_miss(gen, *member);
    gen->random = outer;
  }
  emit(gen, "$t = type ", type);
  if (type->kind == TYPE_OPAQUE_STRUCT)
    emit(gen, "opaque");
  else
    emit_struct_body(gen, type);
  emit(gen, "\n");
}

static void plan_named_structs(Generator *gen, Type *target) {
  TypeTable *types = gen->types;
  Type *first = new_struct(gen);
  if (target && chance(gen, 70))
    first->members[0] = target;
  if (chance(gen, 25))
    add_member(first, gen_pointer(gen, first));
  else if (chance(gen, 15))
    add_member(first, new_pair(gen, types->i8, types->bytes));
  name_struct(gen, first, 0);
  add_to_palette(gen, first);

  if (chance(gen, 60)) {
    Type *second = new_struct(gen);
    if (USE(gen, STRUCT_CLASHES, 35)) { // the same body under another name
      second->count = 0;
      second->packed = first->packed;
      for (unsigned i = 0; i < first->count; i++)
        add_member(second, first->members[i]);
    } else if (first->count < MAX_MEMBERS && chance(gen, 35)) { // a type to retype the first to
      *second = *first;
      memset(second->pointers, 0, sizeof second->pointers);
      add_member(second, types->i32);
    } else if (chance(gen, 45)) { // the linker must rebuild it if it merges the first struct
      second->count = 1;
      second->leaves = second->members[0]->leaves;
      add_member(second, first);
    }
    name_struct(gen, second, 1);
    add_to_palette(gen, second);
  }
  if (USE(gen, STRUCT_CLASHES, 60)) {
    types->handle = new_struct(gen);
    if (departs(gen, 45))
      types->handle->kind = TYPE_OPAQUE_STRUCT;
    name_struct(gen, types->handle, 2);
    if (!ACCEPTS(gen, OPAQUE_POINTERS))
      add_to_palette(gen, gen_pointer(gen, types->handle));
  }
}

static void plan_palette(Generator *gen) {
  TypeTable *types = gen->types;
  add_to_palette(gen, chance(gen, 70) ? types->i32 : types->i64);
  if (HAS(gen, FLOATING_POINT) || HAS(gen, STRICTFP))
    add_to_palette(gen, chance(gen, 70) ? types->f32 : types->f64);
  if (HAS(gen, VECTORS))
    add_to_palette(gen, chance(gen, 50) ? types->ints : types->addresses);
  add_to_palette(gen, choose_pointer(gen));
  if (HAS(gen, BYTES) && ACCEPTS(gen, BYTES))
    add_to_palette(gen, new_byte_type(gen));
  Type *target =
      HAS(gen, TARGET_TYPES) && ACCEPTS(gen, TARGET_TYPES) ? new_target_type(gen) : nullptr;
  if (target)
    add_to_palette(gen, target);
  if (USE(gen, AGGREGATES, 70))
    add_to_palette(gen, new_array(gen));
  if (HAS(gen, NAMED_STRUCTS))
    plan_named_structs(gen, target);
  if (target && chance(gen, 40)) {
    Type *parameter = gen_data_type(gen);
    add_to_palette(gen, new_sequence(gen, TYPE_TARGET, 1, parameter));
  }
  if (HAS(gen, AGGREGATES))
    add_to_palette(gen, chance(gen, 70) ? new_struct(gen) : new_array(gen));
}

static Type *choose_parameter(Generator *gen) {
  TypeTable *types = gen->types;
  if (USE(gen, VECTORS, 15))
    return types->scalable;
  if (USE(gen, STRICTFP, 35))
    return types->f32;
  if (chance(gen, 45))
    return chance(gen, 50) ? types->i32 : types->bytes;
  return gen_data_type(gen);
}

static void add_passed_parameter(Generator *gen, Type *signature) {
  static const Passing kinds[] = {PASS_BYVAL, PASS_BYVAL,    PASS_BYVAL,
                                  PASS_BYVAL, PASS_SRET,     PASS_SRET,
                                  PASS_BYREF, PASS_INALLOCA, PASS_PREALLOCATED};
  signature->passing = RANDOM_ELEMENT(&gen->random, kinds);
  signature->passed = gen_data_type(gen);
  signature->count = MIN(signature->count, 1);
  if (signature->passing == PASS_SRET)
    signature->element = gen->types->none;
  if (signature->passing >= PASS_INALLOCA) {
    // inalloca and preallocated need a prepared call. A first parameter that no other signature has
    // keeps a link from giving such a callee to an ordinary call.
    signature->count = 0;
    signature->variadic = false;
    add_member(signature, signature->passing == PASS_INALLOCA ? gen->types->i8 : gen->types->i1);
  }
  add_member(signature, gen_pointer(gen, signature->passed));
}

static Type *new_signature(Generator *gen) {
  static const char *const conventions[] = {"fastcc ", "coldcc ", "preserve_mostcc ", "swiftcc ",
                                            "cc 77 "};
  Type *type = new_type(gen, TYPE_FUNCTION, nullptr);
  for (unsigned left = below(gen, 3); left > 0; left--)
    add_member(type, choose_parameter(gen));
  if (chance(gen, 35))
    type->element = gen->types->none;
  else
    type->element = type->count && chance(gen, 40) ? type->members[0] : choose_parameter(gen);
  if (USE(gen, CALL_KINDS, 30))
    type->variadic = true;
  else if (USE(gen, CALL_KINDS, 40))
    type->convention = RANDOM_ELEMENT(&gen->random, conventions);
  if (USE(gen, TYPED_ATTRIBUTES, 65))
    add_passed_parameter(gen, type);
  return type;
}

static void plan_fixed_types(Generator *gen) {
  TypeTable *types = gen->types;
  types->none = new_type(gen, TYPE_VOID, "void");
  types->token = new_type(gen, TYPE_TOKEN, "token");
  types->i1 = new_type(gen, TYPE_INTEGER, "i1");
  types->i8 = new_type(gen, TYPE_INTEGER, "i8");
  types->i32 = new_type(gen, TYPE_INTEGER, "i32");
  types->i64 = new_type(gen, TYPE_INTEGER, "i64");
  types->f32 = new_type(gen, TYPE_FLOAT, "float");
  types->f64 = new_type(gen, TYPE_FLOAT, "double");
  types->bytes = gen_pointer(gen, types->i8);
  types->action = new_type(gen, TYPE_FUNCTION, nullptr);
  types->action->element = types->none;
  types->exception = new_pair(gen, types->bytes, types->i32);
  types->exchanged = new_pair(gen, types->i32, types->i1);
  types->ints = new_sequence(gen, TYPE_VECTOR, 2, types->i32);
  types->floats = new_sequence(gen, TYPE_VECTOR, 2, types->f32);
  types->addresses = new_sequence(gen, TYPE_VECTOR, 2, types->bytes);
  types->scalable = new_sequence(gen, TYPE_SCALABLE_VECTOR, 2, types->i32);
  types->scalable->name = "<vscale x 2 x i32>";
}

void gen_plan_types(Generator *gen) {
  TypeTable *types = gen->types;
  types->count = types->palette_count = 0;
  types->handle = nullptr;
  plan_fixed_types(gen);
  Random outer = enter_family(gen, TOPIC_TYPES, 0);
  plan_palette(gen);
  for (unsigned i = 0; i < SIGNATURES; i++)
    types->signatures[i] = new_signature(gen);
  gen->random = outer;
}
