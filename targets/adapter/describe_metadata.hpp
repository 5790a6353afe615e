// Describes metadata and debug records.
#pragma once

#include "targets/adapter/session.hpp"

namespace irshake {

inline const char *class_name(const Metadata *metadata) {
  switch (metadata->getMetadataID()) {
#define HANDLE_METADATA_LEAF(CLASS)                                                                \
  case Metadata::CLASS##Kind:                                                                      \
    return #CLASS;
#include "llvm/IR/Metadata.def"
  default:
    return "Metadata";
  }
}

inline Code classify(const MDNode *node) {
  if (isa<MDTuple>(node))
    return CODE_TUPLE;
  if (isa<DILocation>(node))
    return CODE_DI_LOCATION;
  if (is_a<DIAssignID>(node))
    return CODE_DI_ASSIGN_ID;
  if (isa<DICompositeType>(node) && cast<DICompositeType>(node)->getRawIdentifier())
    return CODE_DI_IDENTIFIED_TYPE;
  return isa<DICompileUnit>(node)        ? CODE_DI_UNIT
         : isa<DIType>(node)             ? CODE_DI_TYPE
         : isa<DISubprogram>(node)       ? CODE_DI_SUBPROGRAM
         : isa<DILexicalBlockBase>(node) ? CODE_DI_BLOCK
         : isa<DILocalVariable>(node)    ? CODE_DI_VARIABLE
         : isa<DILabel>(node)            ? CODE_DI_LABEL
         : isa<DINode>(node)             ? CODE_DI_ENTITY
                                         : CODE_OTHER;
}

// Each digest function adds a node's fields that are not operands to `detail`. It returns the
// node's line where the model needs that apart, and otherwise 0.

inline unsigned digest_type(const DIType *type, Digest &detail) {
  detail.add(type->getFlags(), type->getAlignInBits());
  if (!OR_ZERO(*type, (it.getRawSizeInBits(), true))) // size and offset are operands from 21 on
    detail.add(type->getSizeInBits(), type->getOffsetInBits());
  detail.add(OR_ZERO(*type, it.getNumExtraInhabitants()));
  if (const auto *basic = dyn_cast<DIBasicType>(type)) {
    detail.add(basic->getEncoding(), OR_ZERO(*basic, it.getDataSizeInBits()));
    if_a<DIFixedPointType>(type, [&](auto *fixed) {
      detail.add(fixed->getKind(), fixed->getFactorRaw());
      detail.add_wide(fixed->getNumeratorRaw());
      detail.add_wide(fixed->getDenominatorRaw());
    });
  } else if (const auto *string = dyn_cast<DIStringType>(type)) {
    detail.add(string->getEncoding());
  } else if (const auto *composite = dyn_cast<DICompositeType>(type)) {
    detail.add(composite->getRuntimeLang(), OR_ZERO(*composite, it.getEnumKind().value_or(-1)));
  } else if (const auto *subroutine = dyn_cast<DISubroutineType>(type)) {
    detail.add(subroutine->getCC());
  } else if (const auto *derived = dyn_cast<DIDerivedType>(type)) {
    if (auto space = derived->getDWARFAddressSpace())
      detail.add(*space);
    detail.add(OR_ZERO(*derived, it.getPtrAuthData() ? it.getPtrAuthData()->RawData : 0));
  }
  return type->getLine();
}

inline unsigned digest_scope(const DIScope *scope, Digest &detail) {
  if (const auto *type = dyn_cast<DIType>(scope))
    return digest_type(type, detail);
  if (const auto *subprogram = dyn_cast<DISubprogram>(scope)) {
    detail.add(subprogram->getScopeLine(), subprogram->getVirtualIndex(),
               subprogram->getThisAdjustment(), subprogram->getFlags(), subprogram->getSPFlags(),
               OR_ZERO(*subprogram, it.getKeyInstructionsEnabled()));
    return subprogram->getLine();
  }
  if (const auto *block = dyn_cast<DILexicalBlock>(scope)) {
    detail.add(block->getColumn());
    return block->getLine();
  }
  if (const auto *unit = dyn_cast<DICompileUnit>(scope)) {
    const auto language = unit->getSourceLanguage();
    detail.add(first_way(language, WAY(it.getName()), WAY(+it)),
               OR_ZERO(language, it.hasVersionedName() ? it.getVersion() + 1 : 0),
               OR_ZERO(language, it.getDialect()));
    detail.add(unit->isOptimized(), unit->getRuntimeVersion(), unit->getEmissionKind(),
               unit->getDWOId(), unit->getSplitDebugInlining(), unit->getDebugInfoForProfiling(),
               unit->getNameTableKind(), unit->getRangesBaseAddress());
  } else if (const auto *file = dyn_cast<DIFile>(scope)) {
    if (auto checksum = file->getRawChecksum())
      detail.add(checksum->Kind);
  } else if (const auto *block_file = dyn_cast<DILexicalBlockFile>(scope)) {
    detail.add(block_file->getDiscriminator());
  } else if (const auto *name_space = dyn_cast<DINamespace>(scope)) {
    detail.add(name_space->getExportSymbols());
  } else if (const auto *module = dyn_cast<DIModule>(scope)) {
    detail.add(module->getLineNo(), module->getIsDecl());
  } else if (const auto *common = dyn_cast<DICommonBlock>(scope)) {
    return common->getLineNo();
  }
  return 0;
}

inline unsigned digest_entity(const DINode *node, Digest &detail) {
  detail.add(node->getTag());
  if (const auto *scope = dyn_cast<DIScope>(node))
    return digest_scope(scope, detail);
  if (const auto *local = dyn_cast<DILocalVariable>(node)) {
    detail.add(local->getArg(), local->getFlags(), local->getAlignInBits());
    return local->getLine();
  }
  if (const auto *global = dyn_cast<DIGlobalVariable>(node)) {
    detail.add(global->isLocalToUnit(), global->isDefinition(), global->getAlignInBits());
    return global->getLine();
  }
  if (const auto *label = dyn_cast<DILabel>(node)) {
    detail.add(OR_ZERO(*label, it.getColumn()), OR_ZERO(*label, it.isArtificial()),
               OR_ZERO(*label, it.getCoroSuspendIdx().value_or(-1)));
    return label->getLine();
  }
  if (const auto *imported = dyn_cast<DIImportedEntity>(node))
    return imported->getLine();
  if (const auto *parameter = dyn_cast<DITemplateParameter>(node)) {
    detail.add(parameter->isDefault());
  } else if (const auto *enumerator = dyn_cast<DIEnumerator>(node)) {
    detail.add(enumerator->isUnsigned());
    detail.add_wide(enumerator->getValue());
  } else if (const auto *property = dyn_cast<DIObjCProperty>(node)) {
    detail.add(property->getLine(), property->getAttributes());
  }
  if_a<DIProperty>(node, [&](auto *property) { detail.add(property->getLine()); });
  return 0;
}

inline unsigned digest_node(const MDNode *node, Digest &detail) {
  if (const auto *location = dyn_cast<DILocation>(node)) {
    detail.add(location->getColumn(), location->isImplicitCode(),
               OR_ZERO(*location, it.getAtomRank()));
    return location->getLine();
  }
  if (const auto *entity = dyn_cast<DINode>(node))
    return digest_entity(entity, detail);
  if (const auto *expression = dyn_cast<DIExpression>(node)) {
    for (uint64_t element : expression->getElements())
      detail.add(element);
  } else if (const auto *macro = dyn_cast<DIMacro>(node)) {
    detail.add(macro->getMacinfoType(), macro->getLine());
  } else if (const auto *file = dyn_cast<DIMacroFile>(node)) {
    detail.add(file->getMacinfoType(), file->getLine());
  }
  if_a<DILayerLoc>(node, [&](auto *layer) { detail.add(layer->getLine(), layer->getColumn()); });
  return 0;
}

inline void describe_metadata(Session &session, Metadata *metadata) {
  Description &out = session.description;
  if (auto *string = dyn_cast<MDString>(metadata)) {
    out.kind = KIND_STRING;
    set_text(out, string->getString());
    return;
  }
  if (auto *list = dyn_cast<DIArgList>(metadata)) {
    out.kind = KIND_ARGUMENT_LIST;
    for (Metadata *argument : list->getArgs())
      session.add(ROLE_METADATA, session.ref(argument));
    return;
  }
  auto *node = cast<MDNode>(metadata);
  out.kind = KIND_NODE;
  out.code = classify(node);
  out.label = class_name(node);
  out.storage = node->isTemporary()  ? STORAGE_TEMPORARY
                : node->isDistinct() ? STORAGE_DISTINCT
                : node->isResolved() ? STORAGE_UNIQUED
                                     : STORAGE_UNRESOLVED;
  if (out.code != CODE_TUPLE) {
    Digest detail;
    out.fields[NODE_CLASS] = node->getMetadataID();
    out.fields[NODE_LINE] = digest_node(node, detail);
    out.fields[NODE_DETAIL] = detail.value;
  }
  if (auto *location = dyn_cast<DILocation>(node))
    out.fields[NODE_ATOM_GROUP] = static_cast<uint32_t>(OR_ZERO(*location, it.getAtomGroup()));
  for (const MDOperand &operand : node->operands())
    session.add(ROLE_METADATA, session.ref(operand.get()));
  // LLVM leaves out a null inlinedAt. The description keeps it, so that layers are always third.
  if (auto *location = dyn_cast<DILocation>(node))
    if (session.edges.size() == 2 && OR_ZERO(*location, it.getRawIRLayers()))
      session.edges.insert(session.edges.begin() + 1, {0, ROLE_METADATA, 0});
}

template <class Owner> void add_attachments(Session &session, const Owner *owner) {
  if (!owner->hasMetadata())
    return;
  session.attachments.clear();
  owner->getAllMetadata(session.attachments);
  for (auto [tag, node] : session.attachments)
    session.add(ROLE_ATTACHMENT, session.ref(node), tag);
}

template <class Record> void describe_record(Session &session, [[maybe_unused]] Record *record) {
  Description &out = session.description;
  out.kind = KIND_RECORD;
  auto add = [&](const Metadata *operand) { session.add(ROLE_METADATA, session.ref(operand)); };
  if_a<DbgLabelRecord>(record, [&](auto *label) {
    out.label = "#dbg_label";
    add(label->getRawLabel());
  });
  if_a<DbgVariableRecord>(record, [&](auto *variable) {
    out.label = variable->isDbgAssign()                      ? "#dbg_assign"
                : variable->isDbgDeclare()                   ? "#dbg_declare"
                : OR_ZERO(*variable, it.isDbgDeclareValue()) ? "#dbg_declare_value"
                                                             : "#dbg_value";
    out.fields[0] = static_cast<uint32_t>(variable->getType());
    add(variable->getRawLocation());
    add(variable->getRawVariable());
    add(variable->getRawExpression());
    if (variable->isDbgAssign()) {
      add(variable->getRawAssignID());
      add(variable->getRawAddress());
      add(variable->getRawAddressExpression());
    }
  });
  if constexpr (exists<Record>) {
    auto *marker = record->getMarker();
    out.parent = session.alive(marker) ? session.ref(marker->MarkedInstr) : 0;
    add(record->getDebugLoc().getAsMDNode());
  }
}

} // namespace irshake
