#include "generators/ir/body.h"

#include "generators/ir/constants.h"
#include "generators/ir/debug_info.h"
#include "generators/ir/emit.h"

#include <string.h>

void gen_begin_body(Generator *gen, Body *body, const Symbol *function) {
  static const unsigned named_percents[] = {0, 50, 50, 100};
  memset(body, 0, offsetof(Body, locals));
  body->function = function;
  body->named_percent = RANDOM_ELEMENT(&gen->random, named_percents);
  body->statements_left = chance(gen, 5) ? below(gen, MAX_STATEMENTS) : 2 + below(gen, 6);
  gen->body = body;
}

void gen_end_body(Generator *gen) {
  const Body *body = gen->body;
  GString *out = gen->out;
  // From the last to the first, so that the offsets stay right.
  for (unsigned i = body->blank_count; i-- > 0;) {
    char digits[sizeof "4294967295"];
    size_t end = out->len, offset = body->blanks[i].offset;
    emit(gen, "$u", body->blanks[i].local->number);
    size_t length = out->len - end;
    memcpy(digits, out->str + end, length);
    memmove(out->str + offset + length, out->str + offset, end - offset);
    memcpy(out->str + offset, digits, length);
  }
  gen->body = nullptr;
}

Local *gen_local(Generator *gen, Type *type) {
  Body *body = gen->body;
  g_assert(body->local_count < MAX_LOCALS);
  Local *local = &body->locals[body->local_count];
  *local = (Local){
      .type = type, .number = body->local_count++, .named = chance(gen, body->named_percent)};
  return local;
}

static bool has_value(const Local *local) {
  return local && local->type->kind != TYPE_VOID;
}

void gen_make_usable(Generator *gen, Local *value) {
  if (has_value(value) && value->type->kind != TYPE_TOKEN)
    gen->body->usable[gen->body->usable_count++] = value;
}

static void place(Generator *gen, Local *local) {
  if (!local->named)
    local->number = gen->body->next_number++;
  local->placed = true;
}

static const char *name_format(const Generator *gen, const Local *local) {
  if (!local->named)
    return "%$u";
  if (local->taken)
    return "%at";
  if (HAS(gen, ODD_NAMES) && local->number % 3 == 0)
    return "%\"v $u\"";
  return local->type ? "%v$u" : "%b$u";
}

void emit_local(Generator *gen, const Local *local) {
  Body *body = gen->body;
  if (local->named || local->placed) {
    emit(gen, name_format(gen, local), local->number);
    return;
  }
  emit(gen, "%");
  g_assert(body->blank_count < MAX_LOCALS);
  body->blanks[body->blank_count].offset = gen->out->len;
  body->blanks[body->blank_count++].local = local;
}

void emit_argument(Generator *gen, Type *type) {
  Local *argument = gen_local(gen, type);
  place(gen, argument);
  emit(gen, " $v", argument);
  gen_make_usable(gen, argument);
}

void emit_label(Generator *gen, Local *block) {
  place(gen, block);
  if (block->named || gen->body->block) { // an unnamed entry block has no label
    emit(gen, name_format(gen, block) + 1, block->number);
    emit(gen, ":\n");
  }
  gen->body->block = block;
}

Local *gen_find_value(Generator *gen, const Type *type) {
  const Body *body = gen->body;
  Local *found = nullptr;
  for (unsigned i = body->usable_count; i-- > 0;) {
    if (body->usable[i]->type != type)
      continue;
    found = body->usable[i];
    if (chance(gen, 55))
      break;
  }
  return found;
}

Type *gen_value_type(Generator *gen) {
  const Body *body = gen->body;
  if (body->usable_count && chance(gen, 75))
    return body->usable[below(gen, body->usable_count)]->type;
  return gen_data_type(gen);
}

void emit_operand(Generator *gen, Type *type) {
  const Local *value =
      chance(gen, type->kind == TYPE_POINTER ? 55 : 80) ? gen_find_value(gen, type) : nullptr;
  if (value)
    emit_local(gen, value);
  else
    emit_constant(gen, type);
}

void emit_instruction_start(Generator *gen, Local *result) {
  if (!has_value(result)) {
    emit(gen, "  ");
    return;
  }
  place(gen, result);
  emit(gen, "  $v = ", result);
}

void emit_instruction_end(Generator *gen, Local *result, bool needs_location) {
  if (gen->body->scope_count && (needs_location || chance(gen, 70)))
    emit(gen, ", !dbg !$u", gen_location(gen));
  emit(gen, USE(gen, ATTACHMENTS, 10) ? ", !`note|tag` $n\n" : "\n");
  gen_make_usable(gen, result);
}

Local *emit_instruction(Generator *gen, Type *type, const char *format, ...) {
  Local *result = gen_local(gen, type);
  emit_instruction_start(gen, result);
  va_list arguments;
  va_start(arguments, format);
  emit_list(gen, format, &arguments);
  va_end(arguments);
  emit_instruction_end(gen, result, false);
  return result;
}

Local *emit_intrinsic(Generator *gen, Type *type, const char *format, ...) {
  va_list arguments, again;
  va_start(arguments, format);
  va_copy(again, arguments);
  uint64_t seed = gen->random.state; // the call must choose the same name as the declaration
  gen_declare_list(gen, format, &arguments);
  Local *result = gen_local(gen, type);
  emit_instruction_start(gen, result);
  emit(gen, "call ");
  Random outer = enter_stream(gen, seed);
  emit_list(gen, format, &again);
  gen->random = outer;
  va_end(again);
  va_end(arguments);
  if (gen->body->function->strictfp)
    emit(gen, " strictfp");
  emit_instruction_end(gen, result, true);
  return result;
}
