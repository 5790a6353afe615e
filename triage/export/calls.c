#include "triage/export/calls.h"

#include "core/model/world.h"
#include "triage/export/operands.h"

typedef struct Writer {
  Program *program;
  const Step *step;
  Demand demand;
} Writer;

#define WRITE(...) program_write(writer->program, __VA_ARGS__)
#define FORMAT(...) program_format(writer->program, __VA_ARGS__)

static bool has(const Writer *writer, Keyword keyword) {
  return step_has(writer->step, keyword);
}

static const char *at(const Writer *writer, unsigned index, const char *class) {
  return operand_as(writer->program, &writer->step->operands[index], class);
}

static const char *replacement(const Writer *writer, unsigned index) {
  return operand_replacement(writer->program, &writer->step->operands[index]);
}

static const char *name(const Writer *writer, unsigned index) {
  return operand_name(writer->program, &writer->step->operands[index]);
}

static const char *quoted_name(const Writer *writer, unsigned index) {
  return program_quote(writer->program, name(writer, index));
}

static Variable *variable(const Writer *writer, unsigned index) {
  return operand_variable(writer->program, &writer->step->operands[index]);
}

static const char *identifier(const Writer *writer, unsigned index) {
  return variable(writer, index)->identifier;
}

static Variable *declare(const Writer *writer, unsigned index, Holding holding) {
  return program_declare(writer->program, name(writer, index), holding);
}

// The index of a clause's first operand from `first` on, or the number of operands.
static unsigned find(const Writer *writer, Keyword clause, unsigned first) {
  while (first < writer->step->operand_count && writer->step->operands[first].clause != clause)
    first++;
  return first;
}

#define FOR_CLAUSE(index, clause, first, stride)                                                   \
  for (unsigned index = find(writer, clause, first); (index) < writer->step->operand_count;        \
       (index) = find(writer, clause, (index) + (stride)))

static const char *join(const Writer *writer, const char *list, const char *joint,
                        const char *item) {
  return FORMAT("%s%s%s", list, *list ? joint : "", item);
}

static void fill(const Writer *writer, const char *map, Keyword clause) {
  FOR_CLAUSE(i, clause, 0, 2)
  WRITE("%s[%s] = %s;", map, at(writer, i, "Value"), replacement(writer, i + 1));
}

// Opens a block, which the caller closes, and returns the step's map, filled.
static const char *open_map(const Writer *writer) {
  const char *map = "map";
  if (has(writer, KEYWORD_USING)) {
    map = identifier(writer, find(writer, KEYWORD_USING, 0));
  } else if (has(writer, KEYWORD_KEEP_MAP)) {
    map = declare(writer, find(writer, KEYWORD_KEEP_MAP, 0), HOLDS_MAP)->identifier;
    WRITE("ValueToValueMapTy %s;", map);
  }
  WRITE("{%s", has(writer, KEYWORD_USING) || has(writer, KEYWORD_KEEP_MAP)
                   ? ""
                   : "\nValueToValueMapTy map;");
  fill(writer, map, KEYWORD_MAP);
  return map;
}

// `failure` is an expression that makes the call. Nothing is promised of a module after a failed
// link, so that goes.
static void write_fallible(const Writer *writer, const char *failure, const Variable *lost) {
  if (writer->demand == DEMAND_SUCCESS)
    WRITE("check(!%s, \"the call succeeds\");", failure);
  else if (writer->demand == DEMAND_ERROR)
    WRITE("check(%s, \"the call reports an error\");", failure);
  else if (lost)
    WRITE("if (%s)\n  %s.reset();", failure, lost->identifier);
  else
    WRITE("%s;", failure);
}

void calls_discard_linker(Program *program, Variable *module) {
  if (module->linker)
    program_write(program, "%s.reset();", module->linker);
  module->linker = NULL;
}

void calls_release(Program *program, Variable *variable) {
  static const char *const endings[] = {[HOLDS_MODULE] = ".reset()",
                                        [HOLDS_HANDLE] = " = nullptr",
                                        [HOLDS_MAP] = ".clear()",
                                        [HOLDS_NODE] = ".reset()"};
  calls_discard_linker(program, variable);
  if (variable->temporary)
    program_write(program, "MDNode::deleteTemporary(cast<MDNode>(%s.get()));",
                  variable->identifier);
  if (variable->detached)
    program_write(program, "%s->deleteValue();", variable->identifier);
  program_write(program, "%s%s;", variable->identifier, endings[variable->holding]);
  variable->gone = true;
}

