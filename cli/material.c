#include "cli/material.h"

#include "cli/case_files.h"
#include "cli/out_of_memory.h"
#include "cli/output.h"
#include "core/encoding.h"
#include "runner/runner.h"

#include <string.h>

// A case must have room for GENOME_MODULES modules of this size.
enum { LARGEST_MODULE = CASE_MAX_BYTES / (GENOME_MODULES + 1) };

static void free_text(void *text) {
  g_string_free(text, true);
}

// Returns the module as the oldest target prints it, which the newer targets can read.
static GString *read_module(Runner *runner, const char *path, GError **error) {
  out_of_memory_blame(path);
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
  if (!file)
    return nullptr;
  const char *bytes = g_mapped_file_get_contents(file);
  size_t length = g_mapped_file_get_length(file);
  if (!length)
    return fail(error, "the file is empty"), nullptr;
  const char *start = encoding_skip_mark(bytes, length, error);
  if (!start)
    return nullptr;
  g_autoptr(GString) text = nullptr;
  if (length <= LARGEST_MODULE)
    text = runner_print_module(runner, start, length - (size_t)(start - bytes), error);
  if (length > LARGEST_MODULE || (text && text->len > LARGEST_MODULE))
    return fail(error, "a module may hold at most %d MiB of text", LARGEST_MODULE >> 20), nullptr;
  return g_steal_pointer(&text);
}

static bool read_modules(const GPtrArray *arguments, const Target *target, GPtrArray *modules,
                         GError **error) {
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  for (unsigned i = 0; i < arguments->len; i++)
    if (!paths_add(paths, arguments->pdata[i], (const char *const[]){".ll", ".bc", nullptr}, error))
      return false;
  g_autoptr(Runner) runner = runner_new(target);
  for (unsigned i = 0; i < paths->len; i++) {
    g_autoptr(GError) problem = nullptr;
    GString *text = read_module(runner, paths->pdata[i], &problem);
    if (text) {
      g_ptr_array_add(modules, text);
      continue;
    }
    g_prefix_error(&problem, "skipping %s for LLVM %s: ", (const char *)paths->pdata[i],
                   target->name);
    output_error(problem->message);
  }
  return modules->len || fail(error, "none of the --modules is usable on LLVM %s", target->name);
}

bool material_read(const Invocation *invocation, const GPtrArray *targets, Recipe *recipe,
                   GError **error) {
  const Target *oldest = targets->pdata[0];
  *recipe = (Recipe){.syntax = oldest->traits};
  for (unsigned i = 0; i < targets->len; i++) {
    const Target *target = targets->pdata[i];
    oldest = target->release < oldest->release ? target : oldest;
    traits_intersect(&recipe->syntax, &target->traits);
  }
  if (!passes_read(invocation, targets, &recipe->transforms, error))
    return false;
  const GPtrArray *arguments = option_values(invocation, "modules");
  if (!arguments->len)
    return true;
  recipe->modules = g_ptr_array_new_with_free_func(free_text);
  return read_modules(arguments, oldest, recipe->modules, error);
}

void material_free(Recipe *recipe) {
  g_clear_pointer(&recipe->modules, g_ptr_array_unref);
  g_clear_pointer(&recipe->transforms.pipelines, g_ptr_array_unref);
}
