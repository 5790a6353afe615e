// Keeps a graph in step with LLVM's objects. Nothing dead is ever looked at: it becomes KIND_DEAD.
//
// Both walks start at modules or slots, go down through what those own and on through constants and
// metadata. They name, but do not enter, what something else owns.
#pragma once

#include "core/graph.h"
#include "core/releases.h"

// The LLVM under test, as far as the core and the oracles may see it.
typedef struct Probe {
  const Inspector *inspector;
  Session *session;
  const Heap *heap;
  const Traits *traits;
} Probe;

// The node for a ref, unread if the graph has not met it.
Node *mirror_node(Graph *graph, Ref ref);

// Makes the graph show what LLVM holds under the roots. Returns the nodes that it looked at.
NodeList mirror_read(Graph *graph, const Probe *probe, const NodeList *roots);
Node *mirror_read_ref(Graph *graph, const Probe *probe, Ref ref);

// Whether LLVM holds exactly what the graph says under the roots, which have refs. If so, the nodes
// that had no ref now have one, and *walked lists the nodes that were compared.
bool mirror_agrees(Graph *graph, const Probe *probe, const NodeList *roots, NodeList *walked);
// The same for just the nodes that the step has changed or made, at a cost that follows their
// number. Among them may be some that nothing reaches, of which LLVM promises nothing.
bool mirror_agrees_on_changes(Graph *graph, const Probe *probe, NodeList *walked);
