// What `irshake fuzz` prints: a live line on a terminal, plain lines elsewhere, or JSON.
#pragma once

#include "campaign/campaign.h"

typedef struct Display {
  const Campaign *campaign;
  bool json, live;
  double last_line_s;
} Display;

void display_start(const Display *display);
// A Campaign's callbacks; the context is a Display.
void display_finding(const Posting *posting, void *context);
void display_status(const CampaignStatus *status, void *context);
void display_end(const Display *display, const CampaignStatus *status);
