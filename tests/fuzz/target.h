// What the libFuzzer targets for irshake's own parsers share. scripts/fuzz-parsers runs them.
#pragma once

#include "core/case.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

// Whatever irshake prints as a case, it must read back as the same case.
static inline void assert_case_reads_back(const Case *test_case) {
  g_autoptr(GString) text = g_string_new(nullptr);
  case_print(test_case, text);
  g_autoptr(GError) error = nullptr;
  g_autoptr(Case) again = case_parse("printed", text->str, text->len, &error);
  if (!again)
    g_error("%s, in:\n%s", error->message, text->str);
  g_autoptr(GString) text_again = g_string_new(nullptr);
  case_print(again, text_again);
  g_assert_cmpstr(text->str, ==, text_again->str);
}
