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
