// Linked into the adapter of a coverage target. The instrumented code calls these when it is
// loaded; they are bound locally, so a fuzzing engine in the same process does not take the
// counters.
#include "targets/coverage_hooks.h"

extern "C" {

EdgeCounters irshake_edges;

void __sanitizer_cov_8bit_counters_init(uint8_t *begin, uint8_t *end) {
  irshake_edges.begin = begin;
  irshake_edges.end = end;
}

void __sanitizer_cov_pcs_init(const uintptr_t *begin, const uintptr_t * /*end*/) {
  irshake_edges.table = begin;
}
}
