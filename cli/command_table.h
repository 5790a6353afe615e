// The commands, in the order of the help.
#pragma once

// clang-format off
#define COMMAND_TABLE(COMMAND) \
  COMMAND(targets) \
  COMMAND(steps) \
  /* end */
// clang-format on
