// Walks over the graph. The lists are in the scratch arena, and each walk ends the one before it.
#pragma once

#include "core/graph.h"

// The root and all that it owns, parents first.
NodeList walk_owned(Graph *graph, Node *root);

// That, then the constants and metadata that they refer to, however deep. What another root owns is
// listed but not entered. Types and attributes are left out.
NodeList walk_reached(Graph *graph, Node *root);

// The modules and slots that own or reach any of the nodes.
NodeList walk_roots(Graph *graph, const NodeList *nodes);

// The constants, and the constants over those, that are built from a value.
NodeList walk_constant_users(Graph *graph, Node *value);

// Finds a module's globals, comdats or named metadata by name in constant time.
typedef struct NameIndex {
  Node **slots;
  uint32_t mask;
} NameIndex;
NameIndex name_index_build(Graph *graph, const Node *module, Role role);
// NULL for the empty name, and for one that has died since.
Node *name_index_find(const NameIndex *index, const Node *namesake);

// The same for a single look-up.
Node *find_child(const Node *parent, Role role, const char *name, size_t length);
