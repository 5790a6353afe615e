#include "generators/ir/constants.h"

#include "generators/ir/body.h"
#include "generators/ir/emit.h"

enum { MAX_EXPRESSION_DEPTH = 4, FAMILY_CONSTANTS = 2, VARIATION_PERCENT = 12 };

static void open_cast(Generator *gen, const Type *from, const Type *to) {
  if (from != to)
    emit(gen, from->count == to->count ? "bitcast ($t " : "addrspacecast ($t ", from);
}

static void close_cast(Generator *gen, const Type *from, const Type *to) {
  if (from != to)
    emit(gen, " to $t)", to);
}

// Writes a format whose result has type `from` as a constant of type `to`.
static void emit_cast(Generator *gen, const Type *from, const Type *to, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  open_cast(gen, from, to);
  emit_list(gen, format, &arguments);
  close_cast(gen, from, to);
  va_end(arguments);
}

void emit_address(Generator *gen, const Symbol *symbol, Type *type) {
  if (symbol)
    emit_cast(gen, symbol->pointer, type, "$g", symbol);
  else
    emit(gen, "null");
}

void emit_address_within(Generator *gen, const Symbol *symbol, Type *type) {
  unsigned space = symbol->pointer->count;
  if (chance(gen, 35) && is_aggregate(symbol->type)) {
    unsigned index = symbol->type->count - 1;
    Type *member = gen_pointer_in(gen, member_type(symbol->type, index), space);
    open_cast(gen, member, type);
    emit(gen, "getelementptr `|inbounds `");
    bool ranged = chance(gen, 15);
    emit(gen, "$s($t, $G, i32 0, $si32 $u)",
         ranged && ACCEPTS(gen, INRANGE_OFFSETS) ? "inrange(0, 8) " : "", symbol->type, symbol,
         ranged && ACCEPTS(gen, INRANGE_INDEX) ? "inrange " : "", index);
    close_cast(gen, member, type);
    return;
  }
  Type *bytes = gen_pointer_in(gen, gen->types->i8, space);
  open_cast(gen, bytes, type);
  emit(gen, "getelementptr `?inbounds |{GEP_FLAGS}nuw |{GEP_FLAGS}nusw `(i8, $t ", bytes);
  emit_address(gen, symbol, bytes);
  emit(gen, ", i64 `1|1|1|8`)");
  close_cast(gen, bytes, type);
}

static bool may_name_globals(const Generator *gen) {
  if (gen->place == PLACE_METADATA)
    return HAS(gen, METADATA_GLOBALS);
  return gen->place != PLACE_FLAG || HAS(gen, FLAG_GLOBALS);
}

static bool may_name_blocks(const Generator *gen) {
  if (gen->body && gen->body->function->pointer->count)
    return false; // the parser may give a forward blockaddress this function's address space
  return (gen->place == PLACE_CODE && HAS(gen, BLOCKADDRESS_IN_CODE)) ||
         (gen->place == PLACE_DATA && HAS(gen, BLOCKADDRESS_IN_DATA)) ||
         (gen->place == PLACE_METADATA && HAS(gen, BLOCKADDRESS_IN_METADATA));
}

static bool use_expression(Generator *gen, unsigned percent) {
  return USE(gen, CONSTANT_EXPRESSIONS, percent) && gen->depth < MAX_EXPRESSION_DEPTH;
}

// A constant without parts, which any type has.
static const char *choose_blank(Generator *gen, const Type *type) {
  if (USE(gen, UNDEF, 60))
    return chance(gen, 55) ? "poison" : "undef";
  return type->kind == TYPE_POINTER ? "null" : "zeroinitializer";
}

static bool has_taken_block(const Symbol *symbol, const void *) {
  return symbol->block_taken;
}

static bool has_local_equivalent(const Symbol *symbol, const void *context) {
  const Generator *gen = context;
  // No parser resolves a forward reference here to an unnamed global.
  return is_callable(symbol) && !symbol->changeable && symbol->linkage != LINKAGE_EXTERN_WEAK &&
         (symbol->written || (ACCEPTS(gen, EARLY_DSO_LOCAL_EQUIVALENT) && !symbol->unnamed &&
                              !symbol->pointer->count));
}

