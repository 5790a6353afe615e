#include "triage/export/filecheck.h"

#include "core/description.h"

#include <string.h>

// A name that is not plain is printed with escapes, and may hold FileCheck's own brackets.
static bool is_plain(const char *name) {
  return g_regex_match_simple("^[-a-zA-Z_.][-a-zA-Z0-9_.]*\\z", name, 0, 0);
}

// The expression for a name as LLVM prints it. Only those of metadata are never in quotes.
static char *name_expression(const char *name, bool of_metadata) {
  const char *quote = of_metadata || is_plain(name) ? "" : "\"";
  GString *out = g_string_new(quote);
  for (const char *at = name; *at; at++) {
    bool is_escaped = of_metadata ? !strchr("-$._", *at) : *at == '"' || !g_ascii_isprint(*at);
    if (g_ascii_isalnum(*at) && !(of_metadata && at == name && g_ascii_isdigit(*at)))
      g_string_append_c(out, *at);
    else if (is_escaped)
      g_string_append_printf(out, "\\\\%02X", (unsigned char)*at);
    else
      g_string_append_printf(out, *at == '\\' ? "\\\\\\%c" : "\\%c", *at);
  }
  return g_string_free(g_string_append(out, quote), false);
}

// The same for use outside an expression.
static char *name_pattern(const Witness *witness, const Hop *hop) {
  const char *name = witness_string(witness, hop->name);
  g_autofree char *expression =
      name_expression(name, hop->role == ROLE_NAMED || hop->role == ROLE_ATTACHMENT);
  return is_plain(name) ? g_strdup(name) : g_strdup_printf("{{%s}}", expression);
}

// The start of the line that defines what a module holds.
static char *definition(const Witness *witness) {
  const Hop *hop = witness->hops;
  const Kind kind = hop->found.kind ? hop->found.kind : witness->expected.kind;
  g_autofree char *name = name_pattern(witness, hop);
  if (hop->role == ROLE_NAMED || hop->role == ROLE_OWN_COMDAT)
    return g_strdup_printf("{{^}}%c%s = ", hop->role == ROLE_NAMED ? '!' : '$', name);
  return kind == KIND_FUNCTION ? g_strdup_printf("{{^(define|declare) [^@]*}}@%s(", name)
                               : g_strdup_printf("{{^}}@%s = ", name);
}

// The expression for a word that a global's line must have, or NULL.
static const char *keyword_of(const Witness *witness) {
  static const char *const words[][LINKAGE_COMMON + 1] = {
      [GLOBAL_LINKAGE] = {nullptr, "available_externally", "linkonce", "linkonce_odr", "weak",
                          "weak_odr", "appending", "internal", "private", "extern_weak", "common"},
      [GLOBAL_VISIBILITY] = {nullptr, "hidden", "protected"},
      [GLOBAL_DLL_STORAGE] = {nullptr, "dllimport", "dllexport"},
      [GLOBAL_UNNAMED_ADDR] = {nullptr, "local_unnamed_addr", "unnamed_addr"},
      [GLOBAL_CONSTANT] = {"global", "constant"},
      [GLOBAL_EXTERNALLY_INITIALIZED] = {nullptr, "externally_initialized"}};
  const Claim claim = witness->claim;
  return claim.field < G_N_ELEMENTS(words) && claim.value < G_N_ELEMENTS(*words)
             ? words[claim.field][claim.value]
             : nullptr;
}

// The expression for a typed constant of the kind that the model expects, or NULL.
static const char *constant_of(const Witness *witness) {
  const Kind kind = witness->claim.kind == CLAIM_KIND ? witness->expected.kind : KIND_UNREAD;
  return kind == KIND_ZERO     ? "(0|null|zeroinitializer|false)"
         : kind == KIND_POISON ? "poison"
         : kind == KIND_UNDEF  ? "undef"
                               : nullptr;
}

static bool check_global(const Witness *witness, const char *start, GString *final_check) {
  const Path *path = &witness->path;
  g_autofree char *name = name_pattern(witness, witness->hops);
  bool is_function = witness->hops->found.kind == KIND_FUNCTION;
  if (path->length == 2 && witness->hops[1].role == ROLE_OPERAND && constant_of(witness)) {
    g_string_append_printf(final_check, "CHECK-DAG: %s{{.* %s(,|$)}}\n", start,
                           constant_of(witness));
  } else if (path->length == 2 && witness->hops[1].role == ROLE_COMDAT &&
             witness->claim.kind == CLAIM_NULL) {
    g_string_append_printf(final_check, "CHECK-NOT: %s{{.*}} comdat\n", start);
  } else if (path->length == 1 && witness->claim.kind == CLAIM_FIELD && keyword_of(witness)) {
    if (is_function)
      g_string_append_printf(final_check, "CHECK-DAG: {{^(define|declare)( .*)? %s .*}}@%s(\n",
                             keyword_of(witness), name);
    else
      g_string_append_printf(final_check, "CHECK-DAG: %s{{(.* )?%s }}\n", start,
                             keyword_of(witness));
  } else {
    return false;
  }
  return true;
}

