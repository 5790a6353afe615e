// Brings what an earlier release has recorded up to date: headers of cases, and stored findings.
#include "campaign/recognize.h"
#include "cli/case_files.h"
#include "cli/known.h"
#include "cli/output.h"
#include "cli/output_file.h"
#include "cli/passes.h"
#include "core/printable.h"
#include "triage/ingredients.h"

#include <string.h>

typedef struct Upgrade {
  const Invocation *invocation;
  GHashTable *targets;
  Known known;
} Upgrade;

static void print_result(const Upgrade *upgrade, const char *name, const char *before,
                         const char *after) {
  if (upgrade->invocation->json)
    return output_json(json_pack("{s:o, s:o, s:o}", "case", output_string(name), "was",
                                 output_string(before), "signature", output_string(after)));
  g_autofree char *line = !after
                              ? g_strdup_printf("%s: no finding here, so it is left as it is", name)
                          : g_strcmp0(before, after) != 0 ? g_strdup_printf("%s: %s", name, after)
                                                          : nullptr;
  g_autofree char *printable = line ? printable_line(line) : nullptr;
  if (printable)
    puts(printable);
}

// --- Case files

// What a case has shown on all targets.
typedef struct Record {
  GString *symptoms;
  GPtrArray *ingredients; // of char *, none of which matches another
  char *signature;        // on the last target that fails, or NULL
} Record;

static void add_to_record(Record *record, const Verdict *verdict) {
  if (!ingredients_include(record->symptoms->str, verdict->symptom))
    g_string_append_printf(record->symptoms, record->symptoms->len ? " %s" : "%s",
                           verdict->symptom);
  g_free(record->signature);
  record->signature = g_strdup(verdict->signature);
  if (!is_identified(verdict))
    return;
  for (unsigned i = record->ingredients->len; i--;)
    if (ingredients_match(verdict->ingredients, record->ingredients->pdata[i]))
      return;
    else if (ingredients_match(record->ingredients->pdata[i], verdict->ingredients))
      g_ptr_array_remove_index(record->ingredients, i);
  g_ptr_array_add(record->ingredients, g_strdup(verdict->ingredients));
}

// The case is reduced afresh, since what its header or the corpus's copy says may be out of date.
static void run_case(Upgrade *upgrade, const Case *test_case, const Target *target,
                     Record *record) {
  Outcome expected = case_expected_outcome(test_case, target->release);
  if (expected == OUTCOME_MISUSE || case_is_masked(test_case, target->release))
    return;
  g_autoptr(Runner) runner = runner_new(target);
  g_autofree Verdict *verdict = g_new(Verdict, 1);
  case_free(identify_by_reduction(&(Witnesses){runner, nullptr, PATIENCE_FULL},
                                  known_catalog(&upgrade->known, target), test_case, nullptr,
                                  verdict)
                .best);
  if (verdict->outcome == OUTCOME_FINDING)
    add_to_record(record, verdict);
}

// If the header lists a failing release that is not run now, its symptoms and ingredients are kept.
static void keep_other_releases(const Case *test_case, const GPtrArray *targets, Record *record) {
  enum { RELEASES = 64 };
  uint64_t unrun = 0;
  for (unsigned release = 1; release < RELEASES; release++)
    unrun |= (uint64_t)(case_expected_outcome(test_case, release) == OUTCOME_FINDING) << release;
  for (unsigned i = 0; i < targets->len; i++)
    unrun &= ~(UINT64_C(1) << ((const Target *)targets->pdata[i])->release % RELEASES);
  const char *symptoms = case_field(test_case, "symptom");
  const char *ingredients = case_field(test_case, "ingredients");
  if (!unrun || !symptoms || !ingredients)
    return;
  g_string_assign(record->symptoms, symptoms);
  g_auto(GStrv) alternatives = ingredients_split_alternatives(ingredients);
  for (char **alternative = alternatives; *alternative; alternative++)
    g_ptr_array_add(record->ingredients, g_strdup(*alternative));
}

static bool write_record(const char *path, const Case *test_case, const Record *record,
                         GError **error) {
  g_autofree char *bytes = nullptr;
  gsize length = 0;
  if (!g_file_get_contents(path, &bytes, &length, error))
    return false;
  g_autoptr(GString) text = g_string_new_len(bytes, (gssize)length);
  if (case_field(test_case, "signature"))
    case_text_set_field(text, "signature", record->signature);
  case_text_set_field(text, "symptom", record->symptoms->str);
  g_ptr_array_add(record->ingredients, nullptr);
  g_autofree char *ingredients = g_strjoinv(" | ", (char **)record->ingredients->pdata);
  if (record->ingredients->len > 1)
    case_text_set_field(text, "ingredients", ingredients);
  return strcmp(text->str, bytes) == 0 || output_file_write(path, text, error);
}

