#include "core/print.h"

#include "core/model/names.h"
#include "core/model/values.h"

#include <inttypes.h>

enum { MAX_NODES_SHOWN = 24, MAX_LINES_SHOWN = 40, MAX_BYTES = 1 << 14 };

typedef struct Printer {
  const Probe *probe; // NULL where no attachment is printed
  GString *out;
  const Node *module; // values of any other are marked
  const Node *nodes[MAX_NODES_SHOWN];
  unsigned node_count;
  bool shows_bodies; // of named structs
} Printer;

const char *field_name(Kind kind, unsigned field) {
  static const char *const global[] = {
      "linkage",      "visibility", "dll_storage", "thread_local",
      "unnamed_addr", "dso_local",  "partition",   "sanitizer",
      "align",        "section",    "constant",    "externally_initialized",
      "code_model",   "cc",         "gc",          "prefalign"};
  static const char *const operation[] = {"opcode", "flags", "options", "detail"};
  static const char *const node[] = {"class", "line", "fields", "atomGroup"};
  static const char *const module[] = {"datalayout", "triple", "source_filename",
                                       "names_not_found"};
  if (kind >= KIND_VARIABLE && kind <= KIND_FUNCTION)
    return global[field];
  return kind == KIND_INSTRUCTION || kind == KIND_EXPRESSION ? operation[field]
         : kind == KIND_NODE                                 ? node[field]
         : kind == KIND_MODULE                               ? module[field]
         : kind == KIND_COMDAT                               ? "selection"
         : kind == KIND_HANDLE                               ? "replacements_seen"
                                                             : "detail";
}

static void put(const Printer *printer, const char *text) {
  g_string_append(printer->out, text);
}

static void put_fields(const Printer *printer, const Node *node, unsigned first) {
  for (unsigned i = first; i < kind_field_counts[node->kind]; i++)
    if (node->fields[i])
      g_string_append_printf(printer->out, node->fields[i] >> 20 ? " {%s=%#x}" : " {%s=%u}",
                             field_name(node->kind, i), node->fields[i]);
}

static void put_type(Printer *printer, const Node *type);

static void put_types(Printer *printer, const Node *type, uint32_t first) {
  for (uint32_t i = first; i < type->edge_count && printer->out->len < MAX_BYTES; i++) {
    put(printer, i > first ? ", " : "");
    put_type(printer, type->edges[i].value);
  }
}

static void put_struct(Printer *printer, const Node *type) {
  bool shows_bodies = printer->shows_bodies;
  if (type->kind == KIND_STRUCT) {
    put(printer, "%");
    name_append_text(type, printer->out);
    if (!shows_bodies || type->fields[STRUCT_OPAQUE])
      return;
    printer->shows_bodies = false;
  }
  put(printer, type->fields[TYPE_VARIANT] ? "<{ " : "{ ");
  put_types(printer, type, 0);
  put(printer, type->fields[TYPE_VARIANT] ? " }>" : " }");
  printer->shows_bodies = shows_bodies;
}

static void put_type(Printer *printer, const Node *type) {
  if (!is_between(type, KIND_TYPE, KIND_STRUCT))
    return put(printer, "<no type>");
  GString *out = printer->out;
  uint32_t size = type->fields[TYPE_SIZE];
  if (type->label)
    return put(printer, type->label);
  switch (type->code) {
  case CODE_INTEGER:
    return g_string_append_printf(out, "i%u", size);
  case CODE_POINTER:
    type->edge_count ? put_types(printer, type, 0) : put(printer, "ptr");
    if (size)
      g_string_append_printf(out, " addrspace(%u)", size);
    return put(printer, type->edge_count ? "*" : "");
  case CODE_ARRAY:
  case CODE_VECTOR:
    put(printer, type->code == CODE_ARRAY ? "[" : type->fields[TYPE_VARIANT] ? "<vscale x " : "<");
    g_string_append_printf(out, "%u x ", size);
    put_types(printer, type, 0);
    return put(printer, type->code == CODE_ARRAY ? "]" : ">");
  case CODE_STRUCT:
    return put_struct(printer, type);
  case CODE_FUNCTION:
    put_type(printer, first_operand(type));
    put(printer, " (");
    put_types(printer, type, 1);
    return put(printer, !type->fields[TYPE_VARIANT] ? ")"
                        : type->edge_count > 1      ? ", ...)"
                                                    : "...)");
  default:
    g_string_append_printf(out, "target(\"%s\"%s", type->text, type->edge_count ? ", " : "");
    put_types(printer, type, 0);
    g_string_append_printf(out, size ? ", %#x)" : ")", size);
  }
}

