#include "triage/vary/global.h"

#include <stdlib.h>

enum {
  VARIABLES = 1 << AS_VARIABLE,
  FUNCTIONS = 1 << AS_FUNCTION,
  OBJECTS = VARIABLES | FUNCTIONS,
  ALL = (1 << AS_KIND_COUNT) - 1
};

static const struct {
  unsigned kinds;
  const char *words;     // that it may start with
  const char *arguments; // to draw from, with a '|' after each
} properties[PROPERTY_COUNT] = {
    [PROPERTY_LINKAGE] = {ALL, "external extern_weak " SYNTAX_DEFINITION_LINKAGES, "|"},
    [PROPERTY_PREEMPTION] = {ALL, "dso_local dso_preemptable ", "|"},
    [PROPERTY_VISIBILITY] = {ALL, "default hidden protected ", "|"},
    [PROPERTY_DLL_STORAGE] = {ALL & ~(1 << AS_IFUNC), "dllimport dllexport ", "|"},
    [PROPERTY_THREAD_LOCAL] = {VARIABLES | 1 << AS_ALIAS, "thread_local ",
                               "|(localdynamic)|(initialexec)|(localexec)|"},
    [PROPERTY_UNNAMED_ADDR] = {ALL & ~(1 << AS_IFUNC), "unnamed_addr local_unnamed_addr ", "|"},
    [PROPERTY_EXTERNALLY_INITIALIZED] = {VARIABLES, "externally_initialized ", "|"},
    [PROPERTY_CONSTANT] = {VARIABLES, "global constant ", "|"},
    [PROPERTY_SECTION] = {OBJECTS, "section ", " \"one\"| \"two\"| \"llvm.metadata\"|"},
    [PROPERTY_PARTITION] = {ALL, "partition ", " \"one\"| \"two\"|"},
    [PROPERTY_COMDAT] = {OBJECTS, "comdat ", "|"},
    [PROPERTY_ALIGN] = {OBJECTS, "align ", " 1| 4| 16| 4096|"},
    [PROPERTY_GC] = {FUNCTIONS, "gc ", " \"shadow-stack\"| \"statepoint-example\"|"},
    [PROPERTY_PREFIX] = {FUNCTIONS, "prefix ", "|"},
    [PROPERTY_PROLOGUE] = {FUNCTIONS, "prologue ", "|"},
    [PROPERTY_PERSONALITY] = {FUNCTIONS, "personality ", "|"},
};

const char *global_draw_property(Variation *variation, Property property) {
  if (property == PROPERTY_COMDAT || property >= PROPERTY_PREFIX)
    return "";
  const char *word = text_choose(variation, properties[property].words, ' ');
  const char *argument = text_choose(variation, properties[property].arguments, '|');
  return text_format(variation, "%s%s", word, argument);
}

static bool is_opaque_pointer(const char *type) {
  return text_is(type, "ptr") ||
         (g_str_has_prefix(type, "ptr addrspace(") && !strchr(type, ')')[1]);
}

bool type_is_pointer(const char *type) {
  return g_str_has_suffix(type, "*") || is_opaque_pointer(type);
}

bool type_is_function(const char *type) {
  return g_str_has_suffix(type, ")") && !is_opaque_pointer(type) &&
         !g_str_has_prefix(type, "target(");
}

unsigned type_address_space(const char *pointer) {
  const char *space = g_strrstr(pointer, "addrspace(");
  const char *close = space ? strchr(space, ')') : nullptr;
  if (!close || (close[1] && !text_is(close + 1, "*")))
    return 0;
  return (unsigned)strtoul(strchr(space, '(') + 1, nullptr, 10);
}

static const char *space_text(Variation *variation, unsigned space) {
  return space ? text_format(variation, " addrspace(%u)", space) : "";
}

const char *pointer_type(Variation *variation, const char *element, unsigned space) {
  if (is_opaque_pointer(element))
    return text_format(variation, "ptr%s", space_text(variation, space));
  return text_format(variation, "%s%s*", element, space_text(variation, space));
}

const char *global_pointer_type(Variation *variation, const Global *global) {
  return pointer_type(variation, global->type, global->space);
}

const char *pointer_cast(Variation *variation, const char *from, const char *value,
                         const char *to) {
  bool same_space = type_address_space(from) == type_address_space(to);
  if (text_is(from, to) || (same_space && (is_opaque_pointer(from) || is_opaque_pointer(to))))
    return value;
  return text_format(variation, "%s (%s %s to %s)", same_space ? "bitcast" : "addrspacecast", from,
                     value, to);
}

bool global_is_ordinary(const Statement *statement) {
  return statement_is_global(statement) && statement->symbol &&
         strncmp(statement->symbol->token->text, "@llvm.", strlen("@llvm.")) != 0;
}

static Token *property_end(Property property, Token *word) {
  Token *next = word + 1;
  if (property >= PROPERTY_PREFIX)
    return next->type_end ? syntax_value_end(next->type_end) : nullptr;
  if (token_opens(next, '('))
    return token_skip(next);
  return next + (property >= PROPERTY_SECTION && property != PROPERTY_COMDAT);
}

