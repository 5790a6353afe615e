#include "cli/fuzz_display.h"

#include "cli/output.h"
#include "cli/review_summary.h"
#include "core/printable.h"

#include <errno.h>
#include <inttypes.h>

static const char *target_name(const Display *display, unsigned index) {
  return ((const Target *)display->campaign->targets->pdata[index])->name;
}

static void clear_line(const Display *display) {
  if (display->live)
    fputs("\r\033[K", stderr);
}

static void print_duration(FILE *stream, double seconds) {
  uint64_t whole = (uint64_t)MAX(seconds + 0.5, 0);
  fprintf(stream, "%" PRIu64 ":%02u:%02u", whole / 3600, (unsigned)(whole / 60 % 60),
          (unsigned)(whole % 60));
}

void display_start(const Display *display) {
  const Campaign *campaign = display->campaign;
  if (display->json || campaign->engine.is_caller)
    return;
  printf("Fuzzing LLVM");
  for (unsigned i = 0; i < campaign->targets->len && !display->patch; i++)
    printf("%s %s",
           !i                       ? ""
           : campaign->has_baseline ? " against"
                                    : ",",
           campaign_target(campaign, i)->version);
  if (display->patch)
    printf(" %s with and without the patch", display->patch->subject->version);
  printf(" for ");
  print_duration(stdout, campaign->seconds);
  printf(" with %u worker%s, seed %" PRIu64 "\n", campaign->jobs, campaign->jobs == 1 ? "" : "s",
         campaign->seed);
  fflush(stdout);
}

static json_t *target_names(const Display *display, uint64_t targets) {
  json_t *names = json_array();
  for (; targets; targets &= targets - 1)
    json_array_append_new(names,
                          output_string(target_name(display, (unsigned)__builtin_ctzll(targets))));
  return names;
}

static void print_json(const Display *display, const StoredFinding *finding) {
  output_json(json_pack("{s:I, s:o, s:o, s:f, s:b, s:o, s:o, s:o, s:o, s:s?}", "id",
                        (json_int_t)finding->id, "signature", output_string(finding->signature),
                        "llvm", output_string(target_name(display, finding->target)),
                        "first_seen_s", finding->first_seen_s, "new", finding->is_new, "passes_on",
                        target_names(display, finding->passes_on), "symptom",
                        output_string(finding->symptom), "known",
                        output_string(*finding->known ? finding->known : nullptr), "report",
                        output_string(*finding->report ? finding->report : nullptr), "change",
                        change_name(finding->change)));
}

static void print_line(const Display *display, const StoredFinding *finding) {
  const Campaign *campaign = display->campaign;
  g_autoptr(GString) line = g_string_new(nullptr);
  g_string_printf(line, "%7.1fs  %-*s %3" PRId64 "  %s", finding->first_seen_s,
                  campaign->has_baseline ? (int)strlen("regression") : (int)strlen("known"),
                  finding->change   ? change_name(finding->change)
                  : *finding->known ? "known"
                  : finding->is_new ? "new"
                                    : "seen",
                  finding->id, finding->signature);
  if (campaign->has_baseline && !finding->change) {
    g_string_append(line, "  (on the baseline too)");
  } else if (campaign->targets->len > 1 && !campaign->has_baseline) {
    g_string_append_printf(line, "  (fails on %s", target_name(display, finding->target));
    for (uint64_t left = finding->passes_on; left; left &= left - 1)
      g_string_append_printf(line, ", passes on %s",
                             target_name(display, (unsigned)__builtin_ctzll(left)));
    g_string_append_c(line, ')');
  }
  if (*finding->report)
    g_string_append_printf(line, "  %s", finding->report);
  g_autofree char *printable = printable_line(line->str);
  puts(printable);
}

static bool waits_for_the_end(const StoredFinding *finding) {
  return *finding->known && !finding->change;
}

void display_finding(Display *display, const StoredFinding *finding) {
  g_ptr_array_add(display->findings, g_memdup2(finding, sizeof *finding));
  clear_line(display);
  if (display->json)
    print_json(display, finding);
  else if (!waits_for_the_end(finding))
    print_line(display, finding);
  fflush(stdout);
}

void display_status(Display *display, const CampaignStatus *status) {
  if (display->campaign->engine.is_caller) // the engine shows its own status
    return;
  // Plain lines thin out, so that a night's log stays short.
  if (!display->live && (display->json || status->elapsed_s - display->last_line_s <
                                              CLAMP(status->elapsed_s / 4, 10, 600)))
    return;
  display->last_line_s = status->elapsed_s;
  clear_line(display);
  print_duration(stderr, display->campaign->seconds - status->elapsed_s);
  fprintf(stderr, " left, %.0f steps/s, %" PRIu64 " cases, %u findings (%u new)%s",
          (double)status->totals.steps / status->elapsed_s, status->totals.programs,
          status->findings, status->new_findings, display->live ? "" : "\n");
}

