#include "results/merge.h"
#include "cli/command.h"
#include "cli/output.h"
#include "core/printable.h"

static Status run(const Invocation *invocation, GError **error) {
  MergeTotals totals;
  if (!store_merge(invocation->db, (const char *const *)invocation->arguments->pdata,
                   invocation->arguments->len, &totals, error))
    return STATUS_ERROR;
  if (invocation->json) {
    output_json(json_pack("{s:I, s:I, s:I, s:I}", "findings", (json_int_t)totals.findings,
                          "added_findings", (json_int_t)totals.added_findings, "campaigns",
                          (json_int_t)totals.campaigns, "added_campaigns",
                          (json_int_t)totals.added_campaigns));
  } else {
    g_autofree char *path = printable_line(invocation->db);
    printf("%s: findings %" G_GUINT64_FORMAT " (%" G_GUINT64_FORMAT " added), "
           "campaigns %" G_GUINT64_FORMAT " (%" G_GUINT64_FORMAT " added)\n",
           path, totals.findings, totals.added_findings, totals.campaigns, totals.added_campaigns);
  }
  return STATUS_DONE;
}

const Command merge_command = {
    .name = "merge",
    .usage = "DB...",
    .summary = "Add other databases, such as those of shards, to the database",
    .details = "The database named by --db is created if it is missing, and the others are only "
               "read. Neither their order nor merging one again changes the result.",
    .options = OPTIONS(OPTION_DB, OPTION_JSON),
    .min_arguments = 1,
    .max_arguments = ANY_NUMBER,
    .run = run};
