#include "core/pipeline_text.h"

#include <glib.h>

// From LLVM's PassRegistry.def: the graph printers and viewers, gcov's instrumentation, which
// writes to the path in !llvm.gcov, and any parameter that takes a file.
static const char outside[] = "(^|[,(])((dot|view)-(cfg|dom|post-?dom|callgraph|ddg|regions)(-only)"
                              "?|insert-gcov-profiling)($|[,()<])"
                              "|[<;][a-z-]*(file|filename|path)=";

bool pipeline_reaches_outside(const char *text) {
  static GRegex *pattern;
  if (!pattern)
    pattern = g_regex_new(outside, G_REGEX_RAW, 0, nullptr);
  return g_regex_match(pattern, text, 0, nullptr);
}
