#include "cli/output_file.h"

#include "results/store.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

// Unlike realpath, this also follows a link to a file that does not exist yet.
static char *follow_links(const char *path) {
  enum { MOST_LINKS = 40 };
  char *file = g_strdup(path);
  for (int i = 0; i < MOST_LINKS; i++) {
    g_autofree char *target = g_file_read_link(file, nullptr);
    if (!target)
      break;
    g_autofree char *folder = g_path_get_dirname(file);
    g_free(file);
    file =
        g_path_is_absolute(target) ? g_strdup(target) : g_build_filename(folder, target, nullptr);
  }
  return file;
}

bool output_file_is(const char *path, const char *other) {
  struct stat first, second;
  return path && stat(path, &first) == 0 && stat(other, &second) == 0 &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool output_file_check(const Invocation *invocation, const char *path, GError **error) {
  if (!path)
    return true;
  struct stat existing;
  bool exists = stat(path, &existing) == 0;
  if (!exists && errno != ENOENT)
    return fail(error, "%s: %s", path, g_strerror(errno));
  if (exists && !S_ISREG(existing.st_mode))
    return fail(error, "%s: not a regular file; '-o -' prints the result", path);
  if (output_file_is(path, invocation->db))
    return fail(error, "%s: this is the database; choose another file for the result", path);
  if (store_is_database(path))
    return fail(error, "%s: this is a database; choose another file for the result", path);
  g_autofree char *file = follow_links(path);
  g_autofree char *folder = g_path_get_dirname(file);
  if (access(folder, W_OK) != 0 || (exists && access(file, W_OK) != 0))
    return fail(error, "%s: %s", path, g_strerror(errno));
  return true;
}

bool output_file_write(const char *path, const GString *text, GError **error) {
  g_autofree char *file = follow_links(path);
  struct stat old;
  bool exists = stat(file, &old) == 0;
  mode_t mode = exists ? old.st_mode & ACCESSPERMS : DEFFILEMODE;
  if (!g_file_set_contents_full(file, text->str, (gssize)text->len, G_FILE_SET_CONTENTS_CONSISTENT,
                                (int)mode, error)) {
    g_prefix_error(error, "%s: ", path);
    return false;
  }
  if (!exists)
    return true;
  // Only root may restore the owner, but anyone may restore a group that they belong to.
  bool has_group =
      chown(file, old.st_uid, old.st_gid) == 0 || chown(file, (uid_t)-1, old.st_gid) == 0;
  // This undoes the umask. A group that has changed gets no more rights than others have.
  chmod(file, has_group ? mode : mode & (~S_IRWXG | mode << 3));
  return true;
}
