// Which row is kept when two rows describe the same thing, for use within results/. Recording,
// renaming and merging share these rules. Each takes a maximum or a minimum, so the order in which
// rows arrive makes no difference.
#pragma once

#define TARGET_COLUMNS "name, version, release, assertions, build"

#define CASE_COLUMNS                                                                               \
  "reproducibility, reduced, reduce_seconds, bytes, symptom, ingredients, oracle, step_index, "    \
  "line, step, rule, witness, expected, actual, stack, text, history"

// Less is better. Everything after `rank` only breaks ties.
#define CASE_ORDER(c)                                                                              \
  "(" c ".rank, -" c ".seen_at, " c ".symptom = '', " c ".ingredients = '', " c ".text, " c        \
  ".history, " c ".reduce_seconds, " c ".ingredients, " c ".oracle, " c ".step_index, " c          \
  ".line, " c ".step, " c ".rule, " c ".witness, " c ".expected, " c ".actual, " c ".stack, " c    \
  ".id)"

// Drops a case if a better one with the same target and symptom is at least as recent. A later but
// worse case stays, since it is the one to show if the finding was marked fixed in between, which a
// merge may reveal long afterwards. A case without a symptom competes with all of its target.
#define DROP_BEATEN_CASES(findings)                                                                \
  "DELETE FROM main.cases AS c WHERE finding IN (" findings ") AND EXISTS ("                       \
  "  SELECT 1 FROM main.cases o WHERE o.finding = c.finding AND o.target = c.target "              \
  "  AND o.id <> c.id AND c.symptom IN ('', o.symptom) AND o.seen_at >= c.seen_at "                \
  "  AND " CASE_ORDER("o") " < " CASE_ORDER("c") ")"

// These end an INSERT. Two counts of one origin are snapshots of one counter.
#define KEEP_LARGER_COUNT                                                                          \
  " ON CONFLICT DO UPDATE SET count = max(count, excluded.count), "                                \
  "first_seen_s = min(first_seen_s, excluded.first_seen_s)"

#define KEEP_LATER_VERDICT                                                                         \
  " ON CONFLICT DO UPDATE SET (checked_at, verdict) = (excluded.checked_at, excluded.verdict) "    \
  "WHERE (excluded.checked_at, excluded.verdict) > (checked_at, verdict)"

#define KEEP_LATER_CHANGE                                                                          \
  " ON CONFLICT DO UPDATE SET (checked_at, change, baseline, target) = "                           \
  "(excluded.checked_at, excluded.change, excluded.baseline, excluded.target) "                    \
  "WHERE (excluded.checked_at, excluded.change) > (checked_at, change)"
