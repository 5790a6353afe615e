// The case reader: any bytes give a case, or an error that names the file and a line.
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  g_autoptr(GError) error = nullptr;
  g_autoptr(Case) test_case = case_parse("input", (const char *)bytes, size, &error);
  if (!test_case) {
    g_assert(g_str_has_prefix(error->message, "input:"));
    g_assert(g_ascii_strtoull(error->message + strlen("input:"), nullptr, 10) > 0);
    return 0;
  }
  g_autoptr(Case) copy = case_copy(test_case);
  g_assert(case_expected_outcome(copy, 22) == case_expected_outcome(test_case, 22));
  assert_case_reads_back(copy);
  return 0;
}
