// Running compilers, llvm-config and git. No shell is involved.
#pragma once

#include "core/error.h"

// A command line: an array that owns its strings.
GPtrArray *words_new();
void words_add(GPtrArray *words, ...) G_GNUC_NULL_TERMINATED;
// Splits `text` as a shell would, without expanding anything.
bool words_add_split(GPtrArray *words, const char *text, GError **error);
void words_add_all(GPtrArray *words, const GPtrArray *more);
bool words_hold(const GPtrArray *words, const char *word);
void words_sort_unique(GPtrArray *words);

// Runs the command, and returns its standard output. If it fails, the error holds all it printed.
char *process_exact_output(const GPtrArray *command, GError **error);
// As process_exact_output, without leading and trailing white space.
char *process_output(const GPtrArray *command, GError **error);

// Runs command i in folders[i], one on each core, and passes all that they print on to stderr.
// After a failure no more commands are started. succeeded[i] says how command i did. *failed gets
// the index of the command that the error is about; `failed` may be NULL.
bool process_run_each(const GPtrArray *commands, const char *const *folders, bool *succeeded,
                      unsigned *failed, GError **error);
// As process_run_each, with one folder for all commands.
bool process_run_all(const GPtrArray *commands, const char *folder, bool *succeeded,
                     GError **error);
