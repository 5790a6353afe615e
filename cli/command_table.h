// The commands, in the order of the help.
#pragma once

// clang-format off
#define COMMAND_TABLE(COMMAND) \
  COMMAND(fuzz) \
  COMMAND(review) \
  COMMAND(generate) \
  COMMAND(targets) \
  COMMAND(replay) \
  COMMAND(bisect) \
  COMMAND(findings) \
  COMMAND(show) \
  COMMAND(reduce) \
  COMMAND(export) \
  COMMAND(mark) \
  COMMAND(report) \
  COMMAND(merge) \
  COMMAND(upgrade) \
  COMMAND(harness) \
  COMMAND(steps) \
  /* end */
// clang-format on
