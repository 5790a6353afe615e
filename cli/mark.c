#include "cli/command.h"
#include "cli/output.h"
#include "core/printable.h"
#include "results/query.h"

#include <string.h>

static bool parse_mark(const char *name, const char *url, Mark *mark, GError **error) {
  g_autofree char *shown_name = printable_line(name);
  if (!mark_parse(name, mark))
    return fail(error, "'%s' is not a mark: use reported URL, ignored, fixed or new", shown_name);
  if (*mark != MARK_REPORTED)
    return !url || fail(error, "only 'reported' takes a URL");
  if (!url)
    return fail(error, "'reported' needs the URL of the report");
  g_autofree char *shown_url = printable_line(url);
  if (!g_uri_peek_scheme(url) || strcmp(shown_url, url) != 0)
    return fail(error, "'%s' is not a URL", shown_url);
  return true;
}

static Status run(const Invocation *invocation, GError **error) {
  const GPtrArray *arguments = invocation->arguments;
  const char *url = arguments->len > 2 ? arguments->pdata[2] : nullptr;
  int64_t id = 0;
  Mark mark = MARK_NEW;
  if (!finding_id_parse(arguments->pdata[0], &id, error) ||
      !parse_mark(arguments->pdata[1], url, &mark, error))
    return STATUS_ERROR;
  g_autoptr(Store) store = store_open(invocation->db, STORE_EDIT, error);
  if (!store || !store_mark(store, id, mark, url, error))
    return STATUS_ERROR;
  g_autoptr(Finding) finding = store_fetch(store, id, error);
  if (!finding)
    return STATUS_ERROR;
  if (invocation->json)
    output_json(json_pack("{s:I, s:s, s:o}", "id", (json_int_t)id, "status", mark_name(mark), "url",
                          output_string(finding->url)));
  else
    printf("Finding %" G_GINT64_FORMAT " is marked %s.\n", id, mark_name(mark));
  return STATUS_DONE;
}

const Command mark_command = {
    .name = "mark",
    .usage = "ID reported URL\nID ignored|fixed|new",
    .summary = "Mark a finding as reported, ignored, fixed or new",
    .details = "'irshake findings' hides ignored and fixed findings. A fixed one that a campaign "
               "meets again is new again.",
    .options = OPTIONS(OPTION_DB, OPTION_JSON),
    .min_arguments = 2,
    .max_arguments = 3,
    .run = run};
