// The verdict at the end of a campaign against a baseline, short enough to paste into a review.
#pragma once

#include "cli/fuzz_display.h"

#include <jansson.h>

// Prints the verdict; or, if `json` is not NULL, adds its keys to that object.
void review_summary_print(const Display *display, const CampaignStatus *status, json_t *json);

// For a patch that changes no code of LLVM's libraries.
void review_summary_print_empty(const Patch *patch, bool json);
