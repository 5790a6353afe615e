// Constants. LLVM may fold an expression as it likes, so where the forms differ, the values count.
#include "oracles/difference/comparison.h"

#include "core/hash.h"
#include "core/model/values.h"

// Folding is right under every data layout, so the simplest one serves: no padding.
static uint64_t size_of(const Node *type) {
  uint64_t size = 0;
  if (type->code == CODE_POINTER)
    return sizeof(uint64_t);
  if (type->code == CODE_INTEGER || type->code == CODE_FLOATING)
    return (type->fields[TYPE_SIZE] + 7) / 8;
  FOR_EDGES(edge, type)
    size += size_of(edge->value);
  return type->code == CODE_STRUCT ? size : size * type->fields[TYPE_SIZE];
}

static unsigned width_of(const Node *type) {
  return type->code == CODE_INTEGER ? type->fields[TYPE_SIZE] : 64;
}

typedef struct Evaluation {
  const Comparison *comparison; // NULL for LLVM's side
  bool unknown;
} Evaluation;

static uint64_t evaluate(Evaluation *evaluation, const Node *constant);

static uint64_t evaluate_address(Evaluation *evaluation, const Node *address) {
  uint64_t value = evaluate(evaluation, first_operand(address));
  const Node *type = node_value(address, ROLE_TYPE);
  for (uint32_t i = 1; address->edges[i].role == ROLE_OPERAND && !evaluation->unknown; i++) {
    const Node *operand = address->edges[i].value;
    unsigned unused_bits = 64 - MIN(width_of(operand->type), 64);
    uint64_t index =
        (uint64_t)((int64_t)(evaluate(evaluation, operand) << unused_bits) >> unused_bits);
    if (i > 1 && type->code == CODE_STRUCT) {
      for (uint32_t member = 0; member < index; member++)
        value += size_of(type->edges[member].value);
      type = type->edges[index].value;
    } else {
      type = i > 1 ? first_operand(type) : type;
      value += index * size_of(type);
    }
  }
  return value;
}

static uint64_t evaluate_expression(Evaluation *evaluation, const Node *expression) {
  if (expression->code == CODE_GEP)
    return evaluate_address(evaluation, expression);
  uint64_t left = evaluate(evaluation, first_operand(expression));
  if (expression->code >= CODE_BITCAST && expression->code <= CODE_RESIZE)
    return left;
  evaluation->unknown |= expression->code < CODE_ADD || expression->code > CODE_XOR;
  uint64_t right = evaluation->unknown ? 0 : evaluate(evaluation, expression->edges[1].value);
  return expression->code == CODE_ADD   ? left + right
         : expression->code == CODE_SUB ? left - right
                                        : left ^ right;
}

// Gives each of LLVM's globals and blocks a made-up address, with low bits that make sums carry.
static uint64_t address_of(Evaluation *evaluation, const Node *object) {
  const Node *partner =
      evaluation->comparison ? actual_partner(evaluation->comparison, object) : nullptr;
  Ref ref = partner ? partner->ref : object->ref;
  evaluation->unknown |= !ref;
  return hash_word(ref) | 0xf;
}

static uint64_t evaluate(Evaluation *evaluation, const Node *constant) {
  const Node *type = constant->type;
  evaluation->unknown |= (type->code != CODE_POINTER && type->code != CODE_INTEGER) ||
                         width_of(type) > 64 || is_between(constant, KIND_UNDEF, KIND_POISON);
  if (evaluation->unknown)
    return 0;
  uint64_t value = 0;
  if (is_global(constant)) {
    value = address_of(evaluation, constant);
  } else if (constant->kind == KIND_BLOCK_ADDRESS) {
    value = address_of(evaluation, first_operand(constant)) +
            3 * address_of(evaluation, constant->edges[1].value);
  } else if (constant->kind == KIND_EXPRESSION) {
    value = evaluate_expression(evaluation, constant);
  } else if (is_compound(constant)) {
    Node *wrapped = first_operand(constant);
    while (constant->kind == KIND_DSO_LOCAL && strip_casts(wrapped)->kind == KIND_ALIAS)
      wrapped = first_operand(strip_casts(wrapped)); // LLVM may look through aliases here
    value = evaluate(evaluation, wrapped) + ((uint64_t)constant->kind << 16);
  } else {
    value = constant_bits(constant);
  }
  return value & (UINT64_MAX >> (64 - width_of(type)));
}

static bool differ_in_value(const Comparison *comparison, const Trail *trail) {
  Evaluation ours = {comparison, false};
  Evaluation theirs = {nullptr, false};
  bool differ = evaluate(&ours, trail->expected) != evaluate(&theirs, trail->actual);
  return differ && !ours.unknown && !theirs.unknown;
}

static bool same_operands(const Comparison *comparison, const Node *expected, const Node *actual) {
  if (expected->kind != actual->kind || expected->edge_count != actual->edge_count)
    return false;
  for (uint32_t i = 0; i < expected->edge_count; i++) {
    const Node *operand = expected->edges[i].value;
    if (operand->ref != actual->edges[i].value->ref &&
        actual_partner(comparison, operand) != actual->edges[i].value)
      return false;
  }
  return true;
}

