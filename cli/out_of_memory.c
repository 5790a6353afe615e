#include "cli/out_of_memory.h"

#include "cli/command.h"
#include "cli/output.h"

#include <string.h>
#include <unistd.h>

static pid_t first_process;
static char blamed[PATH_MAX];

static void report(const char *domain, GLogLevelFlags level, const char *message, void *context) {
  // A worker must die as usual, for its parent to find the cause.
  if (getpid() != first_process || !strstr(message, "failed to allocate")) {
    g_log_default_handler(domain, level, message, context);
    return;
  }
  char text[sizeof blamed + 100];
  g_snprintf(text, sizeof text, "%s%sout of memory; 'ulimit -a' shows the limits", blamed,
             *blamed ? ": " : "");
  output_error(text);
  _exit(command_error_status());
}

void out_of_memory_catch() {
  first_process = getpid();
  g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, report, nullptr);
}

void out_of_memory_blame(const char *input) {
  g_strlcpy(blamed, input, sizeof blamed);
}
