#include "generators/ir/emit.h"

#include "generators/ir/body.h"
#include "generators/ir/constants.h"
#include "generators/ir/debug_types.h"
#include "generators/ir/metadata.h"
#include "generators/ir/symbols.h"

#include <string.h>

enum { MAX_NESTING = 8, MAX_OPTIONS = 24, LITERAL_STEP = 64 };

// Pieces are a few bytes long, so GString's own append would cost more than all the rest. The
// terminating zero is left to the end of the module.
static inline char *make_room(GString *text, size_t length) {
  size_t used = text->len;
  if (G_UNLIKELY(used + length >= text->allocated_len))
    g_string_set_size(text, used + length);
  text->len = used + length;
  return text->str + used;
}

static inline void append(GString *text, const char *bytes, size_t length) {
  memcpy(make_room(text, length), bytes, length);
}

static inline void append_char(GString *text, char byte) {
  *make_room(text, 1) = byte;
}

static void append_number(GString *text, unsigned number) {
  if (number >= 10)
    append_number(text, number / 10);
  append_char(text, (char)('0' + number % 10));
}

// Returns the option without its leading {TRAIT}, or NULL if the targets lack that trait.
static const char *pass_gate(const Generator *gen, const char *option) {
  if (option[0] != '{')
    return option;
  size_t length = strcspn(option + 1, "}");
  return gen->plan.syntax->has[trait_named(option + 1, length)] ? option + length + 2 : nullptr;
}

// `options` follows an opening backtick. Returns what follows the closing one.
static const char *emit_choice(Generator *gen, const char *options) {
  if (*options == '?') {
    options++;
    if (!USE(gen, INSTRUCTION_FLAGS, 70))
      return strchr(options, '`') + 1;
  }
  const char *starts[MAX_OPTIONS + 1];
  starts[0] = options;
  unsigned count = 1;
  for (; *options != '`'; options++) {
    starts[count] = options + 1;
    count += *options == '|';
  }
  starts[count] = options + 1;
  unsigned chosen = below(gen, count);
  const char *text = pass_gate(gen, starts[chosen]);
  if (text)
    append(gen->out, text, (size_t)(starts[chosen + 1] - 1 - text));
  return options + 1;
}

// Writes the type before a value. Returns false in a declaration, which leaves the value out.
static bool emit_value_type(Generator *gen, const Type *type) {
  emit_type(gen, type);
  if (!gen->declaring)
    append_char(gen->out, ' ');
  return !gen->declaring;
}

static void emit_directive(Generator *gen, char directive, va_list *arguments) {
  switch (directive) {
  case 's': {
    const char *text = va_arg(*arguments, const char *);
    append(gen->out, text, strlen(text));
    break;
  }
  case 'u':
    append_number(gen->out, va_arg(*arguments, unsigned));
    break;
  case 't':
    emit_type(gen, va_arg(*arguments, Type *));
    break;
  case 'p':
    emit_type(gen, gen_pointer(gen, va_arg(*arguments, Type *)));
    break;
  case 'P':
    emit_type(gen, gen->types->bytes);
    break;
  case 'm': // any suffix that tells the types apart will do: the parser corrects it
    append_char(gen->out, 't');
    append_number(gen->out, (unsigned)(va_arg(*arguments, Type *) - gen->types->all));
    break;
  case 'g':
  case 'G': {
    const Symbol *symbol = va_arg(*arguments, Symbol *);
    if (directive == 'g' || emit_value_type(gen, symbol->pointer)) {
      append_char(gen->out, '@');
      append(gen->out, symbol->name, strlen(symbol->name));
    }
    break;
  }
  case 'v':
  case 'V': {
    const Local *local = va_arg(*arguments, Local *);
    if (directive == 'v' || emit_value_type(gen, local->type))
      emit_local(gen, local);
    break;
  }
  case 'c':
  case 'C': {
    Type *type = va_arg(*arguments, Type *);
    if (directive == 'c' || emit_value_type(gen, type))
      emit_constant(gen, type);
    break;
  }
  case 'o':
  case 'O': {
    Type *type = va_arg(*arguments, Type *);
    if (directive == 'o' || emit_value_type(gen, type))
      emit_operand(gen, type);
    break;
  }
  case 'n':
    emit_node(gen);
    break;
  case 'd':
    emit_debug_type(gen);
    break;
  default:
    append_char(gen->out, directive);
  }
}

