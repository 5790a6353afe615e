#include "targets/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { ABANDONED_AFTER_SECONDS = 24 * 60 * 60, OPEN_FOLDERS = 8 };

char *cache_path(const char *name) {
  const char *folder = g_getenv("IRSHAKE_CACHE");
  g_autofree char *path = folder && *folder
                              ? g_build_filename(folder, name, nullptr)
                              : g_build_filename(g_get_user_cache_dir(), "irshake", name, nullptr);
  return g_canonicalize_filename(path, nullptr);
}

static bool is_intact(int descriptor) {
  g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(descriptor, false, nullptr);
  if (!file || g_mapped_file_get_length(file) < sizeof(XXH64_hash_t))
    return false;
  const char *bytes = g_mapped_file_get_contents(file);
  size_t size = g_mapped_file_get_length(file) - sizeof(XXH64_hash_t);
  XXH64_hash_t checksum = XXH3_64bits(bytes, size);
  return memcmp(bytes + size, &checksum, sizeof checksum) == 0;
}

static bool append_checksum(int descriptor) {
  g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(descriptor, false, nullptr);
  if (!file)
    return false;
  XXH64_hash_t checksum =
      XXH3_64bits(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
  return write(descriptor, &checksum, sizeof checksum) == sizeof checksum;
}

int cache_pin(const char *path) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return -1;
  if (!is_intact(descriptor)) {
    unlink(path);
    close(descriptor);
    return -1;
  }
  // Locking and touching may fail in a read-only cache. That is harmless, since nothing prunes one.
  flock(descriptor, LOCK_SH);
  futimens(descriptor, nullptr);
  return descriptor;
}

static int remove_path(const char *path, [[maybe_unused]] const struct stat *status,
                       [[maybe_unused]] int type, struct FTW *) {
  remove(path);
  return 0;
}

void remove_tree(const char *path) {
  nftw(path, remove_path, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

Workspace *workspace_open(const char *entry_path, GError **error) {
  g_autofree char *cache = cache_path("");
  g_autofree char *lock_path = g_strconcat(entry_path, ".lock", nullptr);
  g_autofree char *folder = g_strconcat(entry_path, ".work-XXXXXX", nullptr);
  int lock = g_mkdir_with_parents(cache, 0777) == 0
                 ? open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666)
                 : -1;
  // On a file system without locks, two processes may build the same entry. That is harmless.
  if (lock >= 0)
    flock(lock, LOCK_EX);
  if (lock < 0 || !g_mkdtemp(folder)) {
    fail(error, "%s: %s (IRSHAKE_CACHE chooses another folder)", cache, g_strerror(errno));
    if (lock >= 0)
      close(lock);
    return nullptr;
  }
  Workspace *workspace = g_new(Workspace, 1);
  *workspace = (Workspace){.folder = g_steal_pointer(&folder), .lock = lock};
  return workspace;
}

bool workspace_publish(const Workspace *workspace, const char *name, const char *entry_path,
                       GError **error) {
  g_autofree char *path = g_build_filename(workspace->folder, name, nullptr);
  int descriptor = open(path, O_RDWR | O_APPEND | O_CLOEXEC);
  bool done = descriptor >= 0 && append_checksum(descriptor) && fsync(descriptor) == 0 &&
              rename(path, entry_path) == 0;
  if (!done)
    fail(error, "%s: %s", path, g_strerror(errno));
  if (descriptor >= 0)
    close(descriptor);
  return done;
}

void workspace_close(Workspace *workspace) {
  remove_tree(workspace->folder);
  close(workspace->lock);
  g_free(workspace->folder);
  g_free(workspace);
}

typedef struct Entry {
  char *path;
  struct stat status;
} Entry;

static int newest_first(gconstpointer first, gconstpointer second) {
  time_t a = ((const Entry *)first)->status.st_mtime, b = ((const Entry *)second)->status.st_mtime;
  return (a < b) - (a > b);
}

static GArray *list_entries() {
  GArray *entries = g_array_new(false, false, sizeof(Entry));
  g_autofree char *cache = cache_path("");
  g_autoptr(GDir) folder = g_dir_open(cache, 0, nullptr);
  g_autoptr(GRegex) ours =
      g_regex_new("-[0-9a-f]{32}\\.(o|so|bin)(\\.lock|\\.work-\\w{6})?$", G_REGEX_RAW, 0, nullptr);
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    Entry entry = {.path = cache_path(name)};
    if (g_regex_match(ours, name, 0, nullptr) && lstat(entry.path, &entry.status) == 0)
      g_array_append_val(entries, entry);
    else
      g_free(entry.path);
  }
  g_array_sort(entries, newest_first);
  return entries;
}

static void remove_unless_pinned(const char *path) {
  int descriptor = open(path, O_RDWR | O_CLOEXEC);
  if (descriptor < 0)
    return;
  if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
    unlink(path);
  close(descriptor);
}

void cache_prune(uint64_t limit) {
  g_autoptr(GArray) entries = list_entries();
  uint64_t total = 0;
  for (unsigned i = 0; i < entries->len; i++) {
    const Entry *entry = &g_array_index(entries, Entry, i);
    bool old = time(nullptr) - entry->status.st_mtime > ABANDONED_AFTER_SECONDS;
    total += (uint64_t)entry->status.st_size;
    if (S_ISDIR(entry->status.st_mode)) {
      if (old)
        remove_tree(entry->path);
    } else if (g_str_has_suffix(entry->path, ".lock") ? old : total > limit) {
      remove_unless_pinned(entry->path);
    }
    g_free(entry->path);
  }
}