static void write_load(const Writer *writer) {
  const char *text = program_module_text(writer->program, name(writer, 0));
  Variable *module = declare(writer, 0, HOLDS_MODULE);
  module->lazy = has(writer, KEYWORD_LAZY);
  WRITE(module->lazy ? "auto %s = reloadLazily(parse(%s, context));"
                     : "auto %s = parse(%s, context);",
        module->identifier, text);
}

static void write_materialize(const Writer *writer) {
  variable(writer, 0)->lazy = false;
  write_fallible(writer, FORMAT("failed(%s->materializeAll())", identifier(writer, 0)), NULL);
}

static void write_new(const Writer *writer) {
  WRITE("auto %s = std::make_unique<Module>(\"\", context);",
        declare(writer, 0, HOLDS_MODULE)->identifier);
}

static void write_drop(const Writer *writer) {
  calls_release(writer->program, variable(writer, 0));
}

static void write_odr_types(const Writer *writer) {
  WRITE("context.enableDebugTypeODRUniquing();");
}

static const char *prepare_linker(const Writer *writer, bool mover) {
  Variable *destination = variable(writer, 0);
  if (has(writer, KEYWORD_FRESH) || destination->linker_is_mover != mover)
    calls_discard_linker(writer->program, destination);
  calls_discard_linker(writer->program, variable(writer, 1));
  variable(writer, 1)->gone = destination->may_be_lost = writer->program->links = true;
  if (!destination->linker) {
    destination->linker = program_identifier(writer->program, mover ? "mover" : "linker");
    destination->linker_is_mover = mover;
    WRITE("auto %s = std::make_unique<%s>(*%s);", destination->linker, mover ? "IRMover" : "Linker",
          destination->identifier);
  }
  return destination->linker;
}

static void write_link(const Writer *writer) {
  const char *flags = has(writer, KEYWORD_ONLY_NEEDED) ? "Linker::LinkOnlyNeeded" : "";
  if (has(writer, KEYWORD_OVERRIDE))
    flags = join(writer, flags, " | ", "Linker::OverrideFromSrc");
  if (has(writer, KEYWORD_INTERNALIZE))
    flags = FORMAT("%s, internalize", *flags ? flags : "Linker::None");
  write_fallible(writer,
                 FORMAT("%s->linkInModule(std::move(%s)%s%s)", prepare_linker(writer, false),
                        identifier(writer, 1), *flags ? ", " : "", flags),
                 variable(writer, 0));
  if (has(writer, KEYWORD_FRESH))
    calls_discard_linker(writer->program, variable(writer, 0));
}

static const char *list_symbols(const Writer *writer, Keyword clause, unsigned module) {
  const char *list = "";
  FOR_CLAUSE(i, clause, 2, 1)
  list =
      join(writer, list, ", ",
           operand_symbol(writer->program, &writer->step->operands[i], variable(writer, module)));
  return list;
}

static void write_move_globals(const Writer *writer) {
  const char *mover = prepare_linker(writer, true);
  const char *globals = program_identifier(writer->program, "moved");
  WRITE("std::vector<GlobalValue *> %s = {%s};", globals, list_symbols(writer, KEYWORD_NONE, 1));
  write_fallible(writer,
                 FORMAT("failed(%s->move(std::move(%s), %s, [](GlobalValue &, auto) {}, %s))",
                        mover, identifier(writer, 1), globals,
                        has(writer, KEYWORD_IMPORT) ? "true" : "false"),
                 variable(writer, 0));
}

static void write_move_module(const Writer *writer) {
  WRITE("#if LLVM_VERSION_MAJOR >= 20\n*%s = std::move(*%s);\n#else\n"
        "finish(77, \"SKIP: this release cannot move-assign a module\");\n#endif",
        identifier(writer, 1), identifier(writer, 0));
  variable(writer, 0)->lazy = true; // it can no more be read than a lazy one
}

