#include "generators/ir/debug_info.h"

#include "generators/ir/emit.h"

void gen_begin_debug_info(Generator *gen, DebugInfo *debug) {
  if (!USE(gen, DEBUG_INFO, 90))
    return;
  *debug = (DebugInfo){.unit_count = HAS(gen, DEBUG_UNITS) ? MAX_UNITS : 1};
  gen->debug = debug;
  debug->records = ACCEPTS(gen, DEBUG_RECORDS) && chance(gen, 60);
  debug->key_instructions = ACCEPTS(gen, KEY_INSTRUCTIONS) && chance(gen, 25);
  for (unsigned i = 0; i < debug->unit_count; i++)
    debug->units[i].node = gen_reserve_node(gen);
  debug->file = gen_node(gen, "!DIFile(filename: \"`a|a|b`.c\", directory: \"\")");
  debug->integer =
      gen_node(gen,
               ACCEPTS(gen, SCOPED_BASIC_TYPES) && chance(gen, 20)
                   ? "!DIBasicType(name: \"int\", size: 32, file: !$u, line: `1|2`, scope: !$u)"
                   : "!DIBasicType(name: \"int\", size: 32)",
               debug->file, debug->file);
  debug->signature = gen_node(gen, "!DISubroutineType(types: !{null})");
}

static Unit *choose_unit(Generator *gen) {
  return &gen->debug->units[below(gen, gen->debug->unit_count)];
}

static void emit_unit_lists(Generator *gen, const Unit *unit) {
  const DebugInfo *debug = gen->debug;
  if (USE(gen, DEBUG_ODR_TYPES, 75)) {
    unsigned index = below(gen, ODR_TYPES), type = gen_odr_type(gen, index);
    emit(gen, ", $s: $<!{!$u}$>", debug->odr_types[index].is_enum ? "enums" : "retainedTypes",
         type);
  } else if (chance(gen, 15)) {
    emit(gen, ", retainedTypes: $<!{$d}$>");
  }
  for (unsigned i = 0; i < unit->global_count; i++)
    emit(gen, i ? ", !$u" : ", globals: !{!$u", unit->globals[i]);
  if (unit->global_count)
    emit(gen, "}");
  if (USE(gen, DEBUG_UNITS, 25))
    emit(gen,
         ", imports: $<!{$<!DIImportedEntity(tag: DW_TAG_imported_module, scope: !$u, entity: "
         "$<!DINamespace(name: \"n\", scope: null)$>)$>}$>",
         unit->node);
  if (USE(gen, DEBUG_UNITS, 10))
    emit(gen, ", macros: $<!{$<!DIMacro(type: DW_MACINFO_define, name: \"M\")$>}$>");
}

void emit_debug_units(Generator *gen) {
  const DebugInfo *debug = gen->debug;
  if (!debug)
    return;
  emit(gen, "!llvm.dbg.cu = !{");
  for (unsigned i = 0; i < debug->unit_count; i++) {
    const Unit *unit = &debug->units[i];
    emit(gen, i ? ", !$u" : "!$u", unit->node);
    size_t start = gen->out->len;
    emit(gen,
         "distinct !DICompileUnit(language: DW_LANG_`C99|C_plus_plus`, file: !$u, emissionKind: "
         "`FullDebug|FullDebug|FullDebug|LineTablesOnly``|||{LANGUAGE_DIALECTS}, dialect: "
         "DW_LLVM_LANG_DIALECT_simt`",
         debug->file);
    emit_unit_lists(gen, unit);
    emit(gen, ")");
    gen_move_to_node(gen, unit->node, start);
  }
  emit(gen, "}\n");
}

static unsigned new_global_variable(Generator *gen, unsigned index, unsigned scope) {
  size_t start = gen->out->len;
  emit(gen, "distinct !DIGlobalVariable(name: \"g$u\", scope: !$u, type: $d, isDefinition: true",
       index, scope);
  emit_template_parameters(gen);
  emit(gen, ")");
  return gen_node(gen, "!DIGlobalVariableExpression(var: !$u, expr: !DIExpression())",
                  gen_move_to_new_node(gen, start));
}

