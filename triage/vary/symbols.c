// Mutations of what a global is and how it links.
#include "triage/vary/global.h"
#include "triage/vary/mutations.h"

enum { EVERYWHERE_PERCENT = 40 };

static const char data_types[] = "i8|i32|i64|i8*|[2 x i8]|[0 x i8]|{ i8, i32 }|{}|<2 x i32>|";
static const char function_types[] = "void ()|void ()|void ()|i32 ()|void (i8*)|void (...)|";

// Returns false if the change does not fit.
typedef bool Change(Variation *variation, Global *global);

// Changes one global, and at times its namesakes too, with the same random choices.
static void change_global(Variation *variation, Change *change) {
  Statement *picked = pick_statement(variation, nullptr, global_is_ordinary);
  if (!picked)
    return;
  bool everywhere = variation_chance(variation, EVERYWHERE_PERCENT);
  const Random start = *variation->random;
  const GPtrArray *modules = variation->outline->source->modules;
  for (unsigned i = 0; i < modules->len; i++) {
    const Symbol *symbol =
        outline_find(variation->outline, modules->pdata[i], picked->symbol->token);
    Global old;
    if (!symbol || (!everywhere && symbol->statement != picked) ||
        !global_read(variation, symbol->statement, &old))
      continue;
    Global changed = old;
    *variation->random = start;
    if (change(variation, &changed))
      global_write(variation, &old, &changed);
  }
}

// An alias and an ifunc need a definition to point to.
static bool is_aliased(const Global *global) {
  for (const Token *use = global->statement->symbol->uses; use; use = use->next_use)
    if (use->statement->kind == STATEMENT_ALIAS)
      return true;
  return false;
}

// Whether a step names a block or an instruction of the function.
static bool needs_body(const Global *global) {
  for (const Statement *part = global->statement + 1; part < global->statement->last; part++)
    if (part->pinned)
      return true;
  return false;
}

static const char *draw_type(Variation *variation, bool function) {
  return text_choose(variation, function ? function_types : data_types, '|');
}

// Adds the object that an alias or an ifunc points to. It takes over the global's comdat.
static void add_target(Variation *variation, Global *global) {
  Global target = *global;
  target.name = text_fill(variation, "@v$N", "", "");
  target.attributes = "";
  target.attachment_count = 0;
  for (Property property = 0; property < PROPERTY_COUNT; property++)
    if (property != PROPERTY_COMDAT)
      target.properties[property] = "";
  target.properties[PROPERTY_LINKAGE] =
      text_choose(variation, "|internal|private|linkonce_odr|weak_odr|", '|');
  const char *type = global->type;
  if (global->kind == AS_IFUNC)
    type = text_format(variation, "%s ()", global_pointer_type(variation, global));
  global_make_object(variation, &target, type);
  const CaseModule *module = global->statement->module;
  splice_entity(variation, module, global_print(variation, target));
  global->value =
      text_format(variation, "%s %s", global_pointer_type(variation, &target), target.name);
}

static bool change_kind(Variation *variation, Global *global) {
  static const GlobalKind kinds[] = {AS_VARIABLE, AS_VARIABLE, AS_FUNCTION, AS_FUNCTION,
                                     AS_FUNCTION, AS_ALIAS,    AS_ALIAS,    AS_IFUNC};
  GlobalKind kind = RANDOM_ELEMENT(variation->random, kinds);
  if (kind == global->kind || needs_body(global))
    return false;
  const char *type = global->type;
  if (kind != AS_ALIAS && type_is_function(type) != (kind != AS_VARIABLE))
    type = draw_type(variation, kind != AS_VARIABLE);
  global_make_object(variation, global, type);
  if (kind >= AS_ALIAS) {
    global->kind = kind;
    global->defined = true;
    add_target(variation, global);
  }
  return true;
}

void vary_kind(Variation *variation) {
  change_global(variation, change_kind);
}

static bool change_definedness(Variation *variation, Global *global) {
  if (is_aliased(global) || needs_body(global))
    return false;
  const char *signature = global->signature;
  global->defined = !global->defined;
  global_make_object(variation, global, global->type);
  if (*signature)
    global->signature = signature;
  return true;
}