static void write_clone_module(const Writer *writer) {
  const char *clone = declare(writer, 1, HOLDS_MODULE)->identifier;
  if (!writer->step->keywords)
    return WRITE("auto %s = CloneModule(*%s);", clone, identifier(writer, 0));
  WRITE("std::unique_ptr<Module> %s;", clone);
  const char *map = open_map(writer);
  if (has(writer, KEYWORD_WITHOUT))
    WRITE(
        "std::vector<const GlobalValue *> refused = {%s};\n"
        "%s = CloneModule(*%s, %s, [&](auto *global) { return !is_contained(refused, global); });",
        list_symbols(writer, KEYWORD_WITHOUT, 0), clone, identifier(writer, 0), map);
  else
    WRITE("%s = CloneModule(*%s, %s);", clone, identifier(writer, 0), map);
  WRITE("}");
}

static void write_round_trip(const Writer *writer) {
  WRITE("auto %s = %s(*%s);", declare(writer, 1, HOLDS_MODULE)->identifier,
        has(writer, KEYWORD_BITCODE) ? "throughBitcode" : "throughText", identifier(writer, 0));
}

static void write_clone_function(const Writer *writer) {
  const char *map = open_map(writer);
  WRITE("CloneFunction(%s, %s)->setName(%s);\n}", at(writer, 0, "Function"), map,
        quoted_name(writer, 1));
}

static void write_clone_into(const Writer *writer) {
  const char *map = open_map(writer);
  const char *module = identifier(writer, 1);
  bool retypes = has(writer, KEYWORD_RETYPE);
  unsigned types = find(writer, KEYWORD_RETYPE, 0);
  WRITE("Function *original = %s;", at(writer, 0, "Function"));
  if (retypes)
    WRITE("Retyper retyper(%s->getValueType(), %s->getValueType());",
          at(writer, types, "GlobalValue"), at(writer, types + 1, "GlobalValue"));
  WRITE("Function *clone = declareClone(original, *%s, %s, %s%s);", module, quoted_name(writer, 2),
        map, retypes ? ", &retyper" : "");
  const char *within = retypes || has(writer, KEYWORD_MAP) ? "GlobalChanges" : "LocalChangesOnly";
  const char *changes = FORMAT("CloneFunctionChangeType::%s", within);
  if (strcmp(operand_class(writer->program, writer->step->operands), "GlobalValue") != 0) {
    // Only the run can tell in which module a path ends.
    WRITE("bool across = original->getParent() != %s.get();\nif (across)\n"
          "  mapGlobalsByName(*original->getParent(), *%s, %s);",
          module, module, map);
    changes = FORMAT("across ? CloneFunctionChangeType::DifferentModule : %s", changes);
  } else if (variable(writer, 0) != variable(writer, 1)) {
    WRITE("mapGlobalsByName(*%s, *%s, %s);", identifier(writer, 0), module, map);
    changes = "CloneFunctionChangeType::DifferentModule";
  }
  WRITE("SmallVector<ReturnInst *, 4> returns;\n"
        "CloneFunctionInto(clone, original, %s, %s, returns%s);\n}",
        map, changes, retypes ? ", \"\", nullptr, &retyper" : "");
}

static void write_clone_block(const Writer *writer) {
  open_map(writer);
  WRITE("BasicBlock *original = %s;\n"
        "BasicBlock *clone = CloneBasicBlock(original, map, \"\", original->getParent());\n"
        "remapInstructionsInBlocks(SmallVector<BasicBlock *, 1>{clone}, map);",
        at(writer, 0, "BasicBlock"));
  if (has(writer, KEYWORD_REPLACE))
    WRITE("for (auto [from, to] : zip(*original, *clone))\n  from.replaceAllUsesWith(&to);\n"
          "original->replaceAllUsesWith(clone);\noriginal->eraseFromParent();");
  WRITE("}");
}

static void write_inline(const Writer *writer) {
  const char *info = program_identifier(writer->program, "info");
  WRITE("InlineFunctionInfo %s;", info);
  const char *call = FORMAT("InlineFunction(*%s, %s)", at(writer, 0, "CallBase"), info);
  if (writer->demand == DEMAND_SUCCESS)
    WRITE("check(%s.isSuccess(), \"the call is inlined\");", call);
  else
    write_fallible(writer, writer->demand ? FORMAT("!%s.isSuccess()", call) : call, NULL);
}