void emit_variable_debug_info(Generator *gen, const Symbol *variable) {
  DebugInfo *debug = gen->debug;
  if (!debug || !variable->defined || !USE(gen, DEBUG_VARIABLES, 50))
    return;
  if (debug->retained_static) {
    emit(gen, ", !dbg !$u", debug->retained_static);
    debug->retained_static = 0;
    return;
  }
  Unit *unit = choose_unit(gen);
  bool is_static_local = debug->subprogram_count && chance(gen, 25);
  unsigned node = new_global_variable(gen, variable->index,
                                      is_static_local ? debug->subprograms[0].node : unit->node);
  if (unit->global_count < LISTED_GLOBALS &&
      (!is_static_local || ACCEPTS(gen, LISTED_STATIC_LOCALS)))
    unit->globals[unit->global_count++] = node;
  emit(gen, ", !dbg !$u", node);
}

void emit_declaration_debug_info(Generator *gen, const Symbol *function) {
  if (gen->debug && USE(gen, DECLARATION_ATTACHMENTS, 50))
    emit(gen, " !dbg $<!DISubprogram(name: \"f$u\", type: !$u, spFlags: 0)$>", function->index,
         gen->debug->signature);
}

// Gives the scope a variable and perhaps a label.
static void add_variables(Generator *gen, Scope *scope) {
  if (chance(gen, 15))
    scope->local_type = gen_node(
        gen,
        "`|distinct `!DICompositeType(tag: DW_TAG_class_type, name: \"L\", scope: !$u, size: 64)",
        scope->node);
  if (scope->local_type)
    scope->variable = gen_node(gen, "!DILocalVariable(name: \"w\", scope: !$u, type: !$u)",
                               scope->node, scope->local_type);
  else
    scope->variable =
        gen_node(gen, "!DILocalVariable(name: \"v\", scope: !$u, type: $d)", scope->node);
  scope->has_label = chance(gen, 20);
  if (scope->has_label)
    scope->label = gen_node(gen, "!DILabel(scope: !$u, name: \"l\", file: !$u, line: 1)",
                            scope->node, gen->debug->file);
}

static void emit_retained_nodes(Generator *gen, const Scope *scope) {
  emit(gen, ", retainedNodes: !{!$u", scope->variable);
  if (scope->has_label)
    emit(gen, ", !$u", scope->label);
  if (ACCEPTS(gen, LOCAL_IMPORTS) && chance(gen, 15))
    emit(gen, ", $<!DIImportedEntity(tag: DW_TAG_imported_declaration, scope: !$u, entity: $d)$>",
         scope->node);
  if (ACCEPTS(gen, RETAINED_LOCAL_TYPES)) {
    if (scope->local_type)
      emit(gen, ", !$u", scope->local_type);
    if (chance(gen, 20)) {
      gen->debug->retained_static = new_global_variable(gen, gen->symbol_count, scope->node);
      emit(gen, ", !$u", gen->debug->retained_static);
    }
  }
  emit(gen, "}");
}

