#include "campaign/posting.h"

#include "triage/identify.h"

#include <string.h>

static bool try_other_targets(const Lane *lane, Store *store, Runner *const *runners,
                              const Sample *sample, Posting *posting, GError **error) {
  for (unsigned i = 0; i < lane->campaign->targets->len; i++) {
    if (i == posting->target || posting->change == CHANGE_CHANGED)
      continue;
    const Verdict *verdict = runner_run(runners[i], sample->test_case, PATIENCE_SHORT);
    bool passes = verdict->outcome == OUTCOME_PASS;
    bool fails = strcmp(verdict->symptom, posting->symptom) == 0;
    posting->passes_on |= (uint64_t)passes << i;
    posting->fails_on |= (uint64_t)fails << i;
    if ((passes || fails) && !store_set_verdict(store, posting->id, lane->target_ids[i],
                                                fails ? VERDICT_FAILS : VERDICT_PASSES, error))
      return false;
  }
  return true;
}

static bool record(const Lane *lane, Store *store, Runner *const *runners, const Sample *sample,
                   const Reproducer *reproducer, Posting **added, GError **error) {
  const Verdict *verdict = sample->verdict;
  Recorded recorded;
  if (!store_record(store, lane->campaign_id, sample->seen_s, reproducer, &recorded, error))
    return false;
  // A change is news about a patch, and no defect of its own unless it is a regression.
  bool is_defect = sample->hit.change == CHANGE_NONE || sample->hit.change == CHANGE_REGRESSION;
  Posting posting = {.change = sample->hit.change,
                     .target = sample->hit.target,
                     .first_seen_s = sample->seen_s,
                     .id = recorded.id,
                     .is_new = is_defect && recorded.is_new && !*verdict->known};
  g_strlcpy(posting.signature, verdict->signature, sizeof posting.signature);
  g_strlcpy(posting.symptom, verdict->symptom, sizeof posting.symptom);
  g_strlcpy(posting.known, verdict->known, sizeof posting.known);
  g_strlcpy(posting.report, verdict->report, sizeof posting.report);
  if (!try_other_targets(lane, store, runners, sample, &posting, error) ||
      (posting.change &&
       !store_set_change(store, posting.id, posting.change, lane->target_ids[BASELINE],
                         lane->target_ids[SUBJECT], error)))
    return false;
  if (posting.change)
    seeds_favour(&lane->logbook->seeds, sample->test_case);
  *added = board_add_posting(lane->board, &posting);
  return true;
}

// One defect may be met on several targets at once, and has one signature on all.
static void settle_signature(const Lane *lane, const Sample *sample) {
  Verdict *verdict = sample->verdict;
  const Pattern *pattern =
      *verdict->known ? NULL : board_find_pattern(lane->board, &sample->hit, verdict->ingredients);
  if (pattern)
    g_strlcpy(verdict->signature, pattern->signature, sizeof verdict->signature);
  Hit hit = sample->hit;
  for (hit.target = 0; hit.target < lane->campaign->targets->len; hit.target++)
    if (hit.target == sample->hit.target || (!hit.change && !*verdict->known))
      board_add_pattern(lane->board, &hit, verdict->signature, verdict->ingredients,
                        *verdict->known);
}

static bool publish(const Lane *lane, Store *store, Runner *const *runners, const Sample *sample,
                    Posting **posting, GError **error) {
  if (is_identified(sample->verdict))
    settle_signature(lane, sample);
  identify_in_header(sample->test_case, sample->verdict);
  g_autoptr(GString) text = g_string_new(NULL);
  case_print(sample->test_case, text);
  Reproducer reproducer = sample->reproducer;
  reproducer.text = text->str;
  reproducer.target = lane->target_ids[sample->hit.target];
  reproducer.verdict = sample->verdict;
  *posting = board_find_posting(lane->board, &sample->hit, sample->verdict->signature);
  if (*posting && !sample->is_counted)
    (*posting)->count++;
  if (!(*posting ? store_offer(store, &reproducer, error)
                 : record(lane, store, runners, sample, &reproducer, posting, error)))
    return false;
  if (*posting)
    board_link_patterns(lane->board, &sample->hit, *posting);
  return true;
}

bool posting_publish(const Lane *lane, Store *store, Runner *const *runners, const Sample *sample,
                     Posting **posting, GError **error) {
  board_lock(lane->board);
  bool published = publish(lane, store, runners, sample, posting, error);
  board_unlock(lane->board);
  return published;
}