static void write_rauw(const Writer *writer) {
  WRITE("%s->replaceAllUsesWith(%s);", at(writer, 0, "Value"), replacement(writer, 1));
}

static void write_replace_if(const Writer *writer) {
  WRITE("{\nValue *replacement = %s;", replacement(writer, 1));
  if (has(writer, KEYWORD_IN))
    WRITE("Function *scope = %s;", at(writer, 2, "Function"));
  WRITE("%s->replaceUsesWithIf(replacement, [&](Use &use) {\n%s\n});\n}", at(writer, 0, "Value"),
        has(writer, KEYWORD_IN)
            ? "auto *user = dyn_cast<Instruction>(use.getUser());\n"
              "return user && user != replacement && user->getFunction() == scope;"
            : "return use.getUser() != replacement;");
}

static void write_erase(const Writer *writer) {
  const char *class = operand_class(writer->program, writer->step->operands);
  if (strcmp(class, "GlobalValue") == 0)
    WRITE("%s->removeDeadConstantUsers();", at(writer, 0, class));
  if (strcmp(class, "GlobalValue") == 0 || strcmp(class, "Instruction") == 0)
    WRITE("%s->eraseFromParent();", at(writer, 0, class));
  else
    WRITE("eraseValue(%s);", at(writer, 0, "Value"));
}

static void write_delete_body(const Writer *writer) {
  WRITE("%s->deleteBody();", at(writer, 0, "Function"));
}

static void write_sweep(const Writer *writer) {
  WRITE("%s->removeDeadConstantUsers();", at(writer, 0, "Constant"));
}

static void write_hold(const Writer *writer) {
  const char *class = has(writer, KEYWORD_WEAK)        ? "WeakVH"
                      : has(writer, KEYWORD_TRACKING)  ? "TrackingVH<Value>"
                      : has(writer, KEYWORD_ASSERTING) ? "AssertingVH<Value>"
                      : has(writer, KEYWORD_CALLBACK)  ? "CountingHandle"
                                                       : "WeakTrackingVH";
  WRITE("%s %s(%s);", class, declare(writer, 0, HOLDS_HANDLE)->identifier, at(writer, 1, "Value"));
}

static void write_release(const Writer *writer) {
  write_drop(writer);
}

static void write_map_new(const Writer *writer) {
  Variable *map = declare(writer, 0, HOLDS_MAP);
  map->function_keys = has(writer, KEYWORD_FUNCTION_KEYS) && !has(writer, KEYWORD_NO_FOLLOW);
  WRITE("%s %s;",
        has(writer, KEYWORD_NO_FOLLOW) ? "ValueMap<Value *, WeakTrackingVH, NoFollow>"
        : map->function_keys           ? "ValueMap<Function *, WeakTrackingVH>"
        : has(writer, KEYWORD_RAW)     ? "DenseMap<Value *, Value *>"
                                       : "ValueToValueMapTy",
        map->identifier);
}

static void write_map_set(const Writer *writer) {
  WRITE("%s[%s] = %s;", identifier(writer, 0),
        at(writer, 1, variable(writer, 0)->function_keys ? "Function" : "Value"),
        replacement(writer, 2));
}

// Opens a block, and returns the arguments that follow the first of MapValue and its like.
static const char *open_mapper(const Writer *writer, const char *flags) {
  static const struct {
    Keyword keyword;
    const char *flag;
  } known[] = {{KEYWORD_NO_MODULE_CHANGES, "RF_NoModuleLevelChanges"},
               {KEYWORD_IGNORE_MISSING_LOCALS, "RF_IgnoreMissingLocals"},
               {KEYWORD_REUSE_DISTINCT, "RF_ReuseAndMutateDistinctMDs"},
               {KEYWORD_NULL_MISSING_GLOBALS, "RF_NullMapMissingGlobalValues"}};
  for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
    if (has(writer, known[i].keyword))
      flags = join(writer, flags, " | ", known[i].flag);
  const char *map = open_map(writer);
  if (!has(writer, KEYWORD_MATERIALIZE))
    return *flags ? FORMAT("%s, %s", map, flags) : map;
  WRITE("ListMaterializer materializer;");
  fill(writer, "materializer.values", KEYWORD_MATERIALIZE);
  return FORMAT("%s, %s, nullptr, &materializer", map, *flags ? flags : "RF_None");
}

