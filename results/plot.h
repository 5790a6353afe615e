// Line plots over time, as inline SVG.
#pragma once

#include <glib.h>

typedef struct PlotPoint {
  double seconds;
  double value;
} PlotPoint;

// Appends a <figure>. `lines` holds a GArray of PlotPoint for each line; line N has the CSS class
// sN, and the first lies on top. Both axes start at zero.
void plot_append(GString *out, const char *title, const GPtrArray *lines);
