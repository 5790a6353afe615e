#include "campaign/publish.h"

#include "triage/identify.h"

#include <string.h>

// A bit for each of the campaign's other targets.
typedef struct OtherTargets {
  uint64_t fail, pass;
} OtherTargets;

static OtherTargets try_other_targets(const Lane *lane, Runner *const *runners,
                                      const Sample *sample) {
  OtherTargets others = {};
  for (unsigned i = 0; i < lane->campaign->targets->len; i++) {
    if (i == sample->hit.target || sample->hit.change == CHANGE_CHANGED)
      continue;
    const Verdict *verdict = runner_run(runners[i], sample->test_case, PATIENCE_SHORT);
    others.pass |= (uint64_t)(verdict->outcome == OUTCOME_PASS) << i;
    others.fail |= (uint64_t)(strcmp(verdict->symptom, sample->verdict->symptom) == 0) << i;
  }
  return others;
}

static bool record(const Lane *lane, Store *store, const Sample *sample, OtherTargets others,
                   const Reproducer *reproducer, StoredFinding **added, GError **error) {
  const Verdict *verdict = sample->verdict;
  Recorded recorded;
  if (!store_record(store, lane->campaign_id, sample->seen_s, reproducer, &recorded, error))
    return false;
  // Of the changes against a baseline, only a regression is a defect.
  bool is_defect = sample->hit.change == CHANGE_NONE || sample->hit.change == CHANGE_REGRESSION;
  StoredFinding finding = {.change = sample->hit.change,
                           .target = sample->hit.target,
                           .first_seen_s = sample->seen_s,
                           .id = recorded.id,
                           .passes_on = others.pass,
                           .is_new = is_defect && recorded.is_new && !*verdict->known};
  g_strlcpy(finding.signature, verdict->signature, sizeof finding.signature);
  g_strlcpy(finding.symptom, verdict->symptom, sizeof finding.symptom);
  g_strlcpy(finding.known, verdict->known, sizeof finding.known);
  g_strlcpy(finding.report, verdict->report, sizeof finding.report);
  for (unsigned i = 0; i < lane->campaign->targets->len; i++)
    if ((others.fail | others.pass) >> i & 1 &&
        !store_set_verdict(store, finding.id, lane->target_ids[i],
                           others.fail >> i & 1 ? VERDICT_FAILS : VERDICT_PASSES, error))
      return false;
  const int64_t *ids = lane->target_ids;
  if (lane->campaign->has_baseline &&
      !(finding.change ? store_set_change(store, finding.id, finding.change, ids[BASELINE],
                                          ids[SUBJECT], error)
                       : store_clear_change(store, finding.id, ids[BASELINE], ids[SUBJECT], error)))
    return false;
  if (finding.change)
    seeds_favour(&lane->state->seeds, sample->test_case);
  *added = scoreboard_add_finding(lane->scoreboard, &finding);
  // The output and the exit status know only the scoreboard's findings.
  return *added ||
         fail(error,
              "the campaign ends here, since it can follow only %d findings; all so far are stored",
              SCOREBOARD_FINDINGS);
}

// One defect may be met on several targets at once, and has one signature on all.
static void settle_signature(const Lane *lane, const Sample *sample) {
  Verdict *verdict = sample->verdict;
  const Pattern *pattern = *verdict->known ? nullptr
                                           : scoreboard_find_pattern(lane->scoreboard, &sample->hit,
                                                                     verdict->ingredients);
  if (pattern)
    g_strlcpy(verdict->signature, pattern->signature, sizeof verdict->signature);
  Hit hit = sample->hit;
  for (hit.target = 0; hit.target < lane->campaign->targets->len; hit.target++)
    if (hit.target == sample->hit.target || (!hit.change && !*verdict->known))
      scoreboard_add_pattern(lane->scoreboard, &hit, verdict->signature, verdict->ingredients,
                             *verdict->known);
}

bool publish_finding(const Lane *lane, Store *store, Runner *const *runners, const Sample *sample,
                     Bucket *bucket, GError **error) {
  // Before the lock is taken, so that a slow target does not hold up the other lanes.
  OtherTargets others = try_other_targets(lane, runners, sample);
  scoreboard_lock(lane->scoreboard);
  if (is_identified(sample->verdict))
    settle_signature(lane, sample);
  identify_in_header(sample->test_case, sample->verdict);
  g_autoptr(GString) text = g_string_new(nullptr);
  case_print(sample->test_case, text);
  Reproducer reproducer = sample->reproducer;
  reproducer.text = text->str;
  reproducer.target = lane->target_ids[sample->hit.target];
  reproducer.verdict = sample->verdict;
  reproducer.before_fix = sample->hit.change == CHANGE_FIXED;
  StoredFinding *finding =
      scoreboard_find_finding(lane->scoreboard, &sample->hit, sample->verdict->signature);
  if (finding && !sample->is_counted)
    finding->count++;
  bool is_stored = finding ? store_offer(store, finding->id, &reproducer, error)
                           : record(lane, store, sample, others, &reproducer, &finding, error);
  if (finding)
    scoreboard_link_patterns(lane->scoreboard, &sample->hit, finding);
  scoreboard_unlock(lane->scoreboard);
  bucket->finding = finding;
  return is_stored;
}
