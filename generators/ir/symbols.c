#include "generators/ir/symbols.h"

#include "generators/ir/emit.h"

#include <string.h>

enum {
  LETTERS = 26,
  SEARCH_LIMIT = 24,
  // Each module and each name draws a turn. A module defines a shared name strongly only if their
  // turns are equal, so two modules seldom clash.
  TURNS = 6,
  FIRST_INDIRECT_NAME = 1 << 24, // the names from here on may be aliases and ifuncs
  FIRST_RESOLVER_NAME = 2 << 24,
  ALL_PLACES = (1 << PLACE_CODE) | (1 << PLACE_DATA) | (1 << PLACE_METADATA) | (1 << PLACE_FLAG),
};

// What the family decided for a name.
typedef struct Name {
  bool callable, per_thread, odd, changeable, solid;
  Type *type;
  unsigned address_space, turn;
  const char *comdat_kind; // NULL unless it leads a comdat
  bool joins_comdat;
  bool lazy, tentative; // the modules tend to agree on linkonce, or on common
  bool varies_in_size;  // modules give it different types, so that a comdat has sizes to compare
} Name;

typedef struct Planner {
  Generator *gen;
  unsigned turn, unnamed_count;
  Symbol *leader; // of the latest comdat
} Planner;

static Symbol *search(Generator *gen, unsigned places, SymbolFilter *accepts, const void *context) {
  unsigned at = below(gen, gen->symbol_count);
  for (unsigned left = MIN(gen->symbol_count, SEARCH_LIMIT); left > 0; left--) {
    Symbol *symbol = &gen->symbols[at];
    if ((symbol->places & places) && (!accepts || accepts(symbol, context)))
      return symbol;
    at = at + 1 < gen->symbol_count ? at + 1 : 0;
  }
  return nullptr;
}

Symbol *gen_find_symbol(Generator *gen, SymbolFilter *accepts, const void *context) {
  return search(gen, 1U << gen->place, accepts, context);
}

bool gen_stays_function(const Symbol *symbol, const void *) {
  return symbol->kind == SYMBOL_FUNCTION && !symbol->changeable &&
         (symbol->index < FIRST_INDIRECT_NAME || !symbol->shared);
}

static Type *choose_type(Generator *gen, bool callable) {
  if (callable)
    return gen_signature(gen);
  if (gen->types->handle && chance(gen, 25))
    return gen->types->handle;
  if (chance(gen, 45))
    return gen->types->palette[gen->types->palette_count - 1];
  return gen_data_type(gen);
}

static const char *choose_comdat_kind(Generator *gen, bool callable) {
  static const char *const by_data[] = {"largest",  "largest",    "largest",       "largest",
                                        "samesize", "exactmatch", "nodeduplicate", "nodeduplicate"};
  if (!USE(gen, COMDAT_KINDS, callable ? 15 : 80))
    return "any";
  return callable ? "nodeduplicate" : RANDOM_ELEMENT(&gen->random, by_data);
}

static bool has_clashes(const Generator *gen) {
  return HAS(gen, TYPE_CLASHES) || HAS(gen, KIND_CLASHES) || HAS(gen, ADDRESS_SPACE_CLASHES);
}

static Name decide_name(Generator *gen, unsigned index) {
  Random outer = enter_family(gen, TOPIC_NAME, index);
  Name name = {};
  bool indirect = index >= FIRST_INDIRECT_NAME;
  if (indirect)
    name.callable = (HAS(gen, IFUNCS) && index % 2 == 0) || !HAS(gen, ALIASES) || chance(gen, 40);
  else // the first names are mixed evenly, so that the smallest module has both kinds
    name.callable = index < 4 ? index == 1 || index == 2 : chance(gen, 50);
  name.type = choose_type(gen, name.callable);
  // An ifunc is in its resolver's address space, which typed pointers make hard to spell.
  name.address_space =
      (ACCEPTS(gen, IFUNC_ADDRESS_SPACES) || !(indirect && name.callable && HAS(gen, IFUNCS))) &&
      USE(gen, ADDRESS_SPACES, 35);
  name.per_thread = !name.callable && USE(gen, THREAD_LOCALS, 50);
  name.odd = USE(gen, ODD_NAMES, 50);
  name.changeable = !indirect && has_clashes(gen) && chance(gen, 50);
  name.solid = !indirect && !name.changeable && chance(gen, 65);
  name.turn = below(gen, TURNS);
  if (!indirect && USE(gen, COMDATS, index == 0 ? 70 : 25))
    name.comdat_kind = choose_comdat_kind(gen, name.callable);
  name.varies_in_size = name.comdat_kind && !name.callable &&
                        chance(gen, strcmp(name.comdat_kind, "largest") == 0 ? 85 : 15);
  name.lazy = chance(gen, 30);
  name.tentative = chance(gen, 20);
  name.joins_comdat = USE(gen, COMDATS, 60);
  gen->random = outer;
  return name;
}

