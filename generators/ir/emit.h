// Writing text. Formats are read from left to right, so that random choices inside them are made in
// the same order under every compiler.
//
//   $s  string                  $u  unsigned                  $$  a dollar sign
//   $t  Type *                  $p  pointer to a Type *       $m  a Type * in an intrinsic's name
//   $g  Symbol *                $G  the same, after its type
//   $v  Local *                 $V  the same, after its type
//   $c  a random constant of a Type *                         $C  the same, after the type
//   $o  a random operand of a Type *                          $O  the same, after the type
//   $P  the type of a byte pointer (no argument)
//   $n  a random free-form node (no argument)
//   $d  a random debug type (no argument)
//   $<text$>  makes the text a numbered node and leaves the number in its place
//   $[text$]  text that is left out of a declaration, as the values of $C, $O and $V are
//   `a|b|c`   one of the literal options; `?a|b|c` only with instruction flags enabled
//
// An option that starts with "{SPLAT}" comes out empty unless the targets accept that syntax.
#pragma once

#include "generators/ir/generator.h"

#include <stdarg.h>

void emit(Generator *gen, const char *format, ...);
void emit_list(Generator *gen, const char *format, va_list *arguments);

// Writes an option that is a format without arguments.
void emit_option(Generator *gen, const char *option);
#define EMIT_ONE_OF(gen, options) emit_option(gen, RANDOM_ELEMENT(&(gen)->random, options))

// Writes ", " unless `index` is 0.
void emit_separator(Generator *gen, unsigned index);

// Adds "declare" and the format to the module's declarations, unless it is there already.
void gen_declare(Generator *gen, const char *format, ...);
void gen_declare_list(Generator *gen, const char *format, va_list *arguments);

// Numbered nodes. A number may be used before its node is defined.
static inline unsigned gen_reserve_node(Generator *gen) {
  return gen->node_count++;
}
void gen_define_node(Generator *gen, unsigned node, const char *format, ...);
unsigned gen_node(Generator *gen, const char *format, ...);
// Cuts the output from offset `start` to its end, and defines the node as that text.
void gen_move_to_node(Generator *gen, unsigned node, size_t start);
// As gen_move_to_node, for a new number, which is returned.
unsigned gen_move_to_new_node(Generator *gen, size_t start);
