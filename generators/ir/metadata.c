#include "generators/ir/metadata.h"

#include "generators/ir/body.h"
#include "generators/ir/constants.h"
#include "generators/ir/debug_info.h"
#include "generators/ir/emit.h"

enum { FAMILY_NODES = 4, MAX_NODE_DEPTH = 2 };

// The nodes being written, innermost first. Naming one of them closes a cycle.
typedef struct OpenNode {
  unsigned number, depth;
  const struct OpenNode *parent;
} OpenNode;

static unsigned new_node(Generator *gen, const OpenNode *parent);

void emit_metadata_constant(Generator *gen) {
  Type *type = chance(gen, 70) ? gen->types->bytes : gen_data_type(gen);
  emit_family_constant(gen, type, PLACE_METADATA);
}

static unsigned recent_node(Generator *gen) {
  return gen->recent_nodes[random_below(&gen->own, MIN(gen->recent_node_count, RECENT_NODES))];
}

static void emit_node_operand(Generator *gen, const OpenNode *node) {
  unsigned kind = below(gen, 100);
  if (kind < 45) {
    emit_metadata_constant(gen);
  } else if (kind < 60 && HAS(gen, METADATA_CYCLES)) {
    while (node->parent && chance(gen, 70))
      node = node->parent;
    emit(gen, "!$u", node->number);
  } else if (kind < 78 && node->depth < MAX_NODE_DEPTH) {
    emit(gen, "!$u", new_node(gen, node));
  } else if (gen->recent_node_count && departs(gen, 25)) {
    emit(gen, "!$u", recent_node(gen));
  } else {
    emit(gen, "`!\"x\"|!\"y\"|i32 1|null`");
  }
}

static void emit_node_body(Generator *gen, const OpenNode *node) {
  if (chance(gen, 20))
    emit(gen, "distinct ");
  if (USE(gen, DEBUG_TEMPLATE_VALUES, 40)) {
    emit_template_value(gen);
    return;
  }
  bool generic = USE(gen, DEBUG_INFO, 6);
  emit(gen, generic ? "!GenericDINode(tag: DW_TAG_entry_point, operands: {" : "!{");
  unsigned count = chance(gen, 5) ? 0 : 1 + below(gen, 3 - MIN(node->depth, 1));
  for (unsigned i = 0; i < count; i++) {
    emit_separator(gen, i);
    emit_node_operand(gen, node);
  }
  // LLVM stores the operands in a separate allocation if there are 16 or more.
  for (unsigned left = count && chance(gen, 3) ? 14 : 0; left > 0; left--)
    emit(gen, ", null");
  emit(gen, generic ? "})" : "}");
}

static unsigned new_node(Generator *gen, const OpenNode *parent) {
  OpenNode node = {gen_reserve_node(gen), parent ? parent->depth + 1 : 0, parent};
  size_t start = gen->out->len;
  emit_node_body(gen, &node);
  gen_move_to_node(gen, node.number, start);
  gen->recent_nodes[gen->recent_node_count++ % RECENT_NODES] = node.number;
  return node.number;
}

void emit_node(Generator *gen) {
  if (gen->recent_node_count && chance(gen, 40)) {
    emit(gen, "!$u", recent_node(gen));
    return;
  }
  Random outer = chance(gen, 70) ? enter_family(gen, TOPIC_NODE, below(gen, FAMILY_NODES))
                                 : enter_stream(gen, random_next(&gen->random));
  emit(gen, "!$u", new_node(gen, nullptr));
  gen->random = outer;
}

void emit_named_metadata(Generator *gen) {
  static const char *const names[] = {"notes", "more", "odd\\20name"};
  if (!HAS(gen, NAMED_METADATA))
    return;
  for (unsigned i = 0; i < 2U + HAS(gen, ODD_NAMES); i++) {
    if (!chance(gen, i == 0 ? 90 : 35))
      continue;
    emit(gen, "!$s = !{", names[i]);
    unsigned count = chance(gen, 4) ? 0 : 1 + below(gen, 3 + gen->size / 8);
    for (unsigned j = 0; j < count; j++) {
      emit_separator(gen, j);
      emit_node(gen);
    }
    emit(gen, "}\n");
  }
  if (chance(gen, 10))
    emit(gen, "!llvm.ident = !{$<!{!\"`one|two`\"}$>}\n");
}

static Symbol *find_for_metadata(Generator *gen, SymbolFilter *accepts, const void *context) {
  if (!HAS(gen, METADATA_GLOBALS))
    return nullptr;
  Place outer = gen->place;
  gen->place = PLACE_METADATA;
  Symbol *symbol = gen_find_symbol(gen, accepts, context);
  gen->place = outer;
  return symbol;
}