static void write_map_value(const Writer *writer) {
  const char *handle = declare(writer, 0, HOLDS_HANDLE)->identifier;
  WRITE("WeakTrackingVH %s;", handle);
  const char *arguments = open_mapper(writer, "");
  WRITE("%s = MapValue(%s, %s);\n}", handle, at(writer, 1, "Value"), arguments);
}

static void write_map_metadata(const Writer *writer) {
  const char *held = declare(writer, 0, HOLDS_NODE)->identifier;
  WRITE("TrackingMDRef %s;", held);
  const char *arguments = open_mapper(writer, "");
  WRITE("%s.reset(MapMetadata(%s, %s));\n}", held, at(writer, 1, "Metadata"), arguments);
}

static void write_remap(const Writer *writer) {
  const char *arguments = open_mapper(writer, "RF_IgnoreMissingLocals");
  WRITE("RemapFunction(*%s, %s);\n}", at(writer, 0, "Function"), arguments);
}

static void hold_node(const Writer *writer, const char *node, bool temporary) {
  Variable *held = declare(writer, 0, HOLDS_NODE);
  held->temporary = temporary;
  WRITE("TrackingMDRef %s(%s%s);", held->identifier, node, temporary ? ".release()" : "");
}

static const char *make_tuple(const Writer *writer, const char *factory) {
  const char *operands = "";
  FOR_CLAUSE(i, KEYWORD_NONE, 1, 1)
  operands = join(writer, operands, ", ", at(writer, i, "Metadata"));
  // Without the type, two operands might be taken for the ends of a range.
  return FORMAT("MDTuple::%s(context, std::vector<Metadata *>{%s})", factory, operands);
}

static void write_md_node(const Writer *writer) {
  hold_node(writer, make_tuple(writer, has(writer, KEYWORD_DISTINCT) ? "getDistinct" : "get"),
            false);
}

static void write_md_temp(const Writer *writer) {
  hold_node(writer, make_tuple(writer, "getTemporary"), true);
}

static void write_md_clone(const Writer *writer) {
  hold_node(writer, FORMAT("%s->clone()", at(writer, 1, "MDNode")), true);
}

static void write_md_set(const Writer *writer) {
  WRITE("%s->replaceOperandWith(%u, %s);", at(writer, 0, "MDNode"),
        (unsigned)g_ascii_strtoull(name(writer, 1), NULL, 10), at(writer, 2, "Metadata"));
}

static void write_md_attach(const Writer *writer) {
  const char *class = operand_class(writer->program, writer->step->operands);
  const char *arguments = FORMAT("%s, %s", quoted_name(writer, 1), at(writer, 2, "MDNode"));
  if (strcmp(class, "GlobalValue") == 0 || strcmp(class, "Instruction") == 0)
    WRITE("%s->setMetadata(%s);", at(writer, 0, *class == 'G' ? "GlobalObject" : class), arguments);
  else
    WRITE("attach(%s, %s);", at(writer, 0, "Value"), arguments);
}

static void write_md_name(const Writer *writer) {
  WRITE("%s->getOrInsertNamedMetadata(%s)->addOperand(%s);", identifier(writer, 0),
        quoted_name(writer, 1), at(writer, 2, "MDNode"));
}

static const char *take_temporary(const Writer *writer) {
  variable(writer, 0)->temporary = false;
  return FORMAT("TempMDNode(%s)", at(writer, 0, "MDNode"));
}

static void write_md_replace(const Writer *writer) {
  WRITE("%s->replaceAllUsesWith(%s);", take_temporary(writer), at(writer, 1, "MDNode"));
}

