// Writes a changed global back, and keeps its uses well typed.
#include "triage/vary/global.h"

enum { FOLLOW_PERCENT = 75, MAX_FOLLOWERS = 8 };

static bool keeps_body(const Global *global) {
  return global->kind == AS_FUNCTION && global->defined && !*global->value;
}

// Gives the new type to an alias of the global, or to a variable that holds just its address.
static bool retype_holder(Variation *variation, const Token *use, const Global *target) {
  Global old;
  if (use->parent || use->statement->kind > STATEMENT_ALIAS ||
      variation->rewritten->len > MAX_FOLLOWERS || !global_read(variation, use->statement, &old) ||
      old.kind == AS_IFUNC)
    return false;
  Global holder = old;
  const char *pointer = global_pointer_type(variation, target);
  if (old.kind == AS_ALIAS) {
    holder.type = target->type;
    holder.space = target->space;
    holder.value = text_format(variation, "%s %s", pointer, target->name);
  } else {
    holder.type = pointer;
  }
  global_write(variation, &old, &holder);
  return true;
}

// Whether the operand may have any pointer type.
static bool takes_any_type(const Token *use) {
  return token_opens(use->parent, '!') ||
         (!use->parent && token_is_any(use->type_before - 1, "prefix prologue personality "));
}

static void retype_use(Variation *variation, Token *use, const Global *old, const Global *changed) {
  const char *from = global_pointer_type(variation, changed);
  if (use->parent && token_is(use->parent - 1, "blockaddress")) {
    if (!keeps_body(changed) || changed->space != old->space)
      splice_tokens(variation, use->parent - 1, token_skip(use->parent), "null");
    return;
  }
  if (use->type_before && variation_chance(variation, FOLLOW_PERCENT)) {
    if (retype_holder(variation, use, changed))
      return;
    if (takes_any_type(use)) {
      splice_tokens(variation, use->type_before, use, from);
      return;
    }
  }
  Token *first = use - token_is_any(use - 1, "dso_local_equivalent no_cfi ");
  const char *value = text_of(variation, type_is_function(changed->type) ? first : use, use + 1);
  const char *to = first->type_before && !syntax_is_callee(use)
                       ? text_of(variation, first->type_before, first)
                       : global_pointer_type(variation, old);
  splice_tokens(variation, first, use + 1, pointer_cast(variation, from, value, to));
}

void global_write(Variation *variation, const Global *old, const Global *changed) {
  Statement *statement = old->statement;
  if (g_ptr_array_find(variation->rewritten, statement, nullptr))
    return;
  const char *text = global_print(variation, *changed);
  if (text_is(text, global_print(variation, *old)))
    return;
  g_ptr_array_add(variation->rewritten, statement);
  splice_tokens(variation, statement->first,
                keeps_body(changed) ? statement->end : statement->last->end, text);
  bool retyped = old->space != changed->space || !text_is(old->type, changed->type);
  for (Token *use = statement->symbol->uses; use; use = use->next_use)
    if (retyped || (use->parent && token_is(use->parent - 1, "blockaddress")))
      retype_use(variation, use, old, changed);
}
