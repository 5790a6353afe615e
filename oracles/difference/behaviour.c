#include "oracles/difference/behaviour.h"

#include "core/hash.h"
#include "core/model/values.h"
#include "core/random.h"

enum { RUNS = 3, MAX_BINDINGS = 256, MAX_EFFECTS = 24, MAX_OPERANDS = 4, STEP_LIMIT = 600 };

typedef struct Datum {
  enum { DATUM_UNKNOWN, DATUM_UNDEFINED, DATUM_NUMBER, DATUM_FUNCTION, DATUM_OBJECT } state;
  uint64_t bits; // or a global's ref
} Datum;

typedef struct Effect {
  enum { EFFECT_STORE, EFFECT_CALL, EFFECT_RETURN } kind;
  Datum operands[MAX_OPERANDS];
  uint64_t form, location; // digests; 0 where there is nothing to keep
  uint64_t variables;      // as in Position
} Effect;

typedef struct Binding {
  const Node *value;
  Datum datum;
} Binding;

typedef struct Run {
  const Node *call; // the one to step into; NULL while LLVM's result is run and its effects noted
  Random random;
  Aspect aspect;
  uint32_t first_custom_tag;
  unsigned steps_left, effect_count;
  Effect effects[MAX_EFFECTS];
  Binding bindings[MAX_BINDINGS];
} Run;

// The state that is particular to one path through the function.
typedef struct Position {
  const Node *block;
  uint32_t index, binding_count, effect_count;
  uint64_t variables; // a bit for each source variable that a debug record has spoken of so far
} Position;

static bool is(const Node *instruction, const char *opcode) {
  return strcmp(instruction->label, opcode) == 0;
}

static Datum number(const Node *type, uint64_t bits) {
  if (type->code != CODE_INTEGER || type->fields[TYPE_SIZE] > 64)
    return (Datum){};
  return (Datum){DATUM_NUMBER, bits & UINT64_MAX >> (64 - type->fields[TYPE_SIZE])};
}

static Datum datum_of(const Run *run, const Position *at, const Node *value) {
  if (is_global(value))
    return (Datum){value->kind == KIND_FUNCTION ? DATUM_FUNCTION : DATUM_OBJECT, value->ref};
  if (is_kind(value, KIND_NUMBER) || is_kind(value, KIND_ZERO))
    return number(value->type, constant_bits(value));
  if (is_between(value, KIND_UNDEF, KIND_POISON))
    return (Datum){DATUM_UNDEFINED, 0};
  for (uint32_t i = at->binding_count; i--;)
    if (run->bindings[i].value == value)
      return run->bindings[i].datum;
  return (Datum){};
}

static Datum operand(const Run *run, const Position *at, const Node *instruction, uint32_t index) {
  return datum_of(run, at, instruction->edges[index].value);
}

// If the table of bindings is full, the run ends undecided.
static void bind(Run *run, Position *at, const Node *value, Datum datum) {
  if (at->binding_count == MAX_BINDINGS)
    run->steps_left = 0;
  else
    run->bindings[at->binding_count++] = (Binding){value, datum};
}

static bool holds(const Node *comparison, uint64_t left, uint64_t right) {
  enum { EQUAL = 32, UNEQUAL, UNSIGNED_GREATER, SIGNED_GREATER = 38 }; // then >=, < and <=
  uint32_t predicate = comparison->fields[OPERATION_OPTIONS];
  if (predicate <= UNEQUAL)
    return (left == right) == (predicate == EQUAL);
  uint64_t sign = (uint64_t)(predicate >= SIGNED_GREATER)
                  << (first_operand(comparison)->type->fields[TYPE_SIZE] - 1);
  left ^= sign;
  right ^= sign;
  const bool orders[] = {left > right, left >= right, left < right, left <= right};
  return orders[(predicate - UNSIGNED_GREATER) % G_N_ELEMENTS(orders)];
}