void vary_definedness(Variation *variation) {
  change_global(variation, change_definedness);
}

static void cast_aliasee(Variation *variation, Global *alias, const char *cast) {
  const char *pointer = global_pointer_type(variation, alias);
  alias->value = text_format(variation, "%s %s (%s to %s)", pointer, cast, alias->value, pointer);
}

static bool change_value_type(Variation *variation, Global *global) {
  if (global->kind == AS_IFUNC || needs_body(global) ||
      (global->kind == AS_FUNCTION && is_aliased(global)))
    return false;
  bool function =
      global->kind == AS_ALIAS ? variation_chance(variation, 50) : global->kind == AS_FUNCTION;
  const char *type = draw_type(variation, function);
  if (!function && variation_chance(variation, 25)) {
    const char *body = text_choose(variation, "{ i8 }|{ i32 }|<{ i8, i32 }>|", '|');
    type = text_fill(variation, "%T$N", "", "");
    splice_type(variation, global->statement->module,
                text_format(variation, "%s = type %s", type, body));
  }
  if (global->kind == AS_ALIAS) {
    global->type = type;
    cast_aliasee(variation, global, "bitcast");
  } else {
    global_make_object(variation, global, type);
  }
  return true;
}

void vary_value_type(Variation *variation) {
  change_global(variation, change_value_type);
}

static bool change_linkage(Variation *variation, Global *global) {
  const char *linkage = global_draw_property(variation, PROPERTY_LINKAGE);
  global->properties[PROPERTY_LINKAGE] = linkage;
  return !text_is(linkage, "available_externally") || !is_aliased(global);
}

void vary_linkage(Variation *variation) {
  change_global(variation, change_linkage);
}

static bool change_property(Variation *variation, Global *global) {
  if (variation_chance(variation, 10)) {
    global->attributes = "";
    global->attachment_count = 0;
    return true;
  }
  Property property = 1 + random_below(variation->random, PROPERTY_COUNT - 1);
  const char *drawn = global_draw_property(variation, property);
  bool removes = variation_chance(variation, 50) && *global->properties[property];
  global->properties[property] = removes ? "" : drawn;
  return true;
}

void vary_property(Variation *variation) {
  change_global(variation, change_property);
}

static bool change_address_space(Variation *variation, Global *global) {
  static const unsigned spaces[] = {0, 0, 1, 1, 1, 3};
  unsigned space = RANDOM_ELEMENT(variation->random, spaces);
  if (space == global->space || global->kind == AS_IFUNC)
    return false;
  global->space = space;
  if (global->kind == AS_ALIAS)
    cast_aliasee(variation, global, "addrspacecast");
  return true;
}

void vary_address_space(Variation *variation) {
  change_global(variation, change_address_space);
}

static bool is_comdat(const Statement *statement) {
  return statement->kind == STATEMENT_COMDAT;
}

// The global leaves its comdat, joins one of any module, or becomes the key of its own.
static bool change_comdat(Variation *variation, Global *global) {
  const Statement *other = pick_statement(variation, nullptr, is_comdat);
  const char *name = text_format(variation, "$%s", global->name + 1);
  const char *selection =
      text_choose(variation, "any any any largest nodeduplicate samesize exactmatch ", ' ');
  if (variation_chance(variation, 70) && other) {
    name = text_of(variation, other->first, other->first + 1);
    selection = text_of(variation, other->end - 1, other->end);
  }
  if (global->kind >= AS_ALIAS || !global->defined || g_ascii_isdigit(name[1]))
    return false;
  const char *comdat = text_format(variation, "comdat(%s)", name);
  const char **own = &global->properties[PROPERTY_COMDAT];
  *own = text_is(*own, comdat) ? "" : comdat;
  const CaseModule *module = global->statement->module;
  if (!outline_find(variation->outline, module, &(Token){.text = name, .length = strlen(name)}))
    splice_entity(variation, module, text_format(variation, "%s = comdat %s", name, selection));
  return true;
}

void vary_comdat(Variation *variation) {
  change_global(variation, change_comdat);
}
