#include "cli/fuzz_display.h"

#include "cli/output.h"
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
  for (unsigned i = 0; i < campaign->targets->len; i++)
    printf("%s %s", i ? "," : "", ((const Target *)campaign->targets->pdata[i])->version);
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

void display_finding(const Posting *posting, void *context) {
  const Display *display = context;
  clear_line(display);
  const char *target = target_name(display, posting->target);
  if (display->json) {
    output_json(json_pack("{s:I, s:o, s:o, s:f, s:b, s:o}", "id", (json_int_t)posting->id,
                          "signature", output_string(posting->signature), "llvm",
                          output_string(target), "first_seen_s", posting->first_seen_s, "new",
                          posting->is_new, "passes_on", target_names(display, posting->passes_on)));
  } else {
    g_autofree char *signature = printable_line(posting->signature);
    printf("%7.1fs  %-5s %3" PRId64 "  %s", posting->first_seen_s,
           posting->is_new ? "new" : "known", posting->id, signature);
    if (display->campaign->targets->len > 1)
      printf("  (fails on %s", target);
    for (uint64_t left = posting->passes_on; left; left &= left - 1)
      printf(", passes on %s", target_name(display, (unsigned)__builtin_ctzll(left)));
    puts(display->campaign->targets->len > 1 ? ")" : "");
  }
  fflush(stdout);
}

void display_status(const CampaignStatus *status, void *context) {
  Display *display = context;
  if (display->campaign->engine.is_caller) // it shows its own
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

static void print_json_end(const CampaignStatus *status) {
  const Totals *totals = &status->totals;
  json_t *mix = json_object();
  for (StepKind kind = 0; kind < STEP_KIND_COUNT; kind++)
    json_object_set_new(mix, step_row(kind)->name,
                        json_integer((json_int_t)totals->steps_by_kind[kind]));
  output_json(json_pack("{s:I, s:I, s:f, s:i, s:i, s:f, s:I, s:I, s:i, s:i, s:o}", "programs",
                        (json_int_t)totals->programs, "steps", (json_int_t)totals->steps,
                        "cpu_seconds", status->cpu_seconds, "findings", (int)status->findings,
                        "new_findings", (int)status->new_findings, "elapsed_s", status->elapsed_s,
                        "invalid", (json_int_t)totals->invalid, "own_faults",
                        (json_int_t)totals->own_faults, "combinations", (int)status->combinations,
                        "edges", (int)status->edges, "mix", mix));
}

void display_end(const Display *display, const CampaignStatus *status) {
  clear_line(display);
  g_autofree char *database = g_shell_quote(display->campaign->database);
  if (status->totals.own_faults)
    fprintf(stderr, "irshake: irshake itself crashed on %" PRIu64 " cases; please report %s%s\n",
            status->totals.own_faults, display->campaign->database, CAMPAIGN_OWN_FAULT_SUFFIX);
  if (display->json)
    return print_json_end(status);
  printf("%" PRIu64 " cases and %" PRIu64
         " steps in %.0f CPU-seconds: %u findings, %u of them new.\n",
         status->totals.programs, status->totals.steps, status->cpu_seconds, status->findings,
         status->new_findings);
  bool is_default = strcmp(display->campaign->database, STORE_DEFAULT_PATH) == 0;
  if (status->findings)
    printf("List them with '%s findings%s%s', and read one with 'show ID'.\n",
           program_invocation_name, is_default ? "" : " --db ", is_default ? "" : database);
}
