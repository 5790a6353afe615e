#include "generators/ir/control_flow.h"

#include "generators/ir/calls.h"
#include "generators/ir/constants.h"
#include "generators/ir/debug_info.h"
#include "generators/ir/emit.h"
#include "generators/ir/instructions.h"
#include "generators/ir/metadata.h"

static void emit_statements(Generator *gen, unsigned count);

void emit_personality(Generator *gen) {
  Body *body = gen->body;
  const char *name = nullptr;
  if (USE(gen, FUNCLETS, HAS(gen, LANDING_PADS) ? 40 : 75)) {
    body->unwinding = UNWIND_TO_FUNCLETS;
    name = "__CxxFrameHandler3";
  } else if (USE(gen, LANDING_PADS, 75)) {
    body->unwinding = UNWIND_TO_LANDING_PADS;
    name = chance(gen, 92) ? "__gxx_personality_v0" : "__gcc_personality_v0";
  }
  const Symbol *own = body->unwinding != UNWIND_TO_FUNCLETS && USE(gen, FUNCTION_DATA, 30)
                          ? gen_find_symbol(gen, gen_stays_function, nullptr)
                          : nullptr;
  if (own) {
    emit(gen, " personality $G", own);
  } else if (name) {
    gen_declare(gen, "i32 @$s(...)", name);
    emit(gen, " personality $s @$s", ACCEPTS(gen, OPAQUE_POINTERS) ? "ptr" : "i32 (...)*", name);
  }
}

static Local *new_block(Generator *gen) {
  return gen_local(gen, nullptr);
}

static void emit_jump(Generator *gen, const Local *target) {
  emit_instruction(gen, gen->types->none, "br label $v", target);
}

static void emit_return(Generator *gen) {
  Type *type = gen->body->function->type->element;
  const Local *result = emit_final_call(gen);
  if (type->kind == TYPE_VOID)
    emit_instruction(gen, type, "ret void");
  else if (result)
    emit_instruction(gen, gen->types->none, "ret $V", result);
  else
    emit_instruction(gen, gen->types->none, "ret $O", type);
}

// Writes a block that only some paths reach, with a few statements. Its values stay usable
// until the caller sets usable_count back to the number returned.
static unsigned emit_side_block(Generator *gen, Local *block) {
  unsigned usable = gen->body->usable_count;
  emit_label(gen, block);
  emit_statements(gen, below(gen, 3));
  return usable;
}

// Writes the block `side`, which usually leads to `join`, and then the start of `join`. `edges` is
// the number of edges from the current block to `join`.
static void emit_side_and_join(Generator *gen, Local *side, Local *join, unsigned edges) {
  Body *body = gen->body;
  const Local *origin = body->block;
  unsigned usable = emit_side_block(gen, side);
  Type *type = gen_value_type(gen);
  const Local *incoming = gen_find_value(gen, type), *last = body->block;
  bool leaves = !body->pad && chance(gen, 25);
  if (!leaves)
    emit_jump(gen, join);
  else if (chance(gen, 75))
    emit_return(gen);
  else
    emit_instruction(gen, gen->types->none, "unreachable");
  body->usable_count = usable;
  emit_label(gen, join);
  if (chance(gen, 25))
    return;

  Local *phi = gen_local(gen, type);
  emit_instruction_start(gen, phi);
  emit(gen, "phi $t ", type);
  Random random = gen->random, own = gen->own; // edges from one block must bring one value
  for (unsigned i = 0; i < edges; i++) {
    gen->random = random;
    gen->own = own;
    emit_separator(gen, i);
    emit(gen, "[ $o, $v ]", type, origin);
  }
  if (!leaves && incoming)
    emit(gen, ", [ $v, $v ]", incoming, last);
  else if (!leaves)
    emit(gen, ", [ $c, $v ]", type, last);
  emit_instruction_end(gen, phi, false);
}

static void emit_branch(Generator *gen) {
  const Local *condition = chance(gen, 75) ? emit_condition(gen) : nullptr;
  Local *side = new_block(gen);
  Local *join = new_block(gen);
  if (condition)
    emit(gen, "  br $V", condition);
  else
    emit(gen, "  br $O", gen->types->i1);
  emit(gen, ", label $v, label $v", side, join);
  emit_branch_weights(gen, 2);
  emit_instruction_end(gen, nullptr, false);
  emit_side_and_join(gen, side, join, 1);
}

static void emit_switch(Generator *gen) {
  Local *side = new_block(gen);
  Local *join = new_block(gen);
  unsigned edges = 1 + below(gen, 2);
  emit(gen, "  switch $O, label $v [ i32 0, label $v", gen->types->i32, join, side);
  emit(gen, edges == 2 ? " i32 7, label $v ]" : " ]", join);
  emit_branch_weights(gen, edges + 1);
  emit_instruction_end(gen, nullptr, false);
  emit_side_and_join(gen, side, join, edges);
}

