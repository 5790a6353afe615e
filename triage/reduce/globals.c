// Passes that turn a global into one of another kind. From the plainest: the declaration of a
// byte, its definition, a function's declaration, its definition, an alias, an ifunc.
#include "triage/reduce/pass.h"

typedef enum Change { TO_DECLARATION, TO_BYTE, TO_POINTER, TO_FUNCTION, TO_ALIAS } Change;

static const char shared_words[] = "extern_weak dso_local hidden protected dllimport dllexport ";

// What all kinds of globals have in common. Each part is empty, or starts with its separator.
typedef struct Header {
  const char *name, *linkage, *words, *space, *comdat, *attachments;
} Header;

static void append(Outline *outline, const char **part, const char *separator, const Token *first,
                   const Token *end) {
  *part = edit_format(outline, "%s%s%s", *part, separator, edit_quote(outline, first, end));
}

static Token *word_end(Token *word) {
  return token_opens(word + 1, '(') ? token_skip(word + 1) : word + 1;
}

// Of a variable or an alias, the initializer or the aliasee; or NULL.
static Token *value_of(const Statement *global) {
  const Token *type = syntax_parameters(global) ? nullptr : syntax_first_type(global);
  if (type && global->kind == STATEMENT_ALIAS)
    type = type->type_end + 1;
  if (!type || type >= global->end || !type->type_end || type->type_end >= global->end)
    return nullptr;
  return syntax_value_end(type->type_end) ? type->type_end : nullptr;
}

static Header read_header(Outline *outline, const Statement *global, Change change) {
  const Token *name = global->symbol->token;
  Header header = {edit_quote(outline, name, name + 1), "", "", "", "", ""};
  const char *separator = change == TO_FUNCTION ? " " : ", ";
  // An alias has the address space of its aliasee.
  const Token *value = value_of(global);
  const Token *aliasee_type =
      global->kind == STATEMENT_ALIAS && value ? value->type_before : nullptr;
  for (Token *token = global->first; token < global->end;) {
    if (token_is_any(token, SYNTAX_DEFINITION_LINKAGES))
      append(outline, &header.linkage, " ", token, token + 1);
    else if (token_is_any(token, shared_words) || token_is(token, "thread_local"))
      append(outline, &header.words, " ", token, word_end(token));
    else if (token_is(token, "addrspace"))
      append(outline, &header.space, " ", token, word_end(token));
    else if (token_is(token, "comdat") && change != TO_DECLARATION)
      append(outline, &header.comdat, separator, token, word_end(token));
    else if (syntax_attachment_end(token))
      append(outline, &header.attachments, separator, token, syntax_attachment_end(token));
    token = token->type_end && token != aliasee_type ? token->type_end : token_skip(token);
  }
  return header;
}

static bool has_word(const Statement *global, const char *words) {
  for (Token *token = global->first; token < global->end; token = token_skip(token))
    if (token_is_any(token, words))
      return true;
  return false;
}

static bool is_used_as_function(const Symbol *symbol) {
  for (const Token *use = symbol->uses; use; use = use->next_use)
    if (token_is(use - 1, "dso_local_equivalent") || token_is(use - 2, "blockaddress"))
      return true;
  return false;
}

static bool could_be_byte(const Statement *global) {
  Token *value = value_of(global);
  if (global->kind == STATEMENT_VARIABLE) {
    const Token *type = syntax_first_type(global);
    return type && !(token_is(type, "i8") && syntax_is_integer(type)) &&
           (!value || syntax_is_literal(value)) && !has_word(global, "appending ");
  }
  const bool has_code = global->kind == STATEMENT_DEFINE && global->last > global + 3;
  return !has_code && !is_used_as_function(global->symbol);
}

static bool can_change(Site site) {
  const Statement *global = site.statement;
  if (!statement_is_global(global) || !global->symbol)
    return false;
  switch ((Change)site.variant) {
  case TO_DECLARATION:
    return global->kind == STATEMENT_VARIABLE && value_of(global);
  case TO_BYTE:
    return could_be_byte(global);
  case TO_POINTER:
    return global->kind == STATEMENT_ALIAS && value_of(global) && could_be_byte(global);
  case TO_FUNCTION:
    return global->kind == STATEMENT_ALIAS;
  default:
    return global->kind == STATEMENT_ALIAS && has_word(global, "ifunc ");
  }
}

static const char *variable_text(Outline *outline, const Header *header, const char *kind,
                                 const char *type, const char *value) {
  const char *linkage = header->linkage;
  if (!value)
    linkage = g_str_has_prefix(header->words, " extern_weak") ? "" : " external";
  return edit_format(outline, "%s =%s%s%s %s %s%s%s%s%s", header->name, linkage, header->words,
                     header->space, kind, type, value ? " " : "", value ? value : "",
                     header->comdat, header->attachments);
}

static void make_alias(Outline *outline, const Statement *ifunc) {
  Token *word = ifunc->opcode;
  while (!token_is(word, "ifunc"))
    word = token_skip(word);
  edit_replace(outline, word, word + 1, "alias");
}

static void change_global(Outline *outline, Site site) {
  Statement *global = site.statement;
  if (site.variant == TO_ALIAS) {
    make_alias(outline, global);
    return;
  }
  const Header header = read_header(outline, global, site.variant);
  const char *kind = has_word(global, "constant ") ? "constant" : "global";
  Token *value = value_of(global);
  const char *type = "i8";
  const char *text = nullptr;
  if (site.variant == TO_FUNCTION) {
    type = "void ()";
    text = edit_format(outline, "define%s%s void %s()%s%s%s {\n  ret void\n}", header.linkage,
                       header.words, header.name, header.space, header.comdat, header.attachments);
  } else if (site.variant == TO_BYTE) {
    const bool defines =
        value || global->kind == STATEMENT_DEFINE || global->kind == STATEMENT_ALIAS;
    text = variable_text(outline, &header, kind, type, defines ? "0" : nullptr);
  } else {
    type = edit_quote(outline, value->type_before, value);
    text = variable_text(
        outline, &header, kind, type,
        site.variant == TO_POINTER ? edit_quote(outline, value, syntax_value_end(value)) : nullptr);
  }
  edit_redefine(outline, global, text);
  if (site.variant != TO_DECLARATION)
    edit_retype_uses(outline, global->symbol, edit_pointer_type(outline, type, header.space));
}

// Namesakes in several modules change together first.
const Pass plain_globals = {.fits = can_change,
                            .apply = change_global,
                            .group = pass_name_group,
                            .extra_variants = TO_ALIAS,
                            .then_singly = true};

static bool is_external_definition(Site site) {
  const Statement *global = site.statement;
  return (global->kind == STATEMENT_DEFINE || (statement_is_global(global) && value_of(global))) &&
         !has_word(global, SYNTAX_DEFINITION_LINKAGES);
}

static void internalize(Outline *outline, Site site) {
  Token *before = site.token + (site.statement->kind != STATEMENT_DEFINE);
  edit_replace(outline, before, before + 1,
               edit_format(outline, "%s internal", edit_quote(outline, before, before + 1)));
}

// This pass alone makes no progress. It lets a link skip the global without only-needed.
const Pass internalize_globals = {.fits = is_external_definition, .apply = internalize};
