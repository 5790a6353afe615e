// Decides which hits are reduced. The first hit of a bucket that matches no pattern always is. The
// others get a share of the lane's time, and each bucket's first hit has priority. So a new defect
// cannot hide for long behind a known one with the same symptom.
#pragma once

#include "campaign/lane.h"

// Makes a hit of a case's verdict on `target`, or of its two verdicts if `baseline` is not NULL.
// `symptom` is NULL if there is no hit. The strings point into the verdicts.
Hit sampling_hit(const Campaign *campaign, unsigned target, const Verdict *verdict,
                 const Verdict *baseline);

// Sorts the hit. True if it is to be reduced; otherwise it has been counted.
bool sampling_selects(const Lane *lane, const Hit *hit, const IngredientFilter *filter,
                      Sorting *sorting);

// Tells the steering that the running case has ended on a defect that was met before.
void sampling_note_cost(const Lane *lane, const Verdict *verdict);
