#include "triage/export/header.h"

#include "core/diff.h"
#include "core/printable.h"
#include "triage/identify.h"

#include <string.h>

enum { RELEASE_LIMIT = 64, LONGEST_SUMMARY = 200 };

static const struct {
  const char *key;
  Outcome outcome;
} lists[] = {{"fails", OUTCOME_FINDING}, {"passes", OUTCOME_PASS}, {"misuse", OUTCOME_MISUSE}};

// The trial that stands for a release: a stock build if there is one, and never an overlay or
// an assertion in a build tree.
static const Trial *trial_of(const Evidence *evidence, unsigned release) {
  const Trial *found = nullptr;
  for (const Trial *trial = evidence->trials; trial < evidence->trials + evidence->count; trial++)
    if (trial->target->release == release && !trial->target->source &&
        (target_is_stock(trial->target) || strcmp(trial->verdict.oracle, "assertion") != 0) &&
        (!found || !target_is_stock(found->target)))
      found = trial;
  return found;
}

static Outcome outcome_on(const Evidence *evidence, unsigned release, bool only_stock) {
  const Trial *trial = trial_of(evidence, release);
  if (trial && (!only_stock || target_is_stock(trial->target)))
    return trial->standing == STANDING_OTHER ? OUTCOME_SKIPPED : trial->verdict.outcome;
  bool lists_releases = case_expected_outcome(evidence->test_case, RELEASE_LIMIT) != OUTCOME_PASS;
  return lists_releases ? case_expected_outcome(evidence->test_case, release) : OUTCOME_SKIPPED;
}

// "13-16, 19", or NULL if there is none.
static char *list_releases(const Evidence *evidence, Outcome outcome, bool only_stock) {
  GString *list = g_string_new(nullptr);
  for (unsigned release = 0; release < RELEASE_LIMIT; release++) {
    if (outcome_on(evidence, release, only_stock) != outcome)
      continue;
    unsigned first = release;
    while (outcome_on(evidence, release + 1, only_stock) == outcome)
      release++;
    g_string_append_printf(list, "%s%u", list->len ? ", " : "", first);
    if (release > first)
      g_string_append_printf(list, "-%u", release);
  }
  return g_string_free(list, list->len == 0);
}

char *header_build(const Target *target) {
  if (target_is_stock(target))
    return g_strconcat("LLVM ", target->version, nullptr);
  g_autofree char *name = printable_line(target->name);
  return g_strdup_printf("%sLLVM %s (%s)", target->source ? "a patched " : "", target->version,
                         name);
}

char *header_releases(const Evidence *evidence) {
  // A build tree says nothing of its release, which has no assertions.
  g_autofree char *fails = list_releases(evidence, OUTCOME_FINDING, true);
  g_autofree char *passes = list_releases(evidence, OUTCOME_PASS, true);
  const Target *target = evidence->failing->target;
  g_autofree char *build = header_build(target);
  GString *text = g_string_new("Fails on ");
  if (!fails || !target_is_stock(target))
    g_string_append_printf(text, "%s%s", build, fails ? " and on " : "");
  if (fails)
    g_string_append_printf(text, "LLVM %s", fails);
  if (passes)
    g_string_append_printf(text, "; passes on %s", passes);
  return g_string_free(g_string_append_c(text, '.'), false);
}

// The lines of the diff that start with `sign`, as one.
static GString *changed_lines(const Verdict *verdict, char sign) {
  g_autoptr(GString) diff = g_string_new(nullptr);
  diff_lines(verdict->expected, verdict->actual, diff);
  g_auto(GStrv) lines = g_strsplit(diff->str, "\n", -1);
  GString *joined = g_string_new(nullptr);
  for (char **line = lines; *line; line++)
    if (**line == sign && *g_strstrip(*line + 1))
      g_string_append_printf(joined, "%s%s", joined->len ? " | " : "", *line + 1);
  return joined;
}

static void set_summary(Case *filled, const char *key, GString *text) {
  if (text->len > LONGEST_SUMMARY)
    g_string_append(g_string_truncate(text, LONGEST_SUMMARY), "...");
  g_autofree char *printable = printable_line(text->str);
  if (!case_field(filled, key))
    case_set_field(filled, key, printable);
}

static void summarize_finding(Case *filled, const Verdict *verdict) {
  g_autoptr(GString) expected = changed_lines(verdict, '-');
  g_autoptr(GString) observed = changed_lines(verdict, '+');
  if (!expected->len)
    g_string_printf(expected, "no %s", observed->str);
  else if (!observed->len)
    g_string_assign(observed, "that is missing");
  if (*verdict->stack)
    g_string_append_printf(observed, " (%.*s)", (int)strcspn(verdict->stack, "\n"), verdict->stack);
  set_summary(filled, "expected", expected);
  set_summary(filled, "observed", observed);
  g_autofree Verdict *copy = g_memdup2(verdict, sizeof *verdict);
  identify_in_header(filled, copy);
}

static void summarize_misuse(Case *filled, const Evidence *evidence) {
  for (const Trial *trial = evidence->trials; trial < evidence->trials + evidence->count; trial++) {
    if (trial->verdict.outcome != OUTCOME_MISUSE)
      continue;
    const char *rule = trial->verdict.rule;
    g_autoptr(GString) first_line = g_string_new_len(rule, (gssize)strcspn(rule, "\n"));
    set_summary(filled, "expected", first_line);
  }
}

// The old header keeps what it says of releases that were not tried, and its own words for
// `expected` and `observed`.
bool export_case(const Evidence *evidence, GString *out, GError **) {
  g_autoptr(Case) filled = case_copy(evidence->test_case);
  if (evidence->failing)
    summarize_finding(filled, &evidence->failing->verdict);
  else
    summarize_misuse(filled, evidence);
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
    g_autofree char *list = list_releases(evidence, lists[i].outcome, false);
    case_set_field(filled, lists[i].key, nullptr); // so that the lists come last
    case_set_field(filled, lists[i].key, list);
  }
  case_print(filled, out);
  return true;
}
