// Metadata other than debug info and module flags. An attachment starts with its separator.
#pragma once

#include "generators/ir/symbols.h"

// Writes the number of a free-form node: a new one, one of the family's, or one used before.
void emit_node(Generator *gen);

// Writes a constant, after its type, as metadata may hold it.
void emit_metadata_constant(Generator *gen);

void emit_named_metadata(Generator *gen);
void emit_global_attachments(Generator *gen, const Symbol *symbol, const char *separator);

// The attachments that LLVM gives a meaning to. `loaded` is NULL for a store.
void emit_access_attachments(Generator *gen, const Type *loaded);
void emit_call_attachments(Generator *gen, bool direct);
void emit_branch_weights(Generator *gen, unsigned successors);
void emit_loop_attachment(Generator *gen);

// The number of a list that holds one of the function's alias scopes.
unsigned gen_alias_scope_list(Generator *gen);