static bool upgrade_file(Upgrade *upgrade, const char *path, GError **error) {
  g_autoptr(Subject) subject = subject_read(upgrade->invocation, path, error);
  if (!subject)
    return false;
  const Case *test_case = subject->test_case;
  if (!case_field(test_case, "signature") && !case_field(test_case, "fails"))
    return true;
  const GPtrArray *targets =
      target_cache_load(upgrade->targets, upgrade->invocation, subject, error);
  if (!targets)
    return false;
  g_autoptr(GString) symptoms = g_string_new(nullptr);
  g_autoptr(GPtrArray) ingredients = g_ptr_array_new_with_free_func(g_free);
  Record record = {symptoms, ingredients, nullptr};
  keep_other_releases(test_case, targets, &record);
  for (unsigned i = 0; i < targets->len; i++)
    run_case(upgrade, test_case, targets->pdata[i], &record);
  g_autofree char *signature = record.signature;
  const char *pinned = case_field(test_case, "signature");
  print_result(upgrade, path, pinned ? pinned : signature, signature);
  return !signature || write_record(path, test_case, &record, error);
}

static bool upgrade_files(Upgrade *upgrade, GError **error) {
  const GPtrArray *arguments = upgrade->invocation->arguments;
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  for (unsigned i = 0; i < arguments->len; i++)
    if (!case_files_list(paths, arguments->pdata[i], error))
      return false;
  for (unsigned i = 0; i < paths->len; i++)
    if (!upgrade_file(upgrade, paths->pdata[i], error))
      return false;
  return true;
}

// --- The database

// A finding whose target is gone gets a warning, and does not stop the others.
static bool upgrade_finding(Upgrade *upgrade, Store *store, const IndexedFinding *finding,
                            GError **error) {
  g_autofree char *name = g_strdup_printf("finding %" G_GINT64_FORMAT, finding->id);
  g_autoptr(Subject) subject = g_new0(Subject, 1);
  if (!(subject->finding = inputs_fetch(upgrade->invocation, store, finding->id, error)))
    return false;
  g_autoptr(GError) problem = nullptr;
  const char *text = subject->finding->best.text;
  subject->test_case = case_parse(name, text, strlen(text), &problem);
  const GPtrArray *targets =
      problem ? nullptr
              : target_cache_load(upgrade->targets, upgrade->invocation, subject, &problem);
  if (!targets)
    return output_error(problem->message), true;
  const Target *target = targets->pdata[targets->len - 1];
  if (!recognize_finding(store, finding, target, known_catalog(&upgrade->known, target), true,
                         error))
    return false;
  g_autoptr(Finding) now = store_fetch(store, finding->id, error);
  if (now)
    print_result(upgrade, name, finding->signature,
                 *now->verdict.symptom ? now->verdict.signature : nullptr);
  return now;
}

static bool upgrade_database(Upgrade *upgrade, GError **error) {
  g_autoptr(Store) store = store_open(upgrade->invocation->db, STORE_EDIT, error);
  g_autoptr(FindingIndex) index = store ? store_index(store, error) : nullptr;
  for (unsigned i = 0; index && i < index->findings->len; i++)
    if (!upgrade_finding(upgrade, store, &g_array_index(index->findings, IndexedFinding, i), error))
      return false;
  return index;
}

static Status run(const Invocation *invocation, GError **error) {
  Upgrade upgrade = {invocation, target_cache_new(), {}};
  bool has_paths = invocation->arguments->len;
  bool done = known_read(invocation, &upgrade.known, error) &&
              (!has_paths || upgrade_files(&upgrade, error)) &&
              ((has_paths && !option_given(invocation, "db")) || upgrade_database(&upgrade, error));
  known_clear(&upgrade.known);
  g_hash_table_unref(upgrade.targets);
  return done ? STATUS_DONE : STATUS_ERROR;
}

const Command upgrade_command = {
    .name = "upgrade",
    .usage = "PATH...\n[--db FILE]",
    .summary = "Bring the signatures of cases or findings up to date",
    .details =
        "Each case under a PATH whose header has `signature` or `fails` is run. The signature is "
        "replaced by today's, and `symptom` and `ingredients` are written. Nothing else in the "
        "file changes.\n\n"
        "Without a PATH, each finding of the database is matched with the corpus by its stored "
        "case. Ids, marks and URLs stay. A campaign does the same when it starts.",
    .options = OPTIONS(
        OPTION_LLVM("Repeat it for several (default: a finding's own, else the newest found)"),
        OPTIONS_KNOWN, OPTION_PLUGIN, OPTION_DB, OPTION_JSON),
    .max_arguments = ANY_NUMBER,
    .run = run};
