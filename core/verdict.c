#include "core/verdict.h"

const char *outcome_name(Outcome outcome) {
  static const char *const names[] = {"pass", "finding", "misuse", "skipped", "error"};
  return names[outcome];
}

void verdict_clear(Verdict *verdict) {
  verdict->outcome = OUTCOME_PASS;
  verdict->step_index = verdict->line = 0;
  verdict->oracle[0] = verdict->signature[0] = verdict->step[0] = verdict->rule[0] = '\0';
  verdict->witness[0] = verdict->expected[0] = verdict->actual[0] = verdict->stack[0] = '\0';
}
