// Opening a database, and refusing the files that must be left alone.
//
// The database keeps SQLite's rollback journal. With a write-ahead log, readers would create files,
// a copy of the one file could lack recorded findings, and network file systems would not work.
#include "results/schema.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// From SQLite's file format.
static const char magic[] = "SQLite format 3";
enum { HEADER_BYTES = 100, APPLICATION_ID_OFFSET = 68 };

bool store_is_database(const char *path) {
  char start[sizeof magic];
  FILE *file = fopen(path, "rb");
  if (!file)
    return false;
  bool is_whole = fread(start, sizeof start, 1, file) == 1;
  fclose(file);
  return is_whole && memcmp(start, magic, sizeof magic) == 0;
}

// The mode counts too, so that chmod protects a database from root as well.
static bool is_writable(const char *path, const struct stat *file) {
  return (file->st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) && access(path, W_OK) == 0;
}

// Finds the flags to open `path` with, if the file system allows that kind of access.
static bool choose_flags(const char *path, StoreAccess wanted, int *flags, GError **error) {
  struct stat file;
  if (path[0] == '\0')
    return fail(error, "the database's file name is empty");
  if (stat(path, &file) != 0) {
    if (errno != ENOENT)
      return fail(error, "%s: %s", path, g_strerror(errno));
    if (wanted != STORE_CREATE)
      return fail(error, "%s: no such database; `irshake fuzz` creates one", path);
    *flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  } else if (!S_ISREG(file.st_mode)) {
    return fail(error, "%s: not a regular file, so not an irshake database", path);
  } else if (is_writable(path, &file)) {
    // Even for a reader: the first process after a crash must undo the interrupted transaction.
    *flags = SQLITE_OPEN_READWRITE;
  } else if (wanted == STORE_READ) {
    *flags = SQLITE_OPEN_READONLY;
  } else {
    return fail(error, "%s: the database is read-only", path);
  }

  g_autofree char *folder = g_path_get_dirname(path);
  if (wanted != STORE_READ && access(folder, W_OK) != 0)
    return fail(error, "%s: cannot write in its folder: %s", path, g_strerror(errno));
  return true;
}

static int64_t file_size(const Store *store) {
  struct stat file;
  return stat(store->path, &file) == 0 ? file.st_size : 0;
}

// Looks at the bytes before SQLite does, which would replay a foreign database's journal or log.
// It borrows SQLite's descriptor: closing another would drop this process's locks on the file.
static void check_header(Store *store) {
  size_t size = (size_t)MIN(file_size(store), HEADER_BYTES);
  if (store->failure || size == 0)
    return;
  sqlite3_file *file = nullptr;
  char header[HEADER_BYTES] = {};
  sqlite3_file_control(store->db, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
  int status = file->pMethods->xRead(file, header, (int)size, 0);
  uint32_t id = 0;
  memcpy(&id, header + APPLICATION_ID_OFFSET, sizeof id);

  if (status != SQLITE_OK)
    sql_fail(store, "%s", sqlite3_errstr(status));
  else if (memcmp(header, magic, MIN(size, sizeof magic)) != 0)
    sql_fail(store, "not an irshake database");
  else if (size < HEADER_BYTES)
    sql_fail(store, "the database is truncated");
  else if (GUINT32_FROM_BE(id) != SCHEMA_APPLICATION_ID)
    sql_fail(store, "not an irshake database: it is another program's SQLite file");
}

static bool read_version(Store *store, StoreAccess access, const Schema *schema, int64_t *version,
                         GError **error) {
  sql_begin_read(store);
  *version = sql_run(store, "PRAGMA user_version", nullptr);
  int64_t bytes =
      sql_run(store, "PRAGMA page_count", nullptr) * sql_run(store, "PRAGMA page_size", nullptr);
  if (*version > schema->version)
    sql_fail(store,
             "the database is from a newer irshake (schema version %" G_GINT64_FORMAT
             "; this one knows up to %d)",
             *version, schema->version);
  else if (file_size(store) < bytes) // SQLite misses a cut within the last page
    sql_fail(store, "the database is truncated");
  else if (bytes == 0 && access != STORE_CREATE)
    sql_fail(store, "the file is empty, not an irshake database");
  else if (bytes > 0 && *version < 1)
    sql_fail(store, "the database is damaged: it has no schema version");
  return sql_end(store, error);
}

Store *store_open_as(const char *path, StoreAccess access, const Schema *schema, GError **error) {
  int flags = 0;
  if (!choose_flags(path, access, &flags, error))
    return nullptr;
  g_autoptr(Store) store = sql_connect(path, path, flags);
  check_header(store);
  int64_t version = 0;
  if (!read_version(store, access, schema, &version, error))
    return nullptr;

  if (version < schema->version) {
    if (access == STORE_READ) { // readers change nothing, so they migrate a temporary copy
      Store *copy = sql_connect(nullptr, path, SQLITE_OPEN_READWRITE);
      sql_copy(copy, "main", store);
      store_close(store);
      store = copy;
    }
    if (!schema_upgrade(store, schema, error))
      return nullptr;
  }
  sql_script(store, access == STORE_READ ? "PRAGMA query_only = ON" : "PRAGMA foreign_keys = ON");
  return g_steal_pointer(&store);
}

Store *store_open(const char *path, StoreAccess access, GError **error) {
  return store_open_as(path, access, &current_schema, error);
}