static void emit_loop(Generator *gen) {
  Body *body = gen->body;
  const Local *before = body->block;
  Local *head = new_block(gen);
  Local *latch = chance(gen, 50) ? head : new_block(gen);
  Local *after = new_block(gen);
  Type *word = gen->types->i32;
  Local *next = gen_local(gen, word);
  emit_jump(gen, head);
  emit_label(gen, head);
  const Local *counter =
      emit_instruction(gen, word, "phi i32 [ $o, $v ], [ $v, $v ]", word, before, next, latch);
  if (!body->has_access_group && USE(gen, KNOWN_ATTACHMENTS, 50)) {
    body->access_group = gen_node(gen, "distinct !{}");
    body->has_access_group = true;
  }
  if (latch == head) {
    emit_memory_access(gen);
  } else {
    emit_statements(gen, 1 + below(gen, 2));
    emit_jump(gen, latch);
    emit_label(gen, latch);
  }
  emit_instruction_start(gen, next);
  emit(gen, "add $V, 1", counter);
  emit_instruction_end(gen, next, false);
  const Local *again = emit_instruction(gen, gen->types->i1, "icmp ult $V, 9", next);
  emit(gen, "  br $V, label $v, label $v", again, head, after);
  emit_loop_attachment(gen);
  emit_instruction_end(gen, nullptr, false);
  emit_label(gen, after);
}

// A block that nothing leads to: cloning keeps it, inlining prunes it.
static void emit_dead_block(Generator *gen) {
  Local *dead = new_block(gen);
  Local *join = new_block(gen);
  emit_jump(gen, join);
  emit_side_and_join(gen, dead, join, 1);
}

static void emit_control_flow(Generator *gen) {
  unsigned kind = below(gen, 100);
  if (kind < 40)
    emit_branch(gen);
  else if (kind < 72)
    emit_loop(gen);
  else if (kind < 92)
    emit_switch(gen);
  else
    emit_dead_block(gen);
}

static bool can_take_own_blocks(const Generator *gen) {
  const Symbol *function = gen->body->function;
  return HAS(gen, BLOCKADDRESS_IN_CODE) && !function->unnamed && !function->pointer->count;
}

static void emit_indirect_branch(Generator *gen) {
  if (!can_take_own_blocks(gen))
    return;
  Local *side = new_block(gen);
  Local *join = new_block(gen);
  emit_instruction(gen, gen->types->none,
                   "indirectbr $P blockaddress($g, $v), [label $v, label $v]", gen->body->function,
                   side, side, join);
  emit_side_and_join(gen, side, join, 1);
}

static void emit_assembly(Generator *gen) {
  bool by_address = ACCEPTS(gen, CALLBR_ADDRESSES) && can_take_own_blocks(gen);
  if (gen->body->pad || !(by_address || ACCEPTS(gen, CALLBR_LABELS)) || chance(gen, 65)) {
    emit_inline_assembly(gen);
    return;
  }
  Local *side = new_block(gen);
  Local *join = new_block(gen);
  if (by_address)
    emit(gen, "  callbr void asm \"\", \"X\"($P blockaddress($g, $v))", gen->body->function, side);
  else
    emit(gen, "  callbr void asm \"\", \"r,!i\"($O)", gen->types->i32);
  emit(gen, " to label $v [label $v]", join, side);
  emit_instruction_end(gen, nullptr, true);
  emit_side_and_join(gen, side, join, 1);
}

// This and emit_funclet write a handler, and return whether it leads to `next`.
static bool emit_landing_pad(Generator *gen, const Local *next) {
  static const char *const clauses[] = {"landingpad $t cleanup", "landingpad $t catch $C",
                                        "landingpad $t cleanup catch $C"};
  TypeTable *types = gen->types;
  const Symbol *allowed = chance(gen, 25) ? gen_find_symbol(gen, nullptr, nullptr) : nullptr;
  Local *caught = gen_local(gen, types->exception);
  emit_instruction_start(gen, caught);
  emit(gen, RANDOM_ELEMENT(&gen->random, clauses), types->exception, types->bytes);
  if (allowed) {
    emit(gen, " filter [1 x $P] [$P ");
    emit_address(gen, allowed, types->bytes);
    emit(gen, "]");
  }
  emit_instruction_end(gen, caught, false);
  emit_statements(gen, below(gen, 2));
  bool recovers = chance(gen, 40);
  if (recovers)
    emit_jump(gen, next);
  else
    emit_instruction(gen, types->none, "resume $V", caught);
  return recovers;
}