static double percent_of_steps(const Totals *totals, uint64_t steps) {
  return totals->steps ? 100 * (double)steps / (double)totals->steps : 0;
}

static json_t *json_of_end(const CampaignStatus *status) {
  const Totals *totals = &status->totals;
  json_t *mix = json_object(), *gaps = json_object();
  for (StepKind kind = 0; kind < STEP_KIND_COUNT; kind++)
    json_object_set_new(mix, step_row(kind)->name,
                        json_integer((json_int_t)totals->steps_by_kind[kind]));
  for (Gap gap = GAP_NONE + 1; gap < GAP_COUNT; gap++)
    json_object_set_new(gaps, gap_row(gap)->name, json_integer((json_int_t)totals->gaps[gap]));
  return json_pack(
      "{s:I, s:I, s:f, s:i, s:i, s:f, s:I, s:I, s:i, s:i, s:o, s:I, s:I, s:o, s:I, s:I, s:I}",
      "programs", (json_int_t)totals->programs, "steps", (json_int_t)totals->steps, "cpu_seconds",
      status->cpu_seconds, "findings", (int)status->findings, "new_findings",
      (int)status->new_findings, "elapsed_s", status->elapsed_s, "invalid",
      (json_int_t)totals->invalid, "own_faults", (json_int_t)totals->own_faults, "combinations",
      (int)status->combinations, "edges", (int)status->edges, "mix", mix, "predicted_steps",
      (json_int_t)totals->exact_steps, "partly_predicted_steps", (json_int_t)totals->partial_steps,
      "gaps", gaps, "hits", (json_int_t)totals->hits, "reduced_hits", (json_int_t)totals->samples,
      "unconfirmed", (json_int_t)totals->unconfirmed);
}

static void print_predicted_share(const Totals *totals) {
  printf("The model predicted %.1f%% of the steps, and %.1f%% more in part",
         percent_of_steps(totals, totals->exact_steps),
         percent_of_steps(totals, totals->partial_steps));
  Gap commonest = GAP_NONE;
  for (Gap gap = GAP_NONE + 1; gap < GAP_COUNT; gap++) {
    Extent extent = gap_row(gap)->extent;
    if ((extent == EXTENT_ALL || extent == EXTENT_RESULT) &&
        totals->gaps[gap] > totals->gaps[commonest])
      commonest = gap;
  }
  if (commonest)
    printf("; its commonest gap was '%s' (%.1f%%)", gap_row(commonest)->name,
           percent_of_steps(totals, totals->gaps[commonest]));
  puts(".");
}

static void print_text_end(const Display *display, const CampaignStatus *status) {
  g_autoptr(GString) new_ids = g_string_new(nullptr);
  for (unsigned i = 0; i < display->findings->len; i++) {
    const StoredFinding *finding = display->findings->pdata[i];
    if (waits_for_the_end(finding))
      print_line(display, finding);
    if (finding->is_new)
      g_string_append_printf(new_ids, "%s%" PRId64, new_ids->len ? ", " : " (", finding->id);
  }
  enum { LONGEST_LIST = 60 };
  printf("%" PRIu64 " cases and %" PRIu64 " steps in %.0f CPU-seconds: %u findings, %u of them new",
         status->totals.programs, status->totals.steps, status->cpu_seconds, status->findings,
         status->new_findings);
  if (new_ids->len && new_ids->len < LONGEST_LIST)
    printf("%s)", new_ids->str);
  puts(".");
  print_predicted_share(&status->totals);
  g_autofree char *database = g_shell_quote(display->campaign->database);
  bool is_default = strcmp(display->campaign->database, STORE_DEFAULT_PATH) == 0;
  if (status->findings)
    printf("List them with '%s findings%s%s', and read one with 'show ID'.\n",
           program_invocation_name, is_default ? "" : " --db ", is_default ? "" : database);
  if (display->around.subject)
    around_print(&display->around, display->findings);
}

void display_end(const Display *display, const CampaignStatus *status, bool tested) {
  clear_line(display);
  const Totals *totals = &status->totals;
  if (totals->own_faults)
    fprintf(stderr, "irshake: irshake itself crashed on %" PRIu64 " cases; please report %s%s\n",
            totals->own_faults, display->campaign->database, CAMPAIGN_OWN_FAULT_SUFFIX);
  if (totals->unconfirmed)
    fprintf(stderr, "irshake: a step was slow or hung as the campaign ended, and was not judged\n");
  json_t *end = display->json ? json_of_end(status) : nullptr;
  if (!end)
    print_text_end(display, status);
  if (display->campaign->has_baseline && tested)
    review_summary_print(display, status, end);
  if (end)
    output_json(end);
}