// The constants that wrap a function or one of its blocks. Returns whether it wrote one.
static bool emit_wrapper(Generator *gen, Type *type) {
  const Symbol *symbol = nullptr;
  if (may_name_blocks(gen) && chance(gen, 35) &&
      (symbol = gen_find_symbol(gen, has_taken_block, nullptr))) {
    emit_cast(gen, gen->types->bytes, type, "blockaddress($g, %at)", symbol);
  } else if (!may_name_globals(gen)) {
    return false;
  } else if (USE(gen, DSO_LOCAL_EQUIVALENT, 30) &&
             (symbol = gen_find_symbol(gen, has_local_equivalent, gen))) {
    emit_cast(gen, symbol->pointer, type, "dso_local_equivalent $g", symbol);
  } else if (ACCEPTS(gen, NO_CFI) && USE(gen, NO_CFI, 25) &&
             (symbol = gen_find_symbol(gen, gen_stays_function, nullptr))) {
    emit_cast(gen, symbol->pointer, type, "no_cfi $g", symbol);
  }
  return symbol != nullptr;
}

static bool has_pointer_type(const Symbol *symbol, const void *type) {
  return symbol->pointer == type;
}

static const Symbol *choose_symbol(Generator *gen, const Type *type) {
  if (!may_name_globals(gen))
    return nullptr;
  uint64_t seed = random_next(&gen->random);
  Random outer = enter_stream(gen, departs(gen, 20) ? random_next(&gen->own) : seed);
  const Symbol *symbol = chance(gen, 70) ? gen_find_symbol(gen, has_pointer_type, type) : nullptr;
  if (!symbol)
    symbol = gen_find_symbol(gen, nullptr, nullptr);
  gen->random = outer;
  return symbol;
}

static void emit_deactivation(Generator *gen) {
  const Symbol *symbol = choose_symbol(gen, gen->types->bytes);
  if (symbol && symbol->pointer == gen->types->bytes && !symbol->changeable)
    emit(gen, ", i64 0, $C, $G", gen->types->bytes, symbol);
}

static void emit_ptrauth(Generator *gen, Type *type) {
  emit(gen, "ptrauth ($C, i32 `0|2`", type);
  if (ACCEPTS(gen, DEACTIVATION_SYMBOLS) && chance(gen, 40))
    emit_deactivation(gen);
  else if (chance(gen, 50))
    emit(gen, chance(gen, 50) ? ", i64 7" : ", i64 0, $C", gen->types->bytes);
  emit(gen, ")");
}

// Writes an address and returns its text, so that an expression can hold it twice. Replacing the
// global must then update both operands.
static char *emit_shared_address(Generator *gen) {
  size_t start = gen->out->len;
  emit(gen, "$C", gen->types->bytes);
  return g_strndup(gen->out->str + start, gen->out->len - start);
}

static void emit_self_offset(Generator *gen, Type *type) {
  open_cast(gen, gen->types->bytes, type);
  emit(gen, "getelementptr (i8, ");
  g_autofree char *address = emit_shared_address(gen);
  emit(gen, ", i64 ptrtoint ($s to i64))", address);
  close_cast(gen, gen->types->bytes, type);
}

static void emit_pointer_expression(Generator *gen, Type *type) {
  TypeTable *types = gen->types;
  if (ACCEPTS(gen, CONSTANT_SELECT) && chance(gen, 25))
    emit(gen, "select ($C, $C, $C)", types->i1, type, type);
  else if (chance(gen, 25))
    emit_self_offset(gen, type);
  else if (chance(gen, 40))
    emit(gen, "inttoptr (i64 `1|4096` to $t)", type);
  else if (chance(gen, 50))
    emit(gen, "inttoptr ($C to $t)", types->i64, type);
  else
    emit_cast(gen, types->bytes, type, "getelementptr (i8, $C, $C)", types->bytes, types->i64);
}

