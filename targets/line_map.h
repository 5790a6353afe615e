// Which edges of a loaded target run which source lines, read from the adapter's debug information.
#pragma once

#include "targets/target.h"

enum { NO_EDGE = -1 };

typedef struct LineEdge {
  unsigned file; // an index into the names that were asked for
  unsigned line;
  int edge;         // NO_EDGE for code that the linker has dropped, since nothing calls it
  bool ran_at_load; // in a static constructor, so that no case will run it
} LineEdge;

// An array of LineEdge for the files with these names, in no order and with repeats. A call that
// was inlined counts as run by all the edges of its body. The target must not have run a case yet.
GArray *line_map_read(const Target *target, const GPtrArray *names, GError **error);