static void depart_from_name(Generator *gen, Name *name) {
  if (!name->per_thread && !name->comdat_kind && USE(gen, KIND_CLASHES, 40)) {
    name->callable = !name->callable;
    name->type = choose_type(gen, name->callable);
  }
  if (USE(gen, TYPE_CLASHES, 60))
    name->type = choose_type(gen, name->callable);
  if (USE(gen, ADDRESS_SPACE_CLASHES, 40))
    name->address_space = !name->address_space;
}

static void spell_name(Generator *gen, Symbol *symbol, bool odd, bool own) {
  static const char *const odd_starts[] = {"\"a b", "\"\\01", "\"\\22<&\\5C", "\"\\FF\\0A", "\"7"};
  unsigned index = symbol->index;
  size_t start = gen->out->len;
  bool quoted = odd && index % 3 != 1;
  if (quoted)
    emit(gen, odd_starts[(index + gen->plan.family_seed) % G_N_ELEMENTS(odd_starts)]);
  if (index >= FIRST_RESOLVER_NAME)
    emit(gen, "r$u", index - FIRST_RESOLVER_NAME);
  else if (index >= FIRST_INDIRECT_NAME)
    emit(gen, "x$u", index - FIRST_INDIRECT_NAME);
  else if (odd && !quoted) // like the names that LLVM makes up for clashing locals
    emit(gen, "a.$u", index);
  else if (index < LETTERS)
    emit(gen, (char[]){(char)('a' + index), '\0'});
  else
    emit(gen, "s$u", index);
  if (own)
    emit(gen, "_$u", gen->tag);
  if (quoted)
    emit(gen, "\"");
  size_t length = gen->out->len - start;
  memcpy(symbol->name, gen->out->str + start, length);
  symbol->name[length] = '\0';
  gen->out->len = start;
}

static Linkage choose_local_linkage(Generator *gen) {
  return USE(gen, LINKAGES, 40) ? LINKAGE_PRIVATE : LINKAGE_INTERNAL;
}

// A linkage under which several modules may define the name.
static Linkage choose_yielding_linkage(Generator *gen, const Symbol *symbol, const Name *name) {
  bool object = symbol->kind == SYMBOL_VARIABLE || symbol->kind == SYMBOL_FUNCTION;
  if (symbol->kind == SYMBOL_VARIABLE && name->tentative && !name->comdat_kind && chance(gen, 70))
    return LINKAGE_COMMON;
  if (object && !name->solid && !name->comdat_kind && chance(gen, 35))
    return LINKAGE_AVAILABLE_EXTERNALLY;
  if (symbol->kind == SYMBOL_VARIABLE && !name->comdat_kind && chance(gen, 15))
    return LINKAGE_COMMON;
  if (name->lazy && chance(gen, 80))
    return (Linkage)(LINKAGE_LINKONCE + below(gen, 2));
  return (Linkage)(LINKAGE_WEAK + below(gen, 4));
}

// Returns whether the definition needs a name that no other module uses.
static bool choose_linkage(Planner *planner, Symbol *symbol, const Name *name) {
  Generator *gen = planner->gen;
  if (!symbol->defined) {
    symbol->linkage = USE(gen, LINKAGES, 20) ? LINKAGE_EXTERN_WEAK : LINKAGE_EXTERNAL;
    return false;
  }
  if (symbol->behind_alias)
    return true;
  if (name->turn == planner->turn && chance(gen, 85))
    return false;
  if (name->comdat_kind && chance(gen, 88)) {
    // Without weak linkages, the comdat alone keeps the definitions from clashing.
    if (HAS(gen, LINKAGES))
      symbol->linkage = choose_yielding_linkage(gen, symbol, name);
    return false;
  }
  if (planner->leader && !symbol->target && USE(gen, COMDAT_LOCALS, 40)) {
    symbol->linkage = choose_local_linkage(gen);
    return false;
  }
  if (USE(gen, LINKAGES, 55)) {
    symbol->linkage = choose_yielding_linkage(gen, symbol, name);
    return false;
  }
  if (chance(gen, 55))
    return true;
  symbol->linkage = choose_local_linkage(gen);
  return false;
}

