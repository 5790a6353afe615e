// Running compilers and llvm-config. No shell is involved.
#pragma once

#include "core/error.h"

// A command line: an array that owns its strings.
GPtrArray *words_new(void);
void words_add(GPtrArray *words, ...) G_GNUC_NULL_TERMINATED;
// Splits `text` as a shell would, without expanding anything.
bool words_add_split(GPtrArray *words, const char *text, GError **error);
void words_add_all(GPtrArray *words, const GPtrArray *more);

// Runs the command, and returns its standard output without surrounding space.
char *process_output(const GPtrArray *command, GError **error);

// Runs the commands in `folder`, one on each core, and passes their messages on to stderr. After a
// failure it starts no more. succeeded[i] says how command i did.
bool process_run_all(const GPtrArray *commands, const char *folder, bool *succeeded,
                     GError **error);
