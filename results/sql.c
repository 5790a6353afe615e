#include "results/sql.h"

#include <string.h>

// Others hold the lock for milliseconds, or for seconds while they merge or report.
enum { LOCK_TIMEOUT_MS = 120 * 1000 };

void sql_fail(Store *store, const char *format, ...) {
  if (store->failure)
    return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  fail(&store->failure, "%s: %s", store->path, message);
}

static void check(Store *store, int status) {
  int kind = status & 0xff;
  int system_error = sqlite3_system_errno(store->db);
  if (kind == SQLITE_OK || kind == SQLITE_ROW || kind == SQLITE_DONE)
    return;
  if (kind == SQLITE_CORRUPT || kind == SQLITE_NOTADB)
    sql_fail(store, "the database is truncated or damaged");
  else if (kind == SQLITE_BUSY)
    sql_fail(store, "another program has kept the database locked for %d seconds",
             LOCK_TIMEOUT_MS / 1000);
  else if (status == SQLITE_READONLY_ROLLBACK)
    sql_fail(store, "a write was interrupted, and undoing it needs write access; copy the database "
                    "and its -journal file to a writable folder");
  else if ((kind == SQLITE_IOERR || kind == SQLITE_CANTOPEN) && system_error != 0)
    sql_fail(store, "%s: %s", sqlite3_errstr(status), g_strerror(system_error));
  else
    sql_fail(store, "%s", sqlite3_errmsg(store->db));
}

static void finalize_statement(void *statement) {
  sqlite3_finalize(statement);
}

Store *sql_connect(const char *path, const char *name, int flags) {
  Store *store = g_new0(Store, 1);
  store->path = g_strdup(name);
  store->statements = g_hash_table_new_full(nullptr, nullptr, nullptr, finalize_statement);
  // To SQLite, ":memory:" and "file:..." are not the names of files; "./:memory:" is.
  g_autofree char *file =
      !path ? g_strdup("") : g_strconcat(g_path_is_absolute(path) ? "" : "./", path, nullptr);
  check(store, sqlite3_open_v2(file, &store->db, flags | SQLITE_OPEN_EXRESCODE, nullptr));
  if (!store->failure) {
    sqlite3_busy_timeout(store->db, LOCK_TIMEOUT_MS);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  }
  return store;
}

void store_close(Store *store) {
  if (!store)
    return;
  g_hash_table_unref(store->statements);
  sqlite3_close(store->db);
  g_clear_error(&store->failure);
  g_free(store->path);
  g_free(store);
}

SqlValue sql_int(int64_t value) {
  return (SqlValue){.type = SQLITE_INTEGER, .integer = value};
}

SqlValue sql_real(double value) {
  return (SqlValue){.type = SQLITE_FLOAT, .real = value};
}

SqlValue sql_text(const char *text) {
  return text ? (SqlValue){.type = SQLITE_TEXT, .bytes = text, .size = strlen(text)}
              : (SqlValue){.type = SQLITE_NULL};
}

SqlValue sql_blob(const void *bytes, size_t size) {
  return (SqlValue){.type = SQLITE_BLOB, .bytes = size > 0 ? bytes : "", .size = size};
}

SqlValue sql_now() {
  return sql_int(g_get_real_time());
}

static int bind_value(sqlite3_stmt *statement, int index, const SqlValue *value) {
  switch (value->type) {
  case SQLITE_INTEGER:
    return sqlite3_bind_int64(statement, index, value->integer);
  case SQLITE_FLOAT:
    return sqlite3_bind_double(statement, index, value->real);
  case SQLITE_TEXT:
    return sqlite3_bind_text64(statement, index, value->bytes, value->size, SQLITE_STATIC,
                               SQLITE_UTF8);
  case SQLITE_BLOB:
    return sqlite3_bind_blob64(statement, index, value->bytes, value->size, SQLITE_STATIC);
  default:
    return sqlite3_bind_null(statement, index);
  }
}

sqlite3_stmt *sql_query(Store *store, const char *sql, const SqlValue *args) {
  if (store->failure)
    return nullptr;
  sqlite3_stmt *statement = g_hash_table_lookup(store->statements, sql);
  if (!statement) {
    check(store, sqlite3_prepare_v2(store->db, sql, -1, &statement, nullptr));
    if (!statement)
      return nullptr;
    g_hash_table_insert(store->statements, (void *)sql, statement);
  }
  sqlite3_reset(statement);
  for (int i = 0; args && args[i].type != 0; i++)
    check(store, bind_value(statement, i + 1, &args[i]));
  return statement;
}

bool sql_next(Store *store, sqlite3_stmt *rows) {
  if (store->failure)
    return false;
  int status = sqlite3_step(rows);
  check(store, status);
  return status == SQLITE_ROW;
}

int64_t sql_run(Store *store, const char *sql, const SqlValue *args) {
  sqlite3_stmt *rows = sql_query(store, sql, args);
  int64_t value = 0;
  while (sql_next(store, rows))
    value = sqlite3_column_int64(rows, 0);
  return value;
}

void sql_script(Store *store, const char *sql) {
  if (!store->failure)
    check(store, sqlite3_exec(store->db, sql, nullptr, nullptr, nullptr));
}

void sql_copy(Store *to, const char *schema, Store *from) {
  if (to->failure)
    return;
  sqlite3_backup *backup = sqlite3_backup_init(to->db, schema, from->db, "main");
  if (!backup) {
    check(to, sqlite3_errcode(to->db));
    return;
  }
  int status = sqlite3_backup_step(backup, -1);
  sqlite3_backup_finish(backup);
  if (status != SQLITE_DONE)
    sql_fail(to, "cannot make a temporary copy of %s: %s", from->path, sqlite3_errstr(status));
}

void sql_begin_read(Store *store) {
  sql_run(store, "BEGIN", nullptr);
}

// Takes the lock at once: a transaction that asks for it after reading fails instead of waiting.
void sql_begin_write(Store *store) {
  sql_run(store, "BEGIN IMMEDIATE", nullptr);
}

void sql_reset(Store *store) {
  GHashTableIter statements;
  void *statement = nullptr;
  g_hash_table_iter_init(&statements, store->statements);
  while (g_hash_table_iter_next(&statements, nullptr, &statement))
    sqlite3_reset(statement);
}

bool sql_end(Store *store, GError **error) {
  sql_reset(store); // a statement that was not read to its end would keep its lock
  sql_run(store, "COMMIT", nullptr);
  if (!store->failure)
    return true;
  if (store->db && !sqlite3_get_autocommit(store->db))
    sqlite3_exec(store->db, "ROLLBACK", nullptr, nullptr, nullptr);
  g_propagate_error(error, g_steal_pointer(&store->failure));
  return false;
}

int64_t row_int(SqlRow *row) {
  return sqlite3_column_int64(row->rows, row->column++);
}

double row_real(SqlRow *row) {
  return sqlite3_column_double(row->rows, row->column++);
}

const char *row_text(SqlRow *row) {
  const unsigned char *text = sqlite3_column_text(row->rows, row->column++);
  return text ? (const char *)text : "";
}
