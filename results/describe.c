#include "results/describe.h"

#include "core/case.h"
#include "core/printable.h"
#include "core/step.h"

#include <math.h>
#include <string.h>

char *describe_seconds(double seconds) {
  if (seconds < 10)
    return g_strdup_printf("%gs", round(seconds * 10) / 10);
  double whole = round(seconds);
  if (whole < 60)
    return g_strdup_printf("%.0fs", whole);
  bool hours = whole >= 3600;
  double small_units = hours ? floor(whole / 60) : whole;
  double large = floor(small_units / 60);
  double rest = fmod(small_units, 60);
  if (rest == 0)
    return g_strdup_printf("%.0f%c", large, hours ? 'h' : 'm');
  return g_strdup_printf(hours ? "%.0fh %02.0fm" : "%.0fm %02.0fs", large, rest);
}

char *describe_number(double number) {
  static const char *const suffixes[] = {"", "k", "M", "G", "T"};
  size_t power = 0;
  while (number >= 999.5 && power + 1 < G_N_ELEMENTS(suffixes)) {
    number /= 1000;
    power++;
  }
  return g_strdup_printf("%.3g%s", number, suffixes[power]);
}

static void append_shell_word(GString *out, const char *word) {
  g_autofree char *printable = printable_line(word);
  if (word[0] && word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+,-./:@_")] == '\0') {
    g_string_append(out, word);
  } else if (strcmp(printable, word) == 0) {
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append(out, quoted);
  } else {
    g_string_append(out, "$'");
    for (const char *c = word; *c; c++)
      g_string_append_printf(out, g_ascii_isprint(*c) && !strchr("'\\", *c) ? "%c" : "\\%03o",
                             (unsigned char)*c);
    g_string_append_c(out, '\'');
  }
}

// Only the command line can load a plugin, so it names those of the case.
static void append_plugins(GString *command, const char *text) {
  g_autoptr(Case) test_case = case_parse("", text, strlen(text), nullptr);
  g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
  for (unsigned i = 0; test_case && i < test_case->steps->len; i++) {
    Step step;
    if (!step_parse(((const CaseStep *)test_case->steps->pdata[i])->text, &step, nullptr) ||
        step.kind != STEP_PASSES)
      continue;
    for (unsigned j = 2; j < step.operand_count; j++) {
      char *path = step_read_text(&step.operands[j]);
      if (!g_hash_table_add(named, path))
        continue;
      g_string_append(command, " --load-pass-plugin ");
      append_shell_word(command, path);
    }
  }
}

char *describe_replay(const Finding *finding, const char *database) {
  GString *command = g_string_new(nullptr);
  // A mere change fails on neither build, so only the two together show it.
  bool compares = finding->change && strcmp(finding->verdict.oracle, "baseline") == 0;
  g_string_printf(command, "irshake %s %" G_GINT64_FORMAT " --llvm ",
                  compares ? "fuzz --nfc --fail-fast --around" : "replay", finding->id);
  append_shell_word(command, finding->target.name);
  if (compares) {
    g_string_append(command, " --baseline ");
    append_shell_word(command, finding->change_baseline);
  }
  append_plugins(command, finding->best.text);
  if (strcmp(database, STORE_DEFAULT_PATH) != 0) {
    g_string_append(command, " --db ");
    append_shell_word(command, database);
  }
  return g_string_free(command, false);
}

static void clear_fact(void *fact) {
  g_free(((Fact *)fact)->text);
}

// Takes the text over. An empty one makes no fact.
static void add_fact(GArray *facts, const char *label, char *text) {
  if (text[0])
    g_array_append_vals(facts, &(Fact){label, text}, 1);
  else
    g_free(text);
}

// "fails on 14, 15; passes on 22, patched (build 1f0c22ab)"
static char *describe_verdicts(const GArray *results) {
  GString *text = g_string_new(nullptr);
  for (int verdict = VERDICT_FAILS; verdict >= VERDICT_SKIPPED; verdict--) {
    bool named = false;
    for (unsigned i = 0; i < results->len; i++) {
      const TargetResult *result = &g_array_index(results, TargetResult, i);
      if ((int)result->verdict != verdict)
        continue;
      if (!named)
        g_string_append_printf(text, "%s%s on", text->len ? "; " : "",
                               target_verdict_name(result->verdict));
      g_string_append_printf(text, "%s %s", named ? "," : "", result->name);
      if (result->build)
        g_string_append_printf(text, " (%s)", result->build);
      named = true;
    }
  }
  return g_string_free(text, false);
}

static char *describe_step(const Verdict *verdict) {
  if (verdict->line == 0)
    return g_strdup(verdict->step);
  return g_strdup_printf("%s (step %u, line %u)", verdict->step, verdict->step_index + 1,
                         verdict->line);
}

GArray *describe_finding(const Finding *finding, const GArray *results) {
  const Reproducer *best = &finding->best;
  g_autofree char *first_seen = describe_seconds(finding->first_seen_s);
  g_autofree char *reducing = describe_seconds(best->reduce_seconds);
  GArray *facts = g_array_new(false, false, sizeof(Fact));
  g_array_set_clear_func(facts, clear_fact);
  if (finding->duplicate_of)
    add_fact(facts, "Same as", g_strdup_printf("finding %" G_GINT64_FORMAT, finding->duplicate_of));
  add_fact(facts, "Known as", g_strdup(finding->verdict.known));
  add_fact(facts, "Report", g_strdup(finding->verdict.report));
  if (finding->change)
    add_fact(facts, "Change",
             g_strdup_printf("%s, on %s against %s", change_name(finding->change),
                             finding->change_target, finding->change_baseline));
  add_fact(facts, "Symptom", g_strdup(finding->verdict.symptom));
  add_fact(facts, "Needs", g_strdup(finding->verdict.ingredients));
  add_fact(facts, "Step", describe_step(&finding->verdict));
  add_fact(facts, "Rule", g_strdup(finding->verdict.rule));
  add_fact(facts, "Oracle", g_strdup(finding->verdict.oracle));
  add_fact(facts, "Target",
           g_strdup_printf("%s (LLVM %s%s)", finding->target.name, finding->target.version,
                           finding->target.assertions ? ", with assertions" : ""));
  if (strcmp(finding->verdict.oracle, "baseline") != 0)
    add_fact(facts, "Verdicts", describe_verdicts(results));
  add_fact(facts, "Seen",
           g_strdup_printf("%" G_GUINT64_FORMAT " time%s, first after %s", finding->count,
                           finding->count == 1 ? "" : "s", first_seen));
  add_fact(facts, "Case",
           g_strdup_printf("%s%s; %s: %s%s", best->reduced ? "reduced in " : "not reduced",
                           best->reduced ? reducing : "",
                           reproducibility_name(best->reproducibility),
                           reproducibility_meaning(best->reproducibility),
                           finding->outdated ? "; stored before the last fix or rebuild" : ""));
  return facts;
}
