// The HTML report: one page that needs no other file and no scripts.
#pragma once

#include "results/store.h"

// Every report starts with these bytes, by which an earlier one is known.
#define REPORT_OPENING                                                                             \
  "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"                            \
  "<meta name=\"generator\" content=\"irshake report\">\n"

// Findings beyond this many get a line each and no reproducer, or no browser would open the page.
enum { REPORT_MAX_DETAILED = 1000 };

// Appends the page to `out`. It shows the database at one moment.
bool report_render(Store *store, GString *out, GError **error);