static Datum compute(const Run *run, const Position *at, const Node *instruction) {
  bool selects = is(instruction, "select");
  bool compares = is(instruction, "icmp");
  Code code = instruction->code;
  if (instruction->fields[OPERATION_FLAGS] || // flags can make the result poison
      !(selects || compares || (code >= CODE_ADD && code <= CODE_XOR)))
    return (Datum){};
  Datum left = operand(run, at, instruction, 0);
  Datum right = operand(run, at, instruction, 1);
  if (left.state != DATUM_NUMBER || (!selects && right.state != DATUM_NUMBER))
    return (Datum){};
  if (selects) { // it may fold to either arm, so the unchosen one must be known too
    Datum other = operand(run, at, instruction, 2);
    return MIN(right.state, other.state) <= DATUM_UNDEFINED ? (Datum){} : left.bits ? right : other;
  }
  return number(instruction->type, compares           ? holds(instruction, left.bits, right.bits)
                                   : code == CODE_ADD ? left.bits + right.bits
                                   : code == CODE_SUB ? left.bits - right.bits
                                                      : left.bits ^ right.bits);
}

// All phis of a block read their inputs before any of them is assigned.
static void enter(Run *run, Position *at, const Node *from, const Node *block) {
  const Position before = *at;
  at->block = block;
  for (at->index = 0; at->index < block->edge_count; at->index++) {
    const Node *phi = block->edges[at->index].value;
    if (phi->code != CODE_PHI)
      break;
    EdgeRange incoming = node_edges(phi, ROLE_INCOMING);
    uint32_t i = 0;
    while (i < incoming.edge_count && incoming.edges[i].value != from)
      i++;
    bind(run, at, phi, i < incoming.edge_count ? operand(run, &before, phi, i) : (Datum){});
  }
}

static const Node *successor(const Node *terminator, uint32_t index) {
  FOR_EDGES(edge, terminator)
    if (is_kind(edge->value, KIND_BLOCK) && !index--)
      return edge->value;
  return nullptr;
}

// A br lists the block for false first, and a switch its default.
static uint32_t chosen_successor(const Node *terminator, uint64_t condition) {
  if (is(terminator, "br"))
    return (uint32_t)condition;
  uint32_t index = 0;
  FOR_ROLE(edge, terminator, ROLE_OPERAND)
    if (edge != terminator->edges && is_constant(edge->value) &&
        (index++, constant_bits(edge->value) == condition))
      return index;
  return 0;
}

// The 1 keeps a digest of zeros apart from 0, which stands for no digest.
static uint64_t mix(uint64_t digest, uint64_t number) {
  return hash_add(digest, number + 1);
}

static uint64_t digest_store(const Run *run, const Node *store) {
  uint64_t digest = 0;
  for (unsigned i = 0; i < kind_field_counts[KIND_INSTRUCTION]; i++)
    digest = mix(digest, store->fields[i]);
  FOR_ROLE(edge, store, ROLE_ATTACHMENT)
    if (edge->tag >= run->first_custom_tag)
      digest = mix(digest, edge->value->ref);
  return digest;
}

// Digests each line and scope, from the instruction's own out to the outermost call's; 0 if it has
// no location. `call` is NULL, or the call at which the instruction is about to be inlined.
static uint64_t digest_location(const Node *instruction, const Node *call) {
  enum { SCOPE, INLINED_AT, DEEPEST = 32 };
  uint64_t digest = 0;
  const Node *location = node_attachment(instruction, ATTACHMENT_DBG);
  for (unsigned depth = 0; location && location->code == CODE_DI_LOCATION && depth < DEEPEST;
       depth++) {
    digest = mix(mix(digest, location->fields[NODE_LINE]), location->edges[SCOPE].value->ref);
    location = location->edge_count > INLINED_AT ? location->edges[INLINED_AT].value : nullptr;
    if (!location && call) {
      location = node_attachment(call, ATTACHMENT_DBG);
      call = nullptr;
    }
  }
  return digest;
}

