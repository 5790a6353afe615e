// Describes types and attributes.
#pragma once

#include "targets/adapter/session.hpp"

namespace irshake {

inline std::pair<Code, const char *> classify(const Type *type) {
  switch (type->getTypeID()) {
  case Type::VoidTyID:
    return {CODE_VOID, "void"};
  case Type::LabelTyID:
    return {CODE_LABEL, "label"};
  case Type::TokenTyID:
    return {CODE_TOKEN, "token"};
  case Type::MetadataTyID:
    return {CODE_METADATA, "metadata"};
  case Type::IntegerTyID:
    return {CODE_INTEGER, nullptr};
  case Type::PointerTyID:
    return {CODE_POINTER, nullptr};
  case Type::ArrayTyID:
    return {CODE_ARRAY, nullptr};
  case Type::FixedVectorTyID:
  case Type::ScalableVectorTyID:
    return {CODE_VECTOR, nullptr};
  case Type::StructTyID:
    return {CODE_STRUCT, nullptr};
  case Type::FunctionTyID:
    return {CODE_FUNCTION, nullptr};
  case Type::HalfTyID:
    return {CODE_FLOATING, "half"};
  case Type::FloatTyID:
    return {CODE_FLOATING, "float"};
  case Type::DoubleTyID:
    return {CODE_FLOATING, "double"};
  default:
    return {type->isFloatingPointTy() ? CODE_FLOATING : CODE_OTHER, nullptr};
  }
}

inline void describe_type(Session &session, Type *type) {
  Description &out = session.description;
  out.kind = KIND_TYPE;
  std::tie(out.code, out.label) = classify(type);
  uint32_t &size = out.fields[TYPE_SIZE];
  uint32_t &variant = out.fields[TYPE_VARIANT];
  if (type->isIntegerTy()) {
    size = type->getIntegerBitWidth();
  } else if (type->isPointerTy()) {
    size = type->getPointerAddressSpace();
  } else if (type->isArrayTy()) {
    size = static_cast<uint32_t>(type->getArrayNumElements());
    variant = type->getArrayNumElements() >> 32;
  } else if (auto *vector = dyn_cast<VectorType>(type)) {
    size = vector->getElementCount().getKnownMinValue();
    variant = isa<ScalableVectorType>(type);
  } else if (type->isFunctionTy()) {
    variant = type->isFunctionVarArg();
  } else if (auto *structure = dyn_cast<StructType>(type)) {
    variant = structure->isPacked();
    if (!structure->isLiteral()) {
      out.kind = KIND_STRUCT;
      out.fields[STRUCT_OPAQUE] = structure->isOpaque();
      set_text(out, structure->getName());
    }
  } else {
    size = type->getScalarSizeInBits(); // of a floating-point or a byte type
    variant = type->getTypeID();
  }
  if (is_a<ByteType>(type))
    set_text(out, "byte");
  if_a<TargetExtType>(type, [&](auto *extension) {
    set_text(out, extension->getName());
    Digest parameters;
    for (unsigned parameter : extension->int_params())
      parameters.add(parameter);
    size = parameters.value;
  });
  for (Type *element : type->subtypes())
    session.add(ROLE_TYPE, session.ref(element));
}

// Attribute, AttributeSet and AttributeList are each one pointer to a uniqued object.
template <class Wrapper> Ref attribute_ref(const Session &session, Wrapper wrapper, Space space) {
  static_assert(sizeof wrapper == sizeof(void *));
  const void *pointer = nullptr;
  memcpy(static_cast<void *>(&pointer), static_cast<void *>(&wrapper), sizeof pointer);
  return session.ref(pointer, space);
}

template <class Wrapper> Wrapper attribute_object(Ref ref) {
  Wrapper wrapper;
  uintptr_t address = ref_address(ref);
  memcpy(static_cast<void *>(&wrapper), &address, sizeof address);
  return wrapper;
}

inline void add_attributes(Session &session, AttributeSet set) {
  session.add(ROLE_ATTRIBUTES,
              set.hasAttributes() ? attribute_ref(session, set, SPACE_ATTRIBUTE_SET) : 0);
}

inline void add_attributes(Session &session, AttributeList list) {
  bool any = any_of(list, [](AttributeSet set) { return set.hasAttributes(); });
  session.add(ROLE_ATTRIBUTES, any ? attribute_ref(session, list, SPACE_ATTRIBUTE_LIST) : 0);
}

inline void describe_attribute_list(Session &session, AttributeList list) {
  session.description.kind = KIND_ATTRIBUTE_LIST;
  for (AttributeSet set : list)
    add_attributes(session, set);
  while (!session.edges.empty() && !session.edges.back().ref)
    session.edges.pop_back();
}

inline void describe_attribute_set(Session &session, AttributeSet set) {
  session.description.kind = KIND_ATTRIBUTE_SET;
  for (Attribute attribute : set)
    session.add(ROLE_ATTRIBUTES, attribute_ref(session, attribute, SPACE_ATTRIBUTE));
}

inline void describe_attribute(Session &session, Attribute attribute) {
  Description &out = session.description;
  out.kind = KIND_ATTRIBUTE;
  if (attribute.isStringAttribute()) {
    set_text(out, attribute.getKindAsString());
    out.fields[0] = hash_text(attribute.getValueAsString());
    return;
  }
  set_text(out, Attribute::getNameFromAttrKind(attribute.getKindAsEnum()));
  if (attribute.isTypeAttribute()) {
    session.add(ROLE_TYPE, session.ref(attribute.getValueAsType()));
  } else if (attribute.isIntAttribute()) {
    out.fields[0] = static_cast<uint32_t>(attribute.getValueAsInt());
    out.fields[1] = attribute.getValueAsInt() >> 32;
  } else if (!attribute.isEnumAttribute()) {
    out.fields[0] = hash_text(attribute.getAsString());
  }
}

} // namespace irshake
