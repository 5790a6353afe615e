// For tests that run cases on real LLVM builds.
#pragma once

#include "runner/runner.h"
#include "runner/traits.h"
#include "targets/find.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#ifndef TESTED_WITH_PASSES
#define TESTED_WITH_PASSES false
#endif

static inline Target *loaded_target(const char *name) {
  g_autoptr(GError) error = nullptr;
  Target *target = target_find(name, &error);
  if (target) {
    target->passes = TESTED_WITH_PASSES;
    traits_load_target(target, &error);
  }
  if (error)
    g_error("%s", error->message);
  return target;
}

// The older and the newer release that cmake/tests.cmake has chosen.
enum { TESTED_RELEASES = 2 };

static inline const Target *tested_target(unsigned index) {
  static const char *const names[TESTED_RELEASES] = {OLDER_LLVM, NEWER_LLVM};
  static Target *targets[TESTED_RELEASES];
  if (!targets[index])
    targets[index] = loaded_target(names[index]);
  return targets[index];
}

static inline Case *parsed_case(const char *text) {
  g_autoptr(GError) error = nullptr;
  Case *test_case = case_parse("test", text, strlen(text), &error);
  if (!test_case)
    fail_msg("%s", error->message);
  return test_case;
}

static inline void expect_outcome(const Verdict *verdict, Outcome outcome, const char *subject,
                                  const Target *target) {
  if (verdict->outcome != outcome)
    fail_msg("%s on %s: %s, not %s, at '%s'\n%s\n%s\n%s%s", subject, target->name,
             outcome_name(verdict->outcome), outcome_name(outcome), verdict->step,
             verdict->signature, verdict->rule, verdict->expected, verdict->actual);
}
