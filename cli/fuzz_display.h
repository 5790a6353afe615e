// What a campaign prints: a live line on a terminal, plain lines elsewhere, or JSON.
#pragma once

#include "campaign/campaign.h"
#include "cli/around.h"
#include "targets/patch.h"

typedef struct Display {
  const Campaign *campaign;
  const Patch *patch; // of a review, or NULL
  Around around;
  bool json, live, nfc;
  GPtrArray *findings; // of StoredFinding: copies of the findings so far
  double last_line_s;
} Display;

void display_start(const Display *display);
// As text, a known defect waits for the end, so that what is new stands first.
void display_finding(Display *display, const StoredFinding *finding);
void display_status(Display *display, const CampaignStatus *status);
// A campaign that has not `tested` anything gives no verdict on a patch.
void display_end(const Display *display, const CampaignStatus *status, bool tested);
