#include "campaign/sampling.h"

#include <string.h>

// A bucket gets its first sample while reduction has taken under `first_share` of the lane's time,
// and further ones under `further_share`. The advance gives a short campaign some samples.
static constexpr double first_share = 0.4;
static constexpr double further_share = 0.1;
static constexpr double advance_s = 2;

Hit sampling_hit(const Campaign *campaign, unsigned target, const Verdict *verdict,
                 const Verdict *baseline) {
  ChangeKind change = CHANGE_NONE;
  if (baseline)
    change = change_between(verdict, baseline, campaign_compares_one_release(campaign));
  if (change == CHANGE_FIXED)
    return (Hit){change, BASELINE, baseline->symptom, baseline->place};
  if (verdict->outcome == OUTCOME_FINDING)
    return (Hit){change, target, verdict->symptom, verdict->place};
  return (Hit){change, target, change ? SYMPTOM_OF_CHANGE : nullptr, ""};
}

static bool has_time(const Lane *lane, double share) {
  return lane->state->reducing_s < advance_s + share * lane_elapsed(lane);
}

static bool is_due(const Lane *lane, const Hit *hit, const Sorting *sorting) {
  const uint64_t samples = sorting->bucket->samples;
  if (sorting->bucket->hits < samples * samples * samples)
    return false;
  bool is_unexplained = !sorting->pattern && !samples;
  if (lane->campaign->only_changes && hit->change == CHANGE_NONE) {
    // A hit with the symptom of a fixed defect is sampled as usual, since the fix may be
    // incomplete.
    if (!scoreboard_has_symptom(lane->scoreboard, &(Hit){CHANGE_FIXED, BASELINE, hit->symptom, ""}))
      return is_unexplained && has_time(lane, further_share);
  }
  return is_unexplained ||
         has_time(lane, samples && sorting->pattern ? further_share : first_share);
}

bool sampling_selects(const Lane *lane, const Hit *hit, const IngredientFilter *filter,
                      Sorting *sorting) {
  *sorting = scoreboard_sort(lane->scoreboard, hit, filter);
  if (is_due(lane, hit, sorting))
    return true;
  scoreboard_count(sorting);
  lane->state->totals.hits++;
  return false;
}

void sampling_note_cost(const Lane *lane, const Verdict *verdict) {
  // Without coverage, any step may be near what sets the two builds apart.
  if (!lane_steering(lane) || (lane->campaign->has_baseline && !lane->focus))
    return;
  // A finding cuts its case short. A crash also costs a process, and a hang the wait as well.
  float cost = strcmp(verdict->oracle, "hang") == 0 ? 600 : *verdict->stack ? 100 : 25;
  steering_note_cost(&lane->state->learning.steering, &lane_transcript(lane, 0)->track, cost);
}
