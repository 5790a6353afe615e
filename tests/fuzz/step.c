// The step parser: any line gives an error, or a step that can be printed and read again.
#include "core/step.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  g_autofree char *line = g_strndup((const char *)bytes, size);
  g_autoptr(GError) error = nullptr;
  Step step;
  if (!step_parse(line, &step, &error)) {
    g_assert(error);
    return 0;
  }
  g_autoptr(GString) printed = g_string_new(nullptr);
  step_print(&step, printed);
  Step again;
  if (!step_parse(printed->str, &again, &error))
    g_error("%s, in: %s", error->message, printed->str);
  g_assert(again.kind == step.kind && again.keywords == step.keywords);
  g_assert_cmpuint(again.operand_count, ==, step.operand_count);
  return 0;
}
