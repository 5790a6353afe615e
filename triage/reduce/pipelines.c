#include "triage/reduce/pipelines.h"

#include <string.h>

// Parameters stand in <>, and the elements of an adaptor in ().
static const char *element_end(const char *at) {
  for (unsigned depth = 0; *at && (depth || !strchr(",)", *at)); at++)
    depth += strchr("(<", *at) ? 1 : strchr(")>", *at) && depth ? -1 : 0;
  return at;
}

char *pipeline_without(const char *pipeline, unsigned element) {
  const char *start = pipeline;
  for (; element; element--) {
    start = strpbrk(start, ",(");
    if (!start)
      return nullptr;
    start++;
  }
  const char *end = element_end(start);
  const char *inner =
      start == pipeline && end > start && !*end && end[-1] == ')' ? strchr(start, '(') : nullptr;
  if (inner)
    return g_strndup(inner + 1, (size_t)(end - inner - 2));
  if (*end == ',')
    end++;
  else if (start > pipeline && start[-1] == ',')
    start--;
  else
    end = start;
  return g_strdup_printf("%.*s%s", (int)(start - pipeline), pipeline, end);
}
