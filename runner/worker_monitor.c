#include "runner/worker_monitor.h"

#include "runner/worker.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { LEAST_STALL_MS = 200, ANSWER_MS = 300 };

// The fields of /proc/PID/stat that are needed, by their numbers in proc(5).
enum { STAT_STATE = 3, STAT_PARENT, STAT_FIRST_TIME = 14, STAT_LAST_TIME = 17, STAT_RESIDENT = 24 };

typedef struct Task {
  char state; // 0 if it is gone
  pid_t parent;
  uint64_t cpu_ms; // with that of the children that it has waited for
  uint64_t resident_bytes;
} Task;

static Task read_task(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, "stat", nullptr);
  g_autofree char *text = nullptr;
  // The command's name, in parentheses, may hold anything.
  char *at = g_file_get_contents(path, &text, nullptr, nullptr) ? strrchr(text, ')') : nullptr;
  if (!at)
    return (Task){};
  Task task = {.state = at[2]};
  at += strlen(") S");
  for (int field = STAT_STATE + 1; field <= STAT_RESIDENT; field++) {
    uint64_t number = strtoull(at, &at, 10);
    if (field == STAT_PARENT)
      task.parent = (pid_t)number;
    else if (field >= STAT_FIRST_TIME && field <= STAT_LAST_TIME)
      task.cpu_ms += number * 1000 / (uint64_t)sysconf(_SC_CLK_TCK);
    else if (field == STAT_RESIDENT)
      task.resident_bytes = number * (uint64_t)sysconf(_SC_PAGESIZE);
  }
  return task;
}

static bool all_threads_sleep(const char *process) {
  g_autofree char *path = g_build_filename("/proc", process, "task", nullptr);
  g_autoptr(GDir) threads = g_dir_open(path, 0, nullptr);
  for (const char *name; threads && (name = g_dir_read_name(threads));)
    if (!strchr("SZ", read_task(path, name).state))
      return false;
  return true;
}

typedef struct Activity {
  bool sleeps;
  uint64_t cpu_ms;
} Activity;

// Of the worker and its descendants, since a pass may wait for a program that is hard at work.
static Activity family_activity(pid_t worker) {
  g_autoptr(GHashTable) family = g_hash_table_new(nullptr, nullptr);
  g_autoptr(GDir) processes = g_dir_open("/proc", 0, nullptr);
  g_hash_table_add(family, GINT_TO_POINTER(worker));
  Activity activity = {.sleeps = true};
  for (const char *name; processes && (name = g_dir_read_name(processes));) {
    pid_t process = (pid_t)strtol(name, nullptr, 10);
    Task task = process ? read_task("/proc", name) : (Task){};
    if (process != worker && !g_hash_table_contains(family, GINT_TO_POINTER(task.parent)))
      continue;
    g_hash_table_add(family, GINT_TO_POINTER(process));
    activity.sleeps = activity.sleeps && all_threads_sleep(name);
    activity.cpu_ms += task.cpu_ms;
  }
  return activity;
}

// The watchdog normally counts CPU time. It is counted here only while the watchdog does not tick.
static void count_stall(Monitor *monitor, pid_t worker, const WorkerState *shared) {
  bool has_progressed = monitor->progress != shared->progress;
  bool has_ticked = monitor->ticks != shared->ticks;
  monitor->progress = shared->progress;
  monitor->ticks = shared->ticks;
  if (has_progressed)
    monitor->stalled_ms = 0;
  if (has_progressed || has_ticked) {
    monitor->cpu_ms = 0;
    return;
  }
  Activity activity = family_activity(worker);
  if (activity.sleeps)
    monitor->stalled_ms += MONITOR_INTERVAL_MS;
  else if (monitor->cpu_ms && activity.cpu_ms > monitor->cpu_ms)
    monitor->stalled_ms += activity.cpu_ms - monitor->cpu_ms;
  monitor->cpu_ms = activity.cpu_ms;
}

bool monitor_is_due(Monitor *monitor) {
  int64_t now = g_get_monotonic_time();
  bool is_due = monitor->due && now >= monitor->due;
  if (is_due || !monitor->due)
    monitor->due = now + MONITOR_INTERVAL_MS * G_TIME_SPAN_MILLISECOND;
  return is_due;
}

Condition monitor_look(Monitor *monitor, pid_t worker, const WorkerState *shared) {
  monitor->looks++;
  g_autofree char *name = g_strdup_printf("%d", worker);
  Task task = read_task("/proc", name);
  if (task.state == 'Z')
    return CONDITION_DEAD;
  if (task.resident_bytes >> 20 >= monitor_memory_limit_mib(nullptr))
    return CONDITION_TOO_LARGE;
  count_stall(monitor, worker, shared);
  uint64_t patience_ms = ((uint64_t)shared->patience_ticks + shared->extra_ticks) * WORKER_TICK_MS;
  patience_ms = MAX(patience_ms, LEAST_STALL_MS);
  return monitor->stalled_ms >= patience_ms + ANSWER_MS ? CONDITION_UNRESPONSIVE
         : monitor->stalled_ms >= patience_ms           ? CONDITION_STALLED
                                                        : CONDITION_FINE;
}

uint64_t monitor_memory_limit_mib(GError **error) {
  const char *text = g_getenv(MONITOR_MEMORY_VARIABLE);
  guint64 limit = MONITOR_DEFAULT_MEMORY_MIB;
  if (text && *text && !g_ascii_string_to_unsigned(text, 10, 1, G_MAXUINT32, &limit, nullptr))
    return fail(error, "%s must be a number of MiB, such as 8192; not '%s'",
                MONITOR_MEMORY_VARIABLE, text);
  return limit;
}
