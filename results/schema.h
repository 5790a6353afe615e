// The database's schema and its migrations, for use within results/.
#pragma once

#include "results/sql.h"

enum { SCHEMA_APPLICATION_ID = 0x4952534b }; // "IRSK"

typedef struct Schema {
  const char *const *migrations; // migrations[N] takes a database from version N to N + 1
  int version;                   // their number
} Schema;

extern const Schema current_schema;

// Brings an empty or older database up to date, in one transaction.
bool schema_upgrade(Store *store, const Schema *schema, GError **error);

// store_open, as a release with that schema does it.
Store *store_open_as(const char *path, StoreAccess access, const Schema *schema, GError **error);

#define CASE_COLUMNS                                                                               \
  "reproducibility, reduced, reduce_seconds, bytes, oracle, step_index, line, step, rule, "        \
  "witness, expected, actual, stack, text, history"

// Less is better. Everything after `bytes` only breaks ties, so that the order of arrival never
// decides which case is kept.
#define CASE_RANK(c)                                                                               \
  "(" c ".reproducibility <> 'reproducible', NOT " c ".reduced, "                                  \
  "instr('needs-history flaky unconfirmed', " c ".reproducibility), " c ".bytes, " c ".text, "     \
  "(SELECT printf('%09d %d %Q %Q', 999999999 - release, assertions, name, version) "               \
  " FROM main.targets WHERE id = " c ".target), " c ".history, " c ".reduce_seconds, " c           \
  ".oracle, " c ".step_index, " c ".line, " c ".step, " c ".rule, " c ".witness, " c               \
  ".expected, " c ".actual, " c ".stack)"

// Ends an INSERT INTO cases.
#define KEEP_BETTER_CASE                                                                           \
  " ON CONFLICT DO UPDATE SET (target, " CASE_COLUMNS ") = (excluded.target, "                     \
  "excluded.reproducibility, excluded.reduced, excluded.reduce_seconds, excluded.bytes, "          \
  "excluded.oracle, excluded.step_index, excluded.line, excluded.step, excluded.rule, "            \
  "excluded.witness, excluded.expected, excluded.actual, excluded.stack, excluded.text, "          \
  "excluded.history) WHERE " CASE_RANK("excluded") " < " CASE_RANK("cases")