// Notes the variables of an instruction's debug records, or of a debug intrinsic in older releases.
static void note_variables(Position *at, const Node *user) {
  FOR_EDGES(edge, user)
    if (edge->role == ROLE_RECORD)
      note_variables(at, edge->value);
    else if (is_kind(edge->value, KIND_NODE) && edge->value->code == CODE_DI_VARIABLE)
      at->variables |= UINT64_C(1) << (mix(0, edge->value->ref) >> 58);
}

static bool may_become(const Effect *old, const Effect *new, Aspect aspect) {
  if ((aspect >= ASPECT_STORES && old->form != new->form) ||
      (aspect >= ASPECT_LOCATIONS && old->location && old->location != new->location) ||
      (aspect >= ASPECT_VARIABLES && old->variables & ~new->variables))
    return false;
  for (unsigned i = 0; i < MAX_OPERANDS; i++) {
    const Datum *ours = &old->operands[i];
    const Datum *theirs = &new->operands[i];
    if (ours->state > DATUM_UNDEFINED && theirs->state != DATUM_UNKNOWN &&
        (ours->state != theirs->state || ours->bits != theirs->bits))
      return false;
  }
  return old->kind == new->kind;
}

typedef enum Progress { GOES_ON, AGREES, DIFFERS } Progress;

static Progress take_effect(Run *run, Position *at, const Node *instruction, Effect effect,
                            uint32_t first, uint32_t count) {
  for (uint32_t i = 0; i < count && first + i < MAX_OPERANDS; i++)
    effect.operands[first + i] = operand(run, at, instruction, i);
  effect.variables = at->variables;
  bool is_in_callee = run->call && at->block->parent == callee_of(run->call);
  if (effect.kind != EFFECT_RETURN) // returns may be merged, which leaves no one location
    effect.location = digest_location(instruction, is_in_callee ? run->call : nullptr);
  if (at->effect_count == (run->call ? run->effect_count : MAX_EFFECTS))
    return AGREES;
  if (!run->call)
    run->effects[run->effect_count++] = effect;
  return !may_become(&effect, &run->effects[at->effect_count++], run->aspect) ? DIFFERS
         : effect.kind == EFFECT_RETURN                                       ? AGREES
                                                                              : GOES_ON;
}

// A call that has a result may be folded away, and intrinsics come and go; neither is an effect.
static Progress take_call(Run *run, Position *at, const Node *call) {
  const Node *callee = callee_of(call);
  if (callee->kind == KIND_FUNCTION && is_reserved(callee)) // this one returns from the caller too
    return g_str_has_prefix(callee->text, "llvm.experimental.deoptimize") ? AGREES : GOES_ON;
  if (call->type->code != CODE_VOID || callee->kind == KIND_INLINE_ASM)
    return GOES_ON;
  Datum target = datum_of(run, at, callee);
  return target.state != DATUM_FUNCTION
             ? AGREES
             : take_effect(run, at, call, (Effect){.kind = EFFECT_CALL, .operands = {target}}, 1,
                           node_value(call, ROLE_TYPE)->edge_count - 1);
}

static void step_into(Run *run, Position *at) {
  const Node *callee = callee_of(run->call);
  uint32_t index = 0;
  FOR_ROLE(edge, callee, ROLE_ARGUMENT) {
    uint32_t set = FIRST_PARAMETER_SET + index;
    bool is_copy = find_attribute(node_value(callee, ROLE_ATTRIBUTES), set, "byval") ||
                   find_attribute(node_value(run->call, ROLE_ATTRIBUTES), set, "byval");
    bind(run, at, edge->value, is_copy ? (Datum){} : operand(run, at, run->call, index));
    index++;
  }
  enter(run, at, nullptr, node_value(callee, ROLE_BLOCK));
}

