#include "generators/ir/globals.h"

#include "generators/ir/attributes.h"
#include "generators/ir/constants.h"
#include "generators/ir/control_flow.h"
#include "generators/ir/debug_info.h"
#include "generators/ir/emit.h"
#include "generators/ir/metadata.h"

#include <limits.h>

void emit_comdats(Generator *gen) {
  for (unsigned i = 0; i < gen->symbol_count; i++) {
    const Symbol *symbol = &gen->symbols[i];
    if (symbol->comdat_kind)
      emit(gen, "$$$s = comdat $s\n", symbol->name, symbol->comdat_kind);
  }
}

// Whether a name gets DLL storage instead of a visibility. Most modules of a family agree on this.
static bool crosses_libraries(Generator *gen, const Symbol *symbol) {
  Random outer = enter_family(gen, TOPIC_PROPERTIES, symbol->index);
  bool crosses = chance(gen, 25);
  gen->random = outer;
  return crosses != departs(gen, 20);
}

static void emit_linkage(Generator *gen, const Symbol *symbol) {
  static const char *const linkages[] = {
      [LINKAGE_EXTERNAL] = "",
      [LINKAGE_INTERNAL] = "internal ",
      [LINKAGE_PRIVATE] = "private ",
      [LINKAGE_WEAK] = "weak ",
      [LINKAGE_WEAK_ODR] = "weak_odr ",
      [LINKAGE_LINKONCE] = "linkonce ",
      [LINKAGE_LINKONCE_ODR] = "linkonce_odr ",
      [LINKAGE_AVAILABLE_EXTERNALLY] = "available_externally ",
      [LINKAGE_COMMON] = "common ",
      [LINKAGE_EXTERN_WEAK] = "extern_weak ",
  };
  if (symbol->kind == SYMBOL_VARIABLE && !symbol->defined && symbol->linkage == LINKAGE_EXTERNAL)
    emit(gen, "external ");
  emit(gen, linkages[symbol->linkage]);
  if (!is_local(symbol) && USE(gen, SYMBOL_PROPERTIES, 60)) {
    if (!crosses_libraries(gen, symbol))
      emit(gen, "`dso_local |hidden |protected `");
    else if (symbol->kind != SYMBOL_IFUNC)
      emit(gen, symbol->defined && symbol->linkage != LINKAGE_AVAILABLE_EXTERNALLY ? "dllexport "
                                                                                   : "dllimport ");
  }
  if (symbol->per_thread)
    emit(gen, "thread_local`||(localdynamic)|(initialexec)|(localexec)` ");
}

static void emit_property(Generator *gen, unsigned percent, const char *option) {
  if (USE(gen, SYMBOL_PROPERTIES, percent))
    emit_option(gen, option);
}

// All that stands before the keyword of a variable, alias or ifunc.
static void emit_line_start(Generator *gen, const Symbol *symbol) {
  emit(gen, "$g = ", symbol);
  emit_linkage(gen, symbol);
  emit_property(gen, 40, "`|local_`unnamed_addr ");
}

static void emit_comdat(Generator *gen, const Symbol *symbol, const char *separator) {
  if (symbol->comdat)
    emit(gen, symbol->comdat == symbol ? "$scomdat" : "$scomdat($$$s)", separator,
         symbol->comdat->name);
}

// Front ends pool their literals as local constants without an identity, many of them equal.
static void emit_literal(Generator *gen, const Symbol *variable) {
  emit(gen, "$g = ", variable);
  emit_linkage(gen, variable);
  emit(gen, "unnamed_addr constant $t zeroinitializer`|, align 1|, align 4|, align 16`\n",
       variable->type);
}

