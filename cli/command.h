// What all commands share: their description, their options and their exit status. A command NAME
// is the file cli/NAME.c, which defines `const Command NAME_command`, and a line in
// cli/command_table.h.
#pragma once

#include "cli/command_table.h"
#include "core/error.h"

#include <limits.h>
#include <stdint.h>

typedef enum Status {
  STATUS_DONE,
  STATUS_UNEXPECTED,       // a verdict that was not expected, or a new finding under --fail-on-new
  STATUS_ERROR,            // bad usage or input
  STATUS_UNTESTABLE = 125, // what `git bisect run` takes for "skip"
  STATUS_ABORT = 128       // and what it takes for "stop"
} Status;

typedef struct Option {
  const char *name;
  const char *argument; // such as "FILE", or NULL for a flag
  const char *help;
  char letter; // the short form, or 0
} Option;

// The shared options. A command lists those that it takes; their values arrive in Invocation.
// clang-format off
#define OPTION_DB {"db", "FILE", "The database of findings (default irshake.db)", 0}
#define OPTION_JSON {"json", nullptr, "Print one JSON object a line", 0}
#define OPTION_LLVM(more) \
  {"llvm", "T", "An LLVM build: a major version, an install prefix, a build tree or an added name. " more, 0}
#define OPTION_OUTPUT(help) {"output", "FILE", help, 'o'}
#define OPTION_JOBS {"jobs", "N", "Run N workers (default: one for each core)", 'j'}
#define OPTIONS(...) (const Option[]){__VA_ARGS__, {}}
// clang-format on

#define ANY_NUMBER UINT_MAX

typedef struct Invocation {
  const struct Command *command;
  GPtrArray *arguments; // of const char *: what is not an option
  const char *db;
  bool json;
  const char *output; // NULL without -o, and for "-o -"
  unsigned jobs;
  GHashTable *options; // read it with the option_ functions
} Invocation;

typedef struct Command {
  const char *name;
  const char *usage;     // the arguments, such as "CASE|ID"; a line for each form; or NULL
  const char *summary;   // one line, without a full stop
  const char *details;   // printed after the options, or NULL
  const Option *options; // OPTIONS(...), or NULL
  unsigned min_arguments, max_arguments;
  Status error_status; // in place of STATUS_ERROR, or 0
  // If this sets *error, command_run prints it and returns the error status, whatever this returns.
  Status (*run)(const Invocation *invocation, GError **error);
} Command;

#define COMMAND(name) extern const Command name##_command;
COMMAND_TABLE(COMMAND)
#undef COMMAND

// Parses the command's options and runs it. argv[0] is the command's name.
Status command_run(const Command *command, int argc, char **argv);

// The status for bad usage or input in the command that is running.
Status command_error_status();

// Options are asked for by their long name.
bool option_given(const Invocation *invocation, const char *name);
// The last value given, or NULL.
const char *option_text(const Invocation *invocation, const char *name);
// Every value given, in order; never NULL.
const GPtrArray *option_values(const Invocation *invocation, const char *name);
// These two leave *value as it is if the option was not given.
bool option_number(const Invocation *invocation, const char *name, uint64_t min, uint64_t max,
                   uint64_t *value, GError **error);
// Reads 90, 90s, 1.5m, 8h, 2d or 1h30m. The result is above zero.
bool option_seconds(const Invocation *invocation, const char *name, double *value, GError **error);
