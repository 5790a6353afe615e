// The report's parts about campaigns, written inside the caller's transaction.
#pragma once

#include "results/store.h"

void report_plots(Store *store, GString *out);
void report_campaigns(Store *store, GString *out);
