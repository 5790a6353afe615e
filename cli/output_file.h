// A file that a command writes its result to.
#pragma once

#include "cli/command.h"

// Whether both exist, and are one file.
bool output_file_is(const char *path, const char *other);

// Whether the file can be written and is no database; true for NULL. Call it before the work is
// done, not after.
bool output_file_check(const Invocation *invocation, const char *path, GError **error);

// The file may be the input, so it is replaced whole or not at all. It keeps its mode, and its
// owner where that is allowed; a symbolic link to it stays a link.
bool output_file_write(const char *path, const GString *text, GError **error);