// Defines a subprogram, and returns its innermost scope.
static Scope new_subprogram(Generator *gen, unsigned subprogram) {
  DebugInfo *debug = gen->debug;
  Scope scope = {.node = subprogram};
  if (chance(gen, 50))
    scope.node = gen_node(gen, "distinct !DILexicalBlock(scope: !$u)", scope.node);
  if (chance(gen, 12))
    scope.node = gen_node(gen, "!DILexicalBlockFile(scope: !$u, discriminator: 2)", scope.node);
  if (HAS(gen, DEBUG_VARIABLES))
    add_variables(gen, &scope);

  size_t start = gen->out->len;
  emit(gen, "distinct !DISubprogram(name: \"`f|g`\", type: !$u, spFlags: DISPFlagDefinition",
       debug->signature);
  emit(gen, ", unit: !$u", choose_unit(gen)->node);
  if (USE(gen, DEBUG_ODR_TYPES, 40)) {
    unsigned index = below(gen, ODR_TYPES), owner = gen_odr_type(gen, index);
    if (debug->odr_types[index].has_method)
      emit(gen, ", scope: !$u, declaration: !$u", owner, debug->odr_types[index].method);
  }
  emit_template_parameters(gen);
  if (USE(gen, DEBUG_VARIABLES, 60))
    emit_retained_nodes(gen, &scope);
  emit(gen, debug->key_instructions ? ", keyInstructions: true)" : ")");
  gen_move_to_node(gen, subprogram, start);
  debug->subprograms[debug->subprogram_count++ % RECENT_SUBPROGRAMS] = scope;
  return scope;
}

static unsigned new_location(Generator *gen, const Scope *scope, const char *storage) {
  size_t start = gen->out->len;
  emit(gen, "$s!DILocation(line: `1|2|3`, scope: !$u", storage, scope->node);
  if (scope->inlined)
    emit(gen, ", inlinedAt: !$u", scope->inlined_at);
  if (chance(gen, 20))
    emit(gen, "`, column: 7|, isImplicitCode: true`");
  if (ACCEPTS(gen, LOCATION_LAYERS) && USE(gen, DEBUG_LAYERS, 50))
    emit(gen,
         ", irlayers: $<!DILayerLocList($<!DILayerLoc(line: `1|2`, column: `0|3`, file: !$u, kind: "
         "\"`a|b`\")$>)$>",
         gen->debug->file);
  emit(gen, gen->debug->key_instructions && chance(gen, 60) ? ", atomGroup: `1|2`, atomRank: `1|2`)"
                                                            : ")");
  return gen_move_to_new_node(gen, start);
}

// Returns the scope of a new or a recent subprogram, as if inlined into the current function.
static Scope new_inlined_scope(Generator *gen) {
  const DebugInfo *debug = gen->debug;
  const Body *body = gen->body;
  Scope scope =
      debug->subprogram_count > 1 && chance(gen, 50)
          ? debug->subprograms[below(gen, MIN(debug->subprogram_count, RECENT_SUBPROGRAMS))]
          : new_subprogram(gen, gen_reserve_node(gen));
  const Scope *caller = &body->scopes[below(gen, body->scope_count)];
  scope.inlined_at = new_location(gen, caller, chance(gen, 70) ? "distinct " : "");
  scope.inlined = true;
  return scope;
}

static void add_scope(Generator *gen, Scope scope) {
  scope.location = new_location(gen, &scope, "");
  gen->body->scopes[gen->body->scope_count++] = scope;
}

void emit_subprogram(Generator *gen) {
  if (!gen->debug || chance(gen, 15))
    return;
  unsigned subprogram = gen_reserve_node(gen);
  add_scope(gen, new_subprogram(gen, subprogram));
  if (gen->body->function->type->count && USE(gen, DEBUG_VARIABLES, 25))
    add_scope(gen, (Scope){.node = subprogram,
                           .variable = gen_node(
                               gen, "!DILocalVariable(arg: 1, scope: !$u, type: $d)", subprogram)});
  for (unsigned percent = 70;
       gen->body->scope_count < MAX_SCOPES && USE(gen, DEBUG_INLINED_SCOPES, percent); percent = 20)
    add_scope(gen, new_inlined_scope(gen));
  emit(gen, " !dbg !$u", subprogram);
}

static Scope *choose_scope(Generator *gen) {
  return &gen->body->scopes[below(gen, gen->body->scope_count)];
}

unsigned gen_location(Generator *gen) {
  Scope *scope = choose_scope(gen);
  if (chance(gen, 12))
    scope->location = new_location(gen, scope, "");
  return scope->location;
}