static void emit_variable(Generator *gen, const Symbol *variable) {
  if (is_local(variable) && !variable->comdat && !variable->pointer->count &&
      USE(gen, SYMBOL_PROPERTIES, 40))
    return emit_literal(gen, variable);
  bool common = variable->linkage == LINKAGE_COMMON;
  emit_line_start(gen, variable);
  if (variable->pointer->count)
    emit(gen, "addrspace(1) ");
  emit_property(gen, 15, "externally_initialized ");
  emit(gen, !common && chance(gen, 25) ? "constant " : "global ");
  if (variable->defined && !common)
    emit_family_constant(gen, variable->type, PLACE_DATA);
  else
    emit(gen, common ? "$t zeroinitializer" : "$t", variable->type);
  if (USE(gen, SYMBOL_PROPERTIES, 30)) // LLVM 20 allows no section with sanitize_memtag
    emit(gen, "`, section \"one\"|, section \"two\"|{SANITIZER_FLAGS}, sanitize_memtag`");
  emit_property(gen, 15, ", partition \"`p|q`\"");
  emit_property(gen, 15, "{CODE_MODEL}, code_model \"`small|large`\"");
  emit_property(
      gen, 15,
      "{SANITIZER_FLAGS}, `no_sanitize_address|no_sanitize_hwaddress|sanitize_address_dyninit`");
  emit_comdat(gen, variable, ", ");
  emit_property(gen, 45, ", align `1|4|16|64`");
  emit_variable_debug_info(gen, variable);
  emit_global_attachments(gen, variable, ", ");
  if (USE(gen, ATTRIBUTES, 25))
    emit(gen, " \"`key|bss-section`\"=\"`a|b`\"");
  emit(gen, "\n");
}

static void emit_indirect_symbol(Generator *gen, const Symbol *symbol) {
  emit_line_start(gen, symbol);
  if (symbol->kind == SYMBOL_IFUNC) {
    emit(gen, "ifunc $t, $G", symbol->type, symbol->target);
  } else {
    emit(gen, "alias $t, $t ", symbol->type, symbol->pointer);
    if (!is_callable(symbol) && USE(gen, CONSTANT_EXPRESSIONS, 40))
      emit_address_within(gen, symbol->target, symbol->pointer);
    else
      emit_address(gen, symbol->target, symbol->pointer);
  }
  emit_property(gen, 20, ", partition \"`p|q`\"");
  if (symbol->kind == SYMBOL_IFUNC && ACCEPTS(gen, IFUNC_ATTACHMENTS) && USE(gen, ATTACHMENTS, 40))
    emit(gen, ", !note $n");
  emit(gen, "\n");
}

static void emit_signature(Generator *gen, const Symbol *function) {
  const Type *signature = function->type;
  emit_linkage(gen, function);
  emit(gen, signature->convention);
  emit_result_attributes(gen, signature);
  emit(gen, "$t $g(", signature->element, function);
  for (unsigned i = 0; i < signature->count; i++) {
    emit_separator(gen, i);
    emit_parameter_type(gen, signature, i);
    if (function->defined)
      emit_argument(gen, signature->members[i]);
  }
  if (signature->variadic)
    emit(gen, signature->count ? ", ..." : "...");
  emit(gen, ")");
}

static void emit_function_data(Generator *gen, const Symbol *function, const char *keyword) {
  if ((function->defined ? HAS(gen, FUNCTION_DATA) : HAS(gen, DECLARATION_DATA)) &&
      chance(gen, 50)) {
    emit(gen, keyword);
    emit_family_constant(gen, chance(gen, 60) ? gen->types->bytes : gen_data_type(gen), PLACE_DATA);
  }
}

static void emit_function_header(Generator *gen, const Symbol *function) {
  emit_signature(gen, function);
  emit_property(gen, 40, " `|local_`unnamed_addr");
  if (function->pointer->count)
    emit(gen, " addrspace(1)");
  emit_function_attributes(gen, function);
  emit_property(gen, 25, " section \"`one|two`\"");
  emit_property(gen, 15, " partition \"`p|q`\"");
  emit_comdat(gen, function, " ");
  emit_property(gen, 30, " align `2|16`");
  emit_property(gen, 20, "{PREFERRED_ALIGNMENT} prefalign(`16|64`)");
  emit_property(gen, 20, " gc \"`shadow-stack|shadow-stack|erlang`\"");
  emit_function_data(gen, function, " prefix ");
  emit_function_data(gen, function, " prologue ");
}

