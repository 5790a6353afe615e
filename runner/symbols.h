// Names the frames of a worker's stack. A worker is a fork, so its addresses are this process's.
#pragma once

#include "targets/target.h"

typedef enum Origin {
  ORIGIN_RUNTIME, // the C and C++ libraries, and what reports an error
  ORIGIN_LLVM,
  ORIGIN_PLUGIN,
  ORIGIN_IRSHAKE
} Origin;

typedef struct Frame {
  Origin origin;
  char name[]; // qualified, without parameters or template arguments
} Frame;

// `is_return_address` is true for all frames but the interrupted one. The result is never freed.
const Frame *symbols_name_frame(const Target *target, const void *address, bool is_return_address);

// Whether a return address lies in one of the adapter's functions that read IR back.
bool symbols_is_inspector(const Target *target, const void *address);