static void put_attributes(Printer *printer, const Node *node) {
  if (!node || node->kind == KIND_DEAD)
    return;
  if (node->kind == KIND_ATTRIBUTE) {
    g_string_append_printf(printer->out, " %s", node->text);
    if (node->edge_count) {
      put(printer, "(");
      put_types(printer, node, 0);
      put(printer, ")");
    } else if (node->fields[0] || node->fields[1]) {
      g_string_append_printf(printer->out, node->fields[1] ? "(%d, %d)" : "(%d)",
                             (int)node->fields[node->fields[1] != 0], (int)node->fields[0]);
    }
    return;
  }
  for (uint32_t i = 0; i < node->edge_count; i++) {
    bool is_set = is_kind(node->edges[i].value, KIND_ATTRIBUTE_SET);
    if (is_set)
      g_string_append_printf(printer->out,
                             i == 0   ? " [fn:"
                             : i == 1 ? " [ret:"
                                      : " [arg %u:",
                             i - 2);
    put_attributes(printer, node->edges[i].value);
    put(printer, is_set ? "]" : "");
  }
}

static void put_typed(Printer *printer, const Node *node);

static void put_operands(Printer *printer, const Node *node) {
  const char *separator = "";
  FOR_EDGES(edge, node) {
    if (printer->out->len > MAX_BYTES ||
        (!role_is_operand(edge->role) && edge->role != ROLE_INCOMING && edge->role != ROLE_TYPE))
      continue;
    put(printer, separator);
    separator = ", ";
    put(printer, edge->role == ROLE_METADATA_ARGUMENT ? "metadata " : "");
    edge->role == ROLE_TYPE ? put_type(printer, edge->value) : put_typed(printer, edge->value);
  }
}

static void put_node_number(Printer *printer, const Node *node) {
  unsigned number = 0;
  while (number < printer->node_count && printer->nodes[number] != node)
    number++;
  if (number == MAX_NODES_SHOWN)
    return put(printer, "!...");
  printer->nodes[number] = node;
  printer->node_count += number == printer->node_count;
  g_string_append_printf(printer->out, "!%u", number);
}

static void put_value(Printer *printer, const Node *node) {
  GString *out = printer->out;
  if (is_owned(node)) {
    const Node *module = node_enclosing(node, KIND_MODULE);
    if (printer->module && module != printer->module)
      put(printer, "<of another module>");
    return name_append_symbol(node, out);
  }
  switch (node->kind) {
  case KIND_NUMBER:
    return g_string_append_printf(out, node->type->code == CODE_INTEGER ? "%" PRIu64 : "0x%" PRIX64,
                                  constant_bits(node));
  case KIND_ZERO:
    return put(printer, node->type->code == CODE_POINTER   ? "null"
                        : node->type->code == CODE_INTEGER ? "0"
                                                           : "zeroinitializer");
  case KIND_DATA:
  case KIND_STRING:
  case KIND_INLINE_ASM:
    put(printer, node->kind == KIND_DATA ? "c" : node->kind == KIND_STRING ? "!" : "asm ");
    name_append_quoted(node->text, MIN(node->text_length, 200), out);
    return put_fields(printer, node, 0);
  case KIND_NODE:
    return put_node_number(printer, node);
  case KIND_DEAD:
    return put(printer, "<freed>");
  case KIND_AGGREGATE:
    put(printer, node->type->code == CODE_STRUCT ? "{ " : "[");
    put_operands(printer, node);
    return put(printer, node->type->code == CODE_STRUCT ? " }" : "]");
  default:
    put(printer, node->kind == KIND_EXPRESSION ? node->label : kind_name(node->kind));
    put_fields(printer, node, OPERATION_FLAGS);
    put(printer, node->edge_count ? " (" : "");
    put_operands(printer, node);
    put(printer, node->edge_count ? ")" : "");
  }
}

static void put_typed(Printer *printer, const Node *node) {
  if (!node)
    return put(printer, "null");
  if (is_value(node)) {
    put_type(printer, node->type);
    put(printer, " ");
  }
  put_value(printer, node);
}

void print_type(const Node *type, GString *out) {
  put_type(&(Printer){.out = out}, type);
}

void print_value(const Node *value, GString *out) {
  put_value(&(Printer){.out = out}, value);
}

static void put_extras(Printer *printer, const Node *node) {
  FOR_EDGES(edge, node) {
    if (!edge->value)
      continue;
    if (edge->role == ROLE_ATTRIBUTES) {
      put_attributes(printer, edge->value);
    } else if (edge->role == ROLE_COMDAT) {
      g_string_append_printf(printer->out, " comdat(%s$%s)",
                             edge->value->parent == node->parent ? "" : "<of another module>",
                             edge->value->text);
    } else if (edge->role == ROLE_ATTACHMENT) {
      const Probe *probe = printer->probe;
      g_string_append_printf(printer->out, " !%s ",
                             probe->inspector->attachment_name(probe->session, edge->tag));
      put_typed(printer, edge->value);
    } else if (edge->role >= ROLE_PERSONALITY && edge->role <= ROLE_PROLOGUE) {
      g_string_append_printf(printer->out, " %s ", role_name(edge->role));
      put_typed(printer, edge->value);
    }
  }
}