static void emit_declaration(Generator *gen, const Symbol *function) {
  emit(gen, "declare");
  emit_declaration_debug_info(gen, function);
  emit_global_attachments(gen, function, " ");
  emit(gen, " ");
  emit_function_header(gen, function);
  emit(gen, "\n");
}

static void emit_definition(Generator *gen, Symbol *function) {
  Body body;
  gen_begin_body(gen, &body, function);
  emit(gen, "define ");
  emit_function_header(gen, function);
  function->written = true;
  emit_personality(gen);
  emit_subprogram(gen);
  emit_global_attachments(gen, function, " ");
  emit(gen, " {\n");
  emit_blocks(gen);
  emit(gen, "}\n");
  gen_end_body(gen);
}

void emit_symbols(Generator *gen) {
  for (unsigned i = 0; i < gen->symbol_count; i++) {
    Symbol *symbol = &gen->symbols[i];
    if (symbol->kind == SYMBOL_VARIABLE)
      emit_variable(gen, symbol);
    else if (symbol->target)
      emit_indirect_symbol(gen, symbol);
    else if (symbol->defined)
      emit_definition(gen, symbol);
    else
      emit_declaration(gen, symbol);
    symbol->written = true;
  }
}

static bool is_listable(const Symbol *symbol, const void *) {
  return !symbol->unnamed && !symbol->maybe_ifunc;
}

static bool is_listable_member(const Symbol *symbol, const void *unused) {
  return symbol->comdat && is_listable(symbol, unused);
}

static bool may_become_ifunc(const Symbol *symbol, const void *) {
  return symbol->maybe_ifunc && symbol->kind != SYMBOL_IFUNC;
}

// Chooses a symbol for llvm.used or a constructor's key, often a comdat's member as in real code.
static const Symbol *choose_listed(Generator *gen) {
  const Symbol *symbol = USE(gen, IFUNCS, 20) ? gen_find_symbol(gen, may_become_ifunc, nullptr)
                         : chance(gen, 50)    ? gen_find_symbol(gen, is_listable_member, nullptr)
                                              : nullptr;
  return symbol ? symbol : gen_find_symbol(gen, is_listable, nullptr);
}

static void emit_used(Generator *gen, const char *name) {
  const Symbol *members[3];
  unsigned count = 0;
  for (unsigned left = 1 + below(gen, G_N_ELEMENTS(members)); left > 0; left--)
    if ((members[count] = choose_listed(gen)))
      count++;
  if (count == 0)
    return;
  emit(gen, "@llvm.$s = appending global [$u x $P] [", name, count);
  for (unsigned i = 0; i < count; i++) {
    emit_separator(gen, i);
    emit(gen, "$P ");
    emit_address(gen, members[i], gen->types->bytes);
  }
  emit(gen, "], section \"llvm.metadata\"\n");
}

static void emit_constructors(Generator *gen, const char *name) {
  Type *callee = gen_pointer(gen, gen->types->action);
  unsigned count = 1 + below(gen, 2);
  emit(gen, "@llvm.global_$s = appending global [$u x { i32, $t, $P }] [", name, count, callee);
  for (unsigned i = 0; i < count; i++) {
    const Symbol *function = gen_find_symbol(gen, gen_stays_function, nullptr);
    const Symbol *key = chance(gen, 65) ? choose_listed(gen) : nullptr;
    emit_separator(gen, i);
    emit(gen, "{ i32, $t, $P } { i32 `1|65535`, $t ", callee, callee);
    emit_address(gen, function, callee);
    emit(gen, ", $P ");
    emit_address(gen, key, gen->types->bytes);
    emit(gen, " }");
  }
  emit(gen, "]\n");
}

// The parts of an appending array must agree in all but their length and elements. Now and then a
// part differs in exactly one property, so that each of the linker's checks is tested alone.
typedef enum ArrayProperty {
  ARRAY_ELEMENT,
  ARRAY_CONSTANT,
  ARRAY_HIDDEN,
  ARRAY_UNNAMED,
  ARRAY_FAR,
  ARRAY_SECTION,
  ARRAY_ALIGNED,
  ARRAY_PROPERTY_COUNT
} ArrayProperty;

