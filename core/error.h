// Errors that reach the user. A message is complete: it names the file, the line and the cause.
#pragma once

#include <glib.h>

// Sets *error and returns false, so that a caller can write `return fail(error, ...)`.
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
