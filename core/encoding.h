// The encoding of a text file that a user gives: UTF-8, with or without a byte order mark.
#pragma once

#include "core/error.h"

// Returns where the text starts, after any mark. UTF-16 and UTF-32 give NULL, and an error that
// says how to convert the file. Other bytes, such as bitcode, pass as they are.
const char *encoding_skip_mark(const char *bytes, size_t length, GError **error);
