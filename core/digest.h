// A hash of what the graph holds, to tell whether two builds of LLVM have given the same result.
#pragma once

#include "core/graph.h"

// Covers the content, the order and the sharing of all that the roots reach, and no address.
uint64_t digest_graph(const NodeList *roots, uint64_t seed);
