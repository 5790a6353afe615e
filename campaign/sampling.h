// Decides which hits are reduced. One that no pattern explains always is. The others get a share of
// the lane's time, the first of each bucket before the rest, so that a new defect does not hide for
// long behind a known one with its symptom.
#pragma once

#include "campaign/lane.h"

// The hit in a case's verdict on `target`; or, if `baseline` is not NULL, in its two verdicts.
// `symptom` is NULL if there is none. The strings are the verdicts'.
Hit sampling_hit(const Campaign *campaign, unsigned target, const Verdict *verdict,
                 const Verdict *baseline);

// Sorts the hit. True if it is to be reduced; otherwise it has been counted.
bool sampling_selects(const Lane *lane, const Hit *hit, const IngredientFilter *filter,
                      Sorting *sorting);

// Tells the steering that the running case has ended on a defect that was met before.
void sampling_note_cost(const Lane *lane, const Verdict *verdict);