static void emit_pointer(Generator *gen, Type *type) {
  if (emit_wrapper(gen, type))
    return;
  if (ACCEPTS(gen, PTRAUTH) && USE(gen, PTRAUTH, 25) && gen->depth < MAX_EXPRESSION_DEPTH) {
    emit_ptrauth(gen, type);
    return;
  }
  if (use_expression(gen, 10)) {
    emit_pointer_expression(gen, type);
    return;
  }
  const Symbol *symbol = choose_symbol(gen, type);
  if (!symbol)
    emit(gen, choose_blank(gen, type));
  else if (USE(gen, CONSTANT_EXPRESSIONS, 35))
    emit_address_within(gen, symbol, type);
  else
    emit_address(gen, symbol, type);
}

static void emit_twice(Generator *gen, Type *type) {
  emit(gen, "add ($t ptrtoint (", type);
  g_autofree char *address = emit_shared_address(gen);
  emit(gen, " to $t), $t ptrtoint ($s to $t))", type, type, address, type);
}

// As in a relative vtable, where the base is often near the target, or is the target itself.
static void emit_relative_address(Generator *gen, Type *type) {
  const Symbol *target = may_name_globals(gen) && USE(gen, DSO_LOCAL_EQUIVALENT, 70)
                             ? gen_find_symbol(gen, has_local_equivalent, gen)
                             : nullptr;
  if (!target) {
    emit(gen, "trunc (i64 sub (i64 ptrtoint ($C to i64), i64 ptrtoint ($C to i64)) to $t)",
         gen->types->bytes, gen->types->bytes, type);
    return;
  }
  bool is_reversed = chance(gen, 50);
  emit(gen, "trunc (i64 sub (i64 ptrtoint ($t $s$g to i64), i64 ptrtoint ($t $s$g to i64)) to $t)",
       target->pointer, is_reversed ? "" : "dso_local_equivalent ", target, target->pointer,
       is_reversed ? "dso_local_equivalent " : "", target, type);
}

static void emit_integer_expression(Generator *gen, Type *type) {
  TypeTable *types = gen->types;
  Type *bytes = types->bytes;
  switch (below(gen, 9)) {
  case 0:
    emit(gen, "`add|sub|xor|add nsw|sub nuw` ($t ptrtoint ($C to $t), $C)", type, bytes, type,
         type);
    return;
  case 1:
    if (type == types->i64)
      break;
    emit_relative_address(gen, type);
    return;
  case 2:
    if (!ACCEPTS(gen, CONSTANT_MUL))
      break;
    emit(gen, ACCEPTS(gen, CONSTANT_BITWISE) ? "`mul|and|or|shl|lshr`" : "mul");
    emit(gen, " ($t ptrtoint ($C to $t), $t 3)", type, bytes, type, type);
    return;
  case 3:
    if (type == types->i64 && ACCEPTS(gen, PTRTOADDR))
      emit(gen, "ptrtoaddr ($C to i64)", bytes);
    else if (ACCEPTS(gen, CONSTANT_EXTENSION))
      emit(gen, "`zext|sext` ($C to $t)", types->i1, type);
    else
      break;
    return;
  case 4:
    emit_twice(gen, type);
    return;
  case 5:
    if (type != types->i32 || !HAS(gen, VECTORS))
      break;
    emit(gen, "extractelement ($C, $C)", types->ints, type);
    return;
  default:
    break;
  }
  emit(gen, "ptrtoint ($C to $t)", bytes, type);
}

static void emit_integer(Generator *gen, Type *type) {
  if (type != gen->types->i1) {
    if (use_expression(gen, gen->place == PLACE_CODE ? 12 : 35))
      emit_integer_expression(gen, type);
    else
      emit(gen, "`0|0|1|1|2|7|-1`");
  } else if (ACCEPTS(gen, CONSTANT_COMPARISON) && use_expression(gen, 50)) {
    emit(gen, "icmp `eq|ne|ult` ($C, $C)", gen->types->bytes, gen->types->bytes);
  } else {
    emit(gen, "`true|false`");
  }
}

