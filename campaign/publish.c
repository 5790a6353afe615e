#include "campaign/publish.h"

#include "triage/identify.h"

#include <string.h>

static bool try_other_targets(const Lane *lane, Store *store, Runner *const *runners,
                              const Sample *sample, StoredFinding *finding, GError **error) {
  for (unsigned i = 0; i < lane->campaign->targets->len; i++) {
    if (i == finding->target || finding->change == CHANGE_CHANGED)
      continue;
    const Verdict *verdict = runner_run(runners[i], sample->test_case, PATIENCE_SHORT);
    bool passes = verdict->outcome == OUTCOME_PASS;
    bool fails = strcmp(verdict->symptom, finding->symptom) == 0;
    finding->passes_on |= (uint64_t)passes << i;
    finding->fails_on |= (uint64_t)fails << i;
    if ((passes || fails) && !store_set_verdict(store, finding->id, lane->target_ids[i],
                                                fails ? VERDICT_FAILS : VERDICT_PASSES, error))
      return false;
  }
  return true;
}

static bool record(const Lane *lane, Store *store, Runner *const *runners, const Sample *sample,
                   const Reproducer *reproducer, StoredFinding **added, GError **error) {
  const Verdict *verdict = sample->verdict;
  Recorded recorded;
  if (!store_record(store, lane->campaign_id, sample->seen_s, reproducer, &recorded, error))
    return false;
  // A change is news about a patch, and no defect of its own unless it is a regression.
  bool is_defect = sample->hit.change == CHANGE_NONE || sample->hit.change == CHANGE_REGRESSION;
  StoredFinding finding = {.change = sample->hit.change,
                           .target = sample->hit.target,
                           .first_seen_s = sample->seen_s,
                           .id = recorded.id,
                           .is_new = is_defect && recorded.is_new && !*verdict->known};
  g_strlcpy(finding.signature, verdict->signature, sizeof finding.signature);
  g_strlcpy(finding.symptom, verdict->symptom, sizeof finding.symptom);
  g_strlcpy(finding.known, verdict->known, sizeof finding.known);
  g_strlcpy(finding.report, verdict->report, sizeof finding.report);
  if (!try_other_targets(lane, store, runners, sample, &finding, error) ||
      (finding.change &&
       !store_set_change(store, finding.id, finding.change, lane->target_ids[BASELINE],
                         lane->target_ids[SUBJECT], error)))
    return false;
  if (finding.change)
    seeds_favour(&lane->state->seeds, sample->test_case);
  *added = scoreboard_add_finding(lane->scoreboard, &finding);
  return true;
}

// One defect may be met on several targets at once, and has one signature on all.
static void settle_signature(const Lane *lane, const Sample *sample) {
  Verdict *verdict = sample->verdict;
  const Pattern *pattern = *verdict->known ? NULL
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

static bool publish(const Lane *lane, Store *store, Runner *const *runners, const Sample *sample,
                    StoredFinding **finding, GError **error) {
  if (is_identified(sample->verdict))
    settle_signature(lane, sample);
  identify_in_header(sample->test_case, sample->verdict);
  g_autoptr(GString) text = g_string_new(NULL);
  case_print(sample->test_case, text);
  Reproducer reproducer = sample->reproducer;
  reproducer.text = text->str;
  reproducer.target = lane->target_ids[sample->hit.target];
  reproducer.verdict = sample->verdict;
  reproducer.before_fix = sample->hit.change == CHANGE_FIXED;
  *finding = scoreboard_find_finding(lane->scoreboard, &sample->hit, sample->verdict->signature);
  if (*finding && !sample->is_counted)
    (*finding)->count++;
  if (!(*finding ? store_offer(store, &reproducer, error)
                 : record(lane, store, runners, sample, &reproducer, finding, error)))
    return false;
  if (*finding)
    scoreboard_link_patterns(lane->scoreboard, &sample->hit, *finding);
  return true;
}

bool publish_finding(const Lane *lane, Store *store, Runner *const *runners, const Sample *sample,
                     StoredFinding **finding, GError **error) {
  scoreboard_lock(lane->scoreboard);
  bool published = publish(lane, store, runners, sample, finding, error);
  scoreboard_unlock(lane->scoreboard);
  return published;
}
