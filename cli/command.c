#include "cli/command.h"

#include "cli/output.h"
#include "results/store.h"
#include "runner/worker_monitor.h"
#include "targets/processors.h"

#include <argp.h>
#include <string.h>

enum { FIRST_LONG_KEY = 0x100, MAX_JOBS = 1024 };

static int option_key(const Command *command, const Option *option) {
  return option->letter ? option->letter : FIRST_LONG_KEY + (int)(option - command->options);
}

static error_t parse_option(int key, char *argument, struct argp_state *state) {
  Invocation *invocation = state->input;
  const Command *command = invocation->command;
  if (key == ARGP_KEY_ARG) {
    if (invocation->arguments->len == command->max_arguments)
      argp_error(state, "unexpected argument '%s'", argument);
    g_ptr_array_add(invocation->arguments, argument);
    return 0;
  }
  if (key == ARGP_KEY_END && invocation->arguments->len < command->min_arguments)
    argp_error(state, "missing argument: expected %s", command->usage);
  for (const Option *option = command->options; option && option->name; option++) {
    if (key != option_key(command, option))
      continue;
    if (argument && !*argument)
      argp_error(state, "--%s: the value is empty", option->name);
    g_ptr_array_add(g_hash_table_lookup(invocation->options, option->name), argument);
    return 0;
  }
  return ARGP_ERR_UNKNOWN;
}

// Exits on --help and on bad usage.
static void parse_arguments(Invocation *invocation, int argc, char **argv) {
  const Command *command = invocation->command;
  g_autoptr(GArray) rows = g_array_new(true, true, sizeof(struct argp_option));
  for (const Option *option = command->options; option && option->name; option++) {
    struct argp_option row = {.name = option->name,
                              .key = option_key(command, option),
                              .arg = option->argument,
                              .doc = option->help};
    g_array_append_val(rows, row);
    g_hash_table_insert(invocation->options, (char *)option->name, g_ptr_array_new());
  }
  g_autofree char *help =
      g_strconcat(command->summary, command->details ? ".\v" : ".", command->details, nullptr);
  // Given an empty list, argp's help leaks.
  const struct argp parser = {.options = rows->len ? (struct argp_option *)rows->data : nullptr,
                              .parser = parse_option,
                              .args_doc = command->usage,
                              .doc = help};
  // argp takes the name for its messages from argv[0], and keeps it.
  g_autofree char *name = g_strconcat("irshake ", command->name, nullptr);
  argv[0] = (char *)g_intern_string(name);
  argp_parse(&parser, argc, argv, 0, nullptr, invocation);
}

static bool read_shared_options(Invocation *invocation, GError **error) {
  const char *db = option_text(invocation, "db");
  invocation->db = db ? db : STORE_DEFAULT_PATH;
  invocation->json = option_given(invocation, "json");
  const char *output = option_text(invocation, "output");
  invocation->output = g_strcmp0(output, "-") == 0 ? nullptr : output;
  uint64_t jobs = MIN(processors_available(), MAX_JOBS);
  if (!option_number(invocation, "jobs", 1, MAX_JOBS, &jobs, error) ||
      !monitor_memory_limit_mib(error))
    return false;
  invocation->jobs = (unsigned)jobs;
  return true;
}

Status command_error_status() {
  return (Status)argp_err_exit_status;
}

Status command_run(const Command *command, int argc, char **argv) {
  if (command->error_status)
    argp_err_exit_status = command->error_status;
  g_autoptr(GPtrArray) arguments = g_ptr_array_new();
  g_autoptr(GHashTable) options =
      g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, (GDestroyNotify)g_ptr_array_unref);
  Invocation invocation = {.command = command, .arguments = arguments, .options = options};
  parse_arguments(&invocation, argc, argv);

  g_autoptr(GError) error = nullptr;
  Status status = STATUS_ERROR;
  if (read_shared_options(&invocation, &error))
    status = command->run(&invocation, &error);
  if (error)
    output_error(error->message);
  return error || status == STATUS_ERROR ? command_error_status() : status;
}

const GPtrArray *option_values(const Invocation *invocation, const char *name) {
  static const GPtrArray none;
  const GPtrArray *values = g_hash_table_lookup(invocation->options, name);
  return values ? values : &none;
}

bool option_given(const Invocation *invocation, const char *name) {
  return option_values(invocation, name)->len > 0;
}

const char *option_text(const Invocation *invocation, const char *name) {
  const GPtrArray *values = option_values(invocation, name);
  return values->len ? values->pdata[values->len - 1] : nullptr;
}

bool option_number(const Invocation *invocation, const char *name, uint64_t min, uint64_t max,
                   uint64_t *value, GError **error) {
  const char *text = option_text(invocation, name);
  if (!text || g_ascii_string_to_unsigned(text, 10, min, max, value, nullptr))
    return true;
  return fail(error,
              "--%s: '%s' is not a whole number from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT,
              name, text, min, max);
}

// Zero if the text is no duration.
static double parse_seconds(const char *text) {
  static const char units[] = "smhd";
  static const double unit_seconds[] = {1, 60, 60 * 60, 24 * 60 * 60};
  double total = 0;
  for (const char *rest = text; *rest;) {
    size_t digits = strspn(rest, "0123456789.");
    char *end = nullptr;
    double amount = g_ascii_strtod(rest, &end);
    if (!digits || end != rest + digits)
      return 0;
    if (!*end)
      return rest == text ? amount : 0;
    const char *unit = strchr(units, *end);
    if (!unit)
      return 0;
    total += amount * unit_seconds[unit - units];
    rest = end + 1;
  }
  return total;
}

bool option_seconds(const Invocation *invocation, const char *name, double *value, GError **error) {
  static constexpr double longest = 1e9; // fits any count of nanoseconds
  const char *text = option_text(invocation, name);
  if (!text)
    return true;
  double seconds = parse_seconds(text);
  if (seconds <= 0 || seconds > longest)
    return fail(error, "--%s: '%s' is not a duration such as 90s, 10m or 8h", name, text);
  *value = seconds;
  return true;
}