static void choose_comdat(Planner *planner, Symbol *symbol, const Name *name) {
  Generator *gen = planner->gen;
  if (!HAS(gen, COMDATS) || !symbol->defined || symbol->target || symbol->behind_alias ||
      symbol->linkage >= LINKAGE_AVAILABLE_EXTERNALLY ||
      (is_local(symbol) && !HAS(gen, COMDAT_LOCALS)))
    return;
  if (name->comdat_kind && !symbol->unnamed && symbol->linkage != LINKAGE_PRIVATE) {
    symbol->comdat_kind =
        chance(gen, 4) ? choose_comdat_kind(gen, name->callable) : name->comdat_kind;
    symbol->comdat = planner->leader = symbol;
  } else if (symbol->shared ? name->joins_comdat && chance(gen, 85) : chance(gen, 70)) {
    symbol->comdat = planner->leader;
  }
}

// Some symbols stay unused, so that they can be erased, or are known only to metadata.
static unsigned choose_places(Generator *gen) {
  if (chance(gen, 84))
    return ALL_PLACES;
  return chance(gen, 60) ? (1 << PLACE_METADATA) | (1 << PLACE_FLAG) : 0;
}

static bool takes_blocks(const Generator *gen) {
  return HAS(gen, BLOCKADDRESS_IN_CODE) || HAS(gen, BLOCKADDRESS_IN_DATA) ||
         HAS(gen, BLOCKADDRESS_IN_METADATA);
}

static Symbol *add_symbol(Planner *planner, unsigned index, const Name *name, Symbol draft) {
  Generator *gen = planner->gen;
  Symbol *symbol = &gen->symbols[gen->symbol_count++];
  *symbol = draft;
  symbol->index = index;
  symbol->type = name->type;
  symbol->pointer = gen_pointer_in(gen, name->type, name->address_space);
  symbol->per_thread = name->per_thread;
  symbol->places = choose_places(gen);
  bool own = choose_linkage(planner, symbol, name);
  // Older parsers confuse a numbered function with one whose block was named in advance.
  bool needs_name = symbol->kind == SYMBOL_FUNCTION && takes_blocks(gen) &&
                    !ACCEPTS(gen, EARLY_NUMBERED_BLOCK_ADDRESS);
  symbol->unnamed = (own || is_local(symbol)) && !needs_name && USE(gen, UNNAMED_GLOBALS, 65);
  if (symbol->unnamed)
    g_snprintf(symbol->name, MAX_NAME, "%u", planner->unnamed_count++);
  else
    spell_name(gen, symbol, name->odd, own);
  symbol->shared = !own && !is_local(symbol);
  symbol->changeable = symbol->shared && name->changeable && HAS(gen, KIND_CLASHES);
  symbol->maybe_ifunc =
      symbol->kind == SYMBOL_IFUNC ||
      (symbol->shared && name->callable && index >= FIRST_INDIRECT_NAME && HAS(gen, IFUNCS));
  symbol->solid = symbol->shared ? name->solid : symbol->kind != SYMBOL_IFUNC;
  choose_comdat(planner, symbol, name);
  if (symbol->kind == SYMBOL_FUNCTION && symbol->defined) {
    symbol->strictfp = USE(gen, STRICTFP, 45);
    // A block's address means nothing once another module's body has replaced the function's.
    symbol->block_taken = takes_blocks(gen) && !symbol->shared && !symbol->unnamed &&
                          !name->address_space && chance(gen, 85);
  }
  return symbol;
}

static void add_object(Planner *planner, unsigned index, const Name *name) {
  unsigned percent = index == 1 ? 100 : name->comdat_kind ? 90 : 70;
  add_symbol(
      planner, index, name,
      (Symbol){.kind = name->callable ? SYMBOL_FUNCTION : SYMBOL_VARIABLE,
               .defined = name->type->kind != TYPE_OPAQUE_STRUCT && chance(planner->gen, percent)});
}

static bool suits_alias(const Symbol *symbol, const void *context) {
  const Name *alias = context;
  return symbol->defined && symbol->solid && is_callable(symbol) == alias->callable &&
         symbol->per_thread == alias->per_thread;
}

static bool is_member_for_alias(const Symbol *symbol, const void *alias) {
  return symbol->comdat && suits_alias(symbol, alias);
}

