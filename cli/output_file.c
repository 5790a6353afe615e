#include "cli/output_file.h"

#include "results/store.h"

#include <errno.h>
#include <unistd.h>

bool output_file_is(const Invocation *invocation, const char *path) {
  g_autofree char *output = invocation->output ? realpath(invocation->output, NULL) : NULL;
  g_autofree char *other = realpath(path, NULL);
  return output && g_strcmp0(output, other) == 0;
}

bool output_file_check(const Invocation *invocation, GError **error) {
  const char *path = invocation->output;
  if (!path)
    return true;
  g_autofree char *existing = realpath(path, NULL);
  g_autofree char *folder = g_path_get_dirname(existing ? existing : path);
  if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return fail(error, "%s: not a regular file; without -o the result is printed", path);
  if (output_file_is(invocation, invocation->db))
    return fail(error, "%s: this is the database; choose another file for the result", path);
  if (existing && store_is_database(existing))
    return fail(error, "%s: this is a database; choose another file for the result", path);
  if (access(folder, W_OK) != 0 || (existing && access(existing, W_OK) != 0))
    return fail(error, "%s: %s", path, g_strerror(errno));
  return true;
}

bool output_file_write(const char *path, const GString *text, GError **error) {
  g_autofree char *existing = realpath(path, NULL);
  return g_file_set_contents(existing ? existing : path, text->str, (gssize)text->len, error);
}
