// The file that -o names.
#pragma once

#include "cli/command.h"

// Whether the file can be written and is not the database; true without -o. Call it before the
// work is done, not after.
bool output_file_check(const Invocation *invocation, GError **error);

// The file may be the input, so it is replaced whole or not at all.
bool output_file_write(const char *path, const GString *text, GError **error);
