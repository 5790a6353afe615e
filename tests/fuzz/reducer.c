// The reducer's tokenizer, outline and passes. They must take any text, since a case may hold a
// module that LLVM never reads, and must offer only cases that can be read back.
#include "tests/fuzz/target.h"
#include "triage/reduce.h"

#include <xxhash.h>

enum { MAX_TRIALS = 150, ONE_ACCEPTED_IN = 8 };

typedef struct Judge {
  uint64_t seed;
  unsigned trials;
} Judge;

static bool accept_some(const Case *candidate, void *context) {
  Judge *judge = context;
  assert_case_reads_back(candidate);
  judge->trials++;
  return XXH3_64bits(judge, offsetof(Judge, trials) + sizeof judge->trials) % ONE_ACCEPTED_IN == 0;
}

static bool has_seen_enough(void *context) {
  return ((const Judge *)context)->trials >= MAX_TRIALS;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  g_autoptr(Case) test_case = case_parse("input", (const char *)bytes, size, nullptr);
  if (!test_case)
    return 0;
  Judge judge = {.seed = XXH3_64bits(bytes, size)};
  const ReduceOptions options = {.should_stop = has_seen_enough, .context = &judge};
  case_free(reduce(test_case, accept_some, &judge, &options).best);
  return 0;
}
