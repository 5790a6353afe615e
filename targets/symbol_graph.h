// Which code refers to which, among objects and archives, as the linker sees it. A node is a
// section or a global symbol. LLVM's builds give each function a section of its own. In a build
// that does not, the answers are only coarser.
#pragma once

#include "core/error.h"

#include <stdint.h>

typedef struct SymbolGraph SymbolGraph;

SymbolGraph *symbol_graph_new();
void symbol_graph_free(SymbolGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SymbolGraph, symbol_graph_free)

typedef struct Section {
  unsigned node;
  uint64_t code; // a hash of its name, its instructions and what they name; 0 if it is data
} Section;

typedef struct ObjectContents {
  GArray *sections;       // of Section
  GPtrArray *definitions; // the names of its strong global symbols, which the graph owns
} ObjectContents;

// Adds an object or an archive. The first definition of a symbol wins. What is not ELF is skipped.
// `contents`, unless it is NULL, is appended to.
bool symbol_graph_add(SymbolGraph *graph, const char *path, ObjectContents *contents,
                      GError **error);

// The node of each symbol, as a GUINT_TO_POINTER, by name.
GHashTable *symbol_graph_symbols(const SymbolGraph *graph);

enum { UNREACHABLE = UINT8_MAX };
typedef enum Direction { TO_CALLEES, TO_CALLERS } Direction;

// Returns each node's distance from the nearest of `starts`, an array of unsigned, or UNREACHABLE.
// Only references from one object into another add to a distance.
uint8_t *symbol_graph_distances(const SymbolGraph *graph, const GArray *starts,
                                Direction direction);
