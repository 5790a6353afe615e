#include "cli/replay_report.h"

#include "cli/output.h"
#include "core/diff.h"
#include "core/printable.h"

#include <string.h>

static const struct {
  const char *name, *total;
  JunitResult junit;
} labels[LABEL_COUNT] = {[LABEL_PASS] = {"PASS", "passed", JUNIT_PASSED},
                         [LABEL_XFAIL] = {"XFAIL", "failed as expected", JUNIT_PASSED},
                         [LABEL_UNSUPPORTED] = {"UNSUPPORTED", "unsupported", JUNIT_SKIPPED},
                         [LABEL_UNLISTED] = {"UNLISTED", "on unlisted releases", JUNIT_SKIPPED},
                         [LABEL_XPASS] = {"XPASS", "passed unexpectedly", JUNIT_FAILED},
                         [LABEL_FAIL] = {"FAIL", "failed", JUNIT_FAILED},
                         [LABEL_ERROR] = {"ERROR", "could not be read", JUNIT_ERROR}};

typedef struct Judgement {
  const Subject *subject;
  const Attempt *attempt;
  Outcome expected;   // OUTCOME_SKIPPED if nothing is expected
  const char *pinned; // the signature that a finding must have, or NULL
  Label label;
} Judgement;

// A case's `defect` field counts as its signature only if that defect is known.
static const char *pinned_signature(const ReplayReport *report, const Subject *subject) {
  const char *signature = subject_signature(subject);
  const char *defect = case_field(subject->test_case, "defect");
  return !signature && defect && known_has_defect(report->known, defect) ? defect : signature;
}

static bool has_other_signature(const Judgement *judgement) {
  return judgement->pinned &&
         !known_is_same_defect(judgement->subject, judgement->pinned, judgement->attempt->verdict);
}

static Label choose_label(const Judgement *judgement, bool ran_somewhere) {
  const Subject *subject = judgement->subject;
  const Verdict *verdict = judgement->attempt->verdict;
  Outcome expected = judgement->expected;
  if (verdict->outcome == OUTCOME_BAD_CASE)
    return LABEL_ERROR;
  if (expected == OUTCOME_SKIPPED)
    return verdict->outcome == OUTCOME_SKIPPED ? LABEL_UNSUPPORTED : LABEL_UNLISTED;
  if (verdict->outcome == OUTCOME_SKIPPED) {
    // A case that lists no release may be invalid on some targets. If it is invalid on all, it has
    // tested nothing.
    bool names_none =
        subject->finding || case_expected_outcome(subject->test_case, 0) == OUTCOME_PASS;
    return names_none && ran_somewhere ? LABEL_UNSUPPORTED : LABEL_FAIL;
  }
  if (verdict->outcome == OUTCOME_PASS)
    return expected == OUTCOME_PASS ? LABEL_PASS : LABEL_XPASS;
  return verdict->outcome == expected && !has_other_signature(judgement) ? LABEL_XFAIL : LABEL_FAIL;
}

static bool is_unexpected(const Judgement *judgement) {
  return labels[judgement->label].junit == JUNIT_FAILED;
}

// The verdict in one line; empty for a plain pass.
static char *summarize(const Judgement *judgement) {
  const Verdict *verdict = judgement->attempt->verdict;
  GString *text =
      g_string_new(judgement->label == LABEL_PASS ? "" : outcome_name(verdict->outcome));
  if (verdict->outcome == OUTCOME_FINDING)
    g_string_append_printf(text, ": %s%s", verdict->signature, *verdict->known ? " (known)" : "");
  if (is_unexpected(judgement) && verdict->outcome == judgement->expected)
    g_string_append_printf(text, " (expected: %s)", judgement->pinned);
  else if (is_unexpected(judgement))
    g_string_append_printf(text, " (expected: %s)", outcome_name(judgement->expected));
  return g_string_free(text, false);
}

static char *explain(const Judgement *judgement) {
  const Verdict *verdict = judgement->attempt->verdict;
  const Finding *finding = judgement->subject->finding;
  GString *text = g_string_new(nullptr);
  if (finding && is_unexpected(judgement) && finding->best.reproducibility != REPRO_REPRODUCIBLE)
    g_string_append_printf(text, "note: the finding is recorded as %s\n",
                           reproducibility_name(finding->best.reproducibility));
  if (!finding && verdict->outcome == judgement->expected && is_unexpected(judgement))
    g_string_append(
        text, "note: if the signature is from an earlier irshake, 'irshake upgrade' renews it\n");
  if (verdict->outcome == OUTCOME_PASS)
    return g_string_free(text, false);
  if (verdict->line)
    g_string_append_printf(text, "%s:%u: ", judgement->subject->test_case->origin, verdict->line);
  if (verdict->line || *verdict->step)
    g_string_append_printf(text, "%s\n", verdict->step);
  g_string_append_printf(text, "%s\n", verdict->rule);
  if (*verdict->known)
    g_string_append_printf(text, "symptom: %s\n", verdict->symptom);
  if (*verdict->report)
    g_string_append_printf(text, "public report: %s\n", verdict->report);
  if (*verdict->expected || *verdict->actual) {
    g_string_append(text, "expected (-) against actual (+):\n");
    diff_lines(verdict->expected, verdict->actual, text);
  }
  if (*verdict->stack) {
    g_autofree char *stack = g_strchomp(g_strdup(verdict->stack));
    g_auto(GStrv) frames = g_strsplit(stack, "\n", -1);
    g_string_append(text, "stack:\n");
    for (char **frame = frames; *frame; frame++)
      g_string_append_printf(text, "  %s\n", *frame);
  }
  return g_string_free(text, false);
}