// Continues after a call, which is taken not to unwind.
static void return_to(Run *run, Position *at, const Node *call, Datum result) {
  bind(run, at, call, result);
  if (call->code == CODE_INVOKE) {
    enter(run, at, call->parent, successor(call, 0));
    return;
  }
  at->block = call->parent;
  for (at->index = 0; at->block->edges[at->index++].value != call;)
    ;
}

static bool agrees(Run *run, Position at);

static Progress branch(Run *run, Position *at, const Node *terminator) {
  uint32_t count = 0;
  while (successor(terminator, count))
    count++;
  Datum condition = operand(run, at, terminator, 0);
  uint32_t chosen = condition.state == DATUM_NUMBER ? chosen_successor(terminator, condition.bits)
                    : run->call                     ? 0
                                                    : random_below(&run->random, count);
  for (uint32_t other = 1; run->call && condition.state != DATUM_NUMBER && other < count; other++) {
    Position fork = *at;
    enter(run, &fork, at->block, successor(terminator, other));
    if (agrees(run, fork))
      return AGREES;
  }
  enter(run, at, at->block, successor(terminator, chosen));
  return GOES_ON;
}

static Progress take_step(Run *run, Position *at, const Node *instruction) {
  Progress progress = GOES_ON;
  bool has_result = node_operand_edge(instruction, 0);
  note_variables(at, instruction);
  if (instruction == run->call) {
    step_into(run, at);
  } else if (is_call(instruction) && instruction->code != CODE_CALLBR) {
    progress = take_call(run, at, instruction);
    return_to(run, at, instruction, (Datum){});
  } else if (is(instruction, "store")) {
    progress =
        take_effect(run, at, instruction,
                    (Effect){.kind = EFFECT_STORE, .form = digest_store(run, instruction)}, 0, 2);
  } else if (!is_terminator(instruction)) {
    bind(run, at, instruction, compute(run, at, instruction));
  } else if (is(instruction, "br") || is(instruction, "switch")) {
    progress = branch(run, at, instruction);
  } else if (!is(instruction, "ret")) {
    progress = AGREES;
  } else if (run->call && at->block->parent == callee_of(run->call)) {
    return_to(run, at, run->call, has_result ? operand(run, at, instruction, 0) : (Datum){});
  } else {
    progress = take_effect(run, at, instruction, (Effect){.kind = EFFECT_RETURN}, 0, has_result);
  }
  return progress;
}

static bool agrees(Run *run, Position at) {
  Progress progress = GOES_ON;
  while (progress == GOES_ON && run->steps_left && at.index < at.block->edge_count) {
    run->steps_left--;
    progress = take_step(run, &at, at.block->edges[at.index++].value);
  }
  return progress != DIFFERS;
}

static bool run_function(Run *run, const Node *function, uint64_t seed) {
  static const uint64_t inputs[] = {0, 1, 2, 7, 8, UINT64_MAX};
  Random random = {seed};
  Position at = {};
  uint32_t set = FIRST_PARAMETER_SET;
  FOR_ROLE(edge, function, ROLE_ARGUMENT)
    if (!find_attribute(node_value(function, ROLE_ATTRIBUTES), set++, "range"))
      bind(run, &at, edge->value, number(edge->value->type, RANDOM_ELEMENT(&random, inputs)));
  run->steps_left = STEP_LIMIT;
  enter(run, &at, nullptr, node_value(function, ROLE_BLOCK));
  return agrees(run, at);
}

bool behaviour_agrees(const World *world, const Node *call, const Node *result, Aspect aspect) {
  Run run;
  run.first_custom_tag = world->first_custom_tag;
  run.aspect = aspect;
  for (uint64_t seed = 0; seed < RUNS; seed++) {
    run.call = nullptr;
    run.effect_count = 0;
    run.random = (Random){seed};
    run_function(&run, result, seed);
    run.call = call;
    if (!run_function(&run, call->parent->parent, seed))
      return false;
  }
  return true;
}
