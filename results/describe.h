// The phrases that `show`, `findings` and the report share. Each function returns a new string.
#pragma once

#include "results/query.h"

// "0.4s", "12s", "3m 20s" or "8h 05m".
char *describe_seconds(double seconds);

// "950", "12.3k", "4.5M" or "2G".
char *describe_number(double number);

// The command that replays the finding, quoted for a shell and free of control characters.
char *describe_replay(const Finding *finding, const char *database);

typedef struct Fact {
  const char *label;
  char *text; // may hold any bytes
} Fact;

// The Facts that introduce a finding: its step, rule, target, counts and so on.
GArray *describe_finding(const Finding *finding, const GArray *results);
