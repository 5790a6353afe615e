// The file that -o names.
#pragma once

#include "cli/command.h"

// Whether it exists, and is the one at `path`.
bool output_file_is(const Invocation *invocation, const char *path);

// Whether the file can be written and is no database; true without -o. Call it before the
// work is done, not after.
bool output_file_check(const Invocation *invocation, GError **error);

// The file may be the input, so it is replaced whole or not at all.
bool output_file_write(const char *path, const GString *text, GError **error);
