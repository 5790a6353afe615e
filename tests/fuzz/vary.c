// The mutator. It must take any text, and must make only cases that can be read back.
#include "triage/vary.h"
#include "tests/fuzz/target.h"

#include <xxhash.h>

enum { GENERATIONS = 12 };

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  g_autoptr(Case) original = case_parse("input", (const char *)bytes, size, nullptr);
  if (!original)
    return 0;
  Random random = {XXH3_64bits(bytes, size)};
  g_autoptr(Case) variant = case_copy(original);
  for (unsigned i = 0; i < GENERATIONS; i++) {
    g_autoptr(Case) parent = variant;
    variant = case_vary(parent, original, &random);
    assert_case_reads_back(variant);
  }
  return 0;
}
