// How metadata nodes answer a change of operand, and how they become resolved.
#pragma once

#include "core/model/world.h"

// Sets an edge that holds metadata. A uniqued user is uniqued again, and may turn distinct or die.
void metadata_set(World *world, Edge *edge, Node *value);

// Redirects every metadata use of a node or a value.
void metadata_replace_uses(World *world, Node *old, Node *replacement);

// Tells metadata that a value is about to be destroyed. `swept` is for a dead constant.
void metadata_forget_value(World *world, Node *value, bool swept);

// What a call holds when it is given this metadata as an operand.
Node *metadata_as_argument(Graph *graph, Node *metadata);

// The uniqued node for a new one, which it may kill.
Node *metadata_settle(Graph *graph, Node *node);

// Gives a node its final storage, and resolves the nodes that waited for it alone.
void metadata_resolve(Graph *graph, Node *node, Storage storage);

bool metadata_has_unresolved_operand(const Node *node);

// The edges on a node's use list now, oldest first, ended by NULL. One that has gone since no
// longer has the node as its value.
Edge **uses_in_order(Graph *graph, const Node *node);
