#include "campaign/generate.h"
#include "cli/inputs.h"
#include "cli/material.h"
#include "cli/output.h"

#include <inttypes.h>

static Status run(const Invocation *invocation, GError **error) {
  uint64_t seed = 0;
  if (!option_given(invocation, "seed"))
    return fail(error, "generate needs --seed S, which decides the case");
  if (!option_number(invocation, "seed", 0, UINT64_MAX, &seed, error))
    return STATUS_ERROR;
  g_autoptr(GPtrArray) targets = inputs_load_targets(invocation, nullptr, error);
  g_auto(Recipe) recipe = {};
  if (!targets || !material_read(invocation, targets, &recipe, error))
    return STATUS_ERROR;
  const Target *target = targets->pdata[0];
  Genome genome = genome_from_seed(seed);
  g_autoptr(Case) test_case = generate_case(target, &recipe, &genome);
  if (!test_case)
    return fail(error, "LLVM %s died before the first step", target->name);
  g_autofree char *source =
      g_strdup_printf("irshake generate --seed %" PRIu64 ", on LLVM %s", seed, target->version);
  case_set_field(test_case, "source", source);
  g_autoptr(GString) text = g_string_new(nullptr);
  case_print(test_case, text);
  if (invocation->json)
    output_json(json_pack("{s:o, s:o}", "llvm", output_string(target->name), "case",
                          output_string(text->str)));
  else
    fwrite(text->str, 1, text->len, stdout);
  return STATUS_DONE;
}

const Command generate_command = {
    .name = "generate",
    .summary = "Print one random case",
    .details =
        "The steps are chosen while the case runs, so the same seed gives the same case on the "
        "same LLVM. A case ends early where it meets a defect.",
    .options = OPTIONS({"seed", "S", "The number that decides the case", 0},
                       OPTION_LLVM("With several, the IR is what all of them can read"),
                       OPTIONS_MATERIAL, OPTION_JSON),
    .run = run};
