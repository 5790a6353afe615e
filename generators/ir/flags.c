#include "generators/ir/flags.h"

#include "core/module_flags.h"
#include "generators/ir/constants.h"
#include "generators/ir/emit.h"

enum { PLAIN_KEYS = 3, GLOBAL_KEY = PLAIN_KEYS, MAX_FLAGS = 16 };

typedef struct FlagList {
  unsigned nodes[MAX_FLAGS];
  unsigned count;
  unsigned last_list; // 1 plus the node of the latest Append flag's list, or 0
} FlagList;

static void add_flag(FlagList *flags, unsigned node) {
  flags->nodes[flags->count++] = node;
}

static unsigned new_list(Generator *gen, Type *type) {
  static const char *const lists[] = {"!{}", "!{$C}", "!{$C, !\"`x|y`\"}", "!{$<!{$C}$>, $C}",
                                      "distinct !{$C, !\"`x|y|z`\", $C}"};
  return gen_node(gen, RANDOM_ELEMENT(&gen->random, lists), type, type);
}

static void add_requirement(Generator *gen, FlagList *flags, unsigned key, const char *value_format,
                            unsigned value) {
  g_autofree char *format =
      g_strconcat("!{i32 $u, !\"`needs|wants`\", $<!{!\"k$u\", ", value_format, "}$>}", nullptr);
  add_flag(flags, gen_node(gen, format, FLAG_REQUIRE, key, value));
}

static void add_list_flag(Generator *gen, FlagList *flags, Behaviour behaviour, unsigned key) {
  unsigned list =
      flags->last_list && chance(gen, 20) ? flags->last_list - 1 : new_list(gen, gen->types->i32);
  flags->last_list = list + 1;
  if (chance(gen, 8))
    add_requirement(gen, flags, key, "!$u", list);
  add_flag(flags, gen_node(gen, "!{i32 $u, !\"k$u\", !$u}", behaviour, key, list));
}

static void add_plain_flag(Generator *gen, FlagList *flags, unsigned key) {
  static const Behaviour behaviours[] = {FLAG_ERROR,  FLAG_WARNING,       FLAG_OVERRIDE,
                                         FLAG_APPEND, FLAG_APPEND_UNIQUE, FLAG_MAX};
  Random outer = enter_family(gen, TOPIC_FLAG, departs(gen, 2) ? key + MAX_FLAGS : key);
  Behaviour behaviour = RANDOM_ELEMENT(&gen->random, behaviours);
  unsigned value = below(gen, 4);
  gen->random = outer;

  if (behaviour == FLAG_APPEND || behaviour == FLAG_APPEND_UNIQUE) {
    add_list_flag(gen, flags, behaviour, key);
    return;
  }
  if (chance(gen, 12))
    behaviour = FLAG_OVERRIDE;
  else if (behaviour == FLAG_MAX && chance(gen, 15))
    behaviour = FLAG_WARNING; // LLVM links a Warning flag with a Max flag
  if (behaviour == FLAG_WARNING || behaviour == FLAG_MAX || departs(gen, 10))
    value = below(gen, 4);
  // Where another module's value may win, a requirement can make the link fail.
  if (chance(gen, behaviour == FLAG_ERROR ? 40 : 8))
    add_requirement(gen, flags, key, "i32 $u", value);
  add_flag(flags, gen_node(gen, "!{i32 $u, !\"k$u\", i32 $u}", behaviour, key, value));
}

static bool is_function(const Symbol *symbol, const void *) {
  return symbol->kind == SYMBOL_FUNCTION && !symbol->changeable;
}

static void add_global_flags(Generator *gen, FlagList *flags) {
  Random outer = enter_family(gen, TOPIC_FLAG, GLOBAL_KEY);
  unsigned kind = below(gen, 3);
  gen->random = outer;
  if (kind == 0)
    add_flag(flags, gen_node(gen, "!{i32 $u, !\"global\", $C}", FLAG_WARNING, gen->types->bytes));
  else
    add_flag(flags, gen_node(gen, "!{i32 $u, !\"globals\", !$u}",
                             kind == 1 ? FLAG_APPEND : FLAG_APPEND_UNIQUE,
                             new_list(gen, gen->types->bytes)));

  const Symbol *caller = gen_find_symbol(gen, is_function, nullptr);
  const Symbol *callee = gen_find_symbol(gen, is_function, nullptr);
  if (caller && callee && chance(gen, 50))
    add_flag(flags, gen_node(gen, "!{i32 $u, !\"CG Profile\", $<!{$<!{$G, $G, i64 40}$>}$>}",
                             FLAG_APPEND, caller, callee));
}

void emit_module_flags(Generator *gen) {
  FlagList flags = {.count = 0};
  gen->place = PLACE_FLAG;
  if (gen->debug) {
    add_flag(&flags, gen_node(gen, "!{i32 $u, !\"Debug Info Version\", i32 3}", FLAG_WARNING));
    if (ACCEPTS(gen, ASSIGNMENTS) && USE(gen, DEBUG_ASSIGNMENTS, 70))
      add_flag(&flags,
               gen_node(gen, "!{i32 $u, !\"debug-info-assignment-tracking\", i1 true}", FLAG_MAX));
  }
  for (unsigned key = 0; key < PLAIN_KEYS; key++)
    if (USE(gen, MODULE_FLAGS, 60))
      add_plain_flag(gen, &flags, key);
  if (USE(gen, MODULE_FLAGS, 8)) // some of its values need more than 64 bits
    add_flag(&flags,
             gen_node(gen,
                      "!{i32 $u, !\"wide\", i128 `1|18446744073709551616|36893488147419103232`}",
                      FLAG_MAX));
  if (USE(gen, MODULE_FLAGS, 12))
    add_flag(&flags, gen_node(gen, "!{i32 $u, !\"float-abi\", !\"$s\"}", FLAG_ERROR,
                              departs(gen, 10) ? "soft" : "hard"));
  if (USE(gen, FLAG_GLOBALS, 80))
    add_global_flags(gen, &flags);
  if (ACCEPTS(gen, MIN_FLAGS) && USE(gen, MIN_FLAGS, 75))
    add_flag(&flags, gen_node(gen, "!{i32 $u, !\"least\", i32 `0|1|1|2`}",
                              chance(gen, 15) ? FLAG_WARNING : FLAG_MIN));
  gen->place = PLACE_DATA;
  if (flags.count == 0)
    return;
  emit(gen, "!llvm.module.flags = !{");
  for (unsigned i = 0; i < flags.count; i++)
    emit(gen, i ? ", !$u" : "!$u", flags.nodes[i]);
  emit(gen, "}\n");
}
