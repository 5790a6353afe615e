#include "cli/command.h"
#include "cli/findings.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "core/diff.h"
#include "core/printable.h"
#include "results/describe.h"

static void set_text(json_t *object, const char *key, const char *text) {
  json_object_set_new(object, key, output_string(text));
}

static const char *or_null(const char *text) {
  return text[0] ? text : nullptr;
}

// A release fails if any version of it does.
static json_t *releases_json(const GArray *results) {
  json_t *object = json_object();
  for (TargetVerdict verdict = VERDICT_SKIPPED; verdict <= VERDICT_FAILS; verdict++)
    for (unsigned i = 0; i < results->len; i++) {
      const TargetResult *result = &g_array_index(results, TargetResult, i);
      if (result->stock && result->verdict == verdict)
        set_text(object, result->name, target_verdict_name(verdict));
    }
  return object;
}

static json_t *targets_json(const GArray *results) {
  json_t *array = json_array();
  for (unsigned i = 0; i < results->len; i++) {
    const TargetResult *result = &g_array_index(results, TargetResult, i);
    json_array_append_new(array, json_pack("{s:o, s:o, s:s}", "llvm", output_string(result->name),
                                           "build", output_string(result->build), "verdict",
                                           target_verdict_name(result->verdict)));
  }
  return array;
}

static void print_json(const Finding *finding, const GArray *results, const char *replay) {
  const Verdict *verdict = &finding->verdict;
  json_t *object = findings_json(&(FindingSummary){.id = finding->id,
                                                   .duplicate_of = finding->duplicate_of,
                                                   .signature = verdict->signature,
                                                   .symptom = or_null(verdict->symptom),
                                                   .known = or_null(verdict->known),
                                                   .report = or_null(verdict->report),
                                                   .change = finding->change,
                                                   .oracle = verdict->oracle,
                                                   .llvm = finding->target.name,
                                                   .mark = finding->mark,
                                                   .url = finding->url,
                                                   .reproducibility = finding->best.reproducibility,
                                                   .reduced = finding->best.reduced,
                                                   .count = finding->count,
                                                   .first_seen_s = finding->first_seen_s});
  json_object_set_new(object, "reduce_seconds", json_real(finding->best.reduce_seconds));
  json_object_set_new(object, "releases", releases_json(results));
  json_object_set_new(object, "targets", targets_json(results));
  json_object_set_new(object, "line", json_integer(verdict->line));
  set_text(object, "baseline", finding->change ? finding->change_baseline : nullptr);
  set_text(object, "ingredients", verdict->ingredients);
  set_text(object, "version", finding->target.version);
  set_text(object, "step", verdict->step);
  set_text(object, "rule", verdict->rule);
  set_text(object, "witness", finding->witness);
  set_text(object, "expected", verdict->expected);
  set_text(object, "actual", verdict->actual);
  set_text(object, "stack", verdict->stack);
  set_text(object, "case", finding->best.text);
  set_text(object, "history", finding->best.history);
  set_text(object, "replay", replay);
  output_json(object);
}

static void print_field(const char *label, const char *text) {
  g_autofree char *printable = printable_lines(text);
  g_auto(GStrv) lines = g_strsplit(g_strchomp(printable), "\n", -1);
  for (char **line = lines; *line; line++)
    printf("%-10s%s\n", line == lines ? label : "", *line);
}

static void print_section(const char *title, const char *text) {
  if (!text || !text[0])
    return;
  printf("\n%s:\n", title);
  output_indented("  ", text);
}

static void print_text(const Finding *finding, const GArray *results, const char *replay) {
  g_autofree char *signature = printable_line(finding->verdict.signature);
  printf("Finding %" G_GINT64_FORMAT ": %s\n\n", finding->id, signature);
  g_autoptr(GArray) facts = describe_finding(finding, results);
  for (unsigned i = 0; i < facts->len; i++)
    print_field(g_array_index(facts, Fact, i).label, g_array_index(facts, Fact, i).text);
  g_autofree char *status = g_strjoin(" ", mark_name(finding->mark), finding->url, nullptr);
  print_field("Status", status);

  g_autoptr(GString) diff = g_string_new(nullptr);
  diff_lines(finding->verdict.expected, finding->verdict.actual, diff);
  print_section("Expected (-) against actual (+)", diff->str);
  print_section("Stack", finding->verdict.stack);
  print_section("What ran before it", finding->best.history);
  print_section("Case", finding->best.text);
  print_section("Replay", replay);
}

static Status run(const Invocation *invocation, GError **error) {
  int64_t id = 0;
  if (!finding_id_parse(invocation->arguments->pdata[0], &id, error))
    return STATUS_ERROR;
  g_autoptr(Store) store = store_open(invocation->db, STORE_READ, error);
  g_autoptr(Finding) finding = store ? inputs_fetch(invocation, store, id, error) : nullptr;
  g_autoptr(GArray) results = finding ? store_verdicts(store, id, error) : nullptr;
  if (!results)
    return STATUS_ERROR;
  g_autofree char *replay = describe_replay(finding, invocation->db);
  (invocation->json ? print_json : print_text)(finding, results, replay);
  return STATUS_DONE;
}

const Command show_command = {
    .name = "show",
    .usage = "ID",
    .summary = "Explain a finding and print its case",
    .options =
        OPTIONS(OPTION_LLVM("Show the case for it, if there is one"), OPTION_DB, OPTION_JSON),
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run};
