#include "core/verdict.h"

#include <glib.h>
#include <string.h>

const char *outcome_name(Outcome outcome) {
  static const char *const names[] = {"pass", "finding", "misuse", "skipped", "error"};
  return names[outcome];
}

static void make_one_word(char *text) {
  char *out = text;
  for (const char *at = text; *at; at++)
    if (at[0] == ':' && at[1] == ' ')
      *out++ = '/', at++;
    else
      *out++ = *at == ' ' ? '-' : *at;
  *out = '\0';
}

void verdict_set_finding(Verdict *verdict, const char *oracle, const char *symptom_format, ...) {
  va_list arguments;
  va_start(arguments, symptom_format);
  g_vsnprintf(verdict->symptom, sizeof verdict->symptom, symptom_format, arguments);
  va_end(arguments);
  make_one_word(verdict->symptom);
  g_strlcpy(verdict->signature, verdict->symptom, sizeof verdict->signature);
  g_strlcpy(verdict->oracle, oracle, sizeof verdict->oracle);
  verdict->outcome = OUTCOME_FINDING;
}

bool verdict_is_fatal(const Verdict *verdict) {
  static const char *const oracles[] = {"crash", "hang", "assertion", "memory", nullptr};
  return g_strv_contains(oracles, verdict->oracle);
}

void verdict_copy_identity(Verdict *verdict, const Verdict *original) {
  g_strlcpy(verdict->signature, original->signature, sizeof verdict->signature);
  g_strlcpy(verdict->ingredients, original->ingredients, sizeof verdict->ingredients);
  g_strlcpy(verdict->known, original->known, sizeof verdict->known);
  g_strlcpy(verdict->report, original->report, sizeof verdict->report);
}

void verdict_clear(Verdict *verdict) {
  verdict->outcome = OUTCOME_PASS;
  verdict->mishap = MISHAP_NONE;
  memset(&verdict->witness, 0, offsetof(Witness, hops));
  verdict->step_index = verdict->line = 0;
  verdict->digest = 0;
  verdict->has_died = false;
  verdict->oracle[0] = verdict->symptom[0] = verdict->place[0] = verdict->step[0] = '\0';
  verdict->rule[0] = verdict->expected[0] = verdict->actual[0] = '\0';
  verdict->stack[0] = verdict->signature[0] = verdict->ingredients[0] = '\0';
  verdict->last_error[0] = verdict->known[0] = verdict->report[0] = '\0';
}