static void emit_float(Generator *gen, Type *type) {
  if (use_expression(gen, 10))
    emit(gen, "bitcast ($C to $t)", type == gen->types->f32 ? gen->types->i32 : gen->types->i64,
         type);
  else
    emit(gen, "`0.0|-0.0|1.0|2.5|0x7FF8000000000000|0x7FF0000000000000`");
}

static void emit_elements(Generator *gen, Type *type) {
  const char *open = "[", *close = "]";
  if (type->kind == TYPE_VECTOR) {
    open = "<";
    close = ">";
  } else if (type->kind == TYPE_STRUCT) {
    open = type->packed ? "<{ " : "{ ";
    close = type->packed ? " }>" : " }";
  }
  // Often all but one element are blank, so that replacing that one leaves nothing else.
  const char *blank = chance(gen, 35) ? choose_blank(gen, type) : nullptr;
  unsigned kept = below(gen, type->count);
  for (unsigned i = 0; i < type->count && member_type(type, kept)->kind != TYPE_POINTER; i++)
    kept = i;
  bool repeats = chance(gen, 20);
  Random first = gen->random;
  emit(gen, open);
  for (unsigned i = 0; i < type->count; i++) {
    emit_separator(gen, i);
    if (repeats)
      gen->random = first;
    if (blank && i != kept)
      emit(gen, "$t $s", member_type(type, i), blank);
    else
      emit(gen, "$C", member_type(type, i));
  }
  emit(gen, close);
}

static void emit_vector(Generator *gen, Type *type) {
  if (ACCEPTS(gen, SPLAT) && chance(gen, 30))
    emit(gen, "splat ($C)", type->element);
  else if (type->kind == TYPE_SCALABLE_VECTOR)
    emit(gen, choose_blank(gen, type));
  else if (type == gen->types->addresses && use_expression(gen, 25))
    emit(gen, "getelementptr (i8, $C, <2 x i64> <i64 1, i64 2>)", type->element);
  else if (type == gen->types->ints && use_expression(gen, 20))
    emit(gen, "bitcast (i64 ptrtoint ($C to i64) to $t)", gen->types->bytes, type);
  else if (type == gen->types->ints && use_expression(gen, 15))
    emit(gen, "insertelement ($C, $C, i64 ptrtoint ($C to i64))", type, type->element,
         gen->types->bytes);
  else
    emit_elements(gen, type);
}

static void emit_by_kind(Generator *gen, Type *type) {
  switch (type->kind) {
  case TYPE_INTEGER:
    emit_integer(gen, type);
    break;
  case TYPE_BYTE:
    if (use_expression(gen, 35))
      emit(gen, "bitcast ($C to $t)", chance(gen, 50) ? gen->types->bytes : gen->types->i64, type);
    else
      emit(gen, "`0|1|7|-1`");
    break;
  case TYPE_FLOAT:
    emit_float(gen, type);
    break;
  case TYPE_POINTER:
    emit_pointer(gen, type);
    break;
  case TYPE_VECTOR:
  case TYPE_SCALABLE_VECTOR:
    emit_vector(gen, type);
    break;
  default:
    if (is_aggregate(type))
      emit_elements(gen, type);
    else
      emit(gen, choose_blank(gen, type));
  }
}

void emit_constant(Generator *gen, Type *type) {
  // A stream of its own keeps a change in this constant from changing those after it.
  uint64_t seed = random_next(&gen->random);
  bool varies = departs(gen, VARIATION_PERCENT);
  Random outer = enter_stream(gen, varies ? random_next(&gen->own) : seed);
  gen->depth++;
  if (chance(gen, varies ? 45 : 4))
    emit(gen, choose_blank(gen, type));
  else
    emit_by_kind(gen, type);
  gen->depth--;
  gen->random = outer;
}

void emit_family_constant(Generator *gen, Type *type, Place place) {
  Place outer_place = gen->place;
  gen->place = place;
  Random outer = chance(gen, 70) ? enter_family(gen, TOPIC_CONSTANT, below(gen, FAMILY_CONSTANTS))
                                 : enter_stream(gen, random_next(&gen->random));
  emit(gen, "$C", type);
  gen->random = outer;
  gen->place = outer_place;
}
