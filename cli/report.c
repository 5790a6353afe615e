#include "results/report.h"
#include "cli/command.h"
#include "cli/output.h"
#include "core/printable.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define DEFAULT_OUTPUT "irshake-report.html"

static bool is_report(const char *path) {
  char opening[sizeof REPORT_OPENING] = {0};
  FILE *file = fopen(path, "rb");
  if (!file)
    return false;
  size_t length = fread(opening, 1, sizeof opening - 1, file);
  fclose(file);
  return length > 0 && strcmp(opening, REPORT_OPENING) == 0;
}

static bool check_replaceable(const Invocation *invocation, const char *path, GError **error) {
  struct stat file;
  struct stat database;
  if (stat(path, &file) != 0)
    return errno == ENOENT || fail(error, "%s: %s", path, g_strerror(errno));
  if (!S_ISREG(file.st_mode))
    return fail(error, "%s: not a regular file; '-o -' prints the report", path);
  if (stat(invocation->db, &database) == 0 && database.st_dev == file.st_dev &&
      database.st_ino == file.st_ino)
    return fail(error, "%s: this is the database; choose another file for the report", path);
  if (file.st_size > 0 && !is_report(path) && !option_given(invocation, "force"))
    return fail(error, "%s: exists and is not an irshake report; --force replaces it", path);
  return true;
}

// The file is replaced whole or not at all, and a symbolic link to it stays a link.
static bool write_page(const char *path, const GString *page, GError **error) {
  g_autofree char *resolved = realpath(path, NULL);
  if (g_file_set_contents(resolved ? resolved : path, page->str, (gssize)page->len, error))
    return true;
  g_prefix_error(error, "%s: ", path);
  return false;
}

static Status run(const Invocation *invocation, GError **error) {
  const char *path = invocation->output ? invocation->output : DEFAULT_OUTPUT;
  bool to_stdout = strcmp(path, "-") == 0;
  if (!to_stdout && !check_replaceable(invocation, path, error))
    return STATUS_ERROR;
  g_autoptr(Store) store = store_open(invocation->db, STORE_READ, error);
  g_autoptr(GString) page = g_string_new(NULL);
  if (!store || !report_render(store, page, error))
    return STATUS_ERROR;
  if (to_stdout) {
    fputs(page->str, stdout);
    return STATUS_DONE;
  }
  if (!write_page(path, page, error))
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
    .details = "An earlier report is replaced; any other file needs --force.",
    .options = OPTIONS(OPTION_OUTPUT("Write to FILE, or with - to standard output "
                                     "(default " DEFAULT_OUTPUT ")"),
                       {"force", NULL, "Replace FILE even if it is not a report", 0}, OPTION_DB,
                       OPTION_JSON),
    .run = run};
