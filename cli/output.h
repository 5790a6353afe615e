// Printing that all commands share. A failed write to stdout is caught when the program exits.
#pragma once

#include "core/error.h"

#include <jansson.h>

// A JSON string in which invalid UTF-8 is replaced; null for NULL. Use it for any text that comes
// from outside: json_pack("{s:o}", "case", output_string(path)).
json_t *output_string(const char *text);

// Prints the object as one line of stdout, and releases it.
void output_json(json_t *object);

// The next two make their text safe to look at (core/printable.h).

// Prints "irshake: MESSAGE" on stderr, after what stdout holds so far.
void output_error(const char *message);

// Prints each line of the text after `indent`.
void output_indented(const char *indent, const char *text);
