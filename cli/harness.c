#include "campaign/engine.h"
#include "cli/command.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

static bool copy_program(const char *from, const char *folder, const char *name, GError **error) {
  g_autoptr(GMappedFile) file = g_mapped_file_new(from, false, error);
  g_autofree char *path = g_build_filename(folder, name, nullptr);
  return file && g_file_set_contents_full(path, g_mapped_file_get_contents(file),
                                          (gssize)g_mapped_file_get_length(file),
                                          G_FILE_SET_CONTENTS_NONE, 0777, error);
}

static Status run(const Invocation *invocation, GError **error) {
  const char *folder = invocation->arguments->pdata[1];
  g_auto(Engine) engine = {};
  if (!engine_parse(invocation->arguments->pdata[0], &engine.kind, error) ||
      !engine_build(&engine, error))
    return STATUS_ERROR;
  if (!engine.harness)
    return fail(error, "the built-in engine has no harness; 'irshake fuzz' runs it");
  if (mkdir(folder, 0777))
    return fail(error, "cannot make the folder %s: %s", folder, g_strerror(errno));
  if (!copy_program(engine.harness, folder, "harness", error) ||
      (engine.mutator && !copy_program(engine.mutator, folder, "mutator.so", error)) ||
      !engine_write_seeds(folder, nullptr, 0, 0, error))
    return STATUS_ERROR;
  printf("Wrote harness%s and seeds/ to %s\n", engine.mutator ? ", mutator.so" : "", folder);
  return STATUS_DONE;
}

const Command harness_command = {
    .name = "harness",
    .usage = "libfuzzer|afl DIR",
    .summary = "Write what it takes to run an engine by hand",
    .details = "DIR, which must not exist, gets the fuzz target, first inputs and, for AFL++, a "
               "mutator library. The fuzz target starts $IRSHAKE_COMMAND (default 'irshake fuzz') "
               "to run its inputs, and aborts on a finding that is new to the database. 'irshake "
               "fuzz --engine' needs none of this.",
    .min_arguments = 2,
    .max_arguments = 2,
    .run = run};
