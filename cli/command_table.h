// The commands, in the order of the help.
#pragma once

// clang-format off
#define COMMAND_TABLE(COMMAND) \
  COMMAND(targets) \
  COMMAND(findings) \
  COMMAND(show) \
  COMMAND(reduce) \
  COMMAND(mark) \
  COMMAND(report) \
  COMMAND(merge) \
  COMMAND(steps) \
  /* end */
// clang-format on
