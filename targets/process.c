#include "targets/process.h"

#include "targets/processors.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

GPtrArray *words_new() {
  return g_ptr_array_new_with_free_func(g_free);
}

void words_add(GPtrArray *words, ...) {
  va_list arguments;
  va_start(arguments, words);
  for (const char *word; (word = va_arg(arguments, const char *));)
    g_ptr_array_add(words, g_strdup(word));
  va_end(arguments);
}

bool words_add_split(GPtrArray *words, const char *text, GError **error) {
  g_auto(GStrv) split = nullptr;
  if (*text && !g_shell_parse_argv(text, nullptr, &split, error))
    return false;
  for (char **word = split; word && *word; word++)
    words_add(words, *word, nullptr);
  return true;
}

void words_add_all(GPtrArray *words, const GPtrArray *more) {
  for (unsigned i = 0; i < more->len; i++)
    words_add(words, more->pdata[i], nullptr);
}

bool words_hold(const GPtrArray *words, const char *word) {
  return g_ptr_array_find_with_equal_func((GPtrArray *)words, word, g_str_equal, nullptr);
}

static int compare_words(gconstpointer first, gconstpointer second) {
  return strcmp(*(char *const *)first, *(char *const *)second);
}

void words_sort_unique(GPtrArray *words) {
  g_ptr_array_sort(words, compare_words);
  for (unsigned i = words->len; i-- > 1;)
    if (strcmp(words->pdata[i], words->pdata[i - 1]) == 0)
      g_ptr_array_remove_index(words, i);
}

// Returns the command as an argv, which borrows its strings.
static char **terminated(const GPtrArray *command) {
  char **argv = g_new0(char *, command->len + 1);
  for (unsigned i = 0; i < command->len; i++)
    argv[i] = command->pdata[i];
  return argv;
}

static bool check_status(const GPtrArray *command, int status, GError **error) {
  if (g_spawn_check_wait_status(status, error))
    return true;
  g_prefix_error(error, "%s: ", (const char *)command->pdata[0]);
  return false;
}

char *process_exact_output(const GPtrArray *command, GError **error) {
  g_autofree char **argv = terminated(command);
  g_autofree char *output = nullptr, *messages = nullptr;
  int status = 0;
  if (!g_spawn_sync(nullptr, argv, nullptr, G_SPAWN_SEARCH_PATH, nullptr, nullptr, &output,
                    &messages, &status, error))
    return nullptr;
  if (g_spawn_check_wait_status(status, nullptr))
    return g_steal_pointer(&output);
  g_autofree char *all = g_strstrip(g_strconcat(output, messages, nullptr));
  if (*all)
    fail(error, "%s: %s", argv[0], all);
  else
    check_status(command, status, error);
  return nullptr;
}

char *process_output(const GPtrArray *command, GError **error) {
  char *output = process_exact_output(command, error);
  return output ? g_strstrip(output) : nullptr;
}

typedef struct Job {
  GPid pid;
  GString *messages; // held back until the job ends, so that the output of two jobs does not mix
} Job;

// Some compilers print their errors on stdout, which irshake keeps for its own results.
static void prepare_child([[maybe_unused]] void *data) {
  dup2(STDERR_FILENO, STDOUT_FILENO);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static bool start_job(const GPtrArray *command, const char *folder, Job *job, int *messages,
                      GError **error) {
  g_autofree char **argv = terminated(command);
  g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "TMPDIR", folder, true);
  if (!g_spawn_async_with_pipes(folder, argv, environment, G_SPAWN_DO_NOT_REAP_CHILD, prepare_child,
                                nullptr, &job->pid, nullptr, nullptr, messages, error))
    return false;
  job->messages = g_string_new(nullptr);
  return true;
}

// Returns false when the job has closed the pipe.
static bool read_messages(Job *job, int descriptor) {
  char buffer[4096];
  ssize_t size = TEMP_FAILURE_RETRY(read(descriptor, buffer, sizeof buffer));
  if (size > 0)
    g_string_append_len(job->messages, buffer, size);
  return size > 0;
}

static bool finish_job(const GPtrArray *command, Job *job, GError **error) {
  fputs(job->messages->str, stderr);
  g_string_free(job->messages, true);
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(job->pid, &status, 0)) < 0)
    return fail(error, "%s: %s", (const char *)command->pdata[0], g_strerror(errno));
  return check_status(command, status, error);
}

bool process_run_each(const GPtrArray *commands, const char *const *folders, bool *succeeded,
                      unsigned *failed, GError **error) {
  g_autofree Job *jobs = g_new0(Job, commands->len);
  g_autofree struct pollfd *pipes = g_new0(struct pollfd, commands->len);
  unsigned started = 0, running = 0, processors = processors_available();
  bool good = true;
  while (running || (good && started < commands->len)) {
    if (good && started < commands->len && running < processors) {
      pipes[started].events = POLLIN;
      good = start_job(commands->pdata[started], folders[started], &jobs[started],
                       &pipes[started].fd, error);
      started += good;
      running += good;
      continue;
    }
    if (poll(pipes, started, -1) < 0)
      continue;
    for (unsigned i = 0; i < started; i++) {
      if (!pipes[i].revents || read_messages(&jobs[i], pipes[i].fd))
        continue;
      close(pipes[i].fd);
      pipes[i].fd = -1;
      running--;
      succeeded[i] = finish_job(commands->pdata[i], &jobs[i], good ? error : nullptr);
      if (failed && good && !succeeded[i])
        *failed = i;
      good &= succeeded[i];
    }
  }
  return good;
}

bool process_run_all(const GPtrArray *commands, const char *folder, bool *succeeded,
                     GError **error) {
  g_autofree const char **folders = g_new(const char *, commands->len);
  for (unsigned i = 0; i < commands->len; i++)
    folders[i] = folder;
  return process_run_each(commands, folders, succeeded, nullptr, error);
}
