#include "results/report.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/output_file.h"
#include "core/printable.h"

#include <string.h>
#include <sys/stat.h>

#define DEFAULT_OUTPUT "irshake-report.html"

static bool is_report(const char *path) {
  char opening[sizeof REPORT_OPENING] = {};
  FILE *file = fopen(path, "rb");
  if (!file)
    return false;
  size_t length = fread(opening, 1, sizeof opening - 1, file);
  fclose(file);
  return length > 0 && strcmp(opening, REPORT_OPENING) == 0;
}

static bool check_replaceable(const Invocation *invocation, const char *path, GError **error) {
  struct stat file;
  if (!output_file_check(invocation, path, error))
    return false;
  return stat(path, &file) != 0 || file.st_size == 0 || is_report(path) ||
         option_given(invocation, "force") ||
         fail(error, "%s: exists and is not an irshake report; --force replaces it", path);
}

static Status run(const Invocation *invocation, GError **error) {
  const char *path = option_given(invocation, "output") ? invocation->output : DEFAULT_OUTPUT;
  if (path && !check_replaceable(invocation, path, error))
    return STATUS_ERROR;
  g_autoptr(Store) store = store_open(invocation->db, STORE_READ, error);
  g_autoptr(GString) page = g_string_new(nullptr);
  if (!store || !report_render(store, page, error))
    return STATUS_ERROR;
  if (!path) {
    fputs(page->str, stdout);
    return STATUS_DONE;
  }
  if (!output_file_write(path, page, error))
    return STATUS_ERROR;
  g_autofree char *printable = printable_line(path);
  if (invocation->json)
    output_json(json_pack("{s:o}", "report", output_string(path)));
  else
    printf("Wrote %s\n", printable);
  return STATUS_DONE;
}

const Command report_command = {
    .name = "report",
    .summary = "Write the findings as one self-contained HTML file",
    .details = "An earlier report is replaced; any other file needs --force, and a database is "
               "never replaced.",
    .options = OPTIONS(OPTION_OUTPUT("Write to FILE, or with - to standard output "
                                     "(default " DEFAULT_OUTPUT ")"),
                       {"force", nullptr, "Replace FILE even if it is not a report", 0}, OPTION_DB,
                       OPTION_JSON),
    .run = run};
