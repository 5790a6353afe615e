// Statements and transactions on a Store, for use within results/.
//
// The first failure sticks: later statements do nothing and give no rows, and sql_end rolls back
// and reports it. So a transaction reads as a plain sequence of statements.
#pragma once

#include "results/store.h"

#include <sqlite3.h>

struct Store {
  sqlite3 *db;
  char *path;             // for messages
  GHashTable *statements; // prepared once, by the address of their SQL
  GError *failure;
};

// A temporary database, gone once it is closed, if `path` is NULL. `name` is for messages.
// A failure to open sticks like any other.
Store *sql_connect(const char *path, const char *name, int flags);

typedef struct SqlValue {
  int type; // SQLITE_INTEGER and so on; 0 ends a list
  int64_t integer;
  double real;
  const void *bytes; // not copied: they must outlive the statement's rows
  size_t size;
} SqlValue;

SqlValue sql_int(int64_t value);
SqlValue sql_real(double value);
SqlValue sql_text(const char *text); // NULL gives NULL
SqlValue sql_blob(const void *bytes, size_t size);
SqlValue sql_now(); // microseconds since 1970
// The values of ?1, ?2, ...
#define SQL_ARGS(...) ((const SqlValue[]){__VA_ARGS__, {}})

void sql_begin_read(Store *store);
void sql_begin_write(Store *store);
// Commits, or else rolls back and hands over the failure.
bool sql_end(Store *store, GError **error);

// Fails with "PATH: message", unless something has failed before.
void sql_fail(Store *store, const char *format, ...) G_GNUC_PRINTF(2, 3);

// `sql` is one statement in static storage; `args` may be NULL.
sqlite3_stmt *sql_query(Store *store, const char *sql, const SqlValue *args);
bool sql_next(Store *store, sqlite3_stmt *rows);
// Runs a statement to its end. Returns the first column of its last row, or 0 if it gave none.
int64_t sql_run(Store *store, const char *sql, const SqlValue *args);
// Ends the statements whose rows have not all been read.
void sql_reset(Store *store);
// Runs any number of statements without parameters.
void sql_script(Store *store, const char *sql);
// Replaces the database `schema` of `to` with a consistent copy of `from`. Not in a transaction.
void sql_copy(Store *to, const char *schema, Store *from);

// Reads the columns of a row from left to right.
typedef struct SqlRow {
  sqlite3_stmt *rows;
  int column;
} SqlRow;

int64_t row_int(SqlRow *row);
double row_real(SqlRow *row);
const char *row_text(SqlRow *row); // "" for NULL; valid until the next row
