#include "cli/review_summary.h"

#include "cli/output.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_LISTED = 8 };

typedef struct Summary {
  const Display *display;
  GString *text;
  unsigned counts[CHANGE_CHANGED + 1];
  json_t *incomplete; // an array of the signatures that are fixed only in part
  json_t *unreached;  // from a file's name to an array of lines
  json_t *untested;   // an array of the files that no step can reach
  unsigned code_lines, reached_lines;
} Summary;

// A finding that both builds have, and that is the fixed defect or has its symptom; or NULL.
static const StoredFinding *find_remainder(const Display *display, const StoredFinding *fixed) {
  const StoredFinding *alike = nullptr;
  for (unsigned i = 0; i < display->findings->len; i++) {
    const StoredFinding *finding = display->findings->pdata[i];
    if (finding->target != SUBJECT || finding->change == CHANGE_REGRESSION)
      continue;
    if (strcmp(finding->signature, fixed->signature) == 0)
      return finding;
    if (!alike && !*finding->known && strcmp(finding->symptom, fixed->symptom) == 0)
      alike = finding;
  }
  return alike;
}

static void note_remainder(const Summary *summary, const StoredFinding *fixed) {
  const StoredFinding *remainder = find_remainder(summary->display, fixed);
  bool is_same = remainder && strcmp(remainder->signature, fixed->signature) == 0;
  if (is_same || (*fixed->known &&
                  catalog_is_live(summary->display->campaign->catalogs[SUBJECT], fixed->known)))
    g_string_append(summary->text, ", but only in part: another case of it still fails");
  else if (remainder)
    g_string_append_printf(summary->text,
                           ", but perhaps only in part: finding %" PRId64 " has its symptom",
                           remainder->id);
  else
    return;
  json_array_append_new(summary->incomplete, output_string(fixed->signature));
}

static void list_changes(Summary *summary, ChangeKind change) {
  const GPtrArray *findings = summary->display->findings;
  for (unsigned i = 0; i < findings->len; i++) {
    const StoredFinding *finding = findings->pdata[i];
    if (finding->change != change)
      continue;
    size_t length = summary->text->len;
    g_string_append_printf(summary->text, "- %s: %s (finding %" PRId64 ")", change_name(change),
                           finding->signature, finding->id);
    if (change == CHANGE_FIXED)
      note_remainder(summary, finding);
    g_string_append_c(summary->text, '\n');
    if (++summary->counts[change] > MOST_LISTED)
      g_string_truncate(summary->text, length);
  }
  if (summary->counts[change] > MOST_LISTED)
    g_string_append_printf(summary->text, "- %s: %u more\n", change_name(change),
                           summary->counts[change] - MOST_LISTED);
}

// As in "12-14, 20".
static void append_ranges(const GArray *lines, GString *out) {
  const unsigned *numbers = &g_array_index(lines, unsigned, 0);
  for (unsigned first = 0, last = 0; first < lines->len; first = ++last) {
    while (last + 1 < lines->len && numbers[last + 1] == numbers[last] + 1)
      last++;
    g_string_append_printf(out, first ? ", %u" : "%u", numbers[first]);
    if (last != first)
      g_string_append_printf(out, "-%u", numbers[last]);
  }
}

static void list_file(Summary *summary, const PatchFile *file) {
  const Patch *patch = summary->display->patch;
  if (!file->linked) {
    g_string_append_printf(summary->text, "- not tested: %s, whose code no step runs\n",
                           file->name);
    json_array_append_new(summary->untested, output_string(file->name));
  }
  if (!file->linked || !patch->nearness)
    return;
  g_autoptr(GArray) code = g_array_new(false, false, sizeof(unsigned));
  g_autoptr(GArray) unreached = g_array_new(false, false, sizeof(unsigned));
  patch_coverage(patch, file, summary->display->campaign->edges_reached, code, unreached);
  summary->code_lines += code->len;
  summary->reached_lines += code->len - unreached->len;
  if (!unreached->len)
    return;
  g_string_append_printf(summary->text, "- never reached: %s:", file->name);
  append_ranges(unreached, summary->text);
  g_string_append_c(summary->text, '\n');
  json_t *lines = json_array();
  for (unsigned i = 0; i < unreached->len; i++)
    json_array_append_new(lines, json_integer(g_array_index(unreached, unsigned, i)));
  json_object_set_new(summary->unreached, file->name, lines);
}