// Accepts an alias that is not interposable, since the verifier allows no alias of one that is.
static bool may_be_aliased(const Symbol *symbol, const void *context) {
  const Name *alias = context;
  return symbol->kind == SYMBOL_ALIAS && is_callable(symbol) == alias->callable &&
         symbol->per_thread == alias->per_thread &&
         (symbol->linkage <= LINKAGE_PRIVATE || symbol->linkage == LINKAGE_WEAK_ODR ||
          symbol->linkage == LINKAGE_LINKONCE_ODR);
}

static Symbol *add_resolver(Planner *planner, unsigned index, const Name *ifunc) {
  Generator *gen = planner->gen;
  // A resolver has no turn and no weak linkage, so no other module's symbol can replace it.
  Features features = gen->plan.features;
  gen->plan.features &= ~FEATURE_BIT(FEATURE_LINKAGES);
  Name name = {.callable = true,
               .type = gen_resolver_type(gen, ifunc->type),
               .address_space = ifunc->address_space,
               .turn = TURNS};
  Symbol *resolver = add_symbol(planner, index - FIRST_INDIRECT_NAME + FIRST_RESOLVER_NAME, &name,
                                (Symbol){.kind = SYMBOL_FUNCTION, .defined = true});
  resolver->comdat = nullptr; // a comdat may be dropped
  gen->plan.features = features;
  return resolver;
}

static void add_indirect(Planner *planner, unsigned index) {
  Generator *gen = planner->gen;
  Name name = decide_name(gen, index);
  Symbol draft = {.defined = true};
  if (name.callable && USE(gen, IFUNCS, index % 2 == 0 ? 75 : 15)) {
    draft.kind = SYMBOL_IFUNC;
    draft.target = add_resolver(planner, index, &name);
  } else if (USE(gen, ALIASES, 85)) {
    draft.kind = SYMBOL_ALIAS;
    draft.target = chance(gen, 50) ? search(gen, ALL_PLACES, may_be_aliased, &name) : nullptr;
    if (!draft.target && USE(gen, COMDATS, 85))
      draft.target = search(gen, ALL_PLACES, is_member_for_alias, &name);
    if (!draft.target)
      draft.target = search(gen, ALL_PLACES, suits_alias, &name);
  }
  if (draft.target)
    add_symbol(planner, index, &name, draft);
  else
    add_object(planner, index, &name);
}

// Adds a variable and an alias of it. The variable's comdat is named after the alias, so the linker
// has to look through the alias for the comdat's size.
static void add_aliased_leader(Planner *planner, unsigned index, const Name *name) {
  Symbol *object =
      add_symbol(planner, index, name,
                 (Symbol){.kind = SYMBOL_VARIABLE, .defined = true, .behind_alias = true});
  Symbol *alias = add_symbol(planner, index, name,
                             (Symbol){.kind = SYMBOL_ALIAS, .defined = true, .target = object});
  if (alias->unnamed || alias->linkage == LINKAGE_PRIVATE)
    return;
  alias->comdat_kind = name->comdat_kind;
  object->comdat = planner->leader = alias;
}

void gen_plan_symbols(Generator *gen) {
  unsigned indirect = (HAS(gen, ALIASES) + HAS(gen, IFUNCS)) * (1 + gen->size / 8);
  Random outer = enter_family(gen, TOPIC_NAME, FIRST_RESOLVER_NAME);
  indirect +=
      USE(gen, ALIASES, HAS(gen, COMDATS) ? 80 : 40); // a chain of aliases needs a second name
  gen->random = outer;
  unsigned pool = MAX(gen->size + gen->size / 4, 3) - indirect / 2;
  gen->symbols = g_new(Symbol, 2 * (pool + indirect));
  gen->tag = below(gen, 1000);
  Planner planner = {.gen = gen, .turn = below(gen, TURNS)};
  for (unsigned index = 0; index < pool; index++) {
    if (index != 1 && !chance(gen, index < 3 ? 90 : 70))
      continue;
    Name name = decide_name(gen, index);
    if (name.changeable)
      depart_from_name(gen, &name);
    else if (name.varies_in_size && departs(gen, 50))
      name.type = choose_type(gen, false);
    if (name.comdat_kind && !name.callable && !name.changeable &&
        name.type->kind != TYPE_OPAQUE_STRUCT && USE(gen, ALIASES, 20))
      add_aliased_leader(&planner, index, &name);
    else
      add_object(&planner, index, &name);
  }
  for (unsigned i = 0; i < indirect; i++)
    add_indirect(&planner, FIRST_INDIRECT_NAME + i);
}