// Reads a property, an address space or an attachment. Returns its end, or NULL if none starts
// here.
static Token *read_piece(Variation *variation, Token *first, Property limit, Global *global) {
  Token *end = syntax_attachment_end(first);
  if (end && global->attachment_count < MAX_ATTACHMENTS)
    global->attachments[global->attachment_count++] = text_of(variation, first, end);
  if (token_is(first, "addrspace") && token_opens(first + 1, '(')) {
    global->space = (unsigned)strtoul(first[2].text, nullptr, 10);
    return token_skip(first + 1);
  }
  for (Property property = 0; !end && property < limit; property++) {
    if (!token_is_any(first, properties[property].words))
      continue;
    end = property_end(property, first);
    global->properties[property] = text_of(variation, first, end);
  }
  return end;
}

static const char *function_type(Variation *variation, const Token *name, Token *open) {
  const char *type = text_format(variation, "%s (", text_of(variation, name->type_before, name));
  for (Token *item = open + 1; item < open->partner; item = syntax_item_end(item) + 1)
    type = text_format(variation, "%s%s%s", type, item > open + 1 ? ", " : "",
                       text_of(variation, item, item->type_end ? item->type_end : item + 1));
  return text_format(variation, "%s)", type);
}

// These three read from the end of the leading properties, and return where the others start.
static Token *read_function(Variation *variation, Token *first, Global *global) {
  Token *open = syntax_parameters(global->statement);
  if (!open || !open[-1].type_before)
    return nullptr;
  global->kind = AS_FUNCTION;
  global->defined = global->statement->kind == STATEMENT_DEFINE;
  global->type = function_type(variation, open - 1, open);
  global->signature = text_of(variation, first, token_skip(open));
  return token_skip(open);
}

static Token *read_variable(Variation *variation, Token *type, Global *global) {
  const char *linkage = global->properties[PROPERTY_LINKAGE];
  global->defined = !g_str_has_prefix(linkage, "extern");
  global->type = text_of(variation, type, type->type_end);
  if (!global->defined || !type->type_end)
    return type->type_end;
  Token *end = syntax_value_end(type->type_end);
  global->value = text_of(variation, type->type_end, end);
  return end;
}

static Token *read_alias(Variation *variation, Token *keyword, Global *global) {
  Token *comma = keyword[1].type_end;
  if (!comma || comma + 1 >= global->statement->end)
    return nullptr;
  Token *target = comma + 1;
  global->kind = token_is(keyword, "alias") ? AS_ALIAS : AS_IFUNC;
  global->defined = true;
  global->type = text_of(variation, keyword + 1, comma);
  global->value = text_of(variation, target, syntax_item_end(target));
  global->space = type_address_space(text_of(variation, target, target->type_end));
  return syntax_item_end(target);
}

bool global_read(Variation *variation, Statement *statement, Global *global) {
  if (!statement || !statement_is_global(statement) || !statement->symbol)
    return false;
  *global = (Global){.statement = statement, .value = "", .signature = "", .attributes = ""};
  global->name = text_of(variation, statement->symbol->token, statement->symbol->token + 1);
  for (Property property = 0; property < PROPERTY_COUNT; property++)
    global->properties[property] = "";
  bool is_function = statement->kind >= STATEMENT_DECLARE;
  const Token *end = statement->end - (statement->kind == STATEMENT_DEFINE);
  Token *at = statement->first + (is_function ? 1 : 2);
  for (Token *next; at < end && (next = read_piece(variation, at, PROPERTY_SECTION, global));)
    at = next;
  if (at >= end)
    return false;
  if (is_function)
    at = read_function(variation, at, global);
  else if (statement->kind == STATEMENT_ALIAS)
    at = read_alias(variation, at, global);
  else
    at = read_variable(variation, at, global);
  for (Token *next; at && at < end; at = next) {
    if ((next = read_piece(variation, at, PROPERTY_COUNT, global)))
      continue;
    next = token_skip(at);
    if (is_function)
      global->attributes = text_format(variation, "%s%s%s", global->attributes, at->gap ? " " : "",
                                       text_of(variation, at, next));
  }
  if (text_is(global->properties[PROPERTY_COMDAT], "comdat"))
    global->properties[PROPERTY_COMDAT] = text_format(variation, "comdat($%s)", global->name + 1);
  return at != nullptr;
}

bool global_pick(Variation *variation, const CaseModule *module, Global *global) {
  return global_read(variation, pick_statement(variation, module, global_is_ordinary), global);
}

void global_make_object(Variation *variation, Global *global, const char *type) {
  global->type = type;
  global->kind = type_is_function(type) ? AS_FUNCTION : AS_VARIABLE;
  global->value = "zeroinitializer";
  const char *parameters = g_strrstr(type, " (");
  if (global->kind == AS_VARIABLE || !parameters)
    return;
  const char *result = text_copy(variation, type, (size_t)(parameters - type));
  global->signature = text_format(variation, "%s %s%s", result, global->name, parameters + 1);
  global->value = text_format(variation, "{\n  ret %s%s\n}", result,
                              text_is(result, "void") ? "" : " zeroinitializer");
}