// Accepts an object that no link can turn into `global` itself.
static bool is_other_object(const Symbol *symbol, const void *global) {
  return symbol != global && symbol->solid && !symbol->target;
}

static void emit_known_global_attachments(Generator *gen, const Symbol *symbol,
                                          const char *separator) {
  for (unsigned left = chance(gen, 35) ? 1 + below(gen, 2) : 0; left > 0; left--)
    emit(gen, "$s!type $<!{i64 `0|8`, `!\"A\"|!\"B\"`}$>", separator);
  bool is_implicit = symbol->kind == SYMBOL_FUNCTION || chance(gen, 40);
  const Symbol *other =
      symbol->defined && (is_implicit || symbol->kind == SYMBOL_VARIABLE) && chance(gen, 55)
          ? find_for_metadata(gen, is_other_object, symbol)
          : nullptr;
  if (other)
    emit(gen, "$s!$s $<!{$G}$>", separator, is_implicit ? "implicit.ref" : "associated", other);
  if (symbol->defined && chance(gen, 12))
    emit(gen, "$s!guid $<!{i64 `1|2`}$>", separator);
  if (chance(gen, 10))
    emit(gen,
         symbol->kind == SYMBOL_FUNCTION ? "$s!callgraph $<!{!\"`f|g`.generalized\"}$>"
                                         : "$s!elf_section_properties $<!{i32 1, i32 `0|8`}$>",
         separator);
  if (!chance(gen, 40))
    return;
  if (symbol->kind == SYMBOL_FUNCTION && symbol->defined)
    emit(gen, " !prof $<!{!\"function_entry_count\", i64 `0|10|1000`}$>");
  else if (symbol->kind == SYMBOL_FUNCTION && symbol->type->count)
    emit(gen, " !callback $<!{$<!{i64 0, i1 false}$>}$>");
  else if (symbol->kind == SYMBOL_VARIABLE && !symbol->defined)
    emit(gen, ", !absolute_symbol $<!{i64 0, i64 256}$>");
}

void emit_global_attachments(Generator *gen, const Symbol *symbol, const char *separator) {
  if (symbol->defined ? USE(gen, ATTACHMENTS, 40) : USE(gen, DECLARATION_ATTACHMENTS, 80)) {
    emit(gen, "$s!note $n", separator);
    if (chance(gen, 20)) // a global may have several of one kind
      emit(gen, "$s!`note|tag` $n", separator);
  }
  if (HAS(gen, KNOWN_ATTACHMENTS) && (symbol->defined || HAS(gen, DECLARATION_ATTACHMENTS)))
    emit_known_global_attachments(gen, symbol, separator);
}

unsigned gen_alias_scope_list(Generator *gen) {
  Body *body = gen->body;
  if (!body->has_alias_scopes) {
    // Scopes are told apart either by a name, which modules share, or by naming themselves.
    bool named = chance(gen, 30);
    unsigned domain = gen_reserve_node(gen);
    const char *disjoint = ACCEPTS(gen, PLAIN_SCOPE_DOMAINS) ? ""
                           : chance(gen, 50)                 ? ", i1 true"
                                                             : ", i1 false";
    if (named)
      gen_define_node(gen, domain, "!{!\"domain\"$s}", disjoint);
    else
      gen_define_node(gen, domain, "distinct !{!$u$s}", domain, disjoint);
    for (unsigned i = 0; i < G_N_ELEMENTS(body->alias_scope_lists); i++) {
      unsigned scope = gen_reserve_node(gen);
      gen_define_node(gen, scope, named ? "!{!\"scope$u\", !$u}" : "distinct !{!$u, !$u}",
                      named ? i : scope, domain);
      body->alias_scope_lists[i] = gen_node(gen, "!{!$u}", scope);
    }
    body->has_alias_scopes = true;
  }
  return RANDOM_ELEMENT(&gen->random, body->alias_scope_lists);
}

// For anything that touches memory.
static void emit_memory_attachments(Generator *gen) {
  if (USE(gen, ALIAS_SCOPES, 45))
    emit(gen, ", !alias.scope !$u", gen_alias_scope_list(gen));
  if (USE(gen, ALIAS_SCOPES, 45))
    emit(gen, ", !noalias !$u", gen_alias_scope_list(gen));
  if (gen->body->has_access_group && chance(gen, 60))
    emit(gen, ", !llvm.access.group !$u", gen->body->access_group);
}

