#include "results/plot.h"

#include "results/describe.h"
#include "results/html.h"

#include <math.h>

enum { WIDTH = 540, HEIGHT = 190, LEFT = 44, RIGHT = 516, TOP = 12, BOTTOM = 166, MAX_TICKS = 5 };

typedef struct Axis {
  double step; // between ticks
  double end;
} Axis;

// The smallest of 1, 2, 5, 10, 20, ... that is not below `least`.
static double round_step(double least) {
  double power = pow(10, floor(log10(MAX(least, 1))));
  double ratio = least / power;
  return power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
}

static Axis value_axis(double largest) {
  double step = round_step(largest / MAX_TICKS);
  return (Axis){step, step * ceil(largest / step)};
}

static Axis time_axis(double seconds) {
  double least = seconds / MAX_TICKS;
  double unit = least > 20 * 60 ? 3600 : least > 20 ? 60 : 1;
  double step = unit * round_step(least / unit);
  return (Axis){step > seconds ? step / 2 : step, seconds};
}

static double x_of(Axis axis, double seconds) {
  return LEFT + (RIGHT - LEFT) * seconds / axis.end;
}

static double y_of(Axis axis, double value) {
  return BOTTOM - (BOTTOM - TOP) * value / axis.end;
}

static void append_axes(GString *out, Axis time, Axis values) {
  for (int tick = 0; tick <= MAX_TICKS && tick * values.step <= values.end; tick++) {
    double y = y_of(values, tick * values.step);
    g_autofree char *label = describe_number(tick * values.step);
    g_string_append_printf(out,
                           "<line x1=\"%d\" x2=\"%d\" y1=\"%.1f\" y2=\"%.1f\"/>"
                           "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n",
                           LEFT, RIGHT, y, y, LEFT - 8, y + 4, label);
  }
  for (int tick = 0; tick <= MAX_TICKS && tick * time.step <= time.end; tick++) {
    g_autofree char *label = describe_seconds(tick * time.step);
    g_string_append_printf(out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
                           x_of(time, tick * time.step), BOTTOM + 18, label);
  }
}

void plot_append(GString *out, const char *title, const GPtrArray *lines) {
  PlotPoint largest = {1, 1};
  for (unsigned i = 0; i < lines->len; i++) {
    const GArray *line = lines->pdata[i];
    for (unsigned j = 0; j < line->len; j++) {
      largest.seconds = MAX(largest.seconds, g_array_index(line, PlotPoint, j).seconds);
      largest.value = MAX(largest.value, g_array_index(line, PlotPoint, j).value);
    }
  }
  Axis time = time_axis(largest.seconds);
  Axis values = value_axis(largest.value);

  g_string_append(out, "<figure><figcaption>");
  html_text(out, title);
  g_string_append_printf(out, "</figcaption><svg viewBox=\"0 0 %d %d\">\n", WIDTH, HEIGHT);
  append_axes(out, time, values);
  for (unsigned i = lines->len; i-- > 0;) {
    const GArray *line = lines->pdata[i];
    g_string_append_printf(out, "<polyline class=\"series s%u\" points=\"", i);
    for (unsigned j = 0; j < line->len; j++) {
      PlotPoint point = g_array_index(line, PlotPoint, j);
      g_string_append_printf(out, "%.1f,%.1f ", x_of(time, point.seconds),
                             y_of(values, point.value));
    }
    g_string_append(out, "\"/>\n");
  }
  g_string_append(out, "</svg></figure>\n");
}