static bool allows_linkage(const Global *global, const char *linkage) {
  if (!global->defined || text_is(linkage, "extern_weak"))
    return !global->defined && text_is(linkage, "extern_weak");
  if (text_is(linkage, "appending"))
    return global->kind == AS_VARIABLE && *global->type == '[';
  if (text_is(linkage, "common"))
    return global->kind == AS_VARIABLE;
  if (text_is(linkage, "available_externally"))
    return global->kind < AS_ALIAS;
  return !text_is(linkage, "external");
}

// Follows LangRef's rules on which properties go together.
static void mend(Global *global) {
  const char **has = global->properties;
  for (Property property = 0; property < PROPERTY_COUNT; property++)
    if (!(properties[property].kinds >> global->kind & 1))
      has[property] = "";
  if (!allows_linkage(global, has[PROPERTY_LINKAGE]))
    has[PROPERTY_LINKAGE] = global->kind == AS_VARIABLE && !global->defined ? "external" : "";
  const char *linkage = has[PROPERTY_LINKAGE];
  bool elsewhere = !global->defined || text_is(linkage, "available_externally");
  bool common = text_is(linkage, "common");
  if (common)
    global->value = "zeroinitializer";
  if (global->kind == AS_VARIABLE && (common || !*has[PROPERTY_CONSTANT]))
    has[PROPERTY_CONSTANT] = "global";
  if (elsewhere || common)
    has[PROPERTY_COMDAT] = "";
  if (!global->defined)
    has[PROPERTY_PERSONALITY] = global->value = "";
  if (text_is(linkage, "private") || text_is(linkage, "internal"))
    has[PROPERTY_VISIBILITY] = has[PROPERTY_DLL_STORAGE] = "";
  if (*has[PROPERTY_VISIBILITY] || (text_is(has[PROPERTY_DLL_STORAGE], "dllimport") &&
                                    (!elsewhere || *has[PROPERTY_PREEMPTION])))
    has[PROPERTY_DLL_STORAGE] = "";
}

static void put(GString *out, const char *separator, const char *text) {
  if (*text)
    g_string_append(g_string_append(out, separator), text);
}

static void put_properties(GString *out, const char *separator, const Global *global,
                           Property first, Property last) {
  for (Property property = first; property <= last; property++)
    put(out, separator, global->properties[property]);
}

// Debug info and profiles describe one kind of global, so they do not outlast a change of kind.
static void put_attachments(GString *out, const char *separator, const Global *global,
                            StatementKind kind) {
  for (unsigned i = 0; i < global->attachment_count; i++) {
    const char *attachment = global->attachments[i];
    if (kind == global->statement->kind ||
        !(g_str_has_prefix(attachment, "!dbg ") || g_str_has_prefix(attachment, "!prof ")))
      put(out, separator, attachment);
  }
}

static void put_function(Variation *variation, const Global *global, GString *out) {
  g_string_append(out, global->defined ? "define" : "declare");
  if (!global->defined)
    put_attachments(out, " ", global, STATEMENT_DECLARE);
  put_properties(out, " ", global, PROPERTY_LINKAGE, PROPERTY_DLL_STORAGE);
  put(out, " ", global->signature);
  put(out, " ", global->properties[PROPERTY_UNNAMED_ADDR]);
  put(out, "", space_text(variation, global->space));
  put(out, "", global->attributes);
  put_properties(out, " ", global, PROPERTY_SECTION, PROPERTY_PERSONALITY);
  if (global->defined) {
    put_attachments(out, " ", global, STATEMENT_DEFINE);
    put(out, " ", *global->value ? global->value : "{");
  }
}

static void put_data(Variation *variation, const Global *global, GString *out) {
  put(out, "", global->name);
  g_string_append(out, " =");
  put_properties(out, " ", global, PROPERTY_LINKAGE, PROPERTY_UNNAMED_ADDR);
  if (global->kind == AS_VARIABLE)
    put(out, "", space_text(variation, global->space));
  else
    put(out, " ", global->kind == AS_ALIAS ? "alias" : "ifunc");
  put_properties(out, " ", global, PROPERTY_EXTERNALLY_INITIALIZED, PROPERTY_CONSTANT);
  put(out, " ", global->type);
  put(out, global->kind == AS_VARIABLE ? " " : ", ", global->value);
  put_properties(out, ", ", global, PROPERTY_SECTION, PROPERTY_ALIGN);
  if (global->kind == AS_VARIABLE)
    put_attachments(out, ", ", global, STATEMENT_VARIABLE);
  else if (global->kind == AS_IFUNC && global->statement->kind == STATEMENT_ALIAS)
    put_attachments(out, ", ", global, STATEMENT_ALIAS);
}

const char *global_print(Variation *variation, Global global) {
  g_autoptr(GString) out = g_string_sized_new(128);
  mend(&global);
  (global.kind == AS_FUNCTION ? put_function : put_data)(variation, &global, out);
  return text_copy(variation, out->str, out->len);
}
