// Rules that several steps share. Each returns false after recording a refusal.
#pragma once

#include "core/model/world.h"

// Whether replace-if touches a use: those in `function`'s code, or all if that is NULL, but never
// those in the replacement itself.
bool is_selected_use(const Edge *use, const Node *replacement, const Node *function);

// `replacement` can take the place of `old` in all its uses, or, if `selective`, in those above.
bool check_replacement(World *world, Node *old, Node *replacement, const Node *function,
                       bool selective);

// No module that reaches `place` would come to reach another module's globals through `content`.
bool check_not_foreign(World *world, Node *place, Node *content);

// The root reaches no temporary and no unresolved node.
bool check_resolved(World *world, Node *root);

// Nothing outside the function uses the address of one of its blocks.
bool check_block_addresses_stay_inside(World *world, const Node *function);

// The address of a block, if anything has taken it.
Node *block_address_of(const Node *block);
Node *block_terminator(const Node *block);
bool block_is_reachable(Graph *graph, const Node *block);

// If a mapper gives `original` this image, the constants that wrap it can be rebuilt.
bool check_wrappers_fit(World *world, const Node *original, const Node *image);

// An alias or an ifunc that needs the global to be a definition, or NULL.
Node *find_indirect_user(Graph *graph, Node *global);

// The function, which has funclet pads, has a personality for them. The verifier does not check
// that.
bool check_funclet_personality(World *world, const Node *function);