static const char *verdict_of(const Summary *summary) {
  const Patch *patch = summary->display->patch;
  if (summary->counts[CHANGE_REGRESSION])
    return "regression";
  if (summary->counts[CHANGE_FIXED] || summary->counts[CHANGE_CHANGED])
    return summary->display->nfc ? "not NFC" : "no regression found";
  if (patch && (json_array_size(summary->untested) == patch->files->len ||
                (summary->code_lines && !summary->reached_lines)))
    return "not tested";
  return summary->display->nfc ? "no change found" : "no regression found";
}

static void print_text(const Summary *summary, const CampaignStatus *status) {
  const Campaign *campaign = summary->display->campaign;
  const Patch *patch = summary->display->patch;
  const Target *subject = campaign_target(campaign, SUBJECT);
  const Target *baseline = campaign_target(campaign, BASELINE);
  g_autoptr(GString) text = g_string_new(nullptr);
  g_string_printf(text, "irshake %s: %s\n%s", IRSHAKE_VERSION, verdict_of(summary),
                  summary->text->str);
  if (patch)
    g_string_append_printf(text, "%u changed file%s against %s, on LLVM %s: ", patch->files->len,
                           patch->files->len == 1 ? "" : "s", patch->commit, subject->version);
  else
    g_string_append_printf(text, "%s (%s) against %s (%s): ", subject->name, subject->version,
                           baseline->name, baseline->version);
  g_string_append_printf(text, "%" PRIu64 " cases in %.0f s, seed %" PRIu64 ".\n",
                         status->totals.programs, status->elapsed_s, campaign->seed);
  if (status->totals.unconfirmed)
    g_string_append(text, "A slow step was still running at the end, and was not judged.\n");
  if (status->totals.unsteady)
    g_string_append_printf(text,
                           "%" PRIu64 " differences depended on addresses, and were left out.\n",
                           status->totals.unsteady);
  if (patch && patch->nearness)
    g_string_append_printf(
        text, "%" PRIu64 " cases ran a changed function, and %u of %u changed lines of code ran.\n",
        status->totals.near_cases, summary->reached_lines, summary->code_lines);
  else if (patch)
    g_string_append(text, "Without clang, it is not known which changed lines ran.\n");
  putchar('\n');
  output_indented("", text->str);
}

void review_summary_print(const Display *display, const CampaignStatus *status, json_t *json) {
  g_autoptr(GString) text = g_string_new(nullptr);
  Summary summary = {display, text, .incomplete = json_array(), .unreached = json_object(),
                     .untested = json_array()};
  for (ChangeKind change = CHANGE_REGRESSION; change <= CHANGE_CHANGED; change++)
    list_changes(&summary, change);
  for (unsigned i = 0; display->patch && i < display->patch->files->len; i++)
    list_file(&summary, display->patch->files->pdata[i]);
  if (!json)
    print_text(&summary, status);
  json_t *keys = json_pack(
      "{s:s, s:i, s:i, s:i, s:o, s:o, s:o, s:i, s:i, s:I, s:I}", "verdict", verdict_of(&summary),
      "regressions", summary.counts[CHANGE_REGRESSION], "fixed", summary.counts[CHANGE_FIXED],
      "changed", summary.counts[CHANGE_CHANGED], "fixed_in_part", summary.incomplete,
      "unreached_lines", summary.unreached, "untested_files", summary.untested, "changed_lines",
      summary.code_lines, "reached_lines", summary.reached_lines, "near_cases",
      (json_int_t)status->totals.near_cases, "unsteady", (json_int_t)status->totals.unsteady);
  if (json)
    json_object_update(json, keys);
  json_decref(keys);
}

void review_summary_print_empty(const Patch *patch, bool json) {
  if (json)
    return output_json(json_pack("{s:s, s:i, s:i, s:i, s:i, s:i}", "verdict", "nothing to test",
                                 "regressions", 0, "fixed", 0, "changed", 0, "programs", 0, "steps",
                                 0));
  printf("irshake %s: nothing to test\n", IRSHAKE_VERSION);
  if (patch->ignored->len)
    printf("No file that differs from %s is code of LLVM's libraries.\n", patch->commit);
  else
    printf("The tree does not differ from %s. For a patch that is committed, give --since, as in "
           "--since HEAD~1.\n",
           patch->commit);
}