// Copies up to the next directive, choice or end, and returns that position.
static inline const char *emit_literal(GString *out, const char *text) {
  static const bool stops[256] = {['\0'] = true, ['$'] = true, ['`'] = true};
  while (!stops[(unsigned char)*text]) {
    size_t used = out->len, length = 0;
    char *room = make_room(out, LITERAL_STEP);
    for (; length < LITERAL_STEP && !stops[(unsigned char)text[length]]; length++)
      room[length] = text[length];
    out->len = used + length;
    text += length;
  }
  return text;
}

void emit_list(Generator *gen, const char *format, va_list *arguments) {
  size_t starts[MAX_NESTING] = {};
  unsigned open = 0;
  while (*(format = emit_literal(gen->out, format))) {
    if (*format == '`') {
      format = emit_choice(gen, format + 1);
      continue;
    }
    char directive = format[1];
    format += 2;
    if (directive == '<' || directive == '[') {
      starts[open++ % MAX_NESTING] = gen->out->len;
    } else if (directive == ']') {
      size_t start = starts[--open % MAX_NESTING];
      if (gen->declaring)
        gen->out->len = start;
    } else if (directive == '>') {
      unsigned node = gen_move_to_new_node(gen, starts[--open % MAX_NESTING]);
      append_char(gen->out, '!');
      append_number(gen->out, node);
    } else {
      emit_directive(gen, directive, arguments);
    }
  }
}

void emit(Generator *gen, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  emit_list(gen, format, &arguments);
  va_end(arguments);
}

void emit_option(Generator *gen, const char *option) {
  const char *format = pass_gate(gen, option);
  if (format)
    emit(gen, format);
}

void emit_separator(Generator *gen, unsigned index) {
  if (index)
    append(gen->out, ", ", 2);
}

void gen_declare_list(Generator *gen, const char *format, va_list *arguments) {
  size_t start = gen->out->len;
  gen->declaring = true;
  emit(gen, "declare ");
  emit_list(gen, format, arguments);
  append_char(gen->out, '\n');
  gen->declaring = false;
  const char *line = gen->out->str + start;
  size_t length = gen->out->len - start;
  // The search is short at any size: there are only so many intrinsics and types.
  const size_t keyword = strlen("declare");
  if (!memmem(gen->declarations->str, gen->declarations->len, line + keyword, length - keyword)) {
    append(gen->declarations, line, keyword);
    if (USE(gen, DECLARATION_ATTACHMENTS, 50))
      g_string_append(gen->declarations, " !note !{!\"intrinsic\"}");
    append(gen->declarations, line + keyword, length - keyword);
  }
  gen->out->len = start;
}

void gen_declare(Generator *gen, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  gen_declare_list(gen, format, &arguments);
  va_end(arguments);
}

void gen_move_to_node(Generator *gen, unsigned node, size_t start) {
  append_char(gen->nodes, '!');
  append_number(gen->nodes, node);
  append(gen->nodes, " = ", 3);
  append(gen->nodes, gen->out->str + start, gen->out->len - start);
  append_char(gen->nodes, '\n');
  gen->out->len = start;
}

unsigned gen_move_to_new_node(Generator *gen, size_t start) {
  unsigned node = gen_reserve_node(gen);
  gen_move_to_node(gen, node, start);
  return node;
}

static void define_node_list(Generator *gen, unsigned node, const char *format,
                             va_list *arguments) {
  size_t start = gen->out->len;
  emit_list(gen, format, arguments);
  gen_move_to_node(gen, node, start);
}

void gen_define_node(Generator *gen, unsigned node, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  define_node_list(gen, node, format, &arguments);
  va_end(arguments);
}

unsigned gen_node(Generator *gen, const char *format, ...) {
  unsigned node = gen_reserve_node(gen);
  va_list arguments;
  va_start(arguments, format);
  define_node_list(gen, node, format, &arguments);
  va_end(arguments);
  return node;
}
