#include "generators/steps.h"

#include "core/model/names.h"

static const uint8_t keyword_chances[KEYWORD_COUNT] = {0,
#define KEYWORD(ID, name, chance) chance,
                                                       KEYWORD_TABLE(KEYWORD)
#undef KEYWORD
};

Taste taste_from_seed(uint16_t seed, const Transforms *transforms) {
  enum { UNIT = 16, PASSES_WEIGHT = 120, UTILITY_WEIGHT = 10 };
  Random random = {seed};
  Taste taste = {.odr_types = random_percent(&random, 25),
                 .links_into_empty = random_percent(&random, 20)};
  uint32_t favoured = random_below(&random, GROUP_COUNT);
  for (StepKind kind = 0; kind < STEP_KIND_COUNT; kind++) {
    uint32_t roll = random_below(&random, 100);
    uint32_t factor = roll < 15 && kind != STEP_LOAD ? 0 : roll < 88 ? 1 : 4;
    taste.weights[kind] =
        UNIT * step_row(kind)->weight * factor * (step_row(kind)->group == favoured ? 5 : 1);
  }
  taste.closes_cycle = favoured == GROUP_METADATA && random_percent(&random, 30);
  // What is written and read back shows damage from all the steps before it.
  if (random_percent(&random, 10))
    taste.weights[STEP_ROUND_TRIP] = UNIT * UTILITY_WEIGHT * 2;
  if (transforms->pipelines)
    taste.weights[STEP_PASSES] = UNIT * PASSES_WEIGHT;
  if (transforms->utilities)
    taste.weights[STEP_EXTRACT] = taste.weights[STEP_SPLIT] = UNIT * UTILITY_WEIGHT;
  return taste;
}

const char *taste_opening(const Taste *taste, unsigned index) {
  static const char *const plain[] = {"load a", nullptr};
  static const char *const into_empty[] = {"new out", "load a",     "link out a",
                                           "load b",  "link out b", nullptr};
  // Single steps seldom add up to a cycle, and md-resolve needs one.
  static const char *const cycle[] = {"load a",        "md-temp !t",       "md-node !u !t",
                                      "md-node !v !u", "md-replace !t !v", nullptr};
  if (taste->odr_types && index-- == 0)
    return "odr-types";
  if (taste->closes_cycle)
    return cycle[MIN(index, G_N_ELEMENTS(cycle) - 1)];
  if (taste->links_into_empty)
    return into_empty[MIN(index, G_N_ELEMENTS(into_empty) - 1)];
  return plain[MIN(index, G_N_ELEMENTS(plain) - 1)];
}

StepKind taste_pick(const Taste *taste, const World *world, Random *random) {
  bool has_material = false;
  FOR_NODES(module, world->modules)
    has_material |= module->edge_count > 0;
  if (!has_material)
    return world->modules.count > 2 ? STEP_DROP : STEP_LOAD;
  uint32_t total = 0;
  for (StepKind kind = 0; kind < STEP_KIND_COUNT; kind++)
    total += taste->weights[kind];
  uint32_t roll = random_below(random, total);
  StepKind kind = 0;
  while (kind + 1 < STEP_KIND_COUNT && roll >= taste->weights[kind])
    roll -= taste->weights[kind++];
  // A link needs a source.
  return kind == STEP_LINK && world->modules.count < 2 ? STEP_LOAD : kind;
}

static void write_keyword(const Draft *draft, Keyword keyword) {
  g_string_append_c(draft->line, ' ');
  g_string_append(draft->line, step_keyword_name(keyword));
}

static bool draft_clause(Draft *draft, const Clause *clause) {
  for (unsigned i = 0; i < clause->operand_count; i++) {
    bool repeats = clause->last_operand_repeats && i + 1 == clause->operand_count;
    for (unsigned count = repeats ? 1 + random_below(draft->random, 3) : 1; count; count--)
      if (!operand_pick(draft, clause->operands[i]))
        return false;
  }
  return true;
}

bool step_draft(Draft *draft, const Transforms *transforms) {
  const StepRow *row = step_row(draft->kind);
  draft->first = draft->previous = draft->module = nullptr;
  draft->retypes = false;
  g_string_assign(draft->line, row->name);
  if (draft->kind == STEP_PASSES) {
    const GPtrArray *pipelines = transforms->pipelines;
    bool has_module = operand_pick(draft, OPERAND_MODULE) && draft->first->edge_count;
    g_string_append(draft->line, pipelines->pdata[random_below(draft->random, pipelines->len)]);
    return has_module;
  }
  if (!draft_clause(draft, row->clauses))
    return false;
  for (const Clause *clause = row->clauses + 1; clause < row->clauses + row->clause_count; clause++)
    for (unsigned count = 0; count < (clause->repeats ? 3 : 1) &&
                             random_percent(draft->random, keyword_chances[clause->keyword]);
         count++) {
      size_t mark = draft->line->len;
      write_keyword(draft, clause->keyword);
      if (!draft_clause(draft, clause))
        g_string_truncate(draft->line, mark);
    }
  return true;
}

bool step_repair(Draft *draft) {
  Node *culprit = (Node *)draft->world->refusal.culprit;
  if (draft->kind != STEP_CLONE_INTO || !is_global(culprit) || culprit->parent == draft->module ||
      draft->world->refusal.holder)
    return false;
  write_keyword(draft, KEYWORD_MAP);
  g_string_append_c(draft->line, ' ');
  name_append(culprit, draft->line);
  draft->previous = culprit;
  return operand_pick(draft, OPERAND_REPLACEMENT);
}
