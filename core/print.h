// The graph as text that reads like LLVM assembly. It shows all that is compared; what the model
// holds only as a hash appears as {name=hash}.
#pragma once

#include "core/mirror.h"

#include <glib.h>

// Appends a global, named metadata, a module's outline or a slot; then `focus`, which may be NULL,
// and the metadata nodes that they reach. Of a long function only the block or instruction `near`
// is shown.
void print_entity(const Probe *probe, const Node *entity, const Node *near, const Node *focus,
                  GString *out);

// These two append what LLVM can parse, for a type that has only named structs and a plain value.
void print_type(const Node *type, GString *out);
void print_value(const Node *value, GString *out);

const char *field_name(Kind kind, unsigned field);
