// A line diff of two short texts, such as a verdict's `expected` and `actual`.
#pragma once

#include <glib.h>

// Appends every line of both texts to `out`, each behind one character: '-' if only `before` has
// it, '+' if only `after` has it, ' ' if both do. Each appended line ends with a line feed.
void diff_lines(const char *before, const char *after, GString *out);