void emit_access_attachments(Generator *gen, const Type *loaded) {
  emit_memory_attachments(gen);
  if (USE(gen, KNOWN_ATTACHMENTS, 35)) {
    unsigned type = gen_node(gen, "!{!\"`int|long`\", $<!{!\"root\"}$>, i64 0}");
    emit(gen, ", !tbaa $<!{!$u, !$u, i64 0}$>", type, type);
  }
  if (USE(gen, KNOWN_ATTACHMENTS, 12)) // the number is that of the pointer operand
    emit(gen, ", !mem.cache_hint $<!{i32 $u, $<!{!\"level\", i32 `1|2`}$>}$>", loaded ? 0 : 1);
  if (!USE(gen, KNOWN_ATTACHMENTS, 45))
    return;
  if (!loaded)
    emit(gen, ", !nontemporal $<!{i32 1}$>");
  else if (loaded->kind == TYPE_INTEGER)
    emit(gen, ", !range $<!{$t 0, $t `2|9`}$>", loaded, loaded);
  else if (loaded->kind == TYPE_FLOAT && chance(gen, 50))
    emit(gen, ", !nofpclass $<!{i32 `3|519`}$>");
  else if (loaded->kind == TYPE_POINTER && chance(gen, 50))
    emit(gen, ", !`align|dereferenceable` $<!{i64 8}$>");
  else
    emit(gen, ", !$s $<!{}$>", loaded->kind == TYPE_POINTER ? "nonnull" : "invariant.load");
}

void emit_call_attachments(Generator *gen, bool direct) {
  static const char *const attachments[] = {
      ", !prof $<!{!\"branch_weights\", i32 `5|700`}$>",
      ", !prof $<!{!\"VP\", i32 0, i64 90, i64 1234, i64 60}$>",
      ", !annotation $<!{!\"`x|y`\"}$>",
      ", !callsite $<!{i64 `1|2`}$>",
      ", !memprof $<!{$<!{$<!{i64 1, i64 2}$>, !\"cold\"}$>}$>, !callsite $<!{i64 1}$>",
  };
  emit_memory_attachments(gen);
  if (!HAS(gen, KNOWN_ATTACHMENTS))
    return;
  if (chance(gen, 45))
    EMIT_ONE_OF(gen, attachments);
  const Symbol *callee = direct ? nullptr : find_for_metadata(gen, gen_stays_function, nullptr);
  if (callee)
    emit(gen, ", !callees $<!{$G}$>", callee);
  if (!direct && chance(gen, 40))
    emit_option(gen, ACCEPTS(gen, CALLEE_TYPE_WITH_OFFSET)
                         ? ", !callee_type $<!{$<!{i64 0, !\"f.generalized\"}$>}$>"
                         : "{CALLEE_TYPE_ALONE}, !callee_type $<!{$<!{!\"f.generalized\"}$>}$>");
  const Symbol *inlined =
      chance(gen, 15) ? find_for_metadata(gen, gen_stays_function, nullptr) : nullptr;
  if (inlined)
    emit(gen, ", !inline_history $<!{$G}$>", inlined);
  if (gen->body->scope_count && chance(gen, 15))
    emit(gen, ", !heapallocsite $d");
  if (gen->body->scope_count && !direct && chance(gen, 25))
    emit(gen, ", !call_target $<!DISubprogram(name: \"target\", type: !$u, spFlags: 0)$>",
         gen->debug->signature);
}

void emit_branch_weights(Generator *gen, unsigned successors) {
  if (!USE(gen, KNOWN_ATTACHMENTS, 50))
    return;
  size_t start = gen->out->len;
  emit(gen, "!{!\"branch_weights\"");
  while (successors--)
    emit(gen, ", i32 `1|30`");
  emit(gen, "}");
  emit(gen, ", !prof !$u", gen_move_to_new_node(gen, start));
}

void emit_loop_attachment(Generator *gen) {
  const Body *body = gen->body;
  if (!(body->scope_count || HAS(gen, KNOWN_ATTACHMENTS)) || chance(gen, 15))
    return;
  unsigned loop = gen_reserve_node(gen);
  size_t start = gen->out->len;
  emit(gen, "distinct !{!$u", loop);
  for (unsigned left = body->scope_count ? 1 + below(gen, 2) : 0; left > 0; left--)
    emit(gen, ", !$u", gen_loop_location(gen));
  if (body->has_access_group)
    emit(gen, ", $<!{!\"llvm.loop.parallel_accesses\", !$u}$>", body->access_group);
  else if (chance(gen, 50))
    emit(gen, ", $<!{!\"llvm.loop.`mustprogress|unroll.disable`\"}$>");
  if (body->scope_count && chance(gen, 15))
    emit(gen, ", $<!{!\"llvm.loop.unroll.followup_all\", !$u}$>", gen_loop_location(gen));
  emit(gen, "}");
  gen_move_to_node(gen, loop, start);
  emit(gen, ", !llvm.loop !$u", loop);
}
