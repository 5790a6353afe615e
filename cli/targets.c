#include "cli/command.h"
#include "cli/output.h"
#include "targets/added.h"
#include "targets/find.h"
#include "targets/libraries.h"
#include "targets/target.h"

#include <string.h>

static void print_target(const Target *target, bool json, int name_width) {
  bool built = target_is_built(target);
  if (json) {
    output_json(json_pack("{s:o, s:o, s:i, s:o, s:o, s:b, s:b, s:b, s:b}", "name",
                          output_string(target->name), "version", output_string(target->version),
                          "llvm", (int)target->release, "prefix", output_string(target->prefix),
                          "source", output_string(target->source), "added", target->added,
                          "assertions", target->assertions, "coverage", target->coverage, "built",
                          built));
    return;
  }
  printf("%-*s  %-9s  %-9s  %s", name_width, target->name, target->version,
         built ? "built" : "not built", target->prefix);
  if (target->source)
    printf(" + %s", target->source);
  printf("%s%s%s\n", target->assertions ? ", assertions" : "", target->coverage ? ", coverage" : "",
         target->sanitized ? ", ASan" : "");
}

static bool list_targets(const Invocation *invocation, GError **error) {
  g_autoptr(GPtrArray) targets = target_list(error);
  if (!targets)
    return false;
  if (!targets->len) {
    g_autoptr(Target) none =
        target_find(nullptr, error); // fails, and its error says what to install
    return none;
  }
  int name_width = (int)strlen("NAME");
  for (unsigned i = 0; i < targets->len; i++)
    name_width = MAX(name_width, (int)strlen(((const Target *)targets->pdata[i])->name));
  if (!invocation->json)
    printf("%-*s  %-9s  %-9s  %s\n", name_width, "NAME", "VERSION", "ADAPTER", "BUILD");
  for (unsigned i = 0; i < targets->len; i++)
    print_target(targets->pdata[i], invocation->json, name_width);
  return true;
}

static bool build_target(const Invocation *invocation, const char *specification, GError **error) {
  g_autoptr(Target) target = target_find(specification, error);
  if (!target || !target_load(target, error))
    return false;
  print_target(target, invocation->json, 0);
  return true;
}

static bool build_targets(const Invocation *invocation, GError **error) {
  const GPtrArray *arguments = invocation->arguments;
  if (arguments->len == 1)
    return build_target(invocation, nullptr, error);
  for (unsigned i = 1; i < arguments->len; i++)
    if (!build_target(invocation, arguments->pdata[i], error))
      return false;
  return true;
}

static bool print_needs(const Invocation *invocation) {
  g_autofree char *needed = libraries_build_targets(true);
  if (invocation->json)
    output_json(json_pack("{s:s}", "needs", needed));
  else
    puts(needed);
  return true;
}

static bool add_target(const Invocation *invocation, const char *name, GError **error) {
  if (option_values(invocation, "llvm")->len != 1)
    return fail(error, "targets add takes one --llvm MAJOR|PREFIX");
  TargetDefinition definition = {.llvm = option_text(invocation, "llvm"),
                                 .source = option_text(invocation, "source"),
                                 .assertions = option_given(invocation, "assertions"),
                                 .coverage = option_given(invocation, "coverage")};
  g_autoptr(Target) target = target_add(name, &definition, error);
  if (target)
    print_target(target, invocation->json, 0);
  return target;
}

static bool run_action(const Invocation *invocation, GError **error) {
  static const char *const only_for_add[] = {"llvm", "source", "assertions", "coverage"};
  const GPtrArray *arguments = invocation->arguments;
  const char *action = arguments->len ? arguments->pdata[0] : nullptr;
  bool adding = g_strcmp0(action, "add") == 0;
  for (size_t i = 0; i < G_N_ELEMENTS(only_for_add) && !adding; i++)
    if (option_given(invocation, only_for_add[i]))
      return fail(error, "--%s belongs to 'targets add'", only_for_add[i]);
  if (!action)
    return list_targets(invocation, error);
  if (strcmp(action, "build") == 0)
    return build_targets(invocation, error);
  if (strcmp(action, "needs") == 0)
    return arguments->len == 1 ? print_needs(invocation)
                               : fail(error, "targets needs takes no arguments");
  if (!adding && strcmp(action, "remove") != 0)
    return fail(error, "targets: '%s' is not build, add, remove or needs", action);
  if (arguments->len != 2)
    return fail(error, "targets %s takes one NAME", action);
  const char *name = arguments->pdata[1];
  return adding ? add_target(invocation, name, error) : target_remove(name, error);
}

static Status run(const Invocation *invocation, GError **error) {
  return run_action(invocation, error) ? STATUS_DONE : STATUS_ERROR;
}

const Command targets_command = {
    .name = "targets",
    .usage = "\nbuild [T...]\nadd NAME --llvm MAJOR|PREFIX\nremove NAME\nneeds",
    .summary = "List, build, add or remove LLVM builds",
    .details =
        "A target is built on first use; 'build' does it now, by default for the newest "
        "found. With --source, the files that git shows as changed, and those that implement "
        "linking, cloning and replacing, are compiled from that tree and take the place of the "
        "build's own. Later edits are picked up at the next use. 'needs' prints the ninja "
        "targets that a build tree must have built.",
    .options = OPTIONS(
        {"llvm", "MAJOR|PREFIX", "add: the release, install prefix or build tree to start from", 0},
        {"source", "DIR", "add: LLVM's monorepo, or its llvm/ folder", 0},
        {"assertions", nullptr, "add: compile the files from --source with assertions", 0},
        {"coverage", nullptr, "add: compile them with edge counters (needs clang)", 0},
        OPTION_JSON),
    .max_arguments = ANY_NUMBER,
    .run = run};