static bool emit_funclet(Generator *gen, const Local *next) {
  Body *body = gen->body;
  TypeTable *types = gen->types;
  Local *parent = body->pad;
  bool catches = chance(gen, 50);
  if (catches) {
    Local *handler = new_block(gen);
    const Local *dispatch =
        parent
            ? emit_instruction(gen, types->token,
                               "catchswitch within $v [label $v] unwind to caller", parent, handler)
            : emit_instruction(gen, types->token,
                               "catchswitch within none [label $v] unwind to caller", handler);
    emit_label(gen, handler);
    body->pad = emit_instruction(gen, types->token, "catchpad within $v [$C, i32 0]", dispatch,
                                 types->bytes);
  } else {
    body->pad =
        emit_instruction(gen, types->token,
                         parent ? "cleanuppad within $v []" : "cleanuppad within none []", parent);
  }
  if (chance(gen, 60))
    emit_call(gen);
  emit_statements(gen, below(gen, 2));
  emit_instruction(gen, types->none,
                   catches ? "catchret from $v to label $v" : "cleanupret from $v unwind to caller",
                   body->pad, next);
  body->pad = parent;
  return catches;
}

static void emit_call_or_invoke(Generator *gen) {
  Body *body = gen->body;
  if (body->unwinding == UNWIND_NEVER || chance(gen, 40)) {
    emit_call(gen);
    return;
  }
  Local *next = new_block(gen);
  Local *handler = new_block(gen);
  Local *result = emit_invoke(gen, next, handler);
  unsigned usable = body->usable_count;
  emit_label(gen, handler);
  bool rejoins =
      body->unwinding == UNWIND_TO_FUNCLETS ? emit_funclet(gen, next) : emit_landing_pad(gen, next);
  body->usable_count = usable;
  emit_label(gen, next);
  if (!rejoins)
    gen_make_usable(gen, result);
}

#define NEEDS(feature) FEATURE_BIT(FEATURE_##feature)

static const struct {
  void (*write)(Generator *gen);
  unsigned weight;
  Features needs;
} statements[] = {
    {emit_call_or_invoke, 22, 0},
    {emit_memory_access, 12, 0},
    {emit_arithmetic, 6, 0},
    {emit_address_computation, 6, 0},
    {emit_data_movement, 5, 0},
    {emit_control_flow, 14, NEEDS(CONTROL_FLOW)},
    {emit_indirect_branch, 4, NEEDS(BLOCKADDRESS_IN_CODE)},
    {emit_stack_slot, 10, NEEDS(ALLOCAS)},
    {emit_atomic, 12, NEEDS(ATOMICS)},
    {emit_vector_operation, 9, NEEDS(VECTORS)},
    {emit_floating_point, 12, NEEDS(FLOATING_POINT)},
    {emit_floating_point, 30, NEEDS(STRICTFP)},
    {emit_intrinsic_call, 12, NEEDS(INTRINSICS)},
    {emit_assembly, 12, NEEDS(INLINE_ASM)},
    {emit_metadata_call, 12, NEEDS(METADATA_OPERANDS)},
    {emit_scope_declaration, 7, NEEDS(ALIAS_SCOPES)},
};

static unsigned statement_weight(const Generator *gen, unsigned index) {
  Features needs = statements[index].needs;
  return (gen->plan.features & needs) == needs ? statements[index].weight : 0;
}

static void emit_statements(Generator *gen, unsigned count) {
  unsigned total = 0;
  for (unsigned i = 0; i < G_N_ELEMENTS(statements); i++)
    total += statement_weight(gen, i);
  for (; count > 0 && gen->body->statements_left > 0; count--) {
    gen->body->statements_left--;
    unsigned index = 0;
    for (unsigned draw = below(gen, total); draw >= statement_weight(gen, index); index++)
      draw -= statement_weight(gen, index);
    statements[index].write(gen);
    emit_variable_value(gen);
  }
}

void emit_blocks(Generator *gen) {
  Body *body = gen->body;
  gen->place = PLACE_CODE;
  emit_label(gen, new_block(gen));
  if (USE(gen, ALLOCAS, 50)) // an alloca in the entry block is static, and the inliner moves it
    emit_stack_slot(gen);
  if (body->function->block_taken) {
    emit_statements(gen, below(gen, 3));
    Local *taken = new_block(gen);
    taken->named = taken->taken = true;
    emit_jump(gen, taken);
    emit_label(gen, taken);
  }
  emit_statements(gen, MAX_STATEMENTS);
  emit_return(gen);
  gen->place = PLACE_DATA;
}