static json_t *string_or_null(const char *text) {
  return output_string(*text ? text : nullptr);
}

static void print_json(const Judgement *judgement) {
  const Verdict *verdict = judgement->attempt->verdict;
  const char *expected =
      judgement->expected == OUTCOME_SKIPPED ? nullptr : outcome_name(judgement->expected);
  output_json(json_pack(
      "{s:o, s:o, s:s, s:o, s:o, s:s?, s:s, s:o, s:o, s:o, s:o, s:o}", "case",
      output_string(judgement->subject->test_case->origin), "llvm",
      output_string(judgement->attempt->target->name), "verdict", outcome_name(verdict->outcome),
      "oracle", string_or_null(verdict->oracle), "signature", string_or_null(verdict->signature),
      "expected", expected, "status", labels[judgement->label].name, "step",
      string_or_null(verdict->step), "rule", string_or_null(verdict->rule), "known",
      string_or_null(verdict->known), "symptom", string_or_null(verdict->symptom), "ingredients",
      string_or_null(verdict->ingredients)));
}

static void print_text(const ReplayReport *report, const Judgement *judgement, const char *summary,
                       const char *details) {
  g_autofree char *line = g_strdup_printf(
      "%s: %s (%s)%s%s", labels[judgement->label].name, judgement->subject->test_case->origin,
      judgement->attempt->target->name, *summary ? " " : "", summary);
  g_autofree char *printable = printable_line(line);
  puts(printable);
  if (report->explain_all || is_unexpected(judgement) ||
      judgement->attempt->verdict->outcome == OUTCOME_MISUSE)
    output_indented("    ", details);
}

static void report_judgement(ReplayReport *report, const Judgement *judgement) {
  const char *origin = judgement->subject->test_case->origin;
  const Attempt *attempt = judgement->attempt;
  if (judgement->label == LABEL_ERROR) {
    g_autofree char *message = g_strdup_printf("%s:%u: %s (on %s)", origin, attempt->verdict->line,
                                               attempt->verdict->rule, attempt->target->name);
    replay_report_error(report, origin, message);
    return;
  }
  report->counts[judgement->label]++;
  g_autofree char *summary = summarize(judgement), *details = explain(judgement);
  if (report->json)
    print_json(judgement);
  else
    print_text(report, judgement, summary, details);
  if (report->junit) {
    g_autofree char *group = g_strconcat("llvm-", attempt->target->name, nullptr);
    junit_add(report->junit, &(JunitTest){group, origin, labels[judgement->label].junit, summary,
                                          details, attempt->seconds});
  }
}

void replay_report_case(ReplayReport *report, const Attempt *attempts, unsigned count) {
  bool ran_somewhere = false;
  for (unsigned i = 0; i < count; i++)
    ran_somewhere |= attempts[i].verdict->outcome != OUTCOME_SKIPPED;
  for (const Attempt *attempt = attempts; attempt < attempts + count; attempt++) {
    const Subject *subject = attempt->subject;
    bool is_masked =
        case_is_masked(subject->test_case, attempt->target->release) && !subject->finding;
    Outcome expected = subject->finding || is_masked
                           ? OUTCOME_FINDING
                           : case_expected_outcome(subject->test_case, attempt->target->release);
    Judgement judgement = {subject, attempt, .expected = expected};
    if (attempt->verdict->outcome == OUTCOME_FINDING && !is_masked)
      judgement.pinned = pinned_signature(report, subject);
    judgement.label = choose_label(&judgement, ran_somewhere);
    if (subject->finding && judgement.label == LABEL_XFAIL && !*attempt->verdict->known)
      g_strlcpy(attempt->verdict->signature, judgement.pinned, sizeof attempt->verdict->signature);
    report_judgement(report, &judgement);
  }
  fflush(stdout);
}

void replay_report_error(ReplayReport *report, const char *name, const char *message) {
  report->counts[LABEL_ERROR]++;
  output_error(message);
  if (report->junit)
    junit_add(report->junit, &(JunitTest){"input", name, JUNIT_ERROR, message, "", 0});
}

Status replay_report_finish(const ReplayReport *report, GError **error) {
  if (!report->json) {
    const char *separator = "";
    for (Label label = 0; label < LABEL_COUNT; label++) {
      if (!report->counts[label])
        continue;
      printf("%s%u %s", separator, report->counts[label], labels[label].total);
      separator = ", ";
    }
    putchar('\n');
  }
  if ((report->junit && !junit_write(report->junit, error)) || report->counts[LABEL_ERROR])
    return STATUS_ERROR;
  return report->counts[LABEL_FAIL] || report->counts[LABEL_XPASS] ? STATUS_UNEXPECTED
                                                                   : STATUS_DONE;
}
