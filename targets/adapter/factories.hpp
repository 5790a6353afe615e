// Asks LLVM's factories which object stands for a constant's or a node's present operands.
#pragma once

#include "targets/adapter/session.hpp"

namespace irshake {

// export: operands_of
inline SmallVector<Constant *, 8> operands_of(Constant *constant) {
  SmallVector<Constant *, 8> operands;
  for (Value *operand : constant->operand_values())
    operands.push_back(cast<Constant>(operand));
  return operands;
}

// export: rebuild_aggregate
inline Constant *rebuild_aggregate(ConstantAggregate *aggregate) {
  if (auto *array = dyn_cast<ConstantArray>(aggregate))
    return ConstantArray::get(array->getType(), operands_of(array));
  if (auto *structure = dyn_cast<ConstantStruct>(aggregate))
    return ConstantStruct::get(structure->getType(), operands_of(structure));
  return ConstantVector::get(operands_of(aggregate));
}

// export: rebuild_expression
// Returns the expression itself if this LLVM has no factory for its kind.
inline Constant *rebuild_expression(ConstantExpr *expression) {
  auto stored = operands_of(expression);
  ArrayRef<Constant *> operands = stored;
  unsigned opcode = expression->getOpcode();
  if (expression->isCast())
    return ConstantExpr::getCast(opcode, operands[0], expression->getType());
  if (Instruction::isBinaryOp(opcode))
    return ConstantExpr::get(opcode, operands[0], operands[1],
                             expression->getRawSubclassOptionalData());
  if (auto *address = dyn_cast<GEPOperator>(expression))
    return first_way(*address,
                     WAY(ConstantExpr::getGetElementPtr(it.getSourceElementType(), operands[0],
                                                        operands.drop_front(), it.getNoWrapFlags(),
                                                        it.getInRange())),
                     WAY(ConstantExpr::getGetElementPtr(it.getSourceElementType(), operands[0],
                                                        operands.drop_front(), it.isInBounds(),
                                                        it.getInRangeIndex())),
                     WAY(expression));
  if (opcode == Instruction::ICmp || opcode == Instruction::FCmp)
    return first_way(*expression, WAY(it.getCompare(it.getPredicate(), operands[0], operands[1])),
                     WAY(expression));
  if (opcode == Instruction::Select)
    return first_way(*expression, WAY(it.getSelect(operands[0], operands[1], operands[2])),
                     WAY(expression));
  if (opcode == Instruction::ExtractElement)
    return ConstantExpr::getExtractElement(operands[0], operands[1]);
  if (opcode == Instruction::InsertElement)
    return ConstantExpr::getInsertElement(operands[0], operands[1], operands[2]);
  if (opcode == Instruction::ShuffleVector)
    return ConstantExpr::getShuffleVector(operands[0], operands[1], expression->getShuffleMask());
  return expression;
}

inline const Constant *rebuild(Constant *constant) {
  if (auto *address = dyn_cast<BlockAddress>(constant))
    return BlockAddress::lookup(address->getBasicBlock());
  if (auto *expression = dyn_cast<ConstantExpr>(constant))
    return rebuild_expression(expression);
  if (auto *aggregate = dyn_cast<ConstantAggregate>(constant))
    return rebuild_aggregate(aggregate);
  if (auto *equivalent = dyn_cast<DSOLocalEquivalent>(constant))
    return DSOLocalEquivalent::get(equivalent->getGlobalValue());
  const Constant *rebuilt = constant;
  if_a<NoCFIValue>(constant, [&](auto *it) { rebuilt = it->get(it->getGlobalValue()); });
  if_a<ConstantPtrAuth>(constant,
                        [&](auto *it) { rebuilt = it->getWithSameSchema(it->getPointer()); });
  return rebuilt;
}

// export: rebuild_node
inline Metadata *rebuild_node(MDNode *node) {
  SmallVector<Metadata *, 8> operands;
  for (Metadata *operand : node->operands()) {
    auto *wrapper = dyn_cast_or_null<ValueAsMetadata>(operand);
    if (wrapper && ValueAsMetadata::getIfExists(wrapper->getValue()) != wrapper)
      return nullptr;
    operands.push_back(operand);
  }
  if (isa<MDTuple>(node))
    return MDTuple::getIfExists(node->getContext(), operands);
  // If the table has no equal node, this adds the clone to it. That does no harm, since the missing
  // node is a finding and ends the case.
  TempMDNode clone = node->clone();
  const MDNode *address = clone.get();
  MDNode *twin = MDNode::replaceWithPermanent(std::move(clone));
  return twin == address ? nullptr : twin;
}

inline Ref canonical(Session *session, Ref ref) {
  Serving serving(session->heap);
  if (space_of(ref) == SPACE_VALUE)
    return session->ref(rebuild(object<Constant>(ref)));
  return session->ref(rebuild_node(object<MDNode>(ref)));
}

} // namespace irshake