// The pattern for a tuple up to its operand at `index`, if those before it hold no comma.
static void open_tuple(GString *out, const char *start, unsigned index) {
  g_string_append_printf(out, "CHECK-DAG: %s!{{[{]}}", start);
  for (unsigned i = 0; i < index; i++)
    g_string_append(out, "{{[^,]+}}, ");
}

// The pattern for a global's line up to the node of an attachment.
static void open_attachment(GString *out, const char *start, const Witness *witness) {
  g_autofree char *owner = name_expression(witness_string(witness, witness->hops->name), false);
  g_autofree char *kind = name_pattern(witness, &witness->hops[1]);
  if (witness->hops->found.kind == KIND_FUNCTION) // a declaration has them before its name
    g_string_append_printf(out, "CHECK-DAG: {{^(declare.*|define.*@%s[(].*)}} !%s ", owner, kind);
  else
    g_string_append_printf(out, "CHECK-DAG: %s{{.*}} !%s ", start, kind);
}

static bool check_metadata(const Witness *witness, const char *first, GString *lookup,
                           GString *final_check) {
  const Path *path = &witness->path;
  g_autofree char *start = g_strdup(first);
  bool of_node = witness->claim.kind == CLAIM_STORAGE || witness->claim.kind == CLAIM_COUNT;
  for (unsigned i = 1; i < path->length; i++) {
    const Hop *hop = &witness->hops[i];
    bool attached = hop->role == ROLE_ATTACHMENT && i == 1;
    bool in_tuple = hop[-1].found.code == CODE_TUPLE || hop[-1].role == ROLE_NAMED;
    bool is_last = i + 1 == path->length && !of_node;
    if (is_last && !in_tuple && i > 1 && constant_of(witness)) { // a field of a debug node
      g_string_append_printf(final_check, "CHECK-DAG: %s{{.* %s[,)]}}\n", start,
                             constant_of(witness));
      return true;
    }
    if (attached ? is_last : !in_tuple)
      return false;
    if (is_last)
      break;
    if (attached)
      open_attachment(lookup, start, witness);
    else
      open_tuple(lookup, start, hop->index);
    g_string_append_printf(lookup, "[[N%u:![0-9]+]]\n", i);
    g_free(start);
    start = g_strdup_printf("{{^}}[[N%u]] = {{(distinct )?}}", i);
  }
  unsigned last = path->length - 1;
  if (witness->claim.kind == CLAIM_STORAGE && last) {
    g_string_append_printf(final_check, "CHECK-DAG: {{^}}[[N%u]] = %s!\n", last,
                           witness->claim.value == STORAGE_DISTINCT ? "distinct " : "");
  } else if (witness->claim.kind == CLAIM_COUNT && !last && witness->claim.value) {
    open_tuple(final_check, start, (unsigned)witness->claim.value - 1);
    g_string_append(final_check, "{{[^,]+$}}\n");
  } else if (last && (witness->claim.kind == CLAIM_PRESENT || constant_of(witness))) {
    open_tuple(final_check, start, witness->hops[last].index);
    g_string_append_printf(final_check, constant_of(witness) ? "{{[^,]* %s[,}]}}\n" : "{{[^n]}}\n",
                           constant_of(witness));
  } else {
    return false;
  }
  return true;
}

bool filecheck_write(const Witness *witness, GString *lookup, GString *final_check) {
  const Path *path = &witness->path;
  if (path->from_slot || !path->length || !witness->hops->name)
    return false;
  const Hop *first = witness->hops;
  g_autofree char *start = definition(witness);
  if (path->length == 1 &&
      (witness->claim.kind == CLAIM_NULL || witness->claim.kind == CLAIM_PRESENT)) {
    g_string_append_printf(final_check, "%s: %s\n",
                           witness->claim.kind == CLAIM_NULL ? "CHECK-NOT" : "CHECK",
                           g_strchomp(start));
    return true;
  }
  return first->role == ROLE_NAMED || (path->length > 1 && first[1].role == ROLE_ATTACHMENT)
             ? check_metadata(witness, start, lookup, final_check)
             : check_global(witness, start, final_check);
}