static void emit_own_array(Generator *gen) {
  bool plain = !HAS(gen, SYMBOL_PROPERTIES);
  const bool possible[ARRAY_PROPERTY_COUNT] = {
      true, true, !plain, !plain, HAS(gen, ADDRESS_SPACES), !plain, !plain};
  unsigned odd = departs(gen, plain ? 5 : 20) ? below(gen, ARRAY_PROPERTY_COUNT) : UINT_MAX;
  bool has[ARRAY_PROPERTY_COUNT];
  Random outer = enter_family(gen, TOPIC_APPENDING, 0);
  for (unsigned i = 0; i < ARRAY_PROPERTY_COUNT; i++)
    has[i] = possible[i] && chance(gen, i == ARRAY_ELEMENT ? 60 : 30) != (i == odd);
  Type *element = has[ARRAY_ELEMENT] ? gen_data_type(gen) : gen->types->bytes;
  gen->random = outer;

  unsigned count = below(gen, 4);
  const char *space = has[ARRAY_FAR] ? " addrspace(1)" : "";
  emit(gen, "@list = appending$s$s$s $s [$u x $t] [", has[ARRAY_HIDDEN] ? " hidden" : "",
       has[ARRAY_UNNAMED] ? " unnamed_addr" : "", space,
       has[ARRAY_CONSTANT] ? "constant" : "global", count, element);
  for (unsigned i = 0; i < count; i++) {
    emit_separator(gen, i);
    emit_family_constant(gen, element, PLACE_DATA);
  }
  emit(gen, "]$s$s", has[ARRAY_SECTION] ? ", section \"lists\"" : "",
       has[ARRAY_ALIGNED] ? ", align 8" : "");
  if (USE(gen, ATTACHMENTS, 25))
    emit(gen, ", !note $n");
  emit(gen, "\n");
  size_t start = gen->out->len;
  if (ACCEPTS(gen, OPAQUE_POINTERS))
    emit(gen, "ptr$s @list", space);
  else
    emit(gen, "[$u x $t]$s* @list", count, element, space);
  g_autofree char *address = g_strndup(gen->out->str + start, gen->out->len - start);
  gen->out->len = start;
  if (chance(gen, 30))
    emit(gen, "@list_$u = global $s\n", gen->tag, address);
  if (HAS(gen, NAMED_METADATA) && USE(gen, METADATA_GLOBALS, 25))
    emit(gen, "!lists = !{$<!{$s}$>, $<!{$s, null}$>}\n", address, address);
}

// Writes @list, which is an appending array in the rest of the family, as a declaration or as
// another kind of global.
static void emit_array_namesake(Generator *gen) {
  bool clashes = HAS(gen, KIND_CLASHES);
  bool is_function = clashes && departs(gen, 50);
  emit(gen, is_function ? "declare void @list()\n"
            : clashes   ? "@list = `external global i8|weak global i8 0`\n"
                        : "@list = external global i8\n");
  const char *typed_pointer = is_function ? "void ()*" : "i8*";
  emit(gen, "@list_$u = global $s @list\n", gen->tag,
       ACCEPTS(gen, OPAQUE_POINTERS) ? "ptr" : typed_pointer);
}

void emit_appending_arrays(Generator *gen) {
  if (HAS(gen, APPENDING) && departs(gen, HAS(gen, KIND_CLASHES) ? 30 : 8))
    emit_array_namesake(gen);
  else if (USE(gen, APPENDING, 75))
    emit_own_array(gen);
  if (USE(gen, APPENDING, 65))
    emit_used(gen, "used");
  if (USE(gen, APPENDING, 20))
    emit_used(gen, "compiler.used");
  if (USE(gen, CONSTRUCTORS, 85))
    emit_constructors(gen, "ctors");
  if (USE(gen, CONSTRUCTORS, 20))
    emit_constructors(gen, "dtors");
}
