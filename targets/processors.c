#include "targets/processors.h"

#include "targets/files.h"

#include <limits.h>
#include <sched.h>
#include <stdlib.h>

enum { MOST_PROCESSORS = 1 << 14 };
// The columns of mountinfo, as in proc(5). Its last column holds a version 1 mount's controllers.
enum { MOUNT_ROOT = 3, MOUNT_POINT, MOUNT_COLUMNS = 10 };

// The pieces of a file between separators; none if it cannot be read.
static GStrv read_split(const char *folder, const char *name, const char *separator) {
  g_autofree char *text = read_below(folder, name);
  return g_strsplit(text ? text : "", separator, -1);
}

// Returns the file's word at `index` as a number, or 0 if it is missing or no number.
static long long read_number(const char *folder, const char *name, unsigned index) {
  g_auto(GStrv) words = read_split(folder, name, " ");
  return index < g_strv_length(words) ? strtoll(words[index], nullptr, 10) : 0;
}

static unsigned quota_of_group(const char *folder, gboolean is_unified) {
  long long quota = read_number(folder, is_unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
  long long period =
      is_unified ? read_number(folder, "cpu.max", 1) : read_number(folder, "cpu.cfs_period_us", 0);
  return quota > 0 && period > 0 ? (unsigned)MIN((quota - 1) / period + 1, UINT_MAX) : UINT_MAX;
}

static gboolean lists_cpu(const char *controllers) {
  g_auto(GStrv) names = g_strsplit(controllers, ",", -1);
  return g_strv_contains((const char *const *)names, "cpu");
}

// The tightest quota of a control group and its ancestors, in the mount of one line of mountinfo.
static unsigned quota_in_mount(const char *line, const char *group, gboolean is_unified) {
  g_auto(GStrv) columns = g_strsplit(line, " ", -1);
  unsigned count = g_strv_length(columns);
  if (count < MOUNT_COLUMNS || !strstr(line, is_unified ? " - cgroup2 " : " - cgroup ") ||
      (!is_unified && !lists_cpu(columns[count - 1])))
    return UINT_MAX;
  g_autofree char *root = g_strcompress(columns[MOUNT_ROOT]);
  g_autofree char *point = g_strcompress(columns[MOUNT_POINT]);
  if (!g_str_has_prefix(group, root))
    return UINT_MAX;
  g_auto(GStrv) names = g_strsplit(group + strlen(root), "/", -1);
  g_autoptr(GString) folder = g_string_new(point);
  unsigned least = quota_of_group(point, is_unified);
  for (char **name = names; *name; name++) {
    g_string_append_printf(folder, "/%s", *name);
    unsigned quota = quota_of_group(folder->str, is_unified);
    least = MIN(least, quota);
  }
  return least;
}

unsigned processors_in_quota(const char *self) {
  g_auto(GStrv) groups = read_split(self, "cgroup", "\n");
  g_auto(GStrv) mounts = read_split(self, "mountinfo", "\n");
  unsigned least = UINT_MAX;
  for (char **line = groups; *line; line++) {
    g_auto(GStrv) parts = g_strsplit(*line, ":", 3); // number, controllers, path
    if (g_strv_length(parts) < 3 || (*parts[1] && !lists_cpu(parts[1])))
      continue;
    for (char **mount = mounts; *mount; mount++) {
      unsigned quota = quota_in_mount(*mount, parts[2], !*parts[1]);
      least = MIN(least, quota);
    }
  }
  return least;
}

unsigned processors_available() {
  cpu_set_t mask[MOST_PROCESSORS / CPU_SETSIZE];
  unsigned allowed =
      sched_getaffinity(0, sizeof mask, mask) ? 1 : (unsigned)CPU_COUNT_S(sizeof mask, mask);
  unsigned quota = processors_in_quota("/proc/self");
  return MIN(allowed, quota);
}
