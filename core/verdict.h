// What came of running one case on one LLVM build. Plain bytes, so it can cross shared memory.
#pragma once

#include "core/witness.h"

typedef enum Outcome {
  OUTCOME_PASS,
  OUTCOME_FINDING,
  OUTCOME_MISUSE,  // a step breaks a precondition
  OUTCOME_SKIPPED, // the input is not valid on this release
  OUTCOME_BAD_CASE // a step names something that does not exist
} Outcome;

// Why the outcome is OUTCOME_BAD_CASE, if the case is not to blame.
typedef enum Mishap { MISHAP_NONE, MISHAP_OUT_OF_MEMORY, MISHAP_OWN_FAULT } Mishap;

// Strings are terminated, empty where they do not apply, cut short where they do not fit, and may
// hold any bytes that the case held.
typedef struct Verdict {
  Outcome outcome;
  Mishap mishap;
  uint32_t step_index; // from 0; the number of steps if the fault came with the teardown
  uint32_t line;       // in the case file, or 0
  char oracle[24];     // "difference", "dangling", "uniquing", "crash", ...
  char symptom[200];   // what the oracle saw: the step's family or the pass, then the fault
  char place[64];      // what holds a wrong reference ("variable.operand"), or the last pass
  char step[256];      // the step's text, cut short if need be; or "teardown"
  uint8_t step_kind;   // a StepKind; STEP_KIND_COUNT for the teardown
  bool has_died;       // the worker has, whatever the outcome
  char rule[1024];     // the rule that broke, in plain words
  Witness witness;     // where the fault shows, and what should hold there
  char expected[8192]; // IR-like lines, to be shown as a diff against `actual`
  char actual[8192];
  char stack[4096]; // a function on each line, innermost first

  // Of a case that passes: a hash of its modules at the end, and of the errors that LLVM reported.
  uint64_t digest;
  char last_error[256]; // of those

  // Which defect it is. A runner leaves the symptom as the signature, and the rest empty.
  char signature[256];    // the same for one defect on any input
  char ingredients[1024]; // of the reduced case: sorted words, with spaces between them
  char known[128];        // the corpus's name for the defect
  char report[256];       // the URL of its public report
} Verdict;

// "pass", "finding", "misuse", "skipped" or "error".
const char *outcome_name(Outcome outcome);

// Makes it a finding. The symptom becomes one word: ": " turns into "/", and a space into "-".
void verdict_set_finding(Verdict *verdict, const char *oracle, const char *symptom_format, ...)
    __attribute__((format(printf, 3, 4)));

// Whether the finding is a crash, a hang, an assertion or a memory fault, as against a wrong
// result.
bool verdict_is_fatal(const Verdict *verdict);

// Whether the case has come through the step of that index.
static inline bool verdict_passes_step(const Verdict *verdict, uint32_t step_index) {
  return verdict->outcome == OUTCOME_PASS || verdict->step_index > step_index;
}

// Copies the signature, the ingredients, and what the corpus knows.
void verdict_copy_identity(Verdict *verdict, const Verdict *original);

// Makes it a pass, without touching all of its bytes.
void verdict_clear(Verdict *verdict);
