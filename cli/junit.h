// A JUnit XML report. Its tests wait in a temporary file, because the totals come first.
#pragma once

#include "core/error.h"

typedef struct Junit Junit;

typedef enum JunitResult { JUNIT_PASSED, JUNIT_FAILED, JUNIT_ERROR, JUNIT_SKIPPED } JunitResult;

// The strings may hold any bytes.
typedef struct JunitTest {
  const char *group, *name;
  JunitResult result;
  const char *message, *details; // for any result but JUNIT_PASSED
  double seconds;
} JunitTest;

// Empties an earlier report at once, so that it cannot stand in for a run that died. A file that
// holds anything but XML is refused.
Junit *junit_open(const char *path, GError **error);
void junit_add(Junit *junit, const JunitTest *test);
bool junit_write(Junit *junit, GError **error);
void junit_free(Junit *junit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Junit, junit_free)