static bool report_other_constant(Comparison *comparison, const Trail *trail) {
  const Node *expected = trail->expected;
  if (is_constant_data(expected) && is_constant_data(trail->actual) &&
      expected->kind != trail->actual->kind)
    comparison_fail(comparison, trail, "%s became %s", kind_name(expected->kind),
                    kind_name(trail->actual->kind));
  else
    comparison_fail_reference(comparison, trail);
  if (expected->kind != trail->actual->kind || !is_constant_data(expected))
    return FAULT_CLAIM(comparison->fault, CLAIM_KIND);
  return FAULT_CLAIM(comparison->fault, CLAIM_NUMBER, .value = constant_bits(expected));
}

static bool compare_elements(Comparison *comparison, const Trail *trail) {
  for (uint32_t i = 0; i < type_element_count(trail->expected->type); i++) {
    Trail *element = trail_extend(comparison->actual, trail, nullptr,
                                  constant_element(&comparison->world->graph, trail->expected, i),
                                  constant_element(comparison->actual, trail->actual, i));
    element->role = ROLE_OPERAND;
    element->index = i;
    if (!compare_reference(comparison, element))
      return false;
  }
  return true;
}

// No folding leaves a cast that the factory would refuse.
static bool is_well_typed(const Node *constant) {
  if (constant->kind != KIND_EXPRESSION)
    return true;
  const Node *from = first_operand(constant)->type;
  if (from->code == CODE_POINTER &&
      (constant->code == CODE_BITCAST || constant->code == CODE_ADDRSPACECAST) &&
      (from == constant->type || (from->fields[TYPE_SIZE] == constant->type->fields[TYPE_SIZE]) !=
                                     (constant->code == CODE_BITCAST)))
    return false;
  return is_well_typed(first_operand(constant));
}

static bool has_elements(const Node *constant) {
  return constant->kind == KIND_AGGREGATE || is_between(constant, KIND_DATA, KIND_POISON);
}

// An aggregate of only undef and poison has the right value and is merely not folded. The uniquing
// oracle reports that.
static bool holds_only_undef(const Node *constant) {
  FOR_EDGES(edge, constant)
    if (constant->kind != KIND_AGGREGATE || !holds_only_undef(edge->value))
      return false;
  return constant->kind == KIND_AGGREGATE || is_between(constant, KIND_UNDEF, KIND_POISON);
}

static bool compare_new_pair(Comparison *comparison, const Trail *trail) {
  Node *expected = trail->expected;
  Node *actual = trail->actual;
  if (!compare_types(comparison, trail_extend(comparison->actual, trail, nullptr, expected->type,
                                              actual->type)))
    return false;
  if ((expected->kind == KIND_AGGREGATE || actual->kind == KIND_AGGREGATE) &&
      has_elements(expected) && has_elements(actual) &&
      (expected->kind != KIND_UNDEF || holds_only_undef(actual)))
    return compare_elements(comparison, trail);
  bool same_form = expected->kind == actual->kind && expected->code == actual->code &&
                   same_text(expected, actual);
  if (same_form && compare_edges(comparison, trail) && compare_fields(comparison, trail))
    return true;
  bool may_fold = expected->kind == KIND_EXPRESSION || expected->kind == KIND_DSO_LOCAL ||
                  (actual->kind == KIND_EXPRESSION && !is_constant_data(expected));
  if (same_form && !may_fold)
    return false;
  // With the same operands nothing has been folded, though inbounds may have been worked out.
  if (expected->kind == KIND_EXPRESSION && same_operands(comparison, expected, actual))
    may_fold = same_form &&
               expected->fields[OPERATION_OPCODE] == actual->fields[OPERATION_OPCODE] &&
               !(expected->fields[OPERATION_FLAGS] & ~actual->fields[OPERATION_FLAGS]) &&
               expected->fields[OPERATION_OPTIONS] == actual->fields[OPERATION_OPTIONS] &&
               expected->fields[OPERATION_DETAIL] == actual->fields[OPERATION_DETAIL];
  if (may_fold && is_well_typed(actual) && !differ_in_value(comparison, trail))
    return true;
  return same_form && is_well_typed(actual) ? false : report_other_constant(comparison, trail);
}

bool compare_constants(Comparison *comparison, const Trail *trail) {
  if (!is_value(trail->expected) || !is_value(trail->actual) || is_local(trail->expected) ||
      is_local(trail->actual))
    return report_other_constant(comparison, trail);
  if (is_global(trail->expected) || is_global(trail->actual)) // one side is folded, or wrong
    return compare_new_pair(comparison, trail);
  if (!comparison_pair(comparison, trail->expected, trail->actual) ||
      compare_new_pair(comparison, trail))
    return true;
  comparison_unpair(comparison, trail->expected, trail->actual);
  return false;
}