unsigned gen_loop_location(Generator *gen) {
  if (!USE(gen, DEBUG_INLINED_SCOPES, 40))
    return gen_location(gen);
  Scope scope = new_inlined_scope(gen);
  return new_location(gen, &scope, "");
}

static bool use_variable(Generator *gen, unsigned percent) {
  return gen->body->scope_count && USE(gen, DEBUG_VARIABLES, percent);
}

// A record and a call of an intrinsic differ only in how they start, separate and end.
static void start_record(Generator *gen, const char *kind, unsigned operands) {
  static const char all_operands[] = "metadata, metadata, metadata, metadata, metadata, metadata";
  gen->place = PLACE_METADATA;
  if (gen->debug->records) {
    emit(gen, "    #dbg_$s(", kind);
    return;
  }
  gen_declare(gen, "void @llvm.dbg.$s($s)", kind,
              all_operands + (6 - operands) * (sizeof "metadata, " - 1));
  emit(gen, "  call void @llvm.dbg.$s(metadata ", kind);
}

static const char *record_separator(const Generator *gen) {
  return gen->debug->records ? ", " : ", metadata ";
}

static void end_record(Generator *gen, const Scope *scope) {
  emit(gen, gen->debug->records ? ", !$u)\n" : "), !dbg !$u\n", scope->location);
  gen->place = PLACE_CODE;
}

static void emit_variable(Generator *gen, const Scope *scope, const char *expression) {
  emit(gen, "$s!$u$s!DIExpression(", record_separator(gen), scope->variable, record_separator(gen));
  emit(gen, expression);
  emit(gen, ")");
}

void emit_variable_value(Generator *gen) {
  if (!use_variable(gen, 35))
    return;
  const Scope *scope = choose_scope(gen);
  if (scope->has_label && chance(gen, 50)) {
    start_record(gen, "label", 1);
    emit(gen, "!$u", scope->label);
    end_record(gen, scope);
    return;
  }
  Type *type = chance(gen, 30) ? gen->types->bytes : gen_value_type(gen);
  start_record(gen, "value", 3);
  if (chance(gen, 25)) {
    emit(gen, "!DIArgList($O, $O)", type, chance(gen, 50) ? type : gen->types->bytes);
    emit_variable(gen, scope,
                  "DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value");
  } else {
    emit(gen, chance(gen, 95) ? "$O" : "!{}", type);
    emit_variable(gen, scope, "`|||DW_OP_deref|DW_OP_LLVM_fragment, 0, 8`");
  }
  end_record(gen, scope);
}

void emit_variable_address(Generator *gen, const Local *slot) {
  if (!use_variable(gen, 50))
    return;
  const Scope *scope = choose_scope(gen);
  bool by_value = gen->debug->records && ACCEPTS(gen, DECLARED_VALUES) && chance(gen, 15);
  start_record(gen, by_value ? "declare_value" : "declare", 3);
  emit(gen, "$V", slot);
  emit_variable(gen, scope, "");
  end_record(gen, scope);
}

void emit_assignment_end(Generator *gen, Local *result, const Local *slot) {
  if (!ACCEPTS(gen, ASSIGNMENTS) || !HAS(gen, DEBUG_ASSIGNMENTS) || !use_variable(gen, 85)) {
    emit_instruction_end(gen, result, false);
    return;
  }
  unsigned assignment = gen_node(gen, "distinct !DIAssignID()");
  emit(gen, ", !DIAssignID !$u", assignment);
  emit_instruction_end(gen, result, false);
  const Scope *scope = choose_scope(gen);
  const char *separator = record_separator(gen);
  start_record(gen, "assign", 6);
  emit(gen, "$O", gen_value_type(gen));
  emit_variable(gen, scope, "");
  emit(gen, "$s!$u$s$V$s!DIExpression()", separator, assignment, separator, slot, separator);
  end_record(gen, scope);
}
