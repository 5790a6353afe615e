#include "cli/command.h"
#include "cli/output.h"
#include "core/step.h"

static void print_operands() {
  static const char *const names[] = {
#define OPERAND(ID, description) #ID,
      OPERAND_TABLE(OPERAND)
#undef OPERAND
  };
  printf("\nOperands:\n");
  for (OperandType type = 0; type < OPERAND_TYPE_COUNT; type++) {
    g_autofree char *name = g_strdelimit(g_strdup(names[type]), "_", '-');
    if (type != OPERAND_CHOICE) // a row shows the words themselves
      printf("  %-14s%s\n", name, step_operand_description(type));
  }
}

static Status run(const Invocation *invocation, GError **) {
  for (StepKind kind = 0; kind < STEP_KIND_COUNT; kind++) {
    const StepRow *row = step_row(kind);
    if (invocation->json)
      output_json(json_pack("{s:s, s:s, s:s}", "step", row->name, "syntax", row->syntax, "summary",
                            row->summary));
    else
      printf("%s%s%s\n    %s\n", row->name, *row->syntax ? " " : "", row->syntax, row->summary);
  }
  if (!invocation->json)
    print_operands();
  return STATUS_DONE;
}

const Command steps_command = {.name = "steps",
                               .summary = "List the steps that a case can take",
                               .options = OPTIONS(OPTION_JSON),
                               .run = run};
