#include "triage/export/dry_run.h"

#include "oracles/oracles.h"
#include "targets/cache.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TOOL_SECONDS = 30 };

static const char run_marker[] = "; RUN: ";

static char *find_tool(const Target *target, const char *name) {
  static const char *const folders[] = {"bin", "libexec/llvm"};
  for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
    g_autofree char *path = g_build_filename(target->prefix, folders[i], name, nullptr);
    if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
      return g_canonicalize_filename(path, nullptr);
  }
  return nullptr;
}

static void limit_tool([[maybe_unused]] void *unused) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  alarm(TOOL_SECONDS);
}

static DryRunEnding run_line(const Target *target, const char *folder, const char *line,
                             GString *messages) {
  bool inverted = g_str_has_prefix(line, "not ");
  g_autoptr(GString) command = g_string_new(line + (inverted ? strlen("not ") : 0));
  g_string_replace(command, "%s", "test", 0);
  g_string_replace(command, "%t", "parts", 0);
  g_auto(GStrv) words = nullptr;
  if (!g_shell_parse_argv(command->str, nullptr, &words, nullptr))
    return DRY_RUN_IMPOSSIBLE;
  g_autofree char *name = words[0];
  words[0] = find_tool(target, name);
  if (!words[0]) {
    words[0] = g_steal_pointer(&name);
    return DRY_RUN_IMPOSSIBLE;
  }
  g_auto(GStrv) environment =
      g_environ_setenv(g_get_environ(), "LLVM_DISABLE_SYMBOLIZATION", "1", true);
  g_autofree char *said = nullptr;
  int status = 0;
  if (!g_spawn_sync(folder, words, environment, G_SPAWN_STDOUT_TO_DEV_NULL, limit_tool, nullptr,
                    nullptr, &said, &status, nullptr))
    return DRY_RUN_IMPOSSIBLE;
  g_string_append(messages, said);
  if (WIFSIGNALED(status))
    return WTERMSIG(status) == SIGALRM ? DRY_RUN_TOOL_FAILS : DRY_RUN_TOOL_DIES;
  if ((status != 0) == inverted)
    return DRY_RUN_PASSES;
  bool mismatch = strcmp(name, "FileCheck") == 0 && WEXITSTATUS(status) == 1;
  return inverted || mismatch ? DRY_RUN_CHECK_FAILS : DRY_RUN_TOOL_FAILS;
}

DryRunEnding dry_run(const Target *target, const char *test, GString *messages) {
  g_autofree char *folder = g_dir_make_tmp("irshake-lit-XXXXXX", nullptr);
  if (!folder)
    return DRY_RUN_IMPOSSIBLE;
  g_autofree char *path = g_build_filename(folder, "test", nullptr);
  DryRunEnding ending =
      g_file_set_contents(path, test, -1, nullptr) ? DRY_RUN_PASSES : DRY_RUN_IMPOSSIBLE;
  g_auto(GStrv) lines = g_strsplit(test, "\n", -1);
  for (char **line = lines; !ending && g_str_has_prefix(*line, run_marker); line++)
    ending = run_line(target, folder, *line + strlen(run_marker), messages);
  remove_tree(folder);
  return ending;
}

bool dry_run_repeats(const char *messages, const char *report) {
  enum { TELLING_BYTES = 24 };
  char wanted[TELLING_BYTES];
  message_essence(report, wanted, sizeof wanted);
  g_auto(GStrv) lines = g_strsplit(messages, "\n", -1);
  for (char **line = lines; *line; line++) {
    char said[256];
    message_essence(*line, said, sizeof said);
    if (strstr(said, wanted))
      return true;
  }
  return false;
}