static void write_md_finish(const Writer *writer) {
  WRITE("MDNode::replaceWith%s(%s);",
        has(writer, KEYWORD_UNIQUED)    ? "Uniqued"
        : has(writer, KEYWORD_DISTINCT) ? "Distinct"
                                        : "Permanent",
        take_temporary(writer));
}

static void write_md_resolve(const Writer *writer) {
  WRITE("%s->resolveCycles();", at(writer, 0, "MDNode"));
}

static void write_clone_instruction(const Writer *writer) {
  Variable *clone = declare(writer, 0, HOLDS_HANDLE);
  clone->detached = true;
  WRITE("WeakTrackingVH %s(%s->clone());", clone->identifier, at(writer, 1, "Instruction"));
}

static void write_insert(const Writer *writer) {
  variable(writer, 0)->detached = false;
  WRITE("insertBefore(%s, %s);", at(writer, 0, "Instruction"), at(writer, 1, "Instruction"));
}

static void write_replace_operand(const Writer *writer) {
  WRITE("%s->replaceUsesOfWith(%s, %s);", at(writer, 0, "User"), at(writer, 1, "Value"),
        replacement(writer, 2));
}

static const char *quoted_text(const Writer *writer, unsigned index) {
  g_autofree char *text = step_read_text(&writer->step->operands[index]);
  return program_quote(writer->program, text);
}

static void write_passes(const Writer *writer) {
  const char *plugins = "";
  FOR_CLAUSE(i, KEYWORD_PLUGIN, 2, 1)
  plugins = join(writer, plugins, ", ", quoted_text(writer, i));
  WRITE("runPasses(*%s, %s, {%s});", identifier(writer, 0), quoted_text(writer, 1), plugins);
}

static void write_extract(const Writer *writer) {
  WRITE("{\nBasicBlock *block = %s;\nFunction &function = *block->getParent();\n"
        "DominatorTree dominators(function);\nSmallVector<BasicBlock *, 8> region = {block};",
        at(writer, 0, "BasicBlock"));
  if (has(writer, KEYWORD_DOMINATED))
    WRITE("dominators.getDescendants(block, region);");
  WRITE("CodeExtractor extractor(region, &dominators%s);\n"
        "extractor.extractCodeRegion(CodeExtractorAnalysisCache(function));\n}",
        has(writer, KEYWORD_AGGREGATE) ? ", /*AggregateArgs=*/true" : "");
}

static void write_split(const Writer *writer) {
  const char *parts = program_identifier(writer->program, "parts");
  WRITE("std::vector<std::unique_ptr<Module>> %s;\n"
        "SplitModule(*%s, 2, [&](auto part) { %s.push_back(std::move(part)); }%s);",
        parts, identifier(writer, 0), parts,
        has(writer, KEYWORD_KEEP_LOCALS) ? ", /*PreserveLocals=*/true" : "");
  WRITE("auto %s = std::move(%s[%d]);\n%s.clear();", declare(writer, 1, HOLDS_MODULE)->identifier,
        parts, has(writer, KEYWORD_SECOND), parts);
}

// Whether the step may change the module. What a slot holds may belong to any.
static bool may_change(const Writer *writer, const Variable *module) {
  bool may = step_has_effect(writer->step->kind, SPOILS_ALL_LINKERS);
  for (unsigned i = 0; i < writer->step->operand_count && !may; i++) {
    const StepOperand *word = &writer->step->operands[i];
    size_t length = strlen(module->name);
    may = (word->type != OPERAND_NEW_SLOT && strchr("$!", *word->text)) ||
          (strncmp(word->text, module->name, length) == 0 &&
           (word->length == length || word->text[length] == ':'));
  }
  return may;
}

void calls_write(Program *program, const char *line, Demand demand) {
  static void (*const writers[])(const Writer *) = {
#define STEP(ID, name, syntax, model, ...) write_##model,
      STEP_TABLE(STEP)
#undef STEP
  };
  Step step;
  step_parse(line, &step, NULL);
  const Writer writer = {program, &step, demand};
  for (unsigned i = 0; i < program->variables->len && !step_has_effect(step.kind, KEEPS_LINKERS);
       i++)
    if (may_change(&writer, program->variables->pdata[i]))
      calls_discard_linker(program, program->variables->pdata[i]);
  writers[step.kind](&writer);
}
