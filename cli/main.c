// Chooses the command.
#include "cli/command.h"
#include "cli/out_of_memory.h"

#include <argp.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const Command *const commands[] = {
#define COMMAND(name) &name##_command,
    COMMAND_TABLE(COMMAND)
#undef COMMAND
};

static const char help[] =
    "Fuzz the linking, cloning and value replacement of LLVM's IR core against a reference model."
    "\v'irshake COMMAND --help' describes a command.\n\n"
    "The exit status is 0 when done; 1 for a verdict that a case did not expect, a regression, or "
    "a new finding under --fail-on-new; 2 for bad usage or input, but 128 from bisect.\n\n"
    "Adapters are compiled with $CXX (default c++) and kept in $IRSHAKE_CACHE (default "
    "~/.cache/irshake). Added targets are listed in $IRSHAKE_CONFIG (default ~/.config/irshake). "
    "A worker may use $IRSHAKE_WORKER_MEMORY MiB (default 2048).";

typedef struct Choice {
  const Command *command;
  int position; // in argv
} Choice;

static error_t parse_command(int key, char *argument, struct argp_state *state) {
  Choice *choice = state->input;
  if (key == ARGP_KEY_NO_ARGS)
    argp_state_help(state, stderr, ARGP_HELP_STD_HELP ^ ARGP_HELP_EXIT_OK ^ ARGP_HELP_EXIT_ERR);
  if (key != ARGP_KEY_ARG)
    return ARGP_ERR_UNKNOWN;
  for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
    if (strcmp(argument, commands[i]->name) == 0)
      choice->command = commands[i];
  if (!choice->command)
    argp_error(state, "unknown command '%s'", argument);
  choice->position = state->next - 1;
  state->next = state->argc;
  return 0;
}

// Exits on --help, --version and bad usage.
static Choice choose_command(int argc, char **argv) {
  // argp sorts within a group, so each command has its own.
  enum { COUNT = G_N_ELEMENTS(commands) };
  struct argp_option rows[COUNT + 3] = {{.doc = "Commands:"}};
  for (int i = 0; i < COUNT; i++)
    rows[i + 1] = (struct argp_option){.name = commands[i]->name,
                                       .flags = OPTION_DOC | OPTION_NO_USAGE,
                                       .doc = commands[i]->summary,
                                       .group = i + 1};
  rows[COUNT + 1] = (struct argp_option){.doc = "Options:", .group = -1};
  const struct argp parser = {
      .options = rows, .parser = parse_command, .args_doc = "COMMAND [ARGUMENT...]", .doc = help};
  Choice choice = {};
  argp_parse(&parser, argc, argv, ARGP_IN_ORDER, nullptr, &choice);
  return choice;
}

// Runs at exit, because argp exits by itself after --help.
static void check_stdout() {
  errno = 0;
  if (fflush(stdout) == 0 && !ferror(stdout))
    return;
  fprintf(stderr, "irshake: cannot write to standard output%s%s\n", errno ? ": " : "",
          errno ? g_strerror(errno) : "");
  _exit(command_error_status());
}

int main(int argc, char **argv) {
  argp_program_version = "irshake " IRSHAKE_VERSION;
  argp_err_exit_status = STATUS_ERROR;
  atexit(check_stdout);
  out_of_memory_catch();
  Choice choice = choose_command(argc, argv);
  return (int)command_run(choice.command, argc - choice.position, argv + choice.position);
}