static void put_instruction(Printer *printer, const Node *node) {
  FOR_ROLE(record, node, ROLE_RECORD)
    put_instruction(printer, record->value);
  put(printer, "  ");
  if (node->type && node->type->code != CODE_VOID) {
    put_typed(printer, node);
    put(printer, " = ");
  }
  put(printer, node->label ? node->label : "<freed>");
  put_fields(printer, node, OPERATION_FLAGS);
  put(printer, " ");
  put_operands(printer, node);
  put_extras(printer, node);
  put(printer, "\n");
}

static void put_body(Printer *printer, const Node *function, const Node *near) {
  uint32_t lines = 0;
  FOR_ROLE(block, function, ROLE_BLOCK)
    lines += block->value->edge_count;
  FOR_ROLE(edge, function, ROLE_BLOCK) {
    const Node *block = edge->value;
    if (lines > MAX_LINES_SHOWN && node_enclosing(near, KIND_BLOCK) != block)
      continue;
    name_append_symbol(block, printer->out);
    put(printer, ":\n");
    FOR_EDGES(member, block)
      if (block->edge_count <= MAX_LINES_SHOWN ||
          node_enclosing(near, KIND_INSTRUCTION) == member->value)
        put_instruction(printer, member->value);
  }
}

static void put_global_header(Printer *printer, const Node *global) {
  static const char *const linkages[] = {"external",  "available_externally",
                                         "linkonce",  "linkonce_odr",
                                         "weak",      "weak_odr",
                                         "appending", "internal",
                                         "private",   "extern_weak",
                                         "common"};
  name_append_symbol(global, printer->out);
  g_string_append_printf(printer->out, " = %s %s ", linkages[linkage_of(global)],
                         kind_name(global->kind));
  put_type(printer, value_type_of(global));
  if (global->type->fields[TYPE_SIZE])
    g_string_append_printf(printer->out, " addrspace(%u)", global->type->fields[TYPE_SIZE]);
  if (global->kind != KIND_FUNCTION && first_operand(global)) {
    put(printer, " ");
    put_value(printer, first_operand(global));
  }
  put_fields(printer, global, GLOBAL_VISIBILITY);
  put_extras(printer, global);
  put(printer, "\n");
}

static void put_header(Printer *printer, const Node *entity) {
  if (is_global(entity))
    return put_global_header(printer, entity);
  if (entity->kind == KIND_DEAD)
    return put(printer, "<freed>\n");
  g_string_append_printf(printer->out, "%s ", kind_name(entity->kind));
  if (entity->text_length)
    name_append_text(entity, printer->out);
  put_fields(printer, entity, 0);
  if (entity->kind == KIND_NAMED) {
    put(printer, entity->parent == printer->module ? " = !{" : " <of another module> = !{");
    put_operands(printer, entity);
    put(printer, "}");
  }
  put(printer, "\n");
  FOR_EDGES(edge, entity) {
    if (printer->out->len > MAX_BYTES)
      return;
    if (entity->kind == KIND_MODULE) {
      put_header(printer, edge->value);
    } else if (is_slot(entity)) {
      g_string_append_printf(printer->out, "  %s ", role_name(edge->role));
      put_typed(printer, edge->value);
      put(printer, "\n");
    }
  }
}

static void put_node(Printer *printer, const Node *node) {
  static const char *const storages[] = {"", "<unresolved> ", "distinct ", "<temporary> "};
  put_node_number(printer, node);
  g_string_append_printf(printer->out, " = %s!%s", storages[node->storage],
                         node->code == CODE_TUPLE ? "" : node->label);
  put(printer, node->code == CODE_TUPLE ? "{" : "(");
  put_operands(printer, node);
  put(printer, node->code == CODE_TUPLE ? "}" : ")");
  put_fields(printer, node, NODE_LINE);
  put(printer, "\n");
}

void print_entity(const Probe *probe, const Node *entity, const Node *near, const Node *focus,
                  GString *out) {
  Printer printer = {.probe = probe,
                     .out = out,
                     .module = node_enclosing(entity, KIND_MODULE),
                     .shows_bodies = true};
  if (is_kind(focus, KIND_NODE))
    printer.nodes[printer.node_count++] = focus;
  put_header(&printer, entity);
  if (entity->kind == KIND_FUNCTION)
    put_body(&printer, entity, near);
  for (unsigned i = 0; i < printer.node_count && (entity->kind != KIND_MODULE || focus); i++)
    put_node(&printer, printer.nodes[i]);
}
