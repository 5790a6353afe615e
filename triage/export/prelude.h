// Chooses from triage/export/helpers.hpp what a program uses.
#pragma once

#include <glib.h>

// Appends the includes and the helpers that `code` needs.
void prelude_print(const char *code, GString *out);
